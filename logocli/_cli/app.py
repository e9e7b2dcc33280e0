"""The `logocli` command. Nothing here may import a heavy library before a command runs."""

import gc
import io
import sys
from typing import Annotated, Any

import typer
from typer.main import get_command

import logocli
from logocli._cli import (
    brands,
    convert,
    crossval,
    detect,
    evaluate,
    info,
    plugins,
    propose,
    report,
    review,
    search,
    store,
    train,
)
from logocli._cli.console import ExitCode, echo_error

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False)
app.command()(detect.detect)
app.command()(search.search)
app.command()(train.train)
app.command("eval")(evaluate.evaluate)
app.command()(review.review)
app.command()(report.report)
app.command()(propose.propose)
app.command()(crossval.crossval)
app.add_typer(brands.app, name="brands")
app.command()(convert.convert)
app.add_typer(store.app, name="store")
app.command()(plugins.plugins)
app.command()(info.info)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"logocli {version('logocli')}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_show_version)
    ] = False,
) -> None:
    """Find and name brand logos in folders of photos."""


def _without_flag_types(command: Any) -> Any:
    """Hide the `<bool>` that Typer shows after a flag, as if it took a value."""
    list_parameters = command.get_params

    def get_params(context: Any) -> Any:
        parameters = list_parameters(context)  # These include --help, which is made on demand.
        for parameter in parameters:
            if getattr(parameter, "is_flag", False):
                parameter.metavar = ""
        return parameters

    command.get_params = get_params
    for subcommand in getattr(command, "commands", {}).values():
        _without_flag_types(subcommand)
    return command


def main() -> None:
    # A large folder makes millions of small objects, which the usual threshold scans over and over.
    gc.set_threshold(100_000)
    for stream in sys.stdout, sys.stderr:
        # Redirected output on Windows is in a code page, which lacks most scripts.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        # Outside standalone mode, Typer leaves usage errors to us and returns the exit status.
        sys.exit(_without_flag_types(get_command(app))(prog_name="logocli", standalone_mode=False))
    except Exception as error:
        if hasattr(error, "format_message"):
            if message := error.format_message():
                stop = "" if message.endswith((".", "?")) else "."
                echo_error(f"Error: {message}{stop} Add --help to see the usage.")
            sys.exit(ExitCode.USAGE)
        if not isinstance(error, logocli.LogocliError | OSError):
            raise
        echo_error(f"Error: {error}")
        sys.exit(ExitCode.USAGE if isinstance(error, logocli.UsageError) else ExitCode.FAILED)
