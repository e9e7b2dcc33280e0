"""The app's addresses: its page, what that shows, and the reviewer's actions."""

import mimetypes
from collections.abc import Callable
from functools import wraps
from itertools import chain
from pathlib import Path
from typing import Any

from flask import Blueprint, Flask, Response, current_app, request, send_file
from pydantic import ValidationError
from werkzeug.exceptions import HTTPException

from logocli._app import actions, views
from logocli._app.access import Access, protect
from logocli._app.workspace import Workspace
from logocli._base import LogocliError, first_fault
from logocli._jobs.review.session import Session
from logocli._report import pictures

_STATIC = Path(__file__).parent / "static"
_SHARED_STYLES = Path(pictures.__file__).parent / "styles/page.css"
_CROP_SIZE, _MAX_SIDE = (320, 180), 2560
_MAX_REQUEST_BYTES = 50e6
_Json = dict[str, Any]

_pages = Blueprint("review", __name__, static_folder=_STATIC)


def make_app(workspace: Workspace, access: Access) -> Flask:
    mimetypes.add_type("text/javascript", ".js")  # Windows may have it as plain text.
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = _MAX_REQUEST_BYTES
    app.extensions["workspace"] = workspace
    app.before_request(lambda: access.check(request))
    app.after_request(protect)
    app.register_blueprint(_pages, url_prefix=f"/{access.token}")
    app.register_error_handler(HTTPException, lambda error: _refusal(error.description, error.code))
    app.register_error_handler(LogocliError, lambda error: _refusal(str(error), 409))
    app.register_error_handler(ValidationError, lambda error: _refusal(first_fault(error), 400))
    return app


def _refusal(message: str, status: int) -> Response:
    return Response(message, status, mimetype="text/plain")


def _workspace() -> Workspace:
    return current_app.extensions["workspace"]


def _tab() -> str:
    return request.headers.get("Tab", "")[:64]


def _limit() -> int:
    return max(request.args.get("limit", 20, int), 0)


def _with_session(view: Callable[..., _Json]) -> Callable[..., _Json]:
    @wraps(view)
    def locked(**arguments: Any) -> _Json:
        with (workspace := _workspace()).lock:
            workspace.session.refresh(_tab())
            return view(workspace.session, **arguments)

    return locked


@_pages.get("/")
def page() -> Response:
    return send_file(_STATIC / "review.html")


@_pages.get("/page.css")
def shared_styles() -> Response:
    return send_file(_SHARED_STYLES)


@_pages.get("/summary")
@_with_session
def summary(session: Session) -> _Json:
    return views.summary(session, _tab()) | {"title": _workspace().title}


@_pages.get("/cards")
@_with_session
def cards(session: Session) -> _Json:
    search = request.args.get("search", "")
    return views.card_list(session.cards, request.args.get("which") == "done", search, _limit())


@_pages.get("/cards/<int(max=4611686018427387904):key>")
@_with_session
def card(session: Session, key: int) -> _Json:
    return views.card_tracks(session.cards, key, _limit())


@_pages.get("/missing")
@_with_session
def missing(session: Session) -> _Json:
    return views.missing(session.cards, _limit())


@_pages.get("/history")
@_with_session
def history(session: Session) -> _Json:
    return views.history(session, _limit())


@_pages.get("/pictures")
@_with_session
def picture_list(session: Session) -> _Json:
    which, search = (request.args.get(name, "") for name in ("which", "search"))
    return views.picture_list(session.cards, which, search, _limit())


@_pages.get("/pictures/<int:number>")
@_with_session
def picture(session: Session, number: int) -> _Json:
    actions.photo_at(session, number)
    return views.picture(session.cards, number)


@_pages.get("/offers/<action_id>")
def offers(action_id: str) -> _Json:
    workspace = _workspace()
    found = workspace.teacher.offers(action_id, thorough="thorough" in request.args)
    with workspace.lock:
        return {"offers": views.offer_list(workspace.session.cards, found)}


@_pages.get("/pictures/<int:number>.jpg")
def whole_picture(number: int) -> Response:
    workspace, side = _workspace(), request.args.get("side", _MAX_SIDE, int)
    photo = workspace.pictures.read(actions.photo_at(workspace.session, number))
    return _jpeg(pictures.preview(photo, min(max(side, 1), _MAX_SIDE)))


@_pages.get("/crops/<int:row>.jpg")
def crop(row: int) -> Response:
    workspace = _workspace()
    table = workspace.session.verdicts.table[actions.checked_rows(workspace.session, [row])]
    photo = workspace.pictures.read(table.photo_of(0))
    return _jpeg(pictures.logo_crops(photo, table.logos, _CROP_SIZE)[0])


@_pages.get("/play/<int:row>")
def play(row: int) -> Response:
    """Motion JPEG begins at once, and every browser shows it without a codec."""
    with (workspace := _workspace()).lock:
        cards = workspace.session.cards
        track = cards.verdicts.selection(
            cards.track_rows(actions.checked_rows(workspace.session, [row]))
        )
    frames = workspace.pictures.play(track)
    parts = (b"Content-Type: image/jpeg\r\n\r\n%b\r\n--frame\r\n" % jpeg for jpeg in frames)
    return Response(
        chain([b"--frame\r\n"], parts), mimetype="multipart/x-mixed-replace; boundary=frame"
    )


@_pages.post("/<any(decide, draw, move, confirm, rename, threshold, undo, save):name>")
def act(name: str) -> _Json:
    workspace = _workspace()
    outcome = actions.REQUESTS[name].model_validate(request.get_json()).run(workspace, _tab())
    with workspace.lock:
        return outcome._asdict() | {"summary": views.summary(workspace.session, _tab())}


def _jpeg(data: bytes) -> Response:
    return Response(data, mimetype="image/jpeg", headers={"Cache-Control": "private, max-age=3600"})
