import json
import math
import pickle
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from testkit.corpora import edited
from wmcore import Checker, Key, Prose, WmlensError
from wmcore.check.shared_wording import SET_ASIDE, without_shared_luck
from wmcore.report import Failure
from wmcore.text.documents import Document
from wmcore.text.readings import readings
from wmcore.text.tokens import tokenizers
from wmcore.text.tokens.encoding import Tokenizer

GPT2 = "openai-community/gpt2"


@pytest.fixture(scope="module")
def plain(essay):
    text, start, end = essay
    return text[:start] + text[end + 2 :]


def checker(*keys, **options):
    return Checker(keys, helper=False, **options)


def overlap(span, start, end):
    return (min(span.end, end) - max(span.start, start)) / (max(span.end, end) - min(span.start, start))


@pytest.mark.parametrize("name", ["transformers-synthid", "vllm-dual-key", "tgi", "kuditipudi-exp-edit"])
def test_two_passages_are_located_and_the_text_between_is_left_alone(name, vector, plain):
    first, second = (case["text"].strip() for case in vector(name)["cases"][1:3])
    text = f"🙂 {plain}\n{first}\n\n{plain}\n{second}\n\nThe end."
    report = checker(vector(name)["key"]).check(text)
    assert len(report.spans) == 2
    for span, passage in zip(report.spans, (first, second), strict=True):
        assert overlap(span, text.index(passage), text.index(passage) + len(passage)) > 0.85
        assert span.p_value <= 1e-5


def test_a_thin_mark_is_one_span_over_everything(vector, plain):
    marked = [word for case in vector("vllm-gumbel")["cases"][:3] for word in case["text"].split(" ")]
    filler = random.Random(0)
    bits = [" ".join(marked[i : i + 5] + filler.sample(plain.split(), 7)) for i in range(0, len(marked), 5)]
    text = " ".join(bits).strip()
    (span,) = checker(vector("vllm-gumbel")["key"]).check(text).spans
    assert (span.start, span.end, span.thin) == (0, len(text), True)


@pytest.mark.parametrize("name", ["kuditipudi-exp-edit", "kuditipudi-demo"])
def test_a_key_sequence_survives_edits(name, vector, plain):
    text = edited(vector(name)["cases"][2]["text"], 0.2, plain.split(), random.Random(0))
    assert checker(vector(name)["key"]).check(text).log10_p < -10


def test_a_key_sequence_is_followed_over_many_laps(vector):
    text = " ".join([vector("kuditipudi-exp-edit")["cases"][1]["text"].strip()] * 30)
    report = checker(vector("kuditipudi-exp-edit")["key"]).check(text)
    assert sum(span.end - span.start for span in report.spans) > 0.95 * len(text)


def test_p_values_underflow_but_their_logarithms_do_not(vector):
    text = " ".join(case["text"] for case in vector("sglang-dual-key")["cases"][:3])
    line = json.loads(checker(vector("sglang-dual-key")["key"]).check(text).model_dump_json())
    assert line["p_value"] == 0
    assert -500 < line["log10_p"] < -324


def test_keys_share_the_budget_and_the_catalogue_costs_a_tenth(vector):
    key, text = vector("vllm-gumbel")["key"], vector("vllm-gumbel")["cases"][0]["text"]
    others = [Key(f"other {n}", "vllm", GPT2, {"key": n}) for n in range(9)]
    alone = checker(key).check(text).log10_p
    assert checker(key, *others).check(text).log10_p == pytest.approx(alone + 1)
    assert checker(key, catalogue=others).check(text).log10_p == pytest.approx(alone - math.log10(0.9))


def test_guesses_are_paid_for_and_never_silent(vector, plain):
    key, text = (
        vector("transformers-kgw-lefthash")["key"],
        vector("transformers-kgw-lefthash")["cases"][0]["text"],
    )
    vague = checker(key | {"params": {}})
    found = vague.check(text)
    assert found.keys[0].guessed == {"rng": "cpu", "vocab_size": 50257}
    assert found.log10_p == pytest.approx(checker(key).check(text).log10_p + math.log10(3))
    on_a_gpu = checker(key | {"params": {"rng": "cuda"}}).shares
    assert [math.exp(share) for share in (*vague.shares.values(), *on_a_gpu.values())] == pytest.approx(
        [2 / 3, 1 / 3, 1]
    )
    assert "rng" in vague.check(plain).not_checked[0].why


def test_too_short_says_how_much_more_is_needed(vector, plain):
    check = checker(vector("markllm-kgw")["key"]).check
    short = check(" ".join(plain.split()[:30]))
    assert short.verdict == "too_short"
    assert check(" ".join(plain.split()[: short.words_needed + 15])).verdict == "not_found"
    assert [check(text).verdict for text in ("", " \n", "a")] == ["too_short"] * 3


def test_ignored_text_counts_for_nothing(vector, plain):
    for name in "transformers-synthid", "markllm-kgw", "kuditipudi-exp-edit":
        prompt, own = (case["text"] for case in vector(name)["cases"][1:3])
        check = checker(vector(name)["key"]).check
        assert check(f"{prompt}\n\n{plain}", ignore=prompt).verdict == "not_found"
        (span,) = check(f"{prompt}\n\n{plain}{own}", ignore=prompt).spans
        assert span.start > len(prompt) + len(plain) - 100


def test_a_quoted_passage_is_labelled(vector, plain):
    passage = vector("vllm-gumbel")["cases"][0]["text"].translate({ord(c): None for c in '"“”'})
    check = checker(vector("vllm-gumbel")["key"]).check
    assert [span.quoted for span in check(f"{plain} She wrote: “{passage}” {plain}").spans] == [True]
    assert [span.quoted for span in check(f"“So” {plain} {passage} {plain} “it is”").spans] == [False]


def test_a_pickle_holds_keys_alone_and_gives_the_same_report(essay):
    original = checker("examples/key.json")
    report = original.check(essay[0])
    assert len(pickle.dumps(original)) < 3000
    assert pickle.loads(pickle.dumps(original)).check(essay[0]) == report


def test_a_batch_keeps_its_order_and_its_failures(essay, plain):
    batch = [Document(str(n), Prose.of(essay[0] if n % 3 else plain)) for n in range(20)]
    batch[7] = Failure(source="7", error="unreadable")
    results = [result for _, result in checker("examples/key.json").check_all(batch)]
    assert [result.source for result in results] == [str(n) for n in range(20)]
    assert [result.verdict for result in results[6:9]] == ["not_found", "error", "found"]


def test_progress_can_abandon_a_check(essay):
    def stop(_):
        raise TimeoutError

    with pytest.raises(TimeoutError):
        checker("examples/key.json").check(essay[0], progress=stop)


def test_no_keys_is_an_error_not_a_verdict(plain):
    with pytest.raises(WmlensError, match="no key"):
        checker().check(plain)


@pytest.mark.parametrize("name", [GPT2, "FacebookAI/roberta-base"])
def test_long_text_is_tokenized_in_pieces_as_it_would_be_whole(name, essay):
    text = (essay[0] + "図書館は町の宝です。🙂  ") * 40
    tokenizer = tokenizers.load(name)
    assert tokenizer.encode(text).ids.tolist() == tokenizer.encode_each([text])[0]


@given(st.text(st.characters(), max_size=200), st.text(max_size=50))
def test_spans_lie_in_their_source_whatever_surrounds_them(vector, before, after):
    passage = vector("vllm-gumbel")["cases"][0]["text"]
    text = before + passage + after
    report = checker(vector("vllm-gumbel")["key"]).check(text)
    assert all(0 <= span.start < span.end <= len(text) for span in report.spans)
    assert any(span.start <= len(before) + len(passage) // 2 <= span.end for span in report.spans)


def test_a_span_does_not_start_on_the_full_stop_before_it(essay):
    text, start, end = essay
    (span,) = checker("examples/key.json").check(f"{text[:start]}“{text[start:end]}”{text[end:]}").spans
    assert span.start in (start, start + 1)


@pytest.mark.parametrize(
    "name", ["kuditipudi-demo", "kuditipudi-its-edit", "markllm-exp", "tgi", "sglang-dual-key"]
)
def test_an_empty_text_is_too_short_under_any_key(vector, name):
    assert checker(vector(name)["key"]).check("").verdict == "too_short"


def test_a_long_text_to_ignore_is_tokenized_once_for_a_whole_class(plain, monkeypatch):
    encoded, encode, ignore = [], Tokenizer.encode, "The set text of this class. " * 200
    monkeypatch.setattr(Tokenizer, "encode", lambda self, text: encoded.append(text) or encode(self, text))
    results = list(checker("examples/key.json").check_all([plain] * 6, ignore=ignore))
    assert [report.source for _, report in results] == list("123456")
    assert sum(text.startswith("The set text") for text in encoded) == len(readings(Prose.of(ignore)))


def test_token_ids_are_checked_as_they_are_and_spans_count_tokens(vector, plain):
    key, text = vector("vllm-gumbel")["key"], vector("vllm-gumbel")["cases"][0]["text"]
    before, marked = tokenizers.load(GPT2).encode_each([f"🙂 図書館 {plain}", text])
    several = checker(key, Key("other", "vllm", GPT2, {"key": 1}))
    report = several.check_tokens([*before, *marked, 50256, *before[1:]], key["name"])
    ((start, end),) = [(span.start, span.end) for span in report.spans]
    assert abs(start - len(before)) < 8 and abs(end - len(before) - len(marked)) < 8
    assert checker(key).check_tokens(np.array(marked)).log10_p == pytest.approx(
        checker(key).check(text).log10_p
    )
    assert checker(key).check_tokens([]).verdict == "too_short"
    with pytest.raises(WmlensError, match="one key"):
        several.check_tokens(marked)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda c: c.check([1, 2, 3]), "check_tokens"),
        (lambda c: c.check(b"bytes"), "type bytes"),
        (lambda c: c.check("a", ignore=["b"]), "to ignore"),
        (lambda c: list(c.check_all("one text")), "for one text"),
        (lambda c: list(c.check_all(["a", None])), "document 2"),
        (lambda c: c.check_tokens("a text"), "whole numbers"),
        (lambda c: c.check_tokens([[1, 2], [3]]), "whole numbers"),
        (lambda c: c.check_tokens([1.5]), "whole numbers"),
        (lambda c: c.check_tokens([5, -100]), "-100 is no token"),
        (lambda c: c.check_tokens([5], "absent"), "no key named"),
        (lambda _: Checker("examples/key.json"), "in a list"),
        (lambda _: Checker([7]), "type int"),
    ],
)
def test_a_wrong_type_is_named(call, message):
    with pytest.raises(WmlensError, match=message):
        call(checker("examples/key.json"))


def class_results(check, texts):
    proses, reports = [Prose.of(text) for text in texts], [check(text) for text in texts]
    replaced = without_shared_luck(
        proses, reports, lambda p, more, rate: check(p, ignore=more, false_alarm=rate)
    )
    return reports, [replaced.get(place, report) for place, report in enumerate(reports)]


def test_a_lucky_template_does_not_tip_a_class_over(plain):
    template, chance = plain[:500], random.Random(0)
    texts = [f"{template} {' '.join(chance.sample(plain.split(), 25))}" for _ in range(60)]
    checks = (checker(Key("k", "vllm", GPT2, {"key": n}), false_alarm=0.01).check for n in range(1000))
    check = next(check for check in checks if 0.004 < check(template).p_value < 0.02)
    before, after = class_results(check, texts)
    assert sum(report.verdict == "found" for report in before) >= 8
    assert sum(report.verdict == "found" for report in after) <= 1
    assert all(SET_ASIDE in new.not_checked for old, new in zip(before, after, strict=True) if new is not old)


def test_a_marked_answer_that_several_pupils_copied_stays_found(vector, plain):
    answer = " ".join(vector("vllm-gumbel")["cases"][0]["text"].split(" ")[:40])
    texts = [f"{answer}\n\n{' '.join(random.Random(n).sample(plain.split(), 25))}" for n in range(5)]
    rate = checker(vector("vllm-gumbel")["key"]).check(texts[0]).p_value * 1000
    _, after = class_results(checker(vector("vllm-gumbel")["key"], false_alarm=rate).check, texts)
    assert [report.verdict for report in after] == ["found"] * 5


def test_a_pasted_paragraph_ends_where_the_paragraph_does(essay):
    text, start, end = essay
    for after in text[end:], "\n\nThe strongest":
        (span,) = checker("examples/key.json").check(text[:end] + after).spans
        assert (span.start, span.end) == (start, end)
