"""Power curves as a plot."""

from matplotlib.figure import Figure

from analysis.planning.power import WANTED, Curves
from explainers.common.figures import look


def plot(curves: Curves, figure: Figure) -> None:
    axes = figure.subplots()
    for i, (questions, part) in enumerate(curves.table.groupby("questions")):
        axes.plot(
            part["participants"], 100 * part["power"], label=f"{questions} questions", **look(i)
        )
    axes.axhline(100 * WANTED, color="grey", linestyle="dashed")
    axes.set(xlabel="Participants for each variant", ylabel="Simulated power (%)", ylim=(0, 102))
    figure.legend(loc="outside right center")
