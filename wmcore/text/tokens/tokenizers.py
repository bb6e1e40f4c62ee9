"""Finding a tokenizer's files, on disk or on the Hugging Face Hub. Each is downloaded once."""

import json
import logging
import re
import shutil
import tempfile
from functools import lru_cache
from pathlib import Path

import tokenizers

from wmcore.errors import WmlensError
from wmcore.home import cache_dir
from wmcore.text.tokens.encoding import Tokenizer

HUB_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*", re.ASCII)
FILES = ("tokenizer.json", "vocab.json", "merges.txt", "config.json")
"""All that is read from a folder. The second and third stand in for the first in OPT's and older ones."""


def _cached(name: str) -> Path:
    return cache_dir() / "tokenizers" / name.replace("/", "--")


def is_at_hand(name: str) -> bool:
    """Whether `load` needs no download."""
    return Path(name).is_absolute() or _cached(name).is_dir()


def load(name: str) -> Tokenizer:
    """`name` is an absolute path, or a name on the hub."""
    if not is_at_hand(name):
        download(name)
    path = Path(name) if Path(name).is_absolute() else _cached(name)
    try:
        return _read(path, path.stat().st_mtime_ns)
    except Exception as error:  # The library raises nothing narrower.
        cure = "Name a tokenizer.json, a folder that holds one, or a model on the Hugging Face Hub."
        if path != Path(name):
            cure = f"Delete {path} to download it again."
        reason = getattr(error, "strerror", None) or error
        raise WmlensError(f"the tokenizer {name} cannot be read ({reason})", cure) from error


@lru_cache(maxsize=32)
def _read(path: Path, _changed: int) -> Tokenizer:
    if not path.is_dir():
        return Tokenizer(tokenizers.Tokenizer.from_file(str(path)), None)
    whole, vocab, merges, config = (path / name for name in FILES)
    if vocab.exists() and not whole.exists():
        engine = tokenizers.Tokenizer(tokenizers.models.BPE.from_file(str(vocab), str(merges)))
        engine.pre_tokenizer = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=False)
    else:
        engine = tokenizers.Tokenizer.from_file(str(whole))
    return Tokenizer(engine, model_width(config))


def model_width(config_file: Path) -> int | None:
    config = json.loads(config_file.read_bytes()) if config_file.exists() else {}
    width: int | None = config.get("text_config", config).get("vocab_size")
    return width


def download(name: str) -> None:
    import huggingface_hub as hub
    from huggingface_hub import errors
    from huggingface_hub.utils.tqdm import disable_progress_bars

    disable_progress_bars()
    hub.logging.set_verbosity(logging.ERROR)
    target = _cached(name)
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".") as scratch:
        draft = Path(scratch, "draft")
        draft.mkdir()

        def fetch(file: str) -> bool:
            path = hub.try_to_load_from_cache(name, file)
            if not isinstance(path, str):
                try:
                    # Offline, this fails at once, where a download tries again for half a minute.
                    hub.get_hf_file_metadata(hub.hf_hub_url(name, file))
                except errors.RemoteEntryNotFoundError:
                    return False
                path = hub.hf_hub_download(name, file, cache_dir=scratch)
            shutil.copyfile(path, draft / file)
            return True

        whole, vocab, merges, config = FILES
        try:
            complete = fetch(whole) or (fetch(vocab) and fetch(merges))
            fetch(config)
        except errors.GatedRepoError as error:
            cure = f"Accept its terms at https://huggingface.co/{name}, then run `hf auth login`."
            raise WmlensError(f"the tokenizer {name} is gated", cure) from error
        except Exception as error:  # The hub's errors and its HTTP client's share no base class.
            cure = "Check the name and the connection, or give the path of a tokenizer.json in the key."
            raise WmlensError(f"the tokenizer {name} could not be downloaded", cure) from error
        if not complete:
            cure = "Save the tokenizer with transformers' `save_pretrained`, and give that folder in the key."
            raise WmlensError(f"{name} has no tokenizer.json", cure)
        try:
            draft.rename(target)
        except OSError:
            if not target.is_dir():  # Otherwise another process got there first.
                raise
