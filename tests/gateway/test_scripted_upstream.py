"""What no small real model does on demand, with an upstream that answers as Ollama does from a table of chances."""

import json
import math
import random
from collections import Counter
from contextlib import asynccontextmanager
from dataclasses import replace

import openai
import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from testkit.nginx import free_port
from wmcore import WmlensError
from wmcore.text.tokens import tokenizers
from wmserver.gateway.app import Gateway
from wmserver.gateway.chat_request import Floor
from wmserver.gateway.connection import connect
from wmserver.gateway.run import Settings, prepare

END = "<|im_end|>"
TOOLS = [{"type": "function", "function": {"name": "look"}}]
pytestmark = pytest.mark.asyncio


class ScriptedOllama:
    def __init__(self, key):
        self.keys, self.logprobs, self.crash_after = [key], True, None
        self.own_message = {"role": "assistant", "content": "unmarked"}
        self.prompts = []
        self.say(" a")
        spellings = tokenizers.load(key.tokenizer).token_bytes
        self._tokens = [spelt.decode(errors="replace") for spelt in spellings]

    def say(self, *tokens):
        script = {"".join(tokens[:place]): {token: 1.0} for place, token in enumerate(tokens)}
        self.chances = lambda so_far: script.get(so_far, {END: 1.0})

    async def answer(self, request):
        body = await request.json() if request.can_read_body else {}
        if request.path == "/api/generate":
            return web.Response(text="".join(json.dumps(line) + "\n" for line in self.generate(body)))
        if request.path == "/api/show":
            info = {
                "tokenizer.ggml.tokens": self._tokens,
                "tokenizer.ggml.eos_token_id": 2,
                "tokenizer.ggml.pre": "default",
            }
            return web.json_response({"model_info": info, "capabilities": ["completion", "thinking"]})
        replies = {
            "/api/version": {"version": "0.24.0"},
            "/api/tags": {"models": [{"name": "m", "digest": "0"}]},
            "/v1/chat/completions": {
                "choices": [{"message": self.own_message}],
                "_debug_info": {"rendered_template": "Q:"},
            },
        }
        return web.json_response(
            replies.get(request.path, {}), status=200 if request.path in replies else 404
        )

    def generate(self, body):
        so_far, options, reason = body["prompt"].removeprefix("Q:"), body["options"], "length"
        self.prompts.append(so_far)
        coins = random.Random(options["seed"] if options["seed"] >= 0 else len(self.prompts))
        for _ in range(options["num_predict"]):
            if so_far == self.crash_after:
                yield {"error": "the runner stopped"}
            chances = self.chances(so_far)
            token = (
                coins.choices(list(chances), chances.values())[0]
                if options["temperature"]
                else next(iter(chances))
            )
            if token == END:
                reason = "stop"
                break
            shown = {text: text.replace("語", "\ufffd") for text in chances}
            top = [{"token": shown[text], "logprob": math.log(chance)} for text, chance in chances.items()]
            yield {
                "response": token,
                "logprobs": [{"token": shown[token], "top_logprobs": top}] * self.logprobs,
            }
            so_far += token
        yield {"done": True, "done_reason": reason, "prompt_eval_count": 2}


@pytest.fixture
def upstream(make_key):
    return ScriptedOllama(make_key())


@asynccontextmanager
async def serving(upstream, api_key="", refuse_unmarked=False):
    app = web.Application()
    app.router.add_route("*", "/{path:.*}", upstream.answer)
    async with TestServer(app) as server, connect(str(server.make_url("/v1")), "") as connection:
        marker, _ = await prepare(
            connection, lambda: upstream.keys[-1], Settings("", "", 0, Floor(0.8, 20, 1))
        )
        gateway = Gateway(marker, api_key, refuse_unmarked, lambda _: None)
        async with (
            TestServer(gateway.app()) as front,
            openai.AsyncOpenAI(base_url=str(front.make_url("/v1")), api_key="right", max_retries=0) as client,
        ):

            async def ask(messages=({"role": "user", "content": "Go."},), **fields):
                return await client.chat.completions.create(model="m", messages=messages, **fields)

            yield ask, gateway


@pytest.mark.parametrize(
    "chances",
    [
        {" a": 0.5, END: 0.3, " the": 0.2},
        {END: 0.5, " a": 0.35, " the": 0.15},
        {" a": 0.45, "語": 0.35, " the": 0.2},
    ],
)
async def test_every_token_keeps_its_chance_and_the_key_chooses_among_the_plain_ones(upstream, chances):
    """Each context has its own share of the key, so many contexts stand for many keys."""
    contexts, seen = 300, []
    async with serving(upstream) as (ask, _):
        upstream.chances = lambda _: chances
        for seed, context in enumerate([*range(contexts), *[0] * 20]):
            begun = [{"role": "assistant", "content": f"{'An answer has begun. ' * 4}{context:04}"}]
            seen.append((await ask(begun, max_tokens=1, seed=seed)).choices[0].message.content or END)
    for token, count in ((token, Counter(seen[:contexts])[token]) for token in chances):
        assert abs(count - contexts * chances[token]) < 3.5 * math.sqrt(contexts / 4), token
    assert len(set(seen[contexts:]) & {" a", " the"}) == 1


async def test_ollama_is_never_given_text_that_it_would_misread(upstream):
    """Two line ends at the end of a prompt, or a contraction if its import of the model went wrong."""
    async with serving(upstream) as (ask, _):
        script = {"": {" one": 1}, " one": {"'s": 1}, " one's": {"\n": 1}, " one's\n": {" a": 0.5, "\n": 0.5}}
        script[" one's\n\n"] = {"The": 1}
        upstream.chances = lambda so_far: script.get(so_far.replace("’", "'"), {END: 1})
        texts = {(await ask(seed=seed)).choices[0].message.content for seed in range(6)}
    assert texts == {" one's\n a", " one's\n\nThe"}
    assert not any(prompt.endswith("\n\n") or "'" in prompt for prompt in upstream.prompts)


async def test_thinking_and_a_call_of_a_tool(upstream):
    async with serving(upstream) as (ask, gateway):
        upstream.say(
            "<think>",
            "Well",
            "</think>",
            "\n",
            "Wait",
            "<tool_call>",
            '{"name": "look", "arguments": {"at": 1}}',
        )
        choice = (await ask(tools=TOOLS)).choices[0]
        (call,) = choice.message.tool_calls
        assert (choice.message.reasoning, choice.message.content, choice.finish_reason) == (
            "Well",
            "Wait",
            "tool_calls",
        )
        assert (call.function.name, json.loads(call.function.arguments)) == ("look", {"at": 1})
        upstream.say("<function=look>", "</function>")
        upstream.own_message |= {"tool_calls": [{"function": {"name": "look", "arguments": "{}"}}]}
        deltas = [chunk.choices[0].delta async for chunk in await ask(tools=TOOLS, stream=True)]
        assert deltas[0].tool_calls[0].function.name == "look" and not any(delta.content for delta in deltas)
        assert gateway.unmarked["tool_calls"] == 2


@pytest.mark.parametrize(
    "fields",
    [
        {"tools": TOOLS},
        {"tools": TOOLS, "tool_choice": "required"},
        {"response_format": {"type": "json_schema", "json_schema": {"name": "none"}}},
    ],
)
async def test_what_ollama_would_answer_in_prose_is_marked(upstream, fields):
    async with serving(upstream) as (ask, gateway):
        assert (await ask(**fields)).choices[0].message.content == " a"
        assert gateway.counts["marked"] == 1


async def test_an_upstream_without_candidates_is_never_taken_for_marked(upstream):
    async with serving(upstream) as (ask, _):
        upstream.logprobs = False
        with pytest.raises(openai.InternalServerError, match="no log-probabilities"):
            await ask()
    with pytest.raises(WmlensError, match="no log-probabilities"):
        await serving(upstream).__aenter__()


async def test_a_model_whose_thinking_cannot_be_read_is_refused(upstream):
    upstream.own_message["reasoning"] = "Hm"
    with pytest.raises(WmlensError, match="cannot tell the thinking"):
        await serving(upstream).__aenter__()


async def test_a_crash_in_the_middle_is_an_error_and_not_a_short_answer(upstream):
    async with serving(upstream) as (ask, gateway):
        upstream.say(" a", " the", " a")
        upstream.crash_after = " a the"
        with pytest.raises(openai.APIError, match="the runner stopped"):
            [chunk async for chunk in await ask(stream=True)]
        with pytest.raises(openai.InternalServerError, match="the runner stopped"):
            await ask()
        assert gateway.counts == {"marked": 0, "failed": 2, "hung_up": 0}


async def test_a_retired_key_marks_no_more(upstream):
    async with serving(upstream) as (ask, _):
        upstream.keys.append(replace(upstream.keys[0], retired="2026-07-01"))
        with pytest.raises(openai.InternalServerError, match="retired"):
            await ask()
    with pytest.raises(WmlensError, match="retired"):
        await serving(upstream).__aenter__()


@pytest.mark.parametrize(
    ("fields", "status"),
    [
        ({"extra_headers": {"Authorization": "Bearer wrong"}}, 401),
        ({"extra_headers": {"Origin": "https://page.test"}}, 403),
        ({"messages": []}, 400),
        ({"temperature": "NaN"}, 400),
        ({"response_format": {"type": "json_object"}}, 400),
    ],
)
async def test_refusals(upstream, fields, status):
    async with serving(upstream, api_key="right", refuse_unmarked=True) as (ask, _):
        assert await ask()
        with pytest.raises(openai.APIStatusError) as caught:
            await ask(**fields)
        assert caught.value.status_code == status and caught.value.body["message"]


async def test_it_says_so_when_nothing_listens(wmlens, key_file):
    result = wmlens("gateway", "--key", key_file, "--upstream", f"http://127.0.0.1:{free_port()}")
    assert result.returncode == 2 and "nothing answers" in result.stderr
