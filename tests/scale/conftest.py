import pytest

import logocli
from faults import PLUGIN, Job
from support import install_plugin


@pytest.fixture(scope="session")
def faulty_plugin(tmp_path_factory):
    return install_plugin(tmp_path_factory.mktemp("faulty"), "logocli-faulty", PLUGIN)


@pytest.fixture
def job(tmp_path, toy_model, faulty_plugin):
    return Job(tmp_path, toy_model, faulty_plugin)


@pytest.fixture
def detect(tmp_path, toy_model):
    """`logocli.detect` with the toy model, into the test's own `detections.json`."""

    def run(paths, output="detections.json", **options):
        return logocli.detect(
            paths, tmp_path / output, **{"model": toy_model, "jobs": 1, **options}
        )

    return run
