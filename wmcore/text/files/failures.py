"""Says why a file could not be read."""

from wmcore.errors import WmlensError
from wmcore.report import Failure

ASK_AGAIN = "Ask for a new copy, or open it and save it again."


def damaged(what: str) -> WmlensError:
    return WmlensError(f"The {what} is damaged or incomplete", ASK_AGAIN)


def encrypted(what: str) -> WmlensError:
    return WmlensError(f"The {what} is encrypted", "Open it with its password and save a copy without one.")


def empty(what: str) -> WmlensError:
    return WmlensError(f"The {what} is empty", "Look whether the files were left out.")


def printable(name: str) -> str:
    """A file's name can hold bytes that are not text, which no report could then be written with."""
    return name.encode(errors="replace").decode()


def failure_of(source: str, error: Exception, row_id: str | int | None = None) -> Failure:
    """Parsers raise all sorts on damaged input, and none of that may stop the files that follow."""
    if isinstance(error, FileNotFoundError):
        error = WmlensError("There is no such file or folder", "Check the path.")
    elif isinstance(error, OSError) and error.strerror:
        error = WmlensError(
            f"It cannot be read: {error.strerror.lower()}", "Check the path and its permissions."
        )
    elif not isinstance(error, WmlensError):
        error = WmlensError(f"The file is damaged or of an unusual make ({type(error).__name__})", ASK_AGAIN)
    return Failure(source=printable(source), id=row_id, error=str(error))
