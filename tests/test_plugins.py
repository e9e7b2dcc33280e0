import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest

import logocli
from logocli_toy import Blobs, NearestMean
from support import install_plugin

RIVAL = """
import logocli
from logocli_toy import Blobs

@logocli.hookimpl
def register_proposers():
    return [type("Rival", (Blobs,), {})]
"""


def registry_with(**offers):
    registry = logocli.Registry.installed()
    hooks = {
        f"register_{kind}": logocli.hookimpl(lambda classes=classes: classes)
        for kind, classes in offers.items()
    }
    registry.add(
        type("Hooks", (SimpleNamespace,), {k: staticmethod(v) for k, v in hooks.items()})(), "ours"
    )
    return registry


def test_plugins_are_listed_with_their_options(cli):
    shown = cli("plugins").stdout
    for text in "mser.delta", "rbf-svm", "blobs.least_area*", "logocli-toy", "training.scenes":
        assert text in shown


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("import no_such_library", "no_such_library"),
        (RIVAL.replace("register_proposers", "register_proposer"), "unknown hook"),
        (RIVAL.replace("register_proposers", "register_features"), "no Feature"),
    ],
)
def test_a_broken_plugin_is_named_and_left_out(cli, tmp_path, source, reason):
    done = cli("plugins", "blobs", plugins=[install_plugin(tmp_path, "logocli-broken", source)])
    assert "logocli-broken" in done.stderr
    assert reason in done.stderr
    assert "least_area" in done.stdout


def test_two_plugins_of_one_name_are_both_named(cli, tmp_path):
    done = cli("plugins", plugins=[install_plugin(tmp_path, "logocli-rival", RIVAL)], status=1)
    assert all(text in done.stderr for text in ("'blobs'", "logocli-rival", "logocli-toy"))


def test_parts_that_cannot_work_are_refused_before_any_photo_is_read(tmp_path):
    class Fussy(NearestMean):
        name = "fussy"

        def objection(self, parts):
            return f"it dislikes {parts.proposer.name}"

    registry = registry_with(classifiers=[Fussy])
    with pytest.raises(logocli.UsageError, match=r"'fussy'.*dislikes blobs"):
        logocli.train(tmp_path / "missing", method="toy", classifier="fussy", registry=registry)


def test_a_learning_proposer_is_fitted_saved_and_sent_to_workers(tmp_path, toy_data):

    class Measured(Blobs):
        name = "measured"
        width = None

        def fit(self, data):
            widths = data.map(lambda example: example.load().width, data.examples, "Measuring")
            self.width = max(widths)

        def state(self):
            return {} if self.width is None else {"width": np.array(self.width)}

        def restore(self, state):
            self.width = int(state["width"])

        def propose(self, photo):
            return logocli.Regions.merge(
                [super().propose(photo), logocli.Regions([[0, 0, self.width, 2]])]
            )

    common = {"proposer": "measured", "registry": registry_with(proposers=[Measured]), "jobs": 1}
    logocli.train(toy_data, tmp_path / "m", method="toy", **common)
    logocli.propose(toy_data, tmp_path / "p.json", model=tmp_path / "m", **common)
    assert logocli.read_results(tmp_path / "p.json").photos[0].detections.boxes[-1, 2] == 160


def test_help_loads_no_heavy_library():
    script = (
        "import sys; from logocli._cli.app import app; app(['--help'], standalone_mode=False);"
        "print('loaded:', *{'cv2', 'sklearn', 'onnxruntime', 'numpy', 'pydantic'} & {*sys.modules})"
    )
    shown = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert "detect" in shown
    assert shown.endswith("loaded:\n")


def test_every_public_name_exists():
    assert all(hasattr(logocli, name) for name in logocli.__all__)
