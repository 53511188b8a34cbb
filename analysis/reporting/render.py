"""Results as HTML."""

from importlib.resources import files

import jinja2

from analysis.reporting.plots import plots
from analysis.reporting.results import Results
from analysis.reporting.sections import sections
from explainers.common.figures import embedded

TEMPLATES = jinja2.Environment(loader=jinja2.PackageLoader("analysis"), autoescape=True)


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
