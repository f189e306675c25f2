"""Numbers as the report prints them."""

import math

from phasebrush.measure.statistics import Summary

UNKNOWN = "–"


def statistics_text(summary: Summary | None) -> tuple[str, ...]:
    if summary is None:
        return "0", UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN
    mean, s, ci = (figure_text(value, summary.mean) for value in (summary.mean, summary.s, summary.ci))
    return str(summary.n), mean, s, ci if summary.ci is None else f"± {ci}", figure_text(summary.ra, 100)


def figure_text(value: float | None, size: float | None = None) -> str:
    """With as many decimals as give `size`, or else the value itself, three or four digits."""
    if value is None:
        return UNKNOWN
    exponent = math.floor(math.log10(size or value or 1))
    decimals = min((3 if exponent > 0 else 2) - exponent, 6)
    return _grouped(f"{round(value, decimals):,.{max(decimals, 0)}f}")


def percent_text(value: float | None) -> str:
    return UNKNOWN if value is None else f"{value:.2f}"


def whole_text(value: int | None) -> str:
    return UNKNOWN if value is None else _grouped(f"{value:,}")


def _grouped(digits: str) -> str:
    return digits.replace(",", "\N{NARROW NO-BREAK SPACE}")


def plural(count: int, noun: str) -> str:
    return f"{whole_text(count)} {noun}{'' if count == 1 else 's'}"
