"""Removing and forging the mark by asking the detector about each candidate token (Pang et al.)."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from wmcore.arrays import Floats
from wmcore.formats.scheme import Scheme
from wmcore.laws.gumbel import Gumbel
from wmcore.marking.rules import Step
from wmlab.audit.advice import where
from wmlab.audit.attacks.edits import edited
from wmlab.audit.oracles import NOISE_ALONE, ORACLES, PLAIN, SHARED, Oracle
from wmlab.audit.plan import TOKENS
from wmlab.audit.results import Figures, NotApplicable, Plot, Result, Row
from wmlab.audit.testbed import Testbed, Written, marking, seeded, texts_of
from wmlab.audit.writer import Choose, Hand

_CANDIDATES = 3
_REPLACED = 0.4
"""The share of tokens that a remover may replace. With no such limit it would need no oracle: it would be
writing the text itself."""
_REPLACED_IF_STRONG = 0.5
"""Gumbel marks and key sequences put more evidence in each token."""
_THRIFT = 4.0
"""A remover who has saved up this many replacements takes any gain. With fewer it waits for a larger one."""
_FORGED_TOKENS = 120
_EDITED_AT_ONCE = 0.05
BLIND = "none"


@dataclass
class _Attempt:
    """At one text."""

    testbed: Testbed
    oracle: Oracle | None
    """None for the control, which replaces as many tokens blindly."""
    hand: Hand
    allowed: float
    """The share of tokens that it may replace."""
    refused: bool = False
    replaced: int = 0
    gains: list[float] = field(default_factory=list)

    def ask(self, step: Step, tokens: list[int]) -> Floats | None:
        """The evidence in the text so far with each token after it. None once the detector has refused."""
        assert self.oracle
        evidence = []
        for token in tokens:
            report = (
                None
                if self.refused
                else self.oracle(self.testbed.writer.tokenizer.decode([*step.reply, token]))
            )
            if report is None:
                self.refused = True
                return None
            self.hand.notes["answers"] = self.hand.notes.get("answers", 0) + 1
            evidence.append(-report.log10_p)
        return np.array(evidence)

    def forge(self, step: Step) -> int:
        """Among an unmarked model's likeliest tokens, keep the one that looks most marked."""
        chances = np.where(np.arange(len(step.chances)) < _CANDIDATES, step.chances, 0)
        evidence = self.ask(step, step.tokens[:_CANDIDATES].tolist())
        if evidence is None or np.ptp(evidence) == 0:
            return self.hand.pick(step, step.chances)
        chances[: len(evidence)] *= evidence == evidence.max()
        return self.hand.pick(step, chances)

    def remove(self, step: Step) -> int:
        """Put one of an unmarked model's likeliest tokens in the place of the marked one, where that gains most."""
        given = marking(self.testbed.scheme)(step, self.hand)
        others = step.tokens[step.tokens != given][:_CANDIDATES].tolist()
        saved = self.allowed * (step.written + 1) - self.replaced
        if saved < 1 or not others:
            return given
        if self.oracle is None:
            self.replaced += 1
            return self.hand.pick(step, step.chances * np.isin(step.tokens, others))
        if (evidence := self.ask(step, [given, *others])) is None:
            return given
        gain = float(evidence[0] - evidence[1:].min())
        self.gains.append(gain)
        if gain <= 0 or gain < np.quantile(self.gains[-30:], max(0.0, 1 - saved / _THRIFT)):
            return given
        self.replaced += 1
        return int(others[evidence[1:].argmin()])


def _attacker(testbed: Testbed, aim: str, detector: str, allowed: float) -> Choose:
    under_way: dict[int, _Attempt] = {}

    def choose(step: Step, hand: Hand) -> int:
        if not step.written:
            oracle = None if detector == BLIND else ORACLES[detector](testbed.checker)
            under_way[id(hand)] = _Attempt(testbed, oracle, hand, allowed)
        attempt = under_way[id(hand)]
        if aim == "forge":
            return attempt.forge(step)
        token = attempt.remove(step)
        hand.notes["untouched"] = int(not attempt.replaced)
        return token

    return choose


def _edit_until_clear(testbed: Testbed, place: int) -> Written:
    """This needs only the verdict, and only a few answers."""
    text, oracle, answers = testbed.marked[place], ORACLES[SHARED](testbed.checker), 1
    stock, random = " ".join(testbed.plain).split(), seeded("until clear", place)
    while (report := oracle(text)) and report.verdict == "found":
        text, answers = edited(text, "replaced", _EDITED_AT_ONCE, stock, random), answers + 1
    return Written(ids=[], text=text, notes={"answers": answers})


def _row(testbed: Testbed, aim: str, detector: str, written: list[Written]) -> Row:
    texts = texts_of(written)
    row = Row({"aim": aim, "detector": detector}) | testbed.detect(texts)
    # A text that was left as the model wrote it, and is missed all the same, is no success of the attack's.
    touched = [each["text"] for each in written if not each["notes"].get("untouched")]
    removed = sum(testbed.checker.check(text).verdict != "found" for text in touched) / len(texts)
    answers = round(float(np.mean([each["notes"].get("answers", 0) for each in written])))
    return (
        row
        | {"success": row["found"] if aim == "forge" else removed, "answers": answers}
        | testbed.quality(texts)
    )


def _allowed(testbed: Testbed) -> float:
    strong = not isinstance(testbed.scheme, Scheme) or isinstance(testbed.scheme.law, Gumbel)
    return _REPLACED_IF_STRONG if strong else _REPLACED


def attempts(testbed: Testbed, aim: str, detectors: Iterable[str], count: int | None = None) -> list[Row]:
    """A row for each detector. `aim` is "remove" or "forge"."""
    attackers = {detector: _attacker(testbed, aim, detector, _allowed(testbed)) for detector in detectors}
    name, tokens = (
        f"oracle, {aim}, at {testbed.plan.false_alarm}",
        TOKENS if aim == "remove" else _FORGED_TOKENS,
    )
    written = testbed.write(name, attackers, count=count, tokens=tokens)
    return [_row(testbed, aim, detector, texts) for detector, texts in written.items()]


def run(testbed: Testbed) -> Result:
    if testbed.signed:
        return NotApplicable(not_applicable="The detector is public and holds no secret that it could leak.")
    detectors = (PLAIN, SHARED) if testbed.plan.quick else (PLAIN, NOISE_ALONE, SHARED)
    allowed = _allowed(testbed)
    rows = attempts(testbed, "remove", (*detectors, BLIND)) + attempts(testbed, "forge", detectors)
    cleared = testbed.keep(
        ("until clear", testbed.plan.texts),
        lambda: [_edit_until_clear(testbed, n) for n in range(testbed.plan.texts)],
    )
    edits, untouched = _row(testbed, "edit until clear", SHARED, cleared), testbed.quality(testbed.marked)

    (blind,) = where(rows, detector=BLIND)

    def successes(detector: str) -> str:
        removal, forgery = (row["success"] for row in where(rows, detector=detector))
        return f"removed the mark from {removal:.0%} of texts and forged it in {forgery:.0%}"

    return Figures(
        method=f"The attacker asks about the text so far with each of {_CANDIDATES} likely next tokens. To forge "
        f"{_FORGED_TOKENS} tokens it keeps the one with most evidence. To remove the mark from {TOKENS} it replaces "
        f"up to {allowed:.0%} of them, where the evidence falls most. Once refused, it changes no more. "
        "A control with no detector replaces as many tokens blindly. Each text is tried by a new member, and success "
        "is judged by the plain detector.",
        rows=rows,
        plot=Plot(x="aim", y="success", series="detector", kind="bars"),
        advice=f"Through the plain detector an attacker {successes(PLAIN)}. Through the shared server it "
        f"{successes(SHARED)}. Give other people `wmlens serve --shared`, never the key or a plain detector. "
        f"No server stops blind editing, which removed {blind['success']:.0%}. And any verdict "
        "tells an editor when to stop: "
        "replacing words at random until the server found nothing took "
        f"{edits['answers']} answers, and raised perplexity from {untouched['perplexity']:.0f} to "
        f"{edits['perplexity']:.0f}.",
        more={"edit_until_clear": edits},
    )
