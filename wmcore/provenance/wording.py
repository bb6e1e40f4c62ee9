"""What may be said of hidden characters and signatures, written once for every front end."""

from pydantic import BaseModel

from wmcore.report import Hidden, HiddenKind, Report, Signature, SignatureState
from wmcore.wording import describe


class Statement(BaseModel, frozen=True):
    label: str
    """A few words, for a table or a status bar."""
    headline: str
    meaning: str
    cautions: list[str] = []


SELECTORS = (
    "The signature is written in variation selectors, after the text. Unicode 18 makes that use of them "
    "non-conformant, so programs may show them as boxes or strip them. To leave the text as it is, "
    "use `wmlens sign --sidecar FILE`."
)
HIDDEN_MEANS = (
    "Anyone can add or strip such characters, and they travel with pasted text. "
    "They do not show who wrote it, and play no part in the verdict."
)
_HIDDEN: dict[HiddenKind, tuple[str, str]] = {
    "microsoft": (
        "Microsoft's sequence",
        "These four invisible characters are what Microsoft's writing tools add, "
        "also when they only rewrite a person's own words.",
    ),
    "c2pa": ("C2PA signature", "These invisible characters hold a C2PA manifest."),
    "vsrmark": ("VSRMark payload", "Invisible selectors between these letters hold a VSRMark payload."),
    "tag_text": (
        "Invisible text",
        "Tag characters here hold text that a reader does not see, but a model does.",
    ),
    "zero_width": ("Zero-width characters", "Zero-width characters stand here, where spelling needs none."),
    "variation_selectors": (
        "Variation selectors",
        "Invisible selectors stand here, where spelling needs none.",
    ),
    "lookalikes": ("Look-alike letters", "Letters of another alphabet stand in for Latin ones here."),
    "direction_override": ("Reversed text", "An invisible character makes this text show backwards."),
    "chatgpt_citation": (
        "Citation leftover",
        "This has the form of a ChatGPT citation marker: a trace of pasting, not a watermark.",
    ),
}


def hidden(entry: Hidden) -> Statement:
    label, headline = _HIDDEN[entry.kind]
    reads = f" It reads: “{entry.decoded}”" if entry.decoded else ""
    return Statement(label=label, headline=headline + reads, meaning=HIDDEN_MEANS)


_SIGNATURES: dict[SignatureState, tuple[str, str, str]] = {
    "trusted": (
        "Signed by a trusted signer",
        "{subject} is signed by “{signer}”, and the wording is as it was signed.",
        "A signature shows who stands behind these words, not who wrote them or that they are true.",
    ),
    "unknown": (
        "Signed by someone unknown",
        "{subject} is as it was signed, but the signer is not on your trust list.",
        "Anyone can sign any text under any name. Get the publisher's certificate from the publisher, "
        "and add it with `wmlens trust add`.",
    ),
    "differs": (
        "Wording differs from what was signed",
        "{subject} carries a signature, but differs from what was signed.",
        "The signature cannot say what changed. An edit does this, and so does an excerpt, added text, "
        "or saving the file in another program. Ask for the original.",
    ),
    "broken": (
        "Signature damaged",
        "{subject} carries a signature that is damaged.",
        "It vouches for nothing. Ask for the original.",
    ),
    "unchecked": (
        "Signature not checked",
        "{subject} appears to carry a signature, which was not checked.",
        "Until it is checked, it vouches for nothing.",
    ),
    "unsigned": (
        "Unsigned",
        "{subject} carries no C2PA signature.",
        "Most text has none, and copying can strip one.",
    ),
}


def signer_cautions(signer: str | None, vouched_by: str | None, claimed: str | None) -> list[str]:
    if signer and vouched_by != signer:
        return [f"The name rests on “{vouched_by}” in your trust list."]
    return [f"The certificate claims the name “{claimed}”, which nothing confirms."] if claimed else []


def signature(found: Signature, subject: str = "The text") -> Statement:
    label, headline, meaning = _SIGNATURES[found.state]
    if found.state == "differs" and found.signer:
        headline = "{subject} carries a signature of “{signer}”, but differs from what they signed."
    cautions = [found.detail] if found.detail else []
    cautions += signer_cautions(found.signer, found.vouched_by, found.claimed_signer)
    if found.declares_model:
        cautions.append("The signer declares that a generative model made some or all of what was signed.")
    return Statement(
        label=label,
        headline=headline.format(subject=subject, signer=found.signer),
        meaning=meaning,
        cautions=cautions,
    )


def summary(report: Report) -> str:
    """The verdict's label, and the signature's if there is one."""
    label = describe(report).label
    if report.signature.state == "unsigned":
        return label
    return f"{label}; {signature(report.signature).label}".lower()
