"""Precision against recall for each brand, as one SVG picture."""

from collections.abc import Mapping
from html import escape
from typing import Any

_COLUMNS = 8
_SIDE, _GAP, _TITLE, _MARGIN = 96, 20, 34, 44
_COLOURS = ("#1f5fbf", "#d9730d")


def draw_curves(series: Mapping[str, Mapping[str, Any]]) -> str:
    """`series` holds each brand's scores for one or two forms. Titles give the first one's AP."""
    first = next(iter(series.values()))
    width = _MARGIN + _COLUMNS * (_SIDE + _GAP)
    height = 2 * _MARGIN + -(-len(first) // _COLUMNS) * (_SIDE + _TITLE)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" '
        'font-family="sans-serif" font-size="11">',
        f'<rect width="{width}" height="{height}" fill="white"/>',
        f'<text x="{width / 2}" y="{height - 14}" text-anchor="middle">Recall</text>',
        f'<text transform="translate(16 {height / 2}) rotate(-90)">Precision</text>',
    ]
    for index, (title, colour) in enumerate(zip(series, _COLOURS, strict=False)):
        x = _MARGIN + 130 * index
        parts.append(f'<path d="M{x} 22h20" stroke="{colour}" stroke-width="2"/>')
        parts.append(f'<text x="{x + 26}" y="26">{escape(title)}</text>')
    for index, (brand, scores) in enumerate(first.items()):
        row, column = divmod(index, _COLUMNS)
        x, y = _MARGIN + column * (_SIDE + _GAP), _MARGIN + 20 + row * (_SIDE + _TITLE)
        parts.append(f'<g transform="translate({x} {y})">')
        parts.append(f'<text y="-5">{escape(brand)} {scores["map_at_iou"]:.2f}</text>')
        parts.append(f'<rect width="{_SIDE}" height="{_SIDE}" fill="none" stroke="#bbb"/>')
        for left, top, tick in ((-9, 8, 1), (-9, _SIDE + 10, 0), (_SIDE - 4, _SIDE + 10, 1)):
            parts.append(f'<text x="{left}" y="{top}" font-size="9" fill="#666">{tick}</text>')
        for brands, colour in zip(series.values(), _COLOURS, strict=False):
            curve = brands[brand]["curve"]
            points = " ".join(
                f"{_SIDE * step / (len(curve) - 1):.0f},{_SIDE * (1 - precision):.0f}"
                for step, precision in enumerate(curve)
            )
            parts.append(
                f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="1.5"/>'
            )
        parts.append("</g>")
    return "\n".join([*parts, "</svg>\n"])
