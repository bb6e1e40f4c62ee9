"""All that is known of an engine apart from its mark: how it is configured, and which keys it publishes."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Set
from dataclasses import dataclass, field
from random import Random
from typing import Any, ClassVar

from wmcore.formats import models
from wmcore.formats.params import Params

Fields = dict[str, Any]
"""A key's `params`, as they were written."""


@dataclass(frozen=True)
class PublishedKey:
    """An entry of the catalogue, which crosses it with the families of models where it is plausible."""

    name: str
    params: Fields = field(default_factory=dict)
    families: Set[str] = models.EVERY
    on_cpu: Set[str] = models.TINY
    """Those of them with which the CPU generator is tried too, if the mark depends on the device."""
    width_is_length: bool = False
    """Whether the engine uses the tokenizer's length in place of the logits' width."""
    every_width: bool = False
    """Whether to try each of a family's widths, as they give unrelated marks. On a card, most lists hardly differ."""
    cards: Mapping[str, int | None] = field(default_factory=lambda: {"GPU": None})
    """The `cuda_threads` of each card that leaves a mark of its own."""


@dataclass(frozen=True)
class Sibling:
    """A mark that an operator could have in the place of the one that the key names, with the same secret."""

    format: str
    changes: Fields
    """To the key's params. None removes one, as does a format that has no such field."""
    shown: Fields | None = None
    """What to say of the changes, if they hold the secret."""


@dataclass(frozen=True)
class CommandLine:
    """How a server is started with the mark on."""

    program: str
    """Part of one of the command's words."""
    flag: str
    """The option whose value is the mark's configuration, if there is one. Options are named without dashes."""
    model_after: tuple[str, ...]
    """The options that name the tokenizer or the model, best first."""
    options_file: tuple[str, ...] = ()
    """The options that name a YAML file of more options."""


@dataclass(frozen=True)
class Export:
    """How to make an engine mark with a key."""

    config: Fields
    usage: str
    """Where the configuration goes, and what clients can still do to avoid the mark."""


class Format(ABC):
    """Each format's module has one subclass, and registry.py lists it."""

    name: ClassVar[str]
    needs_tokenizer: ClassVar[bool] = True

    sections: ClassVar[tuple[str, ...]] = ()
    """The entries of a larger configuration that can hold the mark's."""
    outer_fields: ClassVar[tuple[str, ...]] = ()
    """Fields of that larger configuration. With one of them and no section, the mark is off."""
    own_fields: ClassVar[tuple[str, ...]] = ()
    """Fields that no other engine has, so that one of them names this format."""
    needs_own_field: ClassVar[bool] = False
    """Whether a configuration with none of them cannot be this engine's."""
    command_line: ClassVar[CommandLine | None] = None

    engine: ClassVar[str] = ""
    """The name under which `export` is offered, for an engine that marks by itself."""

    published_keys: ClassVar[tuple[PublishedKey, ...]] = ()
    published_secrets: ClassVar[tuple[int, ...]] = ()
    """The engine's defaults, and the numbers in its documentation. They are no secret in any other format either."""

    new_defaults: ClassVar[Mapping[str, Any]] = {}
    """What a new key has unless it is told otherwise."""
    secret_bits: ClassVar[int] = 43
    """Most engines multiply the key by a token id, and need the product to fit in 63 bits."""

    @abstractmethod
    def parse(self, params: Fields) -> Params:
        """Raises `ValueError` for parameters that it cannot take."""

    def is_named_by(self, config: Fields) -> bool:
        """Whether this configuration can only be this engine's."""
        return bool(config.keys() & self.own_fields)

    def from_option(self, value: str) -> Fields | None:
        """For a `command_line` whose flag takes something other than JSON or the path of a file."""
        return None

    def siblings(self, settings: Params) -> list[Sibling]:
        """What `identify` tries besides the key itself."""
        return []

    def stand_in_secret(self, params: Fields) -> Fields:
        """For a secret that has no default, so that a new key's other parameters can be checked first."""
        return {}

    def fresh_secret(self, settings: Params, source: Random) -> Fields:
        """The fields that give a new key as large a secret as the engine can take."""
        return {settings.secret_fields[0]: self.fresh_number(source)}

    def fresh_number(self, source: Random) -> int:
        return source.getrandbits(self.secret_bits) | 1

    def export(self, settings: Params) -> Export:
        """Only for a format with an `engine`. Raises `ValueError` for settings that the engine would refuse."""
        raise NotImplementedError

    def with_files_read(self, params: Fields, read: Callable[[str], bytes] | None) -> Fields:
        """Puts in what the engine takes from other files. `read` is None where no file may be named."""
        return params

    def without_secret(self, params: Fields, settings: Params) -> Fields:
        """What may be shown to anyone."""
        return {name: "(secret)" if name in settings.secret_fields else v for name, v in params.items()}
