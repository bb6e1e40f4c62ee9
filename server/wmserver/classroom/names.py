"""Students' names, from the names of their files."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import takewhile

# How course systems name the files and folders of a bulk download.
_COURSE_SYSTEMS = [
    re.compile(pattern)
    for pattern in (
        r"(?P<name>.+?)_\d+_assignsubmission_",  # Moodle
        r"\d+-\d+ - (?P<name>.+?) ?- ",  # Brightspace
        r".*?_(?P<name>[^_]+)_attempt_\d{4}(?:-\d\d){5}",  # Blackboard
        r"(?P<name>[^_]+?)_(?:(?:LATE|late)_)?\d+_(?:\d{4,}|text|link)[_.]",  # Canvas
    )
]
_SUFFIX = re.compile(r"\.[A-Za-z][A-Za-z0-9]{1,7}$")
_FIELDS = re.compile(r" [-–] |_")
_LONGEST_PART = 300

_Paths = dict[str, list[str]]
"""Each source's folders and file name."""


def student_name(source: str) -> str:
    """The best guess from one file alone."""
    return student_names([source])[0]


def student_names(sources: Sequence[str]) -> list[str]:
    """One name for each source. What every file's name has in common, such as the title, is left out."""
    paths = {source: [part[:_LONGEST_PART] for part in re.split(r"[/\\]", source)] for source in sources}
    names: dict[str, str] = {}
    for guess in (_from_course_systems, _from_folders, _from_files):
        names |= guess({source: path for source, path in paths.items() if source not in names})
    return [names[source] or source for source in sources]


def _from_course_systems(paths: _Paths) -> dict[str, str]:
    """The outermost match counts: what lies inside is named by the student."""
    return {
        source: match["name"]
        for source, path in paths.items()
        for part in reversed(path)
        for pattern in reversed(_COURSE_SYSTEMS)
        if (match := pattern.match(part))
    }


def _from_folders(paths: _Paths) -> dict[str, str]:
    """Names for the files that lie in a folder, or a ZIP, for each student."""
    folders: dict[str, _Paths] = defaultdict(dict)
    for source, path in _below_common_folders(paths).items():
        if len(path) > 1:
            folders[path[0]][source] = path[1:]
    if len(folders) > max(1, len(paths) / 2):
        return {source: re.sub(r"(?i)\.zip$", "", name) for name, own in folders.items() for source in own}
    return {source: name for own in folders.values() for source, name in _from_folders(own).items()}


def _from_files(paths: _Paths) -> dict[str, str]:
    """Files of one name in different folders keep their folders."""
    paths = _below_common_folders(paths)
    stems = _without_common_fields([_SUFFIX.sub("", path[-1]) for path in paths.values()])
    places = defaultdict(set)
    for stem, path in zip(stems, paths.values(), strict=True):
        places[stem].add(tuple(path[:-1]))
    return {
        source: stem if len(places[stem]) == 1 else "/".join([*path[:-1], stem])
        for stem, (source, path) in zip(stems, paths.items(), strict=True)
    }


def _below_common_folders(paths: _Paths) -> _Paths:
    levels = zip(*(path[:-1] for path in paths.values()), strict=False)
    depth = len(list(takewhile(lambda level: len(set(level)) == 1, levels)))
    return {source: path[depth:] for source, path in paths.items()}


def _without_common_fields(stems: list[str]) -> list[str]:
    """ "Student A - Essay 1" and "Student B - Essay 1" lose the title, but "essay_1" keeps its word."""
    fields = [_FIELDS.split(stem) for stem in stems]
    common = set.intersection(*map(set, fields)) if fields else set()
    shorter = [" ".join(field for field in own if field not in common) for own in fields]
    if all(sum(map(str.isalpha, name)) > 1 for name in shorter):
        return shorter
    return [stem.replace("_", " ").strip() for stem in stems]
