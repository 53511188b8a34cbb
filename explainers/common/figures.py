"""The look of every plot, and its export. No pyplot state is used, so threads can share it."""

import base64
import io
import threading
from collections.abc import Callable
from typing import Any

import matplotlib as mpl
from cycler import cycler
from matplotlib.figure import Figure

# Okabe and Ito's palette
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555"]
MARKERS = "osD^vPX"
STYLE: dict[Any, Any] = {
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "font.size": 9,
    "legend.frameon": False,
    "text.parse_math": False,  # a dollar sign in a name is a dollar sign
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
    "svg.hashsalt": "studyplatform",
}
UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}  # so that files repeat exactly
DRAWING = threading.Lock()  # the style is global to matplotlib
Draw = Callable[[Figure], None]


def look(series: int) -> dict[str, Any]:
    """A colour and a marker, so that colour never carries a meaning alone."""
    return {"color": COLOURS[series % len(COLOURS)], "marker": MARKERS[series % len(MARKERS)]}


def drawn(draw: Draw, form: str = "svg") -> bytes:
    buffer = io.BytesIO()
    with DRAWING, mpl.rc_context(STYLE):
        figure = Figure((6.5, 3), layout="constrained")
        draw(figure)
        figure.savefig(buffer, format=form, metadata=UNDATED.get(form), dpi=160)
    return buffer.getvalue()


def embedded(draw: Draw) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(drawn(draw)).decode()
