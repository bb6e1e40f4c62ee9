import random

import pytest

from testkit import chat_servers
from wmcore.keys.generating import new_key


@pytest.fixture(scope="session")
def make_key():
    return lambda seed=0, tokenizer=None: new_key(
        "school", "vllm", tokenizer or chat_servers.hub_name("135M"), {}, random.Random(seed)
    )


@pytest.fixture(scope="session")
def key_file(make_key, tmp_path_factory):
    path = tmp_path_factory.mktemp("key") / "key.json"
    path.write_text(make_key().to_json(secret=True))
    return path
