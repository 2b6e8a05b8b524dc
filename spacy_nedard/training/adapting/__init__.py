"""Adapts an index to a user's labelled documents: its priors, its ranker and its threshold."""
