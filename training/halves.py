"""Two halves of the training photos that share no brand.

A head is surer of logos that it learned from than of any that a user will show it. So the bundled
model's scores are fitted on what each half's own head makes of the other half.
"""

from pathlib import Path

import logocli
from logocli import Example


def read_photos(data: Path, half: int | None = None) -> tuple[list[Example], list[Example]]:
    """Return the labelled and the logo-free photos of half 0 or 1, or of both."""
    labelled, plain = (
        logocli.read_dataset([data / name / "train"]).examples for name in ("flickr32", "no-logo")
    )
    labelled = [photo for photo in labelled if len(photo.truth)]
    if half is None:
        return labelled, list(plain)
    brands = sorted({photo.truth.labels[0] for photo in labelled})[half::2]
    return [photo for photo in labelled if photo.truth.labels[0] in brands], list(plain[half::2])
