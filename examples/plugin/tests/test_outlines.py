import numpy as np

import logocli
from logocli import testing
from logocli_outlines.zernike import Zernike


def test_the_plugins_keep_the_contract():
    testing.check_method("outlines")


def test_zernike_tells_shapes_apart_whatever_their_turn_and_colour():
    def row(pixels):
        whole = logocli.Regions([[0, 0, pixels.shape[1], pixels.shape[0]]])
        return Zernike().describe(logocli.Photo(pixels), whole)[0]

    def mark(example):
        left, top, right, bottom = example.truth.boxes[0].astype(int)
        return example.load().pixels[top - 5 : bottom + 5, left - 5 : right + 5]

    arrow, kite = map(mark, testing.drawn_examples(2))
    same = np.linalg.norm(row(arrow) - row(255 - np.rot90(arrow)))
    assert same < 0.1 * np.linalg.norm(row(arrow) - row(kite))
