"""A plain field whose right answer is known: nine bright discs on a dark ground."""

import numpy as np
import pytest
from PIL import Image


@pytest.fixture
def truth():
    rows, columns = np.indices((120, 180))
    return np.hypot(rows % 40 - 20, columns % 60 - 30) < 10


@pytest.fixture
def save_discs(tmp_path, truth):
    def save(name, seed=0, columns=180):
        noise = np.random.default_rng(seed).normal(0, 3, truth.shape)
        Image.fromarray(np.uint8(70 + 120 * truth + noise)[:, :columns]).save(tmp_path / name)
        return tmp_path / name

    return save


@pytest.fixture
def opened(user, save_discs):
    user.open(save_discs("discs.png"))
    return user


@pytest.fixture
def brushed(opened):
    opened.press("2")
    opened.drag((20, 23), (20, 37))
    opened.drag((53, 90), (67, 90))
    opened.press("1")
    opened.drag((40, 20), (40, 160))
    opened.drag((60, 44), (60, 76))
    opened.wait()
    return opened
