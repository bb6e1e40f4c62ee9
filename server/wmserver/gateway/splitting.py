"""From a model's raw text, as it comes, to its thinking, its answer and its calls of tools."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Literal

from wmserver.gateway.chat_request import Json

Kind = Literal["thinking", "content"]

THINKING_TAGS = {
    "<think>": "</think>",
    "[THINK]": "[/THINK]",
    "<thought>": "</thought>",
    "<seed:think>": "</seed:think>",
    "<|channel>thought": "<channel|>",
}
_CALL_OPENERS = (
    *(
        "<tool_call",
        "<|tool",
        "<｜tool",
        "[TOOL_CALLS]",
        "<|python_tag|>",
        "<function",
        "<start_function_call>",
    ),
    *("<|START_ACTION|>", '{"name"', '[{"name"', '{"type": "function"', '{\n  "name"'),
)


class Until:
    """Passes text on up to the first of some markers. What could be the start of one is held back."""

    def __init__(self, markers: Iterable[str]) -> None:
        self._markers = list(markers)
        self.held = ""
        """Once a marker is found: that marker, and all that follows it."""
        self.found = False

    def feed(self, text: str) -> str:
        self.held += text
        if self.found:
            return ""
        held = self.held
        places = [place for marker in self._markers if (place := held.find(marker)) >= 0]
        self.found = bool(places)
        possible = (
            at for at in range(len(held)) if any(each.startswith(held[at:]) for each in self._markers)
        )
        end = min(places) if places else next(possible, len(held))
        self.held = held[end:]
        return held[:end]


class Splitter:
    def __init__(self, prompt: str, stops: Iterable[str], *, thinking: bool, tools: bool) -> None:
        self._stop, self._call = Until(stops), Until(_CALL_OPENERS if tools else ())
        self._start: str | None = "" if thinking else None
        """The text so far, while it could still be a tag that opens the thinking."""
        self._thinking: Until | None = None
        self._closer, self._trimming = "", False
        for opener in THINKING_TAGS if thinking else ():
            # Some templates open the thinking themselves.
            if prompt.rstrip().endswith(opener):
                self._open(opener)

    @property
    def stopped(self) -> bool:
        return self._stop.found

    @property
    def call(self) -> str:
        """What looks like a call of a tool, to the end of the text. It has not been passed on."""
        return self._call.held if self._call.found else ""

    def feed(self, text: str) -> list[tuple[Kind, str]]:
        return [(kind, part) for kind, part in self._split(self._stop.feed(text)) if part]

    def finish(self) -> list[tuple[Kind, str]]:
        """What was held back in vain."""
        parts = list(self._split("" if self.stopped else self._stop.held))
        parts.append(("thinking", self._thinking.held) if self._thinking else ("content", self._start or ""))
        parts.append(("content", "" if self._call.found else self._call.held))
        return [(kind, part) for kind, part in parts if part]

    def _open(self, opener: str) -> None:
        self._closer, self._start, self._trimming = THINKING_TAGS[opener], None, True
        self._thinking = Until([self._closer])

    def _split(self, text: str) -> Iterator[tuple[Kind, str]]:
        if self._start is not None:
            self._start = text = self._start + text
            if opener := next(filter(text.lstrip().startswith, THINKING_TAGS), None):
                self._open(opener)
                text = text.lstrip().removeprefix(opener)
            elif any(tag.startswith(text.lstrip()) for tag in THINKING_TAGS):
                return
            self._start = None
        if self._thinking:
            yield "thinking", self._trimmed(self._thinking.feed(text))
            if not self._thinking.found:
                return
            text, self._thinking, self._trimming = self._thinking.held.removeprefix(self._closer), None, True
        yield "content", self._call.feed(self._trimmed(text))

    def _trimmed(self, text: str) -> str:
        """Blanks after a tag belong to neither the thinking nor the answer."""
        text = text.lstrip() if self._trimming else text
        self._trimming &= not text
        return text


def calls_in(text: str, names: list[str]) -> list[Json]:
    """The calls of these tools that are written in JSON, as most models write them."""
    calls, end = [], 0
    for opening in re.finditer(r'\{\s*"', text):
        try:
            if opening.start() < end:
                continue
            found, end = json.JSONDecoder().raw_decode(text, opening.start())
        except (ValueError, RecursionError):
            continue
        if found.get("name") in names:
            arguments = found.get("arguments", found.get("parameters", {}))
            spelt = arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
            calls.append({"name": found["name"], "arguments": spelt})
    return calls
