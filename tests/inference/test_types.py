"""Choosing among a model's types of span."""

import json
import pickle
import re

import pytest
import toy

from chaintag import Document, Sentence, Tagger
from chaintag.inference import DECODERS

UNSURE = Tagger.train(toy.rare_names(60, 0), epochs=2)
WORDS = toy.words_of(toy.rare_names(60, 1))
TEXTS = [" ".join(x).replace(" in ", " <b> in ") for x in WORDS]
TOY = Tagger.train(toy.entities()).with_rules("EMAIL")


def only(label, tags):
    return [x if x.endswith(label) else "O" for x in tags]


@pytest.mark.parametrize("label", ["PER", "LOC"])
def test_entities_are_the_same_without_the_other_types(label):
    expected = [[x for x in own if x.label == label] for own in UNSURE.extract_many(TEXTS)]
    assert any(expected)
    assert list(UNSURE.extract_many(TEXTS, types=[label])) == expected
    assert [UNSURE.extract(x, types=label.lower()) for x in TEXTS] == expected
    documents = UNSURE.with_types(label).annotate_many(TEXTS)
    assert [x.entities for x in documents] == [
        Document(x, y).entities for x, y in zip(TEXTS, expected, strict=True)
    ]
    for words in WORDS:
        every = UNSURE.entities(words)
        assert UNSURE.entities(words, types=[label]) == [x for x in every if x.label == label]


def test_a_threshold_takes_the_likeliest_spans_among_the_chosen_types():
    words, tags = (
        ["Lima"],
        Tagger.train(
            [[("Lima", x)] for x in ["B-PER", "B-LOC", "B-LOC"]] + [[("so", "O")]], kind="hmm"
        ),
    )
    share = tags.marginals(words)[0, tags.tagset.index("B-PER")]
    assert [x.label for x in tags.entities(words, threshold=0.01)] == ["LOC"]
    assert tags.entities(words, threshold=0.01, types="PER") == [
        ("PER", 0, 1, pytest.approx(share))
    ]
    (tagged,) = tags.with_types("PER").tag_corpus([Sentence(words)], threshold=0.01)
    assert tagged.tags == ["B-PER"]


@pytest.mark.parametrize("decoder", DECODERS)
def test_tags_of_other_types_become_outside(decoder):
    expected = [only("PER", x) for x in UNSURE.predict(WORDS, decoder=decoder)]
    assert UNSURE.with_types("PER").predict(WORDS, decoder=decoder) == expected


def test_outside_has_the_probability_of_the_other_types_too():
    people, words = TOY.with_types("PER"), ["Bob", "left", "Oslo"]
    assert people.tag(words) == [("Bob", "B-PER"), ("left", "O"), ("Oslo", "O")]
    inside = TOY.marginals(words)[2, [x.endswith("PER") for x in TOY.tagset]].sum()
    assert people.annotate("Bob left Oslo")[0][2].confidence == pytest.approx(1 - inside)


def test_the_choice_is_saved_and_a_new_rule_shows_its_type():
    people, text = TOY.with_types("PER"), "Bob left Oslo. Bob left a@b.org #7"
    for copy in people, Tagger.from_bytes(people.to_bytes()), pickle.loads(pickle.dumps(people)):
        assert [x.label for x in copy.extract(text)] == ["PER", "PER"]
        assert copy.describe()["layers"]["tag"]["types"] == ["PER"]
    found = people.with_rules({"ID": re.compile(r"#\d")}).extract(text)
    assert [x.label for x in found] == ["PER", "PER", "ID"]
    assert "EMAIL" in {x.label for x in TOY.extract(text)}
    alone = Tagger.from_rules(["EMAIL", "URL"], base=TOY).with_types("URL")
    assert Tagger.from_bytes(alone.to_bytes()).extract(text) == []


def test_a_model_without_an_outside_tag_gives_entities_but_no_tags():
    fields = Tagger.train([[("Bob", "B-A"), ("1999", "B-B")]] * 9).with_types("B")
    assert [x.text for x in fields.extract("Bob 1999")] == ["1999"]
    with pytest.raises(ValueError, match="entities but no tags"):
        fields.tag(["Bob"])


@pytest.mark.parametrize(("types", "message"), [("ORG", "no type 'ORG'"), ([], "at least one")])
def test_bad_types_are_named_at_once(types, message):
    with pytest.raises(ValueError, match=message):
        TOY.extract_many([], types=types)


SENTENCES = [[("Bob", "B-PER"), ("left", "B-ACT"), ("Oslo", "O")]]
DOCUMENTS = [Document("Bob left Oslo", [(0, 3, "PER"), (4, 8, "ACT")])]


@pytest.mark.parametrize("corpus", [SENTENCES, DOCUMENTS])
def test_scores_leave_out_other_types_on_both_sides(corpus):
    def scores(types):
        report = TOY.evaluate(corpus, types=types)
        return report.precision, report.recall, list(report.per_span), report.absent_types

    assert scores(None) == (0.5, 0.5, ["ACT", "LOC", "PER"], ["EMAIL", "LOC"])
    assert scores(["per"]) == (1, 1, ["PER"], [])
    assert scores(["PER", "ACT"]) == (1, 0.5, ["ACT", "PER"], [])
    assert scores(["ACT"]) == (0, 0, ["ACT"], [])
    assert [x.kind for x in TOY.mistakes(corpus, types=["PER", "LOC"])] == ["spurious"]
    assert [x.kind for x in TOY.mistakes(corpus, types=["PER", "ACT"])] == ["missed"]
    for method in TOY.evaluate, TOY.mistakes:
        with pytest.raises(ValueError, match="neither the model nor the corpus has a type 'PRE'"):
            method(corpus, types=["LOC", "PRE"])


def test_the_commands(run, write, tmp_path):
    TOY.save(tmp_path / "m")
    given = "-m", "m", "--types", "LOC"
    found = json.loads(run("extract", *given, stdin="Bob left Oslo"))
    assert [x["text"] for x in found["entities"]] == ["Oslo"]
    assert run("tag", *given, stdin="Bob left Oslo.").split()[1::2] == ["O", "O", "B-LOC", "O"]
    pool = write("pool.jsonl", '{"text": "Bob left Oslo"}\n')
    assert [x["label"] for x in json.loads(run("suggest", pool, *given))["spans"]] == ["LOC"]
    gold = write("gold.conll", "Bob B-PER\nleft O\nOslo O\n")
    assert re.search("corpus has no EMAIL, LOC; .*--types", run("evaluate", gold, "-m", "m"))
    chosen = run("evaluate", gold, "-m", "m", "--types", "PER", "--errors")
    assert "LOC" not in chosen and "--types" not in chosen


def test_the_spacy_component(tmp_path):
    spacy = pytest.importorskip("spacy")
    TOY.save(tmp_path / "m")
    nlp = spacy.blank("en")
    component = nlp.add_pipe("chaintag", config={"model": str(tmp_path / "m"), "types": ["LOC"]})
    assert component.labels == ("LOC",)
    nlp.to_disk(tmp_path / "nlp")
    other = spacy.load(tmp_path / "nlp", config={"components.chaintag.types": ["PER"]})
    assert [[x.text for x in own("Bob left Oslo").ents] for own in (nlp, other)] == [
        ["Oslo"],
        ["Bob"],
    ]


def test_every_kind_hides_types_and_redacts(train):
    tagger, text = train(toy.entities()).with_rules("EMAIL"), "Bob left Oslo."
    assert [x.text for x in tagger.extract(text, types="LOC")] == ["Oslo"]
    assert tagger.redact(text, threshold=0.5) == "[PER] left [LOC]."
