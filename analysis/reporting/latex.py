"""Results as LaTeX tables."""

import pandas as pd

from analysis.formats import Section
from analysis.reporting.apa_results import SYMBOL
from analysis.reporting.results import Results
from analysis.reporting.sections import sections

ESCAPES = str.maketrans(
    {
        **{character: "\\" + character for character in "&%$#_{}"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": "$<$",
        ">": "$>$",
        "|": "$|$",
        "[": "{[}",
        "*": "{*}",
        "“": "``",
        "”": "''",
        "\n": " ",
        "\N{MINUS SIGN}": "$-$",
        "\N{EN DASH}": "--",
        "\N{PRIME}": "$'$",
        "\N{MULTIPLICATION SIGN}": r"$\times$",
        "\N{PLUS-MINUS SIGN}": r"$\pm$",
        "\N{GREEK SMALL LETTER ALPHA}": r"$\alpha$",
        "\N{GREEK SMALL LETTER OMEGA}": r"$\omega$",
    }
)


def tables(results: Results) -> str:
    """A table for each section, and the paragraphs for a paper. They need the booktabs package."""
    with_rows = [section for section in sections(results) if section.rows]
    parts = [table(section, results.short_notes) for section in with_rows]
    parts += [paragraph(heading, text) for heading, text in results.paragraphs.items()]
    return "\n".join(parts)


def paragraph(heading: str, text: str) -> str:
    in_italics = SYMBOL.sub(r"\\textit{\1}", escape(text))
    return f"\\paragraph{{{heading.capitalize()}}} {in_italics}\n"


def table(section: Section, short_notes: list[str]) -> str:
    title = section.title
    if section.exploratory:
        title += " (exploratory)"
    caption = ". ".join([*short_notes, title, section.note])
    header = [escape(name) for name in section.header]
    rows = [[escape(cell) for cell in row] for row in section.rows]
    return pd.DataFrame(rows, columns=header).to_latex(index=False, caption=escape(caption))


def escape(text: str) -> str:
    return text.translate(ESCAPES)
