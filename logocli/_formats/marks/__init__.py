"""Marks: a reviewer's corrections, kept as a log of actions."""
