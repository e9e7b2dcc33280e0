"""Write cli.md from the command line's own definitions: python docs/write_cli_reference.py"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from typer.main import get_command

from logocli._cli.app import app

PAGE = Path(__file__).with_name("cli.md")
INTRODUCTION = """\
# Command reference

<!-- Written by write_cli_reference.py. -->

Tables go to standard output; progress and errors go to standard error. The exit status is 0 when
done, 1 on failure, 2 for wrong usage, and 3 when done with some files skipped.

`logocli --install-completion` sets up Tab completion for your shell.

`logocli plugins` lists the options that `--set` takes. `--config` reads them from a TOML file,
and `--set` wins over it:

```toml
[mser]
delta = 4

[training]
scenes = 3
```
"""


def reference() -> str:
    return "\n".join([INTRODUCTION, *_sections(get_command(app), "logocli")])


def _sections(command: Any, name: str) -> Iterator[str]:
    if subcommands := getattr(command, "commands", None):
        for word, subcommand in subcommands.items():
            yield from _sections(subcommand, f"{name} {word}")
        return
    yield f"## `{name}`\n\n{command.help}\n"
    yield "| Argument or option | Meaning | Default |\n| --- | --- | --- |"
    yield from map(_row, command.params)
    yield ""


def _row(parameter: Any) -> str:
    is_flag = getattr(parameter, "is_flag", False)
    usage = "" if is_flag else parameter.metavar or parameter.name.upper()
    if parameter.param_type_name == "option":
        usage = f"{', '.join([*parameter.opts, *parameter.secondary_opts])} {usage}".strip()
    default = (
        parameter.show_default if isinstance(parameter.show_default, str) else parameter.default
    )
    shown = "required" if parameter.required else "" if default is None or is_flag else default
    cells = f"`{usage}`", parameter.help, str(shown)
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


if __name__ == "__main__":
    PAGE.write_text(reference(), "utf-8")
