"""What `hybrid` notes of each mention."""

import numpy as np

# The names under which a mention's candidates are looked up.
KEYS = 6
EXACT, CORE, FALLBACK, ANTECEDENT, QUALIFIED, BACKOFF = range(KEYS)
# How a mention shortens its antecedent, the weakest tie first.
UNRELATED, BY_LAST_WORDS, BY_FIRST_WORDS, BY_INITIALS, BY_GIVEN_NAME, BY_SURNAME, BY_DEFINITION = (
    range(7)
)

MENTION = np.dtype(
    [
        ("keys", np.int64, KEYS),  # 0 where there is no such name.
        ("group", np.int64),  # Equal for mentions that have the same candidates.
        ("start", np.int64),
        ("end", np.int64),
        ("text", np.int32),
        ("first", np.int32),  # Its tokens, without an article, a possessive or a company suffix.
        ("last", np.int32),
        ("given", np.int32),  # Its place in the batch; -1 for a name found only as context.
        ("antecedent", np.int32),
        ("relation", np.int32),
        ("spelling", np.int32),
        ("dropped_head", np.int16),  # Tokens left out of the BACKOFF name.
        ("dropped_tail", np.int16),
        ("person", np.float32),  # From 0 to 1: how much it looks like a person's full name.
        ("antecedent_person", np.float32),
    ]
)
