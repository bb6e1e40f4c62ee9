"""Loading a helper into onnxruntime, once in each process."""

import mmap
import os
import threading
from pathlib import Path
from typing import Any

from wmcore.helper.manifest import GRAPH, MANIFEST, WEIGHTS, DamagedHelper, check_files, read_manifest

_WEIGHTS_FOLDER = "session.model_external_initializers_file_folder_path"
_LOADING = threading.Lock()
_loaded: dict[Path, tuple[object, Any]] = {}


def session_for(folder: Path) -> Any:
    with _LOADING:
        for stale in [known for known, (version, _) in _loaded.items() if version != _version(known)]:
            del _loaded[stale]
        if folder not in _loaded:
            _loaded[folder] = _version(folder), _load(folder)
        return _loaded[folder][1]


def _version(folder: Path) -> object:
    """A new install changes it, and so does a fork, which leaves the session's threads behind."""
    try:
        status = (folder / MANIFEST).stat()
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns, os.getpid()


def _load(folder: Path) -> Any:
    import onnxruntime

    manifest = read_manifest(folder)
    check_files(folder, manifest)
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level = 4
    # A plan for each length of input would hold memory for each.
    options.enable_mem_pattern = False
    options.intra_op_num_threads = _threads()
    # Spinning would take the cores from the threads that score the text.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    try:
        # Given a path, onnxruntime keeps the file mapped, and then Windows refuses to replace or remove it.
        with (
            (folder / WEIGHTS).open("rb") as file,
            mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as weights,
        ):
            if hasattr(options, "add_external_initializers_from_files_in_memory"):
                options.add_external_initializers_from_files_in_memory([WEIGHTS], [weights], [len(weights)])
            else:  # onnxruntime 1.23, the last for Intel Macs.
                options.add_session_config_entry(_WEIGHTS_FOLDER, str(folder))
            graph = _graph(folder, manifest.format)
            return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # The library's errors share no narrower base class.
        raise DamagedHelper(folder, f"onnxruntime {onnxruntime.__version__} cannot run it") from error


def _graph(folder: Path, format: int) -> bytes:
    if format == 1:
        from wmcore.helper.upgrade import graph_with_logits

        return graph_with_logits(folder / GRAPH)
    return (folder / GRAPH).read_bytes()


def _threads() -> int:
    """onnxruntime does not read OMP_NUM_THREADS itself. 0 leaves the choice to it."""
    wanted = os.environ.get("OMP_NUM_THREADS", "")
    return int(wanted) if wanted.isdecimal() else 0
