"""Nothing leaves the machine, and nothing private gets into what is passed on."""

import json
import shutil
import stat
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import openpyxl
import pytest

import logocli
from clips import steady, write_clip
from logocli._base.redaction import redacted
from support import detections_in, write_toy_folder

RUBY, MOSS = [("Ruby", 20, 10, 40, 30)], [("Moss", 20, 10, 40, 30)]
PHOTO = Path(__file__).parents[2] / "examples/photos/street-01.jpg"

# Every process of the command runs this first. A fault ends it before any harm is done.
GUARD = """
import importlib.metadata, os, sys

def note(text):
    with open(os.environ["GUARD_LOG"], "a") as log:
        log.write(text + "\\n")

def guard(event, arguments):
    if event == "import" and arguments[0].startswith("onnxruntime.capi"):
        if os.environ.get("ORT_DISABLE_TELEMETRY") != "1":
            os._exit(99)
        note(f"loaded {os.getpid()}")
    if event == "socket.getaddrinfo" or (event == "socket.connect" and type(arguments[1]) is tuple):
        note(f"connection {arguments}")
        raise OSError("no connection is allowed")

sys.addaudithook(guard)
version = importlib.metadata.version  # As if onnxruntime-gpu stood in its place.
importlib.metadata.version = lambda name: version(name.replace("onnxruntime", "absent"))
"""


def test_a_run_with_cached_weights_stays_on_the_machine(cli, tmp_path, monkeypatch):
    logocli.info("deep").prepare()
    (tmp_path / "guard").mkdir()
    (tmp_path / "guard/sitecustomize.py").write_text(GUARD)
    monkeypatch.setenv("GUARD_LOG", str(tmp_path / "guard.log"))
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY")
    cli("detect", PHOTO, plugins=[tmp_path / "guard"])
    events = set((tmp_path / "guard.log").read_text().splitlines())
    assert {event.split()[0] for event in events} == {"loaded"}
    assert len(events) == 2, "the command and its worker"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("https://me:pw@host/a.jpg?sig=x&b=1", "https://host/a.jpg"),
        ("403, url='http://host/a b.jpg?token'.", "403, url='http://host/a b.jpg'."),
        ("zip://a?.jpg::https://host/all.zip?t=1", "zip://a?.jpg::https://host/all.zip"),
        ("Cannot list az://box/a?sv=1&sig=x: refused.", "Cannot list az://box/a: refused."),
        ("There is no file https:/host/a.txt?t=1.", "There is no file https:/host/a.txt."),
        ("s3://bucket/why?.jpg and C:/a@b/c?.jpg", "s3://bucket/why?.jpg and C:/a@b/c?.jpg"),
    ],
)
def test_redaction(text, expected):
    assert redacted(text) == expected


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Serves two photos to those who have the token. `pick=b` gives b.png under any name."""
    pytest.importorskip("aiohttp")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    folder = write_toy_folder(tmp_path / "served", {"a.png": RUBY, "b.png": MOSS})

    class Handler(SimpleHTTPRequestHandler):
        def send_head(self):
            if "token=SECRET" not in self.path:
                return self.send_error(403)
            self.path = "/b.png" if "pick=b" in self.path else self.path
            return super().send_head()

    with ThreadingHTTPServer(("127.0.0.1", 0), lambda *x: Handler(*x, directory=folder)) as own:
        threading.Thread(target=own.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{own.server_port}"
        own.shutdown()


def test_a_token_is_used_but_never_written(server, cli, toy_model, tmp_path, store):
    urls = f"{server}/a.png?token=SECRET", f"{server}/b.png?token=SECRET2"
    runs = [cli("detect", *urls, "--model", toy_model, "--draw", "drawn")]
    assert detections_in(tmp_path / "detections.json") == {"a.png": RUBY, "b.png": MOSS}
    runs.append(cli("report", "--photos", f"{server}/?token=SECRET"))
    runs.append(cli("detect", f"{server}/gone.png?token=SECRET", "--model", toy_model, status=1))
    runs.append(cli("detect", f"{server}/a.png?key=SECRET", "--model", toy_model, status=1))
    assert [run.args for run in runs if "SECRET" in run.stdout + run.stderr] == []
    files = [path for top in (tmp_path, store) for path in top.rglob("*") if path.is_file()]
    assert [x for x in files if b"SECRET" in x.read_bytes() + bytes(x)] == []


def test_urls_that_differ_in_their_query_stay_apart(server, detect):
    found = detect([f"{server}/a.png?token=SECRET&pick={name}" for name in "ab"]).output
    assert sorted(detections_in(found).values()) == [MOSS, RUBY]


def test_a_sponsor_learns_nothing_of_the_users_folders(cli, toy_model, tmp_path):
    folder = write_toy_folder(
        tmp_path / "private-top", {"private-1/a.png": RUBY, "private-2/a.png": RUBY}
    )
    write_clip(folder / "private-1/final.mp4", steady(2), lambda time: RUBY)
    (folder / "private-contract.docx").touch()
    cli("detect", folder, "--model", toy_model, status=3)
    cli("report", "--brand", "Ruby")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "private" not in page and "<h1>Ruby</h1>" in page
    cli("report", "--brand", "Ruby", "-o", "book.xlsx")
    book = openpyxl.load_workbook(tmp_path / "book.xlsx")
    assert "private" not in str([list(sheet.values) for sheet in book])
    assert {row[3] for row in book["Detections"].values} == {
        "File",
        "a.png",
        "a.png (2)",
        "final.mp4",
    }


def test_a_rewritten_file_stays_private(detect, tmp_path):
    folder = write_toy_folder(tmp_path / "photos", {"a.png": RUBY})
    logocli.add_brand(tmp_path / "mine.model", "Nike")

    def write_all():
        logocli.report(
            detect(folder, draw=tmp_path / "drawn", fresh=True).output, tmp_path / "r.html"
        )
        logocli.add_brand(tmp_path / "mine.model", "Puma")

    write_all()
    paths = [tmp_path / x for x in ("detections.json", "drawn/a.png.jpg", "r.html", "mine.model")]
    for path in paths:
        path.chmod(0o600)
    write_toy_folder(folder, {"a.png": MOSS})
    write_all()
    assert [stat.S_IMODE(path.stat().st_mode) for path in paths] == [0o600] * 4


def test_forgetting_a_folder_erases_its_photos_frames_and_augmentations(
    cli, detect, tmp_path, toy_data
):
    detect(kept := write_toy_folder(tmp_path / "photos-2", {"a.png": [("Moss", 1, 1, 9, 9)]}))
    before = logocli.store_info().pictures
    shutil.copytree(toy_data, folder := tmp_path / "photos")
    logocli.train(folder, method="toy", jobs=1)
    write_clip(folder / "clip.mp4", steady(2), lambda time: RUBY)
    detect(folder)
    assert logocli.store_info().pictures > before + 12
    shutil.rmtree(folder)
    assert "Erased" in cli("store", "forget", "photos").stdout
    assert logocli.store_info().pictures == before
    assert detect(kept, "again.json").stored == 1
    assert logocli.forget(kept.rename(tmp_path / "moved")) == 1
    assert logocli.store_info().pictures == 0


def test_a_video_counts_as_one_picture_in_the_store(cli, detect, tmp_path):
    (folder := tmp_path / "clips").mkdir()
    write_clip(folder / "clip.mp4", steady(2), lambda time: RUBY)
    detect(folder)
    assert "It holds 1 picture " in cli("store", "info").stdout
    assert "Erased 1 picture " in cli("store", "forget", "clips").stdout
    assert logocli.store_info().pictures == 0


def test_results_name_no_password(tmp_path):
    document = {
        "images": [],
        "categories": [],
        "annotations": [],
        "info": {"root": "ftp://me:pw@h/a"},
    }
    (tmp_path / "found.json").write_text(json.dumps(document))
    assert (
        "me:pw"
        not in logocli.report(tmp_path / "found.json", tmp_path / "r.html").output.read_text()
    )
