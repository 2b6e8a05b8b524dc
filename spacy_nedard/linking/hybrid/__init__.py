"""The default method: a learnt ranker over priors, entity senses and the document."""
