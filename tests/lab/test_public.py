import json
import pickle
import textwrap
from pathlib import Path

import numpy as np
import pytest

from wmcore import Checker, Key, WmlensError, wording
from wmcore.text.tokens.letters import LETTERS
from wmlab.marking import Sampling, mark
from wmlab.marking.signed import BlockWriter

SHORT = {"segment_letters": 8, "errors": 4}
STORED = json.loads((Path(__file__).parent / "signed_block.json").read_bytes())
TEXT, PUBLIC = STORED["text"], Key.from_dict(STORED["key"])


def check(text, **options):
    return Checker([PUBLIC], helper=False).check(text, **options)


def test_the_private_key_marks_and_only_its_public_half_finds(make_key, babbler):
    key = make_key("publicly-detectable", **SHORT)
    public = Key.from_json(key.to_json(secret=False))
    assert key.params["private_key"] not in key.to_json(secret=False)
    text = mark(key, *babbler, "Once", seed=0)
    assert pickle.loads(pickle.dumps(Checker([public]))).check(text).verdict == "found"
    assert Checker([make_key("publicly-detectable", 1, **SHORT)]).check(text).verdict == "not_found"
    with pytest.raises(WmlensError, match="only the public half"):
        mark(public, *babbler, "Once")
    with pytest.raises(WmlensError, match="too predictable"):
        mark(key, *babbler, "Once", sampling=Sampling(top_k=1))


def test_a_stored_block_is_located_and_its_limits_are_stated(essay):
    report = check(f"{essay[0]}\n{TEXT}\n{essay[0]}")
    (span,) = report.spans
    assert abs(span.start - len(essay[0])) < 5
    assert abs(span.end - len(essay[0]) - len(TEXT)) < 20
    assert wording.describe(report).cautions == [wording.OPENING_SIGNED]


def test_a_block_is_found_far_into_a_long_text_but_not_in_ignored_text():
    assert len(check("x" * 65_000 + TEXT + "y" * 70_000 + TEXT).spans) == 2
    assert check(TEXT, ignore=TEXT).verdict != "found"


def test_layout_case_and_a_few_wrong_letters_do_no_harm():
    assert check(textwrap.fill(TEXT.upper().replace(".", "!"), 60)).verdict == "found"
    assert check(TEXT[:1000] + TEXT[1000:].replace("e", "x", 5)).verdict == "found"


@pytest.mark.parametrize("spoilt", [TEXT.replace("e", "x", 1), TEXT[:2000] + "not " + TEXT[2000:]])
def test_a_changed_opening_or_an_insertion_breaks_it(spoilt):
    assert check(spoilt).verdict == "not_found"


def test_less_than_a_block_is_too_short():
    report = check(TEXT[: len(TEXT) // 2])
    assert report.verdict == "too_short"
    assert report.words_needed == pytest.approx(len(TEXT.split()), rel=0.1)


def test_a_well_formed_block_with_anothers_signature_is_not_found(make_key, babbler):
    key, forger = (make_key("publicly-detectable", seed, **SHORT) for seed in (0, 1))
    (scheme,) = key.settings.schemes()
    writer = BlockWriter(*babbler, scheme, Sampling(), np.random.default_rng(0))
    text = writer.write([464], 1, lambda opening: scheme.spell(opening, forger.params["private_key"]), print)
    assert len(LETTERS.encode(text).ids) >= scheme.length
    assert Checker([key]).check(text).verdict == "not_found"


def test_halves_that_do_not_match_are_refused(make_key):
    with pytest.raises(WmlensError, match="does not belong"):
        Key("k", "publicly-detectable", "", make_key("publicly-detectable").params | PUBLIC.params)
