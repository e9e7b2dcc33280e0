import numpy as np
import pytest

from logocli import Photo, Regions
from logocli_mser.feature import GradientFeature, GradientOptions
from logocli_mser.gradient_histogram import gradient_histograms


def describe(grey, **options):
    photo = Photo(np.repeat(grey.astype(np.uint8)[..., None], 3, axis=2))
    whole = Regions([[0, 0, photo.width, photo.height]])
    return GradientFeature(GradientOptions(faint=1e-6, **options)).describe(photo, whole)[0]


def disc(size, ink=0, ground=255):
    y, x = np.ogrid[:size, :size]
    return np.where(np.hypot(x - 0.4 * size, y - 0.5 * size) < 0.3 * size, ink, ground)


@pytest.mark.parametrize(("dx", "dy", "direction"), [(1, 1, 0), (0, 1, 2), (-1, 1, 4), (-1, -1, 8)])
def test_a_ramp_has_one_direction_and_its_known_strength(dx, dy, direction):
    y, x = np.ogrid[:60, :60]
    ramp = (128 + dx * x + dy * y).astype(np.uint8)
    box = np.array([[4.5, 4.5, 54.5, 54.5]], np.float32)
    blocks = gradient_histograms([ramp], box, signed=True).reshape(25, 16)
    assert (blocks.argmax(axis=1) == direction).all()
    # The filter 1 4 6 4 1 leaves 6 sixteenths in the direction itself, and 1 on either side.
    assert blocks.mean(axis=0).sum() == pytest.approx(np.hypot(dx + dy, dy - dx) / 2, rel=0.02)


def test_size_hardly_matters_and_shape_does():
    small, large, turned = describe(disc(60)), describe(disc(600)), describe(disc(60).T)
    assert small.shape == (400,)
    assert small @ large > 0.9 > small @ turned


def test_polarity_matters_only_when_signed():
    dark, light = disc(80), disc(80, 255, 0)
    assert describe(dark, signed=False) == pytest.approx(describe(light, signed=False), abs=0.01)
    assert describe(dark, signed=True) @ describe(light, signed=True) < 0.5


def test_a_flat_region_is_all_zero():
    assert not describe(np.full((30, 30), 99)).any()
