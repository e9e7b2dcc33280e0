"""Cache keys: hashes of all that bears on a plugin's output."""

import ast
import hashlib
import sys
import uuid
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

import cv2
import numpy as np

from logocli._base import Array
from logocli._plugins.contract import Plugin

CORE_CACHE_VERSION = 1
"""Raise this when the core changes what is stored: by decoding, resizing, `nms` or the joining of
proposals. A test holds it, and each built-in plugin's `cache_version`, to known outputs."""


def hashed(*parts: bytes | str) -> bytes:
    """Return a 16-byte hash of a sequence of byte strings and texts."""
    encoded = [
        part.encode(errors="surrogatepass") if isinstance(part, str) else part for part in parts
    ]
    return hashlib.sha256(b"".join(b"%d %b" % (len(part), part) for part in encoded)).digest()[:16]


def hashed_arrays(arrays: Mapping[str, Array]) -> bytes:
    named = ((name, np.asarray(arrays[name])) for name in sorted(arrays))
    return hashed(
        *(hashed(name, f"{array.dtype}{array.shape}", array.tobytes()) for name, array in named)
    )


def cache_key(plugins: Iterable[Plugin]) -> bytes:
    """Return a hash of the plugins' options, state, weights and code. Prepare them first."""
    hashes = [hashed(str(CORE_CACHE_VERSION), np.__version__, cv2.__version__)]
    for plugin in plugins:
        hashes.append(hashed(plugin.name, plugin.options.model_dump_json(), plugin.fingerprint()))
        hashes += [hashed_arrays(plugin.state()), *map(_code_key, type(plugin).__mro__)]
    return hashed(*hashes)


def _code_key(cls: type) -> bytes:
    """Return the `cache_version` that this very class declares, or else a hash of its source."""
    package = cls.__module__.partition(".")[0]
    if package == "logocli" or package in sys.stdlib_module_names:
        return b""
    if (version := vars(cls).get("cache_version")) is not None:
        return hashed(cls.__qualname__, str(version))
    if "<locals>" in cls.__qualname__:  # It may depend on values that no source shows.
        return uuid.uuid4().bytes
    return hashed(cls.__qualname__, _source_hash(cls.__module__))


@cache
def _source_hash(name: str) -> bytes:
    """Hash a module, and all that it imports from its own package."""
    file = Path(getattr(sys.modules.get(name), "__file__", None) or "")
    if not file.is_file():  # A notebook's.
        return uuid.uuid4().bytes
    package = name.partition(".")[0]
    root = file.parents[name.count(".") + (file.stem == "__init__")]
    reached, waiting = {file}, [file]
    while waiting:
        new = set(_imported_files(waiting.pop(), root, package)) - reached
        reached |= new
        waiting += new
    return hashed(*(path.read_bytes() for path in sorted(reached)))


@cache
def _imported_files(file: Path, root: Path, package: str) -> list[Path]:
    if file.suffix != ".py":
        return []
    names = _imported_names(ast.parse(file.read_bytes()), file.parent.relative_to(root).parts)
    found = []
    for steps in (steps for steps in names if steps[0] == package):
        path = root.joinpath(*steps)
        choices = path.with_suffix(".py"), path / "__init__.py", *_compiled(path)
        # A name that is no module is defined in the one that it is imported from.
        choices += path.parent.with_suffix(".py"), path.parent / "__init__.py"
        found += [file for file in choices if file.is_file() and file.is_relative_to(root)][:1]
    return found


def _compiled(path: Path) -> list[Path]:
    return [path.with_name(path.name + suffix) for suffix in EXTENSION_SUFFIXES]


def _imported_names(tree: ast.AST, folder: tuple[str, ...]) -> Iterator[list[str]]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            start = folder[: len(folder) + 1 - node.level] if node.level else ()
            module = node.module.split(".") if node.module else []
            yield from ([*start, *module, alias.name] for alias in node.names)
