"""The names under which a sponsor sees the user's files."""

from collections import Counter
from collections.abc import Iterable

from logocli._formats.results.entries import PhotoResult


def client_names(photos: Iterable[PhotoResult]) -> dict[str, str]:
    """Return each file's name without its folders. Namesakes are numbered: `a.mp4 (2)`."""
    names, counts = {}, Counter[str]()
    for path in dict.fromkeys(photo.name for photo in photos):
        name = path.rpartition("/")[2]
        counts[name] += 1
        names[path] = name if counts[name] == 1 else f"{name} ({counts[name]})"
    return names
