"""Ollama: its models, their settings and their prompts."""

import json
from collections import defaultdict, deque
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Any

from wmserver.gateway.chat_request import ChatRequest
from wmserver.gateway.connection import Connection
from wmserver.gateway.errors import ApiError
from wmserver.gateway.ollama_writer import OllamaWriter
from wmserver.gateway.upstream import CHAT, Job, Model, Upstream

_LIMIT = 40_960
"""Ollama's own: ten times its usual context."""


class Ollama(Upstream):
    name = "Ollama"
    thinking_field = "reasoning"
    most_candidates = 20
    can_force_tools = False

    def __init__(self, connection: Connection) -> None:
        super().__init__(connection)
        self._request_costs: dict[str, deque[float]] = defaultdict(lambda: deque([1.0], maxlen=15))
        """For each model: what its latest requests cost, in tokens."""

    async def versions(self) -> dict[str, str]:
        return {
            model["name"]: model["digest"] for model in (await self.connection.ask("/api/tags"))["models"]
        }

    def full_name(self, asked: str, names: list[str]) -> str:
        return next(
            (name for name in names if asked.lower() in (name.lower(), name.lower().removesuffix(":latest"))),
            asked,
        )

    async def describe(self, name: str, ids: list[int]) -> tuple[Model, str]:
        shown = await self.connection.ask("/api/show", {"model": name, "verbose": True})
        info, capabilities = shown.get("model_info") or {}, shown.get("capabilities", [])
        tokens = (info.get("tokenizer.ggml.tokens") or []) if "completion" in capabilities else []
        spellings = dict(enumerate(tokens))
        given = _parameters(shown.get("parameters", ""))
        # On OpenAI's endpoint it disregards a model's own temperature and top_p.
        defaults = {"temperature": 1.0, "top_p": 1.0, "top_k": given.get("top_k", [0])[0]}
        defaults["min_p"] = given.get("min_p", [0.0])[0]
        limit = given.get("num_predict", [0])[0]
        stops = [*given.get("stop", []), spellings.get(info.get("tokenizer.ggml.eos_token_id", -1))]
        model = Model(
            name, defaults, limit if limit > 0 else _LIMIT, "thinking" in capabilities, [*filter(None, stops)]
        )
        # Ollama's own import of a model's folder can leave it so.
        model.splits_contractions = info.get("tokenizer.ggml.pre") == "default" and "'s" in tokens
        return model, "".join(spellings.get(token, "") for token in ids)

    async def prompt(self, request: ChatRequest) -> str:
        reply = await self.connection.ask(
            CHAT, request.prompt_fields | {"_debug_render_only": True, "max_tokens": 1}
        )
        if "_debug_info" not in reply:
            raise ApiError(502, "this Ollama does not show a model's prompt, so its answers cannot be marked")
        return str(reply["_debug_info"]["rendered_template"])

    async def write(self, job: Job) -> AsyncGenerator[str, None]:
        writer = OllamaWriter(self.connection, job, self._request_costs[job.model.name])
        while job.room > 0 and not job.ended:
            try:
                async with aclosing(writer.read_ahead()) as pieces:
                    async for piece in pieces:
                        yield piece
            except ApiError as error:
                if "exceeds the context length" not in str(error) or not writer.forget_half():
                    raise


def _parameters(listing: str) -> dict[str, list[Any]]:
    """/api/show gives a line for each value."""
    given: dict[str, list[Any]] = {}
    for name, _, value in (line.partition(" ") for line in listing.splitlines()):
        try:
            given.setdefault(name, []).append(json.loads(value))
        except ValueError:
            given[name].append(value.strip().strip('"'))
    return given
