import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

import explainers
from explainers import InputError
from explainers.data.mnist import read_patterns
from tests.support import reference


@pytest.fixture(scope="module")
def with_a_pattern():
    return read_patterns().query("chance >= 0.9").index


def test_every_test_digit_is_kept(mnist_data):
    assert len(mnist_data.test) == 3019


def test_no_training_digit_has_a_removed_pattern(mnist_data, with_a_pattern):
    assert not with_a_pattern.isin(mnist_data.train.ids).any()


def test_removed_patterns_are_a_blind_spot(mnist_data, mnist_run, with_a_pattern):
    tested = with_a_pattern.intersection(mnist_data.test.ids)
    assert tested.isin(mnist_run.rejected("epistemic").index).mean() >= 0.75


def test_the_papers_recipe_removes_as_many_as_the_paper():
    assert len(explainers.read_data("mnist479-paper").train) == pytest.approx(18_056 - 869, abs=15)


def test_a_file_without_mnists_checksum_is_refused(tmp_path):
    (tmp_path / "train-images-idx3-ubyte").write_bytes(b"something else")
    with pytest.raises(InputError, match="checksum"):
        explainers.read_data(tmp_path)


def test_a_folder_gives_all_of_mnist():
    data = explainers.read_data(reference("bundle/mnist"))
    assert len(data.train) == 60_000
    assert len(data.test) == 10_000
    assert len(data.target.levels) == 10


def test_mnist_is_downloaded_once(tmp_path, monkeypatch):
    handler = partial(SimpleHTTPRequestHandler, directory=reference("bundle/mnist"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    with HTTPServer(("127.0.0.1", 0), handler) as mirror:
        threading.Thread(target=mirror.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{mirror.server_port}/"
        monkeypatch.setattr("explainers.data.mnist.MIRROR", address)
        downloaded = explainers.read_data("mnist")
        mirror.shutdown()
    assert len(downloaded.train) == 60_000
    assert len(explainers.read_data("mnist").train) == 60_000
