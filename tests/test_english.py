"""The included model, on ordinary prose."""

import json
import re
import textwrap
from itertools import chain
from pathlib import Path

import pytest
import toy

import chaintag
from chaintag import Tagger
from chaintag.data.segmentation import words_at
from chaintag.redaction.values import types_of_values

CASES = Path(__file__).parent / "cases" / "english"
ENGLISH = Tagger.pretrained("en")
# A sentence a line.
EXPECTED = {
    "em_dash": """The soup — cold as ever — came late .
        Well … maybe later .
        « Come back later . »
        We left .""",
    "emoji": """Thanks 😄 😄 for the pizza 🍕 .
        We flew home 🇳🇴
        I love it 😍
        can you come ? #party""",
    "latin_abbreviations": """Moreno et al. found the same .
        We saw cities , e.g. Paris .
        See Fig. 3 for more .
        Okafor et al. [ 2011 ] measured tides .""",
    "legal": "In Brill Pvt. Ltd. v. Collector of Customs the court agreed .",
    "line_hyphen": "The committee met on Monday .",
    "mrs": """I met Mrs. Lane today .
        Prof. Alder spoke to Sen. Birch at Mt. Hope .""",
    "symbols": """See https://example.org/wiki/Tea_(meal) now .
        It began in 1820 . [ 1 ]
        It grew .""",
    "zero_width": """We like green tea .
        They do not .""",
}
# Tokens that must be there, and how each sentence starts.
PARTS = {
    "lists": ("• ###", "### 1|### 2|Run the|Shopping list|• fresh|• brown|We leave"),
    "markdown": (
        "` ** 3.10 https://example.com/docs/guide.html",
        "# Getting|Install the|It needs|## Features|- Fast|- Works|- Supports|* Runs|1|2|3|See the",
    ),
    "news": (
        "— Sen. Wash. U.S. a.m. Gov. Calif. Inc. Jan. Amazon.com Lt. Gen. R. Jr. U.K. No. F.B.I.",
        'WASHINGTON|" We|" But|Gov. Ben|Apple Inc.|Lt. Gen.|The No.',
    ),
    "numbers": (
        "$ € £ ¥ 1,234.56 2024-03-15 5:30 1-800-555-0199 https://example.com/a?b=1&c=2 "
        "help@example.org 3.11.7 192.0.2.1 Node.js C++",
        "The invoice|We raised|Call|Write|Version|It weighs|The server|Prices",
    ),
    "posts": ("😂 🚀 🎉 ❤️ 👍🏽 :) @some_user #MustSee https://example.org/Ab3xYz9", None),
    "recipe": (
        "tsp. tbsp. min.",
        "Ingredients|2 cups|1 1|½ cup|200|3 large|Preheat|Whisk|Cream|Beat|Fold|Bake|Cool|Season",
    ),
}


def split(text, tagger=ENGLISH):
    return [" ".join(words_at(text, spans)) for spans in tagger.split(text)]


def case(name):
    return (CASES / f"{name}.txt").read_text(encoding="utf-8")


def test_every_case_is_tested():
    assert {path.stem for path in CASES.iterdir()} == {*EXPECTED, *PARTS}


@pytest.mark.parametrize("name", EXPECTED)
def test_whole_cases(name):
    assert split(case(name)) == [line.strip() for line in EXPECTED[name].splitlines()]


@pytest.mark.parametrize("name", PARTS)
def test_long_cases(name):
    found, (tokens, starts) = split(case(name)), PARTS[name]
    assert {*tokens.split()} <= {*" ".join(found).split()}
    for sentence, start in zip(found, starts.split("|"), strict=True) if starts else ():
        assert sentence.startswith(start)


def test_symbols_and_broken_words_get_their_tags(run):
    text = case("emoji") + case("posts") + "\nA 🦔 cost ₹5 — «so» they say."
    tags = {(x.text, x.tag) for tokens in ENGLISH.annotate(text) for x in tokens}
    assert {tag for word, tag in tags if word[0] > "\u2600" or word == "₹"} == {"SYM"}
    assert {tag for word, tag in tags if word in "—«»"} == {"PUNCT"}
    assert "committee\tNOUN\n" in run("tag", stdin=case("line_hyphen"))
    assert split("A well-\nknown cat.") == ["A well - known cat ."]


@pytest.mark.parametrize("width", [28, 45, 72, 100])
def test_wrapped_prose_runs_on(width):
    text = (
        "When the ferry reached Port Alder on Monday, Mrs. Lane and Captain Birch went ashore in "
        "1820. They met the Harbour Board - seven men in all - at St. Mary's Hall, and I think "
        "that they asked for 3. It was refused."
    )
    assert split(textwrap.fill(text, width)) == split(text)


def test_every_layer():
    tagger = Tagger.pretrained("en", ["lemma", "xpos", "feats", "ner"])
    (tokens,) = tagger.annotate("The children were flying to Paris.")
    assert [x.tag for x in tokens] == ["the", "child", "be", "fly", "to", "Paris", "."]
    assert [x.columns["xpos"] for x in tokens] == ["DT", "NNS", "VBD", "VBG", "IN", "NNP", "."]
    assert (tokens[1].columns["feats"], tokens[5].columns["ner"]) == ("Number=Plur", "B-LOC")
    assert ENGLISH.layers == ["upos"] and tagger.describe()["word_classes"] == ["text"]


def test_extract_needs_no_model(run):
    found = json.loads(run("extract", stdin="Mrs. Alice Lane flew from London to Japan."))
    pairs = [(x["text"], x["label"]) for x in found["entities"]]
    assert pairs == [("Alice Lane", "PER"), ("London", "LOC"), ("Japan", "LOC")]


def test_as_a_base_it_lends_the_corpuss_types_and_its_three_of_names_together(run, write):
    def types(corpus):
        tagger = Tagger.train(corpus, base="en")
        facts = tagger.describe()
        assert facts["word_classes"] and split("Sen. Lane left.", tagger)[1:] == []
        assert facts["encoder"] and not facts["rules"]
        found = {x.label for x in tagger.extract("Bob left Oslo on May 5 with $40 for a@b.org.")}
        assert found <= {*facts["layers"][tagger.layers[0]]["types"]}
        return facts["layers"][tagger.layers[0]]["types"]

    corpus = toy.entities(10)
    assert types(corpus) == ["LOC", "ORG", "PER"]
    assert types([[(x, y if y == "O" else y + "X") for x, y in s] for s in corpus]) == [
        "LOCX",
        "PERX",
    ]
    assert types([[("Go", "O"), ("today", "B-DATE")]] * 5) == ["DATE"]
    path = write("a.conll", "Bob B-PER\nleft O\ntoday O\n")
    said = run("train", path, "--base", "en", "-o", "m", errors=True)
    assert "this model has: LOC, ORG, PER\n" in said and "B-DATE" not in said
    assert re.search("does not find: .*DATE, EMAIL", said)


def test_a_layer_without_the_encoder_is_fine_tuned_without_it():
    facts = Tagger.train(toy.parts_of_speech(10), base="en").describe()
    assert (list(facts["layers"]), facts["encoder"], facts["rules"]) == (["upos"], None, {})


def test_as_a_teacher_it_labels_only_the_corpuss_types():
    untagged = ["Anna Keller left London on May 5 with $40 for a@b.org.", "It rained in Paris."]
    student = Tagger.train(toy.entities(10), teacher="en", untagged=untagged)
    assert {x[2:] for x in student.tagset} == {"", "PER", "LOC"}
    assert student.describe()["corpus"]["taught_words"] > 10


def test_its_rules_join_a_users_but_stay_out_of_rules_alone():
    text, rule = "Write to a@b.org by Q3/24.", {"DATE": re.compile(r"Q\d/\d\d")}
    found = ENGLISH.with_rules(["EMAIL", rule]).extract(text, types=["EMAIL", "DATE"])
    assert [x[:2] for x in found] == [("a@b.org", "EMAIL"), ("Q3/24", "DATE")]
    assert [x.text for x in Tagger.from_rules(rule).extract(text)] == ["Q3/24"]


def test_redact_knows_its_values_from_its_names():
    values = types_of_values(Tagger.pretrained("en", "ner").models.main)
    assert values >= {"DATE", "TIME", "MONEY", "ADDRESS"} and not values & {"PER", "LOC", "ORG"}
    kept = Tagger.pretrained("en", "ner").describe()["layers"]["ner"]["unredacted"]
    assert kept == ["EVENT", "NORP", "PERCENT", "PRODUCT", "QUANTITY", "WORK_OF_ART"]


def test_redact_keeps_lengths_of_time_unless_their_type_is_named():
    text = "Ines Barreto waited 3 days and two hours for the $40, until 5 May 2024."
    assert (
        ENGLISH.redact(text) == "[PER] waited 3 days and two hours for the [MONEY], until [DATE]."
    )
    assert "days" not in ENGLISH.redact(text, types=["DATE", "TIME"])


@pytest.mark.parametrize("casing", [str, str.lower, str.upper])
@pytest.mark.parametrize(
    "marked",
    [
        "[Nadia Okafor|PER] left [Siemens|ORG] for [Lisbon|LOC] on [3 March 2024|DATE].",
        "The [Danish|NORP] team paid [$1,200|MONEY] for an [iPad|PRODUCT], or [15%|PERCENT] more.",
        "Send [5 kg|QUANTITY] to [41 Marlowe Road, Leeds LS8 2QT|ADDRESS] by [9:30 am|TIME].",
        "She read the novel [Moby Dick|WORK_OF_ART] during [World War II|EVENT].",
        "Write to [ann@example.org|EMAIL] or call [(555) 123-4567|PHONE].",
    ],
)
def test_each_type_in_any_casing(marked, casing):
    expected = [(casing(x), label) for x, label in re.findall(r"\[(.*?)\|(\w+)\]", marked)]
    text = casing(re.sub(r"\[|\|\w+\]", "", marked))
    assert [x[:2] for x in ENGLISH.extract(text)] == expected


def test_a_name_is_not_parted():
    assert ENGLISH.extract("Anna Keller paid $450 to fly to Paris.")[0].text == "Anna Keller"


def test_it_is_small_and_holds_no_contact_details():
    assert (Path(chaintag.__file__).parent / "pretrained/en.chaintag").stat().st_size <= 35e6
    (model,) = Tagger.pretrained("en", "lemma").models.models
    dictionary, listed = model.fields()["dictionary"], model.layer.edits.listed
    words = [
        *model.lexicon.words,
        *dictionary,
        *chain(*dictionary.values()),
        *listed,
        *listed.values(),
        *model.layer.tags,
    ]
    assert not [
        word for word in words if re.search(r".@|@.|://|www\.|\?\w+&|\w\.com\b|(\d\D?){5}", word)
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Great!😀 It ran.[1] «Ok.»", "Great ! 😀|It ran . [ 1 ]|« Ok . »"),
        ("Ask Dipl.-Ing. Will Meier.", "Ask Dipl.-Ing. Will Meier ."),
        ("<b>It</b> is 1.5e-10.", "<b> It </b> is 1.5e-10 ."),
    ],
)
def test_signs_side_by_side(text, expected):
    assert split(text, ENGLISH.with_abbreviations(["Dipl.-Ing. +"])) == expected.split("|")


def test_an_address_is_its_own_lemma():
    words = ["https://Example.com/Docs/Files", "www.bbc.co.uk/news", "src/Utils.js", "Ann@x.org"]
    assert Tagger.pretrained("en", "lemma").predict([words]) == [words]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('"I only meant to—"', '" I only meant to — "'),
        ("We were runnin' after 'em.", "We were runnin' after 'em ."),
        ("It said 'too thin' here.", "It said ' too thin ' here ."),
        ("Open Tools > Options > Wi-Fi now.", "Open Tools > Options > Wi - Fi now ."),
        ("P.S. The key is _not_ here.", "P.S. The key is _ not _ here ."),
        ("In v3.1 it gave 0x1F4 (k=7).", "In v3.1 it gave 0x1F4 ( k = 7 ) ."),
        ("Travelers in Fresno cannot see cannons.", "Travelers in Fresno can not see cannons ."),
        ("Why not? she wondered.", "Why not ? she wondered ."),
        ("Ely (pop. 900) is 2 in. away.", "Ely ( pop. 900 ) is 2 in. away ."),
        ("It is $90/week, nr. the park.", "It is $ 90 / week , nr. the park ."),
    ],
)
def test_marks_within_one_sentence(text, expected):
    (sentence,) = Tagger.pretrained("en").annotate(text)
    assert " ".join(token.text for token in sentence) == expected


@pytest.mark.parametrize(
    "text",
    [
        "It ends on Oct. 9. Voters agree.",
        "We met Acme Ltd. Workers left.",
        "We paid. eBay did not.",
    ],
)
def test_two_sentences(text):
    assert len(Tagger.pretrained("en").split(text)) == 2
