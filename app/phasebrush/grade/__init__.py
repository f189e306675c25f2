"""Whole-image descriptors and classifiers."""
