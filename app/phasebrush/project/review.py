"""A review vouches for the figures that were on screen. Strokes on other fields can move them afterwards."""

from phasebrush.measure.results import Measurement

# Every stroke moves every field a little, and a review that lapsed each time could never be finished.
_RELATIVE_SHIFT = 0.05
_LEAST_SHIFT = 0.05  # percentage points


def has_moved(then: Measurement, now: Measurement) -> bool:
    """Whether the island fraction or any class's share is no longer the one that was reviewed."""
    if then is now:
        return False
    numbers = {found.number for found in then.classes + now.classes}
    pairs = [(then.area_percent(number) or 0, now.area_percent(number) or 0) for number in numbers]
    if now.islands:
        pairs.append((then.islands.percent if then.islands else 0, now.islands.percent))
    return any(abs(new - old) > max(_LEAST_SHIFT, _RELATIVE_SHIFT * min(old, 100 - old)) for old, new in pairs)
