"""A trained segmenter, as a frozen value made of plain arrays."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from phasebrush.arrays import Array, Labels
from phasebrush.errors import InputError
from phasebrush.micrograph import Micrograph
from phasebrush.segment.method import Method


@dataclass(frozen=True, eq=False)
class Model:
    method: Method
    classes: tuple[int, ...]
    pixel_size_um: float | None  # the scale that it was trained at
    weights: Mapping[str, Array]

    @cached_property
    def id(self) -> str:
        """A short hash of everything that decides the model's results."""
        digest = hashlib.sha256()
        for name, array in sorted(self.to_arrays().items()):
            digest.update(name.encode() + array.tobytes())
        return digest.hexdigest()[:12]

    def segment(self, image: Micrograph | ArrayLike) -> Labels:
        """A class for every pixel of a field that nobody has brushed; 0 where it is excluded."""
        from phasebrush.segment.api import segment_unbrushed

        return segment_unbrushed(self, image)

    def to_arrays(self) -> dict[str, Array]:
        header = {"method": asdict(self.method), "classes": self.classes, "pixel_size_um": self.pixel_size_um}
        return {"header": np.frombuffer(json.dumps(header).encode(), np.uint8), **self.weights}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> Model:
        try:
            weights = dict(arrays)
            header = json.loads(weights.pop("header").tobytes())
            return cls(Method(**header["method"]), tuple(header["classes"]), header["pixel_size_um"], weights)
        except (KeyError, TypeError, ValueError) as error:
            raise InputError("The model is damaged.") from error
