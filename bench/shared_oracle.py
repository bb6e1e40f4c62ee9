"""The audit's oracle attacks against a shared server, 100 tries each. It needs the lab extra."""

import argparse
import tempfile
from pathlib import Path

from bench import audited, table
from wmcore import Checker
from wmlab.audit.attacks import oracle
from wmlab.audit.oracles import PADDED, PLAIN, SHARED
from wmlab.audit.results import cell
from wmlab.audit.testbed import Testbed
from wmlab.audit.work import Work

_CONTROLS = 10
"""Tries against the plain detector, which show that the attack itself works."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tries", type=int, default=100)
    parser.add_argument("--keys", nargs="+", default=["KGW", "SynthID"])
    parser.add_argument(
        "--helper", action="store_true", help="with the installed helper, and without padding"
    )
    asked = parser.parse_args()
    table.head("key", "aim", "detector", "tries", "success", "answers a try")
    servers = (SHARED,) if asked.helper else (SHARED, PADDED)
    for name in asked.keys:
        with tempfile.TemporaryDirectory() as folder:
            testbed = Testbed(audited.keys()[name], audited.PLAN, Work(Path(folder)))
            testbed.checker = Checker([testbed.key], helper=asked.helper)
            for aim in "remove", "forge":
                rows = oracle.attempts(testbed, aim, servers, asked.tries)
                rows += [] if asked.helper else oracle.attempts(testbed, aim, [PLAIN], _CONTROLS)
                for row in rows:
                    table.row(
                        name,
                        *(cell(row, each) for each in ("aim", "detector", "texts", "success", "answers")),
                    )


if __name__ == "__main__":
    main()
