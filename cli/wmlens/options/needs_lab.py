"""The check that comes before any import of wmlab."""

import sys
from importlib.util import find_spec

from wmcore.errors import WmlensError

_PACKAGES = ("torch", "transformers", "onnx", "matplotlib", "scipy")
_CPU_WHEELS = "https://download.pytorch.org/whl/cpu"


def require_lab(task: str, *, otherwise: str = "") -> None:
    if missing := [name for name in _PACKAGES if find_spec(name) is None]:
        raise WmlensError(
            f"{task} needs the lab extra, and this install lacks {', '.join(missing)}",
            f'In the project folder, run `{sys.executable} -m pip install ".[lab]"`. '
            f"On Linux without a GPU, `--extra-index-url {_CPU_WHEELS}` saves several gigabytes. {otherwise}".strip(),
        )
