"""An image's pixels, unpacked only while somebody needs them."""

from __future__ import annotations

import threading
from collections import OrderedDict
from dataclasses import dataclass
from weakref import WeakValueDictionary

import numpy as np

from phasebrush.arrays import Array, Shape
from phasebrush.errors import InputError
from phasebrush.micrograph import refuse_oversize
from phasebrush.project.packed import Packed

THUMBNAIL_SIDE = 160
RECENT_BYTES = 192 << 20

_lock = threading.Lock()
_recent: OrderedDict[str, Array] = OrderedDict()
_in_use: WeakValueDictionary[str, Array] = WeakValueDictionary()  # so the window and the worker share one copy


@dataclass(frozen=True)
class Picture:
    packed: Packed
    preview: Packed

    def __post_init__(self) -> None:
        for image in (self.packed, self.preview):
            if len(image.shape) < 2 or image.shape[2:] not in ((), (3,)) or 0 in image.shape or "U" in image.dtype:
                raise InputError(f"An image cannot have the shape {image.shape}.")
        if self.preview.dtype != "|u1" or max(self.preview.shape) > 4 * THUMBNAIL_SIDE:
            raise InputError("A thumbnail must be a small 8-bit image.")
        refuse_oversize(*self.shape)

    @classmethod
    def of(cls, pixels: Array) -> Picture:
        return cls(Packed.of(pixels), Packed.of(_thumbnail(pixels)))

    @property
    def digest(self) -> str:
        """Equal for equal pixels."""
        return f"{self.packed.blob.digest}{self.packed.dtype}{self.packed.shape}"

    @property
    def shape(self) -> Shape:
        return self.packed.shape[0], self.packed.shape[1]

    @property
    def thumbnail(self) -> Array:
        """Gray or RGB, 8 bits, at most THUMBNAIL_SIDE on a side."""
        return self.preview.unpack()

    @property
    def ready(self) -> bool:
        """Will `pixels` answer at once?"""
        return self.digest in _in_use

    def pixels(self) -> Array:
        """The pixels as they were read. They are shared, so never write to them."""
        pixels = _in_use.get(self.digest)
        if pixels is None:
            pixels = self.packed.unpack()
        with _lock:
            pixels = _recent[self.digest] = _in_use.setdefault(self.digest, pixels)
            _recent.move_to_end(self.digest)
            while sum(kept.nbytes for kept in _recent.values()) > RECENT_BYTES:
                _recent.popitem(last=False)
        return pixels


def _thumbnail(pixels: Array) -> Array:
    import cv2

    step = max(1, min(max(pixels.shape) // (4 * THUMBNAIL_SIDE), *pixels.shape[:2]))
    sample = np.nan_to_num(pixels[::step, ::step].astype(np.float32), posinf=0, neginf=0)
    shrink = min(1, THUMBNAIL_SIDE / max(sample.shape[:2]))
    size = [max(1, round(side * shrink)) for side in sample.shape[1::-1]]
    small = cv2.resize(sample, size, interpolation=cv2.INTER_AREA)
    if pixels.dtype != np.uint8:
        low, high = np.percentile(small, [0.5, 99.5])
        small = (small - low) * (255 / ((high - low) or 1))
    return np.asarray(np.clip(np.rint(small), 0, 255), np.uint8)
