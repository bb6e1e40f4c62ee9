"""Who handed a file in, by the names that course systems give to the files and folders of a bulk download."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import takewhile

Paths = dict[str, list[str]]
"""Each source's folders and file name."""


@dataclass(frozen=True)
class Account:
    name: str
    number: str
    """What tells this student from another of the same name."""


_YEAR = r"(?:19|20)\d\d"
_MOODLE = re.compile(r"(?P<name>.+?)_(?P<number>\d+)_assignsubmission_")
_BLACKBOARD = re.compile(r"(?P<name>.+?_.+?)_attempt_\d{4}(?:-\d\d){5}")
_BRIGHTSPACE = rf"(?!{_YEAR}-(?:{_YEAR}|\d\d) )(?P<number>\d+-\d+) - (?P<name>.+?) ?- "
_CANVAS_FILE = rf"(?P<file>(?!{_YEAR}\D)\d{{4,}}|text|link)[_.]"
_UNMISTAKABLE = (
    _MOODLE,
    _BLACKBOARD,
    re.compile(rf"{_BRIGHTSPACE}.*{_YEAR}.*\d:?\d\d"),
    re.compile(rf"(?:LATE_)?(?P<name>anon)_(?P<number>[A-Za-z0-9]+)_{_CANVAS_FILE}"),
)
_MISTAKABLE = (
    re.compile(_BRIGHTSPACE),
    re.compile(rf"(?P<name>[^_]+?)_(?:(?:LATE|late)_)?(?P<number>\d+)_{_CANVAS_FILE}"),
)
"""A course's code or a school year can look like these."""


def accounts(paths: Paths) -> dict[str, Account]:
    """For the sources that a course system named. The outermost name counts: the student chose what is inside."""
    neighbours: dict[tuple[str, ...], set[str]] = defaultdict(set)
    for path in paths.values():
        for depth, part in enumerate(path):
            neighbours[tuple(path[:depth])].add(part)
    files = {tuple(path) for path in paths.values()}
    named = {
        (*folder, part): account
        for folder, parts in neighbours.items()
        for part, account in _in_folder(parts, {part for part in parts if (*folder, part) in files}).items()
    }
    return {
        source: named[place]
        for source, path in paths.items()
        for depth in range(len(path), 0, -1)
        if (place := tuple(path[:depth])) in named
    }


def common_depth(paths: Iterable[list[str]]) -> int:
    """How many leading parts they all have in common. The last part of each never counts."""
    levels = zip(*(path[:-1] for path in paths), strict=False)
    return len(list(takewhile(lambda level: len(set(level)) == 1, levels)))


def _in_folder(parts: set[str], files: set[str]) -> dict[str, Account]:
    matches = _believable(_first_matches(parts, _MISTAKABLE), files) | _first_matches(parts, _UNMISTAKABLE)
    usernames = _usernames({match["name"] for match in matches.values() if match.re is _BLACKBOARD})
    return {
        part: Account(usernames[match["name"]], usernames[match["name"]])
        if match.re is _BLACKBOARD
        else Account(match["name"], match["number"])
        for part, match in matches.items()
    }


def _first_matches(parts: set[str], patterns: tuple[re.Pattern[str], ...]) -> dict[str, re.Match[str]]:
    return {part: match for pattern in reversed(patterns) for part in parts if (match := pattern.match(part))}


def _believable(matches: dict[str, re.Match[str]], files: set[str]) -> dict[str, re.Match[str]]:
    """Canvas gives no two files one number, and a folder is a student's only beside other students' work."""
    numbered: dict[str, int] = defaultdict(int)
    for match in matches.values():
        numbered[match[0]] += match.groupdict().get("file", "").isdigit()
    has_company = len({match["name"] for match in matches.values()}) > 1
    return {
        part: match
        for part, match in matches.items()
        if numbered[match[0]] < 2 and (part in files or has_company)
    }


def _usernames(labels: set[str]) -> dict[str, str]:
    """Blackboard joins the assignment's title to the username with an underscore, and either can hold more."""
    assignments = defaultdict(list)
    for label in labels:
        assignments[label.partition("_")[0]].append(label.split("_"))
    usernames = {}
    for group in assignments.values():
        title = common_depth(group) if len(group) > 1 else 1
        for fields in group:
            own = fields[title:]
            while len(own) > 1 and (own[0].isdigit() or " " in own[0]):
                del own[0]
            usernames["_".join(fields)] = "_".join(own)
    return usernames
