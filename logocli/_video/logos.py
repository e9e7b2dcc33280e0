"""Gathering what the looks found into logos, each named from all its frames."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from logocli._base import (
    TEXT,
    UNKNOWN,
    Array,
    Regions,
    at_one_place,
    box_intersections,
    box_overlaps,
)
from logocli._video.following import CERTAIN, Trail, follow
from logocli._video.footage import Footage
from logocli._video.plan import Plan

_WORTH_FOLLOWING = 0.6  # Of the threshold.
_MOST_LOGOS = 1500
_LONG_SHOT, _MANY_LOOKS = 4, 3
_LONE_ODDS = 0.25  # With a threshold of 0.5, a lone match then needs 0.8.


class Sighting(NamedTuple):
    """One region that a look found in a sample."""

    sample: int
    probe: int
    box: Array
    label: str
    score: float
    columns: dict[str, Any]


@dataclass
class Logo:
    trail: Trail
    sightings: list[Sighting]
    label: str
    score: float = 0
    is_reported: bool = False

    @property
    def columns(self) -> dict[str, Any]:
        """The columns of its best sighting, with the text that was read most often."""
        sightings = [sighting for sighting in self.sightings if sighting.label == self.label]
        texts = Counter(filter(None, (sighting.columns.get(TEXT) for sighting in sightings)))
        best = max(sightings, key=lambda sighting: sighting.score)
        return best.columns | {TEXT: max(texts, key=texts.__getitem__, default="")}


def gather_logos(
    found: Sequence[Regions], plan: Plan, footage: Footage, thresholds: Mapping[str, float]
) -> tuple[list[Logo], list[Sighting]]:
    """Return the logos, and the weak sightings that are part of none. `found` is by sample."""
    scale, logos, left = np.tile(footage.scale, 2), list[Logo](), []
    sightings = [
        Sighting(sample, footage.probe_at(plan.samples[sample].timestamp), *row)
        for sample, own in enumerate(found)
        for row in zip(
            own.boxes,
            own.labels.tolist(),
            own.scores.tolist(),
            map(own.column_values, range(len(own))),
            strict=True,
        )
    ]

    def is_weak(one: Sighting) -> bool:
        return one.score < _WORTH_FOLLOWING * thresholds[one.label]

    for one in sorted(sightings, key=lambda one: (is_weak(one), one.label == UNKNOWN, -one.score)):
        owner = _owner(logos, one, one.box * scale)
        if owner and owner.trail.is_visible[one.probe]:
            owner.sightings.append(one)
        elif is_weak(one) or len(logos) >= _MOST_LOGOS:
            left.append(one)
        else:
            camera = plan.samples[one.sample].camera
            shots = {sample.shot for sample in plan.samples if sample.camera == camera}
            trail = follow(footage, one.probe, one.box * scale, shots)
            if owner:
                owner.trail.absorb(trail)
                owner.sightings.append(one)
            else:
                logos.append(Logo(trail, [one], one.label))
    for logo in logos:
        _name(logo, plan, footage, thresholds)
        left += [
            x for x in logo.sightings if x.label != logo.label and x.score < thresholds[x.label]
        ]
    _settle_places([logo for logo in logos if logo.is_reported], footage)
    return logos, left


def _owner(logos: Sequence[Logo], one: Sighting, box: Array) -> Logo | None:
    """Return the logo that a sighting is of. One of its brand may have changed its looks."""
    boxes = np.array([logo.trail.boxes[one.probe] for logo in logos]).reshape(-1, 4)
    overlaps, merits = box_overlaps(box[None], boxes)[0], {}
    for index in np.flatnonzero(at_one_place(box[None], boxes)[0]).tolist():
        logo, overlap = logos[index], overlaps[index]
        likeness = logo.trail.likeness[one.probe]
        if logo.label == one.label:
            is_taken = any(x.probe == one.probe and x.label == one.label for x in logo.sightings)
            fits = not is_taken and (likeness > 0 or overlap > 0.4)
        elif one.label == UNKNOWN:
            fits = likeness > 0 and overlap > 0.3
        else:  # Two boards of one style are much alike, whatever they spell.
            fits = likeness >= CERTAIN and overlap > 0.5
        if fits:
            merits[index] = overlap + likeness
    return logos[max(merits, key=merits.__getitem__)] if merits else None


def _name(logo: Logo, plan: Plan, footage: Footage, thresholds: Mapping[str, float]) -> None:
    """Give a logo the brand with most support, and the mean of the better half of its scores."""
    by_label: dict[str, list[float]] = {}
    for one in sorted(logo.sightings, key=lambda one: -one.score):
        by_label.setdefault(one.label, []).append(one.score)
    scores = {}
    for label, own in by_label.items():
        score = scores[label] = float(np.mean(own[: -(-len(own) // 2)]))
        if sum(x >= _WORTH_FOLLOWING * thresholds[label] for x in own) < 2 and _is_lone(
            logo, plan, footage
        ):
            scores[label] = score * _LONE_ODDS / (score * _LONE_ODDS + 1 - score)

    def merit(label: str) -> tuple[bool, bool, float]:
        return scores[label] >= thresholds[label], label != UNKNOWN, sum(by_label[label])

    logo.label = max(scores, key=merit)
    logo.score, logo.is_reported = scores[logo.label], merit(logo.label)[0]


def _is_lone(logo: Logo, plan: Plan, footage: Footage) -> bool:
    """Return whether, in a long shot, it is in one sample, or many looks could have seen it."""
    probes = [footage.probe_at(sample.timestamp) for sample in plan.samples]
    shown, chances = logo.trail.is_visible[probes], 0
    for look in plan.looks:
        chances += look.sample is not None and shown[look.sample]
        for sample, box, _ in (patch for patch in look.patches if shown[patch.sample]):
            own = logo.trail.boxes[probes[sample]] / np.tile(footage.scale, 2)
            chances += (
                box_intersections(own[None], np.array([box]))[0, 0]
                > 0.99 * (own[2:] - own[:2]).prod()
            )
    shot = plan.samples[logo.sightings[0].sample].shot
    is_long = sum(sample.shot == shot for sample in plan.samples) >= _LONG_SHOT
    return bool(is_long and (shown.sum() == 1 or chances >= _MANY_LOOKS))


def _settle_places(logos: Sequence[Logo], footage: Footage) -> None:
    """Where the trails of two logos run together, keep the one that matches better."""
    labels = np.array([logo.label for logo in logos])
    sighted = [{one.probe for one in logo.sightings} for logo in logos]
    for probe in range(len(footage.frames)):
        shown = [n for n, logo in enumerate(logos) if logo.trail.is_visible[probe]]
        shown.sort(
            key=lambda n: (
                probe not in sighted[n],
                labels[n] == UNKNOWN,
                -logos[n].trail.likeness[probe],
            )
        )
        boxes = np.array([logos[n].trail.boxes[probe] for n in shown]).reshape(-1, 4)
        for beaten in np.flatnonzero(np.tril(box_overlaps(boxes, boxes) > 0.5, -1).any(axis=1)):
            if probe not in sighted[shown[beaten]]:
                logos[shown[beaten]].trail.likeness[probe] = 0
