"""Derivative and texture planes of an image at each octave."""

import cv2
import numpy as np

from phasebrush.arrays import Array, Floats, Mask
from phasebrush.features.fill import filled


def scale_planes(gray: Floats, excluded: Mask) -> list[tuple[Floats, int]]:
    """Planes in the units of `gray`, each with its step: image pixels per plane pixel."""
    level: Array = filled(gray, excluded).astype(np.float32)
    planes: list[tuple[Floats, int]] = []
    for octave in range(6):
        blur = cv2.GaussianBlur(level, (5, 5), 0.8)
        x, y = cv2.Sobel(blur, -1, 1, 0, ksize=1), cv2.Sobel(blur, -1, 0, 1, ksize=1)
        xx, yy = cv2.Sobel(blur, -1, 2, 0, ksize=1), cv2.Sobel(blur, -1, 0, 2, ksize=1)
        xy = cv2.Sobel(blur, -1, 1, 1, ksize=3, scale=0.25)
        mean, spread = (xx + yy) / 2, cv2.magnitude((xx - yy) / 2, xy)
        shape = [cv2.magnitude(x, y), mean + spread, mean - spread]
        planes += [(plane, 2**octave) for plane in (blur, *shape)]
        if octave < 3:
            energies = [shape[0], np.maximum(shape[1], 0), np.maximum(-shape[2], 0), x * x, y * y, x * y]
            for depth in (1, 2, 3):
                energies = [cv2.pyrDown(plane) for plane in energies]
                if depth > 1:
                    *pooled, a, b, c = energies
                    anisotropy = cv2.magnitude(a - b, 2 * c) / (a + b + np.float32(1e-12))
                    planes += [(plane, 2 ** (octave + depth)) for plane in (*pooled, anisotropy)]
        level = cv2.pyrDown(level)
    return planes
