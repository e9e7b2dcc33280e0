"""The feature that reads each region."""

import numpy as np

from logocli import TEXT, Array, Feature, Features, Photo, Regions
from logocli_deep.options import TextOptions
from logocli_deep.text import ocr
from logocli_deep.text.context import Context, Page
from logocli_deep.text.lines import HIGH_CONFIDENCE, MIN_CONFIDENCE, lines_in, read_line

TEXT_CONTEXT = "text_context"
_LINE_ASPECT = 1.3  # A box so much longer than it is high may be one line of text.


class Text(Feature):
    """Reads the text in each region with an OCR, and notes the words around it."""

    name = "text"
    cache_version = 1
    blocks = (TEXT, TEXT_CONTEXT)
    gives_appearance = False
    options_type = TextOptions
    options: TextOptions

    def fingerprint(self) -> str:
        return ocr.fingerprint()

    def describe(self, photo: Photo, regions: Regions) -> Features:
        size = self.options.size
        page = photo.shared(("page", size), lambda: Page(lines_in(photo, size), photo.height))
        texts, contexts = zip(*(_read(photo, page, box) for box in regions.boxes), strict=True)
        return Features({TEXT: np.array(texts, np.str_), TEXT_CONTEXT: np.array(contexts, float)})


def _read(photo: Photo, page: Page, box: Array) -> tuple[str, Context]:
    text, context = page.read(box)
    width, height = box[2:] - box[:2]
    is_long = width > _LINE_ASPECT * height or height > 2 * width
    if not is_long or (context.confidence >= HIGH_CONFIDENCE and len(text) > 2):
        return text, context
    # The detector misses tiny and ornate lettering that the recogniser can still read.
    left, top, right, bottom = box
    corners = np.array([[left, top], [right, top], [right, bottom], [left, bottom]], np.float32)
    if height > width:
        transcript = read_line(photo.pixels, np.roll(corners, -1, axis=0)).transcript
    else:
        transcript = ocr.recognise(photo.pixels, corners)
    soft_length = sum(map(str.isalnum, text)) * context.confidence**3
    if transcript.confidence < MIN_CONFIDENCE or transcript.soft_length < max(soft_length, 1.2):
        return text, context
    return transcript.text.strip(), context._replace(confidence=transcript.confidence, fill=0.8)
