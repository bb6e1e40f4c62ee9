"""SRT and WebVTT: the words as running text, with each cue's time as a place."""

import re
from collections.abc import Iterable
from html import unescape
from typing import NamedTuple

from wmcore.errors import WmlensError
from wmcore.text.cleaning.joins import UNSPACED
from wmcore.text.omissions import with_unread
from wmcore.text.places import Place
from wmcore.text.prose import Prose

_TAG = re.compile(r"</?(?:[a-zA-Z][^<>\n]{0,200}|[\d:.]+)>|\{\\[^{}\n]{0,200}\}")
_VOICE = re.compile(r"<v(?:\.[^\s>]+)?\s+([^<>\n]+)>")
_TIMING = re.compile(r"^[^\n>]{0,40}-->[^\n]*", re.MULTILINE)
_CUE_BLOCK = re.compile(r"\n\n(?!NOTE|STYLE|REGION)(?=\S)")
_TIMED_WORD = re.compile(r"<\d[\d:.]+>")
_MEND_IT = "Save the file again from a subtitle editor. If it is plain text, name it .txt."


class _Cue(NamedTuple):
    seconds: float
    text: str


def read_srt(source: str) -> Prose:
    import srt

    try:
        return _prose_of(
            [_Cue(each.start.total_seconds(), each.content) for each in srt.parse(_tidy(source))]
        )
    except srt.SRTParseError as error:
        line = source.count("\n", 0, error.expected_start) + 1
        raise WmlensError(f"The subtitles are not valid SRT at line {line}", _MEND_IT) from error


def read_vtt(source: str) -> Prose:
    import webvtt

    source = _tidy(source)
    try:
        cues = [
            _Cue(each.start_in_seconds, each.raw_text)
            for each in webvtt.from_string(source.lstrip()).captions
        ]
    except (webvtt.errors.MalformedFileError, webvtt.errors.MalformedCaptionError) as error:
        raise WmlensError("The subtitles are not valid WebVTT", _MEND_IT) from error
    prose = _prose_of(cues)
    # The library, like a player, passes over a malformed cue in silence.
    if (lost := max(len(_TIMING.findall(source)), len(_CUE_BLOCK.findall(source.strip()))) - len(cues)) > 0:
        return with_unread(prose, f"{lost} of the subtitles are malformed and were not read", _MEND_IT)
    return prose


def _tidy(source: str) -> str:
    """The parsers stumble on other line ends, and on blanks at the end of a time stamp."""
    source = re.sub(r"\r+\n?", "\n", source.replace("\ufeff", ""))
    return _TIMING.sub(lambda timing: timing[0].strip(), source)


def _prose_of(cues: list[_Cue]) -> Prose:
    # Automatic captions time each word, and show each line again above the next.
    rolls = any(_TIMED_WORD.search(cue.text) for cue in cues)
    pieces: list[str] = []
    places: list[Place] = []
    length, speaker = 0, ""
    for seconds, text in cues:
        minutes, second = divmod(int(seconds), 60)
        time = f"{minutes // 60:02}:{minutes % 60:02}:{second:02}"
        for voice, line in _lines(text):
            if rolls and pieces and line == pieces[-1]:
                continue
            is_new_turn = bool(voice) and voice != speaker
            speaker = voice or speaker
            gap = "" if not pieces else "\n\n" if is_new_turn else "" if UNSPACED.match(line) else " "
            places.append(Place(length + len(gap), time=time, sender=speaker))
            pieces += [gap, line]
            length += len(gap) + len(line)
    source = "".join(pieces)
    return Prose(source, source, places=tuple(places))


def _lines(cue: str) -> Iterable[tuple[str, str]]:
    """Each line's words, with the speaker if the line names one."""
    for line in cue.split("\n"):
        if words := " ".join(unescape(_TAG.sub("", line)).split()):
            voice = _VOICE.search(line)
            yield voice[1].strip() if voice else "", words
