"""The perceptron's training loop: full-batch descent on the squared error, with Adam's step sizes."""

import numpy as np

from phasebrush.arrays import Floats
from phasebrush.compute import kernel

_MOST_STEPS = 400
_ALLOWED_ERROR = 1e-4
_PATIENCE = 150  # steps without a gain of the allowed error
_DECAY = np.float32(1e-3)
_ONE = np.float32(1)


@kernel(fastmath=True)
def descend(inputs: Floats, wanted: Floats, shares: Floats, hidden: Floats, output: Floats, rate: float) -> None:
    """Improve both layers in place. The last column of `inputs` is 1, and the last hidden neuron is held at 1."""
    hidden_history = np.zeros((2, *hidden.shape), np.float32)
    output_history = np.zeros((2, *output.shape), np.float32)
    best, best_step = 1e30, 0
    for step in range(1, _MOST_STEPS + 1):
        activity = np.dot(inputs, hidden)
        _squash(activity.reshape(-1))
        for image in range(len(inputs)):
            activity[image, -1] = 1
        blame = np.dot(activity, output)
        _squash(blame.reshape(-1))
        error = 0.0
        for image in range(len(inputs)):
            for unit in range(blame.shape[1]):
                given = blame[image, unit]
                miss = given - wanted[image, unit]
                error += shares[image] * miss * miss
                blame[image, unit] = shares[image] * miss * (_ONE - given * given)
        if error < best - _ALLOWED_ERROR:
            best, best_step = error, step
        if error < _ALLOWED_ERROR or step - best_step >= _PATIENCE:
            return
        passed_back = np.dot(blame, output.T)
        for image in range(len(inputs)):
            for unit in range(activity.shape[1]):
                passed_back[image, unit] *= _ONE - activity[image, unit] * activity[image, unit]
        stride = np.float32(rate * (1 - 0.999**step) ** 0.5 / (1 - 0.9**step))
        _move(hidden, np.dot(inputs.T, passed_back), hidden_history, stride)
        _move(output, np.dot(activity.T, blame), output_history, stride)


@kernel(fastmath=True)
def _squash(values: Floats) -> None:
    """tanh to within 1e-4, by Lambert's continued fraction: unlike the library's, it vectorises."""
    for index in range(len(values)):
        x = min(max(values[index], np.float32(-4.97)), np.float32(4.97))
        square = x * x
        above = np.float32(135135) + square * (np.float32(17325) + square * (np.float32(378) + square))
        below = np.float32(135135) + square * (
            np.float32(62370) + square * (np.float32(3150) + square * np.float32(28))
        )
        values[index] = x * above / below


@kernel(fastmath=True)
def _move(layer: Floats, slopes: Floats, history: Floats, stride: np.float32) -> None:
    weights, slopes, means, squares = layer.reshape(-1), slopes.reshape(-1), history[0].ravel(), history[1].ravel()
    biases_from = layer.size - layer.shape[1]
    for index in range(layer.size):
        slope = slopes[index] + (_DECAY * weights[index] if index < biases_from else np.float32(0))
        slope = slope if abs(slope) > np.float32(1e-12) else np.float32(1e-12)  # its square must not be subnormal
        means[index] += np.float32(0.1) * (slope - means[index])
        squares[index] += np.float32(0.001) * (slope * slope - squares[index])
        weights[index] -= stride * means[index] / (np.sqrt(squares[index]) + np.float32(1e-6))
