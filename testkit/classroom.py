"""A small class of essays, made from the example: one marked passage, used in several ways."""

from testkit.copies import docx_in_short_runs, zipped
from testkit.paths import ROOT

ESSAY = (ROOT / "examples/essay.txt").read_text(encoding="utf-8")
PASSAGE = next(line for line in ESSAY.splitlines() if line.startswith("Public libraries offer"))
UNMARKED = ESSAY.replace(f"{PASSAGE}\n\n", "")


def submissions_zip():
    """Named as Moodle names them. A and B share the passage, and B quotes it."""
    files = {
        "A": ("library.docx", docx_in_short_runs(ESSAY)),
        "B": ("My essay.txt", ESSAY.replace(PASSAGE, f"“{PASSAGE}”")),
        "C": ("essay final.docx", docx_in_short_runs(UNMARKED)),
        "D": ("draft.txt", "I will finish this soon."),
        "E": ("essay.pdf", b"%PDF-1.7 cut short"),
        "F": ("essay.md", UNMARKED),
    }
    return zipped(
        {
            f"Student {letter}_{4100 + number}_assignsubmission_file/{name}": content
            for number, (letter, (name, content)) in enumerate(files.items())
        }
    )
