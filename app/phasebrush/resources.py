"""The one gateway to files shipped with the program."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
_INSTALLED = _PACKAGE / "_resources"
_IN_CHECKOUT = _PACKAGE.parents[1] / "resources"


def resource(*parts: str) -> Path:
    return (_INSTALLED if _INSTALLED.is_dir() else _IN_CHECKOUT).joinpath(*parts)
