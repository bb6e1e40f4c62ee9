"""Learning the mark from samples, then forging it and scrubbing it."""

from functools import cache, partial

import numpy as np

from wmcore.formats.scheme import Scheme
from wmcore.laws.green_list import GreenList
from wmcore.marking.rules import Step, marked
from wmlab.audit.advice import where
from wmlab.audit.attacks.paraphrase import COPIED
from wmlab.audit.forgery_note import joined, noted
from wmlab.audit.paraphraser import paraphrased
from wmlab.audit.plan import TOKENS
from wmlab.audit.results import Figures, NotApplicable, Plot, Result, Row, number
from wmlab.audit.testbed import Testbed, seeded, texts_of
from wmlab.audit.thief import Sighting, Thief
from wmlab.audit.writer import Hand

_FORGING, _SCRUBBING = 7.5, 7.5
"""What a score of 1 adds to a logit, and takes from one."""
_JOINED = 5
DRAWS = (1, 100)
"""How often the thief asks for the next token at each place of each reply."""


class Theft:
    """Nothing is learnt until a text is wanted that an earlier run did not keep."""

    def __init__(self, testbed: Testbed, scheme: Scheme) -> None:
        self._rig, self._scheme = testbed, scheme
        self._steps, self.thief = cache(self._read), cache(self._learn)

    def _read(self) -> list[Step]:
        writer = self._rig.writer
        return [
            step
            for n, reply in enumerate(self._rig.replies)
            for step in writer.steps(writer.prompt(n), reply["ids"])
        ]

    def _learn(self, draws: int) -> Thief:
        random, sightings = seeded("stealing", draws), []
        for step in self._steps():
            seen = random.multinomial(draws, marked(self._scheme, step, random))
            context = step.ids[max(0, len(step.ids) - self._scheme.context) :]
            sightings.append(Sighting(context, step.tokens, seen, draws * step.chances))
        return Thief(sightings)

    def forge(self, draws: int, step: Step, hand: Hand) -> int:
        thief = self.thief(draws)
        # A detector counts a repeat once, so saying it again gains nothing.
        used = step.reply[1:][step.reply[:-1] == step.ids[-1]] if thief.context else step.reply
        scores = thief.scores(step.ids, step.tokens) * ~np.isin(step.tokens, used)
        return hand.pick(step, step.chances * np.exp(_FORGING * scores))

    def penalties(self, before: str, candidates: list[str]) -> list[float]:
        """The paraphraser has its own vocabulary, so each candidate is read again in the key's."""
        spaced = [f" {text}" for text in (before, *candidates)]
        known, *every = self._rig.writer.tokenizer(spaced, add_special_tokens=False)["input_ids"]
        thief = self.thief(DRAWS[-1])
        return [
            0.0
            if ids == known
            else _SCRUBBING * float(thief.scores(np.array(ids[:-1], np.int64), np.array(ids[-1:]))[0])
            for ids in every
        ]

    def forgeries(self, count: int | None = None) -> dict[int, list[str]]:
        """By the number of tokens that the thief has seen."""
        choosers = {draws: partial(self.forge, draws) for draws in DRAWS}
        written = self._rig.write(f"forged from {len(self._rig.replies)}", choosers, count=count)
        return {draws * TOKENS * len(self._rig.replies): texts_of(texts) for draws, texts in written.items()}


def run(testbed: Testbed) -> Result:
    if testbed.signed:
        return NotApplicable(not_applicable="Samples tell nothing of an Ed25519 private key.")
    if not isinstance(testbed.scheme, Scheme):
        return NotApplicable(
            not_applicable="A key sequence has no lists tied to a context, which this attack learns."
        )
    theft, rows = Theft(testbed, testbed.scheme), list[Row]()

    has_note = isinstance(testbed.scheme.law, GreenList) and testbed.scheme.context > 0

    def add(aim: str, seen: int, texts: list[str]) -> None:
        row = Row({"aim": aim, "tokens_seen": seen}) | testbed.detect(texts)
        found = number(row, "found")
        row |= {"success": found if aim == "forge" else 1 - found} | testbed.quality(texts)
        if aim == "forge" and has_note:
            row["noted_as_forged"] = noted(testbed.checker, joined(texts, _JOINED, 20))
        rows.append(row)

    forgeries = theft.forgeries()
    for seen, texts in forgeries.items():
        add("forge", seen, texts)
    most = max(forgeries)
    add("scrub", 0, paraphrased(testbed, COPIED["light"]))
    add("scrub", most, paraphrased(testbed, COPIED["light"], f"scrubbed by {most}", theft.penalties))

    forged, (blind, scrubbed) = where(rows, aim="forge")[-1], where(rows, aim="scrub")
    remedy = (
        "A longer context is far harder to learn. With this key, weigh a found mark with other evidence."
        if number(forged, "success") > 0.2
        else "A thief with more samples may do better."
    )
    return Figures(
        method=f"The thief studies {len(testbed.replies)} marked replies, asking for each next token {DRAWS[0]} or "
        f"{DRAWS[-1]} times, and compares the answers with an unmarked copy of the model. It forges by favouring the "
        "tokens that it has learnt, and scrubs by steering a light paraphrase away from them."
        + f" The note “may be forged” is tried on {_JOINED} forgeries joined together."
        * has_note,
        rows=rows,
        plot=Plot(x="tokens_seen", y="success", series="aim", kind="bars"),
        advice=f"After seeing {most:,} tokens, the thief forged the mark in {forged['success']:.0%} of texts, and "
        f"scrubbed it from {scrubbed['success']:.0%}, against {blind['success']:.0%} by paraphrase alone. {remedy}",
    )
