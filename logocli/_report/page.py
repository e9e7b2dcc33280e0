"""Writing an HTML page, with its styles and scripts inline and all content escaped."""

import hashlib
from importlib.metadata import version
from pathlib import Path
from typing import Any

import jinja2

from logocli._base.wording import clock, plural, seconds
from logocli._formats.outputs import publishing, stamp_of
from logocli._formats.results.drawing import css_colour
from logocli._report.pictures import data_url

_FOLDER = Path(__file__).parent


def write_page(path: Path, job: str, template: str, **content: Any) -> None:
    """Write a page. It replaces an earlier one only if that was of the same `job`."""
    page = _ENVIRONMENT.get_template(f"templates/{template}")
    with publishing(path, stamp=stamp_of(path) if _is_unmodified(path, job) else "") as temporary:
        # A file name that is not valid Unicode is shown with backslash escapes.
        page.stream(version=version("logocli"), **content).dump(
            str(temporary), "utf-8", "backslashreplace"
        )
        checksum = _checksum_comment(temporary.read_bytes(), job)
        with temporary.open("ab") as file:
            file.write(checksum)


def _is_unmodified(path: Path, job: str) -> bool:
    """Whether a file is a page of this job that nobody has edited."""
    page = path.read_bytes() if path.is_file() else b""
    body = page[: -len(_checksum_comment(b"", job))]
    return page.endswith(_checksum_comment(body, job))


def _checksum_comment(page: bytes, job: str) -> bytes:
    return f"\n<!-- {hashlib.sha256(job.encode() + page).hexdigest()[:16]} -->\n".encode()


_ENVIRONMENT = jinja2.Environment(
    loader=jinja2.FileSystemLoader(_FOLDER),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_ENVIRONMENT.globals["source"] = lambda name: (_FOLDER / name).read_text("utf-8")
_ENVIRONMENT.filters.update(
    count="{:,}".format,
    percent="{:.1%}".format,
    seconds=seconds,
    clock=clock,
    plural=plural,
    colour=css_colour,
    data_url=data_url,
)
_ENVIRONMENT.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
