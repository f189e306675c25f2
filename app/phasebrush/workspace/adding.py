"""Files and folders become fields."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import filterfalse
from pathlib import Path

from phasebrush.compute import Job
from phasebrush.errors import InputError
from phasebrush.files.export.names import is_export, plain_name
from phasebrush.files.images import find_images, named_pages
from phasebrush.project.field import Field
from phasebrush.project.project import Project


@dataclass(frozen=True, slots=True)
class Added:
    field_ids: tuple[str, ...]
    skipped: tuple[str, ...]  # a sentence for each file or folder that gave no field


def read_fields(paths: Iterable[Path], job: Job) -> Iterator[Field | str]:
    """One field at a time, or a sentence in place of what cannot be read."""
    files: list[Path] = []
    for path in paths:
        try:
            found = list(filterfalse(is_export, find_images(path) if path.is_dir() else [path]))
        except InputError as error:
            yield str(error)
            continue
        if not found and path.is_dir():
            yield f"The folder {path.name} has no micrographs outside subfolders."
        elif not found:
            yield f"{path.name} is an exported result, not a micrograph."
        files += found
    for done, file in enumerate(files):
        job.progress(done, len(files))
        try:
            for name, micrograph in named_pages(file, plain_name(file)):
                job.check()
                yield Field.from_micrograph(name, micrograph)
        except InputError as error:
            yield str(error)
        except MemoryError:
            yield f"There is not enough free memory to read {file.name}."


def already_in(project: Project, field: Field) -> Field | None:
    """The same image under the same name. Adding a folder again must not count its fields twice."""
    same_image = (other for other in project.fields if other.picture.digest == field.picture.digest)
    return next((other for other in same_image if field.name in (other.name, other.name.rpartition(" (")[0])), None)
