"""The commands of a launch script, as a shell would pass them on. Nothing is run.

`shlex` is not enough: it cuts a word at a `#`, and knows nothing of where a command ends or of variables.
"""

import re
from collections.abc import Callable, Iterator

from wmcore.errors import WmlensError

UNKNOWN = "\0"
"""Stands on both sides of the name of a variable, or of a command, whose value the script does not show."""

_LONGEST = 100_000
_INSERT = r"\$\([^()]*\)|\$\{[^{}]*\}|\$\w+"
_PART = re.compile(rf"""'[^']*'|"(?:{_INSERT}|[^"\\]|\\.)*+"|{_INSERT}|\\.|[^\s'"\\;&|()]""", re.DOTALL)
_TOKEN = re.compile(
    rf"(?P<skip>[^\S\n]+|[\\^`]\n|\#[^\n]*)|(?P<end>[\n;&|])|(?P<bracket>[()])|(?P<word>(?:{_PART.pattern})++)|.",
    re.DOTALL,
)
_IN_QUOTES = re.compile(rf"""{_INSERT}|\\[$`"\\\n]""")
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)(\+?)=(.*)", re.DOTALL)
_VARIABLE = re.compile(r"\$\{?(\w+)(?:\[[@*]\])?(?::?[-=](.*)|:?\?.*)?\}?", re.DOTALL)
_FILE = re.compile(r"\$\(\s*(?:cat\s+|<\s*)(\S+)\s*\)")
_SETTERS = ("export", "readonly", "local", "declare", "ENV")
_REMARKS = ("echo", "printf", "rem", "::", ":")


class Script:
    def __init__(self, read: Callable[[str], str]) -> None:
        """`read` gives the text of a file, for `$(cat FILE)`."""
        self._read = read
        self._variables: dict[str, list[str]] = {}

    def commands(self, text: str) -> Iterator[list[str]]:
        for words, array in _sentences(text):
            if array is not None:
                name, appends, _ = _assignment(words[-1])
                self._set(name, appends, [each for word in array for each in self._expand(word)])
                continue
            words = words[1:] if words[0] in _SETTERS else words
            if words and all(map(_ASSIGNMENT.fullmatch, words)):
                for name, appends, value in map(_assignment, words):
                    before = self._variables.get(name, []) if appends else []
                    self._set(name, False, ["".join([*before, *map(self._value, _PART.findall(value))])])
            elif words and words[0].lower() not in _REMARKS:
                yield [each for word in words for each in self._expand(word)]

    def _set(self, name: str, appends: bool, values: list[str]) -> None:
        self._variables[name] = _bounded(self._variables.get(name, []) * appends + values)

    def _expand(self, word: str) -> list[str]:
        """One word stays one, but for an array, or a variable without quotes."""
        if (
            (variable := _VARIABLE.fullmatch(word.strip('"')))
            and "[" in word
            and variable[1] in self._variables
        ):
            return self._variables[variable[1]]
        (value,) = _bounded(["".join(map(self._value, _PART.findall(word)))])
        return value.split() if _VARIABLE.fullmatch(word) and not value.startswith("{") else [value]

    def _value(self, part: str) -> str:
        if part[0] == "'":
            return part[1:-1]
        if part[0] == '"':
            return _IN_QUOTES.sub(lambda inner: self._value(inner[0]), part[1:-1])
        if part[0] == "\\":
            return part[1:].strip("\n")
        if file := _FILE.fullmatch(part):
            try:
                return self._read("".join(map(self._value, _PART.findall(file[1])))).rstrip("\n")
            except WmlensError:
                return f"{UNKNOWN}{part}{UNKNOWN}"
        if variable := _VARIABLE.fullmatch(part):
            if variable[1] in self._variables:
                return " ".join(self._variables[variable[1]])
            return f"{UNKNOWN}${variable[1]}{UNKNOWN}" if variable[2] is None else variable[2].strip("'\"")
        return f"{UNKNOWN}a command's output{UNKNOWN}" if len(part) > 1 else part


def _assignment(word: str) -> tuple[str, bool, str]:
    parts = _ASSIGNMENT.fullmatch(word)
    assert parts
    return parts[1], bool(parts[2]), parts[3]


def _bounded(values: list[str]) -> list[str]:
    if len(values) + sum(map(len, values)) > _LONGEST:
        raise WmlensError("a value in this script is too long", "Import only the server's command line.")
    return values


def _sentences(text: str) -> Iterator[tuple[list[str], list[str] | None]]:
    """Each command's words, still quoted. After `NAME=(`, the array's words too."""
    words: list[str] = []
    array: list[str] | None = None
    for token in _TOKEN.finditer(text + "\n"):
        if token.lastgroup is None:
            line = text.count("\n", 0, token.start()) + 1
            raise WmlensError(f"the quotation mark on line {line} is never closed", "Correct it there.")
        if token.lastgroup == "word":
            (words if array is None else array).append(token[0])
        elif token[0] == "(" and words and words[-1].endswith("=") and _ASSIGNMENT.fullmatch(words[-1]):
            array = []
        elif words and (token.lastgroup == "bracket" or (token.lastgroup == "end" and array is None)):
            yield words, array
            words, array = [], None
