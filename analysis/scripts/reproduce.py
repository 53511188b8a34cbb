"""Recomputes the report's main numbers from answers.csv. Needs Study Platform installed."""

from pathlib import Path

import analysis

if __name__ == "__main__":
    report = analysis.analyze(analysis.read_answers(Path(__file__).parent / "answers.csv"))
    print(*report.notes, sep="\n")
    for ranking in report.rankings:
        print(ranking.judgements.label)
        print(ranking.systems.to_csv(index=False))
        print(ranking.pairs.to_csv(index=False))
    if report.has_outcomes:
        print(report.groups.to_csv(index=False))
        effects = report.effects.drop(columns="sentence").rename(columns={"estimate": "difference"})
        print(effects.to_csv(index=False))
        print(report.reliability.to_csv(index=False))
        print(report.mixed_model.terms.to_csv(index=False))
