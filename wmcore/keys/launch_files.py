"""Finds the mark's configuration in whatever starts an engine: JSON, YAML, a script, or a container's file."""

import json
import os
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import yaml

from wmcore.errors import WmlensError
from wmcore.formats.format import CommandLine, Fields
from wmcore.formats.registry import FORMATS
from wmcore.keys.key import MAX_CONFIG_BYTES, parse_json, read_small
from wmcore.keys.shell import UNKNOWN, Script

_FIELD_NAME = re.compile(r"[\w.-]+")
_COMMAND_FIELDS = ("entrypoint", "command", "args")
_NOT_A_SHELL = re.compile(r"^[ \t]*(ExecStart\s*=|FROM\s)", re.MULTILINE)
"""systemd and Docker skip a comment inside a command. For a shell it ends the command."""
_WITH_QUANTISATION = re.compile(r"^([\w.-]+/[\w.-]+):\w+$")
_MOST_NODES = 20_000


@dataclass(frozen=True)
class Launch:
    config: Fields
    formats: list[str]
    """The engines that it could be for."""
    model: str = ""


def read_launch(content: str | bytes, folder: Path | None) -> Launch:
    text = _decoded(content)
    fields = _fields(text)
    reader = _Reader(folder)
    found = list(reader.commands(text) if fields is None else reader.containers(fields))
    if not found and fields is not None:
        return reader.settings(fields)
    if not found:
        raise switches_nothing_on() if "--" in text else _not_a_configuration()
    if any(launch.config != found[0].config for launch in found):
        raise WmlensError(
            "this file starts servers with different watermarks", "Import the command line of one at a time."
        )
    return found[0]


def switches_nothing_on() -> WmlensError:
    return WmlensError(
        "this configuration switches no watermark on", "Import the one that the server runs with."
    )


def _not_a_configuration(where: str = "") -> WmlensError:
    return WmlensError(f"this is not a configuration{where}", "Give JSON, YAML or the server's command line.")


def _decoded(content: str | bytes) -> str:
    raw = content.encode(errors="replace") if isinstance(content, str) else content
    if len(raw) > MAX_CONFIG_BYTES:
        raise WmlensError(
            "this is over 1 MB, too large for a configuration", "Check that it is the right file."
        )
    text = re.sub(r"\r\n?", "\n", raw.decode(json.detect_encoding(raw), errors="replace")).strip()
    return re.sub(r"\A```\w*\n(.*)\n```\Z", r"\1", text, flags=re.DOTALL)  # As copied from a guide.


def _fields(text: str) -> Fields | None:
    """None for what is neither JSON nor YAML."""
    if text.startswith("{"):
        return parse_json(text)
    try:
        documents = list(yaml.safe_load_all(text))
    except (
        yaml.YAMLError,
        ValueError,
        RecursionError,
    ) as error:  # Their messages quote the text, and so the secret.
        if (mark := getattr(error, "problem_mark", None)) and re.match(r"(?:\s*+#.*\n)*+\s*[\w-]+:\s", text):
            raise _not_a_configuration(f": its YAML goes wrong at line {mark.line + 1}") from None
        return None
    fields = [each for each in documents if isinstance(each, dict)]
    # A command line with ": " in its JSON is YAML too, with one absurd name.
    if not fields or not all(_FIELD_NAME.fullmatch(str(name)) for name in fields[0]):
        return None
    return (
        {str(name): value for name, value in fields[0].items()} if len(fields) == 1 else {"documents": fields}
    )


def _option(name: str) -> str:
    """The engines take `_` for `-` in an option's name, up to its first dot."""
    head, dot, rest = name.lstrip("-").partition(".")
    return head.replace("_", "-") + dot + rest


def _by_option(fields: Fields) -> Fields:
    return {_option(name): value for name, value in fields.items()}


def _lines() -> dict[str, CommandLine]:
    return {name: format.command_line for name, format in FORMATS.items() if format.command_line}


def _model(options: dict[str, Any], formats: list[str]) -> str:
    lines = _lines()
    names = [name for format in formats if format in lines for name in lines[format].model_after]
    # Whichever engine it is, a tokenizer that is named beats the model's own.
    values = [
        options.get(name) for name in sorted([*names, "model"], key=lambda name: "tokenizer" not in name)
    ]
    model = next((value for value in values if value and isinstance(value, str)), "")
    return "" if UNKNOWN in model else _WITH_QUANTISATION.sub(r"\1", model)


class _Reader:
    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self._script = Script(self._text_of)

    def settings(self, fields: Fields) -> Launch:
        """From an engine's options as a file, or from the mark's own fields."""
        if "format" in fields and "params" in fields:
            raise WmlensError("this is a key already", "Add it with `wmlens keys add`.")
        for section, value in fields.items():
            formats = [name for name, format in FORMATS.items() if section in format.sections]
            may_be_a_path = any(line.flag == _option(section) for line in _lines().values())
            if formats and (may_be_a_path or not isinstance(value, str) or value.lstrip().startswith("{")):
                return self._launch(section, value, formats, _by_option(fields))
        return Launch(fields, list(FORMATS))

    def containers(self, fields: Fields) -> Iterator[Launch]:
        """From the commands in a Compose or Kubernetes file."""
        waiting: list[Any] = [fields]
        for node in waiting:
            if len(waiting) > _MOST_NODES:
                raise WmlensError("this file has too many entries", "Import only the server's command line.")
            if isinstance(node, list):
                waiting += [item for item in node if isinstance(item, dict | list)]
                continue
            waiting += [item for item in node.values() if isinstance(item, dict | list)]
            words = []
            for value in map(node.get, _COMMAND_FIELDS):
                if isinstance(value, str):
                    # Compose reads a line break as a blank.
                    words += [word for command in self._script.commands(_one_line(value)) for word in command]
                elif isinstance(value, list):
                    words += [str(word) for word in value if isinstance(word, str | int | float)]
            if words:
                yield from self._command(
                    [image if isinstance(image := node.get("image"), str) else "", *words]
                )

    def commands(self, text: str, depth: int = 0) -> Iterator[Launch]:
        if _NOT_A_SHELL.search(text):
            text = re.sub(r"^[ \t]*([#;]|Description=).*\n?", "", text, flags=re.MULTILINE)
            text = re.sub(r"^[ \t]*Environment=", "export ", text, flags=re.MULTILINE)
            text = re.sub(r"^export [\"'](\w+)=(.*)[\"']$", r"export \1='\2'", text, flags=re.MULTILINE)
            text = re.sub(
                r"^(?:CMD|ENTRYPOINT)\s*(\[.*\])", _joined, text.replace("\\\n", " "), flags=re.MULTILINE
            )
        for place, words in enumerate(self._script.commands(text)):
            for launch in self._command(words, depth):
                if place and words[0].startswith("--"):
                    raise WmlensError(
                        "the watermark's option stands on a line that the shell does not join to the server's"
                        " command, so the server runs without it",
                        "End each line before it with a backslash, and put no comment between them.",
                    )
                yield launch

    def _command(self, words: list[str], depth: int = 0) -> Iterator[Launch]:
        lines, options = _lines(), _options(words)
        programs = [name for name, line in lines.items() if any(line.program in word for word in words)]
        for flag in dict.fromkeys(line.flag for line in lines.values() if line.flag):
            dotted = {name.partition(".")[2]: v for name, v in options.items() if name.startswith(f"{flag}.")}
            if dotted or flag in options:
                formats = [name for name, line in lines.items() if line.flag == flag]
                formats = [name for name in formats if name in programs] or formats
                # vLLM gathers the dotted options into one more, which comes last and so wins.
                value = {name: _typed(_known(flag, v)) for name, v in dotted.items()} or options[flag]
                with suppress(WmlensError):  # The file can then add only the model's name.
                    options = _by_option(self._options_file(options, formats)) | options
                yield self._launch(f"--{flag}", value, formats, options)
                return
        included = self._options_file(options, programs)
        if any(section in included for name in programs for section in FORMATS[name].sections):
            launch = self.settings(included)
            formats = [name for name in launch.formats if name in programs] or launch.formats
            yield replace(launch, formats=formats, model=_model(_by_option(included) | options, formats))
        elif depth < 2 and (inner := options.get("c") or options.get("lc")):
            yield from self.commands(inner, depth + 1)  # As in `bash -c "..."`.

    def _options_file(self, options: dict[str, str], formats: list[str]) -> Fields:
        """The options in the file that a command line names, if it names one."""
        names = [name for format in formats for name in _lines()[format].options_file if name in options]
        return (_fields(self._text_of(_known(names[0], options[names[0]]))) or {}) if names else {}

    def _launch(self, name: str, value: Any, formats: list[str], options: dict[str, Any]) -> Launch:
        if isinstance(value, str):
            text = _known(name, value).strip()
            value = FORMATS[formats[0]].from_option(text)
            if value is None and text:
                value = parse_json(text) if text.startswith("{") else _fields(self._text_of(text))
        if not isinstance(value, dict):
            raise switches_nothing_on()
        return Launch({str(field): v for field, v in value.items()}, formats, _model(options, formats))

    def _text_of(self, name: str) -> str:
        """A launch file's paths are the server's, so a file of the same name beside it will do."""
        if self._folder is None or not name.isprintable() or re.search(r"[{\"':]\s*\d|\d{9}", name):
            raise WmlensError(
                "the watermark's configuration is not here, but in another file", "Import that file."
            )
        places = [self._folder / name, self._folder / Path(name).name]
        return _decoded(read_small(next((place for place in places if os.path.isfile(place)), places[0])))  # noqa: PTH113


def _options(words: list[str]) -> dict[str, str]:
    """Each option's value, the last one winning. The word after `serve` is the option "serve"."""
    options = {}
    for word, following in zip(words, [*words[1:], ""], strict=True):
        name, equals, value = word.partition("=")
        following = "" if re.match(r"--?[a-z]", following) else following
        if word.startswith("-"):
            options[_option(name)] = value if equals else following
        elif word.endswith("serve") and following:
            options["serve"] = following
    return options


def _known(option: str, value: str) -> str:
    if UNKNOWN in value:
        missing = value.split(UNKNOWN)[1]
        raise WmlensError(
            f"{option} depends on {missing}, which is not known from this file",
            "Write the value in its place.",
        )
    return value


def _typed(value: str) -> Any:
    try:
        return json.loads(value)
    except (ValueError, RecursionError):
        return value


def _one_line(command: str) -> str:
    return re.sub(r"(?<!\\)\n(?=[ \t]*-)", " ", command)


def _joined(exec_form: re.Match[str]) -> str:
    """A Dockerfile's list of words, as a command line."""
    words = _typed(exec_form[1])
    return shlex.join(["exec", *map(str, words)]) if isinstance(words, list) else exec_form[0]
