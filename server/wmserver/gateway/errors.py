"""Errors in the shape that OpenAI's clients read."""

import json
from typing import Any, Self


class ApiError(Exception):
    def __init__(self, status: int, message: str, **fields: Any) -> None:
        super().__init__(message)
        self.status = status
        kind = "invalid_request_error" if status < 500 else "api_error"
        self.body = {"error": {"message": message, "type": kind, "param": None, "code": None} | fields}

    @classmethod
    def of_upstream(cls, status: int, content: bytes) -> Self:
        """The upstream's own status and words."""
        try:
            error = json.loads(content)["error"]
        except (ValueError, LookupError, TypeError):
            error = content[:500].decode(errors="replace") or f"the upstream answered {status}"
        status = status if status >= 400 else 502
        if not isinstance(error, dict):
            return cls(status, str(error))
        failure = cls(status, str(error.get("message")))
        failure.body = {"error": error}
        return failure
