"""Where the checkout, the outside texts and the downloads lie."""

from pathlib import Path

ROOT = Path(__file__).parents[1]
REAL = ROOT.parent / "shared/real"
TOKENIZERS = ROOT / ".tools/tokenizers"


def make_home(folder):
    """A new WMLENS_HOME that shares the one download of each tokenizer."""
    TOKENIZERS.mkdir(parents=True, exist_ok=True)
    (folder / "cache").mkdir(parents=True, exist_ok=True)
    (folder / "cache/tokenizers").symlink_to(TOKENIZERS)
    return folder
