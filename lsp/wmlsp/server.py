"""The protocol's handlers."""

from collections.abc import Sequence

from lsprotocol import types

from wmlsp import actions, commands
from wmlsp.session import Session

server = Session()

for _name, _command in commands.COMMANDS.items():
    server.command(_name)(commands.handler_of(_command))


@server.feature(types.INITIALIZE)
def initialize(ls: Session, params: types.InitializeParams) -> None:
    ls.configure(params.initialization_options)


@server.feature(types.WORKSPACE_DID_CHANGE_CONFIGURATION)
def did_change_configuration(ls: Session, params: types.DidChangeConfigurationParams) -> None:
    ls.configure(params.settings)


@server.feature(types.SHUTDOWN)
def shutdown(ls: Session, params: None) -> None:
    ls.shut_down()


@server.feature(types.TEXT_DOCUMENT_DID_OPEN)
def did_open(ls: Session, params: types.DidOpenTextDocumentParams) -> None:
    ls.open(params.text_document)


@server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
def did_change(ls: Session, params: types.DidChangeTextDocumentParams) -> None:
    if buffer := ls.buffers.get(params.text_document.uri):
        # Editors move diagnostics along with an edit, but only we know which ones it has undone.
        has_lost = buffer.change(params.text_document.version, params.content_changes)
        (ls.show if has_lost else ls.show_status)(buffer)


@server.feature(types.TEXT_DOCUMENT_DID_SAVE)
def did_save(ls: Session, params: types.DidSaveTextDocumentParams) -> None:
    if buffer := ls.buffers.get(params.text_document.uri):
        buffer.dismissals.note_saved()


@server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
def did_close(ls: Session, params: types.DidCloseTextDocumentParams) -> None:
    ls.close(params.text_document.uri)


@server.feature(types.TEXT_DOCUMENT_HOVER)
def hover(ls: Session, params: types.HoverParams) -> types.Hover | None:
    buffer, at = ls.buffers.get(params.text_document.uri), types.Range(params.position, params.position)
    if not buffer or not (findings := buffer.findings(at)):
        return None
    if types.MarkupKind.Markdown in (ls.can("text_document.hover.content_format") or []):
        links = actions.links(buffer, at) if ls.wants_status else ""
        notes = (finding.note.as_markdown(links * finding.is_mark) for finding in findings)
        kind, value = types.MarkupKind.Markdown, "\n\n---\n\n".join(notes)
    else:
        kind, value = types.MarkupKind.PlainText, "\n\n".join(f.note.as_text() for f in findings)
    narrowest = min((finding.at for finding in findings), key=lambda at: at.length)
    return types.Hover(types.MarkupContent(kind, value), buffer.lines.range(narrowest))


@server.feature(types.TEXT_DOCUMENT_INLAY_HINT)
async def inlay_hints(ls: Session, params: types.InlayHintParams) -> list[types.InlayHint]:
    """A badge for each run of hidden characters, which an underline alone would leave unseen."""
    buffer = ls.buffers.get(params.text_document.uri)
    if not buffer or ls.wants_status:
        return []
    if not ls.can("workspace.inlay_hint.refresh_support"):  # It will not ask again when the check is done.
        version = buffer.version
        await buffer.watcher.settled()
        if buffer.version != version:
            return []
    return [
        types.InlayHint(
            buffer.lines.position(finding.at.start), f"‹{finding.note.label}›", tooltip=finding.message
        )
        for finding in buffer.findings(params.range)
        if finding.kind == "hidden-characters"
    ]


@server.feature(types.TEXT_DOCUMENT_CODE_ACTION)
def code_actions(ls: Session, params: types.CodeActionParams) -> Sequence[types.CodeAction | types.Command]:
    buffer = ls.buffers.get(params.text_document.uri)
    offers = actions.offered(buffer, params.range) if buffer else []
    if params.context.trigger_kind == types.CodeActionTriggerKind.Automatic:
        offers = [action for action in offers if action.kind]  # Or a light bulb would follow the cursor.
    offers = [action for action in offers if not params.context.only or action.kind in params.context.only]
    if ls.can("text_document.code_action.code_action_literal_support"):
        return offers
    return [action.command for action in offers if action.command]
