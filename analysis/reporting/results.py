"""All that is computed from a table of answers. Each part is worked out when it is first needed."""

import json
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from analysis.descriptives import advice, breakdowns, choices, corrections
from analysis.descriptives.flow import dropout_p, participant_flow
from analysis.descriptives.reliability import Reliability, reliability_of
from analysis.inference.changes import before_and_after
from analysis.inference.comparisons import Tests, as_comparisons
from analysis.inference.families import as_table
from analysis.inference.groups import by_block, by_group
from analysis.inference.mixed import MixedModel, family_for, fit_mixed
from analysis.inference.teams import Team, teams
from analysis.rankings.ranking import Ranking
from analysis.reporting import apa_methods, apa_rankings, apa_results, notes, ranking_sentences
from analysis.tables.answers import Answers
from analysis.tables.dataset import Dataset

DETAILS = {
    "curves": corrections.curves,
    "corrections": corrections.counts,
    "detection": choices.detection,
    "confusion": choices.confusion,
    "items": breakdowns.difficulty,
    "timing": breakdowns.timing,
    "confidence": breakdowns.confidence,
    "agreement": choices.agreement,
}


@dataclass(frozen=True)
class Results:
    dataset: Dataset
    people: pd.DataFrame | None = None  # all who consented, as `participant_flow` takes them
    title: str = "Study results"
    remarks: tuple[str, ...] = ()
    before_consent: dict[str, int] | None = None  # how many started, and how many declined

    @property
    def answers(self) -> Answers:
        return self.dataset.primary

    @property
    def has_outcomes(self) -> bool:
        """Otherwise there are only rankings, and who took part."""
        return bool(self.dataset.outcomes)

    @cached_property
    def rankings(self) -> list[Ranking]:
        """One for each criterion that systems were judged on, in each block and variant."""
        criteria = self.dataset.judged.criteria if self.dataset.judged else []
        return [Ranking(judgements, self.dataset.status) for judgements in criteria]

    @cached_property
    def tests(self) -> Tests:
        return Tests(self.dataset)

    @cached_property
    def tests_without_exclusions(self) -> Tests | None:
        """With everybody in, if any answers were left out."""
        if (self.answers.table["excluded"] == "").all():
            return None
        return Tests(self.dataset, with_excluded=True)

    @cached_property
    def groups(self) -> pd.DataFrame:
        return by_group(self.answers)

    @cached_property
    def secondary_groups(self) -> list[pd.DataFrame]:
        return [by_group(answers) for answers in self.dataset.outcomes[1:]]

    @cached_property
    def blocks(self) -> pd.DataFrame:
        return by_block(self.answers)

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        return as_comparisons(self.tests.pairs)

    @cached_property
    def without_exclusions(self) -> pd.DataFrame:
        """The comparisons with everybody in; empty if no answers were left out."""
        everyone = self.tests_without_exclusions
        return as_comparisons(everyone.pairs if everyone else [])

    @cached_property
    def effects(self) -> pd.DataFrame:
        """The planned contrasts on every outcome."""
        table = as_table(self.tests.primary + self.tests.secondary)
        return table.assign(primary=table.index < len(self.tests.primary))

    @cached_property
    def baselines(self) -> pd.DataFrame:
        """For each outcome that has one, each variant's mean before, after, and adjusted."""
        tables = [
            before_and_after(answers).reset_index().assign(outcome=answers.name)
            for answers in self.dataset.outcomes
        ]
        return pd.concat(tables)

    @cached_property
    def reliability(self) -> pd.DataFrame:
        """A row for each scale in each block. Within subjects, also in each variant."""
        rows = []
        for answered in self.dataset.scales:
            scale = answered.scale
            samples = answered.by_variant
            if samples and not self.dataset.layout.within:
                samples = {"": pd.concat(samples.values())}
            rows += [
                {"scale": scale.name, "block": scale.block, "variant": variant}
                | asdict(reliability_of(responses))
                for variant, responses in samples.items()
            ]
        return pd.DataFrame(
            rows, columns=["scale", "block", "variant", *Reliability.__annotations__]
        )

    @cached_property
    def decisions(self) -> pd.DataFrame:
        """For decisions made with advice: each group's mean on each measure."""
        return advice.means(self.dataset.decided)

    @cached_property
    def teams(self) -> list[Team]:
        return teams(self.dataset.decided, self.answers)

    @cached_property
    def mixed_model(self) -> MixedModel:
        return self.fit(self.answers, self.answers.included, self.answers.binary)

    @cached_property
    def time_model(self) -> MixedModel:
        trials = self.dataset.trials
        timed = trials.included.query("seconds > 0").drop(columns="baseline", errors="ignore")
        return self.fit(trials, timed.assign(y=np.log(timed["seconds"])), binary=False)

    def fit(self, answers: Answers, table: pd.DataFrame, binary: bool) -> MixedModel:
        if answers.status.sequential:
            problem = "its standard errors don't allow for repeated looks"
            return MixedModel(family_for(binary), problem=problem)
        return fit_mixed(table, answers.layout, binary, answers.has_items)

    @cached_property
    def flow(self) -> pd.DataFrame:
        return participant_flow(self.dataset, self.people)

    @cached_property
    def dropout_p(self) -> float | None:
        return dropout_p(self.flow)

    @cached_property
    def details(self) -> dict[str, pd.DataFrame]:
        """The exploratory tables, with the variants in their order."""
        trials = self.dataset.trials
        table = trials.included
        if table.empty or not trials.has_items:
            return {name: pd.DataFrame() for name in DETAILS}
        positions = {variant: position for position, variant in enumerate(trials.variants)}
        table = table.sort_values("variant", key=lambda names: names.map(positions), kind="stable")
        return {name: describe(table) for name, describe in DETAILS.items()}

    @cached_property
    def notes(self) -> list[str]:
        """What a reader must know before any number."""
        dataset = self.dataset
        found = notes.on_status(dataset.status, self.answers if self.has_outcomes else None)
        if self.has_outcomes:
            found += notes.on_design(self.tests, self.dropout_p)
            found += notes.on_undefined(dataset)
            found += notes.on_scales(self.reliability)
        if dataset.judged:
            found += ranking_sentences.notes(dataset.judged, self.rankings)
        return [*found, *dataset.notes, *self.remarks]

    @property
    def short_notes(self) -> list[str]:
        return notes.in_short(self.dataset.status)

    @property
    def sentences(self) -> dict[str, list[str]]:
        """The verdicts, under the heading of their family. The primary outcome's have none."""
        found = self.sentences_on_outcomes() if self.has_outcomes else {}
        for ranking in self.rankings:
            label = ranking.judgements.label
            heading = f"Systems: {label}" if label else "Systems" if self.has_outcomes else ""
            found[heading] = ranking_sentences.verdicts(ranking)
        return {heading: sentences for heading, sentences in found.items() if sentences}

    def sentences_on_outcomes(self) -> dict[str, list[str]]:
        families = {
            "": self.tests.primary,
            "Secondary outcomes": self.tests.secondary,
            "Moderators": self.tests.moderation,
        }
        return {
            heading: [finding.sentence for finding in findings]
            for heading, findings in families.items()
        }

    @cached_property
    def paragraphs(self) -> dict[str, str]:
        """For a paper, in APA style."""
        tests = self.tests
        results = [f"[{caution}]" for caution in self.notes]
        if self.has_outcomes:
            count = sum(map(len, [tests.primary, tests.secondary, tests.changes, tests.moderation]))
            methods = [apa_methods.paragraph(self.dataset, self.flow, self.reliability, count)]
            results.append(apa_results.paragraph(tests))
        else:
            methods = apa_methods.opening(self.dataset, self.flow)
        methods += apa_rankings.methods(self.rankings)
        for ranking in self.rankings:
            results += apa_rankings.results(ranking)
        return {
            "methods": " ".join(filter(None, methods)),
            "results": " ".join(filter(None, results)),
        }

    def to_dict(self) -> dict[str, Any]:
        return {
            **asdict(self.dataset.status),
            "notes": self.notes,
            **(self.outcomes_as_dict() if self.has_outcomes else {}),
            "rankings": [ranking_as_dict(ranking) for ranking in self.rankings],
            "flow": records(self.flow),
            "before_consent": self.before_consent,
            "paragraphs": self.paragraphs,
        }

    def outcomes_as_dict(self) -> dict[str, Any]:
        tests = self.tests
        everyone = self.tests_without_exclusions
        exploratory: dict[str, Any] = {name: records(table) for name, table in self.details.items()}
        exploratory["log_seconds_model"] = model_as_dict(self.time_model)
        secondary = zip(self.dataset.outcomes[1:], self.secondary_groups, strict=True)
        return {
            "outcome": self.answers.outcome.measure,
            "outcomes": [answers.outcome.model_dump() for answers in self.dataset.outcomes],
            **self.dataset.layout.model_dump(),
            "planned": self.answers.planned,
            "groups": records(self.groups),
            "secondary_groups": [
                {"outcome": answers.name} | row
                for answers, rows in secondary
                for row in records(rows)
            ],
            "blocks": records(self.blocks),
            "effects": records(self.effects),
            "effects_without_exclusions": records(as_table(everyone.primary if everyone else [])),
            "comparisons": records(self.comparisons),
            "comparisons_without_exclusions": records(self.without_exclusions),
            "baselines": records(self.baselines),
            "changes": records(as_table(tests.changes)),
            "moderation": records(as_table(tests.moderation)),
            "cohort_differences": records(as_table(tests.cohort_differences)),
            "effects_by_moderator": records(as_table(tests.in_each_kind)),
            "decisions": records(self.decisions),
            "teams": [team_as_dict(team) for team in self.teams],
            "reliability": records(self.reliability),
            "mixed_model": model_as_dict(self.mixed_model),
            "dropout_p": self.dropout_p,
            "exploratory": exploratory,
        }

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=1, allow_nan=False)


def ranking_as_dict(ranking: Ranking) -> dict[str, Any]:
    judgements = ranking.judgements
    return {
        "kind": judgements.kind,
        "block": judgements.block,
        "variant": judgements.variant,
        "criterion": judgements.criterion,
        "judgements": len(judgements.table),
        "raters": ranking.raters,
        "prompts": ranking.prompts,
        "notes": ranking.standings.notes,
        "sentences": ranking_sentences.verdicts(ranking),
        "systems": records(ranking.systems),
        "pairs": records(ranking.pairs),
        "biases": records(ranking.biases),
        "alpha": next(iter(records(ranking.alpha)), None),
        "judge": records(ranking.judge),
        "coverage": records(ranking.coverage),
        "rater_agreement": records(ranking.rater_agreement),
        "disputed": records(ranking.disputed),
    }


def team_as_dict(team: Team) -> dict[str, Any]:
    effects = records(as_table(list(team.against.values())))
    return {
        "block": team.block,
        "variant": team.variant,
        "verdict": team.verdict,
        "effects": effects,
    }


def model_as_dict(model: MixedModel) -> dict[str, Any]:
    return {
        "family": model.family,
        "formula": model.formula,
        "terms": records(model.terms),
        "sd": {name: float(value) for name, value in model.sd.items()},
        "problem": model.problem,
    }


def records(table: pd.DataFrame) -> list[dict[Any, Any]]:
    """The rows as JSON can hold them, with None for what is missing."""
    return table.astype(object).where(table.notna(), None).to_dict("records")
