"""The marker that works on text, with a model that is only a table of chances."""

import numpy as np

from wmcore import Checker
from wmcore.marking.answer import MarkedAnswer
from wmcore.marking.rules import scheme_of
from wmcore.text.tokens import tokenizers
from wmserver.gateway.survey import survey

WORDS = [" the", " sea", " un", "able", " of", "s", " river", ",", " and", " town", "\n", " é"]


def write(key, seed, length=300):
    """Some of its tokens merge when the text is read again."""
    tokenizer = tokenizers.load(key.tokenizer)
    answer, text = MarkedAnswer(scheme_of(key), tokenizer, np.random.default_rng(seed)), ""
    for _ in range(length):
        token = answer.choose({answer.plain_id(word): 1.0 for word in WORDS})
        piece = tokenizer.token_bytes[token].decode()
        answer.add(piece)
        text += piece
    return text, answer


def test_contexts_are_the_texts_own_tokens(make_key):
    text, answer = write(make_key(), 0)
    assert answer._ids == tokenizers.load(make_key().tokenizer).encode(text).ids.tolist()


def test_one_key_gives_many_answers(make_key):
    assert len({write(make_key(), seed, 20)[0] for seed in range(20)}) == 20


def test_a_survey_tells_marked_answers_from_others(make_key):
    answers = [write(make_key(), seed)[0] for seed in range(2)]
    own, other = (survey(Checker([make_key(seed)], helper=False), answers) for seed in (0, 1))
    assert (own.verdict, own.answers_found) == ("found", 2) and own.words_needed <= 45
    assert (other.verdict, other.answers_found, other.words_needed) == ("not_found", 0, None)
