"""Puts the extension together from its sources and the page's view, for each family of browsers."""

import base64
import hashlib
import io
import json
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

import wmserver
from wmcore.errors import WmlensError
from wmserver.version import extension_version

Family = Literal["chromium", "firefox"]
Files = dict[str, bytes]

_HERE = Path(__file__).parent
_VIEW = Path(wmserver.__file__).parent / "page" / "view"
_SHIPPED = {".js", ".css", ".html", ".png"}


def _sources(kind: Literal["src", "bundled"] = "src") -> Path:
    """A wheel carries them inside this package; an editable install reads the repository's."""
    packaged = _HERE / ("extension" if kind == "src" else kind)
    return packaged if packaged.is_dir() else _HERE.parents[3] / "extension" / kind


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
        "content.js": _content_script().encode(),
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


def bundle_heading() -> str:
    """The first line of a bundle of today's content scripts. Git may have changed their line ends."""
    scripts = sorted((_sources() / "content").glob("*.js"), key=lambda path: path.name)
    digest = hashlib.sha256(
        "".join(path.read_text(encoding="utf-8") for path in scripts).encode()
    ).hexdigest()
    return f"// Written by `make bundle` from extension/src/content, whose SHA-256 was {digest}.\n"


def _content_script() -> str:
    """The modules as one classic script, the only kind that a browser will put into a page."""
    script = (_sources("bundled") / "content.js").read_text(encoding="utf-8")
    if not script.startswith(bundle_heading()):
        raise WmlensError(
            "the extension's content scripts have changed since they were bundled", "Run `make bundle`."
        )
    return script
