"""Writing a page. Its styles and scripts go inside it, and all that fills it is escaped."""

from collections.abc import Iterable
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import jinja2

from logocli._base.errors import UsageError
from logocli._formats.outputs import check_output, publishing


def check_page(path: Path, inputs: Iterable[Path]) -> None:
    """Refuse, before any work is done, a place where a page cannot or should not go."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"A report is a web page. Give a name that ends in .html, not {path}.")
    check_output(path, inputs)


def write_page(path: Path, template: str, **content: Any) -> None:
    page = _environment().get_template(f"templates/{template}")
    with publishing(path) as temporary:
        # A file name that is not valid Unicode is shown with its odd bytes spelt out.
        page.stream(version=version("logocli"), **content).dump(
            str(temporary), "utf-8", "backslashreplace"
        )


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
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment
