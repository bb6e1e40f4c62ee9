"""The result that every front end renders. Offsets are code points, end exclusive."""

import math
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, computed_field

from wmcore.errors import WmlensError

DEFAULT_FALSE_ALARM = 1e-5
Verdict = Literal["found", "not_found", "too_short", "incomplete"]
NotCheckedKind = Literal["key", "remote", "content", "settings", "published", "vendor"]
HiddenKind = Literal[
    "microsoft",
    "c2pa",
    "vsrmark",
    "tag_text",
    "zero_width",
    "variation_selectors",
    "lookalikes",
    "direction_override",
    "chatgpt_citation",
]
RowId = Annotated[str | int | None, Field(exclude_if=lambda given: given is None)]
"""Of a table's row, if a field was named for it."""
SignatureState = Literal["trusted", "unknown", "differs", "broken", "unchecked", "unsigned"]


def allowed_rate(false_alarm: float) -> float:
    if not 1e-100 <= false_alarm <= 0.5:
        raise WmlensError(
            f"a false-alarm rate of {false_alarm} is out of range", "Give one from 1e-100 to 0.5."
        )
    return false_alarm


def log10_of(log_p: float) -> float:
    """From the natural logarithm, which all of the statistics use."""
    return min(0.0, log_p) / math.log(10)


def log10_within(rate: float) -> float:
    """The logarithm of a rate, rounded so that its `p_value` is not above the rate."""
    log10_p = math.log10(rate)
    while 10.0**log10_p > rate:
        log10_p = math.nextafter(log10_p, -math.inf)
    return log10_p


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class _Tested(_Record):
    log10_p: float
    """Corrected for every key and passage tried in the document."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def p_value(self) -> float:
        """0.0 when it is too small for a float: read `log10_p` then."""
        return float(10.0**self.log10_p)


class KeyResult(_Tested):
    name: str
    tokens_scored: int
    tokens_needed: int
    """The number of scored tokens at which this key's typical mark is found half of the time."""
    own: bool = True
    """False for a key of the catalogue. A shared server's own keys count as its members' own."""
    published: bool = False
    """Whether anyone can know this key, and so forge its mark."""
    may_be_forged: bool = False
    """The green tokens follow common phrases, as those of a forger who learnt the mark from samples do."""
    opening_signed: bool = False
    """The mark is a signature, which covers only the first words of each passage."""
    guessed: dict[str, int | float | str] = {}
    """For a key that was found although it leaves settings out: the values that found it."""


class Span(_Tested):
    start: int
    end: int
    key: str
    thin: bool = False
    """The mark is spread over this span, and no shorter passage of it stands on its own evidence."""
    quoted: bool = False
    """The passage lies inside quotation marks."""
    coarse: bool = False
    """It comes from a shared server, which rounds the evidence, and the edges to whole sentences."""


class Hidden(_Record):
    """Invisible or disguised characters. Anyone can add or strip them, so they never change the verdict."""

    start: int
    end: int
    kind: HiddenKind
    decoded: str | None
    """What the characters spell, if anything. It is the document's own text: show it as text."""


class Signature(_Record):
    """What a C2PA manifest says of the document. It never changes the verdict."""

    state: SignatureState = "unsigned"
    """`broken`: the manifest itself is damaged. `unchecked`: there is one, and `detail` says why it was not read."""
    carrier: Literal["text", "file", "sidecar"] | None = None
    signer: str | None = None
    """Set only if the user trusts the certificate. With `differs`, this signer signed something else."""
    vouched_by: str | None = None
    """The entry of the user's trust list that `signer` rests on."""
    claimed_signer: str | None = None
    """The name in a certificate that is not trusted. Anyone can write any name there."""
    declares_model: bool = False
    """The manifest says that a generative model made some or all of the content."""
    detail: str = ""


class NotChecked(_Record):
    kind: NotCheckedKind
    name: str
    why: str
    """The cause, and what to do about it."""
    on_purpose: bool = False
    """It was left out by design, as remotes are while the user types."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def is_gap(self) -> bool:
        """Whether a check that found no mark is `incomplete` for want of this."""
        return self.kind in ("key", "remote", "content") and not self.on_purpose


class RemoteCheck(_Record):
    """A remote that this check asked, or tried to."""

    name: str
    address: str
    state: Literal["answered", "unanswered", "unreached"]
    """Unless it is `unreached`, the text went there. Unless it is `answered`, `not_checked` says why."""
    vendor: str | None = None
    marked: bool | None = None
    """The vendor's own statement, if it made one. It has no p-value, so it never changes the verdict."""
    reason: str = ""
    """In the vendor's words."""
    read_ignored: bool = False
    """The check was given text to ignore, which the vendor cannot leave out."""


class Basis(_Record):
    """Digests of everything that a result depends on. None reveals a key."""

    keys: str
    """Of the user's keys, the catalogue and the helper model."""
    remotes: str
    ignore: str
    text: str = ""
    """SHA-256, in hexadecimal, of the text in UTF-8; for a binary file, of the extracted text."""
    result: str = ""
    """Of all the above, and of what was found and what was not checked."""


class Report(_Tested):
    source: str = ""
    id: RowId = None
    verdict: Verdict
    false_alarm: float
    keys: list[KeyResult]
    """Strongest first. Empty if no key could be checked."""
    spans: list[Span]
    """By start. Spans of one key never overlap; spans of different keys can."""
    not_checked: list[NotChecked]
    remotes: list[RemoteCheck] = []
    hidden: list[Hidden] = []
    """By start. An entry can stretch over visible text, and can overlap one of another kind."""
    signature: Signature = Field(default_factory=Signature)
    helper: Literal["absent", "unneeded", "pending", "used"] = "absent"
    """`pending`: the check was asked to be quick, and the helper model could still decide more."""
    words: int
    words_needed: int
    """About how long a text like this one must be for a verdict other than `too_short`."""
    strip: list[float] = []
    """When found: the strongest key's evidence, in nats, in equal slices of the text."""

    ignoring: bool = False
    """The check was given text to ignore."""
    preliminary: bool = False
    """Only the user's own keys were checked, and a full check is to follow."""
    basis: Basis | None = Field(default=None, exclude_if=lambda basis: basis is None)
    """Given by the daemon, whose keys and remotes can change while a result is on a screen."""

    @property
    def gaps(self) -> list[NotChecked]:
        return [note for note in self.not_checked if note.is_gap]


class Failure(_Record):
    """Stands in for the report of a document that could not be checked."""

    source: str
    id: RowId = None
    verdict: Literal["error"] = "error"
    error: str
