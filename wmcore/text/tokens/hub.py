"""Downloads a tokenizer's files from the Hugging Face Hub."""

import logging
import shutil
from pathlib import Path

import huggingface_hub as hub
from huggingface_hub import errors
from huggingface_hub.utils.tqdm import disable_progress_bars

from wmcore.errors import WmlensError
from wmcore.text.tokens.sources import CONFIG, IN_A_FOLDER


class Gated(WmlensError):
    def __init__(self, name: str) -> None:
        cure = (
            f"Accept its terms at https://huggingface.co/{name}, and set the environment variable HF_TOKEN to a"
            " token from https://huggingface.co/settings/tokens. Or give the tokenizer from a copy of the model"
            " that you have: its folder, a GGUF file, or ollama:NAME."
        )
        super().__init__(f"the tokenizer {name} is gated", cure)


def download(name: str, folder: Path) -> None:
    """`folder` is empty, and its parent is scratch space."""
    disable_progress_bars()
    hub.logging.set_verbosity(logging.ERROR)

    def fetch(file: str) -> bool:
        path = hub.try_to_load_from_cache(name, file)
        if not isinstance(path, str):
            try:
                # Offline, this fails at once, where a download tries again for half a minute.
                hub.get_hf_file_metadata(hub.hf_hub_url(name, file))
            except errors.RemoteEntryNotFoundError:
                return False
            path = hub.hf_hub_download(name, file, cache_dir=folder.parent)
        shutil.copyfile(path, folder / file)
        return True

    try:
        got = next((file for file in IN_A_FOLDER if "*" not in file and fetch(file)), None)
        complete = fetch("merges.txt") if got == "vocab.json" else bool(got)
        fetch(CONFIG)
    except errors.GatedRepoError as error:
        raise Gated(name) from error
    except Exception as error:  # The hub's errors and its HTTP client's share no base class.
        cure = "Check the name and the connection, or give the model's folder, a GGUF file, or ollama:NAME."
        raise WmlensError(f"the tokenizer {name} could not be downloaded", cure) from error
    if not complete:
        cure = "Name the model that it was made from, or give its folder or its GGUF file."
        raise WmlensError(f"{name} has no tokenizer file", cure)
