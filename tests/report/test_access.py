"""Only the review's own user gets in."""

import socket
import webbrowser
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

FOUND = {"a.png": [("Ruby", 10, 20, 50, 40, 0.9)]}


@pytest.fixture
def app(write_found, serve):
    return serve(write_found(FOUND))


def status(app, path, method="GET", body=None, **headers):
    """`path` may hold {}, for the path with the token."""
    address = urlsplit(app.url)
    connection = HTTPConnection(address.netloc)
    headers = {"Content-Type": "application/json"} | {
        k.replace("_", "-"): v for k, v in headers.items()
    }
    connection.request(method, path.format(address.path), body, headers)
    return connection.getresponse().status


def test_the_address_is_on_loopback_with_a_new_token(app, write_found, serve):
    first, second = (urlsplit(each.url) for each in (app, serve(write_found(FOUND))))
    assert first.hostname == "127.0.0.1" and len(first.path) > 30 and first.path != second.path
    assert status(app, "{}summary") == status(app, "{}summary", Host="localhost:1234") == 200


@pytest.mark.parametrize(
    ("path", "headers", "expected"),
    [
        ("/", {}, 403),
        ("/summary", {}, 403),
        ("/%C3%A9/crops/0.jpg", {}, 403),
        ("{}summary", {"Host": "elsewhere.example"}, 403),
        ("{}summary", {"Host": "127.0.0.1.elsewhere.example"}, 403),
        ("{}summary", {"Origin": "http://127.0.0.1:1"}, 403),
        ("{}summary", {"Origin": "null"}, 403),
        ("{}static/../server.py", {}, 404),
        ("{}static/..%2Fserver.py", {}, 404),
        ("{}photos/a.png", {}, 404),
        ("{}crops/7.jpg", {}, 409),
        ("{}pictures/7.jpg", {}, 409),
    ],
)
def test_other_hosts_origins_and_paths_are_refused(app, path, headers, expected):
    assert status(app, path, **headers) == expected


def test_a_refused_or_malformed_action_saves_nothing(app):
    body = '{"rows": [0], "wrong": true}'
    assert status(app, "{}decide", "POST", body, Origin="http://elsewhere.example") == 403
    assert status(app, "{}decide", "POST", body, Content_Type="text/plain") == 415
    assert status(app, "{}decide", "POST", '{"rows": [-1]}') == 409
    assert status(app, "{}decide", "POST", '{"rows": [0], "brand": "?"}') == 409
    assert (
        status(app, "{}draw", "POST", '{"picture": 0, "box": [NaN, 0, 1, 1], "brand": "A"}') == 400
    )
    assert not app.marks.exists()


def test_the_browser_is_given_an_address_that_works_once(app, monkeypatch):
    opened = []
    monkeypatch.setattr(webbrowser, "open", opened.append)
    app.open_browser()
    path = urlsplit(opened[0]).path
    assert path not in app.url
    assert [status(app, path), status(app, path)] == [302, 403]


def test_a_port_is_used_or_its_refusal_explained(write_found, serve, cli):
    results = write_found(FOUND)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert "another --port" in cli("review", "--no-browser", "--port", port, status=1).stderr
    assert f":{port}/" in serve(results, port=port).url
