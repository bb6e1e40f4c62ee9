"""Every kind of tokenizer file, and every family, against the library that its makers use."""

import json
import shutil
import threading
import unicodedata
from base64 import b64decode
from http.server import BaseHTTPRequestHandler, HTTPServer

import gguf
import pytest
import sentencepiece
import tiktoken
import tokenizers as library
from hypothesis import given
from hypothesis import strategies as st

from testkit.corpora import rows
from testkit.paths import TOKENIZERS
from testkit.tokenizer_copies import OF_FAMILY, copy_of
from wmcore import Checker, WmlensError
from wmcore.keys import catalogue
from wmcore.text.tokens import gguf_files, hub, sources, tokenizers
from wmcore.text.tokens.engines import TableEngine
from wmcore.text.tokens.families import FAMILIES
from wmcore.text.tokens.locating import locate_tokenizer
from wmcore.text.tokens.patterns import PATTERNS

GPT2, SMOL = "openai-community/gpt2", "HuggingFaceTB/SmolLM2-135M-Instruct"
ODD = "I'LL pay 1234567 ١٢٣ naïve camelCase/paths\r\n\n\n\tdef f():\n        return  “図書館は町の宝です” 🙂𝒳 \u00a0 "


@pytest.fixture(scope="module")
def text(essay):
    return essay[0] + ODD


def ids(path, text):
    return tokenizers.load(str(path)).encode(text).ids.tolist()


def downloaded(name):
    tokenizers.load(name)
    return TOKENIZERS / name.replace("/", "--")


@pytest.mark.parametrize("family", FAMILIES, ids=lambda family: family.family)
def test_each_family_is_known_and_its_tables_encode_as_the_library_does(family, text):
    path = copy_of(OF_FAMILY[family.family]) if family.family in OF_FAMILY else downloaded(family.tokenizer)
    ours = tokenizers.load(str(path))
    assert ours.family == family
    assert isinstance(ours._engine, TableEngine)
    assert set(ours.widths) & set(family.widths)
    theirs = library.Tokenizer.from_file(str(sources.source_at(path).tokenizer_json))
    added = "".join(f"a {token.content} " for token in [*theirs.get_added_tokens_decoder().values()][:9])
    samples = [text, added, "", " ", unicodedata.normalize("NFD", text)]
    expected = theirs.encode_batch(samples, add_special_tokens=False)
    assert [ours.encode(sample).ids.tolist() for sample in samples] == [each.ids for each in expected]
    assert ours.encode_each(samples) == [each.ids for each in expected]
    assert b"".join(ours.token_bytes[id] for id in expected[0].ids).decode().strip(" ") == text.strip(" ")
    if family.family != "OPT":  # There, the library leaves a token's blanks out of its bounds.
        assert list(map(tuple, ours.encode(text).bounds.tolist())) == expected[0].offsets


@pytest.fixture(scope="module")
def pairs():
    files = [
        downloaded(GPT2) / "tokenizer.json",
        sources.source_at(copy_of("mistral-v1.model")).tokenizer_json,
    ]
    return [(tokenizers.load(str(file)), library.Tokenizer.from_file(str(file))) for file in files]


@given(st.text(st.sampled_from(" \n\taeso'1é▁<>图🙂\u0301\u2028\x1c\x85"), max_size=60))
def test_the_tables_encode_any_text_as_the_library_does(pairs, sample):
    for ours, theirs in pairs:
        assert ours.encode(sample).ids.tolist() == theirs.encode(sample, add_special_tokens=False).ids


def test_the_older_spelling_of_sentencepieces_rules_that_phi_3_has(text, tmp_path):
    spec = json.loads(sources.source_at(copy_of("phi-3.gguf")).tokenizer_json.read_bytes())
    steps = [
        {"type": "Prepend", "prepend": "▁"},
        {"type": "Replace", "pattern": {"String": " "}, "content": "▁"},
    ]
    spec |= {"normalizer": {"type": "Sequence", "normalizers": steps}, "pre_tokenizer": None}
    spec["added_tokens"] = [token | {"rstrip": True} for token in spec["added_tokens"]]
    (file := tmp_path / "tokenizer.json").write_text(json.dumps(spec))
    text = f" {text}<|end|> \n<|user|>  Hello</s>"
    assert isinstance(tokenizers.load(str(file))._engine, TableEngine)
    assert ids(file, text) == library.Tokenizer.from_file(str(file)).encode(text).ids


def test_composed_characters_keep_their_place_in_the_text():
    text = unicodedata.normalize("NFD", "café é then")
    tokens = tokenizers.load(str(copy_of("qwen3.json"))).encode(text)
    assert text[slice(*tokens.bounds[-1])] == " then"


@pytest.mark.parametrize("name", ["mistral-v1.model", "mistral-v3.model"])
def test_sentencepiece_files(name, text):
    assert ids(copy_of(name), text) == sentencepiece.SentencePieceProcessor(str(copy_of(name))).encode(text)


@pytest.mark.parametrize("kind", ["unigram", "bpe"])
def test_sentencepiece_files_that_normalise_and_have_no_byte_tokens(kind, essay, tmp_path):
    with (tmp_path / "tokenizer.model").open("wb") as file:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(essay[0].split(". ")),
            model_writer=file,
            vocab_size=200,
            model_type=kind,
            minloglevel=2,
        )
    text = "The  ﬁrst public 図書館 libraries offer books."
    assert ids(tmp_path, text) == sentencepiece.SentencePieceProcessor(
        str(tmp_path / "tokenizer.model")
    ).encode(text)


@pytest.mark.parametrize(("name", "words"), [("llama4.tiktoken", "llama4"), ("qwen3.5.tiktoken", "qwen35")])
def test_tiktoken_files(name, words, text):
    ranks = {
        b64decode(token): int(rank) for token, rank in map(str.split, copy_of(name).read_text().splitlines())
    }
    theirs = tiktoken.Encoding(name, pat_str=PATTERNS[words][0], mergeable_ranks=ranks, special_tokens={})
    assert ids(copy_of(name), text) == theirs.encode(text)


def test_tekken(text):
    spec = json.loads(copy_of("tekken.json").read_bytes())
    ranks = {b64decode(entry["token_bytes"]): entry["rank"] for entry in spec["vocab"][: 131072 - 1000]}
    theirs = tiktoken.Encoding(
        "t", pat_str=spec["config"]["pattern"], mergeable_ranks=ranks, special_tokens={}
    )
    assert ids(copy_of("tekken.json"), text) == [rank + 1000 for rank in theirs.encode(text)]


@pytest.mark.parametrize("name", ["llama-spm", "gemma-4", "llama-bpe"])
def test_gguf_files_give_the_ids_of_llama_cpps_own_tests(name):
    texts = copy_of(f"{name}.gguf.inp").read_bytes().decode().split("\n__ggml_vocab_test__\n")
    answers = copy_of(f"{name}.gguf.out").read_text().split("\n")
    # SentencePiece puts a blank before a text that starts with one, where the hub's tokenizers do not.
    cases = [case for case in zip(texts, answers, strict=False) if name != "llama-spm" or case[0][:1] != " "]
    assert len(cases) > 20
    for text, answer in cases:
        assert ids(copy_of(f"{name}.gguf"), text) == list(map(int, answer.split()))


@pytest.mark.parametrize(
    ("one", "other"),
    [("llama-spm.gguf", "phi-3.gguf"), ("gemma-4.gguf", "gemma3.json"), ("llama-bpe.gguf", "llama3.json")],
)
def test_the_members_of_a_family_encode_alike(one, other, text):
    assert ids(copy_of(one), text) == ids(copy_of(other), text)


@pytest.fixture(scope="module")
def ollama_folder(tmp_path_factory):
    """SmolLM2's tokenizer as `ollama create` writes it, which does not say how words are cut."""
    folder = tmp_path_factory.mktemp("ollama")
    model = json.loads((downloaded(SMOL) / "tokenizer.json").read_bytes())["model"]
    (folder / "blobs").mkdir()
    writer = gguf.GGUFWriter(folder / "blobs/sha256-00", "llama")
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("default")
    writer.add_token_list(
        [*sorted(model["vocab"], key=model["vocab"].get), *(f"[PAD{49152 + n}]" for n in range(64))]
    )
    writer.add_token_types([3] * 17 + [1] * (49152 - 17) + [4] * 64)
    writer.add_token_merges(model["merges"])
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.close()
    (manifests := folder / "manifests/registry.ollama.ai/library/Tutor").mkdir(parents=True)
    layer = {"mediaType": "application/vnd.ollama.image.model", "digest": "sha256:00"}
    (manifests / "latest").write_text(json.dumps({"layers": [layer]}))
    return folder


@pytest.mark.parametrize("name", ["ollama:tutor", "tutor:latest", "Tutor"])
def test_a_model_in_ollamas_folder(name, ollama_folder, text, monkeypatch):
    monkeypatch.setenv("OLLAMA_MODELS", str(ollama_folder))
    monkeypatch.setattr("wmcore.text.tokens.ollama._from_server", None)
    path = locate_tokenizer(name, None)
    assert ids(path, text) == ids(SMOL, text)
    assert tokenizers.load(path).widths == [49216, 49152]


def test_a_model_on_ollamas_server(ollama_folder, tmp_path, text, monkeypatch):
    class Ollama(BaseHTTPRequestHandler):
        def do_POST(self):
            asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(200 if asked == {"model": "tutor:1b", "verbose": True} else 404)
            self.end_headers()
            if asked["model"] == "tutor:1b":
                header = gguf_files.header_of(ollama_folder / "blobs/sha256-00")
                self.wfile.write(json.dumps({"model_info": header}).encode())

    with HTTPServer(("127.0.0.1", 0), Ollama) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("OLLAMA_MODELS", str(tmp_path))
        monkeypatch.setenv("OLLAMA_HOST", f"0.0.0.0:{server.server_port}")
        assert ids(locate_tokenizer("tutor:1b", None), text) == ids(SMOL, text)
        with pytest.raises(WmlensError, match="has no model 'other'"):
            locate_tokenizer("ollama:other", None)
        server.shutdown()


@pytest.mark.parametrize(
    "name", ["llama-spm.gguf", "mistral-v1.model", "llama4.tiktoken", "tekken.json", "qwen3.json"]
)
def test_a_file_that_is_cut_short_is_an_error(name, tmp_path):
    (tmp_path / name).write_bytes(copy_of(name).read_bytes()[:100_001])
    with pytest.raises(WmlensError, match="cannot be read"):
        tokenizers.load(str(tmp_path / name))


@pytest.mark.parametrize(
    ("config", "widths"),
    [
        ('{"vocab_size": 152064}', [152064, 151669]),
        ('{"text_config": {"vocab_size": 151936}}', [151936, 151669]),
        ('{"vocab_size": 32000}', [151936, 152064, 151669, 151680]),
        ("[not a model's", [151936, 152064, 151669, 151680]),
    ],
)
def test_the_width_comes_from_beside_the_file_or_else_from_the_family(config, widths, tmp_path):
    shutil.copy(copy_of("qwen3.json"), tmp_path / "tokenizer.json")
    (tmp_path / "config.json").write_text(config)
    assert tokenizers.load(str(tmp_path / "tokenizer.json")).widths == widths


def test_a_folder_of_several_models_is_not_guessed_at(tmp_path):
    for name in ("mmproj-a.gguf", "a-00002-of-00002.gguf", "a-00001-of-00002.gguf"):
        (tmp_path / name).touch()
    assert sources.file_in(tmp_path).name == "a-00001-of-00002.gguf"
    (tmp_path / "b.gguf").touch()
    with pytest.raises(WmlensError, match="several"):
        tokenizers.load(str(tmp_path))


def test_damaged_tables_are_made_again(tmp_path, text, monkeypatch):
    file, expected = shutil.copy(downloaded(GPT2) / "tokenizer.json", tmp_path), ids(GPT2, text)
    monkeypatch.setenv("WMLENS_HOME", str(tmp_path))
    ids(file, text)
    next(tmp_path.rglob("table.npy")).rename(tmp_path / "held")
    assert ids(shutil.copy(file, tmp_path / "again.json"), text) == expected


@pytest.mark.parametrize("open_copy", ["llama3.json", "qwen3.json"])
def test_a_gated_tokenizer_comes_from_its_makers_open_model_if_the_vocabulary_is_the_same(
    open_copy, tmp_path, monkeypatch
):
    family = next(family for family in FAMILIES if family.family == "Llama 3")

    def download(name, folder):
        if name != family.open_copy:
            raise hub.Gated(name)
        shutil.copy(copy_of(open_copy), folder / "tokenizer.json")

    monkeypatch.setenv("WMLENS_HOME", str(tmp_path))
    monkeypatch.setattr(hub, "download", download)
    if open_copy == "llama3.json":
        assert tokenizers.load(family.tokenizer).family == family
    else:
        with pytest.raises(WmlensError, match=r"gated.*HF_TOKEN"):
            tokenizers.load(family.tokenizer)


def test_a_macs_chat_answers_are_found_with_no_key(real, tmp_path, monkeypatch):
    monkeypatch.setenv("WMLENS_HOME", str(tmp_path))
    assert tokenizers.supply(str(real / "qwen2.5-tokenizer.json")) == "Qwen2.5 and 3"
    # This family has about a tenth of the whole catalogue's keys, and so of its budget.
    checker = Checker([], catalogue=catalogue.load()[0], helper=False, false_alarm=1e-6)
    answers = [row for row in rows("qwen-chat") if row["set"] == "long" and row["watermarked"]][:3]
    for row in answers:
        assert {span.key for span in checker.check(row["text"]).spans} == {
            "SynthID default (Qwen2.5 and 3, CPU)"
        }
    assert answers
    assert (
        checker.check(next(row for row in rows("qwen-chat") if not row["watermarked"])["text"]).verdict
        != "found"
    )
