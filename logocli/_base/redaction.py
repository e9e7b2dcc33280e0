"""Keeping the passwords and tokens in URLs out of all that we write or print."""

import re

# A URL that was taken for a path has lost one of its slashes.
_USER = re.compile(r"(?<=\w\w)(?<!zip)(?<!tar)(?<!file)(:/{1,2})[^/]*@", re.IGNORECASE)
_QUERY = re.compile(
    r"""
    (?P<kept>
        https?:/[^?]*?
        # Elsewhere a question mark may be part of a name, so only ?key=value is a query.
        | \b(?!zip|tar|file)[a-z][a-z0-9+]+://(?:(?!::)[^?])*?(?=\?[\w.-]+=)
    )
    \?\S+?(?=['":,.)]*(?:\s|$))  # The sentence around a URL keeps its punctuation.
    """,
    re.IGNORECASE | re.VERBOSE,
)


def redacted(text: object) -> str:
    """Return a URL, or a message that holds some, without user, password and query."""
    return _QUERY.sub(r"\g<kept>", _USER.sub(r"\1", str(text)))


def split_query(url: str) -> tuple[str, str]:
    """Return a URL without its query, and the query with its question mark."""
    found = _QUERY.match(url)
    return (found["kept"], url[found.end("kept") :]) if found else (url, "")
