"""Writes docs/attacks.md from an audit of one key of each kind.

It keeps what it generates, and so resumes if it is interrupted. Delete that folder to start afresh.
"""

import argparse
import sys
from importlib.metadata import version
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from bench import audited, forgery
from wmlab.audit import running
from wmlab.audit.advice import where
from wmlab.audit.results import Audit, Figures, Row, cell

DOCS = audited.ROOT / "docs"
_SURVIVAL = ("copy-paste", "edits", "paraphrase", "piggyback")
ATTACKS = {
    "KGW": (*_SURVIVAL, "many-keys", "stealing", "identification"),
    "SynthID": (*_SURVIVAL, "many-keys", "stealing", "layer-inflation", "identification"),
    "Gumbel": (*_SURVIVAL, "identification"),
    "Kuditipudi": ("copy-paste", "edits", "identification"),
}
"""The costly attacks are run only on the kinds of key that tell most. `wmlens audit` runs all on any key."""


class Tables:
    """Picks single figures out of every key's audit."""

    def __init__(self, audits: dict[str, Audit]) -> None:
        self._audits, self.keys = audits, list(audits)

    def _rows(self, key: str, attack: str, **values: object) -> list[Row]:
        audit = self._audits[key]
        result = ({"baseline": audit.baseline} | audit.attacks).get(attack)
        return where(result.rows, **values) if isinstance(result, Figures) else []

    def share(self, key: str, attack: str, column: str = "found", **values: object) -> str:
        """Of the last row that has these values, which is that of the whole text if there are several lengths."""
        rows = self._rows(key, attack, **values)
        return cell(rows[-1] if rows else {}, column)

    def shares(self, attack: str, column: str = "found", **values: object) -> str:
        return " | ".join(self.share(key, attack, column, **values) for key in self.keys)

    def identified(self) -> str:
        def is_shown(key: str) -> bool:
            rows = self._rows(key, "identification", model="marked", shows_a_mark="yes")
            return any(row["test"] in ("fixed-sampling", "cache") for row in rows)

        shown = list(filter(is_shown, self.keys))
        missed = [key for key in self.keys if key not in shown]
        return (", ".join(shown) or "no mark") + f", but not {', '.join(missed)}" * bool(shown and missed)


def page(audits: dict[str, Audit], forgery_table: str) -> str:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent), undefined=StrictUndefined, keep_trailing_newline=True
    )
    return environment.get_template("attacks.md.jinja").render(
        t=Tables(audits), plan=audited.PLAN, forgery=forgery_table, release=version("wmlens")
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, default=audited.WORK, help="where generated text is kept")
    work, audits = parser.parse_args().work, {}
    for name, key in audited.keys().items():
        print(f"Auditing {name}", file=sys.stderr)
        audits[name] = running.audit(key, audited.PLAN, work, attacks=ATTACKS[name])
    text = page(audits, forgery.table(work))
    (DOCS / "attacks.md").write_text(text, encoding="utf-8")
    print(text)


if __name__ == "__main__":
    main()
