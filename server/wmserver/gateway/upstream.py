"""What the gateway needs of a model's server."""

from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator
from dataclasses import dataclass, field
from typing import ClassVar

from wmcore.marking.answer import MarkedAnswer
from wmcore.marking.sampling import Sampling
from wmserver.gateway.chat_request import ChatRequest, Json
from wmserver.gateway.connection import Connection
from wmserver.gateway.errors import ApiError

CHAT = "/v1/chat/completions"
NO_CANDIDATES = "the model's server gave no log-probabilities, so its answer cannot be marked"


@dataclass
class Model:
    name: str
    defaults: Json
    """The temperature, top_k, top_p and min_p for a client that gives none."""
    limit: int
    """The most tokens in an answer, for a client that gives no limit."""
    shows_thinking: bool
    """Whether the upstream returns the model's thinking apart from its answer."""
    stops: list[str] = field(default_factory=list)
    splits_contractions: bool = False
    """Whether the upstream reads 's as two tokens, although the model writes it as one."""


@dataclass
class Job:
    """One answer that is being written."""

    model: Model
    request: ChatRequest
    prompt: str
    sampling: Sampling
    answer: MarkedAnswer
    prompt_tokens: int = 0
    tokens: int = 0
    ended: bool = False
    """Whether the model ended the answer before any limit did."""

    @property
    def room(self) -> int:
        return (self.request.limit or self.model.limit) - self.tokens

    def seed(self) -> int:
        return int(self.answer.random.integers(2**31))

    def end(self) -> None:
        """Both servers count the token that ends an answer."""
        self.tokens, self.ended = self.tokens + 1, True

    def written(self, text: str, tokens: int = 1) -> str:
        self.answer.add(text)
        self.tokens += tokens
        return text


class Upstream(ABC):
    """In both servers, the key chooses only among plain tokens. Whether one comes next, or the end of the answer or a
    part of a character, is a draw without the key. So every token keeps its chance.
    """

    name: ClassVar[str]
    thinking_field: ClassVar[str]
    most_candidates: ClassVar[int]
    can_force_tools: ClassVar[bool]

    def __init__(self, connection: Connection) -> None:
        self.connection = connection

    async def slots(self) -> int:
        """How many answers it writes at once, if it says."""
        return 1

    @abstractmethod
    async def versions(self) -> dict[str, str]:
        """For each model's name, something that changes when the model is replaced."""

    @abstractmethod
    def full_name(self, asked: str, names: list[str]) -> str:
        """The name under which the server lists the model that a client asked for."""

    @abstractmethod
    async def describe(self, name: str, ids: list[int]) -> tuple[Model, str]:
        """The model, and how it spells these tokens."""

    @abstractmethod
    async def prompt(self, request: ChatRequest) -> str:
        """The messages in the model's own template."""

    @abstractmethod
    def write(self, job: Job) -> AsyncGenerator[str, None]:
        """The marked text, a piece at a time."""

    async def own_message(self, fields: Json) -> Json:
        """The server's own, unmarked answer."""
        try:
            return dict((await self.connection.ask(CHAT, fields))["choices"][0]["message"])
        except (LookupError, TypeError):
            raise ApiError(502, "the model's server did not answer as a chat server does") from None
