"""The thesis's evaluation sets (3.1, 5.1.2): the links of articles that an index never saw."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, islice
from pathlib import Path
from typing import Any

import spacy
import srsly
from spacy.language import Language

from ..errors import NedardError
from ..files import landing
from ..index.index import Index
from ..linking.batch import Batch
from ..linking.knowledge import Knowledge
from ..linking.linker import Span
from ..linking.prior import find_candidates
from ..progress import track
from ..sources import wikipedia, wikitext
from ..sources.titles import Site, article_title
from .docbin import ShardWriter, split_at
from .documents import Mention
from .offsets import SETS, SETS_FACTS, article_stem, write_article
from .references import known_title
from .systems import load_base

AMBIGUOUS_BELOW = 0.8
PROPER_TAG = "NNP"
MAX_VOCABULARY = 500_000  # A tokenizer remembers every word, so it is renewed at this size.
_NOT_FOR_TAGS = ("parser", "ner", "lemmatizer", "senter")


@dataclass(frozen=True)
class LinkedArticle:
    """`links` are those whose target the index knows, each with the title that it links to."""

    title: str
    text: str
    links: list[tuple[Mention, str]]


def make_sets(
    index: Index,
    dumps: Sequence[Path],
    output: Path,
    *,
    base: str | None = None,
    articles: int = 2000,
    limit: int | None = None,
) -> dict[str, Any]:
    """Write the sets to `output`, and return what its sets.json says.

    `full` takes the first `limit` articles, or all, and the other sets the first `articles`.
    """
    _check_replaceable(output)
    site = wikipedia.read_shared_site(dumps)
    if site.language != index.language:
        raise NedardError(
            f"'{dumps[0]}' is in {site.language!r}, but the index is in {index.language!r}. "
            "Give a dump of the index's wiki."
        )
    proper_names = _by_tagger(base) if base else _by_capitals
    counts: Counter[str] = Counter()
    with landing(output) as draft:
        writer = _SetWriter(draft, index.language)
        unseen = islice(_unseen_articles(dumps, site, index, counts), limit)
        for number, article in enumerate(track(unseen, "Making sets", unit=" articles")):
            chosen = _choose(article, proper_names(article), Knowledge(index))
            writer.add(number, article, chosen if number < articles else {"full": chosen["full"]})
        if not writer.sizes["noner"]["mentions"]:
            raise NedardError(
                f"No article is left to evaluate on: the index was built from {counts['seen']:,} "
                "of them, and no other links to an entity that it knows. Build the index with "
                "--hold-out N or --exclude FILE, or give other articles."
            )
        facts = {
            "wiki": site.dbname,
            "index": index.store.fingerprint,
            "proper_nouns": f"{PROPER_TAG} tags of {base}" if base else "capitalisation",
            "articles_in_index": counts["seen"],
            "links_to_unknown_pages": counts["unknown"],
            "sets": writer.finish(),
        }
        srsly.write_json(draft / SETS_FACTS, facts)
    return facts


def _check_replaceable(output: Path) -> None:
    if not output.exists():
        return
    names = {path.name for path in output.iterdir()} - {".DS_Store"} if output.is_dir() else {""}
    if names and not (SETS_FACTS in names and names <= {*SETS, SETS_FACTS, "docbin"}):
        raise NedardError(f"'{output}' holds something other than sets. Choose another --output.")


def _unseen_articles(
    dumps: Sequence[Path], site: Site, index: Index, counts: Counter[str]
) -> Iterator[LinkedArticle]:
    for page in wikipedia.read_parts(dumps):
        title = article_title(page.title, site) or page.title
        if page.redirect is not None:
            continue
        if index.was_trained_on(title):
            counts["seen"] += 1
            continue
        article = wikitext.parse(page.wikitext, site, title)
        if article.disambiguation:
            continue
        links = [
            (Mention(start, end, entity_id), target)
            for start, end, target in zip(
                article.link_start, article.link_end, article.link_target, strict=True
            )
            if (entity_id := known_title(target, index))
        ]
        counts["unknown"] += len(article.link_target) - len(links)
        if links:
            yield LinkedArticle(title, article.text, links)


def _by_capitals(article: LinkedArticle) -> set[Span]:
    return {mention.span for mention, _ in article.links if article.text[mention.start].isupper()}


def _by_tagger(base: str) -> Callable[[LinkedArticle], set[Span]]:
    nlp = load_base(base, _NOT_FOR_TAGS)
    probe = nlp("Paris")
    if not (probe.has_annotation("TAG") or probe.has_annotation("POS")):
        raise NedardError(
            f"The pipeline {base!r} has no tagger. Give one that has, such as en_core_web_sm, or "
            "leave out --base to go by capitalisation."
        )
    return lambda article: proper_noun_runs(nlp, article)


def proper_noun_runs(nlp: Language, article: LinkedArticle) -> set[Span]:
    """The maximal NNP runs of the paragraphs with links. Other tag sets go by PROPN."""
    text, labels = article.text, nlp.pipe_labels.values()
    has_penn_tags = any(PROPER_TAG in own for own in labels) or not any(labels)
    starts = sorted({text.rfind("\n", 0, mention.start) + 1 for mention, _ in article.links})
    paragraphs = (text[start : text.find("\n", start) + 1 or None] for start in starts)
    runs = set()
    for start, doc in zip(starts, nlp.pipe(paragraphs), strict=True):
        flags = [t.tag_ == PROPER_TAG if has_penn_tags else t.pos_ == "PROPN" for t in doc]
        for is_proper, group in groupby(doc, lambda token: flags[token.i]):  # noqa: B023
            if is_proper:
                tokens = list(group)
                runs.add((start + tokens[0].idx, start + tokens[-1].idx + len(tokens[-1])))
    return runs


def _choose(
    article: LinkedArticle, proper: set[Span], knowledge: Knowledge
) -> dict[str, list[tuple[Mention, str]]]:
    """The links of each set."""
    named = [link for link in article.links if link[0].span in proper]
    batch = Batch.of([article.text], [[mention.span for mention, _ in named]])
    _, relevances = find_candidates(knowledge, batch).best()
    return {
        "2k": named,
        "ambig": [
            link for link, best in zip(named, relevances, strict=True) if 0 < best < AMBIGUOUS_BELOW
        ],
        "oneword": [
            (m, title) for m, title in named if len(article.text[m.start : m.end].split()) == 1
        ],
        "noner": article.links,
        "full": named,
    }


class _SetWriter:
    def __init__(self, folder: Path, language: str) -> None:
        self.folder, self.language, self.nlp = folder, language, _tokenizer(language)
        self.shards = {name: ShardWriter(folder / "docbin" / name) for name in SETS}
        self.sizes = {name: {"articles": 0, "mentions": 0} for name in SETS}
        for name in SETS:
            (folder / name).mkdir()

    def add(
        self, number: int, article: LinkedArticle, sets: dict[str, list[tuple[Mention, str]]]
    ) -> None:
        if len(self.nlp.vocab) > MAX_VOCABULARY:
            self.nlp = _tokenizer(self.language)
        doc = split_at(self.nlp.tokenizer(article.text), [m for m, _ in article.links])
        for name, links in sets.items():
            if links:
                stem = self.folder / name / article_stem(number, article.title)
                write_article(stem, article.text, links)
                self.shards[name].add(doc, [mention for mention, _ in links])
                self.sizes[name]["articles"] += 1
                self.sizes[name]["mentions"] += len(links)

    def finish(self) -> dict[str, dict[str, int]]:
        for shards in self.shards.values():
            shards.flush()
        return self.sizes


def _tokenizer(language: str) -> Language:
    """spaCy's own for the language if it has one, and its libraries are installed."""
    try:
        return spacy.blank(language)
    except ImportError:
        return spacy.blank("xx")
