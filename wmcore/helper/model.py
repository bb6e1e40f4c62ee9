"""Running the helper. Nothing is loaded, onnxruntime included, until it is needed."""

import os
import threading
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from wmcore.arrays import Floats, Ints
from wmcore.errors import WmlensError
from wmcore.helper.manifest import (
    BLOCK,
    GRAPH,
    MANIFEST,
    TOKENIZER,
    DamagedHelper,
    Manifest,
    check_files,
    read_manifest,
)
from wmcore.helper.reading import FAVOURITES, Opinion, summarise
from wmcore.helper.store import helper_dir
from wmcore.text.tokens import tokenizers
from wmcore.text.tokens.encoding import Tokenizer

__all__ = ["BLOCK", "Helper", "installed"]

_LOADING = threading.Lock()


@dataclass(frozen=True)
class Helper:
    """An exported folder. Any number of threads may read with it; the process holds one session."""

    folder: Path

    @property
    def manifest(self) -> Manifest:
        return read_manifest(self.folder)

    @property
    def tokenizer(self) -> Tokenizer:
        try:
            return tokenizers.load(str((self.folder / TOKENIZER).absolute()))
        except WmlensError as error:
            raise DamagedHelper(self.folder, f"{TOKENIZER} cannot be read") from error

    def read(self, ids: Ints) -> tuple[Floats, Floats]:
        """Each token's log-probability, and the entropy of the law that it was drawn from, both in nats.

        The model sees a start token and the ids before the token. At most `BLOCK` ids.
        """
        return self.opinion(ids)[:2]

    def opinion(self, ids: Ints) -> Opinion:
        """What `read` gives, and the likeliest tokens at each place too."""
        if len(ids) > BLOCK:
            raise ValueError(f"the helper reads at most {BLOCK} tokens at once, not {len(ids)}")
        ids = np.ascontiguousarray(ids, np.int64)
        if not len(ids):
            return summarise(np.zeros((0, FAVOURITES)), ids)
        return summarise(self._session().run(None, {"ids": ids})[0], ids)

    def _session(self) -> Any:
        try:
            stamp = (self.folder / MANIFEST).stat()
        except OSError as error:
            raise DamagedHelper(self.folder, f"{MANIFEST} is missing") from error
        with _LOADING:
            return _open(self.folder, (stamp.st_ino, stamp.st_mtime_ns, os.getpid()))


def installed() -> Helper | None:
    return Helper(helper_dir()) if helper_dir().is_dir() else None


@lru_cache(maxsize=1)
def _open(folder: Path, _version: tuple[int, ...]) -> Any:
    """A new install, or a fork, changes `_version`."""
    import onnxruntime

    check_files(folder, read_manifest(folder))
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level = 4
    # A plan for each length of input would hold memory for each.
    options.enable_mem_pattern = False
    options.intra_op_num_threads = _threads()
    # Spinning would take the cores from the fast pass.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.add_session_config_entry("session.model_external_initializers_file_folder_path", str(folder))
    try:
        from wmcore.helper.upgrade import graph_with_logits

        return onnxruntime.InferenceSession(
            graph_with_logits(folder / GRAPH), options, providers=["CPUExecutionProvider"]
        )
    except Exception as error:  # The library's errors share no narrower base class.
        raise DamagedHelper(folder, f"onnxruntime {onnxruntime.__version__} cannot run it") from error


def _threads() -> int:
    """onnxruntime does not read OMP_NUM_THREADS itself. 0 leaves the choice to it."""
    wanted = os.environ.get("OMP_NUM_THREADS", "")
    return int(wanted) if wanted.isdecimal() else 0
