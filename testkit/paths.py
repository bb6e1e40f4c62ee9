"""Where the checkout, the outside texts and the downloads lie."""

from pathlib import Path

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared"
FETCHED = ROOT / ".tools/texts"
REAL = SHARED / "real" if (SHARED / "real").is_dir() else FETCHED
"""The outside texts: a copy beside the checkout, or else what `make texts` has fetched."""
TOKENIZERS = ROOT / ".tools/tokenizers"


def make_home(folder):
    """A new WMLENS_HOME that shares the one download of each tokenizer."""
    TOKENIZERS.mkdir(parents=True, exist_ok=True)
    (folder / "cache").mkdir(parents=True, exist_ok=True)
    (folder / "cache/tokenizers").symlink_to(TOKENIZERS)
    return folder
