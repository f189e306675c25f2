"""The synthetic sample that ships with the program."""

from phasebrush.resources import resource

SAMPLE_IMAGE = resource("sample", "synthetic-weld.tif")
SAMPLE_STROKES = resource("sample", "synthetic-weld-strokes.png")
