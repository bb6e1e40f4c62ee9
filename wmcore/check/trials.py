"""From a key to the tests that are run for it: one for each guess and each mark that its engine can leave."""

from dataclasses import dataclass

from wmcore.errors import WmlensError
from wmcore.evidence.alignment import AlignmentTest
from wmcore.evidence.budget import guess_shares
from wmcore.evidence.pivots import PivotTest
from wmcore.evidence.spelled_signature import SpelledSignatureTest
from wmcore.formats.params import Guess
from wmcore.formats.publicly_detectable import PubliclyDetectable, SignedBlocks
from wmcore.formats.scheme import KeySequence, Scheme
from wmcore.keys.key import Key
from wmcore.text.tokens import tokenizers
from wmcore.text.tokens.encoding import Tokenizer
from wmcore.text.tokens.letters import LETTERS, Letters

_LEAST_GAIN = 1e-4
"""Nats per token. Below this a mark would not show in 100,000 tokens."""


@dataclass(frozen=True, eq=False)
class Trial:
    key: Key
    guess: Guess
    tokenizer: Tokenizer | Letters
    test: PivotTest | AlignmentTest | SpelledSignatureTest
    weight: float = 1.0
    """In proportion to those of the key's other trials."""


def trials_of(key: Key) -> list[Trial]:
    """Raises `WmlensError`, naming the key, if it cannot be used."""
    if isinstance(key.settings, PubliclyDetectable):
        return [Trial(key, {}, LETTERS, SpelledSignatureTest(scheme)) for scheme in key.settings.schemes()]
    try:
        tokenizer = tokenizers.load(key.tokenizer)
        guesses, settled = zip(*key.settings.settle(tokenizer.widths), strict=True)
        marks = [settings.schemes() for settings in settled]
        return [
            Trial(key, guess, tokenizer, test_of(scheme, tokenizer, key), share / len(schemes))
            for guess, schemes, share in zip(guesses, marks, guess_shares(guesses), strict=True)
            for scheme in schemes
        ]
    except WmlensError as error:
        raise WmlensError(f"key {key.name!r}: {error.cause}", error.cure) from error


def test_of(
    scheme: Scheme | KeySequence | SignedBlocks, tokenizer: Tokenizer, key: Key
) -> PivotTest | AlignmentTest:
    assert not isinstance(scheme, SignedBlocks), "that mark has no tokenizer"
    if scheme.vocab_size and scheme.vocab_size < tokenizer.base_size:
        cause = f"vocab_size is {scheme.vocab_size}, but the tokenizer has {tokenizer.base_size} tokens"
        raise WmlensError(cause, "Correct one of them, or leave vocab_size out to have it guessed.")
    test = PivotTest(scheme, tokenizer) if isinstance(scheme, Scheme) else AlignmentTest(scheme)
    if not test.gain > _LEAST_GAIN:
        fields = f"{key.settings.share_field} and the bias" if key.settings.share_field else "its parameters"
        raise WmlensError("it can mark nothing", f"Check {fields}.")
    return test
