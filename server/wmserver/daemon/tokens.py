"""The daemon's token, which is new at each start, yet which a tab that was signed in before can work out.

A token is a public name for this run, and that name's HMAC under a lasting seed. A tab holds the seed in memory
alone. So a token that a browser has written to disk, or has shown to whoever took the port, dies with its run.
"""

import hmac
import secrets

from wmcore.home import state_dir, write_private


def seed() -> str:
    path = state_dir() / "page-seed"
    kept = path.read_text(encoding="ascii", errors="ignore") if path.exists() else ""
    if len(kept) != 64:
        kept = secrets.token_hex(32)
        write_private(path, kept.encode())
    return kept


def new_token() -> str:
    run = secrets.token_hex(8)
    return f"{run}_{hmac.new(seed().encode(), run.encode(), 'sha256').hexdigest()}"


def run_of(token: str) -> str:
    return token.rpartition("_")[0]
