"""Made-up results for a match: about 40,000 boxes on tracks, and half as many candidates."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from logocli import UNKNOWN

_SPONSORS, _PICTURES_A_SPONSOR, _UNKNOWN_PICTURES = 50, 4, 3000
_SHOT_SECONDS, _TRACKS_A_SHOT, _CANDIDATE_SHARE, _UNKNOWN_SHARE = 9, 28, 1 / 3, 0.4
_BITS, _FLIPPED_SHARE = 256, 0.07


def write_match(path: Path, video: Path, minutes: int) -> Path:
    """Write results for a 720p video. Each track shows one of some thousands of pictures."""
    rng = np.random.default_rng(0)
    named = _SPONSORS * _PICTURES_A_SPONSOR
    hashes = rng.random((named + _UNKNOWN_PICTURES, _BITS)) < 0.5
    names = [*(f"Sponsor {number}" for number in range(_SPONSORS)), UNKNOWN]
    boxes: dict[str, list[dict[str, Any]]] = {"annotations": [], "candidates": []}
    for track in range(minutes * 60 // _SHOT_SECONDS * _TRACKS_A_SHOT):
        is_unknown, is_weak = rng.random(2) < (_UNKNOWN_SHARE, _CANDIDATE_SHARE)
        picture = int(
            named + _UNKNOWN_PICTURES * rng.random() if is_unknown else named * rng.random() ** 2
        )
        first, stop = sorted(rng.choice(_SHOT_SECONDS + 1, 2, replace=False).tolist())
        shot_start = track // _TRACKS_A_SHOT * _SHOT_SECONDS
        x, y, width, height = rng.uniform((0, 0, 40, 20), (1000, 600, 200, 80)).round(2).tolist()
        shared = {
            "category_id": min(picture // _PICTURES_A_SPONSOR, _SPONSORS),
            "score": round(rng.uniform(0.05, 0.5) if is_weak else rng.uniform(0.5, 1), 6),
            "text": hashes[picture, :48].dot(1 << np.arange(48)).item().to_bytes(6).hex()
            * (picture % 2),
            "track_id": track + 1,
            "motion": "fixed",
            "appearance_hash": np.packbits(hashes[picture] ^ (rng.random(_BITS) < _FLIPPED_SHARE))
            .tobytes()
            .hex(),
        }
        for second in range(shot_start + first, shot_start + stop):
            box = {"image_id": second, "bbox": [x + second % _SHOT_SECONDS * 8, y, width, height]}
            span = {"start": float(second), "end": second + 1.0}
            boxes["candidates" if is_weak else "annotations"].append(box | span | shared)
    frame = {"file_name": video.name, "width": 1280, "height": 720, "duration": 1.0}
    document = {
        "info": {"format_version": 1, "root": str(video.parent.resolve()), "listed": True},
        "categories": [{"id": number, "name": name} for number, name in enumerate(names)],
        "images": [
            frame | {"id": second, "timestamp": second, "shot": second // _SHOT_SECONDS + 1}
            for second in range(minutes * 60)
        ],
    }
    path.write_text(json.dumps(document | boxes))
    return path
