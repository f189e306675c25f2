"""From strokes to a model, and from a model to labels."""

from collections.abc import Callable, Sequence

import cv2
import numpy as np

from phasebrush.arrays import Array, Labels, Window
from phasebrush.compute import UNWATCHED, Job
from phasebrush.errors import InputError
from phasebrush.micrograph import gray
from phasebrush.segment.method import FieldInput, Method, Segmentation
from phasebrush.segment.model import Model


def warm_up(job: Job = UNWATCHED) -> None:
    job.check()


class Engine:
    def __init__(self) -> None:
        self._model: Model | None = None

    def train(self, fields: Sequence[FieldInput], method: Method, job: Job = UNWATCHED) -> Model:
        rows, labels = [np.empty((0, 6), np.float32)], [np.empty(0, np.uint8)]
        for field in fields:
            if field.strokes:
                table, excluded = _features(field)
                index, values = field.strokes.marked()
                keep = ~excluded.ravel()[index]
                rows.append(table[index[keep]])
                labels.append(values[keep])
        x, y = np.concatenate(rows), np.concatenate(labels)
        classes = tuple(int(k) for k in np.unique(y))
        if len(classes) < 2:
            raise InputError("Paint at least two classes.")
        means = np.array([x[y == k].mean(0) for k in classes])
        slopes = np.linalg.solve(np.cov(x.T) + 1e-5 * np.eye(6), means.T)
        size = next(field.pixel_size_um for field in fields if field.strokes)
        model = Model(method, classes, size, {"slopes": slopes, "offsets": -(means.T * slopes).sum(0) / 2})
        if self._model is None or self._model.id != model.id:
            self._model = model
        return self._model

    def segment(
        self,
        model: Model,
        field: FieldInput,
        job: Job = UNWATCHED,
        visible: Window | None = None,
        on_tile: Callable[[Window, Labels], None] | None = None,
    ) -> Segmentation:
        table, excluded = _features(field)
        job.check()
        scores = table @ model.weights["slopes"] + model.weights["offsets"]
        labels = np.array(model.classes, np.uint8)[scores.argmax(1)]
        index, values = field.strokes.marked()
        labels[index] = values
        labels = labels.reshape(excluded.shape) * ~excluded
        doubt = (255 * np.exp(-np.ptp(scores, axis=1))).astype(np.uint8).reshape(excluded.shape)
        if on_tile:
            on_tile((slice(0, labels.shape[0]), slice(0, labels.shape[1])), labels)
        job.progress(1, 1)
        return Segmentation(labels, doubt, False)


def _features(field: FieldInput) -> tuple[Array, Array]:
    micrograph = field.load()
    plane = gray(micrograph.pixels)
    plane /= plane.mean() + 1e-9
    blurs = [cv2.GaussianBlur(plane, (0, 0), sigma) for sigma in (1, 2, 5)]
    edges = [cv2.blur(np.abs(plane - blur), (9, 9)) for blur in blurs]
    return np.stack(blurs + edges, -1).reshape(-1, 6), micrograph.excluded
