"""The gateway, through OpenAI's own client, in front of real Ollama and real llama-server."""

import json
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass

import openai
import pytest

from testkit import chat_servers
from wmcore import Checker

MODEL = "tutor"
ESSAY = "Write a long essay on why people keep gardens."
# One thread, since threads that wait for each other are very slow on a busy machine.
TUTOR = "FROM smollm2:135m\nPARAMETER num_thread 1\nPARAMETER num_ctx 256\n"
THINKING = """{{ range .Messages }}<|im_start|>{{ .Role }}
{{ if .Thinking }}<think>{{ .Thinking }}</think>{{ end }}{{ .Content }}<|im_end|>
{{ end }}<|im_start|>assistant
<think>"""


@dataclass
class Servers:
    kind: str
    upstream: str
    gateway: str

    def ask(self, prompt=ESSAY, *, url=None, begun=None, model=MODEL, **fields):
        messages = [{"role": "user", "content": prompt}] + [{"role": "assistant", "content": begun}] * bool(
            begun
        )
        client = openai.OpenAI(base_url=f"{url or self.gateway}/v1", api_key="none", max_retries=0)
        return client.chat.completions.create(model=model, messages=messages, **fields)

    def text(self, *arguments, **fields):
        return self.ask(*arguments, **fields).choices[0].message.content

    def counts(self):
        with urllib.request.urlopen(f"{self.gateway}/status") as reply:
            return json.load(reply)


@pytest.fixture(scope="module", params=["ollama", "llama-server"])
def servers(request, key_file):
    chat_servers.gguf("135M")
    with ExitStack() as stack:
        if request.param == "ollama":
            upstream = stack.enter_context(
                chat_servers.ollama(chat_servers.copy_of_models("135M", key_file.parent))
            )
            chat_servers.create(upstream, MODEL, TUTOR)
        else:
            options = ("--threads", 1, "--ctx-size", 256, "--alias", MODEL)
            upstream = stack.enter_context(chat_servers.llama_server("135M", *options))
        yield Servers(request.param, upstream, stack.enter_context(chat_servers.gateway(key_file, upstream)))


def test_no_setting_switches_the_mark_off(servers, make_key):
    cold = {"temperature": 0, "top_p": 0.01, "seed": 3, "logprobs": True, "top_logprobs": 5}
    more = {"top_k": 1, "min_p": 1, "n_probs": 5, "samplers": [], "typical_p": 0.01, "options": {"top_k": 1}}
    reply = servers.ask(max_tokens=130, response_format={"type": "text"}, extra_body=more, **cold)
    text = reply.choices[0].message.content
    assert reply.choices[0].logprobs is None and "prob" not in reply.model_dump_json(
        exclude_none=True
    ).replace(text, "")
    assert Checker([make_key()], helper=False).check(text).verdict == "found"
    assert Checker([make_key(1)], helper=False).check(text).verdict != "found"


def test_a_stream_has_the_same_words_and_usage_as_a_whole_reply(servers):
    # This also fills the server's cache, with which its sums come out a little different.
    own = servers.ask(max_tokens=8, temperature=0, url=servers.upstream).usage
    whole = servers.ask(max_tokens=8, seed=1)
    chunks = list(servers.ask(max_tokens=8, seed=1, stream=True, stream_options={"include_usage": True}))
    assert (
        "".join(chunk.choices[0].delta.content or "" for chunk in chunks[:-1])
        == whole.choices[0].message.content
    )
    assert chunks[0].choices[0].delta.role == "assistant" and len(chunks) > 4
    assert chunks[-2].choices[0].finish_reason == whole.choices[0].finish_reason == "length"
    assert chunks[-1].usage == whole.usage
    assert (whole.usage.prompt_tokens, whole.usage.completion_tokens) == (
        own.prompt_tokens,
        own.completion_tokens,
    )


def test_a_stop_word_ends_the_answer_even_across_tokens(servers):
    text = servers.text(max_tokens=10, seed=1)
    place = text.index(" ", 8) - 1
    choice = servers.ask(max_tokens=10, seed=1, stop=["never said", text[place : place + 3]]).choices[0]
    assert (choice.message.content, choice.finish_reason) == (
        text[: text.index(text[place : place + 3])],
        "stop",
    )


def test_the_model_can_end_its_answer(servers):
    choices = servers.ask("hi", begun="Hello! How can I help you today", max_tokens=4, n=4, seed=0).choices
    assert [choice.index for choice in choices] == [0, 1, 2, 3]
    assert ("?", "stop") in [(choice.message.content[-1:], choice.finish_reason) for choice in choices]
    assert not any("<|" in choice.message.content for choice in choices)


def test_characters_of_several_tokens_come_whole(servers):
    text = servers.text("日本語で書いてください。", begun="日本語の文章です。今日は、", max_tokens=12, seed=0)
    assert "\ufffd" not in text and any(ord(character) > 0x3000 for character in text[-6:])


def test_users_at_once_get_their_own_answers(servers):
    def repeat(word):
        return servers.text("Repeat.", begun=" ".join([word] * 16), max_tokens=3, seed=0)

    words = ["river", "apple", "stone"]
    with ThreadPoolExecutor() as pool:
        for word, text in zip(words, pool.map(repeat, words), strict=True):
            assert [each for each in words if each in text] == [word]


def test_asking_again_gives_another_answer(servers):
    assert len({servers.text("Invent a strange story.", max_tokens=8, temperature=0) for _ in range(4)}) > 1


def test_a_client_that_hangs_up_frees_the_server(servers):
    before = servers.counts()
    with servers.ask(stream=True, seed=3) as stream:
        next(iter(stream))
    assert servers.text(max_tokens=1)
    after = servers.counts()
    assert (after["hung_up"], after["marked"]) == (before["hung_up"] + 1, before["marked"] + 1)


def test_forced_json_works_and_is_counted(servers):
    schema = {"type": "object", "properties": {"yes": {"type": "boolean"}}, "required": ["yes"]}
    wanted = {
        "type": "json_schema",
        "json_schema": {"name": "vote", "schema": schema | {"additionalProperties": False}},
    }
    choice = servers.ask(
        "Vote, in JSON.", response_format=wanted, temperature=0, logprobs=True, max_tokens=30
    ).choices[0]
    assert list(json.loads(choice.message.content)) == ["yes"] and choice.logprobs is None
    assert servers.counts()["unmarked"] == {"forced_json": 1, "tool_calls": 0}


@pytest.mark.parametrize("stream", [False, True])
def test_the_upstreams_errors_come_through(servers, stream):
    errors = []
    for url in (servers.upstream, servers.gateway):
        with pytest.raises(openai.APIStatusError) as caught:
            servers.ask([{"type": "smell"}], url=url, stream=stream)
        errors.append((caught.value.status_code, caught.value.body))
    assert errors[0] == errors[1]


def test_a_full_context_ends_as_it_does_without_the_gateway(servers):
    """llama-server stops there. Ollama forgets the start, and goes on."""
    prompt = "Go on counting: " + "one two three four " * 58
    own, marked = (servers.ask(prompt, url=url, max_tokens=16, seed=0) for url in (servers.upstream, None))
    assert marked.choices[0].finish_reason == own.choices[0].finish_reason == "length"
    assert marked.usage.completion_tokens == own.usage.completion_tokens


def test_models_are_listed_and_thinking_is_kept_apart(servers):
    listed = openai.OpenAI(base_url=f"{servers.gateway}/v1", api_key="none").models.list()
    assert MODEL in [model.id.removesuffix(":latest") for model in listed]
    if servers.kind == "ollama":
        chat_servers.create(servers.upstream, "thinker", f'{TUTOR}TEMPLATE """{THINKING}"""')
        for url in (servers.upstream, servers.gateway):
            message = servers.ask(model="thinker", url=url, max_tokens=5, seed=0).choices[0].message
            assert message.reasoning and not message.content
        with pytest.raises(openai.NotFoundError, match="absent"):
            servers.ask(model="absent")


def test_it_refuses_to_start_with_a_key_for_another_model(servers, wmlens, make_key, tmp_path):
    (tmp_path / "key.json").write_text(make_key(tokenizer="openai-community/gpt2").to_json(secret=True))
    result = wmlens("gateway", "--key", tmp_path / "key.json", "--upstream", servers.upstream, "--port", 0)
    assert result.returncode == 2 and "uses the key's tokenizer" in result.stderr
