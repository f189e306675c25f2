"""Strokes and masks as image files: ours, which hold class numbers, and those drawn in other programs."""

import os
from collections.abc import Mapping
from io import BytesIO
from pathlib import Path

import numpy as np

from phasebrush.arrays import Labels, Shape
from phasebrush.errors import InputError
from phasebrush.files.imaging.raster import LEGEND_CHUNK
from phasebrush.project.classes import MOST_CLASSES, default_class

Colours = Mapping[int, str]  # class number to "#rrggbb"

_RUN_LENGTH_STRATEGY = 3


def read_strokes(path: str | os.PathLike[str], shape: Shape, colours: Colours | None = None) -> Labels:
    """Black or transparent is unpainted. A lone colour, as in a 0/255 image, paints class 2 and nothing else."""
    return _read(Path(path), shape, colours, is_truth=False)


def read_truth(path: str | os.PathLike[str], shape: Shape, colours: Colours | None = None) -> Labels:
    """Black is the background, class 1, so 0/255 gives classes 1 and 2. Among class numbers, 0 is not scored."""
    return _read(Path(path), shape, colours, is_truth=True)


def label_png(labels: Labels, colours: Colours | None = None, notes: Mapping[str, str] | None = None) -> bytes:
    """A PNG whose palette indices are the class numbers and whose palette shows the classes' colours."""
    from PIL import Image, PngImagePlugin

    shown = [_colour(number, colours) for number in range(1, MOST_CLASSES + 1)]
    image = Image.fromarray(labels)
    present = [number for number, count in enumerate(image.histogram()) if number and count]
    image.putpalette(bytes(3) + bytes.fromhex("".join(shown)))
    chunks = PngImagePlugin.PngInfo()
    chunks.add_text(LEGEND_CHUNK, " ".join(f"{number}={shown[number - 1]}" for number in present))
    for name, text in (notes or {}).items():
        chunks.add_text(name, text)
    content = BytesIO()
    image.save(content, "PNG", pnginfo=chunks, compress_level=1, compress_type=_RUN_LENGTH_STRATEGY)
    return content.getvalue()


def _read(path: Path, shape: Shape, colours: Colours | None, is_truth: bool) -> Labels:
    from phasebrush.files.imaging.decoding import decode
    from phasebrush.files.imaging.legend import class_numbers, own_legend
    from phasebrush.files.imaging.swatches import swatches

    raster = decode(path)
    rows, columns = raster.upright(raster.samples).shape[:2]
    if (rows, columns) != tuple(shape):
        raise InputError(f"{path.name} has {columns} × {rows} pixels, but the micrograph has {shape[1]} × {shape[0]}.")
    if raster.lossy:
        raise InputError(f"{path.name} is JPEG-compressed, which blurs labels: save the original as PNG or TIFF.")
    known = {number: int(_colour(number, colours), 16) for number in colours or range(1, 8)}
    try:
        found = swatches(raster)
        labels = found.painted(class_numbers(found, own_legend(raster), known, is_truth))
    except InputError as error:
        raise InputError(f"{path.name} is not a label image: {error}") from error
    return np.ascontiguousarray(raster.upright(labels))


def _colour(number: int, colours: Colours | None) -> str:
    return ((colours or {}).get(number) or default_class(number).colour).removeprefix("#")
