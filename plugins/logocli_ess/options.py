"""The options of the `ess` proposer."""

from typing import Literal

from logocli import Options, option


class EssOptions(Options):
    longest: int = option(
        800, "Shrink a photo to at most this many pixels a side.", tunable=True, ge=32, le=2400
    )
    step: int = option(5, "Pixels between patches; a patch is four steps wide.", ge=3, le=32)
    scales: int = option(
        10, "The most sizes to search a photo at, each 1.41 times smaller.", ge=1, le=16
    )
    levels: int = option(2, "Levels of the pyramid over a box; 1 for none.", ge=1, le=3)
    colour: bool = option(True, "Join each patch's 38 colour values to its 128 of SIFT.")
    encoding: Literal["words", "raw"] = option(
        "words", "Score a patch by learned visual words, or by its raw values as in the paper."
    )
    width: int = option(
        256, "Units in each layer of the network that assigns words.", ge=8, le=1024
    )
    passes: float = option(4, "How often the words see each logo patch in training.", gt=0, le=50)
    rounds: int = option(2, "Rounds of hard negatives from the search itself.", ge=0, le=10)
    cost: float = option(0.1, "The C of the SVM that weighs the patches.", gt=0)
    boxes: int = option(12, "The most boxes for one photo.", tunable=True, ge=1, le=1000)
    repeats: int = option(
        3, "The most boxes for one brand at one size of a photo.", tunable=True, ge=1, le=100
    )
    splits: int = option(
        20_000,
        "After this many splits a search settles for the best box that it has met.",
        tunable=True,
        ge=1,
        le=10_000_000,
    )
