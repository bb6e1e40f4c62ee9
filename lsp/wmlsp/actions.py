"""The commands that are offered at a place in the text."""

import json
from urllib.parse import quote

from lsprotocol import converters, types

from wmlsp import commands
from wmlsp.buffer import Buffer
from wmlsp.disclosure import can_disclose


def offered(buffer: Buffer, at: types.Range) -> list[types.CodeAction]:
    """Most editors reach a server's commands only through code actions."""
    fix, selection = types.CodeActionKind.QuickFix, [at] * (at.start != at.end)
    marked = [buffer.diagnostic(finding) for finding in buffer.findings(at) if finding.is_mark]
    actions = [
        types.CodeAction(command.title, fix, marked, command=command)
        for command in (_for_a_passage(buffer, at) if marked else [])
    ]

    def offer(title: str, name: str, *more: types.Range, kind: types.CodeActionKind | None = None) -> None:
        actions.append(
            types.CodeAction(title, kind, command=types.Command(title, name, None, [buffer.uri, *more]))
        )

    if selection:
        offer("Check the selection for watermarks", commands.CHECK, at)
    offer("Check the file for watermarks", commands.CHECK)
    offer("Open the full watermark report", commands.OPEN_REPORT, kind=fix if marked else None)
    if selection:
        offer("Open the watermark report on the selection", commands.OPEN_REPORT, at)
    offer("Check the quotations against the other open files", commands.CHECK_QUOTATIONS)
    if buffer.story:
        offer("Stop checking the quotations", commands.FORGET_SOURCES)
    if buffer.dismissals:
        offer("Show dismissed passages again", commands.RESTORE)
    return actions


def links(buffer: Buffer, at: types.Range) -> str:
    """For a hover in VS Code, which runs a command when its link is clicked."""

    def link(command: types.Command) -> str:
        arguments = json.dumps([buffer.uri, converters.get_converter().unstructure(at)])
        return f"[{command.title}](command:{command.command}?{quote(quote(arguments, safe=''))})"

    return " · ".join(map(link, _for_a_passage(buffer, at)))


def _for_a_passage(buffer: Buffer, at: types.Range) -> list[types.Command]:
    titles = {commands.DISCLOSE: "Insert a disclosure note"} if can_disclose(buffer.language) else {}
    titles[commands.DISMISS] = "Dismiss this marked passage"
    return [types.Command(title, name, arguments=[buffer.uri, at]) for name, title in titles.items()]
