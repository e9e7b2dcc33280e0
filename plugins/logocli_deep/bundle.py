"""The bundled model, whose learned state new models start from."""

from functools import cache
from pathlib import Path

import logocli
from logocli import Parts

MODEL = Path(__file__).parent / "data" / "deep.model"


@cache
def parts() -> Parts:
    return logocli.load_model(MODEL).parts
