"""The options of the method's plugins."""

from logocli import Options, option
from logocli_deep.backbones.weights import DINO, SIGLIP

_INT8 = "Use 8-bit weights on a CPU, at over twice the speed."


class ViewOptions(Options):
    size: int = option(
        518, "Photos are searched at this many pixels squared.", tunable=True, ge=140, le=1400
    )
    smallest: int | None = option(
        None,
        "Tile to find logos this few pixels across; 0 never tiles. Unset: 20, more past 1080p.",
        tunable=True,
        ge=0,
    )
    dino_size: int = option(
        416,
        "DINOv2 adds one view of this many pixels squared; 0 neither runs nor downloads it.",
        tunable=True,
        ge=0,
        le=1400,
    )
    int8: bool = option(True, f"For DINOv2. {_INT8}", tunable=True)


class HeadOptions(ViewOptions):
    regions: int = option(
        150, "The most regions of an untiled photo; tiles add some.", tunable=True, ge=1, le=1000
    )
    doubtful: int = option(
        10, "Regions that score under 0.4 only fill up to so many.", tunable=True, ge=0, le=1000
    )
    min_score: float = option(0.15, "The least score of a region.", tunable=True, gt=0, le=1)
    head: str = option("", "A network or a head that you trained, in place of the bundled one.")
    backbone: str = option(DINO, "The DINOv2 that a head was trained on: a hub name or a folder.")


class AdaptedOptions(ViewOptions):
    min_score: float = option(0.2, "The least score of a region.", tunable=True, gt=0, le=1)
    steps: int = option(
        1200, "The most steps of training; 0 learns nothing.", tunable=True, ge=0, le=100_000
    )


class TemplateOptions(Options):
    most: int = option(
        96, "The most labelled boxes that a training keeps.", tunable=True, ge=0, le=1000
    )
    min_score: float = option(0.7, "The least correlation of a region.", tunable=True, gt=0, le=1)


class TextOptions(Options):
    size: int = option(
        1296,
        "Text is searched for at up to this many pixels squared.",
        tunable=True,
        ge=64,
        le=3000,
    )


class WordsOptions(TextOptions):
    regions: int = option(
        2,
        "The most regions at 640 pixels squared; 720p and above get 6 times as many.",
        tunable=True,
        ge=0,
        le=200,
    )


class EmbeddingOptions(Options):
    backbone: str = option(
        SIGLIP, f"A SigLIP or a DINOv2, as a hub name or a folder. {DINO} knows no names."
    )
    size: int | None = option(
        None,
        "Crops are embedded at this many pixels squared. Unset: the default SigLIP is tuned to "
        "do at 96 nearly as well as at 224, and other backbones take 160.",
        ge=32,
        le=512,
    )
    margin: float = option(
        0.18, "Surroundings added on each side, as a share of the box.", ge=0, le=1
    )
    int8: bool = option(True, _INT8, tunable=True)


class SurroundingsOptions(Options):
    backbone: str = option(SIGLIP, "As for the embedding. Only the default one recognises assets.")
    int8: bool = option(True, _INT8, tunable=True)


class EvidenceOptions(Options):
    names: bool = option(True, "In training, take the brands' names as evidence too.")
