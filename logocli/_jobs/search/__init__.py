"""Ranking regions by their likeness to a picture, or by their text."""
