"""The labelling loop: mistakes, suggestions, audits and explanations."""

import json

import pytest
import toy
from numpy.testing import assert_allclose

from chaintag import Document, Tagger, write_corpus
from chaintag.data import Batch
from chaintag.explain import explain_text, html_page

FINDER = Tagger.train([Document(*x) for x in toy.marked_texts()])
WRONG = [
    Document("It rained. Bob left Oslo.", [(3, 9, "<b>"), (11, 14, "LOC")]),
    Document("Mad Hatter left Lima.", [(0, 3, "PER"), (16, 20, "LOC")]),
]


def shown(mistakes):
    def text(sentence, span):
        return span and sentence[span.start : span.end]

    return [(x.kind, text(x.sentence, x.gold), text(x.sentence, x.predicted)) for x in mistakes]


def test_each_kind_of_mistake_in_texts_and_in_words(tmp_path):
    expected = [
        ("missed", "rained", None),
        ("wrong type", "Bob", "Bob"),
        ("spurious", None, "Oslo"),
        ("wrong edges", "Mad", "Mad Hatter"),
    ]
    assert shown(FINDER.mistakes(WRONG)) == expected
    assert FINDER.mistakes(WRONG)[1].sentence == "Bob left Oslo."
    write_corpus(WRONG, path := tmp_path / "a.conll")
    assert shown(FINDER.mistakes(path)) == expected
    assert FINDER.mistakes(path)[2].place == f"{path}, line 7"


def test_a_wrong_plain_tag():
    (mistake,) = Tagger.pretrained().mistakes([[("We", "PRON"), ("agree", "X"), (".", None)]])
    assert (mistake.kind, mistake.gold, mistake.predicted) == (
        "wrong tag",
        (3, 8, "X"),
        (3, 8, "VERB"),
    )


def test_the_command_shows_mistakes_and_makes_a_page(run, tmp_path):
    FINDER.save(tmp_path / "m")
    write_corpus(WRONG, tmp_path / "a.jsonl")
    corpus = (tmp_path / "a.jsonl").read_text()
    listed = run("evaluate", "-m", "m", "--errors", "--html", "page.html", stdin=corpus)
    assert "Missed: gold <b> (standard input, line 1)\n  It [rained].\n" in listed
    assert "  gold:      [Mad] Hatter left Lima.\n  predicted: [Mad Hatter] left Lima.\n" in listed
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert page.count("<li ") == 4 and "&lt;b&gt; (1)</label>" in page
    assert "<script" not in page and "://" not in page
    report = json.loads(run("evaluate", "a.jsonl", "-m", "m", "--errors", "--json"))
    assert report["errors"][0]["gold"] == {"text": "rained", "start": 3, "end": 9, "label": "<b>"}


KNOWN = [text for text, _ in toy.marked_texts(30, seed=1)]
STRANGE = ["Zork Blip Quux near Frob Vex, Wug Yam.", "Glorp Snee of Thule Kazoo by Ix Plugh."]
POOL = [*KNOWN, STRANGE[0], STRANGE[0].replace("near", "by"), "", STRANGE[1]]


def test_the_least_sure_items_come_first_without_near_copies():
    picked = FINDER.suggest(POOL, 3)
    assert sorted(x[:4] for x in picked[:2]) == ["Glor", "Zork"] and picked[2] in KNOWN
    assert FINDER.suggest([], 3) == []
    assert FINDER.suggest([{"text": x} for x in POOL], 3) == [{"text": x} for x in picked]


@pytest.mark.parametrize(
    ("name", "header", "line"),
    [
        ("a.txt", "", lambda text: f"{text}\n"),
        ("a.jsonl", "", lambda text: json.dumps({"id": len(text), "text": text}) + "\n"),
        ("a.csv", '"id","text"\n', lambda text: f'"{len(text)}","{text}"\n'),
        ("a.conll", "word tag\n", lambda text: "".join(f"{x} O\n" for x in text.split()) + "\n"),
    ],
)
def test_suggestions_are_in_the_pools_format(run, write, tmp_path, name, header, line):
    FINDER.save(tmp_path / "m")
    write(name, header + "".join(map(line, [*KNOWN, STRANGE[0]])))
    written, expected = run("suggest", name, "-m", "m", "-n", 1), header + line(STRANGE[0])
    if name == "a.jsonl":  # which has the entities too
        assert json.loads(written).items() > json.loads(expected).items()
    else:
        assert written == expected


def test_an_audit_finds_a_planted_tag_at_its_line(run, tmp_path):
    corpus = [
        [("Hm", None)],
        *toy.parts_of_speech(),
        [("We", "PRON"), ("see", "DET"), (".", "PUNCT")],
    ]
    write_corpus(corpus, path := tmp_path / "a.conll")
    first = json.loads(run("audit", path, "--json"))[0]
    line = path.read_text().splitlines().index("see\tDET") + 1
    assert [first[x] for x in ("line", "word", "tag", "suggested")] == [line, "see", "DET", "VERB"]
    assert Tagger.audit(corpus)[0][2:4] == (201, 1)
    assert "We [see] ." in run("audit", path)


def test_the_reasons_add_up_to_the_scores():
    tagger = Tagger.train(toy.entities(), gazetteers={"LOC": ["Oslo", "Rome"]})
    model = tagger.models.models[0]
    batch = Batch.of([["Bob", "left", "Oslo"], ["Cafe\u0301", "Rome"]], 5, model.needs)
    assert_allclose(sum(model.reasons(batch).values()), model.emissions(batch), atol=1e-4)


def test_explanations_mark_entities_and_draw_gibbs_only_where_it_shows_something(run, tmp_path):
    FINDER.save(tmp_path / "m")
    shown = run("explain", "Mad Hatter left Oslo.", "-m", "m")
    assert shown.startswith("[Mad Hatter](PER ") and "B-PER, not " in shown
    page = html_page(explain_text(FINDER, "Zork left Oslo."))
    assert "<mark" in page and "Gibbs" not in page
    pages = (html_page(explain_text(Tagger.pretrained(), x)) for x in ("I am here.", "Time flies."))
    assert ["Gibbs" in page for page in pages] == [False, True]


def test_nested_and_crossing_gold_spans_count():
    spans = [(0, 10, "PER"), (4, 10, "JOB"), (4, 15, "ACT"), (16, 20, "LOC"), (16, 20, "GPE")]
    gold = [Document("Mad Hatter left Oslo.", [*spans, spans[1], (15, 20, "LOC")])]
    with pytest.warns(UserWarning, match="repeated: 2"):
        report, mistakes = FINDER.evaluate(gold), FINDER.mistakes(gold)
    assert (report.precision, report.recall) == (1, 2 / 5)
    assert report.texts == {"texts": 1, "spans": 5, "repeated": 2, "trimmed": 1}
    assert shown(mistakes) == [("missed", text, None) for text in ("Hatter", "Hatter left", "Oslo")]


@pytest.mark.parametrize("shape", ["tags", "spans", "text", "one span"])
def test_mistakes_grow_in_step_with_a_sentence(shape):
    def size(n):
        text = "Bob left Oslo , " * n
        corpus = {
            "tags": [(word, "X") for word in text.split()],
            "spans": [(word, "O") for word in text.split()],
            "text": Document(text, [(4, 8, "LOC")]),
            "one span": Document(text, [(0, len(text) - 1, "LOC")]),
        }[shape]
        mistakes = (Tagger.pretrained() if shape == "tags" else FINDER).mistakes([corpus])
        texts = {text for _, _, text in shown(mistakes)}
        assert len(mistakes) >= n and texts <= {*text.split(), None}
        return len(json.dumps([x.to_dict() for x in mistakes]))

    assert size(400) < 2.3 * size(200)


def test_a_suspect_in_a_long_sentence_has_the_words_around_it():
    long = [pair for pairs in toy.parts_of_speech(1000, seed=1) for pair in pairs]
    corpus = [*toy.parts_of_speech(), [*long, ("We", "PRON"), ("see", "DET"), (".", "PUNCT")]]
    suspect = next(x for x in Tagger.audit(corpus) if x.position == len(long) + 1)
    assert len(suspect.words) < 50 and suspect.words[suspect.position - suspect.offset] == "see"


def test_a_model_of_whole_texts_chooses_among_paragraphs(write):
    tagger = Tagger.train([Document(*x) for x in toy.marked_texts()], sentences=False)
    paragraphs = ["Bob left. It\nrained.", STRANGE[0]]
    assert sorted(tagger.suggest(write("a.txt", "\n\n".join(paragraphs)))) == paragraphs
