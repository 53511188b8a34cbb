"""Jobs that read a study's answers, or simulate some."""

from functools import partial

from analysis.planning import power_plot
from analysis.reporting import render
from analysis.reporting.plots import plots
from explainers.common.figures import embedded
from surveys.domain.jobs import kinds
from surveys.domain.results import downloads, planning, reports
from surveys.workers.run import Run


def results_page(work: kinds.ResultsPage, run: Run) -> kinds.Outcome:
    report = reports.report(run.study, run.progress)
    run.progress("Analysing", 0)
    run.file.write(render.fragment(report).encode())
    return kinds.Outcome(plots=list(plots(report)))


def download(work: kinds.Download, run: Run) -> None:
    downloads.write(run.study, work.name, run.file, work.ids, run.progress)


def pilot(work: kinds.Pilot, run: Run) -> None:
    run.write_json(planning.from_pilot(run.study).model_dump())


def power(work: kinds.Power, run: Run) -> None:
    curves = planning.curves(work.assumptions, work.studies)
    if work.form == "json":
        run.write_json(curves.to_dict())
        return
    header, rows = curves.tabulated()
    plot = embedded(partial(power_plot.plot, curves))
    page = {"curves": curves, "header": header, "rows": rows, "plot": plot}
    run.write_html("workbench/parts/power.html", page)


def ranking_power(work: kinds.RankingPower, run: Run) -> None:
    plan = planning.ranking(work.assumptions, work.studies)
    if work.form == "json":
        run.write_json(plan.to_dict())
        return
    header, rows = plan.tabulated()
    run.write_html(
        "workbench/parts/power_ranking.html", {"plan": plan, "header": header, "rows": rows}
    )
