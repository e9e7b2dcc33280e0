"""Fetching networks, and converting them once."""

import http.server
import os
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from logocli import LogocliError, Photo, Regions, UsageError, unit
from logocli_deep.backbones import graph_cache, networks, runtime, tuning
from logocli_deep.backbones.embedding import Embedding
from logocli_deep.backbones.graph import Graph
from logocli_deep.options import EmbeddingOptions

pytestmark = pytest.mark.usefixtures("own_cache")
PIXELS = np.random.default_rng(0).integers(0, 256, (2, 64, 64, 3), np.uint8)


@pytest.fixture
def hub(tiny_dino, tmp_path):
    """A local stand-in for the hub, and a function that converts its network in a new process."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_HEAD(self):
            file = Path(tiny_dino, Path(self.path).name)
            self.body = file.read_bytes() if server.mode != "gone" and file.is_file() else b""
            self.send_response(200 if self.body else 404)
            self.send_header("Content-Length", str(len(self.body)))
            self.send_header("ETag", f'"{len(self.body)}"')
            self.send_header("X-Repo-Commit", "a" * 40)
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            if server.mode == "cut" and self.path.endswith(".safetensors"):
                self.wfile.write(self.body[:1000])
                self.wfile.flush()
                server.process.kill()
            else:
                self.wfile.write(self.body)

        def log_message(self, *arguments):
            pass

    def convert(mode, **variables):
        server.mode = mode
        script = (
            "import logocli, sys; from logocli_deep.backbones import networks\n"
            "try: networks.prepare_image_encoder('acme/tiny', 'tokens', False)\n"
            "except logocli.LogocliError as error: sys.exit(str(error))"
        )
        variables |= {
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "HF_HUB_CACHE": str(tmp_path / "hub"),
            "NO_PROXY": "127.0.0.1",
            "no_proxy": "127.0.0.1",
        }
        server.process = subprocess.Popen(
            [sys.executable, "-c", script], env=os.environ | variables, stderr=subprocess.PIPE
        )
        said = server.process.communicate(timeout=120)[1].decode()
        assert "Traceback" not in said
        return server.process.returncode, said

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield convert
        server.shutdown()


def test_a_download_survives_being_offline_and_being_killed(hub):
    status, said = hub("whole", HF_HUB_OFFLINE="1")
    assert status == 1 and "Cannot download" in said and "LOGOCLI_WEIGHTS" in said
    assert hub("cut")[0] != 0
    status, said = hub("whole")
    assert status == 0 and "Downloading acme/tiny" in said
    assert hub("gone") == (0, "")


def test_two_first_runs_convert_once(tiny_dino, capsys):
    with ThreadPoolExecutor(2) as pool:
        files = set(
            pool.map(lambda _: graph_cache.graph_file(tiny_dino, "tokens", "int8"), range(2))
        )
    assert len(files) == 1
    assert capsys.readouterr().err.count("Converting") == 1


def test_a_folder_stands_in_for_the_hub(tiny_dino, monkeypatch):
    monkeypatch.setenv("LOGOCLI_WEIGHTS", str(Path(tiny_dino).parent))
    assert networks.width("nobody/tiny-dino") == 32
    with pytest.raises(LogocliError, match="there is no folder"):
        networks.width("nobody/other")


def test_changed_weights_are_not_served_from_the_cache(tiny_dino, tmp_path):
    folder = shutil.copytree(tiny_dino, tmp_path / "copy")
    graph_cache.graph_file(str(folder), "tokens", "fp32")
    file = folder / "model.safetensors"
    file.write_bytes(file.read_bytes()[:5000])
    with pytest.raises(LogocliError, match="damaged"):
        graph_cache.graph_file(str(folder), "tokens", "fp32")


def test_the_wrong_kind_of_network_is_refused(tiny_siglip):
    with pytest.raises(UsageError, match="it is a siglip network"):
        networks.prepare_image_encoder(tiny_siglip, "tokens", True)


def test_eight_bits_stay_close_to_fp32(tiny_siglip):
    exact, rounded = (
        networks.ImageEncoder(tiny_siglip, "embedding", quantised)(PIXELS)[0]
        for quantised in (False, True)
    )
    assert (unit(exact) * unit(rounded)).sum(axis=1).min() > 0.999


@pytest.mark.parametrize("precision", ["uint8", None])
def test_the_largest_products_do_not_overflow(precision):
    graph = Graph(precision or graph_cache.precision(True))
    y = graph.linear(graph.input("x", np.float32, [4, 256]), np.full((8, 256), -2.0), np.ones(8))
    session = runtime.open_session(graph.serialise({"y": y}))
    np.testing.assert_allclose(session.run(None, {"x": np.ones((4, 256), "f")})[0], -511, rtol=1e-3)


def test_an_installed_gpu_provider_comes_first(monkeypatch):
    providers = ["CUDAExecutionProvider", "CPUExecutionProvider"]
    monkeypatch.setattr("onnxruntime.get_available_providers", lambda: ["Other", *providers])
    monkeypatch.setattr("onnxruntime.InferenceSession", lambda *_, providers: providers)
    assert runtime.open_session(b"") == providers


def test_crops_of_several_photos_share_batches_in_full_precision(tiny_siglip):
    feature = Embedding(EmbeddingOptions(backbone=tiny_siglip, size=48, int8=False))
    photos = [Photo(pixels) for pixels in PIXELS]
    regions = [Regions([[0, 0, 30, 30]] * 3), Regions([[9, 9, 50, 40], [20, 0, 64, 64]])]
    batch = feature.describe_batch(photos, regions)
    for rows, alone in zip(batch, map(feature.describe, photos, regions), strict=True):
        np.testing.assert_allclose(rows.joined(), alone.joined(), atol=0.01)


def test_a_tuning_replaces_some_tensors_and_adds_to_others():
    published = {"a": np.ones((2, 2), np.float32), "b": np.ones(2), "c": np.ones(1)}
    arrays = {
        "a.up": np.array([[1], [2]], "f2"),
        "a.down": np.array([[3, 4]], "f2"),
        "b": np.zeros(2),
    }
    tuned = tuning.Tuning.of(arrays).applied_to(published.__getitem__)
    assert [tuned(name).tolist() for name in "abc"] == [[[4, 5], [7, 9]], [0, 0], [1]]
