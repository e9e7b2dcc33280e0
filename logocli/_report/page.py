"""Writing a page. Its styles and scripts go inside it, and all that fills it is escaped."""

import hashlib
from collections.abc import Iterable
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import jinja2

from logocli._base import UsageError
from logocli._formats.outputs import check_output, publishing, stamp_of


def check_page(path: Path, inputs: Iterable[Path]) -> None:
    """Refuse, before any work is done, a place where a page cannot or should not go."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"A report is a web page. Give a name that ends in .html, not {path}.")
    check_output(path, inputs)


def write_page(path: Path, job: str, template: str, **content: Any) -> None:
    """Write a page. It replaces an earlier one only if that was of the same `job`."""
    page = _environment().get_template(f"templates/{template}")
    with publishing(path, stamp=stamp_of(path) if _is_unmodified(path, job) else "") as temporary:
        # A file name that is not valid Unicode is shown with its odd bytes spelt out.
        page.stream(version=version("logocli"), **content).dump(
            str(temporary), "utf-8", "backslashreplace"
        )
        checksum = _checksum_comment(temporary.read_bytes(), job)
        with temporary.open("ab") as file:
            file.write(checksum)


def _is_unmodified(path: Path, job: str) -> bool:
    """Whether a file is a page of this job that nobody has edited, and that holds no marks."""
    page = path.read_bytes() if path.is_file() else b""
    body = page[: -len(_checksum_comment(b"", job))]
    return page.endswith(_checksum_comment(body, job)) and b'"changed":' not in page


def _checksum_comment(page: bytes, job: str) -> bytes:
    return f"\n<!-- {hashlib.sha256(job.encode() + page).hexdigest()[:16]} -->\n".encode()


def _clock(time: float) -> str:
    minutes, tenths = divmod(round(time * 10), 600)
    start = f"{minutes // 60}:{minutes % 60:02}" if minutes >= 60 else minutes
    return f"{start}:{'0' * (tenths < 100)}{tenths / 10:g}"


@cache
def _environment() -> jinja2.Environment:
    folder = Path(__file__).parent
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(folder),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["source"] = lambda name: (folder / name).read_text("utf-8")
    environment.filters["count"] = "{:,}".format
    environment.filters["percent"] = "{:.1%}".format
    environment.filters["seconds"] = lambda time: f"{round(time, 1):,.10g} s"
    environment.filters["clock"] = _clock
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment
