"""The check that comes before any import of wmlab."""

from importlib.util import find_spec

from wmcore.errors import WmlensError

_PACKAGES = ("torch", "transformers", "matplotlib", "scipy")


def require_lab(task: str) -> None:
    if missing := [name for name in _PACKAGES if find_spec(name) is None]:
        raise WmlensError(
            f"{task} needs the lab extra, and this install lacks {', '.join(missing)}",
            'Install Watermark Lens again with `[lab]` after its name, or run `pip install ".[lab]"` in its folder. '
            "On Linux without a GPU, uv's `--torch-backend cpu` saves several gigabytes.",
        )
