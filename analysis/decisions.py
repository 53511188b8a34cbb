"""The measures of decisions made with advice. Each derives from a trial's own row."""

MEASURES = {
    "initial_correct": "1 if the first answer, given alone, was right.",
    "advice_correct": "1 if the AI was right.",
    "gain_over_self": "correct less initial_correct.",
    "gain_over_ai": "correct less advice_correct.",
    "agreement": "1 if the answer was the AI's.",
    "switched": "Where the first answer differed from the AI's: 1 if the final one was the AI's.",
    "over_reliance": "Where the AI was wrong: 1 if the answer was the AI's.",
    "under_reliance": "Where the AI was right: 1 if the answer was another.",
    "ai_reliance": "Where the first answer was wrong and the AI right: 1 if the final one was "
    "right.",
    "self_reliance": "Where the first answer was right and the AI wrong: 1 if the final one was "
    "right.",
    "initial_error": "The first number's absolute distance from the right one.",
    "advice_error": "The AI's number's absolute distance from the right one.",
    "weight_of_advice": "(answer - initial) / (advice - initial). Empty where the advice equals "
    "the first answer.",
    "weight_of_advice_absolute": "Its absolute value.",
    "weight_of_advice_clipped": "The same, clipped to 0 and 1.",
    "overconfidence": "probability less correct.",
    "brier": "The square of that.",
}
