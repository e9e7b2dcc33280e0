"""Typed options, as plugins declare them."""

from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field
from pydantic.fields import FieldInfo

T = TypeVar("T")


class Options(BaseModel):
    """The base of a plugin's options. Declare each field with `option`."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


def option(default: T, help: str, *, tunable: bool = False, **limits: Any) -> T:
    """Declare an option. `limits` are pydantic's, such as `ge=1`.

    A `tunable` option may be changed on a trained model, because nothing learned depends on it.
    """
    return Field(default, description=help, json_schema_extra={"tunable": tunable}, **limits)


def is_tunable(field: FieldInfo) -> bool:
    return isinstance(field.json_schema_extra, dict) and bool(field.json_schema_extra["tunable"])
