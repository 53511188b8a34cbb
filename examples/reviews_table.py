"""Writes reviews.csv: a text classifier's outputs, with the words that decided each.

python examples/reviews_table.py
studyplatform study create examples/reviews.yaml

The sentences are from Kotzias et al. (2015), CC BY 4.0: see docs/credits.md.
"""

import json
import re
from pathlib import Path

import pandas as pd
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

HERE = Path(__file__).parent
WORD = re.compile(r"\w[\w']*")

sentences = pd.read_csv(HERE / "sentences.csv")
train = sentences[:600]
test = sentences[600:]

vectorizer = CountVectorizer(token_pattern=WORD.pattern)
model = LogisticRegression(C=3, tol=1e-10, solver="newton-cg")
model.fit(vectorizer.fit_transform(train["review"]), train["sentiment"])
weights = dict(zip(vectorizer.get_feature_names_out(), model.coef_[0], strict=True))


def highlights(review: str) -> str:
    """[start, end, weight] for each word: what it adds to the log-odds of "positive"."""
    known = [word for word in WORD.finditer(review) if word[0].lower() in weights]
    return json.dumps([[*word.span(), round(weights[word[0].lower()], 2)] for word in known])


counts = vectorizer.transform(test["review"])
table = test.assign(
    prediction=model.predict(counts),
    confidence=model.predict_proba(counts).max(axis=1).round(6),
    highlights=test["review"].map(highlights),
)
table.to_csv(HERE / "reviews.csv", index=False)
