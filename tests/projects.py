"""Small projects for tests."""

from functools import cache

import numpy as np

from phasebrush.marks import Marks
from phasebrush.micrograph import Micrograph
from phasebrush.project import edits
from phasebrush.project.field import Field
from phasebrush.project.project import Project
from phasebrush.segment.engine import Engine
from phasebrush.synthetic.strokes import strokes_from
from phasebrush.synthetic.weld import weld_field


@cache
def weld(seed, shape=(128, 160)):
    return weld_field(shape, seed)


def make_field(seed, brushed=False, shape=(128, 160)):
    source = weld(seed, shape)
    strokes = Marks.from_dense(strokes_from(source.two_class, 3, seed)) if brushed else None
    micrograph = Micrograph(source.pixels, np.zeros(shape, bool), source.pixel_size_um, "generated")
    return Field.from_micrograph(f"weld {seed}", micrograph, strokes)


def make_project(fields=3, brushed=1):
    return edits.add_fields(Project(), [make_field(seed, seed < brushed) for seed in range(fields)])


def dab(workspace, row, column, value, size=4):
    field = workspace.field
    workspace.set_strokes("Paint", field.id, field.strokes.painted((row, column), np.ones((size, size), bool), value))


def fresh_labels(project):
    """Each field's labels from an engine that has seen nothing before."""
    engine = Engine()
    model = project.loaded_model or engine.train([field.input() for field in project.fields], project.method)
    return {field.id: engine.segment(model, field.input()).labels for field in project.fields}


def numbers(project):
    results = [project.current_result(field.id) for field in project.fields]
    return [(result.figures, result.model_id, result.labels.unpack().tobytes()) for result in results]
