"""What every format's parameters share: strict checking, and guesses for what a key leaves out."""

from abc import ABC, abstractmethod
from collections.abc import Sequence, Set
from itertools import product
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Field

from wmcore.formats.scheme import KeySequence, Scheme
from wmcore.rng import Generator
from wmcore.rng.torch_cpu import TorchCpu
from wmcore.rng.torch_cuda import CARDS, TorchCuda

if TYPE_CHECKING:
    from wmcore.formats.publicly_detectable import SignedBlocks

Seed = Annotated[int, Field(ge=-(2**63), lt=2**64)]
Signed = Annotated[int, Field(ge=-(2**63), lt=2**63)]
Unsigned = Annotated[int, Field(ge=0, lt=2**64)]
Share = Annotated[float, Field(gt=0, lt=1)]
Chance = Annotated[float, Field(ge=0, le=1)]
Bias = Annotated[float, Field(gt=0)]
Context = Annotated[int, Field(ge=1, le=256)]
Count = Annotated[int, Field(ge=0)]
Width = Annotated[int, Field(ge=2, le=1_000_000)]
Unused = Any
"""A field that the engine has and that plays no part in detection."""

Guess = dict[str, Any]


class Params(BaseModel, ABC):
    """The generator's own fields, under its own names and with its own defaults."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, defer_build=True)

    secret_fields: ClassVar[tuple[str, ...]]
    """The first is the one that a new key sets."""
    share_field: ClassVar[str | None] = None
    context_field: ClassVar[str | None] = None

    @abstractmethod
    def schemes(self) -> "Sequence[Scheme | KeySequence | SignedBlocks]":
        """The marks that the engine can leave. Call it only when `unsettled` is empty."""

    def unsettled(self, widths: Sequence[int]) -> dict[str, Sequence[Any]]:
        """The plausible values of each field that has no default and was left out."""
        return {}

    def settle(self, widths: Sequence[int]) -> list[tuple[Guess, "Params"]]:
        """Every plausible completion, with the values guessed for it."""
        options = self.unsettled(widths)
        if not options:
            return [({}, self)]
        guesses = [dict(zip(options, values, strict=True)) for values in product(*options.values())]
        return [
            (guess | more, settled)
            for guess in guesses
            for more, settled in self.model_copy(update=guess).settle(widths)
        ]

    def secrets(self) -> list[int]:
        values = [getattr(self, name) for name in self.secret_fields]
        return [
            n
            for value in values
            if value is not None
            for n in (value if isinstance(value, list) else [value])
        ]

    def is_published(self, known: Set[int]) -> bool:
        """Whether anyone can know the secret. `known` holds the numbers that the engines publish."""
        return all(secret in known for secret in self.secrets())

    def engine_fields(self, *names: str) -> dict[str, Any]:
        """These fields, spelled out so that a later release's defaults cannot change the mark."""
        return {name: getattr(self, name) for name in names}

    def __repr_args__(self) -> list[tuple[str, Any]]:
        return []


class WidthParams(Params):
    """For marks that depend on the width of the model's logits."""

    vocab_size: Width | None = None

    @property
    def width(self) -> int:
        assert self.vocab_size is not None
        return self.vocab_size

    def unsettled(self, widths: Sequence[int]) -> dict[str, Sequence[Any]]:
        return super().unsettled(widths) | ({} if self.vocab_size else {"vocab_size": widths})


class DeviceParams(Params):
    """For marks made with a torch generator on the model's device."""

    rng: Literal["cpu", "cuda"] | None = None
    cuda_threads: Annotated[int, Field(ge=256)] | None = None

    def shuffled_table(self) -> int:
        """The size of the permutation, if any, that every seed is looked up in.

        On a card with fewer threads than that, the table and so the whole mark are the card's own. Elsewhere
        a wrong card only weakens the evidence, and is not worth a share of the budget.
        """
        return 0

    @property
    def generator(self) -> Generator:
        return TorchCuda(self.cuda_threads) if self.rng == "cuda" else TorchCpu()

    def unsettled(self, widths: Sequence[int]) -> dict[str, Sequence[Any]]:
        options = super().unsettled(widths)
        if self.rng is None:
            return options | {"rng": ["cuda"] if self.cuda_threads else ["cuda", "cpu"]}
        if options or self.rng == "cpu" or self.cuda_threads:
            return options
        table = self.shuffled_table()
        if table <= min(CARDS.values()):
            return {}
        largest = max(CARDS.values())
        return {
            "cuda_threads": [threads for threads in CARDS.values() if threads < table or threads == largest]
        }
