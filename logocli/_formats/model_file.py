"""A model as one safetensors file: arrays, and a JSON header. Nothing in it is code."""

import hashlib
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from logocli._base import MALFORMED, LogocliError, what_is_malformed
from logocli._formats.outputs import replacing
from logocli._pipeline.model import Calibration, Model
from logocli._pipeline.suppression import SuppressionOptions
from logocli._plugins import Classifier, Feature, Parts, Plugin, Proposer, Registry, State

FORMAT_VERSION = 2
_HEADER_KEY = "logocli"

_Probability = Annotated[float, Field(ge=0, le=1)]


class _Version(BaseModel):
    format_version: int


class _Part(BaseModel):
    name: str
    package: str
    options: dict[str, Any]
    texts: dict[str, Any]
    """The arrays of text in the plugin's state, which safetensors has no type for."""
    state_version: int = Field(1, ge=1)


class _Header(_Version):
    method: str
    proposer: _Part
    further_proposers: list[_Part] = []
    features: list[_Part] = Field(min_length=1)
    classifier: _Part
    thresholds: dict[str, _Probability]
    default_threshold: _Probability
    calibration: tuple[FiniteFloat, FiniteFloat]
    suppression: SuppressionOptions
    training: dict[str, Any]
    other_names: dict[str, list[str]] = {}


def save_model(model: Model, path: Path | str, registry: Registry | None = None) -> None:
    """Write a model, in place of any file at `path`."""
    with replacing(Path(path)) as temporary:
        temporary.write_bytes(encode_model(model, registry or Registry.installed()))


def model_digest(model: Model) -> str:
    """Return a hash of everything in a model."""
    return hashlib.sha256(encode_model(model, Registry())).hexdigest()


def load_model(path: Path | str, registry: Registry | None = None) -> Model:
    """Read a model. Its plugins must be installed."""
    path = Path(path)
    if not path.is_file():
        raise LogocliError(f"There is no model file {path}. Make one with 'logocli train'.")
    try:
        with safe_open(path, "numpy") as file:
            text = (file.metadata() or {})[_HEADER_KEY]
            arrays = {key: file.get_tensor(key) for key in file.keys()}  # noqa: SIM118
        if (version := _Version.model_validate_json(text).format_version) > FORMAT_VERSION:
            raise LogocliError(
                f"{path} has format version {version}, and this logocli reads up to "
                f"{FORMAT_VERSION}. Upgrade logocli."
            )
        return _decode(_Header.model_validate_json(text), arrays, registry or Registry.installed())
    except (*MALFORMED, OSError, SafetensorError) as error:
        raise LogocliError(
            f"{path} is damaged or is not a logocli model ({what_is_malformed(error)}). "
            "Copy or train it again."
        ) from None


def encode_model(model: Model, registry: Registry) -> bytes:
    arrays: State = {}

    def record(plugin: Plugin) -> _Part:
        texts = {}
        for key, value in plugin.state().items():
            array = np.asarray(value, order="C")
            if array.dtype.kind == "U":
                texts[key] = array.tolist()
            else:
                arrays[f"{plugin.name}.{key}"] = array
        origin = registry.plugin_origins.get(plugin.name)
        return _Part(
            name=plugin.name,
            package=origin.package if origin else type(plugin).__module__.partition(".")[0],
            options=plugin.options.model_dump(mode="json"),
            texts=texts,
            state_version=plugin.state_version,
        )

    header = _Header(
        format_version=FORMAT_VERSION,
        method=model.method,
        proposer=record(model.parts.proposer),
        further_proposers=[record(proposer) for proposer in model.parts.further_proposers],
        features=[record(feature) for feature in model.parts.features],
        classifier=record(model.parts.classifier),
        thresholds=dict(model.thresholds),
        default_threshold=model.default_threshold,
        calibration=model.calibration,
        suppression=model.suppression,
        training=dict(model.training),
        other_names={brand: list(names) for brand, names in model.other_names.items()},
    )
    return save(arrays, {_HEADER_KEY: header.model_dump_json()})


def _decode(header: _Header, arrays: State, registry: Registry) -> Model:
    def rebuild(kind: type[Plugin], part: _Part) -> Any:
        if part.name not in registry.plugins:
            raise LogocliError(
                f"This model needs the {kind.kind} '{part.name}', which is not available. "
                f"Install the package '{part.package}', then check 'logocli plugins'."
            )
        cls = registry.plugin(kind, part.name)
        if part.state_version > cls.state_version:
            raise LogocliError(
                f"This model was written by a newer '{part.name}'. Upgrade the package "
                f"'{part.package}'."
            )
        prefix = f"{part.name}."
        state = {key[len(prefix) :]: arrays[key] for key in arrays if key.startswith(prefix)}
        state |= {key: np.array(texts, np.str_) for key, texts in part.texts.items()}
        for version in range(part.state_version, cls.state_version) if state else ():
            state = cls.migrate(state, version)
        return cls.rebuilt(cls.options_type.model_validate(part.options), state)

    parts = Parts(
        rebuild(Proposer, header.proposer),
        tuple(rebuild(Feature, part) for part in header.features),
        rebuild(Classifier, header.classifier),
        tuple(rebuild(Proposer, part) for part in header.further_proposers),
    )
    return Model(
        header.method,
        parts,
        header.thresholds,
        header.default_threshold,
        Calibration(*header.calibration),
        header.suppression,
        header.training,
        header.other_names,
    )
