"""The layout of the index's tables."""

import numpy as np

TOPIC_WIDTH = 128
NEAR_WIDTH = 32
KEYWORDS = 46
NEIGHBOURS = 32
QUALIFIERS = 7
MAX_CANDIDATES = 200
SURPRISE = 16

# How an entity came by a name: bits of `CANDIDATE.kinds`.
(
    TITLE,
    LABEL,
    REDIRECT,
    ALIAS,
    BARE_TITLE,  # The title without its part in brackets.
    BOLD,  # Set in bold in the article's lead.
    LISTED,  # An entry on the name's disambiguation page.
    SHORTENED,  # Without a part after a comma, an article, a company suffix or a middle name.
    LAST_WORD,
    FIRST_WORD,
    INITIALS,
    OPENING,  # The first words of a longer name that is not a person's.
    ENDING,  # Its last words.
    LOWER_CASE,  # A user's table gives the name with no capital.
) = (1 << bit for bit in range(14))
STATED = TITLE | LABEL | REDIRECT | ALIAS | BARE_TITLE  # By a source, not guessed by us.

NAME = np.dtype(
    [
        ("key", np.int64),
        ("first", np.uint32),  # Its candidates are `first:first + count`, the likeliest first.
        ("count", np.uint16),
        ("kinds", np.uint16),  # Of all its candidates.
        ("seen", np.float32),  # Times that it stands inside a sentence, linked or not.
        ("proper", np.float32),  # Share of those with a capital.
        ("link_rate", np.float32),  # Share of those with a capital that are links.
        ("links", np.float32),
    ]
)
CANDIDATE = np.dtype(
    [
        ("entity", np.int32),
        ("links", np.float32),  # Links from this name to the entity...
        ("capitalised", np.float32),  # ...and those of them that begin with a capital.
        ("repeats", np.float32),  # Unlinked mentions in articles that link to the entity.
        ("spelt", np.float32),  # Its links in the commonest spelling...
        ("spelling", np.uint16),  # ...which is this one; 0 stands for any.
        ("stated_spelling", np.uint16),  # That of the title, or else the label or a redirect.
        ("kinds", np.uint32),
    ]
)
WORD = np.dtype(
    [
        ("key", np.int64),
        ("row", np.int32),  # In the word vectors, where common words come first.
        ("weight", np.float32),  # -log(share of all words) / SURPRISE; 0 for a stop word.
        ("capitalised", np.float32),  # Share of its uses inside a sentence that have a capital.
        ("given_name", np.float32),  # From 0 to 1: how surely a name it opens is a person's.
    ]
)
PROFILE = np.dtype(
    [
        ("topic", np.int8, TOPIC_WIDTH),  # Its sense in a passage, as a unit vector times 127.
        ("near", np.int8, NEAR_WIDTH),  # Its sense among the words next to it, likewise.
        ("keywords", np.uint32, KEYWORDS),  # Stem << 8 | weight; 0 ends the list.
        ("neighbours", np.int32, NEIGHBOURS),  # Entities often linked near it; -1 ends the list.
        ("qualifiers", np.uint32, QUALIFIERS),  # The last words of its title, like `keywords`.
        ("links", np.float32),  # Links to it under any name.
        ("contexts", np.float32),  # How many passages its senses were learnt from.
        ("person", np.uint8),  # How surely it is one, up to 255.
        ("topic_focus", np.uint8),  # How alike its passages are, up to 255.
        ("near_focus", np.uint8),
        ("traits", np.uint8),
    ]
)
# Bits of `PROFILE.traits`.
(
    IN_WIKIDATA,
    HAS_ARTICLE,
    DESCRIBED,
    BRACKETED_TITLE,
    DATED_TITLE,
    UNCONFIRMED,  # In a partial dump, a link target with no page and no item: perhaps a redirect.
) = (1 << bit for bit in range(6))

ENTITY_FIELDS = ("id", "label", "description", "title", "types", "url")
