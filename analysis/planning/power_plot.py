"""Power curves as a plot."""

from matplotlib.figure import Figure

from analysis.planning.curves import WANTED, Curves
from explainers.common.figures import look


def plot(curves: Curves, figure: Figure) -> None:
    axes = figure.subplots()
    for series, (questions, curve) in enumerate(curves.table.groupby("questions")):
        label = f"{questions} questions"
        axes.plot(curve["participants"], 100 * curve["power"], label=label, **look(series))
    axes.axhline(100 * WANTED, color="grey", linestyle="dashed")
    axes.set(xlabel=curves.assumed.who.capitalize(), ylabel="Simulated power (%)", ylim=(0, 102))
    figure.legend(loc="outside right center")
