"""Fetching a model's files from the Hugging Face Hub."""

import logging
import shutil
from collections.abc import Callable
from functools import partial
from http import HTTPStatus
from pathlib import Path
from typing import Any

import huggingface_hub as hub
from huggingface_hub import errors
from huggingface_hub.utils.tqdm import tqdm as hub_bar

from wmcore.errors import WmlensError
from wmcore.helper.export.architectures import check_supported
from wmcore.helper.export.checkpoint import CONFIG, TOKENIZER_CONFIG, WEIGHTS, WEIGHTS_INDEX, Checkpoint
from wmcore.helper.manifest import TOKENIZER


def download(name: str, folder: Path, progress: Callable[[float], None]) -> Checkpoint:
    """Only the files that an export reads. One that the Hub's usual cache holds is not fetched again."""
    hub.logging.set_verbosity(logging.ERROR)
    try:
        if not _fetch(name, CONFIG, folder):
            raise _unknown(name)
        model = Checkpoint(name, folder)
        check_supported(model)
        for file in (TOKENIZER, TOKENIZER_CONFIG):
            _fetch(name, file, folder)
        if not _fetch(name, WEIGHTS, folder, progress) and _fetch(name, WEIGHTS_INDEX, folder):
            files = model.weight_files()
            for done, file in enumerate(files):
                _fetch(name, file, folder, partial(_in_part, progress, done, len(files)))
    except WmlensError:
        raise
    except errors.GatedRepoError as error:
        cure = f"Accept its terms at https://huggingface.co/{name}, then set HF_TOKEN to your access token."
        raise WmlensError(f"the model {name} is gated", cure) from error
    except (errors.RepositoryNotFoundError, errors.HFValidationError) as error:
        raise _unknown(name) from error
    except Exception as error:  # The hub's errors and its HTTP client's share no base class.
        reason = getattr(error, "strerror", None) or str(error).partition("\n")[0].rstrip(".")
        cure = (
            "Check the connection to huggingface.co and the free space, and try again. Without a connection, "
            "`wmlens helper install --from FOLDER` takes a helper that someone else saved."
        )
        raise WmlensError(f"the model {name} could not be downloaded ({reason})", cure) from error
    return model


def _unknown(name: str) -> WmlensError:
    cure = "Give a model's name as the Hub spells it, or the folder that holds its files."
    return WmlensError(f"{name} is neither a folder nor a model on the Hugging Face Hub", cure)


def _in_part(progress: Callable[[float], None], done: int, parts: int, share: float) -> None:
    progress((done + share) / parts)


def _fetch(name: str, file: str, folder: Path, progress: Callable[[float], None] = lambda _: None) -> bool:
    """Whether the model has such a file."""

    class Bar(hub_bar):
        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(*arguments, **options | {"disable": True})  # type: ignore[no-untyped-call]

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            if self.total:
                progress(self.n / self.total)

    cached = hub.try_to_load_from_cache(name, file)
    if isinstance(cached, str):
        try:
            (folder / file).symlink_to(cached)
        except OSError:  # On Windows, most users may not make links.
            shutil.copyfile(cached, folder / file)
    elif cached is None:
        try:
            # Offline, this fails at once, where a download tries again for half a minute.
            hub.get_hf_file_metadata(hub.hf_hub_url(name, file))
        except errors.HfHubHTTPError as error:
            if error.response.status_code == HTTPStatus.NOT_FOUND:
                return False
            raise
        hub.hf_hub_download(name, file, local_dir=folder, tqdm_class=Bar)
    return (folder / file).exists()
