"""Files and fields as the body of a request to the daemon."""

import secrets
from collections.abc import Sequence


def form(fields: dict[str, str], files: Sequence[tuple[str, bytes]]) -> tuple[bytes, str]:
    """A multipart body and its content type. Empty fields are left out, and each file follows its name."""
    boundary = secrets.token_hex(16)
    parts = [(field, value.encode(errors="replace")) for field, value in fields.items() if value]
    for name, content in files:
        parts += [("name", name.encode(errors="replace")), ("file", content)]
    body = b"".join(
        f'--{boundary}\r\nContent-Disposition: form-data; name="{field}"\r\n\r\n'.encode() + value + b"\r\n"
        for field, value in parts
    )
    return body + f"--{boundary}--\r\n".encode(), f"multipart/form-data; boundary={boundary}"
