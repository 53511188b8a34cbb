import pytest

import analysis
from tests.analysis.samples import answers
from tests.support import cli


@pytest.fixture(scope="module")
def simulated():
    return analysis.analyze(answers().assign(simulated=1))


def test_html_says_that_participants_are_simulated(simulated):
    assert "SIMULATED" in simulated.to_html()


def test_latex_says_that_participants_are_simulated(simulated):
    assert "Simulated" in simulated.to_latex()


def test_the_dictionary_says_that_participants_are_simulated(simulated):
    assert simulated.to_dict()["simulated"]


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    """A folder with the report and plots of variants whose names look like markup."""
    folder = tmp_path_factory.mktemp("report")
    table = answers().replace({"variant": {"a": "<script>$x_1$", "b": "50% & \\more"}})
    table.to_parquet(folder / "answers.parquet")
    outputs = ["--out", folder / "report.html", "--out", folder / "report.tex"]
    cli("analyze", folder / "answers.parquet", *outputs, "--figures", folder)
    return folder


def test_html_escapes_names(written):
    html = (written / "report.html").read_text()
    assert "<script" not in html
    assert "&lt;script&gt;" in html


def test_html_embeds_its_plots(written):
    assert "data:image/svg+xml" in (written / "report.html").read_text()


def test_latex_escapes_names(written):
    assert r"50\% \& \textbackslash{}more" in (written / "report.tex").read_text()


def test_plots_are_written_as_pdf(written):
    assert (written / "groups.pdf").read_bytes().startswith(b"%PDF")
