"""Classifiers and the tiled pipeline from strokes to labels."""
