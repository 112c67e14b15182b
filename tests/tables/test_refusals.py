"""A table iterates over its column names, which are no texts."""

import pytest

from chaintag import Sentence, Tagger, write_corpus

ENGLISH = Tagger.pretrained("en", "ner")
TEXTS = ["Ann Lee lives in Oslo.", "No names."]
COLUMNS = {"text": TEXTS, "London": [1, 2]}


class Frame:
    """As pandas and Polars make them."""

    columns = property(lambda self: list(COLUMNS))

    def __iter__(self):
        return iter(COLUMNS)


def real(module, make):
    return lambda: make(pytest.importorskip(module))


TABLES = {
    "dict": lambda: COLUMNS,
    "frame": Frame,
    "pandas": real("pandas", lambda x: x.DataFrame(COLUMNS)),
    "polars": real("polars", lambda x: x.DataFrame(COLUMNS)),
    "arrow": real("pyarrow", lambda x: x.table(COLUMNS)),
    "datasets": real("datasets", lambda x: x.Dataset(TABLES["arrow"](), fingerprint="toy")),
}


@pytest.mark.parametrize("library", TABLES)
def test_a_table_is_refused_at_once(library):
    table = TABLES[library]()
    for name in ("extract_many", "annotate_many", "suggest", "predict", "tag_sents", "chain"):
        with pytest.raises(TypeError, match="pass one of its columns"):
            getattr(ENGLISH, name)(table)
    for name in ("tag", "marginals", "entities", "sample"):
        with pytest.raises(TypeError, match="must be a list of words"):
            getattr(ENGLISH, name)(table)


@pytest.mark.parametrize("library", [x for x in TABLES if x != "frame"])
def test_a_column_of_strings_is_texts(library):
    column = TABLES[library]()["text"]
    assert list(ENGLISH.extract_many(column)) == list(map(ENGLISH.extract, TEXTS))
    assert sorted(ENGLISH.suggest(column)) == TEXTS


def test_column_names_are_neither_paths_nor_untagged_text():
    def tag(corpus):
        return list(ENGLISH.tag_corpus(corpus))

    for call in (Tagger.train, Tagger.audit, Tagger.induce, ENGLISH.evaluate, tag):
        with pytest.raises((TypeError, ModuleNotFoundError), match="list of its rows|narwhals"):
            call(Frame())


def test_column_names_are_neither_names_nor_a_corpus_to_write(tmp_path):
    for gazetteers in ({"LOC": Frame()}, Frame()):
        with pytest.raises(TypeError, match="Frame"):
            Tagger.train([[("Oslo", "B-LOC")]], gazetteers=gazetteers)
    with pytest.raises((TypeError, ModuleNotFoundError), match="list of its rows|narwhals"):
        write_corpus(Frame(), tmp_path / "a.jsonl")


@pytest.mark.parametrize("bad", [None, float("nan"), {"text": "Hi"}])
def test_a_bad_item_is_named_by_its_index(bad):
    for method in (ENGLISH.extract_many, ENGLISH.annotate_many):
        with pytest.raises(TypeError, match="item 2 of the texts"):
            list(method([*TEXTS, bad]))
    with pytest.raises(TypeError, match="sentence 2 must be a list of words"):
        ENGLISH.predict([["Hi"], Sentence(["Hi"]), bad])


def test_a_bad_item_of_a_pool_is_named_by_its_index():
    with pytest.raises(TypeError, match="item 2 of the pool"):
        ENGLISH.suggest([*TEXTS, None])
