"""A report as HTML or LaTeX."""

from importlib.resources import files

import jinja2
import pandas as pd

from analysis.reporting.plots import plots
from analysis.reporting.report import Report
from analysis.reporting.sections import sections
from explainers.common.figures import embedded

TEMPLATES = jinja2.Environment(loader=jinja2.PackageLoader("analysis"), autoescape=True)
LATEX = str.maketrans(
    {char: "\\" + char for char in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": "$<$", ">": "$>$", "|": "$|$", "[": "{[}", "*": "{*}", "“": "``", "”": "''", "\n": " "}
    | {"\N{MINUS SIGN}": "$-$", "\N{EN DASH}": "--", "\N{PRIME}": "$'$"}
)


def fragment(report: Report) -> str:
    """The report's body, for a page that brings its own frame and styles."""
    figures = {name: embedded(draw) for name, draw in plots(report).items()}
    template = TEMPLATES.get_template("report.html")
    return template.render(report=report, sections=sections(report), figures=figures)


def document(report: Report) -> str:
    style = (files("analysis") / "static/base.css").read_text(encoding="utf-8")
    template = TEMPLATES.get_template("document.html")
    return template.render(title=report.title, style=style, body=fragment(report))


def latex(report: Report) -> str:
    """One table environment for each section. They need the booktabs package."""
    mark = "".join(f"{mark}. " for mark in report.marks)
    return "\n".join(
        pd.DataFrame(
            [[cell.translate(LATEX) for cell in row] for row in section.rows],
            columns=[name.translate(LATEX) for name in section.header],
        ).to_latex(
            index=False,
            caption=f"{mark}{section.title}{' (exploratory)' * section.exploratory}. "
            f"{section.note}".translate(LATEX),
        )
        for section in sections(report)
        if section.rows
    )
