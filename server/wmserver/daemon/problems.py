"""Every error leaves as JSON with a cause and a cure, and reaches the log without any text."""

import sys
import traceback
from datetime import datetime

from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic import ValidationError

from wmcore.errors import WmlensError
from wmcore.report import Failure
from wmserver.service.messages import Problem, Refusal

_SEE_API = "See /v1/openapi.json for the requests that the daemon takes."


def explained(error: Exception) -> WmlensError:
    """What to tell the user of any error. One that nobody foresaw is logged."""
    if isinstance(error, WmlensError):
        return error
    if isinstance(error, OSError) and error.strerror:
        where = f"{error.filename}: " if error.filename else ""
        return Refusal(500, f"{where}{error.strerror}", "Check the folder's permissions and free space.")
    # An exception's message may quote the text or a key, so only its type and its place are logged.
    kind = type(error).__name__
    place = "".join(traceback.format_tb(error.__traceback__))
    print(f"{datetime.now():%F %T} {kind}\n{place}", file=sys.stderr, flush=True)
    return Refusal(500, f"Watermark Lens failed ({kind})", "Please report this, with the daemon's log.")


def raised(failure: Failure) -> WmlensError:
    """For a request about one document, whose failure is the request's."""
    cause, _, cure = failure.error.partition(". ")
    return WmlensError(cause, cure)


def malformed(cause: str) -> Refusal:
    return Refusal(400, cause, _SEE_API)


def invalid(error: ValidationError) -> Refusal:
    first = error.errors(include_input=False)[0]
    field = ".".join(str(part)[:40] for part in first["loc"]) or "the request"
    return malformed(f"{field}: {first['msg']}")


@web.middleware
async def as_json(request: web.Request, handler: Handler) -> web.StreamResponse:
    problem: WmlensError
    try:
        return await handler(request)
    except web.HTTPException as error:
        problem = Refusal(error.status, f"the daemon answered “{error.reason}”", _SEE_API)
    except Exception as error:
        problem = explained(error)
    body = Problem(cause=problem.cause, cure=problem.cure, choices=getattr(problem, "choices", None))
    status = problem.status if isinstance(problem, Refusal) else 422
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else {}
    if isinstance(problem, Refusal) and problem.retry_after:
        headers["Retry-After"] = str(problem.retry_after)
    return web.json_response(text=body.model_dump_json(exclude_none=True), status=status, headers=headers)
