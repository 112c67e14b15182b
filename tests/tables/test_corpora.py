"""A table or a dataset trains the model that the same sentences do, and gets the same scores."""

import datetime
import json

import numpy as np
import pytest
import toy

from chaintag import CorpusError, Document, Sentence, Tagger, read_corpus, write_corpus

pa, pd, pl, datasets = map(pytest.importorskip, ("pyarrow", "pandas", "polars", "datasets"))

PAIRS = [*toy.entities(40), [('"=1,', "O"), ("-", "O"), ("'=", "O"), ("Tromsø", "B-LOC")]]
WORDS, TAGS = toy.words_of(PAIRS), toy.tags_of(PAIRS)
NAMES = sorted({tag for tags in TAGS for tag in tags}, reverse=True)
NUMBERS = [list(map(NAMES.index, tags)) for tags in TAGS]
CASES = [[word[:1].isupper() + 0 for word in words] for words in WORDS]
PLAIN = Tagger.train(PAIRS)
CLASSES = datasets.ClassLabel(names=NAMES)
DOCUMENTS = [*(Document(*x) for x in toy.marked_texts(30)), Document("Nobody left.")]
KINDS = {
    "pandas": pd.DataFrame,
    "pandas from Arrow": lambda x: pa.table(x).to_pandas(),
    "polars": pl.DataFrame,
    "table": pa.table,
    "batch": pa.record_batch,
    "reader": lambda x: pa.table(x).to_reader(7),
    "dataset": datasets.Dataset.from_dict,
    "stream": lambda x: datasets.Dataset.from_dict(x).to_iterable_dataset(),
}
LAYOUTS = {
    "lists": lambda tags: {
        "day": [datetime.date(2020, 1, 1)] * len(tags),
        "tokens": WORDS,
        "tags": tags,
    },
    "a word a row": lambda tags: {
        "sentence_id": [n for n, words in enumerate(WORDS) for _ in words],
        "words": [word for words in WORDS for word in words],
        "labels": [tag for own in tags for tag in own],
    },
    "strings": lambda tags: {
        "text": list(map(" ".join, WORDS)),
        "tags": [" ".join(map(str, own)) for own in tags],
    },
}


def dataset(lists=datasets.Sequence, numbers=NUMBERS, **more):
    columns = {"id": list(map(str, range(len(WORDS)))), "tokens": WORDS, "ner_tags": numbers}
    made = datasets.Dataset.from_dict(columns | more).cast_column("ner_tags", lists(CLASSES))
    cases = lists(datasets.ClassLabel(names=["lower", "upper"]))
    return made.cast_column("pos_tags", cases) if more else made


def check_same(tagger, wanted=PLAIN):
    assert tagger.tagset == wanted.tagset
    np.testing.assert_array_equal(tagger.chain(WORDS).marginals(), wanted.chain(WORDS).marginals())


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(("tags", "labels"), [(TAGS, None), (NUMBERS, NAMES)])
def test_tables_of_words(kind, layout, tags, labels):
    columns = LAYOUTS[layout](tags)
    check_same(Tagger.train(KINDS[kind](columns), labels=labels))
    report = PLAIN.evaluate(KINDS[kind](columns), labels=labels)
    assert report.per_span == PLAIN.evaluate(PAIRS).per_span and report.f1 > 0.9


@pytest.mark.parametrize("kind", KINDS)
def test_texts_with_spans(kind):
    documents = DOCUMENTS
    columns = {
        "text": [None, *(x.text for x in documents)],
        "entities": [None, *([span._asdict() for span in x.entities] for x in documents)],
    }
    check_same(Tagger.train(KINDS[kind](columns)), Tagger.train(documents))
    assert PLAIN.evaluate(KINDS[kind](columns)).per_span == PLAIN.evaluate(documents).per_span


@pytest.mark.parametrize("lists", [datasets.Sequence, datasets.List])
def test_spans_with_class_numbers(lists):
    documents, types = DOCUMENTS, ["PER", "LOC"]
    spans = [[(*y[:2], types.index(y.label)) for y in x.entities] for x in documents]
    number, names = datasets.Value("int32"), ["start", "end", "label"]
    fields = {"start": number, "end": number, "label": datasets.ClassLabel(names=types)}
    if lists is datasets.List:
        spans = [[dict(zip(names, x, strict=True)) for x in own] for own in spans]
    else:
        spans = [{name: [x[n] for x in own] for n, name in enumerate(names)} for own in spans]
    features = datasets.Features(text=datasets.Value("string"), spans=lists(fields))
    given = datasets.Dataset.from_dict(
        {"text": [x.text for x in documents], "spans": spans}, features
    )
    check_same(Tagger.train(given), Tagger.train(documents))


@pytest.mark.parametrize("lists", [datasets.Sequence, datasets.List, datasets.LargeList])
def test_a_class_label_names_the_numbers(lists):
    given = dataset(lists)
    for corpus in (
        given,
        given.with_format("numpy"),
        given.to_iterable_dataset(),
        given.data.table,
    ):
        check_same(Tagger.train(corpus))
        assert PLAIN.evaluate(corpus).per_span == PLAIN.evaluate(PAIRS).per_span
    check_same(Tagger.train([given.select(range(9)), *PAIRS[9:]]))
    assert PLAIN.mistakes(given) == [] and len(Tagger.audit(given)) == len(Tagger.audit(PAIRS))


def test_images_are_not_read():
    images = [
        {"bytes": b"\xff" * 2**21 if n == 0 else None, "path": None} for n in range(len(WORDS))
    ]
    given = dataset().add_column("page", images).cast_column("page", datasets.Image())
    check_same(Tagger.train(given))


def test_labels_overrule_a_class_label():
    renamed = [name.replace("PER", "WHO") for name in NAMES]
    assert set(Tagger.train(dataset(), labels=renamed).tagset) == set(renamed)


def test_one_of_several_columns_of_tags():
    given = dataset(pos_tags=CASES)
    check_same(Tagger.train(given))
    assert PLAIN.evaluate(given).per_span == PLAIN.evaluate(PAIRS).per_span
    cases = Tagger.train(given, layers="pos_tags")
    assert set(cases.tagset) == {"lower", "upper"} and cases.evaluate(given).word_accuracy == 1
    both = Tagger.train(given, layers=["pos_tags", "ner_tags"]).evaluate(given).layers
    assert both["pos_tags"].word_accuracy == 1 and both["ner_tags"].f1 > 0.9
    assert {*Tagger.train(given, layers="pos_tags", labels=["a", "b"]).tagset} == {"a", "b"}
    with pytest.raises(CorpusError, match="no column named 'chunks'|several columns"):
        Tagger.train(given, layers="chunks")
    with pytest.raises(CorpusError, match=r"\(chunk_tags, pos_tags\); name one with `layers=`"):
        Tagger.train(given.rename_column("ner_tags", "chunk_tags"))


def test_english_is_scored_on_the_entities():
    given = dataset(pos_tags=CASES)
    english = Tagger.pretrained("en")
    assert english.evaluate(given).per_span == english.evaluate(PAIRS).per_span
    with_upos = given.rename_column("pos_tags", "upos")
    assert (
        english.evaluate(with_upos, types="LOC").per_span
        == english.evaluate(PAIRS, types="LOC").per_span
    )


@pytest.mark.parametrize("layout", ["lists", "a word a row"])
@pytest.mark.parametrize("missing", [-100, None])
def test_a_word_may_have_no_class(layout, missing):
    numbers = [[missing, *own[1:]] if n % 5 == 0 else own for n, own in enumerate(NUMBERS)]
    tags = [[None if x == missing else NAMES[x] for x in own] for own in numbers]
    wanted = Tagger.train(map(Sentence, WORDS, tags))
    check_same(Tagger.train(pa.table(LAYOUTS[layout](numbers)).to_pandas(), labels=NAMES), wanted)
    check_same(Tagger.train(dataset(numbers=numbers)), wanted)


def test_a_dataset_dict_has_train_and_dev():
    given = dataset()
    train, dev, other = (given.select(range(*x)) for x in [(25,), (25, 35), (35, 41)])
    splits = datasets.DatasetDict(test=other, validation=dev, train=train)
    check_same(Tagger.train(splits), Tagger.train(PAIRS[:25], dev=PAIRS[25:35]))
    check_same(Tagger.train(splits, dev=other), Tagger.train(PAIRS[:25], dev=PAIRS[35:]))
    assert "dev_copies" in Tagger.train(splits).describe()["corpus"]
    check_same(Tagger.train(datasets.DatasetDict(all=given)))
    with pytest.raises(ValueError, match="has the splits test, validation, train; pass one"):
        PLAIN.evaluate(splits)
    with pytest.raises(ValueError, match="has the splits a, b; pass one"):
        Tagger.train(datasets.DatasetDict(a=train, b=dev))


def test_labels_for_files_sentences_and_pairs(write):
    records = [{"tokens": x, "tags": y} for x, y in zip(WORDS, NUMBERS, strict=True)]
    path = write("a.jsonl", "\n".join(map(json.dumps, records)))
    sentences = [Sentence(x["tokens"], map(str, x["tags"])) for x in records]
    pairs = [list(zip(x["tokens"], np.array(x["tags"]), strict=True)) for x in records]
    for corpus in (path, [path], sentences, pairs, PAIRS):
        check_same(Tagger.train(corpus, labels=NAMES))
        assert PLAIN.evaluate(corpus, labels=NAMES).per_span == PLAIN.evaluate(PAIRS).per_span
    assert sentences[0].tags == list(map(str, NUMBERS[0]))
    wanted = Tagger.train(PAIRS[:25], dev=PAIRS[25:])
    check_same(Tagger.train(pairs[:25], dev=pairs[25:], labels=iter(NAMES)), wanted)


@pytest.mark.filterwarnings("ignore:the tags of tags are numbers")
def test_labels_that_are_also_numbers_are_used_once(write):
    path = write("a.jsonl", json.dumps({"tokens": ["a", "b"], "tags": [0, 1]}))
    assert Tagger.train(path, labels=["1", "2"]).predict([["a", "b"]]) == [["1", "2"]]


def test_errors_name_the_row():
    table = pa.table({"tokens": [["a"], None, ["b", "c"]], "tags": [[0], None, [7]]})
    with pytest.raises(CorpusError, match="the Table, row 3: a sentence of 2 words"):
        Tagger.train(table)
    table = table.set_column(1, "tags", [[[0], None, [7, 0]]])
    with pytest.raises(CorpusError, match="the Table, row 3: `labels=` names the classes 0 to 1"):
        Tagger.train(table, labels=["A", "B"])
    with pytest.raises(CorpusError, match="the DataFrame, row 2: the word is empty"):
        Tagger.train(pd.DataFrame({"word": ["a", None], "tag": ["A", "B"]}))
    with pytest.raises(CorpusError, match="the text is raw"):
        Tagger.train(pd.DataFrame({"text": ["No tags here.", "Nor here."]}))
    with pytest.raises(TypeError, match="LazyFrame; collect it"):
        Tagger.train(pl.LazyFrame({"tokens": WORDS, "tags": TAGS}))


def test_labels_may_map_names_and_numbers_either_way():
    table, pairs = pa.table({"tokens": WORDS, "tags": NUMBERS}), list(enumerate(NAMES))[::-1]
    for labels in (dict(pairs), {str(n): x for n, x in pairs}, {x: n for n, x in pairs}, CLASSES):
        check_same(Tagger.train(table, labels=labels))
    with pytest.raises(TypeError, match="a set has no order"):
        Tagger.train(table, labels=set(NAMES))
    with pytest.raises(ValueError, match="number the names from 0"):
        Tagger.train(table, labels={x: n + 1 for n, x in pairs})


def test_a_pandas_index_may_mark_the_sentences():
    by_word = pd.DataFrame(LAYOUTS["a word a row"](TAGS)).set_index("sentence_id")
    grouped = by_word.set_axis(["Word", "Tag"], axis=1).groupby("sentence_id").agg(list)
    lists = pd.DataFrame({"tokens": WORDS, "tags": TAGS}, index=range(len(WORDS), 0, -1))
    for frame in (by_word, grouped, lists.explode(["tokens", "tags"])):
        check_same(Tagger.train(frame))
        assert PLAIN.evaluate(frame).n_sentences == len(WORDS)


def test_the_rows_of_a_dataset_are_a_corpus():
    rows = list(datasets.Dataset.from_dict({"tokens": WORDS, "case": CASES, "ner_tags": NUMBERS}))
    assert Tagger.train(rows, labels=NAMES).predict(WORDS) == PLAIN.predict(WORDS)
    assert PLAIN.evaluate(rows, labels=NAMES).per_span == PLAIN.evaluate(PAIRS).per_span


@pytest.mark.filterwarnings("ignore:Texts left out")
def test_spans_are_found_after_many_nulls():
    spans = [None] * 1500 + [[(0, 3, "PER")]] * 2
    report = PLAIN.evaluate(pd.DataFrame({"text": "Bob left Oslo", "entities": spans}))
    assert report.per_span == PLAIN.evaluate([Document("Bob left Oslo", spans[-1])] * 2).per_span


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("kind", ["pandas", "dataset"])
def test_a_table_is_written_and_tagged(kind, layout, tmp_path):
    table = KINDS[kind](LAYOUTS[layout](TAGS))
    write_corpus(table, tmp_path / "a.jsonl")
    written = [(x.words, x.tags) for x in read_corpus(tmp_path / "a.jsonl")]
    assert written == list(zip(WORDS, TAGS, strict=True))
    assert [x.tags for x in PLAIN.tag_corpus(table)] == PLAIN.predict(WORDS)
    assert PLAIN.suggest([*WORDS[:3], ["New"]], exclude=table) == [["New"]]


@pytest.mark.parametrize("kind", ["pandas", "polars", "table", "dataset"])
def test_a_table_of_raw_texts(kind, tmp_path):
    texts = [x.text for x in DOCUMENTS]
    columns = {"text": [*texts, None], "label": list(range(len(texts) + 1))}
    table, induced = KINDS[kind](columns), Tagger.induce(texts, 3).to_bytes()
    for untagged in (table, [table], table["text"]):
        assert Tagger.induce(untagged, 3).to_bytes() == induced
    assert PLAIN.suggest(table["text"], 3) == PLAIN.suggest(texts, 3)
    tagged = [x.tags for x in PLAIN.tag_corpus(map(Document, texts))]
    assert [x.tags for x in PLAIN.tag_corpus(table) if x.words] == tagged
    write_corpus(table, tmp_path / "a.jsonl")
    first = (tmp_path / "a.jsonl").read_text("utf-8").splitlines()[0]
    assert json.loads(first) == {"text": texts[0], "label": 0}


@pytest.mark.filterwarnings("ignore:the encoder was pretrained")
def test_pretraining_reads_a_table():
    pytest.importorskip("torch")
    small = {"width": 32, "depth": 1, "epochs": 1}
    encoders = (Tagger.pretrain(x, **small) for x in (PAIRS, pd.DataFrame(LAYOUTS["lists"](TAGS))))
    check_same(*(Tagger.train(PAIRS, encoder=x) for x in encoders))


def test_an_index_that_repeats_adds_nothing_to_texts(tmp_path):
    write_corpus(pd.DataFrame({"text": ["Hi", "Bob"]}, index=[0, 0]), tmp_path / "a.jsonl")
    assert (tmp_path / "a.jsonl").read_text() == '{"text": "Hi"}\n{"text": "Bob"}\n'
