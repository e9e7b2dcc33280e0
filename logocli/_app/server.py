"""Starting the review's app, on this machine alone."""

import os
import socket
import threading
import webbrowser
from pathlib import Path
from typing import TYPE_CHECKING, Self

from werkzeug.serving import WSGIRequestHandler, make_server

from logocli._app.access import Access
from logocli._app.routes import make_app
from logocli._app.workspace import Workspace
from logocli._base import LogocliError
from logocli._jobs.paths import PathLike, Paths, as_paths, optional_path

if TYPE_CHECKING:
    from logocli._plugins import Registry

_LOOPBACK = "127.0.0.1"


class _QuietHandler(WSGIRequestHandler):
    def log(self, *arguments: object) -> None:
        """Every address holds the token, so none is logged."""


class Review:
    """A running app. Use it as a context manager, or `close` it.

    Attributes:
        url: Its address, with the token. Whoever has that can see the pictures and correct them.
        marks: The file in which each action is saved.
    """

    def __init__(self, workspace: Workspace, port: int) -> None:
        self._access = Access()
        try:
            listener = socket.create_server((_LOOPBACK, port))
        except OSError as error:
            cause = os.strerror(error.errno or 0)
            raise LogocliError(f"Cannot use port {port}: {cause}. Give another --port.") from None
        app = make_app(workspace, self._access)
        with listener:  # The server takes a copy. Left to bind for itself, it exits on failure.
            self._server = make_server(
                _LOOPBACK, port, app, True, request_handler=_QuietHandler, fd=listener.fileno()
            )
            self._origin = f"http://{_LOOPBACK}:{listener.getsockname()[1]}"
        self.url, self.marks = f"{self._origin}/{self._access.token}/", workspace.session.file
        self._thread = threading.Thread(target=self._server.serve_forever, args=[0.1], daemon=True)
        self._thread.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def open_browser(self) -> None:
        """Other accounts can read a browser's command line, so its address works only once."""
        webbrowser.open(f"{self._origin}/{self._access.new_ticket()}")

    def wait(self) -> None:
        """Block until the app is closed, or until Ctrl-C."""
        while self._thread.is_alive():
            self._thread.join(0.5)  # On Windows, only a timed wait can be interrupted.

    def close(self) -> None:
        self._server.shutdown()
        self._thread.join()


def review(
    results: PathLike = "detections.json",
    *,
    port: int = 0,
    marks: Paths = (),
    photos: PathLike | None = None,
    model: PathLike | None = None,
    registry: "Registry | None" = None,
) -> Review:
    """Start the app in which results are checked and corrected. It runs in the background.

    Args:
        port: By default, any free one.
        marks: Further files of corrections, which are merged into this review's own.
        photos: The folder of the photos and videos, if it is not where the results say.
        model: The model that made the results, if it is not bundled or beside them.
    """
    return Review(
        Workspace(Path(results), as_paths(marks), photos, optional_path(model), registry), port
    )
