"""The swappable parts. Other packages add to them by decorator or by entry point."""

import catalogue

sense_models = catalogue.create("spacy_nedard", "sense_models", entry_points=True)
mention_finders = catalogue.create("spacy_nedard", "mention_finders", entry_points=True)
