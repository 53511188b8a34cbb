"""The measures of decisions made with advice. Each derives from a trial's own row."""

from typing import NamedTuple


class Measure(NamedTuple):
    meaning: str
    undefined: str = ""  # where it has no value, although all its columns are filled


ADVICE_IS_INITIAL = "the advice equals the first answer"
MEASURES = {
    "initial_correct": Measure("1 if the first answer, given alone, was right."),
    "advice_correct": Measure("1 if the AI was right."),
    "gain_over_self": Measure("correct less initial_correct."),
    "gain_over_ai": Measure("correct less advice_correct."),
    "agreement": Measure("1 if the final answer was the AI's."),
    "switched": Measure("1 if the final answer was the AI's, unlike the first.", ADVICE_IS_INITIAL),
    "over_reliance": Measure("1 if the final answer was the AI's wrong one.", "the AI is right"),
    "under_reliance": Measure(
        "1 if the final answer was not the AI's right one.", "the AI is wrong"
    ),
    "ai_reliance": Measure(
        "1 if a wrong first answer gave way to right advice.",
        "the first answer is right or the AI wrong",
    ),
    "self_reliance": Measure(
        "1 if a right first answer was kept against wrong advice.",
        "the first answer is wrong or the AI right",
    ),
    "initial_error": Measure("The first number's absolute distance from the right one."),
    "advice_error": Measure("The AI's number's absolute distance from the right one."),
    "weight_of_advice": Measure(
        "(answer - initial) / (advice - initial), signed and not clipped.", ADVICE_IS_INITIAL
    ),
    "weight_of_advice_absolute": Measure(
        "The absolute value of (answer - initial) / (advice - initial).", ADVICE_IS_INITIAL
    ),
    "weight_of_advice_clipped": Measure(
        "(answer - initial) / (advice - initial), clipped to 0 and 1.", ADVICE_IS_INITIAL
    ),
    "overconfidence": Measure("probability less correct."),
    "brier": Measure("The square of probability less correct."),
    "initial_overconfidence": Measure("initial_probability less initial_correct."),
    "initial_brier": Measure("The square of initial_probability less initial_correct."),
}


def described(name: str) -> str:
    """For a codebook."""
    measure = MEASURES[name]
    return measure.meaning + (f" Empty where {measure.undefined}." if measure.undefined else "")


def defined(name: str) -> str:
    """To end a sentence with."""
    measure = MEASURES[name]
    meaning = measure.meaning[0].lower() + measure.meaning[1:]
    return meaning + (f" It is undefined where {measure.undefined}." if measure.undefined else "")
