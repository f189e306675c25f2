"""The steps that bring a model and its results up to date, shared by the worker and the command line."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from phasebrush.arrays import Labels
from phasebrush.compute import UNWATCHED, Job
from phasebrush.project.field import Field
from phasebrush.project.packed import Packed
from phasebrush.project.project import Project, StoredResult, Trained
from phasebrush.segment.model import Model

if TYPE_CHECKING:
    from phasebrush.measure.field import MeasuredField
    from phasebrush.segment.engine import Engine


def new_engine() -> Engine:
    from phasebrush.segment.engine import Engine

    return Engine()


def train(engine: Engine, project: Project, job: Job) -> Trained:
    model = engine.train([field.input() for field in project.brushed], project.method, job)
    return Trained(model, project.training_key)


def measure(project: Project, field: Field, labels: Labels) -> MeasuredField:
    from phasebrush.measure.field import measure_field

    return measure_field(labels, field.pixel_size_um, project.rules, field.rejected)


def stored(
    project: Project, model: Model, field: Field, labels: Labels, unfamiliar: bool, measured: MeasuredField
) -> StoredResult:
    earlier = project.current_labels(field.id)
    packed = earlier.labels if earlier else Packed.of(labels)
    return StoredResult(packed, measured.measurement, unfamiliar, model.id, field.key, field.rejected)


def compute(engine: Engine, project: Project, model: Model, field: Field, job: Job) -> StoredResult:
    """A field's result. It is segmented only if its stored labels are out of date."""
    if earlier := project.current_labels(field.id):
        labels, unfamiliar = earlier.labels.unpack(), earlier.unfamiliar
    else:
        segmentation = engine.segment(model, field.input(), job, keep=False)
        labels, unfamiliar = segmentation.labels, segmentation.unfamiliar
        del segmentation  # its doubt is as large as the labels
    job.check()
    return stored(project, model, field, labels, unfamiliar, measure(project, field, labels))


def with_result(project: Project, field: Field, result: StoredResult) -> Project:
    return replace(project, results={**project.results, field.id: result})


def with_model(project: Project, engine: Engine | None = None, job: Job = UNWATCHED) -> Project:
    return project if project.model else replace(project, trained=train(engine or new_engine(), project, job))


def up_to_date(project: Project, job: Job = UNWATCHED) -> Project:
    """The project with a model and a current result for every field. Those that are current stay as they are."""
    if project.model and not project.outdated:
        return project
    engine, quiet = new_engine(), Job(job.cancelled)
    project = with_model(project, engine, quiet)
    model, outdated = project.bundle().model, project.outdated
    for done, field in enumerate(outdated, 1):
        project = with_result(project, field, compute(engine, project, model, field, quiet))
        job.progress(done, len(outdated))
    return project
