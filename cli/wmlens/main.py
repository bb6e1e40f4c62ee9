"""The entry point: finds a subcommand, and turns errors into one line and exit status 2."""

import atexit
import gc
import io
import os
import sys

import click

from wmcore.errors import WmlensError
from wmlens.groups import ModuleGroup
from wmlens.render.terminal import complain

wmlens = click.version_option(package_name="wmlens")(
    ModuleGroup(
        "wmlens.commands",
        name="wmlens",
        help="Find the watermark of a key that you hold in text, and show where it is.",
        context_settings={"help_option_names": ["-h", "--help"]},
    )
)


def _start_quickly() -> None:
    # Our matrices are tiny, and starting a pool of BLAS threads costs more than it gains.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Loading numba makes a million objects that live until the end, and are not worth walking through.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    if sys.argv[1:2] in (["check"], ["explain"], ["quote"]):
        # Where SciPy is installed, numba loads it for linear algebra, which no kernel of ours does.
        # It loads cffi's parser of C too, which cryptography brings along and nothing here uses.
        for unused in ("scipy", "cffi"):
            sys.modules.setdefault(unused, None)  # type: ignore[arg-type]


def main() -> None:
    _start_quickly()
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Redirected on Windows it has the legacy code page, which cannot hold users' text.
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    try:
        wmlens()
    except WmlensError as error:
        complain(str(error))
        sys.exit(2)
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        complain(f"{where}{error.strerror or error}. Check the path, its permissions and the free space.")
        sys.exit(2)
