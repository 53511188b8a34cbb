"""Writes replies.csv: three small language models reply to customers' reviews.

    pip install transformers
    python replies_table.py

The reviews are from sentences.csv: see docs/credits.md.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from transformers import AutoModelForCausalLM, AutoModelForSeq2SeqLM, AutoTokenizer

HERE = Path(__file__).parent
REQUEST = "You run a phone shop. Write a short, polite reply to this customer's review: {}"
MODELS = {
    "flan-t5-small": ("google/flan-t5-small", AutoModelForSeq2SeqLM),
    "flan-t5-base": ("google/flan-t5-base", AutoModelForSeq2SeqLM),
    "smollm2-135m": ("HuggingFaceTB/SmolLM2-135M-Instruct", AutoModelForCausalLM),
}
PROMPTS = 30
CHECKS = 4
SOUND_REPLY = (
    "Thank you for taking the time to tell us. We will pass your comments on to the maker."
)


def replies(name, kind, reviews):
    tokenizer = AutoTokenizer.from_pretrained(name, padding_side="left")
    model = kind.from_pretrained(name, dtype="float32")
    requests = [REQUEST.format(review) for review in reviews]
    if tokenizer.chat_template:
        chats = [[{"role": "user", "content": request}] for request in requests]
        requests = tokenizer.apply_chat_template(chats, tokenize=False, add_generation_prompt=True)
    tokens = tokenizer(requests, return_tensors="pt", padding=True)
    made = model.generate(**tokens, max_new_tokens=70, do_sample=False)
    start = 0 if model.config.is_encoder_decoder else tokens["input_ids"].shape[1]
    return tokenizer.batch_decode(made[:, start:], skip_special_tokens=True)


def checks(reviews):
    """A sound reply beside its own words in a random order. The first is known to be better."""
    words = SOUND_REPLY.split()
    for item, review in reviews.items():
        jumbled = " ".join(np.random.default_rng(item).permutation(words))
        yield {"item": item, "review": review, "system": "sound", "reply": SOUND_REPLY}
        yield {"item": item, "review": review, "system": "jumbled", "reply": jumbled}


sentences = pd.read_csv(HERE / "sentences.csv").iloc[:, 0]
chosen = sentences[sentences.str.len() > 90].sample(PROMPTS + CHECKS, random_state=0)
reviews = chosen[:PROMPTS]
parts = [
    pd.DataFrame({"item": reviews.index, "review": reviews, "system": system}).assign(
        reply=replies(*source, reviews)
    )
    for system, source in MODELS.items()
]
known = pd.DataFrame(checks(chosen[PROMPTS:])).assign(better="sound")
known["rating"] = known["system"].map({"jumbled": "1 to 2"})
pd.concat([*parts, known]).sort_values("item").to_csv(HERE / "replies.csv", index=False)
