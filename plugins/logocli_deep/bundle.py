"""The bundled model, whose learned state new models start from."""

from functools import cache
from pathlib import Path

import logocli
from logocli import Parts, State

MODEL = Path(__file__).parent / "data" / "deep.model"


def head() -> State:
    return _parts().proposer.state()


def scoring() -> State:
    return _parts().classifier.state()


@cache
def _parts() -> Parts:
    return logocli.load_model(MODEL).parts
