"""Seeded generators of synthetic micrographs with their truth."""
