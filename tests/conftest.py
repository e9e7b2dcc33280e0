import signal
import tarfile
from functools import partial
from pathlib import Path

import pytest
from hypothesis import settings

import logocli
from support import COLOURS, run_cli, write_toy_folder

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# A shell's background job ignores Ctrl-C, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def shared_store(tmp_path_factory):
    """Keep what the fixtures extract out of the user's store."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LOGOCLI_STORE", str(tmp_path_factory.mktemp("store")))
        yield


@pytest.fixture(autouse=True)
def store(tmp_path_factory, monkeypatch):
    """The folder of this test's own store."""
    folder = tmp_path_factory.mktemp("store") / "store"
    monkeypatch.setenv("LOGOCLI_STORE", str(folder))
    return folder


@pytest.fixture
def cli(tmp_path):
    """Run the real command in the test's own folder, and check its exit status."""
    return partial(run_cli, cwd=tmp_path)


@pytest.fixture(scope="session")
def toy_data(tmp_path_factory):
    """Twelve labelled photos, four of each toy brand."""
    photos = {
        f"{number:02}.png": [(brand, 20 + 7 * number, 15 + 4 * number, 44, 36)]
        for number, brand in enumerate(list(COLOURS) * 4)
    }
    return write_toy_folder(tmp_path_factory.mktemp("toy-data"), photos)


@pytest.fixture(scope="session")
def toy_model(toy_data, tmp_path_factory):
    """A model file that finds the rectangles of `support.toy_pixels` exactly."""
    path = tmp_path_factory.mktemp("toy-model") / "toy.model"
    logocli.train(toy_data, path, method="toy", jobs=1)
    return path


@pytest.fixture(scope="session")
def stored_models(tmp_path_factory):
    """A folder with each release's models, as RELEASE/KIND.model."""
    folder = tmp_path_factory.mktemp("models")
    for file in (Path(__file__).parent / "stored").glob("*/models.tar.xz"):
        with tarfile.open(file) as archive:
            archive.extractall(folder / file.parent.name, filter="data")
    return folder
