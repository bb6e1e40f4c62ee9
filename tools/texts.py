"""Fetches the public sets of texts that tests and benchmarks read, with their keys and tokenizers: `make texts`.

The texts belong to their authors, so they go into a folder that git ignores.
"""

import argparse
import hashlib
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

from testkit.paths import FETCHED
from testkit.tokenizer_copies import copy_of
from tools.text_sets import MISTRAL_TOKENIZER, QWEN_TOKENIZER, SETS, Row, TextSet
from wmcore.text.tokens.converting import from_sentencepiece


def digest(rows: Iterable[Row]) -> str:
    """It leaves out the authors' scores, which they publish with more digits in some files than in others."""
    kept = [{field: value for field, value in row.items() if field != "published_z"} for row in rows]
    return hashlib.sha256(json.dumps(kept, sort_keys=True).encode()).hexdigest()[:16]


def _download(texts: TextSet, host: str) -> list[Row]:
    """Takes only the files that the set reads, and runs nothing from the repository."""
    with tempfile.TemporaryDirectory() as clone:

        def git(*arguments: str) -> bytes:
            command, env = ["git", "--git-dir", clone, *arguments], os.environ | {"GIT_TERMINAL_PROMPT": "0"}
            return subprocess.run(command, env=env, capture_output=True, check=True).stdout

        git("init", "--bare")
        git("remote", "add", "origin", f"{host}/{texts.repository}")
        git("fetch", "--quiet", "--depth=1", "--filter=blob:none", "origin", texts.commit)
        return list(texts.rows(lambda path: git("cat-file", "blob", f"{texts.commit}:{path}")))


def _qwen_tokenizer() -> str:
    """Qwen3's, without the four tokens that it added to Qwen2.5's."""
    tokenizer = json.loads(copy_of("qwen3.json").read_bytes())
    del tokenizer["added_tokens"][-4:]
    return json.dumps(tokenizer)


def _mistral_tokenizer() -> str:
    """With merges in the order of their ids. Unlike SentencePiece's order, that joins runs of spaces first."""
    tokenizer = json.loads(from_sentencepiece(copy_of("mistral-v1.model"))[0].to_str())
    model = tokenizer["model"]
    model["merges"].sort(key=lambda pair: model["vocab"]["".join(pair)])
    return json.dumps(tokenizer)


_TOKENIZERS = {QWEN_TOKENIZER: _qwen_tokenizer, MISTRAL_TOKENIZER: _mistral_tokenizer}


def _write(file: Path, text: str) -> None:
    draft = file.with_suffix(".part")
    draft.write_text(text, encoding="utf-8")
    draft.replace(file)


def _fetch(texts: TextSet, host: str, folder: Path) -> str:
    """The rows are written last, so a set whose rows are there is whole."""
    file = folder / f"{texts.name}.jsonl"
    if file.exists() and digest(map(json.loads, file.read_bytes().splitlines())) == texts.digest:
        return "already here"
    rows = _download(texts, host)
    if texts.key:
        if make := _TOKENIZERS.get(texts.key["tokenizer"]):
            _write(folder / texts.key["tokenizer"], make())
        _write(folder / f"{texts.name}.key.json", json.dumps({"name": texts.name, **texts.key}))
    _write(file, "".join(f"{json.dumps(row)}\n" for row in rows))
    if digest(rows) != texts.digest:
        return f"{len(rows)} rows, but NOT exactly those of docs/benchmarks.md, so its figures may differ"
    return f"{len(rows)} rows, the same as in docs/benchmarks.md"


def fetch(sets: Iterable[TextSet], host: str, folder: Path) -> list[str]:
    """A set that fails does not hold up the others. Returns the names of those that failed."""
    folder.mkdir(parents=True, exist_ok=True)
    failed = []
    for texts in sets:
        try:
            outcome = _fetch(texts, host, folder)
        except (subprocess.CalledProcessError, OSError, LookupError, ValueError) as error:
            said = getattr(error, "stderr", None)
            outcome = f"left out. {said.decode(errors='replace').strip() if said else repr(error)}"
            failed.append(texts.name)
        print(f"{texts.name} ({texts.repository} at {texts.commit[:7]}): {outcome}", flush=True)
    return failed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--host", default="https://github.com", help="the address of a mirror of GitHub")
    if failed := fetch(SETS, parser.parse_args().host, FETCHED):
        sys.exit(f"Not fetched: {', '.join(failed)}. Run this again to try only those.")
    print(f"The texts are in {FETCHED}.")


if __name__ == "__main__":
    main()
