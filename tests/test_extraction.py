"""`extract`: batches, the cache, and what its keys depend on."""

import importlib
import sys

import numpy as np

import logocli
from logocli import CachedDescriber, Parts, Photo
from logocli._plugins.cache_keys import cache_key
from logocli_toy import Blobs, MeanColour, NearestMean
from support import toy_pixels

PHOTOS = [Photo(toy_pixels([("Moss", 10 * n, 20, 50, 40)])) for n in range(1, 4)]
CALLS = []


class BatchedBlobs(Blobs):
    def propose_batch(self, photos):
        CALLS.append(("propose", len(photos)))
        return [self.propose(photo) for photo in photos]


class BatchedColour(MeanColour):
    def describe_batch(self, photos, regions):
        CALLS.append(("describe", len(photos)))
        return list(map(self.describe, photos, regions))

    def describe_text(self, texts):
        CALLS.append(("text", list(texts)))
        return np.array([[len(text), 0, 0] for text in texts])


PARTS = Parts(BatchedBlobs(), (BatchedColour(),), NearestMean())


def test_plugins_get_at_once_all_the_photos_that_the_cache_lacks():
    CALLS.clear()
    with logocli.open_store() as cache:
        logocli.extract(PARTS, PHOTOS[1:2], cache=cache)
        cached = logocli.extract(PARTS, PHOTOS, cache=cache)
    assert CALLS == [("propose", 1), ("describe", 1), ("propose", 2), ("describe", 2)]
    plain = logocli.extract(Parts(Blobs(), (MeanColour(),), NearestMean()), PHOTOS)
    assert [extraction.regions.boxes[0, 0] for extraction in cached] == [10, 20, 30]
    for first, second in zip(cached, plain, strict=True):
        assert first.regions == second.regions
        assert np.array_equal(first.features.joined(), second.features.joined())


def test_a_name_is_embedded_once():
    CALLS.clear()
    for texts, lengths in (["a", "bb"], [1, 2]), (["ccc", "a", "ccc"], [3, 1, 3]):
        with logocli.open_store() as cache:
            assert CachedDescriber(PARTS, cache).describe_text(texts)[:, 0].tolist() == lengths
    assert CALLS == [("text", ["a", "bb"]), ("text", ["ccc"])]


def test_a_key_follows_the_source_unless_the_plugin_declares_a_version(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)

    def key(number, body):
        """Each call stands for a new process, which imports the package again."""
        (tmp_path / f"edited{number}.py").write_text(
            f"from logocli_toy import Blobs\nclass Edited(Blobs):\n    {body}\n"
        )
        importlib.invalidate_caches()
        plugin = importlib.import_module(f"edited{number}").Edited()
        found = cache_key([plugin])
        del sys.modules[f"edited{number}"]
        return found

    assert key(1, "pass") == key(2, "pass") != key(3, "pass  # A comment.")
    assert key(4, "cache_version = 1") == key(5, "cache_version = 1  # A comment.")
    assert key(6, "cache_version = 1") != key(7, "cache_version = 2")
