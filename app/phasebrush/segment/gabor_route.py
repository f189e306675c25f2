"""The published method: every painted pixel's Gabor features, to Bayes or OPF, extended stroke by stroke."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from phasebrush.arrays import Array, Floats, Labels, Window
from phasebrush.compute import Job
from phasebrush.errors import InputError
from phasebrush.features.gabor import gabor_span, gabor_span_at
from phasebrush.features.tiles import TileCache, grown
from phasebrush.marks import Marks
from phasebrush.micrograph import gray
from phasebrush.segment.bayes import Moments
from phasebrush.segment.model import GABOR_WIDTH, Fitted
from phasebrush.segment.opf import SpanningTree
from phasebrush.segment.placement import Placement
from phasebrush.segment.route import ClassifyTile, reused

MOST_PAINTED = 20_000_000  # pixels on one field


class GaborFeatures:
    def __init__(self, pixels: Array) -> None:
        self.shape = pixels.shape[0], pixels.shape[1]
        self._plane = pixels if pixels.ndim == 2 and pixels.dtype == np.uint8 else gray(pixels)
        if pixels.dtype == np.uint16:  # onto the 8-bit scale, so that one model serves both depths
            self._plane /= 257
        elif pixels.dtype.kind == "f" and self._plane.max() <= 1:
            self._plane *= 255
        self._tiles = TileCache(self.shape)

    @property
    def nbytes(self) -> int:
        return self._plane.nbytes + self._tiles.nbytes

    def prepare(self, job: Job) -> None:
        """These features see only their neighbours, so they need no pass over the field."""

    def rows(self, index: Array, job: Job) -> Floats:
        return gabor_span_at(self._plane, index)

    def around(self, tile: Window, wanted: bool) -> Floats:
        return self._tiles.get(tile, lambda: [gabor_span(self._plane, grown(tile, 1, self.shape))], wanted)[0]


@dataclass(frozen=True, slots=True, eq=False)
class _Samples:
    index: Array
    labels: Labels
    rows: Floats
    moments: Moments

    @property
    def keys(self) -> Array:
        keys: Array = np.add(self.index * 256, self.labels, dtype=np.int64)
        return keys


_NO_SAMPLES = _Samples(
    np.empty(0, np.int64), np.empty(0, np.uint8), np.empty((0, GABOR_WIDTH), np.float32), Moments.empty(GABOR_WIDTH)
)


class GaborRoute:
    def __init__(self) -> None:
        self._tree: SpanningTree | None = None

    def features(self, pixels: Array, side: int, job: Job) -> GaborFeatures:
        return GaborFeatures(pixels)

    def samples(
        self, features: GaborFeatures, placement: Placement, strokes: Marks, before: _Samples | None, job: Job
    ) -> _Samples:
        if sum(strokes.counts.values()) > MOST_PAINTED:
            raise InputError("Gabor-19 takes at most 20 million painted pixels on a field: erase some, or use Context.")
        before = before or _NO_SAMPLES
        index, labels = strokes.marked()
        keys = np.sort(placement.seen_index(index) * 256 + labels, kind="stable")
        keys = keys[np.diff(keys, prepend=-1) > 0]  # on a field that was scaled down, painted pixels merge
        index, labels = keys >> 8, keys.astype(np.uint8)
        (rows,) = reused(index, before.index, [before.rows], lambda new: [features.rows(new, job)])
        come, gone = (
            ~np.isin(a, b, assume_unique=True, kind="sort") for a, b in ((keys, before.keys), (before.keys, keys))
        )
        moments = before.moments.added(rows[come], labels[come]).removed(before.rows[gone], before.labels[gone])
        return _Samples(index, labels, rows, moments)

    def fit(self, samples: Sequence[_Samples], survey: Array, classifier: str) -> Fitted:
        if classifier == "bayes":
            sums: dict[int, Array] = {}
            for field in samples:
                for label, total in field.moments.sums.items():
                    sums[label] = sums.get(label, 0) + total
            return Fitted(None, Moments(GABOR_WIDTH, sums).gaussians())
        rows, labels = np.vstack([each.rows for each in samples]), np.hstack([each.labels for each in samples])
        self._tree = SpanningTree.of(rows, labels, self._tree)
        return Fitted(None, self._tree.forest())

    def classifier(self, fitted: Fitted, classes: Labels, features: GaborFeatures, job: Job) -> ClassifyTile:
        published = fitted.published
        assert published is not None

        def classify(tile: Window, wanted: bool) -> tuple[Labels, Labels]:
            span = features.around(tile, wanted)
            labels, doubt = published.classify(span.reshape(-1, GABOR_WIDTH))
            return labels.reshape(span.shape[:2]), doubt.reshape(span.shape[:2])

        return classify
