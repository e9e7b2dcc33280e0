"""The options of the `training` section."""

from logocli._plugins import Options, option


class TrainingOptions(Options):
    """How photos are augmented and sampled for training, and how the threshold is chosen."""

    scenes: int = option(
        2, "Augmented copies of each photo for the proposer to search.", ge=0, le=50
    )
    closeups: int = option(8, "Augmented close-ups of each logo.", ge=0, le=500)
    most_scenes: int = option(2000, "The most scenes in all; large sets get fewer a photo.", ge=0)
    most_closeups: int = option(20_000, "The most close-ups in all.", ge=0)
    pad_scenes: bool = option(
        False, "Keep a scene at its photo's size, on a logo-free photo where there is one."
    )
    smallest_logo: float = option(28, "Copies shrink logos down to this many pixels.", ge=8)
    turn: float = option(25, "The usual turn of a copy, in degrees; some turn further.", ge=0)
    skew: float = option(0.2, "How much a copy is stretched, sheared and tilted.", ge=0, le=0.5)
    mirror: float = option(0.0, "The share of copies that are mirrored.", ge=0, le=1)
    jitter: float = option(0.06, "How far a close-up's box strays, as a share of it.", ge=0, le=0.2)
    positive_overlap: float = option(0.6, "A region shows a logo from this IoU up.", gt=0, le=1)
    negative_overlap: float = option(0.3, "A region is background below this IoU.", gt=0, le=1)
    positives: int = option(3, "The most proposed regions to learn from for one logo.", ge=0)
    negatives: int = option(150_000, "The most background regions to choose hard ones from.", ge=1)
    held_back: int = option(
        1, "Quarters of the photos held back, in turn, to set scores and thresholds.", ge=0, le=4
    )
    precision: float | None = option(
        None, "Take the lowest threshold from 0.5 with this precision.", gt=0, le=1
    )
    least_recall: float = option(
        0.1, "Fail if the model finds less than this share of the held-back logos.", ge=0, le=1
    )
    unknown: bool = option(False, "Report logos that the classifier calls unknown.")
