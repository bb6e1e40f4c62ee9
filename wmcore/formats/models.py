"""The families of models with which a published key is plausible. Each costs every check some time."""

from wmcore.text.tokens.families import FAMILIES

GPT2, OPT, LLAMA_2, LLAMA_3 = "GPT-2", "OPT", "Llama 2 and Phi-3", "Llama 3"
QWEN, GEMMA_3, GPT_OSS = "Qwen2.5 and 3", "Gemma 3 and 4", "gpt-oss"

EVERY = frozenset(family.family for family in FAMILIES)
"""For what is built into transformers or a current server."""

TINY = frozenset({GPT2, OPT, "SmolLM2"})
"""Run on any laptop, so every engine's CPU generator is plausible."""

SMALL_VOCABULARY = TINY | {"Mistral 7B", "Mistral v0.3", LLAMA_2}
"""Where a green list from the CPU generator, whose cost grows with the vocabulary, is still cheap."""

ON_A_MAC = SMALL_VOCABULARY | {LLAMA_3, QWEN}
"""What people run through transformers without an NVIDIA card."""

CHAT_RESEARCH = frozenset({"Mistral 7B", "Mistral v0.3", LLAMA_2, LLAMA_3, QWEN})
RESEARCH = TINY | CHAT_RESEARCH | {"Gemma 2"}
"""What papers and their code have used."""

EARLY_RESEARCH = TINY | {"Mistral 7B", LLAMA_2, LLAMA_3}
"""For the marks that are seldom met and take longest to test."""

OPEN_WEIGHTS = EVERY - TINY - {"Mistral 7B", LLAMA_2, "Gemma 2"}
"""What servers run today."""
