"""llama.cpp's server. A request costs it very little, so each asks for one token, by the ids of those before."""

from collections.abc import AsyncGenerator
from dataclasses import asdict
from urllib.parse import quote

from wmserver.gateway.chat_request import ChatRequest, Json
from wmserver.gateway.errors import ApiError
from wmserver.gateway.upstream import NO_CANDIDATES, Job, Model, Upstream

_REPLY_FIELDS = [
    "content",
    "tokens",
    "completion_probabilities",
    "stop_type",
    "tokens_evaluated",
    "truncated",
]
_LONGEST_CHARACTER = 16
"""In tokens. A token can end one character and begin the next."""


class LlamaServer(Upstream):
    name = "llama-server"
    thinking_field = "reasoning_content"
    most_candidates = 64
    can_force_tools = True

    async def slots(self) -> int:
        return int((await self.connection.ask("/props")).get("total_slots", 1))

    async def versions(self) -> dict[str, str]:
        listed = (await self.connection.ask("/v1/models"))["data"]
        return {model["id"]: str(model.get("meta")) for model in listed}

    def full_name(self, asked: str, names: list[str]) -> str:
        """With one model, it answers to any name."""
        return names[0] if len(names) == 1 else asked

    async def describe(self, name: str, ids: list[int]) -> tuple[Model, str]:
        settings = (await self.connection.ask(f"/props?model={quote(name)}"))["default_generation_settings"]
        params = settings["params"]
        defaults = {setting: params[setting] for setting in ("temperature", "top_k", "top_p", "min_p")}
        limit = params["n_predict"] if params["n_predict"] > 0 else settings["n_ctx"]
        try:
            spelt = await self._text_of(name, ids)
        except ApiError as error:
            if error.status != 500:  # Which is its answer to an id beyond its vocabulary.
                raise
            spelt = ""
        return Model(name, defaults, limit, shows_thinking=True), spelt

    async def prompt(self, request: ChatRequest) -> str:
        return str((await self.connection.ask("/apply-template", request.prompt_fields))["prompt"])

    async def write(self, job: Job) -> AsyncGenerator[str, None]:
        asked = {"model": job.model.name, "content": job.prompt, "add_special": True}
        ids, text = (await self.connection.ask("/tokenize", asked))["tokens"], job.prompt
        images = job.request.images
        while job.room > 0:
            try:
                reply = await self._draw(
                    job, {"prompt_string": text, "multimodal_data": images} if images else ids
                )
            except ApiError as error:
                if job.tokens and error.body["error"].get("type") == "exceed_context_size_error":
                    return
                raise
            job.prompt_tokens = job.prompt_tokens or reply["tokens_evaluated"]
            if reply["stop_type"] == "eos":
                job.end()
                return
            tokens, piece = await self._choose(job, reply)
            ids, text = ids + tokens, text + piece
            yield job.written(piece, len(tokens))
            if reply["truncated"]:
                return

    async def _draw(self, job: Job, prompt: list[int] | Json) -> Json:
        """The server's own next token, or as many as it takes to complete a character.

        Its samplers run first, so the candidates have the chances that they would have without the gateway.
        """
        body = asdict(job.sampling) | job.request.fields(
            "presence_penalty", "frequency_penalty", "logit_bias"
        )
        body |= {"model": job.model.name, "prompt": prompt, "seed": job.seed(), "cache_prompt": True}
        body |= {"n_probs": job.sampling.top_k, "post_sampling_probs": True}
        body |= {"return_tokens": True, "response_fields": _REPLY_FIELDS}
        # It shows nothing for a part of a character, and cannot start from one. The same seed repeats the draw.
        for count in range(1, _LONGEST_CHARACTER):
            reply = await self.connection.ask("/completion", body | {"n_predict": count})
            if reply.get("completion_probabilities") or reply["stop_type"] == "eos":
                return reply
            if not reply["content"].endswith("\ufffd"):
                break
            if count == job.room:
                return reply
        raise ApiError(502, NO_CANDIDATES)

    async def _choose(self, job: Job, reply: Json) -> tuple[list[int], str]:
        drawn, text = reply["tokens"], reply["content"]
        if len(drawn) > 1 or job.answer.plain_id(text) is None:
            # It leaves a control token out of the text. A limit can fall inside a character.
            return drawn, text.rstrip("\ufffd") if text else await self._text_of(job.model.name, drawn)
        listed = reply["completion_probabilities"][0].get("top_probs", [])
        texts = {each["id"]: bytes(each["bytes"]).decode(errors="replace") for each in listed}
        plain = [
            each for each in listed if each["prob"] and job.answer.plain_id(texts[each["id"]]) is not None
        ]
        if not plain:
            raise ApiError(502, NO_CANDIDATES)
        token = job.answer.choose({each["id"]: each["prob"] for each in plain})
        return [token], texts[token]

    async def _text_of(self, model: str, ids: list[int]) -> str:
        return str((await self.connection.ask("/detokenize", {"model": model, "tokens": ids}))["content"])
