"""A model in a file of its own, to segment other specimens with."""

from contextlib import closing
from pathlib import Path
from typing import BinaryIO

from phasebrush.files.archive import Archive, opening, write_archive
from phasebrush.files.atomic import atomic_write
from phasebrush.files.codec import Encoder, decode
from phasebrush.project.model_bundle import ModelBundle

MODEL_SUFFIX = ".pbmodel"


def write_model(file: BinaryIO, bundle: ModelBundle) -> None:
    write_archive(file, "model", Encoder().encode(bundle), {})


def save_model(path: str | Path, bundle: ModelBundle) -> None:
    with atomic_write(path) as file:
        write_model(file, bundle)


def load_model(path: str | Path) -> ModelBundle:
    with opening(path), closing(Archive(Path(path), "model")) as archive:
        return decode(archive.manifest(), ModelBundle, archive.blob)[0]
