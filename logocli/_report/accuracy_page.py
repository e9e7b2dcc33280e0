"""The page of `logocli eval --report`."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from logocli._base import Example, PhotoError, Regions, to_xywh
from logocli._batch.progress import progress_bar
from logocli._metrics.comparison import Comparison
from logocli._metrics.scores import Scores
from logocli._report import pictures
from logocli._report.error_analysis import (
    SIZE_TITLES,
    Verdict,
    Verdicts,
    confusion,
    counts_by_size,
    judge,
)
from logocli._report.page import write_page

_GALLERY_LENGTH = 18
_NOT_SOUGHT = "Not looked for"
_VIEW_SIDE = 360
_PREVIEW_SIDE = 1024


@dataclass(frozen=True)
class Run:
    """One scored results file.

    Attributes:
        unscored: Each photo's detections of brands that are not labelled.
        remarks: Counts of what was left out, by title.
        not_sought: The labelled brands that it never looked for.
        shared: Its scores on the brands that every file looked for, unless those are all or none.
    """

    name: str
    overall: Scores
    per_brand: Mapping[str, Scores]
    comparisons: Sequence[Comparison]
    unscored: Sequence[Regions]
    remarks: Mapping[str, int]
    not_sought: Sequence[str]
    shared: Scores | None


@dataclass(frozen=True)
class _Gallery:
    title: str
    order: str
    cases: list[Verdict]
    of_detections: bool = False

    @property
    def shown(self) -> list[Verdict]:
        """The cases with a picture. The `rest` are listed without."""
        return self.cases[:_GALLERY_LENGTH]

    @property
    def rest(self) -> list[Verdict]:
        return self.cases[_GALLERY_LENGTH:]


def write_accuracy_page(
    path: Path,
    job: str,
    title: str,
    examples: Sequence[Example],
    runs: Sequence[Run],
    iou: float,
    progress: bool,
) -> None:
    run_verdicts = [_verdicts(run, iou) for run in runs]
    galleries = [_galleries(verdicts, run_verdicts[0], runs[0].name) for verdicts in run_verdicts]
    shown = [verdict for group in galleries for gallery in group for verdict in gallery.shown]
    previews, views = _pictures(examples, shown, progress)
    brands = {brand for run in runs for brand, scores in run.per_brand.items() if scores.logos}
    write_page(
        path,
        job,
        "accuracy.html",
        title=title,
        examples=examples,
        iou=iou,
        runs=runs,
        brands=sorted(brands, key=str.casefold),
        remarks=[name for name in runs[0].remarks if any(run.remarks[name] for run in runs)],
        size_titles=SIZE_TITLES,
        recalls=[counts_by_size(verdicts.logos) for verdicts in run_verdicts],
        precisions=[counts_by_size(verdicts.detections) for verdicts in run_verdicts],
        confusions=[confusion(verdicts) for verdicts in run_verdicts],
        galleries=galleries,
        previews=previews,
        view_of=lambda verdict: views.get(_view_key(verdict)),
        outlines=_outlines,
    )


def _verdicts(run: Run, iou: float) -> Verdicts:
    verdicts = judge(run.comparisons, run.unscored, iou)
    unsought = set(run.not_sought)
    logos = [
        replace(logo, cause=_NOT_SOUGHT) if logo.brand in unsought else logo
        for logo in verdicts.logos
    ]
    return replace(verdicts, logos=logos)


def _galleries(verdicts: Verdicts, baseline: Verdicts, baseline_name: str) -> list[_Gallery]:
    def largest(title: str, logos: Iterable[Verdict]) -> _Gallery:
        ordered = sorted(logos, key=lambda logo: (logo.cause == _NOT_SOUGHT, -logo.side))
        return _Gallery(title, "largest", _varied(ordered))

    false_positives = sorted(
        (detection for detection in verdicts.detections if not detection.correct),
        key=lambda detection: -detection.score,
    )
    galleries = [
        largest("Misses", (logo for logo in verdicts.logos if not logo.correct)),
        _Gallery(
            "False alarms",
            "most confident",
            _varied(false_positives),
            of_detections=True,
        ),
    ]
    if verdicts is not baseline:
        pairs = zip(verdicts.logos, baseline.logos, strict=True)
        changed = [logo for logo, before in pairs if logo.correct != before.correct]
        galleries += [
            largest(
                f"Found here, missed by {baseline_name}", (logo for logo in changed if logo.correct)
            ),
            largest(
                f"Missed here, found by {baseline_name}",
                (logo for logo in changed if not logo.correct),
            ),
        ]
    return galleries


def _varied(ordered: Sequence[Verdict]) -> list[Verdict]:
    """Return them in order, but with any beyond two of one photo moved last."""
    per_photo: Counter[int] = Counter()

    def is_surplus(verdict: Verdict) -> bool:
        per_photo[verdict.photo] += 1
        return per_photo[verdict.photo] > 2

    return sorted(ordered, key=is_surplus)


def _pictures(
    examples: Sequence[Example], shown: Iterable[Verdict], progress: bool
) -> tuple[dict[int, str], dict[Any, tuple[str, list[int]]]]:
    """Return previews by photo index, and context crops with their windows by `_view_key`."""
    by_photo = defaultdict(list)
    for verdict in shown:
        by_photo[verdict.photo].append(verdict)
    previews, views = {}, {}
    with progress_bar("Picturing", len(by_photo), progress) as bar:
        for index, verdicts in sorted(by_photo.items()):
            bar.update()
            try:
                photo = examples[index].load()
            except PhotoError:
                continue  # Only its header could be read. The gallery says so.
            previews[index] = pictures.data_url(pictures.preview(photo, _PREVIEW_SIDE))
            for verdict in verdicts:
                jpeg, window = pictures.context_crop(photo, verdict.box, _VIEW_SIDE)
                views[_view_key(verdict)] = pictures.data_url(jpeg), window
    return previews, views


def _view_key(verdict: Verdict) -> tuple[float, ...]:
    return verdict.photo, *verdict.box.tolist()


def _outlines(regions: Regions) -> list[tuple[list[float], str, float]]:
    boxes = to_xywh(regions.boxes.astype(float)).round(1).tolist()
    return list(zip(boxes, regions.labels.tolist(), regions.scores.tolist(), strict=True))
