"""What the helper adds, beside other people's scores at the same false-alarm rate. Install the helper first."""

import math
import random
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import torch
from transformers.generation.watermarking import BayesianDetectorWatermarkedLikelihood

from bench import marked, pastes, table
from bench.baselines import SumTest, TextSealSearch, WaterSeeker, WinMax, weighted_mean
from testkit.corpora import real_key, rows, texts
from tools.priors import OPT_HELD_OUT
from wmcore import Checker, Key
from wmcore.arrays import Array, Floats
from wmcore.evidence.extraction import extract
from wmcore.evidence.finding import Reading
from wmcore.evidence.tail import log_tail_weighted
from wmcore.helper.model import Helper, installed
from wmcore.laws.green_list import GreenList
from wmcore.text.tokens import tokenizers
from wmlab import models

RATE = 1e-5
PLOT = Path(__file__).parents[1] / ".tools/power.png"
Finder = Callable[[str], bool]


def ours(key: Key, helper: Helper, rate: float = RATE) -> dict[str, Finder]:
    def finder(checker: Checker) -> Finder:
        return lambda text: checker.check(text).verdict == "found"

    return {
        "ours, no helper": finder(Checker([key], helper=False, false_alarm=rate)),
        "ours, with the helper": finder(Checker([key], helper=helper, false_alarm=rate)),
    }


def summed(key: Key, score: Callable[[Array], Floats] | None = None, rate: float = RATE) -> Finder:
    test = SumTest(key, score)
    return lambda text: test.log_p(text) <= math.log(rate)


def bayesian_score(key: Key, training: list[str]) -> Callable[[Array], Floats]:
    """transformers' Bayesian likelihood model, trained on marked text from the very model that is tested."""
    test = SumTest(key)
    every = extract(test.scheme, [Reading(test.tokenizer.encode(text)) for text in training])
    g_values = torch.tensor(np.vstack([p.distinct[p.which[p.previous < 0]] for p in every])).float()
    torch.manual_seed(0)
    model = BayesianDetectorWatermarkedLikelihood(g_values.shape[1])
    optimiser = torch.optim.Adam(model.parameters(), 0.03)
    falling = torch.optim.lr_scheduler.LinearLR(optimiser, 1.0, 0.02, 600)
    for _ in range(600):
        optimiser.zero_grad()
        (-model(g_values[torch.randint(len(g_values), (1, 1024))]).log().mean()).backward()
        optimiser.step()
        falling.step()

    def score(pivots: Array) -> Floats:
        with torch.no_grad():
            parts = torch.tensor(pivots).float().split(4096)
            return np.hstack([(2 * model(part[None])).log().sum(-1)[0].double().numpy() for part in parts])

    return score


def ewd(key: Key) -> Finder:
    """Lu et al.'s weights, from the spike entropy under the helper's original model, with an exact tail."""
    test, (model, tokenizer) = SumTest(key), models.load(marked.SMOL)
    law = test.scheme.law
    assert isinstance(law, GreenList) and key.tokenizer == marked.SMOL
    modulus = (1 - law.share) * math.expm1(law.bias) / (1 + law.share * math.expm1(law.bias))

    def finder(text: str) -> bool:
        tokens = test.tokenizer.encode(text)
        (pivots,) = extract(test.scheme, [Reading(tokens)])
        chances = model(torch.tensor([[tokenizer.bos_token_id, *tokens.ids[:-1]]])).logits[0].softmax(-1)
        spikes = (chances / (1 + modulus * chances)).sum(-1).numpy()[pivots.previous < 0]
        weights = np.rint(100 * (spikes - spikes.min())).astype(np.float64)
        total = weights @ pivots.distinct[pivots.which[pivots.previous < 0]]
        return log_tail_weighted(total, weights, law.share) <= math.log(RATE)

    return finder


def share(finder: Finder, some: list[str]) -> float:
    return float(np.mean([finder(text) for text in some]))


def cut(key: Key, some: list[str], tokens: int, count: int) -> list[str]:
    """Windows at random places, to be checked with nothing around them."""
    encoded = [tokenizers.load(key.tokenizer).encode(text) for text in some]
    chance, windows = random.Random(tokens), []
    long_enough = [whole for whole in encoded if len(whole.ids) >= tokens]
    for turn in range(count):
        whole = long_enough[turn % len(long_enough)]
        first = chance.randrange(len(whole.ids) - tokens + 1)
        windows.append(whole.text[whole.bounds[first, 0] : whole.bounds[first + tokens - 1, 1]])
    return windows


def quotes(helper: Helper) -> None:
    key, chance, some = real_key("opt-synthid"), random.Random(0), []
    for words in (text.split(" ") for text in texts("opt-synthid")[:OPT_HELD_OUT]):
        first = chance.randrange(max(1, len(words) - 40))
        some.append(" ".join(words[first : first + 40]))
    table.head("40-word quotes from OPT SynthID", "found")
    for name, finder in (
        {"mean g-value": summed(key), "weighted mean": summed(key, weighted_mean)} | ours(key, helper)
    ).items():
        table.row(name, f"{share(finder, some):.1%}")


def lengths(helper: Helper) -> None:
    opt, held_out, training = real_key("opt-synthid"), texts("opt-synthid")[:250], texts("opt-synthid")[250:]
    others = {
        "weighted mean": summed(opt, weighted_mean),
        "trained Bayesian": summed(opt, bayesian_score(opt, training)),
    }
    laws = {
        "tournament (OPT)": (opt, held_out, (25, 35, 45, 57, 72), others),
        "green list (GPT-2)": (marked.GREEN, marked.prose(marked.GREEN), (30, 45, 60, 80, 105), {}),
        "Gumbel (GPT-2)": (marked.GUMBEL, marked.prose(marked.GUMBEL), (12, 17, 23, 30, 40), {}),
    }
    table.head("law", "score", "tokens to find 80%", "against the engine's")
    figure, panels = plt.subplots(1, len(laws), figsize=(12, 3.6), sharey=True, layout="constrained")
    for panel, (law, (key, some, sizes, more)) in zip(panels, laws.items(), strict=True):
        windows, needed = [cut(key, some, size, 200) for size in sizes], []
        for name, finder in (ours(key, helper) | {"the engine's own": summed(key)} | more).items():
            curve = np.maximum.accumulate([share(finder, group) for group in windows])
            needed.append((name, float(np.interp(0.8, curve, sizes, left=np.nan, right=np.nan))))
            panel.plot(sizes, curve, "o-" if name.startswith("ours") else "s--", label=name, markersize=4)
        for name, tokens in needed:
            table.row(law, name, f"{tokens:.0f}", f"{tokens / needed[2][1]:.2f}")
        panel.set(title=law, xlabel="tokens", ylim=(0, 1))
        panel.grid(alpha=0.3)
    panels[0].set_ylabel("share found at 1e-5")
    panels[0].legend()
    figure.savefig(PLOT, dpi=110)


def summaries(helper: Helper) -> None:
    table.head("of 125 marked Mistral summaries, at 3.2e-5", "no helper", "with the helper")
    for name in "mistral-kgw", "mistral-unigram":
        finders = ours(real_key(name), helper, 3.2e-5).values()
        for label, field, is_marked in (
            ("", "text", True),
            (", paraphrased", "paraphrase", True),
            (", plain rows", "text", False),
        ):
            some = [row[field] for row in rows(name) if row["watermarked"] == is_marked]
            table.row(name + label, *(sum(map(finder, some)) for finder in finders))


def passages(helper: Helper) -> None:
    """A passage's first four tokens cannot show the mark, so 54 pasted tokens are 50 that can."""
    key = real_key("opt-synthid")
    windows = (cut(key, texts("opt-synthid")[:OPT_HELD_OUT], tokens, 200) for tokens in (50, 54))
    sets = [pastes.pasted([text.strip() for text in some], 3900) for some in windows]
    plain, weighted = SumTest(key), SumTest(key, weighted_mean)
    tokens = int(np.mean([len(plain.tokenizer.encode(paste.text).ids) for paste in sets[0][:20]]))
    winmax = WinMax(plain, tokens, RATE)
    searches = {
        "WinMax": partial(pastes.by_search, plain, winmax),
        "WaterSeeker": partial(pastes.by_search, plain, WaterSeeker(plain, winmax.threshold)),
        "TextSeal's, weighted mean": partial(pastes.by_search, weighted, TextSealSearch(weighted, RATE)),
        "ours, no helper": partial(pastes.by_checker, Checker([key], helper=False)),
        "ours, with the helper": partial(pastes.by_checker, Checker([key], helper=helper)),
    }
    table.head(f"search in {tokens:,} tokens", "50 pasted: found", "overlap", "54 pasted: found", "overlap")
    for name, search in searches.items():
        table.row(name, *(cell for some in sets for cell in search(some)))


def code(helper: Helper) -> None:
    table.head("answers with code, marked with SWEET", "found")
    finders = {"plain count": summed(marked.SWEET), "EWD's weights": ewd(marked.SWEET)} | ours(
        marked.SWEET, helper
    )
    for name, finder in finders.items():
        table.row(name, f"{sum(map(finder, marked.code()))} of {len(marked.code())}")


def main() -> None:
    if not (helper := installed()):
        sys.exit("Run `wmlens helper install` first.")
    for part in quotes, summaries, passages, lengths, code:
        part(helper)


if __name__ == "__main__":
    main()
