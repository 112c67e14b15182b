"""The largest inputs accepted. Each is far above real use; past it, input is refused at once."""

MAX_SENTENCE_WORDS = 1_000_000
MAX_TAGS = 4096
MAX_SENTENCE_SCORES = 2**28  # words times tags in one sentence: 1 GiB of float32
MAX_LINE_CHARACTERS = 2**25
MAX_UNPACKED_BYTES = 2**31  # from the compressed blocks of a model file; the others have no limit
MAX_SAMPLED_TAGS = 2**28  # samples times words in one call
MAX_PATTERNS = 1000  # in a model
MAX_PATTERN_SIZE = 100_000  # characters of a regular expression, and parts with its repeats
MAX_TEMPLATE_TERMS = 65_536  # in one model, where each template counts as one too

# Unless the user says otherwise.
TEACHER_WORDS, PRETRAINING_WORDS = 1_000_000, 5_000_000
REDACTION_THRESHOLD, REDACTION_STYLES = 0.3, ("label", "mask", "pseudonym")
ENCODER_WIDTH, ENCODER_DEPTH = 128, 4


def check_tag_count(n_tags: int) -> None:
    if n_tags > MAX_TAGS:
        raise ValueError(
            f"more than {MAX_TAGS:,} different tags, which is the limit. If the column read "
            "as tags holds words, choose another with `column=`"
        )


def check_sentence_size(n_words: int, n_tags: int = 1) -> None:
    if n_words > MAX_SENTENCE_WORDS:
        raise ValueError(
            f"a sentence has more than {MAX_SENTENCE_WORDS:,} words, which is the limit; "
            "are the breaks between sentences missing?"
        )
    if n_words * n_tags > MAX_SENTENCE_SCORES:
        raise ValueError(
            f"a sentence of {n_words:,} words with {n_tags:,} tags is past the limit of "
            f"{MAX_SENTENCE_SCORES:,} words times tags; split the sentence"
        )
