"""Fractions, islands and statistics, as pure functions."""
