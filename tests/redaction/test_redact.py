import re

import pytest
import toy

from chaintag import Tagger
from chaintag.data.replacements import replaced
from chaintag.inference import TextEntity
from chaintag.inference.pipeline import Pipeline
from chaintag.redaction.names import Names
from chaintag.redaction.redactor import Redaction
from chaintag.redaction.values import types_of_values

TOY = Tagger.train(toy.entities()).with_rules("EMAIL")
ENGLISH = Tagger.pretrained("en", "ner")


def with_found(text, *found, style="pseudonym", values=()):
    """As if a model had found the first mention of each (name, label)."""
    redaction = Redaction(Names(ENGLISH.models.main.lexicon.ranks(5000), values), style)
    entities = [TextEntity(x, y, text.index(x), text.index(x) + len(x), 0.9) for x, y in found]
    redaction.names.add(entities)
    return replaced(text, redaction.replacements(text, entities))


def test_the_three_styles_and_the_types():
    text = "Mad Hatter went to Oslo.\r\nBob left  Oslo.\n"
    assert TOY.redact(text) == "[PER] went to [LOC].\r\n[PER] left  [LOC].\n"
    assert (
        TOY.redact(text, style="mask", types="per")
        == "********** went to Oslo.\r\n*** left  Oslo.\n"
    )
    assert (
        TOY.redact(text, style="pseudonym")
        == "[PER_1] went to [LOC_1].\r\n[PER_2] left  [LOC_1].\n"
    )
    assert (
        TOY.redact("") == ""
        and TOY.redact("Bob left a@b.org", types=["EMAIL"]) == "Bob left [EMAIL]"
    )


def test_a_word_goes_if_its_chosen_types_add_up_to_the_threshold():
    words, tagger = ["so", "left", "zork"], Tagger.train(toy.entities(5), epochs=1)
    inside = 1 - tagger.marginals(words)[:, tagger.tagset.index("O")]
    for threshold in (*(inside * 0.99), *(inside * 1.01).clip(max=1)):
        redacted = tagger.redact(" ".join(words), style="mask", threshold=float(threshold))
        assert [x not in redacted for x in words] == list(inside >= threshold)


def test_a_rules_match_goes_at_any_threshold_and_inside_markup():
    text = '<a href="mailto:ann@example.org">ann@example.org</a> b@example.org c@example.org'
    expected = '<a href="mailto:[EMAIL_1]">[EMAIL_1]</a> [EMAIL_2] [EMAIL_3]'
    assert TOY.redact(text, types="EMAIL", threshold=1, style="pseudonym") == expected


def test_every_match_of_a_chosen_type_goes_whatever_else_lies_there():
    rules = {"PER": ["Keller", "Ann Lee"], "ORG": ["Lee Fenn Ltd"], "KEY": re.compile("<k>.</k>")}
    tagger = Tagger.from_rules([rules, "URL"])
    assert tagger.redact("Ann Lee Fenn Ltd!", style="mask") == "*" * 16 + "!"
    assert tagger.redact("See x.com/Keller", types="PER") == "See x.com/[PER]"
    assert tagger.redact("Ask @Keller") == "Ask @[PER]"
    assert tagger.redact('<a title="Keller">Hi</a> <k>7</k>') == '<a title="[PER]">Hi</a> [KEY]'


def test_mentions_go_through_escapes_and_titles():
    text = "Prof. Anna Müller (née Roth): ?q=Anna%20M%C3%BCller, M&uuml;ller &amp; Roth"
    gone = with_found(text, ("Prof. Anna Müller (née Roth)", "PER"), style="label")
    assert gone == "[PER]: ?q=[PER]%20[PER], [PER] &amp; [PER]"
    assert (
        with_found("王小明来了。小明说", ("王小明", "PER"), style="label") == "[PER]来了。[PER]说"
    )


def test_a_name_takes_its_other_mentions_and_its_parts():
    text = (
        "keller? Anna Keller wrote. ANNA  KELLER, Anna's dog, anna_keller, Annabel. <b id='Keller'>"
    )
    expected = "[PER_1]? [PER_1] wrote. [PER_1], [PER_1]'s dog, [PER_1], Annabel. <b id='[PER_1]'>"
    assert with_found(text, ("Anna Keller", "PER")) == expected


def test_a_common_word_stays_unless_it_is_written_as_the_name():
    text = "Will Green of The Bank of Oslo: I will go. The green one. Will did, said Green."
    found = with_found(text, ("Will Green", "PER"), ("The Bank of Oslo", "ORG"), style="label")
    assert found == "[PER] of [ORG]: I will go. The green one. [PER] did, said [PER]."
    assert with_found("will tarn: tarn will go", ("will tarn", "PER")) == "[PER_1]: [PER_1] will go"


def test_a_part_that_two_names_share_is_neither():
    found = with_found("Ann Lee, Bo Lee, Lee, Bo", ("Ann Lee", "PER"), ("Bo Lee", "PER"))
    assert found == "[PER_1], [PER_2], [PER_3], [PER_2]"


def test_a_number_is_found_again_in_other_spelling_but_has_no_parts():
    text = "555-0100, 555 0100, 555, ann@example.org, example"
    found = with_found(text, ("555-0100", "PHONE"), ("ann@example.org", "EMAIL"), style="label")
    assert found == "[PHONE], [PHONE], 555, [EMAIL], example"


def test_other_scripts_and_forms():
    assert (
        with_found("José; Jose\u0301; JOSÉ", ("José", "PER"), style="label")
        == "[PER]; [PER]; [PER]"
    )
    assert (
        with_found("王小明说，我是王小明。明天", ("王小明", "PER"))
        == "[PER_1]说，我是[PER_1]。明天"
    )


def test_many_texts_are_each_a_document():
    texts = [text for text, _ in toy.marked_texts(4000)]
    found = list(TOY.redact_many(texts, style="pseudonym", threads=2))
    assert found[:200] == [TOY.redact(x, style="pseudonym") for x in texts[:200]]
    assert not any(re.search("Alice|Oslo|Janeiro", x) for x in found)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"types": "PHONE"}, "no type 'PHONE'"),
        ({"style": "x"}, "style must"),
        ({"threshold": 0}, "from"),
    ],
)
def test_mistakes_are_named_at_once(options, message):
    with pytest.raises(ValueError, match=message):
        TOY.redact_many([], **options)


def test_values_have_numerals_or_lack_the_capitals_that_names_have():
    def values(corpus):
        return types_of_values(Tagger.train(corpus).models.main)

    more = [("May", "B-DATE"), ("5", "I-DATE"), ("two", "B-TIME"), ("hours", "I-TIME")]
    corpus = [pairs + more for pairs in toy.entities(30)]
    assert values(corpus) == {"DATE", "TIME"}
    assert values([[(x.lower(), y) for x, y in pairs] for pairs in corpus]) == {"DATE"}


@pytest.mark.parametrize(
    ("found", "rest", "expected"),
    [
        ("May 5", "May I? It may be 5, on may 5", "May I? It may be 5, on [X]"),
        ("May", "May I? You may", "May I? You may"),
        ("Two Weeks", "Two dogs, for weeks, in two weeks", "Two dogs, for weeks, in [X]"),
        ("forty dollars", "dollars", "dollars"),
        ("12 High Street", "Wall Street is high, at 12", "Wall Street is high, at 12"),
        ("$50", "50 boxes", "50 boxes"),
        ("$4417", "I paid 4417", "I paid [X]"),
        ("next Michaelmas", "the next one, by Michaelmas", "the next one, by [X]"),
    ],
)
def test_a_value_goes_again_whole_or_by_its_rare_words(found, rest, expected):
    text = f"{found}; {rest}"
    assert with_found(text, (found, "X"), style="label", values=["X"]) == f"[X]; {expected}"


def test_only_a_date_or_a_time_is_kept_for_being_a_length():
    corpus = [
        [("Dear", "O"), ("An", "B-PER"), ("Day", "I-PER")],
        [("Wait", "O"), ("two", "B-DATE"), ("weeks", "I-DATE")],
        [("Since", "O"), ("May", "B-DATE")],
    ] * 20
    contents = Tagger.train(corpus).models.contents()
    (layer,) = contents.layers.values()
    layer.update(temperature=1.0, unredacted_text=r"(?i)(an|two) (day|week|month)s?")
    base = Tagger(Pipeline.from_contents(contents))
    texts = ["Dear An Day", "Wait two weeks", "Since May"]
    assert list(base.redact_many(texts)) == ["Dear [PER]", "Wait two weeks", "Since [DATE]"]
    corpus += [[("Jailed", "O"), ("two", "B-TERM"), ("months", "I-TERM")]] * 20
    tuned = Tagger.train(corpus, base=base)
    assert tuned.redact("Jailed two months") == "Jailed [TERM]"
