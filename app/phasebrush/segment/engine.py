"""From strokes to a model, and from a model to labels: the one pipeline behind the window, the commands and the API."""

from collections import Counter, OrderedDict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from phasebrush.arrays import Array, Window
from phasebrush.compute import UNWATCHED, Job, one_blas_thread
from phasebrush.errors import InputError
from phasebrush.features.fill import filled
from phasebrush.features.tiles import TILE
from phasebrush.marks import Marks
from phasebrush.micrograph import Micrograph
from phasebrush.segment.assembly import OnTile, assemble
from phasebrush.segment.context_route import ContextRoute
from phasebrush.segment.familiarity import Familiarity
from phasebrush.segment.gabor_route import GaborRoute
from phasebrush.segment.method import EVERY_METHOD, FieldInput, Method, Segmentation
from phasebrush.segment.model import Model
from phasebrush.segment.placement import Placement, within_reach, zoom_between
from phasebrush.segment.route import Features, Route, Samples

_KEPT_BYTES = 300_000_000  # of features, beside those of the field in use
_MOST_SURVEYED = 5000  # rows of all training fields together

_Key = tuple[Hashable, str, float]  # the field, the feature set and the zoom


@dataclass(frozen=True, slots=True, eq=False)
class _Opened:
    placement: Placement
    features: Features
    survey: Array

    @property
    def nbytes(self) -> int:
        return self.features.nbytes + self.placement.excluded.size


@dataclass(frozen=True, slots=True, eq=False)
class _Taught:
    strokes: Marks
    samples: Samples
    survey: Array


class Engine:
    """Keeps features and training rows between calls; no result depends on what it has kept. One thread at a time."""

    def __init__(self, tile_side: int = TILE) -> None:
        self._side = tile_side
        self._routes: dict[str, Route] = {"context": ContextRoute(), "gabor19": GaborRoute()}
        self._opened: OrderedDict[_Key, _Opened] = OrderedDict()
        self._begun: dict[_Key, tuple[Placement, Features]] = {}  # at most one: a stroke must not throw its work away
        self._taught: dict[_Key, _Taught] = {}
        self._last: tuple[object, Model] | None = None
        self._familiar: tuple[list[_Key], Familiarity] | None = None

    def prepare(self, field: FieldInput, method: Method, job: Job = UNWATCHED) -> None:
        """Compute a field's features ahead of its first strokes."""
        self._open((field.key, method.features, 1.0), field, job, keep=True)

    def train(self, fields: Sequence[FieldInput], method: Method, job: Job = UNWATCHED) -> Model:
        brushed = [field for field in fields if field.strokes]
        _need_two_classes({label for field in brushed for label in field.strokes.counts}, "painted")
        size = _training_scale(brushed)
        near = [field for field in brushed if within_reach(field.pixel_size_um, size)]
        if len({label for field in near for label in field.strokes.counts}) > 1:
            brushed = near  # the others fail by themselves when they are segmented
        keys = [(field.key, method.features, zoom_between(field.pixel_size_um, size)) for field in brushed]
        request = method, size, keys, [field.strokes for field in brushed]
        if self._last and self._last[0] == request:
            return self._last[1]

        taught = [self._teach(key, field, job) for key, field in zip(keys, brushed, strict=True)]
        self._taught = dict(zip(keys, taught, strict=True))
        keys = [key for key, each in zip(keys, taught, strict=True) if len(each.samples.labels)]
        taught = [each for each in taught if len(each.samples.labels)]
        classes = {int(label) for each in taught for label in np.flatnonzero(np.bincount(each.samples.labels))}
        _need_two_classes(classes, "painted outside the excluded areas")
        job.check()
        survey = np.vstack([each.survey for each in taught])
        survey = survey[:: -(-len(survey) // _MOST_SURVEYED)]
        with one_blas_thread():
            fitted = self._routes[method.features].fit([each.samples for each in taught], survey, method.classifier)
            if not self._familiar or self._familiar[0] != keys:
                self._familiar = keys, Familiarity.of(survey)
        self._last = request, Model(method, tuple(sorted(classes)), size, fitted, self._familiar[1])
        return self._last[1]

    def segment(
        self,
        model: Model,
        field: FieldInput,
        job: Job = UNWATCHED,
        visible: Window | None = None,
        on_tile: OnTile | None = None,
        keep: bool = True,
    ) -> Segmentation:
        """`on_tile` gets finished labels on a pool thread. Without `keep`, the field displaces no other's features."""
        key = field.key, model.method.features, zoom_between(field.pixel_size_um, model.pixel_size_um)
        opened = self._open(key, field, job, keep)
        classes = np.array(model.classes, np.uint8)
        classify = self._routes[model.method.features].classifier(model.fitted, classes, opened.features, job)
        smooth = model.method.mode_filter
        labels, doubt = assemble(classify, opened.placement, field.strokes, smooth, self._side, job, visible, on_tile)
        with one_blas_thread():
            return Segmentation(labels, doubt, model.familiarity.is_unfamiliar(opened.survey))

    def _teach(self, key: _Key, field: FieldInput, job: Job) -> _Taught:
        before = self._taught.get(key)
        if before and before.strokes == field.strokes:
            return before
        opened = self._open(key, field, job, keep=True)
        strokes = opened.placement.measured_part(field.strokes)
        samples = self._routes[key[1]].samples(
            opened.features, opened.placement, strokes, before and before.samples, job
        )
        self._taught[key] = _Taught(field.strokes, samples, opened.survey)
        return self._taught[key]

    def _open(self, key: _Key, field: FieldInput, job: Job, keep: bool) -> _Opened:
        if key in self._opened:
            if keep:
                self._opened.move_to_end(key)
            return self._opened[key]
        job.check()
        if key not in self._begun:
            self._make_room(_KEPT_BYTES if keep else 3 * _KEPT_BYTES - 12 * field.strokes.size)
            placement, pixels = Placement.of(field.load(), key[2])
            self._begun[key] = placement, self._routes[key[1]].features(pixels, self._side, job)
        placement, features = self._begun[key]
        features.prepare(job)
        opened = _Opened(placement, features, features.rows(placement.survey(), job))
        self._begun.clear()
        if keep:
            self._opened[key] = opened
        return opened

    def _make_room(self, kept_bytes: int) -> None:
        """Before a field is read, so that two very large ones are never held at once."""
        self._begun.clear()
        while self._opened and sum(each.nbytes for each in self._opened.values()) > kept_bytes:
            self._opened.popitem(last=False)


def warm_up(job: Job = UNWATCHED, methods: Sequence[Method] = EVERY_METHOD) -> None:
    """Compile the kernels of these methods, or load them from numba's cache."""
    rng = np.random.default_rng(0)
    colour, excluded = rng.integers(256, size=(40, 40, 3), dtype=np.uint8), np.eye(40, dtype=bool)
    filled(colour, excluded)
    micrograph = Micrograph(colour[..., 0], excluded)
    strokes = rng.integers(3, size=(40, 40), dtype=np.uint8)
    for method in methods:
        engine = Engine()
        for rows in (4, 5):  # the second round extends the first
            field = FieldInput(0, lambda: micrograph, Marks.from_dense(strokes * (np.arange(40) < rows)[:, None]))
            engine.segment(engine.train([field], method, job), field, job)


def _training_scale(brushed: Sequence[FieldInput]) -> float | None:
    """Of the scales that have the most painted pixels within reach, the commonest, or else the finest."""
    sizes = Counter(float(field.pixel_size_um) for field in brushed if field.pixel_size_um)

    def reached(size: float) -> int:
        return sum(sum(field.strokes.counts.values()) for field in brushed if within_reach(field.pixel_size_um, size))

    return min(sizes, key=lambda size: (-reached(size), -sizes[size], size), default=None)


def _need_two_classes(classes: set[int], how: str) -> None:
    if len(classes) < 2:
        raise InputError(f"At least two classes must be {how}, but {'only one is' if classes else 'none is'}.")
