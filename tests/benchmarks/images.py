"""Time and memory of reading images: `python -m tests.benchmarks.images`. Memory is measured on Linux only."""

import re
import subprocess
import sys
import tempfile
import timeit
from functools import partial
from pathlib import Path

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image

from phasebrush.errors import InputError
from phasebrush.files.images import read_image, read_pages
from phasebrush.files.label_images import label_png, read_strokes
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


def milliseconds(work, runs=3):
    return 1000 * min(timeit.repeat(work, number=1, repeat=runs))


def by_pillow(path):
    with Image.open(path) as image:
        return np.asarray(image)


def fields(path):
    field = specimen((1536, 2048))
    for name, write in WRITERS.items():
        for content, picture in (("with a data bar", with_bar(field, 128)), ("plain", field)):
            write(path, picture)
            ours, peer = (milliseconds(partial(read, path)) for read in (read_image, by_pillow))
            print(f"3 MP {name}, {content}: {ours:.0f} ms (target 150; Pillow, decoding alone, {peer:.0f})")
    labels = (field > 130).astype(np.uint8) + 1
    path.write_bytes(label_png(labels))
    writing, reading = milliseconds(lambda: label_png(labels)), milliseconds(lambda: read_strokes(path, labels.shape))
    print(f"3 MP mask: written in {writing:.0f} ms, read in {reading:.0f} ms (target 100 each)")


def stacks(path):
    per_page = []
    for pages in (200, 2000):
        tifffile.imwrite(path, np.zeros((pages, 32, 32), np.uint8))
        per_page.append(milliseconds(lambda: sum(1 for _ in read_pages(path)), runs=1) / pages)
    print(f"A page of a stack ten times as long: {per_page[1] / per_page[0]:.2f} times the time (target 1.5)")


def refusal(path):
    claim_size(path, "PNG", 40_000)

    def refused():
        with pytest.raises(InputError, match="gigapixel"):
            read_image(path)

    print(f"1.6 GP refused in {milliseconds(refused):.1f} ms (target 50)")


def sections(path):
    section = np.tile(specimen((1000, 1000)), (10, 10))
    for name, write in WRITERS.items():
        write(path, section)
        print(f"100 MP {name}: ", end="", flush=True)
        subprocess.run([sys.executable, "-m", "tests.benchmarks.images", path], check=True)


def peak_bytes():
    return 1024 * int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1])


def one_section(path):
    """In a process of its own, whose peak memory then belongs to this one image."""
    before, results = peak_bytes(), []
    seconds = milliseconds(lambda: results.append(read_image(path)), runs=1) / 1000
    used, pixels, file = (size / 1e6 for size in (peak_bytes() - before, results[0].pixels.nbytes, path.stat().st_size))
    print(f"{seconds:.2f} s, {used:.0f} MB for {pixels:.0f} MB of pixels (target {1.25 * pixels + file:.0f})")


def main():
    if len(sys.argv) > 1:
        return one_section(Path(sys.argv[1]))
    with tempfile.TemporaryDirectory() as folder:
        for measure in (fields, stacks, refusal, *[sections] * (sys.platform == "linux")):
            measure(Path(folder) / "picture")
    return None


if __name__ == "__main__":
    main()
