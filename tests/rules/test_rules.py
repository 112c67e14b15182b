"""Rules as constraints on the chain, through every entry point."""

import io
import json
import pickle
import random
import re
from itertools import product

import numpy as np
import pytest
import toy
from numpy.testing import assert_allclose

from chaintag import ModelFileError, Sentence, Tagger, storage
from chaintag.data.spans import named_spans
from chaintag.explain import explain_text
from chaintag.rules import patterns

RULES = [{"TICKET": re.compile(r"#\d+"), "DRUG": ["aspirin", "folic acid", "J. Crew"]}, "PHONE"]
PLAIN = Tagger.train(toy.entities())
RULED = PLAIN.with_rules(RULES)
TEXT = "Alice left #12 in Oslo. Folic  acid went to Lima, (555) 123-4567."
FOUND = [
    *(("Alice", "PER"), ("#12", "TICKET"), ("Oslo", "LOC"), ("Folic  acid", "DRUG")),
    *(("Lima", "LOC"), ("(555) 123-4567", "PHONE")),
]


def found_in(tagger, text, **options):
    return [(x.text, x.label) for x in tagger.extract(text, **options)]


def of_rules(pairs):
    return [x for x in pairs if x[1] not in ("PER", "LOC")]


def test_matches_are_sure_entities_beside_the_models_own():
    assert {*found_in(RULED, TEXT)} >= {*FOUND}
    assert of_rules(found_in(RULED, TEXT, threshold=0.99)) == of_rules(FOUND)
    assert found_in(Tagger.from_rules(RULES), TEXT) == of_rules(FOUND)
    assert of_rules(found_in(PLAIN, TEXT)) == []


def test_text_without_a_match_is_tagged_as_before():
    words = ["Bob", "went", "to", "Zork", "City"]
    marginals = RULED.marginals(words)
    assert_allclose(marginals[:, : len(PLAIN.tagset)], PLAIN.marginals(words), atol=1e-5)
    assert RULED.tagset[: len(PLAIN.tagset)] == PLAIN.tagset


@pytest.mark.parametrize("scheme", ["IOB2", "IOBES", "BILOU", "IOB1", "IOE2"])
@pytest.mark.parametrize("label", ["LOC", "NEW"])
def test_the_model_decodes_exactly_around_a_match(scheme, label):
    plain = Tagger.train(toy.entities(20, scheme=scheme), epochs=1)
    ruled, words = plain.with_rules({label: ["York"]}), ["New", "York", "Oslo"]
    taggings = [x for x in product(plain.tagset, repeat=3) if plain.log_prob(words, x) > -np.inf]
    if label == "NEW":
        fitting = [x for x in taggings if x[1] == "O"]
    else:
        fitting = [x for x in taggings if (1, 1, "LOC") in named_spans(x)]
        fitting = [x for x in fitting if scheme != "IOE2" or x[1] == "E-LOC"]
        fitting = [
            x
            for x in fitting
            if scheme[-1] in "SU" or scheme == "IOB2" or "".join(x).count("LOC") == 1
        ]
    odds = np.exp([plain.log_prob(words, x) for x in fitting])
    best = ruled.nbest(words, 1000)
    assert all((1, 1, label) in named_spans(tags) for tags, _ in best)
    assert_allclose(np.exp([x for _, x in best]), np.sort(odds / odds.sum())[::-1], atol=1e-4)


@pytest.mark.parametrize("decoder", ["max-marginal", "gibbs", "gibbs-sample", "naive"])
@pytest.mark.parametrize("name", ["crf", "hmm"])
def test_every_decoder_keeps_them(name, decoder):
    plain = Tagger.train(toy.entities(30), kind=name)
    ruled = plain.with_rules({"DRUG": ["folic acid"], "LOC": ["Bob"]})
    (tags,) = ruled.predict([["Bob", "left", "folic", "acid", "folic", "acid"]], decoder=decoder)
    assert {*named_spans(tags)} >= {(0, 0, "LOC"), (2, 3, "DRUG"), (4, 5, "DRUG")}


def test_the_longest_match_wins_then_the_leftmost():
    rules = {"A": ["new york", "york city hall", "new"], "B": re.compile("hall of|of ours")}
    tagger = Tagger.from_rules(rules)
    assert found_in(tagger, "New York City Hall") == [("New", "A"), ("York City Hall", "A")]
    assert found_in(tagger, "york city hall of") == [("york city hall", "A")]
    assert found_in(Tagger.from_rules({"A": ["b c"], "B": ["a b"]}), "a b c") == [("a b", "B")]


@pytest.mark.parametrize("term", ["3M", "64GB", "cannot", "don't go", "iPhone 5s 16GB"])
def test_a_term_matches_where_the_tokenizer_cuts_its_letters(term):
    tagger = Tagger.from_rules({"X": [term]})
    assert found_in(tagger, f"We cannot? No, {term} is it.")[-1] == (term, "X")
    assert found_in(tagger, f"It's a{term}z.") == []


@pytest.mark.parametrize("spellings", [("H&M", "H&amp;M"), ("Levi's", "Levi&#39;s", "Levi´s")])
def test_terms_are_read_as_texts_are(spellings):
    for term, written in product(spellings, repeat=2):
        assert found_in(Tagger.from_rules({"X": [term]}), f"At {written} now") == [(written, "X")]


def test_labels_that_differ_in_case_are_one_and_braces_are_literal():
    tagger = Tagger.from_rules({"Drug": re.compile(r"ab{e<=1}"), "DRUG": ["zinc"]})
    assert found_in(tagger, "ax ab{e<=1} zinc") == [("ab{e<=1}", "Drug"), ("zinc", "Drug")]


def test_patterns_are_limited_in_number():
    with pytest.raises(ValueError, match="at most 1,000 patterns"):
        Tagger.from_rules({"X": [re.compile(f"a{n}") for n in range(1001)]})


def test_a_match_inside_a_token_keeps_its_offsets():
    tagger = Tagger.from_rules({"N": re.compile(r"\d+ ?")})
    assert [x[:4] for x in tagger.extract("é ab12cd 34 x")] == [
        ("12", "N", 4, 6),
        ("34", "N", 9, 11),
    ]
    assert [x.text for x in tagger.annotate("ab12cd")[0]] == ["ab", "12", "cd"]
    assert tagger.split("ab12cd") == [[(0, 2), (2, 4), (4, 6)]]
    assert tagger.predict([["ab12cd", "x"]]) == [["B-N", "O"]]


def test_a_match_may_cross_a_sentences_end_but_no_texts():
    assert found_in(Tagger.from_rules({"X": ["ended. Then"]}), "It ended. Then it began.")
    tagger = Tagger.from_rules({"X": [re.compile(r"^a.*b$", re.S), "c d"]})
    assert found_in(tagger, "a. Then.\n\nb") == [("a. Then.\n\nb", "X")]
    assert [len(x) for x in tagger.extract_many(["a", "b", "c", "d", "", "ab"])] == [0] * 5 + [1]


def test_matches_and_markup():
    tagger = Tagger.from_rules([{"X": ["new york"]}, "EMAIL"])
    text = '<a href="mailto:ann@example.org">New <b>York</b></a>'
    assert found_in(tagger, text) == [("ann@example.org", "EMAIL"), ("New", "X"), ("York", "X")]


def test_no_batch_or_thread_changes_an_answer():
    choose = random.Random(0).choices
    parts = [*TEXT.split(), "call", "555 0100", "\n\n", "<b>", "#", "7", "J.", "Crew", "folic"]
    texts = [" ".join(choose(parts, k=n % 40)) for n in range(3000)]
    alone = [[x[:4] for x in RULED.extract(text)] for text in texts[:300]]
    assert [[x[:4] for x in own] for own in RULED.extract_many(texts, threads=2)][:300] == alone


@pytest.mark.parametrize(
    "source",
    [r"(?i)ab\d", r"a?b?", r"(x|y)\d", r"[^\d]b", r"(?i:A)b-", r"(?:ab){0,2}-", r"(?<=#)\w+"],
)
def test_skipping_texts_loses_no_match(source):
    choose = random.Random(0).choices
    texts = ["".join(choose("abABxy1٣-# ", k=6)) for _ in range(1500)]
    found = Tagger.from_rules({"X": re.compile(source)}).extract_many(texts)
    expected = [[y for x in re.finditer(source, text) if (y := x[0].strip())] for text in texts]
    assert [[x.text for x in own] for own in found] == expected


def test_a_pattern_cannot_hang_tagging_or_fill_memory(monkeypatch):
    monkeypatch.setattr(patterns, "_SECONDS", 0.05)
    tagger = Tagger.from_rules({"X": re.compile(r"(?:(a|aa|a?a)+)+\1\d$")})
    with pytest.raises(ValueError, match="pattern for X ran out of time"):
        tagger.extract("a" * 200 + "1 1x")
    contents = storage.read(io.BytesIO(tagger.to_bytes()))
    for source in "((a{999}){999}){999}", "(" * 5000, "(?R)", "a" * 200_000:
        contents.layers["ner"]["rules"]["patterns"][0]["source"] = source
        storage.write(file := io.BytesIO(), contents)
        with pytest.raises(ModelFileError, match="cannot be used"):
            Tagger.from_bytes(file.getvalue())


@pytest.mark.parametrize("base", [PLAIN, Tagger.train(toy.parts_of_speech()), None])
def test_they_are_saved_and_add_up(base):
    first = base.with_rules(RULES[0]) if base else Tagger.from_rules(RULES[0])
    tagger = pickle.loads(pickle.dumps(first.with_rules(["PHONE", {"DRUG": ["went"]}])))
    assert of_rules(found_in(tagger, TEXT)) == [*of_rules(FOUND)[:2], ("went", "DRUG"), FOUND[-1]]
    assert tagger.describe()["rules"]["DRUG"] == {"terms": 4, "patterns": [], "built_in": False}
    assert tagger.kind == ("crf" if base else "rules")
    assert Tagger.from_bytes(tagger.to_bytes(), tagger.layers[-1]).extract("#1")


def test_every_form_of_rules(write):
    terms = write("drugs.txt", "\ufeffaspirin\r\n/\\d{1,3} ?MG/i\r\n")
    line = json.dumps({"label": "DRUG", "pattern": [{"LOWER": "aspirin"}]})
    spacys, expected = write("p.jsonl", line), [("Aspirin", "DRUG"), ("5 mg", "DRUG")]
    assert found_in(Tagger.from_rules({"DRUG": terms}), "Aspirin, 5 mg") == expected
    assert found_in(Tagger.from_rules([spacys, {"DRUG": r"/\d mg/"}]), "Aspirin, 5 mg") == expected
    assert found_in(Tagger.from_rules([json.loads(line)]), "Aspirin") == expected[:1]


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ("EMIAL", "no built-in rule is named 'EMIAL': EMAIL"),
        ({"X": r"#\d+"}, "write a pattern as /"),
        ({"X": "/(/"}, "pattern for X cannot be used"),
        ({"X": []}, "is empty"),
        ({}, "is empty"),
        ({" ": ["a"]}, "cannot be a rule's label"),
        ({"X": 3}, "rules must be"),
        ({"X": re.compile(b"a")}, "of bytes"),
    ],
)
def test_mistakes_are_named(rules, message):
    with pytest.raises((ValueError, TypeError), match=message):
        PLAIN.with_rules(rules)


def test_training_counts_disagreements_and_fine_tuning_keeps_the_rules(kind, train):
    corpus, rules = toy.entities(12), {"LOC": ["Oslo", "York"], "VERB": ["left", "Bob"]}
    tagger = train(corpus, rules=rules, dev=toy.entities(9, seed=1))
    n = {
        x: sum(word == x for pairs in corpus for word, _ in pairs)
        for y in rules.values()
        for x in y
    }
    assert tagger.describe()["corpus"]["rules"] == {
        "LOC": {"matches": n["Oslo"] + n["York"], "disagreements": n["York"]},
        "VERB": {"matches": n["left"] + n["Bob"], "disagreements": n["Bob"]},
    }
    assert tagger.describe()["features"] == []
    if kind in ("crf", "hmm"):
        tagger = Tagger.train(toy.entities(5, seed=2), base=Tagger.from_bytes(tagger.to_bytes()))
    assert ("left", "VERB") in found_in(tagger, "Alice left Lima.")


def test_a_match_is_a_feature_for_its_neighbours():
    corpus = [
        Sentence(["see", f"q{n}z", "it"], ["O", "O", "B-X" if n % 2 else "O"]) for n in range(200)
    ]
    odd = {"CODE": [f"q{n}z" for n in (*range(1, 200, 2), 1002)]}
    tagger = Tagger.train(corpus, rules=odd, unmarked="keep")
    rows = [tagger.marginals(["see", word, "it"])[2] for word in ("q1002z", "q1004z")]
    assert rows[0][tagger.tagset.index("B-X")] > rows[1][tagger.tagset.index("B-X")] + 0.2


def test_sentences_of_raw_text_explain_and_spacy_see_the_text_too():
    expected = of_rules(FOUND)
    sentences = Tagger.from_rules(RULES).annotate(TEXT).sentences
    labels = [x[2] for own in RULED.tag_corpus(sentences) for x in named_spans(own.tags)]
    explained = [x.label for own in explain_text(RULED, TEXT) for x in own.entities]
    for found in labels, explained:
        assert [x for x in found if x not in ("PER", "LOC")] == [x for _, x in expected]


def test_in_spacy(tmp_path):
    RULED.save(tmp_path / "m")
    nlp = pytest.importorskip("spacy").blank("en")
    nlp.add_pipe("chaintag", config={"model": str(tmp_path / "m")})
    assert of_rules((x.text, x.label_) for x in nlp(TEXT).ents) == of_rules(FOUND)


def test_the_commands(run, write, tmp_path):
    write("drugs.txt", "folic acid\n")
    rules = "--rules", "DRUG=drugs.txt", "--rules", r"TICKET=/#\d+/", "--rules", "EMAIL,PHONE"
    record = json.loads(run("extract", "-m", "none", *rules, stdin=TEXT))
    assert [(x["text"], x["label"]) for x in record["entities"]] == of_rules(FOUND)
    fast, slow = (
        run("tag", "--layers", "ner", *rules, *x, stdin=TEXT) for x in ([], ["--confidence"])
    )
    assert [x.split("\t")[:2] for x in slow.split("\n")] == [
        x.split("\t") for x in fast.split("\n")
    ]
    assert "B-TICKET" in fast
    write(
        "a.tsv", "folic\tB-DRUG\nacid\tI-DRUG\nis\tO\n\nfolic\tO\nacid\tO\nso\tO\n\nzinc\tB-DRUG\n"
    )
    said = run("train", "a.tsv", *rules[:2], "--epochs", 2, "-o", "m", errors=True)
    assert "Rule DRUG: 2 matches, of which the labels disagree with 1" in said
    assert "DRUG" in run("info", "m")
    assert json.loads(run("evaluate", "a.tsv", "-m", "none", *rules[:2], "--json"))["f1"] == 0.5
    write(
        "pool.txt", "".join(f"{x} was sent on day {n}\n" for n, x in enumerate(["It"] * 9 + ["#7"]))
    )
    run("suggest", "pool.txt", "-m", "none", *rules, "-n", 2, "-o", "next.jsonl")
    picked = map(json.loads, (tmp_path / "next.jsonl").read_text().splitlines())
    assert sorted(x["label"] for x in picked) == [[], [[0, 2, "TICKET"]]]
    assert "destroy an input" in run("extract", *rules, "-o", "drugs.txt", fails=True)
