"""What a writer can ask for. Each command takes a document's URI, and then perhaps a range."""

from collections.abc import Awaitable, Callable
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import unquote

from lsprotocol import converters, types
from pygls.exceptions import JsonRpcInvalidParams

from wmcore.errors import WmlensError
from wmcore.provenance import wording as provenance
from wmlsp import checks
from wmlsp.buffer import Buffer
from wmlsp.edits import Stretch
from wmlsp.session import Session
from wmlsp.status import verdict_note

CHECK = "wmlens.check"
OPEN_REPORT = "wmlens.openReport"
PRINTABLE_REPORT = "wmlens.printableReport"
DISMISS = "wmlens.dismiss"
RESTORE = "wmlens.restore"

Command = Callable[[Session, Buffer, Stretch | None], Awaitable[Any]]
_CONVERTER = converters.get_converter()


async def check(session: Session, buffer: Buffer, at: Stretch | None) -> Any:
    """The selection, or without one the whole file. Answers with the report."""
    selection = _selected(at)
    report = await buffer.watcher.request(selection)
    note = verdict_note(report, buffer.draft)
    signed = [provenance.signature(report.signature).headline] if report.signature.state != "unsigned" else []
    subject = "Selection" if selection else "File"
    kind = types.MessageType.Warning if report.gaps else types.MessageType.Info
    session.say(" ".join([f"{subject}: {note.headline}", *signed, *note.details]), kind)
    return report.model_dump(mode="json")


async def open_report(session: Session, buffer: Buffer, at: Stretch | None) -> str:
    """Answers with the address, which works once."""
    excerpt = await buffer.draft.excerpt(_selected(at))
    url = await checks.report_url(excerpt, buffer.draft.false_alarm, _name(buffer))
    is_shown = False
    if session.can("window.show_document.support"):
        is_shown = (await session.window_show_document_async(types.ShowDocumentParams(url, True))).success
    if not is_shown:
        session.say(f"Open this address within two minutes; it works once: {url}")
    return url


async def printable_report(session: Session, buffer: Buffer, at: Stretch | None) -> str:
    """Answers with HTML, for an editor whose browser is on another machine than the daemon."""
    excerpt = await buffer.draft.excerpt(_selected(at))
    return await checks.report_html(excerpt, buffer.draft.false_alarm, _name(buffer))


async def dismiss(session: Session, buffer: Buffer, at: Stretch | None) -> None:
    """The passages at the range, or without one all of them."""
    marks = [mark for mark in buffer.draft.marks.standing if at is None or mark.at.overlap(at) >= 0]
    if not marks:
        raise WmlensError("There is no marked passage here", "Put the cursor in the one to dismiss.")
    # A thin mark lies under everything, and should not go along with a passage that was aimed at.
    aimed_at = [
        mark for mark in marks if at and not mark.span.thin and not buffer.dismissals.cover(mark.print)
    ]
    for mark in aimed_at or marks:
        buffer.dismissals.add(mark.print)
    session.show(buffer)


async def restore(session: Session, buffer: Buffer, at: Stretch | None) -> None:
    buffer.dismissals.clear()
    session.show(buffer)


COMMANDS: dict[str, Command] = {
    CHECK: check,
    OPEN_REPORT: open_report,
    PRINTABLE_REPORT: printable_report,
    DISMISS: dismiss,
    RESTORE: restore,
}


def handler_of(command: Command) -> Callable[..., Awaitable[Any]]:
    async def handle(ls: Session, *arguments: Any) -> Any:
        try:
            buffer, *ranges = ls.buffers[arguments[0]], *filter(None, arguments[1:2])
            at = buffer.lines.stretch(_CONVERTER.structure(ranges[0], types.Range)) if ranges else None
        except (LookupError, TypeError, ExceptionGroup) as error:
            raise JsonRpcInvalidParams(
                "Give the URI of an open document, and then a range or nothing."
            ) from error
        try:
            return await command(ls, buffer, at)
        except (WmlensError, OSError) as error:
            ls.say(str(error), types.MessageType.Error)
            return None

    return handle


def offered(buffer: Buffer, at: types.Range) -> list[types.CodeAction]:
    """Most editors reach a server's commands only through code actions."""

    def action(title: str, name: str, *more: types.Range, **fields: Any) -> types.CodeAction:
        return types.CodeAction(
            title, command=types.Command(title, name, arguments=[buffer.uri, *more]), **fields
        )

    fix = types.CodeActionKind.QuickFix
    marked = [buffer.diagnostic(finding) for finding in buffer.findings(at) if finding.is_mark]
    actions = (
        [action("Dismiss this marked passage", DISMISS, at, kind=fix, diagnostics=marked)] if marked else []
    )
    if at.start != at.end:
        actions.append(action("Check the selection for watermarks", CHECK, at))
    actions.append(action("Check the file for watermarks", CHECK))
    actions.append(action("Open the full watermark report", OPEN_REPORT, kind=fix if marked else None))
    if any(buffer.dismissals.cover(mark.print) for mark in buffer.draft.marks.standing):
        actions.append(action("Show dismissed passages again", RESTORE))
    return actions


def _name(buffer: Buffer) -> str:
    return PurePosixPath(unquote(buffer.uri).partition(":")[2]).name


def _selected(at: Stretch | None) -> Stretch | None:
    return at if at and at.length else None
