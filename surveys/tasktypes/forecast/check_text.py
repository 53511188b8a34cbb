"""The forecasting blocks' tables in the design check, for the command line."""

from typing import Any

from analysis.formats import Section


def with_redraws(row: dict[str, Any], name: str) -> str:
    redrawn = row.get(f"{name}_redrawn")
    if row[name] is None or redrawn is None:
        return "-"
    return f"{row[name]:.0%} ({redrawn:.0%})"


def sections(check: dict[str, Any]) -> list[Section]:
    found = [learners(check), rules(check), changes(check)]
    return [section for section in found if section.rows]


def learners(check: dict[str, Any]) -> Section:
    title = (
        "Simulated programs, which are no evidence about people. In brackets, the mean of "
        f"{check['redraws']} redraws."
    )
    rows = [
        [
            row["block"],
            row["variant"],
            with_redraws(row, "nearest_example"),
            with_redraws(row, "class_average"),
        ]
        for row in check["simulated_learners"]
    ]
    return Section(title, "", ["Block", "Variant", "Nearest example", "Each label's average"], rows)


def rules(check: dict[str, Any]) -> Section:
    rows = [
        [
            row["block"],
            f"{row['constant_accuracy']:.0%}",
            with_redraws(row, "feature_accuracy") if row["feature"] else "-",
            with_redraws(row, "closeness"),
        ]
        for row in check["rules"]
    ]
    header = ["Block", "Always the same", "One feature", "Distance"]
    return Section("Trivial rules:", "", header, rows)


def changes(check: dict[str, Any]) -> Section:
    rows = [[row["block"], row["method"], row["all_items"]] for row in check["changed_features"]]
    title = "What each method changes, over all rejected items (without uncertainty, over all):"
    return Section(title, "", ["Block", "Method", "Features"], rows)
