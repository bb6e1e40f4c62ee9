"""Ollama. Each request costs it as much as a token or many, so it reads ahead by its likeliest tokens.

They are the best guess at what the key will choose. At the first token that the key chooses otherwise, the gateway
hangs up and asks again from there, and Ollama answers from its cache.
"""

import json
from collections import Counter, defaultdict, deque
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import asdict
from statistics import median
from typing import Any

import numpy as np

from wmserver.gateway.chat_request import ChatRequest, Json
from wmserver.gateway.connection import Connection, parsed
from wmserver.gateway.errors import ApiError
from wmserver.gateway.upstream import CHAT, NO_CANDIDATES, Job, Model, Upstream

_LIMIT = 40_960
"""Ollama's own: ten times its usual context."""
_NEGLIGIBLE = 1e-3
"""Tokens that only Ollama can write are left out if their chance together is below this, which saves a request."""
_FAR = 12
"""Tokens to ask for when requests are dear. It is also enough for any one character."""
_PENALIZED = 64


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
        return model, "".join(spellings.get(token, "") for token in ids)

    async def prompt(self, request: ChatRequest) -> str:
        reply = await self.connection.ask(
            CHAT, request.prompt_fields | {"_debug_render_only": True, "max_tokens": 1}
        )
        if "_debug_info" not in reply:
            raise ApiError(502, "this Ollama does not show a model's prompt, so its answers cannot be marked")
        return str(reply["_debug_info"]["rendered_template"])

    async def write(self, job: Job) -> AsyncGenerator[str, None]:
        writer = _Writer(self.connection, job, self._request_costs[job.model.name])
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


class _Writer:
    def __init__(self, connection: Connection, job: Job, request_costs: deque[float]) -> None:
        self._connection, self._job, self._request_costs = connection, job, request_costs
        self._text = job.prompt
        # Images whose messages no longer fit in the context have no place in the prompt.
        self._images = job.request.images[::-1][: job.prompt.count("[img-")][::-1]
        self._recent: deque[str] = deque(maxlen=_PENALIZED)
        self._must_draw = False
        """Ollama hides the bytes of a part of a character, and shows no candidates where it ends the answer. There it
        is asked for a true draw instead of its likeliest token."""

    def forget_half(self) -> bool:
        """As Ollama does with a full context. Left to it, it would read the whole context again for each request."""
        self._text = self._text[:16] + self._text[len(self._text) // 2 :]
        return len(self._text) > 64

    async def read_ahead(self) -> AsyncGenerator[str, None]:
        """One request, for as long as the key agrees with Ollama."""
        job, drawing, first = self._job, self._must_draw, self._job.tokens
        count = min(self._count(), job.room)
        agreed, seen = True, 0
        async with self._connection.open("/api/generate", self._body(count)) as reply:
            async for line in reply.content:
                chunk = parsed(line)
                if chunk.get("response") and agreed:
                    if not chunk.get("logprobs") or not chunk["logprobs"][0].get("top_logprobs"):
                        raise ApiError(502, NO_CANDIDATES)
                    piece = self._choose(chunk, drawing)
                    agreed, seen = piece == chunk["response"], seen + len(chunk["logprobs"])
                    if piece is not None:
                        self._text += piece
                        self._recent.append(piece)
                        yield job.written(piece, len(chunk["logprobs"]) if agreed else 1)
                    if not agreed and seen < count and job.prompt_tokens:
                        return
                if chunk.get("done"):
                    break
            else:
                raise ApiError(502, "the model's server broke off its answer")
            await reply.read()  # So that the connection can be used again.
        job.prompt_tokens = job.prompt_tokens or chunk.get("prompt_eval_count", 0)
        if (load := chunk.get("load_duration")) and (tokens := chunk.get("eval_count")):
            self._request_costs.append(load * tokens / max(chunk["total_duration"] - load, 1))
        if agreed and chunk["done_reason"] == "stop" and drawing:
            job.end()
        elif agreed and (chunk["done_reason"] == "stop" or job.tokens == first):
            if drawing:
                # Not one whole character came, so there is no room left for one.
                job.tokens += job.room
            self._must_draw = True

    def _count(self) -> int:
        """After a hang-up Ollama writes two more tokens on average, so it pays to go far only if requests are dear."""
        if self._must_draw:
            return _FAR
        if not self._job.prompt_tokens:
            return 1
        cost = median(self._request_costs)
        return 1 if cost < 0.4 else 2 if cost < 1.5 else _FAR

    def _body(self, count: int) -> Json:
        job = self._job
        options = asdict(job.sampling) | job.request.fields("presence_penalty", "frequency_penalty")
        # Its repeat penalty works on logits, which cannot be had back from log-probabilities.
        options |= {"num_predict": count, "seed": job.seed(), "stop": [], "repeat_penalty": 1.0}
        return {
            "model": job.model.name,
            "prompt": self._text,
            "images": self._images,
            "options": options if self._must_draw else options | {"temperature": 0},
            "top_logprobs": job.sampling.top_k,
            **dict.fromkeys(("raw", "logprobs"), True),
            **dict.fromkeys(("think", "truncate", "shift"), False),
        }

    def _choose(self, chunk: Json, drawn: bool) -> str | None:
        """What is written in the place of this chunk. None if the answer ends here, or Ollama must be asked again."""
        job, (first, *more) = self._job, chunk["logprobs"]
        texts, plain, ending, hidden = {}, {}, 0.0, 0.0
        for text, chance in self._candidates(first["top_logprobs"]):
            if (token := job.answer.plain_id(text)) is not None:
                texts[token], plain[token] = text, plain.get(token, 0.0) + chance
            elif text in job.model.stops:
                ending += chance
            else:
                hidden += chance
        self._must_draw = hidden >= _NEGLIGIBLE
        if drawn:
            if more or not plain or job.answer.plain_id(first["token"]) is None:
                return str(chunk["response"])
        elif self._must_draw:
            return None
        elif job.answer.random.random() * (1 - hidden) < ending or not plain:
            job.end()
            return None
        return texts[job.answer.choose(plain)]

    def _candidates(self, listed: list[Json]) -> list[tuple[str, float]]:
        """The log-probabilities are the model's own, before any penalty or temperature."""
        request, counts = self._job.request, Counter(self._recent)
        repeats = np.array([counts[each["token"]] for each in listed])
        logits = np.array([each["logprob"] for each in listed], np.float64)
        logits -= repeats * (request.frequency_penalty or 0) + (repeats > 0) * (request.presence_penalty or 0)
        order = np.argsort(-logits, kind="stable")
        chances = self._job.sampling.chances(logits[order])
        return [(listed[place]["token"], chance) for place, chance in zip(order, chances, strict=False)]
