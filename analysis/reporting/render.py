"""Results as HTML."""

from importlib.resources import files

import jinja2
from markupsafe import Markup

from analysis.reporting.apa_results import SYMBOL
from analysis.reporting.plots import plots
from analysis.reporting.results import Results
from analysis.reporting.sections import sections
from explainers.common.figures import embedded

TEMPLATES = jinja2.Environment(loader=jinja2.PackageLoader("analysis"), autoescape=True)


def with_italics(paragraph: str) -> Markup:
    parts = SYMBOL.split(paragraph)  # every second one is a symbol
    return Markup().join(
        Markup("<i>{}</i>").format(part) if position % 2 else part
        for position, part in enumerate(parts)
    )


TEMPLATES.filters["with_italics"] = with_italics


def fragment(results: Results) -> str:
    """The report's body, for a page that brings its own frame and styles."""
    figures = {name: embedded(draw) for name, draw in plots(results).items()}
    template = TEMPLATES.get_template("report.html")
    return template.render(results=results, sections=sections(results), figures=figures)


def document(results: Results) -> str:
    """One file with everything in it."""
    style = (files("analysis") / "static/base.css").read_text(encoding="utf-8")
    template = TEMPLATES.get_template("document.html")
    return template.render(title=results.title, style=style, body=fragment(results))
