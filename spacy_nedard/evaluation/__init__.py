"""Evaluation sets, benchmark readers, metrics and the report."""
