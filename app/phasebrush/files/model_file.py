"""A model in a file of its own, to segment other specimens with."""

from pathlib import Path
from typing import BinaryIO

from phasebrush.files.value_file import load_value, save_value, write_value
from phasebrush.project.model_bundle import ModelBundle

MODEL_SUFFIX = ".pbmodel"


def write_model(file: BinaryIO, bundle: ModelBundle) -> None:
    write_value(file, "model", bundle)


def save_model(path: str | Path, bundle: ModelBundle) -> None:
    save_value(path, "model", bundle)


def load_model(path: str | Path) -> ModelBundle:
    return load_value(path, "model", ModelBundle)
