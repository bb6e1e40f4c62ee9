"""What a client may ask. A field that is not named here never reaches the upstream."""

from dataclasses import dataclass
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from wmcore.marking.sampling import Sampling
from wmserver.gateway.errors import ApiError

Json = dict[str, Any]
_Share = Annotated[float, Field(ge=0, le=1)]
_Stop = Annotated[str, Field(max_length=1000)]
_PROMPT_FIELDS = {
    *("model", "messages", "tools", "tool_choice", "parallel_tool_calls"),
    *("reasoning", "reasoning_effort", "chat_template_kwargs"),
}
_MOST_MIN_P = 0.05


class ChatRequest(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    model: str = ""
    messages: Annotated[list[Json], Field(min_length=1)]
    tools: list[Json] | None = None
    tool_choice: str | Json | None = None
    parallel_tool_calls: bool | None = None
    reasoning: Json | None = None
    reasoning_effort: str | None = None
    chat_template_kwargs: Json | None = None
    response_format: Json | None = None

    temperature: Annotated[float, Field(ge=0)] | None = None
    top_k: int | None = None
    top_p: _Share | None = None
    min_p: _Share | None = None
    presence_penalty: Annotated[float, Field(ge=-2, le=2)] | None = None
    frequency_penalty: Annotated[float, Field(ge=-2, le=2)] | None = None
    logit_bias: dict[str, float] | None = None
    seed: int | None = None

    stop: _Stop | Annotated[list[_Stop], Field(max_length=64)] | None = None
    max_tokens: int | None = None
    max_completion_tokens: int | None = None
    n: Annotated[int, Field(ge=1, le=16)] | None = None
    stream: bool | None = None
    stream_options: Json | None = None

    @classmethod
    def parse(cls, content: bytes) -> Self:
        try:
            return cls.model_validate_json(content)
        except ValidationError as error:
            problem = error.errors()[0]
            field = str(problem["loc"][0]) if problem["loc"] else None
            raise ApiError(400, f"{field or 'the request'}: {problem['msg']}", param=field) from None

    def fields(self, *names: str) -> Json:
        """Those of them that the client gave, or with no names, all that it gave."""
        return self.model_dump(include=set(names) or None, exclude_none=True)

    @property
    def prompt_fields(self) -> Json:
        return self.fields(*_PROMPT_FIELDS)

    @property
    def stops(self) -> list[str]:
        return [stop for stop in ([self.stop] if isinstance(self.stop, str) else self.stop or []) if stop]

    @property
    def limit(self) -> int | None:
        limit = self.max_completion_tokens or self.max_tokens or 0
        return limit if limit > 0 else None

    @property
    def forces_json(self) -> bool:
        """Only what the upstream is sure to enforce counts: it would write unmarked prose for anything else."""
        wanted = self.response_format or {}
        if wanted.get("type") == "json_schema" and isinstance(described := wanted.get("json_schema"), dict):
            return isinstance(described.get("schema"), dict)
        return wanted.get("type") == "json_object"

    @property
    def tool_names(self) -> list[str]:
        functions = [tool.get("function") for tool in self.tools or []]
        return [str(function.get("name")) for function in functions if isinstance(function, dict)]

    @property
    def begun(self) -> str:
        """The text of a last message by the assistant, which the model is to continue."""
        content = self.messages[-1].get("content") if self.messages[-1].get("role") == "assistant" else ""
        if isinstance(content, list):
            return "".join(str(part.get("text", "")) for part in content if isinstance(part, dict))
        return content if isinstance(content, str) else ""

    @property
    def images(self) -> list[str]:
        """In base64. Read them only once the upstream has accepted the messages."""
        contents = [
            content for message in self.messages if isinstance(content := message.get("content"), list)
        ]
        found = [part["image_url"] for parts in contents for part in parts if part.get("type") == "image_url"]
        return [(image["url"] if isinstance(image, dict) else image).partition(",")[2] for image in found]


@dataclass(frozen=True)
class Floor:
    """The least freedom that the model is given, whatever a client asks. A mark needs a choice of words."""

    temperature: float
    top_k: int
    top_p: float

    def sampling(self, request: ChatRequest, defaults: Json, most_candidates: int) -> Sampling:
        asked = defaults | request.fields("temperature", "top_k", "top_p", "min_p")
        top_k = asked["top_k"] if asked["top_k"] > 0 else most_candidates
        return Sampling(
            max(asked["temperature"], self.temperature),
            min(max(top_k, self.top_k), most_candidates),
            max(asked["top_p"], self.top_p),
            min(asked["min_p"], _MOST_MIN_P),
        )
