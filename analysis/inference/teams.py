"""Whether people with advice do better than both people alone and the AI alone."""

from dataclasses import dataclass, replace

import pandas as pd

from analysis.inference.contrasts import Contrast
from analysis.inference.effects import Effect, Sample
from analysis.inference.families import judged
from analysis.inference.verdicts import Finding
from analysis.plan import Outcome
from analysis.tables.answers import Answers
from analysis.tables.decision_groups import Decided, Key

TEAM = "the team"
PEOPLE = "people alone"
AI = "the AI"


@dataclass(frozen=True)
class Team:
    """One advised group. It has no finding against whoever's answers are unknown."""

    block: str
    variant: str
    against: dict[str, Finding]

    def beats(self, rival: str) -> bool:
        finding = self.against.get(rival)
        return finding is not None and finding.verdict == better(finding)

    @property
    def verdict(self) -> str:
        if self.beats(PEOPLE) and self.beats(AI):
            return "better than both"
        return "; ".join(self.verdict_against(rival) for rival in self.against)

    def verdict_against(self, rival: str) -> str:
        if self.against[rival].verdict == "untestable":
            return f"can't be tested against {rival}"
        if self.against[rival].is_clear:
            return f"{'better' if self.beats(rival) else 'worse'} than {rival}"
        return f"unclear against {rival}"


def better(finding: Finding) -> str:
    return "higher" if finding.effect.answers.outcome.is_accuracy else "lower"


def teams(decided: Decided, primary: Answers) -> list[Team]:
    """All the comparisons are one family."""
    effects = [
        (key, effect)
        for key in decided.groups
        if key not in decided.unadvised
        for effect in effects_of(decided, key, primary)
    ]
    found: dict[Key, dict[str, Finding]] = {}
    for (key, effect), finding in zip(effects, judged([each for _, each in effects]), strict=True):
        found.setdefault(key, {})[effect.contrast.a] = finding
    return [Team(*key, against) for key, against in found.items()]


def effects_of(decided: Decided, key: Key, primary: Answers) -> list[Effect]:
    """On accuracy or, for numbers, on their error."""
    rows = decided.groups[key]
    measure = "correct" if rows["is_class"].all() else "error"
    rivals = {
        PEOPLE: people_alone(decided, key, measure),
        AI: rows.assign(y=rows[f"advice_{measure}"]),
    }
    team = rows.assign(y=rows[measure], variant=TEAM)
    effects = []
    for rival, theirs in rivals.items():
        table = pd.concat([team, theirs.assign(variant=rival)])
        table = table.drop(table.index[table["y"].isna()])  # by line, so from both sides of a pair
        if table["variant"].nunique() == 2:
            outcome = Outcome(measure=measure)
            answers = replace(primary, table=table, outcome=outcome, has_items=True, before=None)
            contrast = Contrast("team", rival, TEAM, {rival: -1.0, TEAM: 1.0})
            effects.append(Sample(answers, table).effect(contrast))
    return effects


def people_alone(decided: Decided, key: Key, measure: str) -> pd.DataFrame:
    """The group's own first answers or, without those, its block's one variant with no advice.

    Two groups' errors can't be compared once the clock has chosen which of them are known.
    """
    rows = decided.groups[key]
    block, _ = key
    controls = [decided.groups[other] for other in decided.unadvised if other[0] == block]
    has_lost_errors = measure == "error" and any(
        (group["timed_out"] == 1).any() for group in [rows, *controls]
    )
    if rows["has_both_answers"].any() or len(controls) != 1 or has_lost_errors:
        return rows.assign(y=rows[f"initial_{measure}"])
    return controls[0].assign(y=controls[0][measure])
