"""Candidates, features and methods. Arrays in, arrays out; no spaCy."""
