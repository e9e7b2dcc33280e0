"""The feature that reads each region."""

import numpy as np

from logocli import TEXT, Array, Feature, Features, Photo, Regions, box_areas
from logocli_deep.corners import reading_order
from logocli_deep.options import TextOptions
from logocli_deep.text import ocr
from logocli_deep.text.context import Context, Page
from logocli_deep.text.lines import HIGH_CONFIDENCE, MIN_CONFIDENCE, lines_in, lines_near, read_line

TEXT_CONTEXT = "text_context"
_LINE_ASPECT = 1.3  # A box so much longer than it is high may be one line of text.


class Text(Feature):
    """Reads the text in each region with an OCR, and notes the words around it."""

    name = "text"
    cache_version = 3
    blocks = (TEXT, TEXT_CONTEXT)
    gives_appearance = False
    options_type = TextOptions
    options: TextOptions

    def fingerprint(self) -> str:
        return ocr.fingerprint()

    def describe(self, photo: Photo, regions: Regions) -> Features:
        size = self.options.size
        page = photo.shared(("page", size), lambda: Page(lines_in(photo, size), photo.height))
        return _blocks(photo, page, regions)

    def describe_quickly(self, photo: Photo, regions: Regions) -> Features:
        return _blocks(photo, Page(lines_near(photo, regions.corners), photo.height), regions)


def _blocks(photo: Photo, page: Page, regions: Regions) -> Features:
    read = [_read(photo, page, corners) for corners in regions.corners]
    shares = regions.scaled((1 / photo.width, 1 / photo.height))
    in_corner = np.abs(shares.boxes[:, :2] + shares.boxes[:, 2:] - 1).min(axis=1)
    rows = zip(read, in_corner, np.sqrt(box_areas(shares.outlines)), strict=True)
    contexts = [context._replace(corner=c, extent=e) for (_, context), c, e in rows]
    texts = np.array([text for text, _ in read], np.str_)
    return Features({TEXT: texts, TEXT_CONTEXT: np.array(contexts, float)})


def _read(photo: Photo, page: Page, corners: Array) -> tuple[str, Context]:
    text, context = page.read(corners)
    corners = reading_order(corners)
    along, across = corners[[1, 3]] - corners[0]
    is_vertical = abs(along[1]) > 2 * abs(along[0])
    is_long = np.linalg.norm(along) > (2 if is_vertical else _LINE_ASPECT) * np.linalg.norm(across)
    if not is_long or (context.confidence >= HIGH_CONFIDENCE and len(text) > 2):
        return text, context
    # The detector misses tiny and ornate lettering that the recogniser can still read.
    if is_vertical:
        transcript = read_line(photo.pixels, corners).transcript
    else:
        transcript = ocr.recognise(photo.pixels, corners)
    soft_length = sum(map(str.isalnum, text)) * context.confidence**3
    if transcript.confidence < MIN_CONFIDENCE or transcript.soft_length < max(soft_length, 1.2):
        return text, context
    return transcript.text.strip(), context._replace(confidence=transcript.confidence, fill=0.8)
