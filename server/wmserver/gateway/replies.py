"""An answer in OpenAI's two shapes: whole, or as a stream of events."""

import json
import secrets
import time
from abc import ABC, abstractmethod

from aiohttp import web

from wmserver.gateway.chat_request import ChatRequest, Json
from wmserver.gateway.errors import ApiError


class Reply(ABC):
    def __init__(self, request: web.Request, chat: ChatRequest, model: str) -> None:
        self._request, self._chat = request, chat
        self._head = {"id": f"chatcmpl-{secrets.token_hex(12)}", "created": int(time.time()), "model": model}

    @abstractmethod
    async def add(self, index: int, delta: Json, finish_reason: str | None = None) -> None: ...

    @abstractmethod
    async def finish(self, usage: Json) -> web.StreamResponse: ...

    async def fail(self, error: ApiError) -> web.StreamResponse:
        return web.json_response(error.body, status=error.status)


class WholeReply(Reply):
    def __init__(self, request: web.Request, chat: ChatRequest, model: str) -> None:
        super().__init__(request, chat, model)
        self._choices: list[Json] = []

    async def add(self, index: int, delta: Json, finish_reason: str | None = None) -> None:
        if index == len(self._choices):
            self._choices.append(
                {"index": index, "message": {"role": "assistant", "content": ""}, "logprobs": None}
            )
        choice = self._choices[index]
        choice["finish_reason"], message = finish_reason, choice["message"]
        message |= {name: message[name] + more if name in message else more for name, more in delta.items()}

    async def finish(self, usage: Json) -> web.StreamResponse:
        return web.json_response(
            self._head | {"object": "chat.completion", "choices": self._choices, "usage": usage}
        )


class StreamedReply(Reply):
    """It starts with the first words, so that an error before them still has its own status."""

    def __init__(self, request: web.Request, chat: ChatRequest, model: str) -> None:
        super().__init__(request, chat, model)
        self._head["object"] = "chat.completion.chunk"
        headers = {
            "Content-Type": "text/event-stream",
            "Cache-Control": "no-cache",
            "X-Accel-Buffering": "no",
        }
        self._response = web.StreamResponse(headers=headers)
        self._index = -1

    async def add(self, index: int, delta: Json, finish_reason: str | None = None) -> None:
        if index != self._index:
            self._index, delta = index, {"role": "assistant"} | delta
        choice = {"index": index, "delta": delta, "logprobs": None, "finish_reason": finish_reason}
        await self._send(json.dumps(self._head | {"choices": [choice]}))

    async def finish(self, usage: Json) -> web.StreamResponse:
        if (self._chat.stream_options or {}).get("include_usage"):
            await self._send(json.dumps(self._head | {"choices": [], "usage": usage}))
        await self._send("[DONE]")
        return self._response

    async def fail(self, error: ApiError) -> web.StreamResponse:
        if not self._response.prepared:
            return await super().fail(error)
        await self._send(json.dumps(error.body))
        return self._response

    async def _send(self, data: str) -> None:
        await self._response.prepare(self._request)
        try:
            await self._response.write(f"data: {data}\n\n".encode())
        except ConnectionError:
            raise ClientLeft from None


class ClientLeft(Exception):
    pass
