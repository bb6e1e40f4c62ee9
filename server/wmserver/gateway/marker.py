"""Writes marked answers with an upstream's models, once each has shown that it can be marked."""

import asyncio
import secrets
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing, suppress
from dataclasses import dataclass

import numpy as np

from wmcore.errors import WmlensError
from wmcore.formats.scheme import KeySequence, Scheme
from wmcore.keys.key import Key
from wmcore.marking.answer import MarkedAnswer
from wmcore.marking.rules import scheme_of
from wmcore.text.tokens import tokenizers
from wmcore.text.tokens.encoding import Tokenizer
from wmserver.gateway.chat_request import ChatRequest, Floor, Json
from wmserver.gateway.errors import ApiError
from wmserver.gateway.splitting import Kind, Splitter, calls_in
from wmserver.gateway.upstream import Job, Model, Upstream

_TRIAL = {"messages": [{"role": "user", "content": "Describe a harbour."}], "max_tokens": 6}
_SAMPLED_TOKENS = 200


@dataclass
class _Known:
    version: str
    model: Model | None
    """None if its tokenizer is not the key's."""
    tried: bool = False


class Marker:
    def __init__(self, upstream: Upstream, read_key: Callable[[], Key], floor: Floor, parallel: int) -> None:
        self.upstream, self.floor = upstream, floor
        self.turns = asyncio.Semaphore(parallel)
        """An answer takes many requests. If more took turns than the upstream has caches, each would undo another's."""
        self._read_key = read_key
        self._known: dict[str, _Known] = {}
        self._use(read_key())

    def _use(self, key: Key) -> None:
        self._scheme: Scheme | KeySequence = scheme_of(key)
        self._tokenizer: Tokenizer = tokenizers.load(key.tokenizer)
        self.key, self._known = key, {}

    async def follow_key(self) -> None:
        """A key can be retired, replaced or removed while the gateway runs."""
        try:
            key = await asyncio.to_thread(self._read_key)
            key.require_active()
            if key != self.key:
                self._use(key)
        except WmlensError as error:
            raise ApiError(503, f"The gateway cannot mark answers: {error}") from None

    async def model_names(self) -> list[str]:
        """Those of the upstream's models that have the key's tokenizer."""
        names = []
        for name, version in (await self.upstream.versions()).items():
            with suppress(ApiError):  # One broken model does not hide the others.
                names += [name] if (await self._describe(name, version)).model else []
        return names

    async def model(self, asked: str) -> Model:
        versions = await self.upstream.versions()
        name = self.upstream.full_name(asked, list(versions))
        if name not in versions:
            raise ApiError(404, f"model '{asked}' not found", type="not_found_error")
        known = await self._describe(name, versions[name])
        if not known.model:
            raise ApiError(400, f"the model {name} does not use the key's tokenizer, so it cannot be marked")
        if not known.tried:
            async with self.turns:
                await self._try(known.model)
            known.tried = True
        return known.model

    async def _describe(self, name: str, version: str) -> _Known:
        if name not in self._known or self._known[name].version != version:
            # Every kind of vocabulary spells bare letters alike.
            spellings = self._tokenizer.token_bytes
            ids = [token for token, spelt in enumerate(spellings) if len(spelt) > 1 and spelt.isalpha()]
            ids = ids[:: max(1, len(ids) // _SAMPLED_TOKENS)]
            model, spelt = await self.upstream.describe(name, ids)
            same = spelt.encode() == b"".join(spellings[token] for token in ids)
            self._known[name] = _Known(version, model if same else None)
        return self._known[name]

    async def _try(self, model: Model) -> None:
        """A few marked tokens must come, and be taken for thinking exactly if the upstream takes its own for that."""
        request = ChatRequest.model_validate(_TRIAL | {"model": model.name, "seed": 0})
        own = await self.upstream.own_message(request.fields() | {"temperature": 0})
        async with aclosing(self.deltas(await self.job(model, request))) as deltas:
            fields = {name async for delta, _ in deltas for name in delta}
        thinks = bool(own.get(self.upstream.thinking_field))
        if thinks and self.upstream.thinking_field not in fields:
            raise ApiError(400, f"the gateway cannot tell the thinking of {model.name} from its answer")
        if not thinks and self.upstream.thinking_field in fields:
            model.shows_thinking = False

    async def job(self, model: Model, request: ChatRequest, index: int = 0) -> Job:
        random = np.random.default_rng(None if request.seed in (None, -1) else [request.seed % 2**64, index])
        sampling = self.floor.sampling(request, model.defaults, self.upstream.most_candidates)
        answer = MarkedAnswer(self._scheme, self._tokenizer, random, request.begun)
        return Job(model, request, await self.upstream.prompt(request), sampling, answer)

    async def deltas(self, job: Job) -> AsyncGenerator[tuple[Json, str | None], None]:
        """The parts of the message as they come. The last one has the reason why it ended."""
        request, model = job.request, job.model
        tools = bool(request.tools) and not (self.upstream.can_force_tools and request.tool_choice == "none")
        splitter = Splitter(
            job.prompt, request.stops + model.stops, thinking=model.shows_thinking, tools=tools
        )
        async with aclosing(self.upstream.write(job)) as pieces:
            async for piece in pieces:
                for part in splitter.feed(piece):
                    yield self._delta(*part), None
                if splitter.stopped:
                    break
        for part in splitter.finish():
            yield self._delta(*part), None
        if calls := await self._calls(request, splitter.call):
            listed = [
                {"index": index, "id": f"call_{secrets.token_hex(8)}", "type": "function", "function": call}
                for index, call in enumerate(calls)
            ]
            yield {"tool_calls": listed}, None
        elif splitter.call:
            yield {"content": splitter.call}, None
        yield {}, "tool_calls" if calls else "stop" if job.ended or splitter.stopped else "length"

    def _delta(self, kind: Kind, text: str) -> Json:
        return {self.upstream.thinking_field if kind == "thinking" else "content": text}

    async def _calls(self, request: ChatRequest, text: str) -> list[Json]:
        """A call in a model's own notation is asked of the upstream, which can read it. Its prose is never used."""
        if calls := calls_in(text, request.tool_names):
            return calls
        if not any(name in text for name in request.tool_names):
            return []
        forced = {"tool_choice": "required", "temperature": 0, "max_tokens": request.limit}
        message = await self.upstream.own_message(request.prompt_fields | forced)
        return [call["function"] for call in message.get("tool_calls") or []]
