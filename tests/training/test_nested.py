import json
import warnings
from collections import Counter

import nested_toy
import pytest
import toy
from nested_toy import parsed

from chaintag import CorpusError, Document, Sentence, SpanWarning, Tagger, read_corpus, write_corpus
from chaintag.data.depths import Depths
from chaintag.data.stacked import unstacked

TEXTS, OTHERS = nested_toy.texts(), nested_toy.texts(24, 1)
DEEP = parsed("It sued the [ORG Friends of the [ORG Bank of [LOC Oslo]]] again .")


def found(tagger, document):
    return [(x.start, x.end, x.label) for x in tagger.extract(document.text)]


def depth_of(tagger):
    return max(x["inner_depth"] for x in tagger.describe()["layers"].values())


@pytest.fixture(scope="module")
def nested():
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        return Tagger.train(TEXTS)


def test_every_kind_learns_them(train):
    tagger = Tagger.from_bytes(train(TEXTS).to_bytes())
    assert [found(tagger, x) for x in OTHERS[1:3]] == [x.entities for x in OTHERS[1:3]]
    assert tagger.evaluate(OTHERS).inner_recall > 0.7


def test_inner_spans_are_counted_as_learnt(nested):
    read = nested.describe()["corpus"]
    assert read["texts"] == {"texts": 120, "spans": 260}
    assert read["layers"]["ner"]["inner_spans"] == 120 and depth_of(nested) == 2
    assert nested.describe()["layers"]["ner"]["types"] == ["LOC", "ORG", "PER", "TITLE"]


def test_without_nested_the_outermost_are_learnt_alone():
    with pytest.warns(SpanWarning, match="nested in another: 120"):
        tagger = Tagger.train(TEXTS, nested=False)
    flat = [Document(x.text, x.flat_entities(Counter())) for x in TEXTS]
    assert tagger.to_bytes() == Tagger.train(flat).to_bytes()
    report = tagger.evaluate(OTHERS)
    assert (report.precision, report.n_inner) == (1, 24) and report.recall == 28 / 52
    with pytest.raises(ValueError, match="nested must be"):
        Tagger.train(TEXTS, nested="yes")


def test_a_rare_inner_span_is_a_slip_unless_it_is_asked_for():
    corpus = [*(Document(*x) for x in toy.marked_texts()), DEEP]
    with pytest.warns(SpanWarning, match="nested in another: 2"):
        assert depth_of(Tagger.train(corpus)) == 0
    assert depth_of(Tagger.train(corpus, nested=True)) == 2


def test_inner_spans_that_cannot_be_learnt_are_counted():
    text = "We called the Bank of New York today ."
    crossing = Document(text, [(14, 30, "ORG"), (22, 30, "LOC"), (19, 25, "LOC")])
    in_a_word = Document(text, [(14, 30, "ORG"), (26, 28, "LOC")])
    with pytest.warns(SpanWarning, match="nested in another: 2$"):
        Tagger.train([*TEXTS, crossing, in_a_word])


def test_depth_has_a_limit():
    text = " ".join(f"w{n}" for n in range(10, 40))
    tower = Document(text, [(0, 4 * n + 3, "X") for n in range(20)])
    with pytest.warns(SpanWarning):
        assert depth_of(Tagger.train([tower] * 5)) == 8


@pytest.mark.parametrize("name", ["a.jsonl", "a.ann"])
def test_files_of_texts(tmp_path, write, name):
    text, spans = "", []
    for x in TEXTS:
        spans += [(len(text) + a, len(text) + b, label) for a, b, label in x.entities]
        text += f"{x.text}\n\n"
    write("a.jsonl", json.dumps({"text": text, "spans": spans}))
    write("a.txt", text)
    write(
        "a.ann", "".join(f"T{n}\t{x} {a} {b}\t{text[a:b]}\n" for n, (a, b, x) in enumerate(spans))
    )
    assert found(Tagger.train(tmp_path / name), DEEP) == DEEP.entities
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", SpanWarning)
        sentences = list(read_corpus(tmp_path / name))
    assert Tagger.train(sentences).evaluate(sentences).inner_recall == 1


def test_untagged_texts_do_not_shift_the_inner_spans(nested, write):
    records = [{"text": x.text, "spans": x.entities} for x in TEXTS]
    lines = "".join(json.dumps(x) + "\n" + '{"text": "Not done ."}\n' for x in records)
    with pytest.warns(SpanWarning, match="not labelled: 120$"):
        tagger = Tagger.train(write("a.jsonl", lines))
    assert tagger.describe()["provenance"]["corpus"] == nested.describe()["provenance"]["corpus"]


@pytest.mark.parametrize("inner_first", [False, True])
@pytest.mark.parametrize("blank", ["O", "_"])
def test_a_column_for_each_depth(nested, write, inner_first, blank):
    path = write("a.tsv", nested_toy.columns(TEXTS, inner_first).replace("\tO\n", f"\t{blank}\n"))
    tagger = Tagger.train(path)
    facts = tagger.describe()
    assert facts["provenance"]["corpus"] == nested.describe()["provenance"]["corpus"]
    assert facts["corpus"]["unused_columns"] == []
    for model in (tagger, nested):
        report = model.evaluate(path)
        assert (report.f1, report.inner_recall, report.n_inner) == (1, 1, 120)
        assert model.mistakes(path) == []


@pytest.mark.parametrize("header", ["", "word\tner\n"])
@pytest.mark.parametrize("inner_first", [False, True])
def test_a_tag_for_each_span_in_one_column(nested, write, header, inner_first):
    rows = (line.split("\t") for line in nested_toy.columns(TEXTS, inner_first).splitlines())
    lines = (x and f"{x}\t{'|'.join(y for y in tags if y != 'O') or 'O'}" for x, *tags in rows)
    path = write("a.tsv", header + "\n".join(lines))
    tagger = Tagger.train(path)
    for model in (tagger, nested):
        report = model.evaluate(path)
        assert (report.f1, report.n_inner) == (1, 120)
    flat = Tagger.train(path, nested=False)
    assert any("|" in tag for tag in flat.tagset) and flat.evaluate(path).n_inner == 0


def test_stacked_tags_keep_their_scheme():
    tags = ["B-X|B-X", "L-X|I-X", "L-X|U-Y", None, "U-Y"]
    own, plain = unstacked([Sentence([*"abcde"], tags), Sentence(["a"], ["B-NP|Sg"])])
    assert own.tags == ["B-X", "I-X", "L-X", None, "U-Y"]
    assert (own.inner, plain.tags) == ([(0, 2, "X"), (2, 3, "Y")], ["B-NP|Sg"])


def test_columns_that_fill_up_late(write):
    path = write("a.tsv", nested_toy.columns([TEXTS[0]] * 2100 + TEXTS))
    assert found(Tagger.train(path, epochs=3), DEEP) == DEEP.entities


def test_a_chosen_column_stands_alone_unless_nesting_is_asked_for(write):
    path = write("a.tsv", nested_toy.columns(TEXTS))
    flat = Tagger.train(read_corpus(path, column=2))
    assert depth_of(flat) == depth_of(Tagger.train(path, layers="2")) == 0
    assert flat.evaluate(path).f1 == 1
    for corpus, layers in (read_corpus(path, column=2), None), (path, "2"):
        report = Tagger.train(corpus, layers=layers, nested=True).evaluate(path)
        assert (report.f1, report.n_inner) == (1, 120)
    with pytest.raises(CorpusError, match="several columns"):
        Tagger.train(path, nested=False)


@pytest.mark.parametrize(
    "other", [lambda x: x, lambda x: x.replace("PER", "NP").replace("LOC", "PP")]
)
def test_a_second_opinion_or_chunks_are_no_depth(write, other):
    blocks = ("".join(f"{x}\t{other(y)}\t{y}\n" for x, y in own) for own in toy.entities(40))
    path = write("a.tsv", "\n".join(blocks))
    assert not any(x.inner for x in Depths().read(read_corpus(path, column=3)))


@pytest.mark.parametrize(
    "options",
    [
        {"recase": True},
        {"sentences": False},
        {"encoder": toy.encoder()},
        {"gazetteers": {"LOC": nested_toy.PLACES}},
        {"rules": {"LOC": ["Oslo"]}},
        {"dev": OTHERS},
        {"base": "en"},
    ],
    ids=lambda x: next(iter(x)),
)
def test_other_options(options):
    tagger = Tagger.train(TEXTS, **options)
    loaded = Tagger.from_bytes(tagger.to_bytes())
    assert loaded.extract(DEEP.text) == tagger.extract(DEEP.text)
    assert found(loaded, DEEP) == DEEP.entities
    if "recase" in options:
        assert found(loaded, Document(DEEP.text.lower())) == DEEP.entities
    if "rules" in options:  # only where the place is a team
        n_teams = sum(x.text.endswith("by Oslo .") for x in TEXTS)
        assert tagger.describe()["corpus"]["rules"]["LOC"]["disagreements"] <= n_teams


def test_input_columns_reach_the_inner_spans():
    def sentence(place):
        hints = ["x" if n == place else "-" for n in range(4)]
        own = Sentence(["a"] * 4, ["B-X", "I-X", "I-X", "O"], columns={"hint": hints})
        return own.with_inner(own.tags, [(place, place + 1, "Y")])

    tagger = Tagger.train([sentence(n % 3) for n in range(60)], features="hint")
    for place in range(3):
        assert [x[:3] for x in tagger.entities(sentence(place))] == [
            ("X", 0, 3),
            ("Y", place, place + 1),
        ]


def test_fine_tuning(nested):
    more = [parsed(f"We met [PER [RANK Major] {name}] there .") for name in nested_toy.PEOPLE] * 5
    tuned = Tagger.train(more + TEXTS[:6], base=nested)
    assert found(tuned, more[0]) == more[0].entities and found(tuned, DEEP) == DEEP.entities
    flat = TEXTS[::6]
    kept = Tagger.from_bytes(Tagger.train(flat, base=nested).to_bytes())
    assert found(kept, DEEP) == DEEP.entities
    assert found(Tagger.train(flat, base=nested, nested=False), DEEP) == DEEP.entities[:1]
    assert found(Tagger.train(TEXTS, base=Tagger.train(flat)), DEEP) == DEEP.entities


def test_the_commands(run, tmp_path):
    write_corpus(TEXTS, tmp_path / "a.jsonl")
    said = run("train", "a.jsonl", "-o", "m", errors=True)
    assert "Inner spans: 120, to a depth of 2" in said and "left out" not in said
    assert "inner spans to a depth of 2" in " ".join(run("info", "m").split())
    entities = json.loads(run("extract", "-m", "m", stdin=DEEP.text))["entities"]
    assert [(x["start"], x["end"], x["label"]) for x in entities] == DEEP.entities
    assert "Inner recall" in run("evaluate", "a.jsonl", "-m", "m")
    shown = run("explain", DEEP.text, "-m", "m").splitlines()[0]
    assert "[Friends of the [Bank of [Oslo](LOC " in shown
    assert "nested in another: 120" in run(
        "train", "a.jsonl", "-o", "m", "--no-nested", errors=True
    )
