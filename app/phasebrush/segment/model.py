"""A trained segmenter, as a frozen value made of plain arrays."""

from __future__ import annotations

import hashlib
import json
import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from phasebrush.arrays import Array, Labels
from phasebrush.errors import InputError
from phasebrush.features.context_layout import WIDTH
from phasebrush.micrograph import Micrograph
from phasebrush.segment.bayes import Gaussians
from phasebrush.segment.familiarity import Familiarity
from phasebrush.segment.method import Method
from phasebrush.segment.mixture import Mixture
from phasebrush.segment.opf import Forest

GABOR_WIDTH = 5  # the span of the 19 features


@dataclass(frozen=True, slots=True, eq=False)
class Fitted:
    """Gabor-19 has a published classifier alone. Context has the mixture, and with OPF a forest behind it."""

    mixture: Mixture | None
    published: Gaussians | Forest | None


@dataclass(frozen=True, eq=False)
class Model:
    method: Method
    classes: tuple[int, ...]
    pixel_size_um: float | None  # the scale that it was trained at
    fitted: Fitted
    familiarity: Familiarity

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
        arrays: dict[str, Array] = {"header": np.frombuffer(json.dumps(header).encode(), np.uint8)}
        for part in (self.fitted.mixture, self.fitted.published, self.familiarity):
            arrays |= part.to_arrays() if part else {}
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> Model:
        """Compiled kernels trust a model's shapes, so all of them are checked here."""
        try:
            header = json.loads(arrays["header"].tobytes())
            method, classes, size = Method(**header["method"]), tuple(header["classes"]), header["pixel_size_um"]
            sound = all(type(number) is int for number in classes) and (size is None or 0 < size < math.inf)
            sound = sound and len(classes) > 1 and classes == tuple(sorted(set(classes) & set(range(1, 256))))
        except (KeyError, TypeError, ValueError) as error:
            raise InputError("The model's description is damaged.") from error
        mixture = Mixture.from_arrays(arrays) if method.features == "context" else None
        width = mixture.readout.shape[1] if mixture else GABOR_WIDTH
        published: Gaussians | Forest | None = None
        if method.classifier == "opf":
            published = Forest.from_arrays(arrays)
        elif not mixture:
            published = Gaussians.from_arrays(arrays)
        if published:
            sound = sound and published.width == width and set(published.classes.tolist()) <= set(classes)
        if not sound or (not published and width != len(classes)):
            raise InputError("The model's parts do not fit together.")
        familiarity = Familiarity.from_arrays(arrays, WIDTH if mixture else GABOR_WIDTH)
        return cls(method, classes, size, Fitted(mixture, published), familiarity)
