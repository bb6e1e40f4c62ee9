"""`python -m wmlens.install.browser FOLDER` writes the archives that the browsers' stores take."""

import sys
from pathlib import Path
from typing import get_args

from wmlens.install.browser import assembly

folder = Path(sys.argv[1])
folder.mkdir(parents=True, exist_ok=True)
for family in get_args(assembly.Family):
    path = folder / f"watermark-lens-{family}.zip"
    path.write_bytes(assembly.archive(assembly.files(family, for_store=True)))
    print(path)
