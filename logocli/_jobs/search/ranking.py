"""Ranking pictures in two passes: roughly by their binary hashes, and the best of them in full."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from logocli._base import TEXT, Array, Photo, Regions, best_at_each_place
from logocli._formats.media.discovery import File, Listing
from logocli._formats.results.entries import Entry, PhotoResult
from logocli._jobs.folder.file_keys import FileKeys
from logocli._jobs.search.queries import Query
from logocli._pipeline.binary_hashes import PhotoHashes, hashes_key
from logocli._pipeline.extraction import Extraction, extract
from logocli._pipeline.model import Findings
from logocli._plugins import Parts
from logocli._store.lazy_photo import PhotoHeader
from logocli._store.store import Store
from logocli._video.naming import described_frames
from logocli._video.sampling import Sampled
from logocli._video.segment import Segment

_SHORTLIST, _SHORTLIST_A_MATCH = 200, 2
_FILES_AT_ONCE = 5000
_NEARLY_AS_GOOD = 0.85  # Of the best score in the picture.


@dataclass
class Ranking:
    """One query's ranking. `select` sets the `matches`, best first, and counts the `searched`."""

    parts: Parts
    query: Query
    top: int
    matches: list[PhotoResult] = field(default_factory=list)
    searched: int = 0

    def shortlist(self, listing: Listing, store: Store, max_megapixels: float) -> list[File]:
        """Return the listed files, without the stored photos whose hashes rule them out."""
        file_keys, plugins_key = FileKeys(listing.root), hashes_key(self.parts)
        stored, tables = list[File](), []
        for start in range(0, len(listing.files), _FILES_AT_ONCE):
            files = {file_keys.of(f): f for f in listing.files[start : start + _FILES_AT_ONCE]}
            headers = store.get_many(list(files))
            keys = {
                file: header.digest + plugins_key
                for file_key, file in files.items()
                if file_key in headers
                and (header := PhotoHeader.decode(headers[file_key])).width * header.height
                <= max_megapixels * 1e6
            }
            values = store.get_many(list(keys.values()))
            if hashes := {f: PhotoHashes.decode(values[k]) for f, k in keys.items() if k in values}:
                stored += hashes
                tables.append(self._rough_scores(list(hashes.values())))
        ruled_out = set(stored) - {stored[row] for row in self._best_rows(tables)}
        return [file for file in listing.files if file not in ruled_out]

    def find(self, photo: Photo, store: Store) -> Findings:
        return self._matches(*extract(self.parts, [photo], cache=store))

    def find_in_tracks(self, segment: Segment) -> Sampled:
        """A video's pictures are the frames in which views of its tracks were described."""
        return Sampled({index: self._matches(views) for index, views in described_frames(segment)})

    def _matches(self, extraction: Extraction) -> Findings:
        """Return a picture's matches, and its rough scores as candidates that span the picture.

        `select` shortlists by those, so that the result is the same whatever the store held.
        """
        (rough,) = self._rough_scores([PhotoHashes.of(self.parts, extraction.features)])
        candidates = Regions([[0, 0, extraction.width, extraction.height]] * len(rough), rough)
        if not (count := len(extraction.regions)):
            return Findings(Regions.empty(), candidates)
        texts = [" ".join(text.split()) for text in extraction.features.get(TEXT, [""] * count)]
        scores = self.query.score(extraction).clip(0, 1)
        scored = Regions(
            extraction.regions.boxes, scores, [self.query.label] * count, {TEXT: texts}
        )
        is_match = (scored.scores > 0) & (scored.scores >= _NEARLY_AS_GOOD * scored.scores.max())
        return Findings(best_at_each_place(scored[is_match]), candidates)

    def select(self, entries: Iterable[Entry]) -> list[Entry]:
        """Return the `top` matches and the skipped files, in the order given."""
        listed = list(entries)
        results = [entry for entry in listed if isinstance(entry, PhotoResult)]
        rows = self._best_rows([result.candidates.scores[None] for result in results])
        matched = [row for row in rows if len(results[row].detections)]
        best = sorted(matched, key=lambda row: -results[row].detections.scores[0])[: self.top]
        matches = {
            row: replace(results[row], candidates=Regions.empty(), duration=None, shot=None)
            for row in best
        }
        self.matches, self.searched = list(matches.values()), len(results)
        skipped = [entry for entry in listed if not isinstance(entry, PhotoResult)]
        return [*(matches[row] for row in sorted(matches)), *skipped]

    def _rough_scores(self, photos: Sequence[PhotoHashes]) -> Array:
        return np.array(self.query.rough_scores(photos), np.float32).T

    def _best_rows(self, tables: Sequence[Array]) -> list[int]:
        """Return the rows that lead any column of the stacked tables. Ties go to the earlier."""
        if not tables:
            return []
        length = _SHORTLIST + _SHORTLIST_A_MATCH * self.top
        return np.unique(np.argsort(-np.vstack(tables), axis=0, kind="stable")[:length]).tolist()
