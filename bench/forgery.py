"""The note "this mark may be forged": its power on the audit's forgeries, and its false alarms on real marks."""

import argparse
from pathlib import Path

from bench import audited
from testkit import corpora
from testkit.paths import REAL
from wmcore import Checker
from wmcore.formats.scheme import Scheme
from wmlab.audit.attacks.stealing import Theft
from wmlab.audit.forgery_note import joined, noted
from wmlab.audit.plan import TOKENS
from wmlab.audit.testbed import Testbed
from wmlab.audit.work import Work

_TOGETHER = (3, 5, 10)
_DOCUMENTS = 200


def table(work: Path) -> str:
    testbed = Testbed(audited.keys()["KGW"], audited.PLAN, Work(work))
    assert isinstance(testbed.scheme, Scheme)
    forgeries = Theft(testbed, testbed.scheme).forgeries()
    sets = [(f"forged after {seen:,} tokens", testbed.checker, texts) for seen, texts in forgeries.items()]
    sets.append(("really marked, distilgpt2", testbed.checker, testbed.marked))
    if REAL.is_dir():
        summaries = [row["text"] for row in corpora.rows("mistral-kgw") if row["watermarked"]]
        checker = Checker([corpora.real_key("mistral-kgw")], helper=False)
        sets.append(("really marked, Mistral-7B", checker, summaries))
    lengths = " | ".join(f"{together} joined (about {together * TOKENS:,} tokens)" for together in _TOGETHER)
    lines = [f"| noted as perhaps forged | texts | {lengths} |", "|---" * (2 + len(_TOGETHER)) + "|"]
    for name, checker, texts in sets:
        shares = [noted(checker, joined(texts, together, _DOCUMENTS)) for together in _TOGETHER]
        cells = ["none found" if share is None else f"{share:.1%}" for share in shares]
        lines.append(f"| {name} | {len(texts)} | {' | '.join(cells)} |")
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, default=audited.WORK, help="where generated text is kept")
    print(table(parser.parse_args().work))


if __name__ == "__main__":
    main()
