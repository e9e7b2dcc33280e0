"""Recognising what a logo is on: a board, the floor, a shirt."""
