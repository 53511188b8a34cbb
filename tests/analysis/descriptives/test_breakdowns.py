def test_timing_gives_the_median(details):
    assert details["timing"]["median"].item() == 4.5


def test_each_level_of_confidence_has_its_accuracy(details):
    assert details["confidence"]["mean"].tolist() == [0.75, 1]
