"""Puts the extension together from its sources and the page's view, for each family of browsers."""

import base64
import hashlib
import io
import json
import re
import zipfile
from collections.abc import Iterator
from graphlib import TopologicalSorter
from pathlib import Path
from typing import Any, Literal

import wmserver
from wmserver.version import extension_version

Family = Literal["chromium", "firefox"]
Files = dict[str, bytes]

_HERE = Path(__file__).parent
_VIEW = Path(wmserver.__file__).parent / "page" / "view"
_SHIPPED = {".js", ".css", ".html", ".png"}
_IMPORT = re.compile(r'^import (\{[^}]*\}) from "\./([\w-]+)\.js";$', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:async )?(?:function\*?|class|const) (?:\[([^\]]+)\]|(\w+)))", re.MULTILINE)


def _sources() -> Path:
    """A wheel carries them inside this package; an editable install reads the repository's."""
    packaged = _HERE / "extension"
    return packaged if packaged.is_dir() else _HERE.parents[3] / "extension" / "src"


def manifest(family: Family) -> dict[str, Any]:
    common, own = (
        json.loads((_sources() / f"manifest{part}.json").read_bytes()) for part in ("", f".{family}")
    )
    permissions = common["permissions"] + own.get("permissions", [])
    return {**common, **own, "permissions": permissions, "version": extension_version()}


def extension_id(family: Family) -> str:
    """Chromium derives it from the manifest's key, so it is the same in every folder."""
    if family == "firefox":
        return str(manifest(family)["browser_specific_settings"]["gecko"]["id"])
    digest = hashlib.sha256(base64.b64decode(manifest(family)["key"])).hexdigest()
    return "".join(chr(ord("a") + int(digit, 16)) for digit in digest[:32])


def files(family: Family, *, for_store: bool = False) -> Files:
    """By path inside the extension. A store refuses a manifest with a key, and gives an id of its own."""
    described = {name: value for name, value in manifest(family).items() if not (for_store and name == "key")}
    assembled = {
        **{name: _variant(path, family).read_bytes() for name, path in _shipped(_sources())},
        **{f"view/{name}": path.read_bytes() for name, path in _shipped(_VIEW)},
        "content.js": _joined(_sources() / "content").encode(),
        "manifest.json": json.dumps(described, indent=2).encode(),
    }
    if schema := described.get("storage", {}).get("managed_schema"):
        assembled[schema] = (_sources() / schema).read_bytes()
    return assembled


def archive(assembled: Files) -> bytes:
    """The same files always give the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as zipped:
        for name, content in sorted(assembled.items()):
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o644 << 16
            zipped.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _shipped(folder: Path) -> Iterator[tuple[str, Path]]:
    for path in folder.rglob("*"):
        if "".join(path.suffixes) in _SHIPPED and not path.match("content/*.js"):
            yield path.relative_to(folder).as_posix(), path


def _variant(path: Path, family: Family) -> Path:
    """`NAME.firefox.js` takes the place of `NAME.js` in Firefox."""
    own = path.with_suffix(f".{family}{path.suffix}")
    return own if own.exists() else path


def _joined(folder: Path) -> str:
    """A folder of modules as one classic script, the only kind that a browser will put into a page."""
    sources = {path.stem: path.read_text(encoding="utf-8") for path in sorted(folder.glob("*.js"))}
    imports = {name: [module for _, module in _IMPORT.findall(source)] for name, source in sources.items()}
    modules = "".join(_scoped(name, sources[name]) for name in TopologicalSorter(imports).static_order())
    return f'(() => {{\n"use strict";\nconst modules = {{}};\n{modules}}})();\n'


def _scoped(name: str, source: str) -> str:
    exported = ", ".join(several or one for _, several, one in _EXPORT.findall(source))
    body = _IMPORT.sub(r'const \1 = modules["\2"];', _EXPORT.sub(r"\1", source))
    return f'\nmodules["{name}"] = (() => {{\n{body}\nreturn {{ {exported} }};\n}})();\n'
