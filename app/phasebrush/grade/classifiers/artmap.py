"""Fuzzy ARTMAP with complement coding, fast learning and match tracking.

Grades are crisp, so at the paper's output and map vigilances a category matches exactly one grade.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from phasebrush.arrays import Array, Floats
from phasebrush.grade.classifiers import Lesson, Setting, Weights

_CHOICE = 0.001
_VOTERS = 5  # the boxes depend on the order of the images, so several orders vote


def settings(features: str) -> Sequence[Setting]:
    return [{"vigilance": 0.1 if features == "phase-congruency" else 0.2}]


def fit_each(lesson: Lesson, settings: Sequence[Setting]) -> Iterator[Weights]:
    limits = np.array([lesson.inputs.min(axis=0), lesson.inputs.max(axis=0)])
    coded = _coded(lesson.inputs, limits)
    random = np.random.default_rng(0)
    for setting in settings:
        orders = [random.permutation(len(coded)) for _ in range(_VOTERS)]
        voters = [learn(coded[order], lesson.labels[order], setting["vigilance"]) for order in orders]
        yield {
            "limits": limits,
            "boxes": np.vstack([boxes for boxes, _ in voters]),
            "labels": np.concatenate([labels for _, labels in voters]),
            "voters": np.repeat(np.arange(_VOTERS), [len(labels) for _, labels in voters]),
        }


def score(weights: Weights, inputs: Floats) -> Floats:
    """Each grade's best choice value, averaged over the voters."""
    coded = _coded(inputs, weights["limits"])
    best = np.zeros((weights["voters"].max() + 1, weights["labels"].max() + 1, len(inputs)))
    for box, label, voter in zip(weights["boxes"], weights["labels"], weights["voters"], strict=True):
        choice = np.minimum(coded, box).sum(axis=1) / (_CHOICE + box.sum())
        best[voter, label] = np.maximum(best[voter, label], choice)
    scores: Floats = best.mean(axis=0).T
    return scores


def learn(coded: Floats, labels: Array, base_vigilance: float) -> tuple[Floats, Array]:
    """The categories' boxes and grades after one pass over complement-coded patterns."""
    boxes, box_labels, count = np.empty_like(coded), np.empty_like(labels), 0
    size = coded.shape[1] / 2
    for pattern, label in zip(coded, labels, strict=True):
        overlap = np.minimum(boxes[:count], pattern).sum(axis=1)
        vigilance = base_vigilance
        for box in np.argsort(-overlap / (_CHOICE + boxes[:count].sum(axis=1)), kind="stable"):
            if overlap[box] / size >= vigilance:
                if box_labels[box] == label:
                    np.minimum(boxes[box], pattern, out=boxes[box])
                    break
                vigilance = overlap[box] / size + 1e-6
        else:
            boxes[count], box_labels[count] = pattern, label
            count += 1
    return boxes[:count], box_labels[:count]


def _coded(inputs: Floats, limits: Floats) -> Floats:
    unit = np.clip((inputs - limits[0]) / np.maximum(limits[1] - limits[0], 1e-9), 0, 1)
    return np.hstack([unit, 1 - unit])
