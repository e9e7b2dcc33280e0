"""Ranking regions by their similarity to a picture, or by their text."""
