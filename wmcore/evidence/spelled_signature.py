"""The test for a mark that spells out a signature: look for a block at every letter."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from wmcore.arrays import Ints
from wmcore.evidence.budget import Budget
from wmcore.evidence.finding import Finding, Reading, Tick, go_on
from wmcore.evidence.passages import Passage
from wmcore.formats.publicly_detectable import HEADER, HEADER_ERRORS, SignedBlocks

_LOG_P = -128 * math.log(2)
"""Ed25519's security level. Chance alone is far less likely still, wherever we look."""
_STARTS = 1 << 16
"""Tried between two chances to abandon the check."""


class SpelledSignatureTest:
    def __init__(self, scheme: SignedBlocks) -> None:
        self.scheme = scheme
        self.gain = -_LOG_P / scheme.length

    def tokens_needed(self, budget: Budget) -> int:
        return self.scheme.length

    def run(
        self, readings: list[Reading], budget: Budget, ignored: Sequence[Ints] = (), tick: Tick = go_on
    ) -> list[Finding]:
        """A block that also stands in the ignored text counts for nothing."""
        known = {self._opening(part, start) for part in ignored for start in self._starts(part, tick)}
        findings = []
        for reading in readings:
            letters, own = reading.tokens.ids, budget.part(reading.share)
            starts = [at for at in self._starts(letters, tick) if self._opening(letters, at) not in known]
            log_p = own.corrected(_LOG_P) if starts else 0.0
            shown = starts if log_p <= own.log_rate else []
            passages = [Passage(start, start + self.scheme.length, log_p) for start in shown]
            nats = np.zeros(len(letters))
            for passage in passages:
                nats[passage.start : passage.end] = self.gain
            findings.append(Finding(reading, log_p, len(letters), nats, passages))
        return findings

    def _opening(self, letters: Ints, start: int) -> bytes:
        return letters[start : start + self.scheme.opening].tobytes()

    def _starts(self, letters: Ints, tick: Tick) -> Iterator[int]:
        scheme = self.scheme
        places = np.arange(scheme.segments)
        offsets = scheme.opening + places * scheme.segment
        verdicts: dict[bytes, bool] = {}
        for first in range(0, len(letters) - scheme.length + 1, _STARTS):
            tick()
            part = letters[first : first + _STARTS + scheme.length - 1]
            count = len(part) - scheme.length + 1
            openings, segments = scheme.names(part, scheme.opening), scheme.names(part, scheme.segment)
            wrong = np.zeros(count, np.uint8)
            for place, offset in enumerate(offsets[:HEADER]):
                wrong += scheme.symbols(openings[:count], place, segments[offset : offset + count]) != 0
            for start in np.flatnonzero(wrong <= HEADER_ERRORS).tolist():
                symbols = scheme.symbols(openings[[start]], places, segments[start + offsets])
                # A text that repeats itself would have one block decoded again and again.
                block = self._opening(part, start) + symbols.tobytes()
                if block not in verdicts:
                    tick()
                    verdicts[block] = scheme.signs(part[start : start + scheme.opening], symbols)
                if verdicts[block]:
                    yield first + start
