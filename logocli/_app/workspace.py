"""All that the app works on: the session, the pictures, and the model once it is needed."""

import threading
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from logocli._app.pictures import Pictures
from logocli._base import Array, LogocliError
from logocli._batch.pool import Pool
from logocli._formats.marks.log import marks_beside
from logocli._formats.outputs import check_output
from logocli._formats.results.box_table import BoxTable
from logocli._jobs.paths import PathLike
from logocli._jobs.review.loading import (
    check_marks_used,
    open_corrections,
    photos_root,
    refuse_proposals,
    title_of,
)
from logocli._jobs.review.models import hashes_in, model_of, visual_parts, with_hashes
from logocli._jobs.review.offers import Offer, offers_like
from logocli._jobs.review.session import Session
from logocli._jobs.review.stored_places import StoredPlaces
from logocli._pipeline.appearance_hashes import hash_words
from logocli._pipeline.model import Model
from logocli._plugins import Registry
from logocli._review.similarity import SIMILAR, hashes_of
from logocli._store.database import open_store

_STORED_PLACES = 300


class Workspace:
    """Requests come in several threads. `lock` guards the session, and is never held for long."""

    def __init__(
        self,
        results: Path,
        marks: Sequence[Path],
        photos: PathLike | None,
        model: Path | None,
        registry: Registry | None,
    ) -> None:
        corrections, used = open_corrections(results, marks)
        check_marks_used(marks, used)
        refuse_proposals(corrections.results, results)
        check_output(marks_beside(results), [results])
        self.path, self.results, self.registry = results, corrections.results, registry
        self.root = photos_root(self.results, results, photos)
        self.title, self.pictures = title_of(self.root, results), Pictures(self.root)
        self.lock, self.model_lock = threading.Lock(), threading.Lock()
        self._model_file = model
        table = corrections.found
        if model:
            table = with_hashes(table, self.model.parts, self.root, Pool(progress=True))
        self.session = Session(corrections, marks_beside(results).absolute(), table)
        if marks:
            self.session.merge()

    @cached_property
    def model(self) -> Model:
        return model_of(self.results, self.path, self._model_file, self.registry)

    def offers(self, action_id: str, thorough: bool) -> list[Offer]:
        """Return what is like the logos that an action named or drew.

        Args:
            thorough: Describe a drawn box, and look through the store too. The first time, that
                takes seconds. Raises `LogocliError` without the model.
        """
        with self.lock:
            cards = self.session.cards
            actions = (x for x in cards.corrections.standing("marks") if x.id == action_id)
            action = next(actions, None)
            rows = cards.corrections.rows_of(action) if action else np.zeros(0, int)
            if not len(rows := rows[cards.verdicts.is_counted[rows]]):
                return []
            queries, stored = hashes_of(cards, rows), []
        if thorough:
            with self.model_lock:
                if not queries.size:
                    queries = self._described(cards.verdicts.table[cards.best_views(rows)[:1]])
                stored = self._stored_places.like(queries, SIMILAR, _STORED_PLACES)
        with self.lock:
            return offers_like(self.session, rows, queries, stored)

    def _described(self, table: BoxTable) -> Array:
        photo = self.pictures.read(table.photo_of(0))
        if not len(logos := table.logos.clipped(photo.width, photo.height)):
            raise LogocliError("The box lies outside its picture.")
        return hash_words(hashes_in(visual_parts(self.model.parts), photo, logos))[0]

    @cached_property
    def _stored_places(self) -> StoredPlaces:
        with open_store() as store:
            return StoredPlaces.read(self.results, self.root, self.model, store)
