"""One answer from Ollama, where each request costs as much as a token or many.

So it reads ahead by Ollama's likeliest tokens, which are the best guess at what the key will choose. At the first token
that the key chooses otherwise, it hangs up and asks again from there, and Ollama answers from its cache.
"""

import re
from collections import Counter, deque
from collections.abc import AsyncGenerator
from dataclasses import asdict, dataclass
from statistics import median

import numpy as np

from wmserver.gateway.chat_request import Json
from wmserver.gateway.connection import Connection, parsed
from wmserver.gateway.errors import ApiError
from wmserver.gateway.upstream import NO_CANDIDATES, Job

_NEGLIGIBLE = 1e-3
"""Tokens that only Ollama can write are left out if their chance together is below this, which saves a request."""
_FAR = 12
"""Tokens to ask for when requests are dear. It is also enough for any one character."""
_PENALIZED = 64
_CONTRACTION = re.compile(r"(?<=[a-zA-Z])'(?=(?:s|t|re|ve|m|ll|d)\b)")


@dataclass
class _Blank:
    """A blank that followed another. At the end of a prompt, Ollama would read the two as one token, after which a
    model starts its paragraph with a space. So it is made to write the second one again."""

    text: str
    rank: int
    tries_left: int = 8

    @property
    def options(self) -> Json:
        """An even draw among the candidates down to this one."""
        return {"temperature": 100, "top_k": self.rank + 1, "top_p": 1, "min_p": 0}


class OllamaWriter:
    def __init__(self, connection: Connection, job: Job, request_costs: deque[float]) -> None:
        """`request_costs` are those of the model's latest requests, in tokens."""
        self._connection, self._job, self._request_costs = connection, job, request_costs
        self._prompt, self._text = job.prompt, ""
        # Images whose messages no longer fit in the context have no place in the prompt.
        self._images = job.request.images[::-1][: job.prompt.count("[img-")][::-1]
        self._recent: deque[str] = deque(maxlen=_PENALIZED)
        self._blank: _Blank | None = None
        self._must_draw = False
        """Ollama hides the bytes of a part of a character, and shows no candidates where it ends the answer. There it
        is asked for a true draw instead of its likeliest token."""

    def forget_half(self) -> bool:
        """As Ollama does with a full context. Left to it, it would read the whole context again for each request."""
        whole = self._prompt + self._text
        self._prompt, self._text, self._blank = whole[:16] + whole[len(whole) // 2 :], "", None
        return len(whole) > 128

    async def read_ahead(self) -> AsyncGenerator[str, None]:
        """One request, for as long as the key agrees with Ollama."""
        job, drawing, first = self._job, self._must_draw, self._job.tokens
        blank = self._blank if self._blank and self._blank.tries_left else None
        left, agreed = min(self._count(), job.room) + bool(blank), True
        if blank:
            blank.tries_left -= 1
        async with self._connection.open("/api/generate", self._body(left, blank)) as reply:
            async for line in reply.content:
                chunk = parsed(line)
                if chunk.get("response") and agreed:
                    if not chunk.get("logprobs") or not chunk["logprobs"][0].get("top_logprobs"):
                        raise ApiError(502, NO_CANDIDATES)
                    left -= len(chunk["logprobs"])
                    if blank:
                        agreed, blank = chunk["response"] == blank.text, None
                    else:
                        piece = self._choose(chunk, drawing)
                        agreed = piece == chunk["response"]
                        if piece is not None:
                            yield self._keep(piece, chunk["logprobs"] if agreed else chunk["logprobs"][:1])
                    # The first request is read to its end, which has the length of the prompt.
                    if not agreed and left > 0 and job.prompt_tokens:
                        return
                if chunk.get("done"):
                    break
            else:
                raise ApiError(502, "the model's server broke off its answer")
            await reply.read()  # So that the connection can be used again.
        self._note_costs(chunk)
        if agreed and not blank and (chunk["done_reason"] == "stop" or job.tokens == first):
            if drawing and chunk["done_reason"] == "stop":
                job.end()
            elif drawing:  # Not one whole character came, so there is no room left for one.
                job.tokens += job.room
            self._must_draw = True

    def _keep(self, piece: str, logprobs: list[Json]) -> str:
        listed = [each["token"] for each in logprobs[0]["top_logprobs"]]
        follows_blank = piece.isspace() and self._text[-1:].isspace() and piece in listed
        self._blank = _Blank(piece, listed.index(piece)) if follows_blank else None
        self._text += piece
        self._recent.append(piece)
        return self._job.written(piece, len(logprobs))

    def _note_costs(self, last: Json) -> None:
        self._job.prompt_tokens = self._job.prompt_tokens or last.get("prompt_eval_count", 0)
        if (load := last.get("load_duration")) and (tokens := last.get("eval_count")):
            self._request_costs.append(load * tokens / max(last["total_duration"] - load, 1))

    def _count(self) -> int:
        """After a hang-up Ollama writes two more tokens on average, so it pays to go far only if requests are dear."""
        if self._must_draw:
            return _FAR
        if not self._job.prompt_tokens:
            return 1
        cost = median(self._request_costs)
        return 1 if cost < 0.4 else 2 if cost < 1.5 else _FAR

    def _body(self, count: int, blank: _Blank | None) -> Json:
        job = self._job
        options = asdict(job.sampling) | job.request.fields("presence_penalty", "frequency_penalty")
        # Its repeat penalty works on logits, which cannot be had back from log-probabilities.
        options |= {"num_predict": count, "stop": [], "repeat_penalty": 1.0}
        if self._must_draw:
            # Only here, so that a client's seed gives the same answer however far the gateway reads ahead.
            options["seed"] = job.seed()
        else:
            options |= {"seed": -1}
            options |= blank.options if blank else {"temperature": 0}
        text = self._text.removesuffix(blank.text) if blank else self._text
        if job.model.splits_contractions:
            # A model that reads ' and s where it wrote 's soon writes "one' own". It knows ’ and s as two tokens.
            text = _CONTRACTION.sub("’", text)
        return {
            "model": job.model.name,
            "prompt": self._prompt + text,
            "images": self._images,
            "options": options,
            "top_logprobs": job.sampling.top_k,
            **dict.fromkeys(("raw", "logprobs"), True),
            **dict.fromkeys(("think", "truncate", "shift"), False),
        }

    def _choose(self, chunk: Json, drawn: bool) -> str | None:
        """What is written in the place of this chunk. None if the answer ends here, or Ollama must be asked again."""
        job, (first, *more) = self._job, chunk["logprobs"]
        texts: dict[int, str] = {}
        plain: dict[int, float] = {}
        ending = hidden = 0.0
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
