"""Errors that a user can act on. Each message is one line: the cause, then what to do."""

import difflib
from collections.abc import Iterable

from pydantic import ValidationError

from logocli._base.redaction import redacted


class LogocliError(Exception):
    """The job cannot be done."""

    def __init__(self, message: object = "") -> None:
        super().__init__(redacted(message))


class UsageError(LogocliError):
    """The request itself is wrong: an unknown name, or choices that do not go together."""


class PhotoError(LogocliError):
    """One photo cannot be read. A batch lists it and goes on."""


def suggest(name: str, known: Iterable[str]) -> str:
    """Return a sentence that offers the known name nearest to `name`, or else all of them."""
    choices = sorted(known)
    if close := difflib.get_close_matches(name.lower(), choices, n=1):
        return f"Did you mean '{close[0]}'?"
    return f"Choose from: {', '.join(choices)}." if choices else "There are none."


def first_fault(error: ValidationError) -> str:
    """Return the place and the cause of the first fault that pydantic found."""
    fault = error.errors()[0]
    place = ".".join(str(step) for step in fault["loc"])
    cause = fault["msg"].removeprefix("Value error, ")
    return f"{place}: {cause}" if place else cause


MALFORMED = AttributeError, LookupError, TypeError, ValueError, OverflowError, RecursionError
"""What parsing and walking a document raises, if it is not as its format has it."""


def what_is_malformed(error: Exception) -> str:
    if isinstance(error, RecursionError):
        return "it is nested more than a few hundred levels deep"
    if isinstance(error, ValidationError):
        return first_fault(error)
    return f"it lacks {error}" if isinstance(error, KeyError) else " ".join(str(error).split())
