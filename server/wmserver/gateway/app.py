"""The gateway's endpoints. Nothing that a client sends or receives is stored or logged."""

import asyncio
import hmac
from collections.abc import Callable
from contextlib import aclosing
from dataclasses import asdict, dataclass, field

from aiohttp import web
from aiohttp.typedefs import Handler

from wmserver.gateway.chat_request import ChatRequest
from wmserver.gateway.errors import ApiError
from wmserver.gateway.marker import Marker
from wmserver.gateway.replies import ClientLeft, Reply, StreamedReply, WholeReply
from wmserver.gateway.upstream import CHAT, Model

MAX_REQUEST_BYTES = 64 << 20


@dataclass
class Gateway:
    marker: Marker
    api_key: str
    refuse_unmarked: bool
    log: Callable[[str], None]
    counts: dict[str, int] = field(default_factory=lambda: dict.fromkeys(("marked", "failed", "hung_up"), 0))
    unmarked: dict[str, int] = field(default_factory=lambda: dict.fromkeys(("tool_calls", "forced_json"), 0))

    def app(self) -> web.Application:
        @web.middleware
        async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
            try:
                self._admit(request)
                return await handler(request)
            except web.HTTPClientError as refusal:
                error = ApiError(refusal.status, refusal.text or refusal.reason)
            except ApiError as failure:
                error = failure
            return web.json_response(error.body, status=error.status)

        app = web.Application(middlewares=[guard], client_max_size=MAX_REQUEST_BYTES)
        app.router.add_post(CHAT, self._chat)
        app.router.add_get("/v1/models", self._models)
        app.router.add_get("/v1/models/{name:.+}", self._models)
        app.router.add_get("/status", self._status)
        return app

    def _admit(self, request: web.Request) -> None:
        if "Origin" in request.headers:
            raise ApiError(403, "Web pages may not call the gateway. Connect the chat page's server to it.")
        given = request.headers.get("Authorization", "").encode(errors="replace")
        if self.api_key and not hmac.compare_digest(given, f"Bearer {self.api_key}".encode()):
            raise ApiError(401, "The API key is missing or wrong.", code="invalid_api_key")

    async def _status(self, _: web.Request) -> web.Response:
        await self.marker.follow_key()
        return web.json_response(
            self.counts | {"unmarked": self.unmarked, "floor": asdict(self.marker.floor)}
        )

    async def _models(self, request: web.Request) -> web.Response:
        upstream, names = self.marker.upstream, await self.marker.model_names()
        every = (await upstream.connection.ask("/v1/models"))["data"]
        listed = {model["id"]: model for model in every if model["id"] in names}
        if not (asked := request.match_info.get("name")):
            return web.json_response({"object": "list", "data": list(listed.values())})
        if model := listed.get(upstream.full_name(asked, names)):
            return web.json_response(model)
        raise ApiError(404, f"model '{asked}' not found", type="not_found_error")

    async def _chat(self, request: web.Request) -> web.StreamResponse:
        chat = ChatRequest.parse(await request.read())
        reply = (StreamedReply if chat.stream else WholeReply)(request, chat, chat.model)
        try:
            await self.marker.follow_key()
            model = await self.marker.model(chat.model)
            async with self.marker.turns:
                if chat.forces_json:
                    return await self._relay(request, chat, "forced_json")
                if chat.tools and self.marker.upstream.can_force_tools and chat.tool_choice == "required":
                    return await self._relay(request, chat, "tool_calls")
                return await self._mark(model, chat, reply)
        except (asyncio.CancelledError, ClientLeft):
            self.counts["hung_up"] += 1
            raise
        except ApiError as error:
            self.counts["failed"] += 1
            return await reply.fail(error)
        except (LookupError, TypeError, ValueError):
            self.counts["failed"] += 1
            return await reply.fail(ApiError(502, "the model's server did not answer as the gateway expects"))

    async def _mark(self, model: Model, chat: ChatRequest, reply: Reply) -> web.StreamResponse:
        written = 0
        for index in range(chat.n or 1):
            job = await self.marker.job(model, chat, index)
            async with aclosing(self.marker.deltas(job)) as deltas:
                async for delta, finish_reason in deltas:
                    await reply.add(index, delta, finish_reason)
            written += job.tokens
            if finish_reason == "tool_calls":
                self._count_unmarked("tool_calls")
            else:
                self.counts["marked"] += 1
        usage = {"prompt_tokens": job.prompt_tokens, "completion_tokens": written}
        return await reply.finish(usage | {"total_tokens": job.prompt_tokens + written})

    async def _relay(self, request: web.Request, chat: ChatRequest, reason: str) -> web.StreamResponse:
        """A grammar leaves the key no choice, so the upstream answers by itself."""
        if self.refuse_unmarked:
            raise ApiError(400, "This chatbot does not give answers in a forced format.")
        response = web.StreamResponse(headers={"X-Wmlens-Unmarked": reason, "X-Accel-Buffering": "no"})
        try:
            async with self.marker.upstream.connection.open(CHAT, chat.fields()) as answer:
                self._count_unmarked(reason)
                response.content_type = answer.content_type
                await response.prepare(request)
                async for data in answer.content.iter_any():
                    await response.write(data)
        except ApiError:
            if not response.prepared:
                raise
            # Broken off as the upstream broke off, so that the client cannot take a part for the whole.
            if request.transport:
                request.transport.abort()
        return response

    def _count_unmarked(self, reason: str) -> None:
        self.unmarked[reason] += 1
        self.log(f"Not marked: {reason.replace('_', ' ')} ({self.unmarked[reason]} so far).")
