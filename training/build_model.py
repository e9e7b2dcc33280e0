"""Build the bundled model from a head, brands.txt, flickr32/train and no-logo/train.

Run it with benchmarks/ on PYTHONPATH. It resumes if stopped.
"""

import argparse
import zlib
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file
from scipy.special import expit, logit

import logocli
from deep_memory import RememberingEmbedding, RememberingProposer, remembering_registry
from logocli import UNKNOWN, Example, Model, Parts, Regions, box_overlaps, brand_key
from logocli._batch.pool import Pool
from logocli._training.options import TrainingOptions
from logocli._training.views import make_views
from logocli_deep import METHOD, bundle
from logocli_deep.by_artwork import Artworks
from logocli_deep.by_name import Names
from logocli_deep.classifier import Evidence
from logocli_deep.embedding import split
from logocli_deep.options import HeadOptions
from logocli_deep.record import among
from logocli_deep.rendering import describe_artwork
from logocli_deep.vectors import log_odds, logistic, stacked, unit, whitening
from marks import TESTED

BRANDS = Path(__file__).with_name("brands.txt")
STRANGERS, STRANGER_VIEWS = 120, 6
SHRINKAGE = 1.0
SCORE_BLUR = 0.8
UNKNOWN_THRESHOLD = 0.8
PRECISION, MISNAMED = 0.95, 0.04


@dataclass(frozen=True)
class Seen:
    """One photo, or a shrunk copy of one, with its described regions."""

    truth: Regions
    regions: Regions
    features: np.ndarray

    @property
    def looks(self) -> np.ndarray:
        return split(self.features)[0]

    @property
    def scores(self) -> np.ndarray:
        """The head's scores, blurred: it learned from these photos, and is less sure of others."""
        noise = np.random.default_rng(zlib.crc32(self.regions.boxes.tobytes())).normal(
            0, SCORE_BLUR, len(self.regions)
        )
        return expit(logit(self.regions.scores) + noise)

    @property
    def boxes_a_logo(self) -> np.ndarray:
        overlaps = box_overlaps(self.regions.boxes, self.truth.boxes).max(axis=1, initial=0)
        return expit((overlaps - 0.55) * 14)

    @property
    def settled(self) -> np.ndarray:
        """The regions whose brand is known. Beside a labelled logo may be unlabelled ones."""
        return (self.boxes_a_logo > 0.4) | (len(self.truth) == 0)

    def overlaps(self, brands: np.ndarray) -> np.ndarray:
        """Return each region's best IoU with a true box of each brand."""
        same = self.truth.labels[:, None] == [brand_key(brand) for brand in brands]
        table = box_overlaps(self.regions.boxes, self.truth.boxes)
        return (table[:, :, None] * same).max(axis=1, initial=0)


def look(parts: Parts, view: Example) -> Seen:
    photo = view.load()
    regions = parts.proposer.propose(photo).clipped(photo.width, photo.height)
    labels = [brand_key(label).replace("guiness", "guinness") for label in view.truth.labels]
    return Seen(Regions(view.truth.boxes, labels=labels), regions, parts.describe(photo, regions))


def read_views(data: Path, parts: Parts) -> list[Seen]:
    """Return the very views that `logocli train` searches."""
    labelled, plain = (
        logocli.read_dataset([data / name]).examples for name in ("flickr32/train", "no-logo/train")
    )
    options = TrainingOptions(**METHOD.settings["training"])
    views = [
        v for photo in make_views([*labelled, *plain], plain, options, 0) for v in photo.searched
    ]
    with Pool(None, True) as pool:
        return [seen for seen in pool.map(partial(look, parts), views, "Searching") if seen.regions]


def fit_weights(clues: list[np.ndarray], targets: list[np.ndarray]) -> np.ndarray:
    rows = np.vstack([part.reshape(-1, part.shape[-1]) for part in clues])
    wanted = np.concatenate([part.ravel() for part in targets])
    return logistic(rows, wanted, np.zeros(rows.shape[1]), 0.1)


def without(names: Names, view: Seen) -> Names:
    """Return the names as if the view's brand had never been heard of."""
    kept = ~among(names.brands, view.truth.labels)
    return replace(
        names, brands=names.brands[kept], vectors=names.vectors[kept], wanted=names.wanted[kept]
    )


def fit_names(views: list[Seen], parts: Parts) -> Names:
    brands = np.array(logocli.read_brand_list(BRANDS))
    keys = np.array([brand_key(brand) for brand in brands])
    names = Names.of_rivals(brands, parts, np.zeros(0), np.zeros(0))
    every = names.wanting(np.ones(len(brands), bool))
    asked = names.wanting(np.isin(keys, [key for view in views for key in view.truth.labels]))

    lacking = {min(view.truth.labels, default=""): view for view in views}
    lacking = {key: without(every, view) for key, view in lacking.items()}
    clues, targets = [], []
    for view in views:
        # Each photo is met three ways: its brand asked for, among hundreds, and not known at all.
        for table in (asked, every, lacking[min(view.truth.labels, default="")]):
            found = table.clues(view.looks[view.settled])
            rows, best = np.arange(len(found))[:, None], np.argsort(-found[..., 0], axis=1)[:, :2]
            clues.append(found[rows, best])
            targets.append(
                view.overlaps(table.brands[table.wanted])[view.settled][rows, best] > 0.5
            )
    logo_weights = fit_weights(
        [names.logo_clues(view.looks, view.scores) for view in views],
        [view.boxes_a_logo for view in views],
    )
    return replace(every, weights=fit_weights(clues, targets), logo_weights=logo_weights)


def fit_artworks(views: list[Seen], parts: Parts, marks: Path, icons: Path) -> Artworks:
    files = sorted(path for path in icons.glob("*.svg") if not path.stem.startswith(tuple(TESTED)))
    files = files[:: len(files) // STRANGERS][:STRANGERS]
    drawn = [
        split(describe_artwork(logocli.read_artwork(file), parts, STRANGER_VIEWS))[0]
        for file in files
    ]
    # The space learns nothing from the brands whose artwork it is measured on.
    measured = sorted(marks.glob("*.svg"))
    others = sorted({b for view in views for b in view.truth.labels} - {m.stem for m in measured})
    shown = np.vstack([view.overlaps(np.array(others)) for view in views]) > 0.5
    looks = np.vstack([view.looks for view in views])
    real = [looks[rows] for rows in shown.T]
    groups = np.concatenate([np.full(len(rows), i) for i, rows in enumerate(drawn + real)])
    unmeasured = [view.looks for view in views if set(view.truth.labels) <= set(others)]
    none = np.empty((0, looks.shape[1]), np.float32)
    space = Artworks(
        brands=np.array([], np.str_),
        vectors=none,
        whitening=whitening(np.vstack(drawn + real), groups, SHRINKAGE),
        photo_centre=np.vstack(unmeasured).mean(axis=0),
        artwork_centre=np.vstack(drawn).mean(axis=0),
        strangers=none,
        weights=np.zeros(0),
        logo_weights=fit_weights(
            [stacked(log_odds(view.scores)) for view in views],
            [view.boxes_a_logo for view in views],
        ),
    )
    trial = space = replace(
        space, strangers=unit(np.array([space.summary(rows) for rows in drawn]))
    )
    for file in measured:
        trial = trial.adding(file.stem, logocli.read_artwork(file), parts)
    weights = fit_weights(
        [trial.clues(view.looks[view.settled]) for view in views],
        [view.overlaps(trial.brands)[view.settled] > 0.5 for view in views],
    )
    return replace(space, weights=weights)


def assemble(parts: Parts, views: list[Seen]) -> Model:
    """Return the model, calibrated, and wary enough that few unlisted logos get a name."""
    names = parts.classifier.names
    suppression = logocli.SuppressionOptions(**METHOD.settings["suppression"])

    def found(table: Names, view: Seen) -> Regions:
        classifier = Evidence()
        classifier.names = table
        model = Model("", replace(parts, classifier=classifier), {}, suppression=suppression)
        ranked = model.rank(view.features, Regions(view.regions.boxes, view.scores), 9999, 9999)
        keyed = Regions(ranked.boxes, ranked.scores, [brand_key(name) for name in ranked.labels])
        return keyed[keyed.labels != UNKNOWN]

    asked = names.wanting(among(names.brands, [key for view in views for key in view.truth.labels]))
    outcomes = [(view.truth, found(asked, view)) for view in views]
    curve, threshold = logocli.calibrate(outcomes, PRECISION)
    threshold = round(threshold, 2)

    def misnamed(table: Names) -> float:
        named = []
        for view in (view for view in views[::2] if view.truth):
            wrong = found(without(table, view), view)
            wrong = wrong[curve.chances(wrong.scores) >= threshold]
            named.append((box_overlaps(wrong.boxes, view.truth.boxes) > 0.3).any())
        return float(np.mean(named))

    # Some name nearly always fits, and most logos in the world are on no list.
    while misnamed(names) > MISNAMED:
        names = names.warier(0.75, 0)
    while misnamed(names.wanting(asked.wanted)) > MISNAMED:
        names = names.warier(0, 0.75)
    parts.classifier.names = names
    thresholds = dict.fromkeys(names.brands.tolist(), threshold) | {UNKNOWN: UNKNOWN_THRESHOLD}
    return Model(METHOD.name, parts, thresholds, threshold, curve, suppression)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds flickr32, no-logo and marks")
    parser.add_argument("icons", type=Path, help="the icons folder of npm's simple-icons")
    parser.add_argument("head", type=Path, help="what train_head.py wrote")
    parser.add_argument("--work", type=Path, default=Path("build/benchmarks"))
    parser.add_argument("--output", type=Path, default=bundle.MODEL)
    args = parser.parse_args()
    registry = remembering_registry(args.work / "deep-memory")
    proposer = RememberingProposer.rebuilt(HeadOptions(), load_file(args.head))
    parts = Parts(proposer, (RememberingEmbedding(),), Evidence())
    for part in parts:
        part.prepare()
    views = read_views(args.data, parts)
    parts.classifier.names = fit_names(views, parts)
    parts.classifier.artworks = fit_artworks(views, parts, args.data / "marks", args.icons)
    logocli.save_model(assemble(parts, views), args.output, registry)


if __name__ == "__main__":
    main()
