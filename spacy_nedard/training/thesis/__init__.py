"""Trains the models of the thesis."""
