import torch


def test_nearest_is_the_closest_certain_training_row(compas_run, compas_data):
    def points(frame):
        return compas_run.model.codec.encode(compas_run.values(frame))

    training = compas_data.frame(compas_data.train)
    is_certain = compas_run.uncertainty(training)["total"] <= compas_run.threshold("total") * 0.9999
    rejected = points(compas_run.rejected("total"))
    shortest = torch.cdist(rejected, points(training[is_certain])).amin(1)
    found = (points(compas_run.shown("nearest", "total")) - rejected).norm(dim=1)
    assert torch.allclose(found, shortest, atol=0.01)
