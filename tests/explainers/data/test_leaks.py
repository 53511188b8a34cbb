import explainers


def test_compas_lacks_the_column_that_leaks(compas_data):
    assert "is_recid" not in compas_data.space.columns


def test_the_papers_compas_warns_of_its_leak():
    assert "'is_recid' alone all but gives away" in explainers.read_data("compas-paper").notes[0]
