"""Generates the marked answers in testkit/chat_answers: `python -m tools.samples LAW TEMPERATURE`.

LAW names one of the keys there. Forty answers take about eight minutes of one core.
"""

import json
import sys

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from testkit.chat import ANSWERS
from wmcore import Key
from wmlab.marking import Sampling, WatermarkProcessor

MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
TOPICS = (
    *("the causes of the First World War", "how vaccines train the immune system"),
    *("whether homework helps pupils learn", "the role of ambition in Macbeth", "why coral reefs are dying"),
    *("how inflation affects families", "the fall of the Roman Republic", "what makes a friendship last"),
    *(
        "the printing press and its effects",
        "whether cities should ban cars",
        "how volcanoes shape a landscape",
    ),
    *(
        "social media and teenagers' sleep",
        "the ethics of keeping animals in zoos",
        "how bees keep a hive alive",
    ),
    *("the Silk Road", "why people learn music", "renewable energy on small islands"),
    *("the value of learning a second language", "loneliness in Frankenstein", "how juries reach a verdict"),
)
TASKS = ("Write a short essay on {}.", "Explain {} to a school pupil, in about 250 words.")
TOKENS = 260
TOP_K = 50


def main() -> None:
    law, temperature = sys.argv[1], float(sys.argv[2])
    prompts = [task.format(topic) for topic in TOPICS for task in TASKS]
    tokenizer = AutoTokenizer.from_pretrained(MODEL, padding_side="left")
    model = AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.bfloat16)
    chats = [[{"role": "user", "content": prompt}] for prompt in prompts]
    inputs = tokenizer.apply_chat_template(
        chats, add_generation_prompt=True, padding=True, return_tensors="pt", return_dict=True
    )
    torch.manual_seed(0)
    marking = WatermarkProcessor(Key.load(ANSWERS / f"{law}.key.json"), Sampling(temperature, TOP_K), seed=0)
    ids = model.generate(**inputs, max_new_tokens=TOKENS, **marking.arguments)
    answers = tokenizer.batch_decode(ids[:, inputs["input_ids"].shape[1] :], skip_special_tokens=True)
    with (ANSWERS / f"{law}-{temperature}.jsonl").open("w", encoding="utf-8") as file:
        for prompt, text in zip(prompts, answers, strict=True):
            file.write(json.dumps({"prompt": prompt, "temperature": temperature, "text": text}) + "\n")


if __name__ == "__main__":
    main()
