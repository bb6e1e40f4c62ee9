"""Asking Mistral's detector, which makes a statement of its own."""

from pydantic import BaseModel

from wmcore.report import RemoteCheck
from wmcore.text.markdown.restoring import restored
from wmcore.text.prose import Prose
from wmserver.service.remotes.answers import Answer
from wmserver.service.remotes.store import Remote
from wmserver.service.remotes.transport import Unanswered, call, quoted


class _Detection(BaseModel):
    """Every field of Mistral's reply is optional, and its verdict is a string, which may be a new one."""

    watermarked: str | None = None
    watermarked_reason: str | None = None


async def ask_mistral(remote: Remote, prose: Prose, ignoring: bool) -> Answer:
    reply = await call(remote, "/v1/watermarking/detect", {"text": restored(prose).text}, _Detection)
    reason = quoted(remote, reply.watermarked_reason or "")
    if reply.watermarked not in ("true", "false"):
        detail = reason or quoted(remote, reply.watermarked or "")
        raise Unanswered(f"Mistral gave no verdict: “{detail}”" if detail else "Mistral gave no verdict.")
    return Answer(
        RemoteCheck(
            name=remote.name,
            address=remote.url,
            state="answered",
            vendor="Mistral",
            marked=reply.watermarked == "true",
            reason=reason,
            read_ignored=ignoring,
        )
    )
