"""Small synthetic fields to export, and readers for what comes out."""

import csv
from dataclasses import replace

import numpy as np
from PIL import Image

from tests.projects import make_field


def weld(seed, brushed=False):
    return replace(make_field(seed, brushed, (160, 192)), name=f"f{seed}")


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def mask_of(path):
    with Image.open(path) as image:
        return np.array(image)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if not path.name.startswith(".")}
