"""Making a helper from a causal language model's published files. It needs neither torch nor transformers."""

import itertools
import shutil
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path

import numpy as np
import tokenizers

from wmcore.arrays import Array
from wmcore.helper.agreement import verify
from wmcore.helper.export import architectures
from wmcore.helper.export.checkpoint import CannotExport, Checkpoint
from wmcore.helper.export.graph import Graph
from wmcore.helper.export.original import Original
from wmcore.helper.manifest import (
    BLOCK,
    CONTENTS,
    FORMAT,
    GRAPH,
    MANIFEST,
    TOKENIZER,
    WEIGHTS,
    Agreement,
    Manifest,
    Probe,
    digest,
)
from wmcore.helper.model import Helper
from wmcore.helper.reading import summarise

_PASSES = 3
"""Through the model's layers: to choose the start token, to calibrate, and to write the graph."""
_TRIAL_TOKENS = 32


def export(model: Checkpoint, folder: Path, progress: Callable[[float], None] = lambda _: None) -> None:
    """Fill an empty folder. Raises if the result disagrees with the original. `progress` hears the share done."""
    architectures.check_supported(model)
    depth, done = model.config.get("num_hidden_layers") or model.config.get("n_layer", 1), itertools.count()

    def tick() -> None:
        progress(next(done) / (_PASSES * depth))

    tokenizer = _tokenizer(model)
    calibration, unseen = (
        tokenizer.encode((files(__name__) / name).read_text(encoding="utf-8"), add_special_tokens=False).ids
        for name in ("calibration.txt", "probe.txt")
    )
    start, unseen = _start_token(model, tokenizer, calibration[:_TRIAL_TOKENS], tick), unseen[:BLOCK]
    blocks = [[start, *calibration[at : at + BLOCK - 1]] for at in range(0, len(calibration), BLOCK - 1)]
    original = Original([*blocks, [start, *unseen[:-1]]], len(blocks), tick)
    logs, entropies = summarise(np.array(unseen), _run(model, original)[-1])[:2]

    with (folder / WEIGHTS).open("wb") as weights:
        graph = Graph(weights, original.seen, start, tick)
        architectures.logits(model, graph)
    graph.save(folder / GRAPH)
    shutil.copyfile(model.tokenizer_file(), folder / TOKENIZER)
    manifest = Manifest(
        format=FORMAT,
        model=model.name,
        start_token=start,
        sha256={file: digest(folder / file) for file in CONTENTS},
        agreement=Agreement(log_probability_error=0, entropy_error=0, correlation=0),
        probe=Probe(ids=unseen, log_probabilities=logs.tolist(), entropies=entropies.tolist()),
    )
    # The helper opens only a folder with a manifest, so the agreement is filled in afterwards.
    (folder / MANIFEST).write_text(manifest.model_dump_json(), encoding="utf-8")
    manifest.agreement = verify(Helper(folder), manifest.probe)
    (folder / MANIFEST).write_text(manifest.model_dump_json(), encoding="utf-8")


def _tokenizer(model: Checkpoint) -> tokenizers.Tokenizer:
    file = model.tokenizer_file()
    try:
        tokenizer = tokenizers.Tokenizer.from_file(str(file))
    except Exception as error:  # The library raises nothing narrower.
        raise CannotExport(model.name, f"{file.name} is damaged", "Download it again.") from error
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return tokenizer


def _run(model: Checkpoint, original: Original) -> list[Array]:
    return original.by_text(architectures.logits(model, original))


def _start_token(
    model: Checkpoint, tokenizer: tokenizers.Tokenizer, ids: list[int], tick: Callable[[], None]
) -> int:
    """The special token after which plain text is likeliest. A chat model's own start token expects a role."""
    named = [*map(tokenizer.token_to_id, model.special_tokens()), model.config.get("bos_token_id")]
    candidates = [token for token in dict.fromkeys(named) if token is not None] or [ids[-1]]
    answers = _run(model, Original([[token, *ids[:-1]] for token in candidates], 0, tick))
    likelihoods = [summarise(np.array(ids), logits).log_probabilities.sum() for logits in answers]
    return int(candidates[np.argmax(likelihoods)])
