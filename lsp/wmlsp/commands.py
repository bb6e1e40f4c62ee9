"""What a writer can ask for. Each command takes a document's URI, and then perhaps a range or a list of files."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote

from lsprotocol import converters, types
from pygls.exceptions import JsonRpcInvalidParams
from pygls.uris import to_fs_path

from wmcore.errors import WmlensError
from wmcore.provenance import wording as provenance
from wmlsp import checks
from wmlsp.buffer import Buffer
from wmlsp.disclosure import can_disclose, disclosure
from wmlsp.edits import Stretch
from wmlsp.findings import Finding
from wmlsp.session import Session
from wmlsp.status import verdict_note
from wmlsp.story_table import story_table
from wmlsp.watcher import cause_of

CHECK = "wmlens.check"
OPEN_REPORT = "wmlens.openReport"
PRINTABLE_REPORT = "wmlens.printableReport"
DISCLOSE = "wmlens.disclose"
DISMISS = "wmlens.dismiss"
RESTORE = "wmlens.restore"
CHECK_QUOTATIONS = "wmlens.checkQuotations"
FORGET_SOURCES = "wmlens.forgetSources"

_CONVERTER = converters.get_converter()


@dataclass(frozen=True)
class Target:
    buffer: Buffer
    at: Stretch | None = None
    files: list[Path] = field(default_factory=list)

    @property
    def selection(self) -> Stretch | None:
        return self.at if self.at and self.at.length else None


Command = Callable[[Session, Target], Awaitable[Any]]


async def check(session: Session, target: Target) -> Any:
    """The selection, or without one the whole file. Answers with the report."""
    report = await target.buffer.watcher.request(target.selection)
    note = verdict_note(report, target.buffer.draft)
    signed = [provenance.signature(report.signature).headline] if report.signature.state != "unsigned" else []
    subject = "Selection" if target.selection else "File"
    kind = types.MessageType.Warning if report.gaps else types.MessageType.Info
    session.say(" ".join([f"{subject}: {note.headline}", *signed, *note.details]), kind)
    return report.model_dump(mode="json")


async def open_report(session: Session, target: Target) -> str:
    """Answers with the address, which works once."""
    draft = target.buffer.draft
    name = f"{_name(target)}, {_lines(target)}" if target.selection else _name(target)
    url = await checks.report_url(await draft.excerpt(target.selection), draft.false_alarm, name)
    is_shown = False
    if session.can("window.show_document.support"):
        is_shown = (await session.window_show_document_async(types.ShowDocumentParams(url, True))).success
    if not is_shown:
        session.say(f"Open this address within two minutes; it works once: {url}")
    return url


async def printable_report(session: Session, target: Target) -> str:
    """Answers with HTML, for an editor to show beside the text."""
    from wmserver.classroom.printable import Origin, printable_report

    draft = target.buffer.draft
    origin = Origin(part=f"The selection, {_lines(target)}" if target.selection else "The whole file")
    result = await checks.submission(await draft.excerpt(target.selection), draft.false_alarm, _name(target))
    draft.note_basis(result.report, requested=True)
    target.buffer.watcher.resume()
    return printable_report([result], origin=origin)


async def disclose(session: Session, target: Target) -> None:
    """Inserts a note for the passage at the range."""
    buffer, passage = target.buffer, _aimed_at(target)[0]
    if not can_disclose(buffer.language):
        raise WmlensError("It is not known how to write a comment in this language", "Add a note yourself.")
    at, note = disclosure(buffer.draft.text, passage.at, buffer.language)
    edit = types.WorkspaceEdit({buffer.uri: [types.TextEdit(buffer.lines.range(Stretch(at, at)), note)]})
    await session.workspace_apply_edit_async(types.ApplyWorkspaceEditParams(edit, "Insert a disclosure note"))


async def dismiss(session: Session, target: Target) -> None:
    """The passages at the range, or without one all of them."""
    for passage in _aimed_at(target):
        target.buffer.dismissals.add(target.buffer.draft.text[passage.at.start : passage.at.end])
    session.show(target.buffer)


async def restore(session: Session, target: Target) -> None:
    target.buffer.dismissals.clear()
    session.show(target.buffer)


async def check_quotations(session: Session, target: Target) -> str:
    """Against the given files, or else the other open ones. Answers with a table in HTML."""
    buffer = target.buffer
    others = [uri for uri in session.buffers if uri != buffer.uri and uri.startswith("file:")]
    if not (sources := [path for path in target.files or _paths(others) if [path] != _paths([buffer.uri])]):
        raise WmlensError("There is no source to compare with", "Choose or open a file other than the story.")
    story = buffer.compare_with(sources)
    try:
        result = await story.compare(requested=True)
    except Exception as error:
        story.problem = cause_of(error)
        raise
    finally:
        session.show(buffer)
    if not session.wants_status:
        session.say(" ".join([result.wording.headline, *result.wording.cautions]))
    return story_table(result)


async def forget_sources(session: Session, target: Target) -> None:
    target.buffer.stop_comparing()
    session.show(target.buffer)


COMMANDS: dict[str, Command] = {
    CHECK: check,
    OPEN_REPORT: open_report,
    PRINTABLE_REPORT: printable_report,
    DISCLOSE: disclose,
    DISMISS: dismiss,
    RESTORE: restore,
    CHECK_QUOTATIONS: check_quotations,
    FORGET_SOURCES: forget_sources,
}


def handler_of(command: Command) -> Callable[..., Awaitable[Any]]:
    async def handle(ls: Session, *arguments: Any) -> Any:
        try:
            target = _target(ls.buffers[arguments[0]], *arguments[1:2])
        except (LookupError, TypeError, AttributeError, ExceptionGroup) as error:
            raise JsonRpcInvalidParams(
                "Give the URI of an open document, and then a range, a list of files' URIs, or nothing."
            ) from error
        try:
            return await command(ls, target)
        except (WmlensError, OSError) as error:
            ls.say(str(error), types.MessageType.Error)
            return None

    return handle


def _target(buffer: Buffer, more: Any = None) -> Target:
    if isinstance(more, list):
        if len(files := _paths(more)) < len(more):
            raise TypeError("not the URI of a file")
        return Target(buffer, files=files)
    return Target(buffer, buffer.lines.stretch(_CONVERTER.structure(more, types.Range)) if more else None)


def _paths(uris: list[str]) -> list[Path]:
    return [Path(path) for uri in uris if uri.startswith("file:") and (path := to_fs_path(uri))]


def _aimed_at(target: Target) -> list[Finding]:
    """A thin mark lies under everything, so it counts only where there is no passage."""
    at = target.at
    marks = [
        each for each in target.buffer.findings() if each.is_mark and (not at or each.at.overlap(at) >= 0)
    ]
    if not marks:
        raise WmlensError("There is no marked passage here", "Put the cursor in one.")
    return [mark for mark in marks if at and mark.kind == "marked-passage"] or marks


def _name(target: Target) -> str:
    return PurePosixPath(unquote(target.buffer.uri).partition(":")[2]).name


def _lines(target: Target) -> str:
    start, end = target.selection or (0, 1)
    first, last = (target.buffer.lines.position(at).line + 1 for at in (start, end - 1))
    return f"line {first}" if first == last else f"lines {first} to {last}"
