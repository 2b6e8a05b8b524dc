"""Readers of dumps and tables, which yield plain records."""
