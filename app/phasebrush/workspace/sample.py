"""The synthetic sample that ships with the program."""

from phasebrush.files.images import read_image
from phasebrush.files.label_images import read_strokes
from phasebrush.marks import Marks
from phasebrush.project.field import Field
from phasebrush.resources import resource

SAMPLE_IMAGE = resource("sample", "synthetic-weld.tif")
SAMPLE_STROKES = resource("sample", "synthetic-weld-strokes.png")


def sample_field() -> Field:
    micrograph = read_image(SAMPLE_IMAGE)
    strokes = Marks.from_dense(read_strokes(SAMPLE_STROKES, micrograph.shape))
    return Field.from_micrograph(SAMPLE_IMAGE.stem, micrograph, strokes)
