"""A perceptron with one tanh hidden layer and tanh outputs."""

from collections.abc import Iterator, Sequence

import numpy as np

from phasebrush.arrays import Floats
from phasebrush.grade.classifiers import Lesson, Setting, Weights, balanced_shares
from phasebrush.grade.method import has_paper_order, in_usual_order

_MOST_STEPS = 400
_ALLOWED_ERROR = 1e-4
_PATIENCE = 150  # steps without a gain of the allowed error
_DECAY = 1e-3


def settings(features: str) -> Sequence[Setting]:
    """The ends of the paper's range of neurons and its two winners, at the rates that reached its last round."""
    return [{"neurons": neurons, "rate": rate} for neurons in (5, 55, 100, 200) for rate in (0.005, 0.01)]


def fit_each(lesson: Lesson, settings: Sequence[Setting]) -> Iterator[Weights]:
    targets = _targets(lesson.grades)
    for setting in settings:
        hidden, output = _descend(lesson, targets, int(setting["neurons"]), setting["rate"])
        yield {"hidden": hidden, "output": output, "targets": targets}


def score(weights: Weights, inputs: Floats) -> Floats:
    """The nearer the outputs are to a grade's targets, the higher it scores."""
    _, outputs = _forward(weights["hidden"], weights["output"], inputs)
    scores: Floats = -np.square(outputs[:, None] - weights["targets"]).sum(axis=2)
    return scores


def _targets(grades: tuple[str, ...]) -> Floats:
    """(grades, outputs). One output puts a grade between the others, which suits only the paper's three."""
    if len(grades) == 3 and has_paper_order(grades):
        return np.array([[1 - in_usual_order(grades).index(grade)] for grade in grades], np.float32)
    return 2 * np.eye(len(grades), dtype=np.float32) - 1


def _forward(hidden: Floats, output: Floats, inputs: Floats) -> tuple[Floats, Floats]:
    """Each layer's last row is its bias."""
    activity = np.tanh(inputs @ hidden[:-1] + hidden[-1])
    return activity, np.tanh(activity @ output[:-1] + output[-1])


def _descend(lesson: Lesson, targets: Floats, neurons: int, rate: float) -> list[Floats]:
    """Full-batch descent on the squared error, with Adam's step sizes."""
    inputs, wanted = lesson.inputs, targets[lesson.labels]
    shares = balanced_shares(lesson.labels).astype(np.float32)[:, None]
    random = np.random.default_rng(0)
    shapes = (inputs.shape[1] + 1, neurons), (neurons + 1, targets.shape[1])
    layers: list[Floats] = [random.normal(0, 0.5 / np.sqrt(shape[0]), shape).astype(np.float32) for shape in shapes]
    means, squares = ([np.zeros_like(layer) for layer in layers] for _ in range(2))
    best, best_step = np.inf, 0
    for step in range(1, _MOST_STEPS + 1):
        activity, outputs = _forward(layers[0], layers[1], inputs)
        error = float(np.sum(shares * (outputs - wanted) ** 2))
        if error < best - _ALLOWED_ERROR:
            best, best_step = error, step
        if error < _ALLOWED_ERROR or step - best_step >= _PATIENCE:
            break
        at_outputs = shares * (outputs - wanted) * (1 - outputs * outputs)
        at_hidden = np.dot(at_outputs, layers[1][:-1].T) * (1 - activity * activity)
        for layer, mean, square, fed, blame in zip(
            layers, means, squares, (inputs, activity), (at_hidden, at_outputs), strict=True
        ):
            slope = np.vstack([fed.T @ blame + _DECAY * layer[:-1], blame.sum(axis=0)])
            mean += 0.1 * (slope - mean)
            square += 0.001 * (slope * slope - square)
            layer -= rate * (1 - 0.999**step) ** 0.5 / (1 - 0.9**step) * mean / (np.sqrt(square) + 1e-6)
    return layers
