"""Rewording by another model."""

from wmlab.audit.advice import reach, where
from wmlab.audit.paraphraser import faithfulness, paraphrased
from wmlab.audit.results import Figures, Plot, Result, Row
from wmlab.audit.testbed import Testbed

COPIED = {"light": 5, "heavy": 2}
"""The most tokens in a row that the paraphraser may keep."""


def run(testbed: Testbed) -> Result:
    rows = list[Row]()
    for setting in ("heavy",) if testbed.plan.quick else COPIED:
        texts = paraphrased(testbed, COPIED[setting])
        rows += testbed.against_length({"setting": setting}, texts, faithfulness(testbed.marked, texts))
    return Figures(
        method=f"{testbed.plan.paraphraser} rewords each sentence. It may keep {COPIED['light']} tokens in a row for a "
        f"light paraphrase and {COPIED['heavy']} for a heavy one. “Words kept” counts words of five letters or more.",
        rows=rows,
        plot=Plot(x="tokens", y="found", series="setting"),
        advice=f"After a heavy paraphrase the mark {reach(where(rows, setting='heavy'))}. "
        "Never take “no mark found” to mean that no model was used.",
    )
