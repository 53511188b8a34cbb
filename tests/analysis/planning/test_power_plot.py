from tests.support import cli


def test_the_curves_are_written_as_svg(tmp_path):
    path = tmp_path / "power.svg"
    cli("power", "--participants=10", "--simulations=50", "--out", path)
    assert "<svg" in path.read_text()
