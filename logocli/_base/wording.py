"""Numbers and times in words, the same in the terminal, the reports and the review."""


def plural(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def clock(time: float) -> str:
    """Format seconds as `m:ss` or `h:mm:ss`, with tenths if there are any."""
    minutes, tenths = divmod(round(time * 10), 600)
    start = f"{minutes // 60}:{minutes % 60:02}" if minutes >= 60 else minutes
    return f"{start}:{'0' if tenths < 100 else ''}{tenths / 10:g}"


def seconds(time: float) -> str:
    return f"{round(time, 1):,.10g} s"


def amount(time: float, photos: int, frames: int) -> str:
    """Return how much something is seen; empty for not at all. A search's frames have no time."""
    parts = [seconds(time) if time else plural(frames, "frame")] if frames else []
    return ", ".join([*parts, *([plural(photos, "photo")] if photos else [])])
