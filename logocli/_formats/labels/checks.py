"""Checking labels against their photos."""

from logocli._base import LogocliError
from logocli._formats.labels.annotation_file import Corners, LabelledBox, LabelledPhoto

# People and tools let a box run a little over the edge; a wrong scale or layout runs far over.
_OVERHANG_PIXELS = 2
_OVERHANG_FRACTION = 0.1
_MIN_SIDE = 0.01


def check_size(photo: LabelledPhoto, size: tuple[int, int], is_upright: bool) -> None:
    """Refuse labels made for another size. With `is_upright`, swapped sides are accepted."""
    if photo.size is None or photo.size == size or (is_upright and photo.size == size[::-1]):
        return
    if photo.size == size[::-1]:
        remedy = "They were drawn without its EXIF rotation: turn it for good, and label it again."
    else:
        remedy = "Use the photos that were labelled."
    raise LogocliError(
        f"{photo.place} has labels for a {photo.size[0]}x{photo.size[1]} photo, but {photo.name} "
        f"is {size[0]}x{size[1]}. {remedy}"
    )


def fits_only_upright(photo: LabelledPhoto) -> bool:
    """Return whether a box lies beyond the stated size, but would not with the sides swapped."""
    if not photo.size:
        return False
    width, height = photo.size
    # The far edge of each box along the shorter side.
    ends = (box.corners[3 if width > height else 2] for box in photo.boxes if not box.is_relative)
    return any(
        min(width, height) * (1 + _OVERHANG_FRACTION) < end <= max(width, height) + _OVERHANG_PIXELS
        for end in ends
    )


def checked_corners(box: LabelledBox, name: str, width: int, height: int) -> Corners:
    """Return a box in pixels, clipped to its photo. Refuse one that is empty or far outside."""
    if not box.brand.strip():
        raise LogocliError(f"{box.place} names no brand. Correct it.")
    left, top, right, bottom = box.corners
    if box.is_relative:
        left, top, right, bottom = (
            round(value * side, 2)
            for value, side in zip(box.corners, (width, height) * 2, strict=True)
        )
    elif 0 < max(box.corners) <= 1 < min(width, height) and min(right - left, bottom - top) < 1:
        raise LogocliError(f"{box.place} is in fractions of {name}, not in pixels. Correct it.")
    if box.outline:
        left, top, right, bottom = box.outline((left, top, right, bottom))
    if not min(right - left, bottom - top) >= _MIN_SIDE:
        raise LogocliError(f"{box.place} has no width or no height, in {name}. Correct it.")
    clipped = max(left, 0), max(top, 0), min(right, width), min(bottom, height)
    overhang = max(-left / width, -top / height, right / width - 1, bottom / height - 1)
    is_near = max(-left, -top, right - width, bottom - height) <= _OVERHANG_PIXELS
    is_inside = min(clipped[2] - clipped[0], clipped[3] - clipped[1]) >= _MIN_SIDE
    if not (is_inside and (is_near or overhang <= _OVERHANG_FRACTION)):
        raise LogocliError(
            f"{box.place} lies outside {name}, which is {width}x{height}: its corners are "
            f"({left:g}, {top:g}) and ({right:g}, {bottom:g}). Correct it."
        )
    return clipped
