"""Installing a helper, for the command and the daemon alike."""

from collections.abc import Callable
from pathlib import Path

from wmcore.helper import store
from wmcore.helper.agreement import verify
from wmcore.helper.manifest import Attachment
from wmcore.helper.model import Helper

_DOWNLOAD_SHARE = 0.7

Progress = Callable[[float, str], None]
"""Hears the share of the work that is done, and what is being done now."""


def install(model: str, attachment: Attachment | None = None, progress: Progress = lambda *_: None) -> Helper:
    """`model` is a name on the Hugging Face Hub, or a folder of a model's files."""
    with store.replacing(attachment) as draft:
        make(model, draft, progress)
    return Helper(store.helper_dir(attachment.key if attachment else None))


def install_copy(source: Path, attachment: Attachment | None = None) -> Helper:
    """`source` is a finished helper. It is tried on this machine before it replaces one that works."""
    with store.replacing(attachment) as draft:
        store.copy(source, draft)
        verify(Helper(draft), Helper(draft).manifest.probe)
    return Helper(store.helper_dir(attachment.key if attachment else None))


def make(model: str, draft: Path, progress: Progress = lambda *_: None) -> None:
    """Fill a folder that `store.drafting` gave. A download lies beside it, and is deleted with the scratch."""
    from wmcore.helper.download import download
    from wmcore.helper.export import export
    from wmcore.helper.export.checkpoint import Checkpoint

    if Path(model).is_dir():
        checkpoint, before = Checkpoint(Path(model).resolve().name, Path(model)), 0.0
    else:
        before, downloads = _DOWNLOAD_SHARE, draft.with_name("download")
        downloads.mkdir()
        progress(0, "Downloading the model")
        checkpoint = download(
            model, downloads, lambda share: progress(before * share, "Downloading the model")
        )
    export(checkpoint, draft, lambda share: progress(before + (1 - before) * share, "Preparing the model"))
