"""A model's prediction, its top few, and its confidence."""

import pandas as pd

from surveys.display.forms import Chance, Confidence, Prediction
from surveys.display.meanings import Telling
from surveys.display.wording import fill

TOP = 5


def percent(share: float) -> str:
    """Only a certainty is 100% or 0%."""
    rounded = round(100 * share)
    if rounded == 100 and share < 1:
        return ">99%"
    if rounded == 0 and share > 0:
        return "<1%"
    return f"{rounded}%"


def prediction(telling: Telling, rows: pd.DataFrame) -> Prediction:
    """Of one item's rows, best first. One row keeps its confidence back: that is another aid."""
    words = telling.words
    ranked = rows.head(TOP).reindex(columns=["prediction", "confidence"])
    top = [chance(telling.answer(value), share) for value, share in ranked.to_numpy()]
    if len(top) > 1 and not telling.is_advice:
        heading = telling.heading(words.ranking)
        return Prediction(
            form="prediction", text="", heading=heading, caption=telling.caption, top=top
        )
    best = telling.answer(rows["prediction"].iloc[0])
    sentence = words.suggests if telling.is_advice else words.other_prediction
    text = telling.statement(fill(sentence, prediction=best), best)
    return Prediction(
        form="prediction", text=text, caption=telling.caption, top=top if len(top) > 1 else []
    )


def chance(name: str, share: float) -> Chance:
    if pd.isna(share):
        return Chance(name, "", 0)
    return Chance(name, percent(share), round(100 * float(share), 1))


def confidence(telling: Telling, row: pd.Series) -> Confidence:
    _, shown, length = chance("", row["confidence"])
    text = telling.statement(fill(telling.words.own_confidence, percent=shown), shown)
    return Confidence(form="confidence", text=text, caption=telling.caption, length=length)
