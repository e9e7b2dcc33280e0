"""What every report says of itself: what it covers, its formula, its price and its review."""

from logocli._base.wording import plural, seconds
from logocli._exposure.valuation import PRICED_SECONDS
from logocli._formats.money import Money
from logocli._formats.rate_card import RateCard
from logocli._report import measures
from logocli._report.request import Request

_MEANINGS = {
    "On screen": "The time in which a brand is seen. Several of its logos at once count once.",
    "Share of seconds": "That time, over the sum for all named brands.",
    "Appearances": "The unbroken stretches of that time. A cut ends one.",
    "Photos": "The still photos that show the brand.",
    "Share in photos": "The brand's part of the area that all named logos cover in the photos.",
    "Logos": "Its boxes, in photos and in the sampled frames of video.",
    "Size": "The mean part of the picture that it covers.",
    "Centrality": "100% in the middle of the picture, and 0% in a corner.",
    "Clarity": "Its sharpness and contrast, at the size at which it is seen. 100% is crisp.",
    "In view": "The part of it that lies within the frame.",
    "Clutter": "The mean number of other named brands on screen meanwhile.",
    "Time alone": "Its time with no other named brand on screen.",
    "Asset": "What a logo is on. It is recognised automatically, unless a review has named it.",
}


def scope(request: Request) -> list[str]:
    """Return what the report covers, in a few phrases."""
    figures, results = request.figures, request.figures.results
    videos = {photo.name for photo in results.photos if photo.timestamp is not None}
    events, skipped = figures.valuation.schedule.events, {item.name for item in results.skipped}
    length = f", {seconds(figures.length)} in all" if results.is_timed else ""
    phrases = [
        plural(len(events), "event") if events else "",
        plural(len(videos), "video") + length if videos else "",
        plural(figures.stills, "photo") if figures.stills or not videos else "",
        f"{plural(len(skipped), 'file')} not searched to the end" if skipped else "",
    ]
    return list(filter(None, phrases))


def basis(request: Request) -> list[tuple[str, str]]:
    """Return the terms that a reader needs in order to check the figures, each with its text."""
    figures, terms = request.figures, []
    if figures.results.is_timed:
        terms.append((measures.WEIGHTED.title, _formula(figures.valuation.card)))
        terms.append((measures.VALUE.title, _price(request)))
    terms.append((measures.REVIEWED.title, _review(request)))
    return terms


def method(request: Request) -> list[tuple[str, str]]:
    """Return the `basis`, and then the meaning of each other figure."""
    shown = [*request.figures.main_measures, *request.figures.quality_measures]
    titles = [measure.title for measure in shown]
    if request.figures.has_assets:
        titles.append("Asset")
    return basis(request) + [(title, _MEANINGS[title]) for title in titles if title in _MEANINGS]


def _formula(card: RateCard) -> str:
    weights, times = card.weights, " \N{MULTIPLICATION SIGN} "
    exponents = {
        f"min(1, √(size / {weights.full_size:.1%}))".replace(".0%", "%"): weights.size,
        "((1 + centrality) / 2)": weights.centrality,
        "clarity": weights.clarity,
        "(part in view)": weights.in_view,
        "(1 / (1 + clutter))": weights.clutter,
    }
    factors = [term if x == 1 else f"{term}^{x:g}" for term, x in exponents.items() if x]
    sentences = [f"Each second on screen counts {times.join(factors) or 'in full'}."]
    if weights.alone != 1:
        sentences.append(f"Time alone counts {weights.alone:g} times.")
    if card.assets:
        listed = ", ".join(f"{name} {factor:g}" for name, factor in card.assets.items())
        sentences.append(f"That is multiplied by its asset's factor: {listed}, and otherwise 1.")
    if card.least.size:
        sentences.append(f"Logos under {100 * card.least.size:g}% of the picture are left out.")
    if card.least.seconds:
        sentences.append(f"Appearances under {card.least.seconds:g} s are left out.")
    return " ".join(sentences)


def _price(request: Request) -> str:
    schedule = request.figures.valuation.schedule
    if schedule.file_prices is None:
        return "No price was given."
    by_event = (
        f"{' or '.join(map(str, x.prices))} for {x.name}" for x in schedule.events if x.prices
    )
    prices = "; ".join(by_event) or Money(schedule.file_prices.max(), schedule.currency)
    return (
        f"Weighted seconds / {PRICED_SECONDS} \N{MULTIPLICATION SIGN} the price of "
        f"{PRICED_SECONDS} seconds of advertising: {prices}."
    )


def _review(request: Request) -> str:
    review, subject = request.review, request.figures.subject
    what = "seconds" if subject.totals.seconds else "logos"
    if review.pictures:
        sentences = [f"{subject.reviewed:.0%} of these {what} were checked in a review."]
    else:
        sentences = [f"None of these {what} were checked in a review: they are as detected."]
    if review.thresholds:
        scores = " or ".join(f"{score:.2f}" for score in review.thresholds)
        sentences.append(f"Unchecked logos count from a score of {scores}.")
    if review.conflicts:
        sentences.append(f"Unsettled conflicts between marks: {review.conflicts}.")
    return " ".join(sentences)
