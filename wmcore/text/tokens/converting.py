"""Reads the other files that tokenizers come in: GGUF, SentencePiece, tiktoken and Mistral's tekken.json."""

from base64 import b64decode
from json import loads
from pathlib import Path

from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers

from wmcore.text.tokens import building, spelling
from wmcore.text.tokens.building import Kind, Vocabulary
from wmcore.text.tokens.patterns import PATTERNS

_CL100K = 100256
"""The size of GPT-4's vocabulary, which Llama 3's extends."""


def from_gguf(path: Path) -> tuple[Tokenizer, int | None]:
    from wmcore.text.tokens import gguf_files

    return gguf_files.tokenizer_of(gguf_files.header_of(path))


def from_sentencepiece(path: Path) -> tuple[Tokenizer, int | None]:
    from sentencepiece import sentencepiece_model_pb2 as messages

    model = messages.ModelProto.FromString(path.read_bytes())  # type: ignore[attr-defined]
    tokens, scores = [piece.piece for piece in model.pieces], [piece.score for piece in model.pieces]
    rules, trainer = model.normalizer_spec, model.trainer_spec
    if trainer.model_type == trainer.BPE:
        vocabulary = Vocabulary(tokens, [piece.type for piece in model.pieces])
        tokenizer = building.by_character(
            vocabulary, vocabulary.merges_by(scores), leading_blank=rules.add_dummy_prefix
        )
        if not trainer.byte_fallback:
            tokenizer.model.unk_token, tokenizer.model.fuse_unk = trainer.unk_piece, True
    else:
        unigram = models.Unigram(
            list(zip(tokens, scores, strict=True)), trainer.unk_id, trainer.byte_fallback
        )
        tokenizer = building.with_blanks(Tokenizer(unigram), leading_blank=rules.add_dummy_prefix)
    steps: list[normalizers.Normalizer] = []
    if rules.precompiled_charsmap:
        steps.append(normalizers.Precompiled(rules.precompiled_charsmap))
    if rules.remove_extra_whitespaces:
        steps += [normalizers.Strip(), normalizers.Replace(Regex(" {2,}"), " ")]
    if steps:
        tokenizer.normalizer = normalizers.Sequence(steps)
    return tokenizer, None


def from_tiktoken(path: Path) -> tuple[Tokenizer, int | None]:
    """The file is a token and its rank on each line. How words are cut is left to the model's own code."""
    ranks = {
        int(rank): b64decode(token)
        for token, rank in map(bytes.split, path.read_bytes().strip().splitlines())
    }
    vocabulary = _ranked([], [ranks[rank] for rank in range(len(ranks))])
    family = vocabulary.family(is_byte_level=True)
    if not family and len(ranks) != _CL100K:
        raise ValueError(
            "a tiktoken file does not say how to cut words, and this vocabulary is not known here"
        )
    return _by_rank(vocabulary, PATTERNS[family.words if family else "llama-bpe"]), None


def from_tekken(path: Path) -> tuple[Tokenizer, int | None]:
    spec = loads(path.read_bytes())
    width, control = spec["config"]["default_vocab_size"], spec["config"]["default_num_special_tokens"]
    named = {entry["rank"]: entry["token_str"] for entry in spec.get("special_tokens") or []}
    vocabulary = _ranked(
        [named.get(rank, f"<SPECIAL_{rank}>") for rank in range(min(control, width, len(spec["vocab"])))],
        [b64decode(entry["token_bytes"]) for entry in spec["vocab"][: width - control]],
    )
    return _by_rank(vocabulary, [spec["config"]["pattern"]]), width


def from_vocabulary_and_merges(path: Path) -> tuple[Tokenizer, int | None]:
    """`path` is a vocab.json with a merges.txt beside it, as OPT and older models have."""
    tokenizer = Tokenizer(models.BPE.from_file(str(path), str(path.with_name("merges.txt"))))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    return tokenizer, None


def _ranked(control: list[str], ordinary: list[bytes]) -> Vocabulary:
    kinds = [Kind.CONTROL] * len(control) + [Kind.NORMAL] * len(ordinary)
    return Vocabulary([*control, *map(spelling.byte_level, ordinary)], kinds)


def _by_rank(vocabulary: Vocabulary, patterns: list[str] | tuple[str, ...]) -> Tokenizer:
    merges = vocabulary.merges_by(range(0, -len(vocabulary.tokens), -1))
    return building.byte_level(vocabulary, merges, patterns, whole_words=True)
