"""A mark needs a choice of words, so neither a client nor a model's own defaults can take that away."""

import pytest

from wmcore.marking.sampling import Sampling
from wmserver.gateway.chat_request import ChatRequest, Floor

NARROW = {"temperature": 0.1, "top_k": 1, "top_p": 0.01, "min_p": 0.9}
FREE = {"temperature": 1.2, "top_k": 30, "top_p": 1.0, "min_p": 0.01}


def sampling(asked, defaults):
    request = ChatRequest(messages=[{"role": "user", "content": "Go."}], **asked)
    return Floor(0.8, 20, 0.95).sampling(request, defaults, most_candidates=40)


@pytest.mark.parametrize(("asked", "defaults"), [(NARROW, FREE), ({}, NARROW)])
def test_each_setting_is_raised_to_the_floor(asked, defaults):
    assert sampling(asked, defaults) == Sampling(0.8, 20, 0.95, 0.05)


def test_more_freedom_is_granted():
    assert sampling(FREE, NARROW) == Sampling(**FREE)
