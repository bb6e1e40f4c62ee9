"""The files that a LaTeX source takes in."""

import posixpath
import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import PurePosixPath
from types import MappingProxyType

from wmcore.text.limits import refuse_if_too_large

Included = Mapping[str, bytes]
"""Each file's content, under the name by which the source asks for it."""
NOTHING: Included = MappingProxyType({})

INCLUSION = re.compile(
    r"""\\(?:
      (?:input|include|subfile|InputIfFileExists)\s*+\{(?P<file>[^{}\n]{1,300})\}
    | input[ \t]++(?P<bare>[\w./-]{1,300})
    | (?:sub)?(?:import|inputfrom|includefrom)\*?\{(?P<folder>[^{}\n]{0,300})\}\{(?P<imported>[^{}\n]{1,300})\}
    | (?:lstinputlisting|[vV]erbatim[iI]nput|inputminted)(?:\[[^\]]{0,300}\])?(?:\{\w{1,30}\})?
      \{(?P<listing>[^{}\n]{1,300})\}
    )""",
    re.VERBOSE,
)


def name_in(inclusion: re.Match[str]) -> str:
    name = inclusion[inclusion.lastgroup or 0].strip(' "')
    return posixpath.join(inclusion["folder"] or "", name)


def gather(path: str, source: bytes, read: Callable[[str], bytes | None]) -> dict[str, bytes]:
    """`read` takes a path like `path`, from the top of the given folder or ZIP. It is never asked for one outside."""
    included: dict[str, bytes] = {}
    asked, size = set(), len(source)
    waiting = [(path, source)]
    while waiting:
        asker, content = waiting.pop()
        for name in map(name_in, INCLUSION.finditer(content.decode(errors="replace"))):
            if name in asked:
                continue
            asked.add(name)
            for candidate in _candidates(name, path, asker):
                if (found := read(candidate)) is not None:
                    refuse_if_too_large(size := size + len(found), "The file, with those that it includes,")
                    included[name] = found
                    waiting.append((candidate, found))
                    break
    return included


def _candidates(name: str, main: str, asker: str) -> Iterator[str]:
    """TeX looks beside the main file. A chapter that is checked alone has that file in some folder above it."""
    for folder in dict.fromkeys([*PurePosixPath(main).parents, PurePosixPath(asker).parent]):
        path = posixpath.normpath(posixpath.join(folder, name))
        if not (path.startswith(("/", "../")) or "\\" in path or ":" in path or "\0" in path):
            yield from (f"{path}.tex", path)
