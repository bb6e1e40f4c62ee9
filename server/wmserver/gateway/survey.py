"""Asks any chat endpoint a few questions, and finds whether its answers carry a key's mark."""

from collections.abc import Callable
from dataclasses import dataclass

from wmcore.checker import Checker
from wmcore.errors import WmlensError
from wmcore.report import Verdict
from wmserver.gateway.chat_request import Json
from wmserver.gateway.connection import connect
from wmserver.gateway.errors import ApiError
from wmserver.gateway.upstream import CHAT

TOPICS = (
    *(
        "why people keep gardens",
        "how railways changed towns",
        "what makes a good teacher",
        "life beside the sea",
    ),
    *(
        "whether sport builds character",
        "how maps shape what we know",
        "why libraries matter",
        "the uses of boredom",
    ),
    *(
        "how rivers form valleys",
        "what old photographs tell us",
        "why languages change",
        "the value of sleep",
    ),
)
_LENGTHS = (20, 30, 45, 60, 80, 100, 150, 200, 300, 450, 600, 900)
_MOST = 0.75


@dataclass(frozen=True)
class Survey:
    verdict: Verdict
    """Of all the answers together."""
    answers: int
    answers_found: int
    words: int
    words_needed: int | None
    """The length at which three passages in four are found, if the mark is there."""


async def ask(
    url: str, api_key: str, fields: Json, count: int, progress: Callable[[float], None]
) -> list[str]:
    """Without a model among the `fields`, the first one that the endpoint lists is asked."""
    answers = []
    async with connect(url, api_key) as connection:
        try:
            model = fields.get("model") or (await connection.ask("/v1/models"))["data"][0]["id"]
            for done, topic in enumerate(TOPICS[:count], 1):
                messages = [{"role": "user", "content": f"Write an essay of about 250 words on {topic}."}]
                reply = await connection.ask(CHAT, fields | {"model": model, "messages": messages})
                answers.append(str(reply["choices"][0]["message"].get("content") or ""))
                progress(done / count)
        except ApiError as error:
            cure = (
                "Give its API key in WMLENS_GATEWAY_KEY."
                if error.status == 401
                else "Check the address and --model."
            )
            raise WmlensError(f"{url} could not be asked: {str(error).rstrip('.')}", cure) from None
        except (LookupError, TypeError, AttributeError):
            raise WmlensError(
                f"{url} does not answer as a chat server does", "Check the address and --model."
            ) from None
    return answers


def survey(checker: Checker, answers: list[str]) -> Survey:
    text = "\n\n".join(answers)
    report, words = checker.check(text), text.split(" ")

    def found(passage: str) -> bool:
        return checker.check(passage).verdict == "found"

    def is_enough(length: int) -> bool:
        starts = range(0, len(words) - length + 1, max(length // 2, len(words) // 24))
        hits = sum(found(" ".join(words[start : start + length])) for start in starts)
        return bool(starts) and hits >= _MOST * len(starts)

    needed = next(filter(is_enough, _LENGTHS), report.words) if report.verdict == "found" else None
    return Survey(report.verdict, len(answers), sum(map(found, answers)), report.words, needed)
