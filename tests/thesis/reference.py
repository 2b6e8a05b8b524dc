"""The thesis's equations, word by word. It shares no code with the package."""

import math
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, field

import numpy as np


def words_of(text):
    """4.2.2: no accents, numbers or punctuation, and from 2 to 20 letters."""
    plain = "".join(c for c in unicodedata.normalize("NFD", text) if not unicodedata.combining(c))
    return [word for word in re.findall(r"[^\W\d_]+", plain) if 2 <= len(word) <= 20]


def cosine(a, b):
    return float(a @ b / (np.linalg.norm(a) * np.linalg.norm(b)))


@dataclass
class Nedard:
    vectors: dict  # Of each word, the commonest first.
    senses: dict  # Of each word, the likeliest first.
    stop_words: set
    ignore_case: bool = False
    window: int = 5
    entity_window: int = 10
    context_words: int = 3
    idf: dict = field(default_factory=dict)
    entities: dict = field(default_factory=dict)

    def form(self, word):
        return word.lower() if self.ignore_case else word

    def senses_of(self, word):
        casings = [other for other in self.vectors if self.form(other) == self.form(word)]
        return [sense for other in casings for sense in self.senses.get(other, [])]

    def known(self, words):
        return [word for word in words if word in self.vectors]

    def telling(self, words):
        return [word for word in words if word.lower() not in self.stop_words]

    def disambiguate(self, word, context):
        """4.1.3."""
        senses = self.senses_of(word)
        if not context:
            return senses[0]

        def spread(other):
            cosines = [cosine(sense, self.vectors[other]) for sense in senses]
            return max(cosines) - min(cosines)

        best = sorted(context, key=spread, reverse=True)[: self.context_words]
        mean = sum(self.vectors[other] for other in best) / len(best)
        return max(senses, key=lambda sense: cosine(sense, mean))

    def name_senses(self, name, context, limit=None):
        """Equation 4.2: the name's other words go before the context."""
        words = words_of(name)
        return [
            (
                self.form(word),
                self.disambiguate(
                    word, self.telling(self.known(words[:i] + words[i + 1 :] + context)[:limit])
                ),
            )
            for i, word in enumerate(words)
            if self.senses_of(word)
        ]

    def mention_senses(self, text, start, end):
        left, right = self.known(words_of(text[:start])), self.known(words_of(text[end:]))
        return self.name_senses(text[start:end], left[-self.window :] + right[: self.window])

    def learn(self, rows):
        """4.2.4, from (id, label, context)."""
        holders = Counter(w for _, label, _ in rows for w in set(map(self.form, words_of(label))))
        self.idf = {word: math.log(len(rows) / count) for word, count in holders.items()}
        for entity, label, context in rows:
            self.add(entity, label, context)
        return self

    def add(self, entity, label, context):
        self.entities[entity] = self.name_senses(label, words_of(context), self.entity_window)

    def average(self, senses):
        counts = Counter(word for word, _ in senses)
        weights = [counts[word] * self.idf.get(word, 0) for word, _ in senses]
        if sum(weights):
            return sum(w * s for w, (_, s) in zip(weights, senses, strict=True)) / sum(weights)

    def v1(self, mention, entity):
        """The highest cosine of any pair of words, or -1."""
        pairs = [cosine(a, b) for _, a in mention for _, b in self.entities[entity]]
        return max(pairs, default=-1)

    def v2(self, mention, entity):
        a, b = self.average(mention), self.average(self.entities[entity])
        return -1 if a is None or b is None else cosine(a, b)


def tficf(paragraph, candidates):
    """Chapter 2: the cosine of a paragraph's word counts with those of each candidate."""
    holders = Counter(word for counts in candidates for word in counts)

    def weigh(counts):
        return np.array([counts[w] * math.log(len(candidates) / n) for w, n in holders.items()])

    query = weigh(paragraph)
    return [cosine(query, own) if query @ own else 0 for own in map(weigh, candidates)]


def sensegram(vectors, neighbours, resolution, min_cluster, orders):
    """4.1.2: the senses of each row of `vectors`, the largest cluster's first."""
    rows = range(len(vectors))
    similar = [[cosine(a, b) for b in vectors] for a in vectors]
    nearest = [sorted(set(rows) - {a}, key=lambda b, a=a: -similar[a][b]) for a in rows]
    senses = []
    for ego in rows:
        alters = nearest[ego][:neighbours]
        labels = {alter: node for node, alter in enumerate(alters)}
        for order in orders:
            for a in (alters[node] for node in order):
                votes = Counter()
                for b in alters:
                    joined = b in nearest[a][:resolution] or a in nearest[b][:resolution]
                    if joined and similar[a][b] > 0:
                        votes[labels[b]] += similar[a][b]
                if votes:
                    labels[a] = votes.most_common(1)[0][0]
        related = [alter for alter in alters if similar[ego][alter] > 0]
        clusters = [[a for a in related if labels[a] == label] for label in range(len(alters))]
        senses.append(
            [
                sum(similar[ego][a] * vectors[a] / np.linalg.norm(vectors[a]) for a in cluster)
                / sum(similar[ego][a] for a in cluster)
                for cluster in sorted(clusters, key=len, reverse=True)
                if len(cluster) >= min_cluster
            ]
        )
    return senses
