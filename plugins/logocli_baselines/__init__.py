"""The baselines of Aoki et al.: selective search, and a small R-CNN on its regions."""

from logocli import Feature, Method, Proposer, hookimpl
from logocli_baselines.selective_search import SelectiveSearch
from logocli_baselines.small_cnn import SmallCnn


@hookimpl
def register_proposers() -> list[type[Proposer]]:
    return [SelectiveSearch]


@hookimpl
def register_features() -> list[type[Feature]]:
    return [SmallCnn]


@hookimpl
def register_methods() -> list[Method]:
    return [
        Method(
            "rcnn",
            "The small R-CNN that Aoki et al. compare with. Needs the extra 'cnn'.",
            "selective-search",
            ["small-cnn"],
            "linear-svm",
            settings={"training": {"scenes": 0, "closeups": 0, "negatives": 30_000}},
        )
    ]
