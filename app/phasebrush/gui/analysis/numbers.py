"""Numbers as the user types them."""

import re

from phasebrush.errors import InputError


def as_typed(value: float | None) -> str:
    return "" if value is None else f"{value:.10g}"


def parse_number(text: str) -> float | None:
    """A typed number of 0 or more, with a decimal point or comma. None if nothing is typed."""
    typed = text.strip()
    if not typed:
        return None
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", typed):
        raise InputError(
            f"“{typed}” could mean {typed.replace(',', '.')} or {typed.replace(',', '')}: type one of those."
        )
    if not re.fullmatch(r"(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d\d?)?", typed):
        raise InputError(f"“{typed[:20]}” is not a number of 0 or more.")
    return float(typed.replace(",", "."))
