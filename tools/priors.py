"""Refits wmcore/laws/priors.json: `python -m tools.priors SAMPLES HELPER_FOLDER`.

SAMPLES comes from tools/samples.py. The helper reads each text without its prompt, as it does in a check.
"""

import json
import sys
from pathlib import Path

import numpy as np

from wmcore.arrays import Floats
from wmcore.helper.hints import Hints
from wmcore.helper.model import Helper
from wmcore.laws.law import GRID
from wmcore.laws.priors import GRADES
from wmcore.text.tokens.encoding import Tokens

TABLE = Path(__file__).parents[1] / "wmcore/laws/priors.json"
EDITED = 0.08
"""Added at p = 1 in every grade, for tokens that were edited or that a surer model wrote."""
SMOOTHING = 8
"""Tokens' worth of the overall prior in each grade."""


def on_grid(chances: Floats) -> Floats:
    """Each probability, shared between its two neighbours in the grid."""
    place = np.interp(-np.log(chances), -np.log(GRID), np.arange(len(GRID)))
    return np.asarray(np.maximum(0, 1 - np.abs(place[:, None] - np.arange(len(GRID)))))


def main() -> None:
    helper, counts = Helper(Path(sys.argv[2])), np.zeros((GRADES, len(GRID)))
    for line in Path(sys.argv[1]).read_text(encoding="utf-8").splitlines():
        row = json.loads(line)
        if ends := row["ends"]:
            tokens = Tokens(row["text"], np.zeros(len(ends), np.int64), np.array([[0, *ends[:-1]], ends]).T)
            grades = Hints(helper, row["text"]).grades(tokens, [range(len(ends))])
            np.add.at(counts, grades, on_grid(np.array(row["chances"])))
    counts[0] = counts.sum(axis=0)
    smoothed = counts + SMOOTHING * counts[0] / counts[0].sum()
    priors = (1 - EDITED) * smoothed / smoothed.sum(axis=1, keepdims=True)
    priors[:, 0] += EDITED
    TABLE.write_text("[\n" + ",\n".join(json.dumps(row) for row in priors.round(4).tolist()) + "\n]\n")
    print(f"{counts[0].sum():,.0f} tokens; overall prior {priors[0].round(3)}")


if __name__ == "__main__":
    main()
