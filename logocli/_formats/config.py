"""Option values, from a TOML file and from the command line."""

import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from logocli._base import UsageError, what_is_malformed
from logocli._plugins import Settings, merge_settings


def read_settings(config: Path | None = None, assignments: Iterable[str] = ()) -> Settings:
    """Return the values of a TOML file, overridden by assignments such as `plugin.option=4`."""
    return merge_settings(_read_file(config) if config else {}, *map(_parse, assignments))


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except (OSError, ValueError, RecursionError) as error:
        raise UsageError(
            f"Cannot read {path}: {what_is_malformed(error)}. Give a TOML file in UTF-8."
        ) from None


def _read_file(path: Path) -> Settings:
    tables = read_toml(path)
    for name, table in tables.items():
        if not isinstance(table, dict):
            raise UsageError(
                f"{path}: '{name}' belongs to no plugin. Put it under a [plugin] line."
            )
    return tables


def _parse(assignment: str) -> Settings:
    target, equals, value = assignment.partition("=")
    section, dot, name = target.strip().partition(".")
    if not (equals and dot):
        raise UsageError(f"Cannot read the setting '{assignment}'. Write PLUGIN.OPTION=VALUE.")
    return {section: {name.replace("-", "_"): value.strip()}}
