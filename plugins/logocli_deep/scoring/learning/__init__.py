"""Fitting the evidence of labelled boxes."""
