"""The segmenter's derivative and texture planes of a whole image, at each octave, for pooling into a descriptor."""

import numpy as np

from phasebrush.arrays import Floats, Mask
from phasebrush.features.fill import filled
from phasebrush.features.filters import energies, halved, local_shape, smoothed

_OCTAVES = 6
_TEXTURED_OCTAVES = 3


def scale_planes(gray: Floats, excluded: Mask) -> list[tuple[Floats, int]]:
    """Planes in the units of `gray`, each with its step: image pixels per plane pixel."""
    level = np.ascontiguousarray(filled(gray, excluded), np.float32)[None]
    planes: list[tuple[Floats, int]] = []
    for octave in range(_OCTAVES):
        blur = smoothed(level)
        softened = (level[0] + 3 * blur[0]) / 4
        shape = local_shape(softened)
        planes += [(plane, 2**octave) for plane in (softened, 2 * shape[0], shape[1].copy(), -shape[2])]
        if octave < _TEXTURED_OCTAVES:
            pooled = halved(energies(shape))
            for depth in (2, 3):
                pooled = halved(pooled)
                slope, valley, ridge, cosine, sine = pooled
                alignment = np.hypot(cosine, sine) / (slope + np.float32(1e-6))
                planes += [(plane, 2 ** (octave + depth)) for plane in (2 * slope, valley, ridge, alignment)]
        level = np.ascontiguousarray(blur[:, ::2, ::2])
    return planes
