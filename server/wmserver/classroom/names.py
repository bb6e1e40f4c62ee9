"""Who each file's student is, and what to call them, from the names of the files."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

from wmserver.classroom.course_systems import Account, Paths, accounts, common_depth

_SUFFIX = re.compile(r"\.[A-Za-z][A-Za-z0-9]{1,7}$")
_FIELDS = re.compile(r" [-–] |_")
_DOWNLOAD_ENDING = re.compile(r"(?i)(?: ?\(\d+\))?(?:\.zip)?$")
_GROUP = re.compile(
    r"(?i)^\d{1,2} ?[a-z]{0,2}$|(?<![a-z])(?:class|period|section|group|year|grade|form|set|block|week|late|"
    r"essay|assignment|submission|draft)(?:e?s)?(?![a-z])"
)
_NAMELESS = ("Participant", "anon")
_LONGEST_PART = 300
_USUAL_FILES = 3
"""A folder with more files than this is taken for a class, unless its files are named like its neighbours'."""


@dataclass(frozen=True)
class Student:
    name: str
    identity: str
    """Equal for the files of one student. Two students can have one name."""
    has_account: bool = False
    """The identity comes from a course system, and not from where the file lies."""


def student_name(source: str) -> str:
    """The best guess from one file alone."""
    return student_names([source])[0]


def student_names(sources: Sequence[str]) -> list[str]:
    return [student.name for student in students(sources)]


def students(sources: Sequence[str]) -> list[Student]:
    """One for each source. What every file's name has in common, such as the title, is left out."""
    paths = {source: _path_of(source) for source in sources}
    found = _with_accounts(accounts(paths))
    for guess in (_from_folders, _from_file_names):
        found |= guess({source: path for source, path in paths.items() if source not in found})
    return [found[source] for source in sources]


def _path_of(source: str) -> list[str]:
    """A later download of "class.zip" is called "class (1).zip", and is the same class."""
    *folders, name = (part[:_LONGEST_PART] for part in re.split(r"[/\\]", source))
    return [*(_DOWNLOAD_ENDING.sub("", folder, count=1) for folder in folders[:1]), *folders[1:], name]


def _with_accounts(found: dict[str, Account]) -> dict[str, Student]:
    namesakes = Counter(account.name for account in set(found.values()))

    def student(account: Account) -> Student:
        needs_number = namesakes[account.name] > 1 or account.name in _NAMELESS
        name = f"{account.name} {account.number}" if needs_number else account.name
        return Student(name, f"{account.name}_{account.number}", has_account=True)

    return {source: student(account) for source, account in found.items()}


def _from_folders(paths: Paths) -> dict[str, Student]:
    """For the files that lie in a folder, or a ZIP, for each student."""
    depth = common_depth(paths.values())
    folders: dict[str, Paths] = defaultdict(dict)
    for source, path in paths.items():
        if len(path) > depth + 1:
            folders[path[depth]][source] = path
    if len(folders) > 1 and _are_students(folders, len(paths), depth):
        return {
            source: Student(re.sub(r"(?i)\.zip$", "", name), "/".join(path[: depth + 1]))
            for name, own in folders.items()
            for source, path in own.items()
        }
    return {source: student for own in folders.values() for source, student in _from_folders(own).items()}


def _are_students(folders: dict[str, Paths], files: int, depth: int) -> bool:
    """Folders side by side may as well be classes, with a file for each student in them."""
    are_groups = sum(bool(_GROUP.search(name)) for name in folders) >= len(folders) / 2
    if len(folders) > files / 2:
        return depth > 0 or not are_groups
    if are_groups:
        return False
    held = Counter(
        stem
        for own in folders.values()
        for stem in {_SUFFIX.sub("", path[-1]).lower() for path in own.values()}
    )
    are_alike = sum(count for count in held.values() if count > 1) > held.total() / 2
    is_downloads = any(
        re.match(r"(?i)[^/\\]*\.zip[/\\]", source) for own in folders.values() for source in own
    )
    are_small = median(map(len, folders.values())) <= _USUAL_FILES
    return are_alike or (are_small and (depth > 0 or not is_downloads))


def _from_file_names(paths: Paths) -> dict[str, Student]:
    """Files of one name in different folders keep their folders."""
    depth = common_depth(paths.values())
    stems = _without_common_fields([_SUFFIX.sub("", path[-1]) for path in paths.values()])
    places = defaultdict(set)
    for stem, path in zip(stems, paths.values(), strict=True):
        places[stem].add(tuple(path[:-1]))
    return {
        source: Student(
            (stem if len(places[stem]) == 1 else "/".join([*path[depth:-1], stem])) or source,
            "/".join([*path[:-1], _SUFFIX.sub("", path[-1])]),
        )
        for stem, (source, path) in zip(stems, paths.items(), strict=True)
    }


def _without_common_fields(stems: list[str]) -> list[str]:
    """ "Student A - Essay 1" and "Student B - Essay 1" lose the title, but "essay_1" keeps its word."""
    fields = [_FIELDS.split(stem) for stem in stems]
    common = set.intersection(*map(set, fields)) if fields else set()
    shorter = [" ".join(field for field in own if field not in common) for own in fields]
    if all(sum(map(str.isalpha, name)) > 1 for name in shorter):
        return shorter
    return [stem.replace("_", " ").strip() for stem in stems]
