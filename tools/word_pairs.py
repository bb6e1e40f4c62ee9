"""Rebuilds wmcore/evidence/word_pairs.tsv: `python tools/word_pairs.py FOLDER`.

FOLDER is `masc_tagged` from NLTK's data. Only counts of word pairs are taken from it.
"""

import re
import sys
from collections import Counter
from itertools import pairwise
from pathlib import Path

from wmcore.evidence.luck import RARE

TABLE = Path(__file__).parents[1] / "wmcore/evidence/word_pairs.tsv"
GENRES = {
    "blog",
    "essays",
    "ficlets",
    "fiction",
    "govt-docs",
    "journal",
    "letters",
    "newspaper",
    "non-fiction",
}
GENRES |= {"travel-guides", "technical", "debate-transcript"}
HEADER = (
    "# Counts of adjacent words: first, second, count. A word holds its leading space, if it has one.\n"
    "# Counted in MASC, the Manually Annotated Sub-Corpus (Nancy Ide et al., American National Corpus, anc.org).\n"
)
VOCABULARY = 3000


def words_of(text: str) -> list[str]:
    """Drops the tags, and joins punctuation and endings on again."""
    text = text.translate(str.maketrans("’“”", '\'""'))
    words = [item.rpartition("_")[0] for item in text.split()]
    return [word if re.fullmatch(r"[.,;:!?)%]|'\w*|n't", word) else f" {word}" for word in words if word]


def main() -> None:
    folder = Path(sys.argv[1])
    listed = [line.split() for line in (folder / "categories.txt").read_text().splitlines()]
    texts = [(folder / name).read_text(encoding="utf-8") for name, genre in listed if genre in GENRES]
    words = [word for text in texts for word in words_of(text)]
    # A word that only a few texts use is a topic, not part of the language.
    spread = Counter(word for text in texts for word in set(words_of(text)))
    common = {word for word, _ in sorted(spread.items(), key=lambda item: (-item[1], item[0]))[:VOCABULARY]}
    counts = Counter(pairwise(word if word in common else RARE for word in [*words, words[0]]))
    # A pair seen once is routed through a rare word, which keeps each word's own frequency.
    table: Counter[tuple[str, str]] = Counter()
    for (first, second), count in counts.items():
        once = count == 1 and RARE not in (first, second)
        for pair in [(first, RARE), (RARE, second)] if once else [(first, second)]:
            table[pair] += count
    rows = [f"{first}\t{second}\t{count}\n" for (first, second), count in sorted(table.items())]
    TABLE.write_text(HEADER + "".join(rows), encoding="utf-8")
    print(f"{len(words):,} words, {len(rows):,} pairs")


if __name__ == "__main__":
    main()
