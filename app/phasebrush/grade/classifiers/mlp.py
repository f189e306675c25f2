"""A perceptron with one tanh hidden layer and tanh outputs."""

from collections.abc import Iterator, Sequence

import numpy as np

from phasebrush.arrays import Floats
from phasebrush.compute import CORES, parallel_map
from phasebrush.grade.classifiers import Lesson, Setting, Weights, balanced_shares
from phasebrush.grade.method import has_paper_order, in_usual_order


def settings(features: str) -> Sequence[Setting]:
    """The ends of the paper's range of neurons and its two winners, at the rates that reached its last round."""
    return [{"neurons": neurons, "rate": rate} for neurons in (5, 55, 100, 200) for rate in (0.005, 0.01)]


def fit_each(lesson: Lesson, settings: Sequence[Setting]) -> Iterator[Weights]:
    from phasebrush.grade.classifiers.descent import descend

    targets, inputs = _targets(lesson.grades), _with_ones(lesson.inputs)
    shares = balanced_shares(lesson.labels).astype(np.float32)

    def trained(setting: Setting) -> Weights:
        random, width = np.random.default_rng(0), int(setting["neurons"]) + 1
        hidden, output = (
            random.normal(0, 0.5 / np.sqrt(shape[0]), shape).astype(np.float32)
            for shape in ((inputs.shape[1], width), (width, targets.shape[1]))
        )
        descend(inputs, targets[lesson.labels], shares, hidden, output, float(setting["rate"]))
        return {"hidden": hidden[:, :-1], "output": output, "targets": targets}

    for start in range(0, len(settings), CORES):
        yield from parallel_map(trained, settings[start : start + CORES])


def score(weights: Weights, inputs: Floats) -> Floats:
    """The nearer the outputs are to a grade's targets, the higher it scores."""
    activity = np.tanh(_with_ones(inputs) @ weights["hidden"])
    outputs = np.tanh(_with_ones(activity) @ weights["output"])
    scores: Floats = -np.square(outputs[:, None] - weights["targets"]).sum(axis=2)
    return scores


def _with_ones(values: Floats) -> Floats:
    """So that each layer's last row of weights is its bias."""
    return np.ascontiguousarray(np.c_[values, np.ones(len(values))], np.float32)


def _targets(grades: tuple[str, ...]) -> Floats:
    """(grades, outputs). One output puts a grade between the others, which suits only the paper's three."""
    if len(grades) == 3 and has_paper_order(grades):
        return np.array([[1 - in_usual_order(grades).index(grade)] for grade in grades], np.float32)
    return 2 * np.eye(len(grades), dtype=np.float32) - 1
