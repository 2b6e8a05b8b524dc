"""Describes an index, and makes wheels that pip installs."""
