"""Time and memory of reading images: `python -m tests.benchmarks.images`. Memory is measured on Linux only."""

import subprocess
import sys
import tempfile
from pathlib import Path

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image

from phasebrush.errors import InputError
from phasebrush.files.images import read_image, read_pages
from phasebrush.files.label_images import label_png, read_strokes
from tests.benchmarks.common import MEMORY_IS_MEASURED, milliseconds, peak_mb, report, seconds
from tests.files.pictures import specimen, with_bar
from tests.files.test_images import claim_size

WRITERS = {
    "gray TIFF": tifffile.imwrite,
    "16-bit LZW TIFF": lambda path, gray: tifffile.imwrite(path, gray * np.uint16(200), compression="lzw"),
    "gray PNG": lambda path, gray: path.write_bytes(imagecodecs.png_encode(gray, level=1, strategy=3, filter=8)),
    "colour JPEG": lambda path, gray: path.write_bytes(
        imagecodecs.jpeg8_encode(np.dstack([gray, gray, gray // 2]), 85)
    ),
}


def by_pillow(path):
    with Image.open(path) as image:
        return np.asarray(image)


def fields(path):
    field = specimen((1536, 2048))
    for name, write in WRITERS.items():
        for content, picture in (("with a data bar", with_bar(field, 128)), ("plain", field)):
            write(path, picture)
            ours, peer = (milliseconds(read, path, runs=3) for read in (read_image, by_pillow))
            report(f"3 MP {name}, {content}", ours, "ms", 150)
            report("  Pillow, decoding alone", peer, "ms")
    labels = (field > 130).astype(np.uint8) + 1
    path.write_bytes(label_png(labels))
    report("3 MP mask, written", milliseconds(label_png, labels, runs=3), "ms", 100)
    report("3 MP mask, read", milliseconds(read_strokes, path, labels.shape, runs=3), "ms", 100)


def stacks(path):
    per_page = []
    for pages in (200, 2000):
        tifffile.imwrite(path, np.zeros((pages, 32, 32), np.uint8))
        per_page.append(milliseconds(lambda: sum(1 for _ in read_pages(path))) / pages)
    report("Time per page, in a stack ten times as long", per_page[1] / per_page[0], "×", 1.5)


def refusal(path):
    claim_size(path, "PNG", 40_000)

    def refused():
        with pytest.raises(InputError, match="gigapixel"):
            read_image(path)

    report("1.6 GP refused", milliseconds(refused, runs=3), "ms", 50)


def sections(path):
    section = np.tile(specimen((1000, 1000)), (10, 10))
    for name, write in WRITERS.items():
        write(path, section)
        print(f"100 MP {name}", flush=True)
        subprocess.run([sys.executable, "-m", "tests.benchmarks.images", path], check=True)


def one_section(path):
    """In a process of its own, whose peak memory then belongs to this one image."""
    before, results = peak_mb(), []
    report("  read", seconds(lambda: results.append(read_image(path))), "s")
    pixels, file = results[0].pixels.nbytes / 1e6, path.stat().st_size / 1e6
    report(f"  memory, for {pixels:.0f} MB of pixels", peak_mb() - before, "MB", 1.25 * pixels + file)


def main():
    if len(sys.argv) > 1:
        return one_section(Path(sys.argv[1]))
    with tempfile.TemporaryDirectory() as folder:
        for measure in (fields, stacks, refusal, *[sections] * MEMORY_IS_MEASURED):
            measure(Path(folder) / "picture")
    return None


if __name__ == "__main__":
    main()
