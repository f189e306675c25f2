"""Masks as PNG and as TIFF that Fiji opens with the right scale."""

from collections.abc import Mapping
from io import BytesIO

import numpy as np
import tifffile
from PIL import Image, PngImagePlugin

from phasebrush.arrays import Labels, Mask
from phasebrush.files.label_images import Colours


def binary_png(mask: Mask, notes: Mapping[str, str]) -> bytes:
    text, content = PngImagePlugin.PngInfo(), BytesIO()
    for name, value in notes.items():
        text.add_text(name, value)
    Image.fromarray(black_and_white(mask)).save(content, "PNG", pnginfo=text, compress_level=1)
    return content.getvalue()


def black_and_white(mask: Mask) -> Labels:
    return mask.view(np.uint8) * np.uint8(255)


def fiji_tiff(values: Labels, pixel_size_um: float | None, notes: Mapping[str, str], colours: Colours | None) -> bytes:
    """With `colours`, the values are class numbers under a look-up table. Fiji shows the notes under Show Info."""
    palette = None
    if colours:
        palette = np.zeros((3, 256), np.uint16)
        for number, colour in colours.items():
            palette[:, number] = [257 * part for part in bytes.fromhex(colour[1:])]
    info = {"Info": "\n".join(f"{name} = {value}" for name, value in notes.items())}
    content = BytesIO()
    tifffile.imwrite(
        content,
        values,
        imagej=True,
        resolution=(1 / pixel_size_um, 1 / pixel_size_um) if pixel_size_um else None,
        metadata={**info, "unit": "micron"} if pixel_size_um else info,
        colormap=palette,
        software=notes["software"],
        compression="zlib",
        compressionargs={"level": 1},
        maxworkers=1,
    )
    return content.getvalue()
