"""Measuring a crowded field and a stitched section: `python -m tests.benchmarks.measure`."""

import tracemalloc
from functools import partial

import cv2
import numpy as np
from skimage.measure import label, regionprops_table

from phasebrush.measure.field import measure_field
from phasebrush.measure.rules import Rules
from tests.benchmarks.common import milliseconds, report

EVERY_RULE = Rules(least_size=0.2, fill_holes=True, split_touching=True, shape="equiaxed")
best_ms = partial(milliseconds, runs=5)


def crowded(shape=(1500, 2000), blur=0.95):
    noise = cv2.GaussianBlur(np.random.default_rng(0).standard_normal(shape, np.float32), (0, 0), blur)
    return 1 + (noise > 0.9 * noise.std()).astype(np.uint8)


def main():
    labels = crowded()
    barred = labels.copy()
    barred[-100:] = barred[400:440, 300:1500] = 0
    measure_field(barred, 0.1, EVERY_RULE, [(5, 5)]).islands.dropped()
    measured = measure_field(labels, 0.1)
    print(f"3 megapixels, {len(measured.islands)} synthetic islands")
    report("live figures", best_ms(lambda: measure_field(labels, 0.1)), "ms", 100)
    report("live figures, with exclusions", best_ms(lambda: measure_field(barred, 0.1)), "ms", 100)
    for name, rules in {
        "holes filled": Rules(fill_holes=True),
        "equiaxed only": Rules(shape="equiaxed"),
        "touching islands split": Rules(split_touching=True),
    }.items():
        report(f"live figures, {name}", best_ms(lambda rules=rules: measure_field(labels, 0.1, rules), runs=3), "ms")
    report("table of islands", best_ms(measured.table), "ms", 100)
    report("mask of dropped islands", best_ms(measured.islands.dropped), "ms", 30)
    spot = tuple(np.argwhere(labels == 2)[-1])
    report("a click on an island", best_ms(lambda: measured.islands.toggled((), spot)), "ms", 30)
    corner = labels[:375, :500] == 2
    names = "area", "centroid", "orientation", "feret_diameter_max"
    peer = milliseconds(lambda: regionprops_table(label(corner), properties=names))
    report("scikit-image's regionprops, on a sixteenth of the field", peer, "ms")

    section = np.tile(crowded((2000, 2000), 4), (5, 5))
    section[-500:] = 0
    for name, rules in {"default rules": Rules(), "every rule": EVERY_RULE}.items():
        tracemalloc.start()
        elapsed = milliseconds(measure_field, section, 0.1, rules)
        peak = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        report(f"100 megapixels, {name}", elapsed, "ms")
        report(f"100 megapixels, {name}: peak memory beyond the labels", peak, "MB", 500)


if __name__ == "__main__":
    main()
