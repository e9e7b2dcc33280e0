"""Who may use the app: only a browser that has its token, and only through the app's own page."""

import secrets
from urllib.parse import urlsplit

from flask import Request, Response, abort, redirect
from werkzeug.wrappers import Response as BaseResponse

# Any port will do, since a tunnel from a remote machine may have another.
_HOSTS = "127.0.0.1", "localhost", "::1"
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data:; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Access:
    """The token is the first part of every path. A cookie would go to any other local port too."""

    def __init__(self) -> None:
        self.token = secrets.token_urlsafe(24)
        self._ticket = ""

    def new_ticket(self) -> str:
        """Return a path that leads to the app, once."""
        self._ticket = secrets.token_urlsafe(24)
        return self._ticket

    def check(self, request: Request) -> BaseResponse | None:
        """Refuse a request, redirect it, or else let it through."""
        # A site can point its own name at this machine, and would then count as the same origin.
        if urlsplit(f"//{request.host}").hostname not in _HOSTS:
            abort(403, "Open the address that 'logocli review' printed.")
        if request.origin not in (None, f"http://{request.host}"):
            abort(403, "Other sites cannot use this app.")
        given = request.path.split("/")[1].encode()
        if self._ticket and secrets.compare_digest(given, self._ticket.encode()):
            self._ticket = ""
            return redirect(f"/{self.token}/")
        if not secrets.compare_digest(given, self.token.encode()):
            abort(403, "Open the address that 'logocli review' printed. It is new at each start.")
        return None


def protect(response: Response) -> Response:
    response.headers.update(_HEADERS)
    response.headers.setdefault("Cache-Control", "no-store")
    return response
