"""The part of the app that needs the model: finding what is like a correction, and learning."""

import threading
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from logocli._base import Array, LogocliError
from logocli._batch.pool import Pool
from logocli._formats.results.box_table import BoxTable
from logocli._jobs.review.models import hashes_in, model_of, visual_parts, with_hashes
from logocli._jobs.review.offers import Offer, offers_like
from logocli._jobs.review.stored_places import StoredPlaces
from logocli._pipeline.appearance_hashes import hash_words
from logocli._pipeline.model import Model
from logocli._plugins import Registry
from logocli._review.cards import Cards
from logocli._review.similarity import SIMILAR, hashes_of
from logocli._store.database import open_store

if TYPE_CHECKING:
    from logocli._app.workspace import Workspace

_STORED_PLACES = 300


class Teacher:
    """Loads the model when it is first needed, and lets one request at a time use it."""

    def __init__(
        self, workspace: "Workspace", file: Path | None, registry: Registry | None
    ) -> None:
        self._workspace, self._file, self._registry = workspace, file, registry
        self._lock = threading.Lock()

    def with_hashes(self, table: BoxTable) -> BoxTable:
        return with_hashes(table, self._model.parts, self._workspace.root, Pool(progress=True))

    def save_model(self, cards: Cards, output: Path) -> Model:
        # Training's libraries would add a second to the first offer.
        from logocli._jobs.review.learning import save_model

        with self._lock:
            return save_model(cards, self._workspace.root, self._model, output, self._registry)

    def offers(self, action_id: str, thorough: bool) -> list[Offer]:
        """Return what is like the logos that an action named or drew.

        Args:
            thorough: Describe a drawn box, and look through the store too. The first time, that
                takes seconds. Raises `LogocliError` without the model.
        """
        workspace = self._workspace
        with workspace.lock:
            cards = workspace.session.cards
            actions = (x for x in cards.corrections.standing("marks") if x.id == action_id)
            action = next(actions, None)
            rows = cards.corrections.rows_of(action) if action else np.zeros(0, int)
            if not len(rows := rows[cards.verdicts.is_counted[rows]]):
                return []
            queries, stored = hashes_of(cards, rows), []
        if thorough:
            with self._lock:
                if not queries.size:
                    queries = self._described(cards.verdicts.table[cards.best_views(rows)[:1]])
                stored = self._stored_places.like(queries, SIMILAR, _STORED_PLACES)
        with workspace.lock:
            return offers_like(workspace.session, rows, queries, stored)

    def _described(self, table: BoxTable) -> Array:
        photo = self._workspace.pictures.read(table.photo_of(0))
        if not len(logos := table.logos.clipped(photo.width, photo.height)):
            raise LogocliError("The box lies outside its picture.")
        return hash_words(hashes_in(visual_parts(self._model.parts), photo, logos))[0]

    @cached_property
    def _stored_places(self) -> StoredPlaces:
        with open_store() as store:
            return StoredPlaces.read(
                self._workspace.results, self._workspace.root, self._model, store
            )

    @cached_property
    def _model(self) -> Model:
        return model_of(self._workspace.results, self._workspace.path, self._file, self._registry)
