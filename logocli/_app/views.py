"""What the page shows, as JSON. Every figure and every count is worked out here."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from logocli._base import TEXT, UNKNOWN, Array, brand_key, to_xywh
from logocli._base.wording import amount, plural, seconds
from logocli._exposure.totals import Totals, totals_of
from logocli._exposure.unlisted import nearest_name
from logocli._formats.marks.actions import Action, in_force
from logocli._formats.results.drawing import css_colour
from logocli._jobs.review.offers import Offer
from logocli._jobs.review.session import Session
from logocli._review.cards import Cards, Status
from logocli._review.similarity import nearness_to_brand

Json = dict[str, Any]

_TILES_A_CARD, _CARDS_A_SPONSOR = 4, 4
_LITTLE_SHARE = 0.25  # Of the median of the listed brands that were seen.


def summary(session: Session, tab: str) -> Json:
    """Return the totals, and all else that stays in view."""
    verdicts, results = session.verdicts, session.corrections.results
    table, names = verdicts.table, verdicts.brands.names
    totals = _brand_totals(session.cards)
    ranked = sorted(totals, key=lambda x: (-totals[x].seconds, -totals[x].photos, names[x]))
    undo, redo = session.next_steps(tab)
    of_settings = (conflict for conflict in verdicts.conflicts if not len(conflict.rows))
    detected = table.logos.scores[table.is_detection]
    return {
        "totals": [
            _brand(names[x]) | {"amount": _amount(totals[x], results.is_timed)} for x in ranked
        ],
        "brands": sorted(set(names) | {UNKNOWN}, key=brand_key),
        "assets": sorted(set(verdicts.assets[verdicts.assets != ""].tolist()), key=brand_key),
        "threshold": verdicts.threshold,
        "leastDetected": float(detected.min(initial=1)),
        "contested": len(session.cards.ranked(session.cards.statuses == Status.CONFLICT)),
        "conflicts": [[_action(action) for action in conflict[:2]] for conflict in of_settings],
        "confirmed": len(verdicts.confirmed),
        "undo": undo,
        "redo": redo,
    }


def card_list(cards: Cards, is_done: bool, search: str, limit: int) -> Json:
    is_settled = np.isin(cards.statuses, (Status.ACCEPTED, Status.REJECTED))
    keys = cards.ranked((is_settled == is_done) & _sought(cards, search))
    return {"count": len(keys), "cards": _cards(cards, keys[:limit])}


def card_tracks(cards: Cards, key: int, limit: int) -> Json:
    """Return a card's tracks, least sure first."""
    (rows,), table = cards.rows_of([key]), cards.verdicts.table
    views = cards.best_views(rows)[::-1]
    tiles = _tiles(cards, views[:limit])
    for tile in tiles:
        spans = table.spans[rows[table.tracks[rows] == table.tracks[tile["row"]]]]
        tile |= {"file": table.photo_of(tile["row"]).name, "span": [spans.min(), spans.max()]}
        tile["length"] = seconds(np.ptp(spans)) if tile["isFrame"] else ""
    return {"count": len(views), "tiles": tiles}


def missing(cards: Cards, limit: int) -> Json:
    """Return the listed sponsors with little or no time, each with the cards nearest to it."""
    totals, results = _brand_totals(cards), cards.corrections.results
    listed = {cards.verdicts.brands.number(name) for name in results.listed_brands}
    amounts = {x: totals[x].seconds + totals[x].photos for x in listed & totals.keys()}
    little = _LITTLE_SHARE * np.median([x for x in amounts.values() if x] or [0])
    brands = [x for x in sorted(amounts, key=lambda x: (amounts[x], x)) if amounts[x] <= little]
    sponsors = []
    for brand in brands[:limit]:
        nearness = nearness_to_brand(cards, brand) * cards.is_shown
        rows = np.flatnonzero(nearness)
        keys = dict.fromkeys(cards.keys[rows[np.argsort(-nearness[rows], kind="stable")]].tolist())
        sponsor = _brand(cards.verdicts.brands.names[brand])
        near = _cards(cards, np.array(list(keys)[:_CARDS_A_SPONSOR], int))
        sponsors.append(
            sponsor | {"amount": _amount(totals[brand], results.is_timed), "cards": near}
        )
    return {"count": len(brands), "isListed": bool(listed), "sponsors": sponsors}


def offer_list(cards: Cards, offers: Sequence[Offer]) -> list[Json]:
    tiles = []
    for offer, totals in zip(offers, _totals(cards, [x.rows for x in offers]), strict=True):
        views = cards.best_views(offer.rows)
        more = {"rows": offer.rows.tolist(), "isClose": offer.is_close, "amount": _amount(totals)}
        tiles.append(_tiles(cards, views[:1])[0] | more)
    return tiles


def picture_list(cards: Cards, which: str, search: str, limit: int) -> Json:
    verdicts, table = cards.verdicts, cards.verdicts.table

    def holding(rows: Array) -> Array:
        return np.bincount(table.photo_numbers[rows], minlength=len(table.photos)) > 0

    is_confirmed = np.isin(np.arange(len(table.photos)), list(verdicts.confirmed))
    is_named = holding(
        verdicts.is_counted & (verdicts.brand_numbers != verdicts.brands.number(UNKNOWN))
    )
    choices = {
        "named": is_named,
        "unnamed": ~is_named,
        "corrected": holding(verdicts.is_marked) & ~is_confirmed,
        "unconfirmed": ~is_confirmed,
        "confirmed": is_confirmed,
    }
    is_listed = choices.get(which, np.ones(len(table.photos), bool))
    if search:
        is_file = [brand_key(search) in brand_key(photo.name) for photo in table.photos]
        is_listed = is_listed & (is_file | holding(verdicts.is_counted & _sought(cards, search)))
    numbers = np.flatnonzero(is_listed).tolist()
    shown = [picture(cards, number, counted_only=True) for number in numbers[:limit]]
    return {"count": len(numbers), "numbers": numbers, "pictures": shown}


def picture(cards: Cards, number: int, counted_only: bool = False) -> Json:
    """Return a photo or a frame with its logos: those with a box, then the weaker guesses."""
    verdicts, photo = cards.verdicts, cards.verdicts.table.photos[number]
    rows = np.flatnonzero(verdicts.table.photo_numbers == number)
    rows = rows[verdicts.is_counted[rows] | (cards.is_shown[rows] & (not counted_only))]
    is_weak = ~verdicts.is_counted[rows] & ~verdicts.is_marked[rows]
    return {
        "number": number,
        "caption": photo.caption,
        "width": photo.width,
        "height": photo.height,
        "confirmedBy": [action.id for action in verdicts.confirmed.get(number, [])],
        "logos": _tiles(cards, rows[np.argsort(is_weak, kind="stable")]),
    }


def history(session: Session, limit: int) -> Json:
    corrections = session.corrections
    standing = {action.id for action in in_force(corrections.actions)}
    actions = [action for action in corrections.actions[::-1] if corrections.applies(action)]
    shown = [
        _action(action) | {"isUndone": action.id not in standing} for action in actions[:limit]
    ]
    return {"count": len(actions), "actions": shown}


def _brand_totals(cards: Cards) -> dict[int, Totals]:
    """Return the totals of the named brands that are seen or listed, by their numbers."""
    verdicts, unknown = cards.verdicts, cards.verdicts.brands.number(UNKNOWN)
    rows = np.flatnonzero(verdicts.is_counted & (verdicts.brand_numbers != unknown))
    listed = {verdicts.brands.number(name) for name in cards.corrections.results.listed_brands}
    unseen = {number: Totals() for number in listed - {unknown}}
    return unseen | totals_of(verdicts.table, rows, verdicts.brand_numbers[rows])


def _totals(cards: Cards, groups: Sequence[Array]) -> list[Totals]:
    rows = np.concatenate([np.zeros(0, int), *groups])
    numbers = np.arange(len(groups)).repeat([len(group) for group in groups])
    return list(totals_of(cards.verdicts.table, rows, numbers).values())


def _cards(cards: Cards, keys: Array) -> list[Json]:
    verdicts, listed = cards.verdicts, cards.corrections.results.listed_brands
    groups, shown = cards.rows_of(keys), []
    for key, rows, totals in zip(keys.tolist(), groups, _totals(cards, groups), strict=True):
        views = cards.best_views(rows)
        spread = np.unique(np.linspace(0, len(views) - 1, _TILES_A_CARD).round().astype(int))
        tiles = _tiles(cards, views[spread])
        brand, text = tiles[0]["brand"], tiles[0]["text"]
        conflicts = (x for x in verdicts.conflicts if np.isin(x.rows, rows).any())
        card = {
            "key": str(key),
            "status": Status(key % len(Status)).name.lower(),
            "score": round(float(verdicts.table.logos.scores[views].mean()), 2),
            "amount": _amount(totals),
            "tracks": plural(len(views), "logo" if totals.photos else "track"),
            "text": text,
            "asset": ", ".join(sorted(set(verdicts.assets[views].tolist()) - {""})),
            "suggestion": (nearest_name(text, listed) or text) if brand == UNKNOWN else "",
            "tiles": tiles,
            "conflicts": [[_action(action) for action in conflict[:2]] for conflict in conflicts],
        }
        shown.append(_brand(brand) | card)
    return shown


def _tiles(cards: Cards, rows: Array) -> list[Json]:
    verdicts, table = cards.verdicts, cards.verdicts.table
    boxes = to_xywh(table.logos.boxes[rows].astype(float)).round(2).tolist()
    texts = table.logos[rows].column(TEXT).tolist()
    return [
        _brand(brand)
        | {
            "row": row,
            "picture": int(table.photo_numbers[row]),
            "caption": table.photo_of(row).caption,
            "box": box,
            "text": text,
            "isFrame": not table.is_still[row],
            "isCounted": bool(verdicts.is_counted[row]),
            "isMarked": bool(verdicts.is_marked[row]),
            "isWrong": bool(verdicts.is_wrong[row]),
            "standing": _standing(cards, row, brand),
        }
        for row, brand, box, text in zip(
            rows.tolist(), verdicts.labels(rows), boxes, texts, strict=True
        )
    ]


def _standing(cards: Cards, row: int, brand: str) -> str:
    verdicts, logos = cards.verdicts, cards.verdicts.table.logos
    if verdicts.is_wrong[row]:
        return "rejected"
    if row >= len(cards.corrections.found):
        return "added" if verdicts.is_marked[row] else "not found"
    if verdicts.is_marked[row]:
        is_same = verdicts.brands.names[verdicts.brands.number(logos.labels[row])] == brand
        return "accepted" if is_same else "renamed"
    return f"{logos.scores[row]:.2f}"


def _sought(cards: Cards, search: str) -> Array:
    """Return which rows match a search. A brand's whole name chooses it alone: MG is not AMG."""
    verdicts, key = cards.verdicts, brand_key(search)
    names = [brand_key(name) for name in verdicts.brands.names]
    if key in names:
        return verdicts.brand_numbers == names.index(key)
    texts, numbers = verdicts.table.text_keys
    is_brand, is_text = (np.array([key in x for x in keys], bool) for keys in (names, texts))
    return is_brand[verdicts.brand_numbers] | is_text[numbers]


def _brand(name: str) -> Json:
    return {"brand": name, "colour": css_colour(name)}


def _amount(totals: Totals, is_timed: bool = False) -> str:
    """Return a time, a number of photos or both. With neither, it is 0 of what the results have."""
    nothing = seconds(0) if is_timed else plural(0, "photo")
    return amount(totals.seconds, totals.photos, totals.frames) or nothing


def _action(action: Action) -> Json:
    return action.model_dump(include={"id", "time", "author", "summary"})
