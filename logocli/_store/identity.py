"""Hashes of all that bears on a plugin's output: its options, state, code and weights."""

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

from logocli._base.arrays import Array
from logocli._plugins.contract import Plugin

_CORE = "logocli._store.extractor"


def hashed(*parts: bytes | str) -> bytes:
    encoded = (one.encode(errors="surrogatepass") if isinstance(one, str) else one for one in parts)
    return hashlib.sha256(b"".join(b"%d %b" % (len(one), one) for one in encoded)).digest()[:16]


def hashed_arrays(arrays: Mapping[str, Array]) -> bytes:
    typed = ((name, np.asarray(arrays[name])) for name in sorted(arrays))
    return hashed(*(hashed(name, f"{own.dtype}{own.shape}", own.tobytes()) for name, own in typed))


def identity(plugins: Iterable[Plugin]) -> bytes:
    """Return a hash that differs wherever these plugins might give something else."""
    parts = [module_identity(_CORE), hashed(np.__version__, cv2.__version__)]
    for plugin in plugins:
        own = plugin.name, plugin.options.model_dump_json(), plugin.fingerprint()
        parts += hashed(*own), hashed_arrays(plugin.state()), _code_identity(type(plugin))
    return hashed(*parts)


def _code_identity(cls: type) -> bytes:
    """Hash the source of a class, of its bases, and of all that they import from their packages."""
    if "<locals>" in cls.__qualname__:  # It may depend on values that no source shows.
        return uuid.uuid4().bytes
    own = (base for base in cls.__mro__ if base.__module__ not in sys.stdlib_module_names)
    return hashed(cls.__qualname__, *(module_identity(base.__module__) for base in own))


@cache
def module_identity(name: str) -> bytes:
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
        found += [one for one in choices if one.is_file() and one.is_relative_to(root)][:1]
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
