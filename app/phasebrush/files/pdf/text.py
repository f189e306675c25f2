"""Fonts, and users' text made safe for reportlab's markup."""

import os
import unicodedata
from contextlib import suppress
from functools import cache
from itertools import groupby
from pathlib import Path
from xml.sax.saxutils import escape

from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFError, TTFont

from phasebrush.resources import resource

REGULAR, BOLD = "phasebrush-regular", "phasebrush-bold"
pdfmetrics.registerFont(TTFont(REGULAR, resource("fonts", "DejaVuSansCondensed.ttf")))
pdfmetrics.registerFont(TTFont(BOLD, resource("fonts", "DejaVuSansCondensed-Bold.ttf")))

# Chinese, Japanese and Korean come from the system's fonts, which are too large to ship.
_SYSTEM_FONTS = (
    *(Path(os.environ.get("WINDIR", "C:/Windows"), "Fonts", name) for name in ("msyh.ttc", "malgun.ttf")),
    Path("/System/Library/Fonts/Supplemental/Arial Unicode.ttf"),
    Path("/usr/share/fonts/truetype/droid/DroidSansFallbackFull.ttf"),
)
_UNSET = "unset"


def markup(text: str) -> str:
    """Markup that shows `text` as it is. A character that cannot be set correctly shows as its code, like [U+05D0]."""
    parts = []
    for font, characters in groupby(_tidy(text), _font_of):
        run = "".join(characters)
        shown = "".join(f"[U+{ord(character):04X}]" for character in run) if font == _UNSET else escape(run)
        parts.append(shown if font in (REGULAR, _UNSET) else f'<font name="{font}">{shown}</font>')
    return "".join(parts).replace("\n", "<br/>")


def needs_codes(text: str) -> bool:
    return _UNSET in map(_font_of, _tidy(text))


def _tidy(text: str) -> str:
    return "\n".join(unicodedata.normalize("NFC", text).replace("\t", " ").splitlines())


@cache
def _font_of(character: str) -> str:
    if character == "\n" or (character.isascii() and character.isprintable()):
        return REGULAR
    # reportlab neither reorders nor joins letters here, so right-to-left and Indic scripts would come out misspelt.
    shaped = unicodedata.bidirectional(character) in ("R", "AL") or 0x900 <= ord(character) < 0x10A0
    if shaped or unicodedata.category(character).startswith("C"):
        return _UNSET
    if _has(REGULAR, character) and _has(BOLD, character):
        return REGULAR
    return next((font for font in _system_fonts() if _has(font, character)), _UNSET)


def _has(font: str, character: str) -> bool:
    return bool(pdfmetrics.getFont(font).face.charToGlyph.get(ord(character)))


@cache
def _system_fonts() -> list[str]:
    names = []
    for path in filter(Path.is_file, _SYSTEM_FONTS):
        with suppress(TTFError):  # such as a font that forbids embedding
            pdfmetrics.registerFont(TTFont(path.stem, path))
            names.append(path.stem)
    return names
