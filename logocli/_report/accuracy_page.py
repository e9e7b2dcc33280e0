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
from logocli._report import breakdowns, pictures
from logocli._report.page import write_page
from logocli._report.verdicts import Verdict, Verdicts, judge

_GALLERY_LENGTH = 18
_UNSOUGHT = "Not looked for"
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
    total: int
    shown: list[Verdict]
    of_detections: bool = False


def write_accuracy_page(
    path: Path,
    job: str,
    title: str,
    examples: Sequence[Example],
    runs: Sequence[Run],
    iou: float,
    progress: bool,
) -> None:
    verdicts = [_verdicts(run, iou) for run in runs]
    galleries = [_galleries(own, verdicts[0], runs[0].name) for own in verdicts]
    shown = [verdict for own in galleries for gallery in own for verdict in gallery.shown]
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
        size_titles=breakdowns.SIZE_TITLES,
        recalls=[breakdowns.by_size(own.logos) for own in verdicts],
        precisions=[breakdowns.by_size(own.detections) for own in verdicts],
        confusions=[breakdowns.confusion(own) for own in verdicts],
        galleries=galleries,
        previews=previews,
        view_of=lambda verdict: views.get(_view_key(verdict)),
        outlines=_outlines,
    )


def _verdicts(run: Run, iou: float) -> Verdicts:
    own, unsought = judge(run.comparisons, run.unscored, iou), set(run.not_sought)
    logos = [replace(x, cause=_UNSOUGHT) if x.brand in unsought else x for x in own.logos]
    return replace(own, logos=logos)


def _galleries(own: Verdicts, first: Verdicts, first_name: str) -> list[_Gallery]:
    def largest(title: str, logos: Iterable[Verdict]) -> _Gallery:
        ordered = sorted(logos, key=lambda logo: (logo.cause == _UNSOUGHT, -logo.side))
        return _Gallery(title, "largest", len(ordered), _varied(ordered))

    alarms = sorted((one for one in own.detections if not one.right), key=lambda one: -one.score)
    galleries = [
        largest("Misses", (logo for logo in own.logos if not logo.right)),
        _Gallery("False alarms", "most confident", len(alarms), _varied(alarms), True),
    ]
    if own is not first:
        pairs = zip(own.logos, first.logos, strict=True)
        changed = [logo for logo, before in pairs if logo.right != before.right]
        galleries += [
            largest(f"Found here, missed by {first_name}", (x for x in changed if x.right)),
            largest(f"Missed here, found by {first_name}", (x for x in changed if not x.right)),
        ]
    return galleries


def _varied(ordered: Sequence[Verdict]) -> list[Verdict]:
    """Return the first few, with no photo taking more than two places while others wait."""
    seen: Counter[int] = Counter()

    def must_wait(verdict: Verdict) -> bool:
        seen[verdict.photo] += 1
        return seen[verdict.photo] > 2

    return sorted(ordered, key=must_wait)[:_GALLERY_LENGTH]


def _pictures(
    examples: Sequence[Example], shown: Iterable[Verdict], progress: bool
) -> tuple[dict[int, str], dict[Any, tuple[str, list[int]]]]:
    by_photo = defaultdict(list)
    for verdict in shown:
        by_photo[verdict.photo].append(verdict)
    previews, views = {}, {}
    with progress_bar("Picturing", len(by_photo), progress) as bar:
        for number, verdicts in sorted(by_photo.items()):
            bar.update()
            try:
                photo = examples[number].load()
            except PhotoError:
                continue  # Its header was read, but not its pixels. Its cards say so.
            previews[number] = pictures.data_url(pictures.preview(photo, _PREVIEW_SIDE))
            for verdict in verdicts:
                jpeg, place = pictures.context_crop(photo, verdict.box, _VIEW_SIDE)
                views[_view_key(verdict)] = pictures.data_url(jpeg), place
    return previews, views


def _view_key(verdict: Verdict) -> tuple[float, ...]:
    return verdict.photo, *verdict.box.tolist()


def _outlines(regions: Regions) -> list[tuple[list[float], str, float]]:
    boxes = to_xywh(regions.boxes.astype(float)).round(1).tolist()
    return list(zip(boxes, regions.labels.tolist(), regions.scores.tolist(), strict=True))
