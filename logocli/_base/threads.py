"""This process's share of the machine's cores."""

import os

import loky

THREADS_VARIABLE = "LOGOCLI_THREADS"


def usable_cores() -> int:
    """Return the cores that this process may use, minding affinity and container limits."""
    return int(loky.cpu_count())


def thread_count() -> int:
    """Return how many threads a plugin should use in this process."""
    return int(os.environ.get(THREADS_VARIABLE) or usable_cores())
