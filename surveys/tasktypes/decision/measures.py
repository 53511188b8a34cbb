"""Which measures a variant's decisions yield, beside `correct` and `seconds`."""

from surveys.tasktypes.decision.material import Material

WEIGHTS = ["weight_of_advice", "weight_of_advice_absolute", "weight_of_advice_clipped"]
OF_CONFIDENCE = {
    "none": [],
    "rating": ["confidence"],
    "percent": ["probability", "overconfidence", "brier"],
}


def measured(block: Material, methods: list[str]) -> list[str]:
    settings = block.settings
    is_number = block.tolerance is not None
    found = ["advice_correct", "gain_over_ai", *OF_CONFIDENCE[settings.confidence]]
    if is_number:
        found += ["error", "advice_error"]
    else:
        found += ["agreement", "over_reliance", "under_reliance"]
    if block.asks_twice(methods):
        found += ["initial_correct", "initial_seconds", "gain_over_self"]
        found += [f"initial_{name}" for name in OF_CONFIDENCE[settings.confidence]]
        if is_number:
            found += ["initial_error", *WEIGHTS]
        else:
            found += ["switched", "ai_reliance", "self_reliance"]
    if settings.reveal == "click" and block.aid_names(methods):
        found += ["opened", "opened_after"]
    if settings.time_limit:
        found.append("timed_out")
    return found


def share_with(block: Material, measure: str) -> float:
    """Of the trials, those in which it is defined, if half of the first answers are right."""
    cases = block.sets[0]
    wrong = sum(map(block.misleads, cases)) / len(cases)
    shares = {
        "over_reliance": wrong,
        "under_reliance": 1 - wrong,
        "self_reliance": wrong / 2,
        "ai_reliance": (1 - wrong) / 2,
        "switched": 1 / 2,
    }
    return shares.get(measure, 1)
