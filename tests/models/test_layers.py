"""Several layers in one model, and the columns that each reads and writes."""

import json
import pickle

import pytest
import toy
from numpy.testing import assert_allclose, assert_array_equal

from chaintag import CorpusError, Sentence, Tagger, read_corpus, score_tags, write_corpus
from chaintag.formats.conllu import COLUMNS

LAYERS = ["upos", "xpos", "feats"]
TRAIN, TEST = toy.treebank(toy.parts_of_speech()), toy.treebank(toy.parts_of_speech(30, seed=1))


@pytest.fixture(scope="module")
def treebank(tmp_path_factory):
    path = tmp_path_factory.mktemp("layers") / "train.conllu"
    path.write_text(TRAIN, encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def several(train, treebank):
    return train(treebank, layers=LAYERS)


@pytest.fixture(scope="module")
def xpos(treebank):
    return Tagger.train(read_corpus(treebank, column="xpos"))


def emptied(text, *names):
    rows = [line.split("\t") for line in text.split("\n")]
    return "\n".join(
        "\t".join("_" if name in names else x for name, x in zip(COLUMNS, row, strict=False))
        for row in rows
    )


def tagged(tagger, path, output=None, *, column=None, confidence=False):
    sentences = tagger.tag_corpus(read_corpus(path, column=column), confidence=confidence)
    write_corpus(sentences, output or path)
    return (output or path).read_text(encoding="utf-8")


def test_every_layer_is_scored_on_every_word(several, write):
    path = write("test.conllu", TEST)
    report = several.evaluate(path)
    assert several.layers == list(report.layers) == LAYERS
    assert report.per_tag == report.layers["upos"].per_tag
    for own in report.layers.values():
        assert own.n_words == sum(map(len, read_corpus(path))) and own.word_accuracy > 0.95
    assert report.layers["feats"].per_tag["_"].gold > 50
    assert list(json.loads(json.dumps(report.to_dict()))["layers"]) == LAYERS
    assert several.evaluate(read_corpus(path)) == report
    assert several.evaluate(read_corpus(path, column="xpos")) == report


def test_layers_load_in_any_choice_and_order(several, tmp_path):
    several.save(tmp_path / "model")
    tokens = several.annotate("They can't fish the garden.")[0]
    words = [token.text for token in tokens]
    for layers in (["feats", "upos"], "XPOS", LAYERS):
        loaded = pickle.loads(pickle.dumps(Tagger.load(tmp_path / "model", layers)))
        assert loaded.layers == (["xpos"] if layers == "XPOS" else layers)
        assert loaded.predict([words]) == [[token.columns[loaded.layers[0]] for token in tokens]]
    assert_array_equal(loaded.marginals(words), several.marginals(words))
    with pytest.raises(ValueError, match="model: no layer is named 'ner', only upos, xpos, feats"):
        Tagger.load(tmp_path / "model", ["ner"])


def test_a_token_has_every_layer_and_still_five_fields(several):
    token = pickle.loads(pickle.dumps(several.annotate("They walk.")[0][0]))
    assert token.columns == {"upos": "PRON", "xpos": "pron", "feats": "Number=Plur|PronType=Prs"}
    assert token._replace(start=1).columns == token.columns
    assert tuple(token) == ("They", 0, 4, "PRON", token.confidence)


@pytest.mark.parametrize("name", ["crf", "hmm"])
def test_a_layer_is_the_same_alone_and_among_others(treebank, name):
    together = Tagger.train(treebank, layers=LAYERS, kind=name, threads=2).to_bytes()
    alone = Tagger.train(treebank, layers=["feats"], kind=name, threads=1)
    words = ["They", "zork", "the", "can"]
    assert_allclose(Tagger.from_bytes(together, "feats").marginals(words), alone.marginals(words))


def test_tagging_fills_each_layers_column(several, write):
    path = write("test.conllu", emptied(TEST, *LAYERS))
    found = tagged(several, path)
    assert emptied(found, *LAYERS) == emptied(TEST, *LAYERS)
    gold = write("gold.conllu", TEST)
    for name, report in several.evaluate(gold).layers.items():
        scored = score_tags(read_corpus(gold, column=name), read_corpus(path, column=name))
        assert scored.per_tag == report.per_tag
    line = tagged(several, path, confidence=True).splitlines()[1]
    assert [x.partition("=")[0] for x in line.split("\t")[-1].split("|")] == [
        *("Confidence", "XposConfidence", "FeatsConfidence")
    ]


@pytest.mark.parametrize("name", ["out.conllu", "out.csv", "out.jsonl"])
def test_layers_keep_their_names_in_other_formats(several, write, tmp_path, name):
    sentences = list(several.tag_corpus([Sentence(["They", "walk", "."])]))
    assert list(sentences[0].columns) == LAYERS and sentences[0].tags == ["PRON", "VERB", "PUNCT"]
    write_corpus(sentences, tmp_path / name)
    assert [next(read_corpus(tmp_path / name)).columns[x] for x in LAYERS] == [
        sentences[0].columns[x] for x in LAYERS
    ]
    assert {x.word_accuracy for x in several.evaluate(tmp_path / name).layers.values()} == {1}
    with pytest.raises(CorpusError, match="no place for more than one"):
        write_corpus(sentences, tmp_path / "out.slash")


def test_an_xpos_model_reads_and_writes_xpos_and_nothing_else(xpos, write, tmp_path):
    path = write("test.conllu", TEST)
    assert xpos.layers == ["xpos"]
    assert xpos.evaluate(read_corpus(path)) == xpos.evaluate(path)
    assert xpos.evaluate(path).word_accuracy == 1
    assert tagged(xpos, write("test.conllu", emptied(TEST, "xpos"))) == TEST
    for sentences in ([Sentence(["We", "walk"])], read_corpus(write("a.pairs", "We X walk X"))):
        write_corpus(xpos.tag_corpus(sentences), tmp_path / "new.conllu")
        columns = next(read_corpus(tmp_path / "new.conllu")).columns
        assert (columns["upos"], columns["xpos"]) == ([None, None], ["pron", "verb"])


def test_tagging_leaves_the_given_sentence_alone(xpos, write):
    sentence = next(read_corpus(write("test.conllu", emptied(TEST, "xpos"))))
    copy = next(xpos.tag_corpus([sentence]))
    copy.columns["upos"][0] = "changed"
    assert copy.tags == copy.columns["xpos"] == [tag.lower() for tag in sentence.tags]
    assert set(sentence.columns["xpos"]) == {None}


def test_two_taggers_in_turn_fill_two_columns(xpos, treebank, write):
    path = write("test.conllu", emptied(TEST, "upos", "xpos"))
    write_corpus(Tagger.train(treebank).tag_corpus(xpos.tag_corpus(read_corpus(path))), path)
    assert path.read_text(encoding="utf-8") == TEST


def test_a_chosen_column_overrides_the_layers_own(xpos, write):
    path = write("test.conllu", TEST)
    tagged(xpos, path, column="lemma")
    assert all(x.columns["lemma"] == x.columns["xpos"] for x in read_corpus(path))
    path = write("test.conllu", emptied(path.read_text(encoding="utf-8"), "xpos"))
    assert xpos.evaluate(read_corpus(path, column="lemma")).word_accuracy == 1


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("a.conll", "We noun\nwalk verb\n\n", "We pron\nwalk verb\n\n"),
        ("a.conll", "We _\nwalk _\n\n", "We pron\nwalk verb\n\n"),
        ("a.conll", "We B-PER\nwalk O\n\n", "We B-PER pron\nwalk O verb\n\n"),
        ("a.conll", "We O\nwalk O\n\n", "We O pron\nwalk O verb\n\n"),
        ("a.csv", "word,XPOS\nWe,A\nwalk,B\n\n", "word,XPOS\nWe,pron\nwalk,verb\n\n"),
        ("a.csv", "word,upos\nWe,A\nwalk,B\n\n", "word,upos,xpos\nWe,A,pron\nwalk,B,verb\n\n"),
        ("a.csv", "word,stars\nWe,\nwalk,\n\n", "word,stars,xpos\nWe,,pron\nwalk,,verb\n\n"),
        ("a.csv", "word,pos,ner\nWe,A,O\n\n", "word,pos,ner,xpos\nWe,A,O,pron\n\n"),
        ("a.csv", "word\nWe\nwalk\n\n", "word,tag\nWe,pron\nwalk,verb\n\n"),
        (
            "a.conllup",
            "# global.columns = FORM NER\nWe\tO\n\n",
            "# global.columns = FORM NER xpos\nWe\tO\tpron\n\n",
        ),
        (
            "a.jsonl",
            '{"tokens": ["We"], "heads": [0]}\n',
            '{"tokens": ["We"], "heads": [0], "xpos": ["pron"]}\n',
        ),
        (
            "a.jsonl",
            '{"tokens": ["We"], "tags": "news"}\n',
            '{"tokens": ["We"], "tags": "news", "tags_2": ["pron"]}\n',
        ),
    ],
)
def test_only_the_layers_own_column_or_an_empty_one_is_replaced(xpos, write, name, before, after):
    assert tagged(xpos, write(name, before)) == after


def test_a_column_that_only_starts_empty_is_not_overwritten(xpos, write):
    content = "We _\nwalk _\n\n" * 9000 + "Ada B-PER\n"
    with pytest.raises(CorpusError, match="column 2 starts empty"):
        tagged(xpos, path := write("a.conll", content))
    assert path.read_text() == content


def test_unnamed_tags_take_upos_only_if_they_are_of_its_kind(write):
    path = write("test.conllu", TEST)
    assert tagged(Tagger.train(toy.parts_of_speech()), path) == TEST
    found = tagged(Tagger.train(toy.entities()), path)
    assert emptied(found, "misc") == TEST and "\ttag=O\n" in found


def in_misc(corpus, outside):
    def note(tag):
        return "SpaceAfter=No" + ("" if tag == "O" and not outside else f"|NER={tag}")

    return "".join(
        "".join(f"{n}\t{w}\t_\tX\t_\t_\t_\t_\t_\t{note(t)}\n" for n, (w, t) in enumerate(x, 1))
        + "\n"
        for x in corpus
    )


@pytest.mark.parametrize("outside", [True, False])
def test_a_layer_in_misc(train, write, outside):
    corpus = [*toy.entities(), *[[("left", "O"), (".", "O")]] * 20]
    tagger = train(write("train.conllu", in_misc(corpus, outside)), layers=["ner"])
    assert (tagger.layers, tagger.scheme) == (["NER"], "IOB2") and "_" not in tagger.tagset
    test = [*toy.entities(20, 1), corpus[-1]]
    gold = write("test.conllu", in_misc(test, outside))
    report = tagger.evaluate(gold)
    assert report.n_words == sum(map(len, test)) and report.f1 > 0.9
    blank = write("blank.conllu", in_misc([[(w, "O") for w, _ in x] for x in test], False))
    words = toy.words_of(test)
    predicted = [list(zip(*x, strict=True)) for x in zip(words, tagger.predict(words), strict=True)]
    assert tagged(tagger, blank) == in_misc(predicted, outside)
    assert score_tags(*(read_corpus(x, column="NER") for x in (gold, blank))).f1 == report.f1


def test_no_value_is_a_tag_in_feats_wherever_it_is_stored(treebank, write, tmp_path):
    expected = Tagger.train(treebank, layers="feats", kind="hmm")
    assert "_" in expected.tagset
    rows = [list(x) for x in read_corpus(treebank, column="feats")]
    for name, header, joint, none in [("a", "", "\t", "_"), ("a.csv", "word,morph\n", ",", "")]:
        blocks = ("".join(f"{w}{joint}{none if t == '_' else t}\n" for w, t in x) for x in rows)
        path = write(name, header + "\n".join(blocks))
        assert_allclose(
            Tagger.train(path, kind="hmm").marginals(["the"]), expected.marginals(["the"])
        )
        assert expected.evaluate(path) == expected.evaluate(treebank)


def test_a_sentence_without_any_tags_says_nothing_of_feats(write):
    path = write("train.conllu", TEST + emptied(TRAIN, *LAYERS))
    assert Tagger.train(path, layers="feats").evaluate(path).n_sentences == 30


def test_a_position_is_remembered_only_if_it_was_chosen(write):
    rows = toy.parts_of_speech()
    path = write("a", "\n".join("".join(f"{w} {t} X-{t}\n" for w, t in x) for x in rows))
    assert Tagger.train(path).layers == ["tag"]
    second = Tagger.train(read_corpus(path, column=2))
    assert second.layers == ["2"] and second.evaluate(path).word_accuracy > 0.99
    both = Tagger.train(path, layers=["3", "2"])
    assert min(x.word_accuracy for x in both.evaluate(path).layers.values()) > 0.99


def test_layers_from_sentences_in_memory(train):
    corpus = [
        Sentence(words, columns={"pos": tags, "long": [str(len(x) > 3) for x in words]})
        for words, tags in map(lambda x: zip(*x, strict=True), toy.parts_of_speech())  # noqa: C417
    ]
    tagger = train(corpus, layers=["pos", "long"], dev=corpus[:30])
    assert min(x.word_accuracy for x in tagger.evaluate(corpus).layers.values()) > 0.95
    assert train(toy.entities(20), layers="ner").layers == ["ner"]


@pytest.mark.parametrize(
    ("layers", "message"),
    [
        (["upos", "xpso"], "no tagged words for xpso.*lemma, upos, xpos"),
        (["lemma"], "no tagged words for lemma"),
        (["pos"], "no column named 'pos', only lemma, upos"),
        (["upos", "UPOS"], "names that differ"),
        ([], "at least one"),
        ([4], "list of strings"),
    ],
)
def test_bad_layers_name_their_cause(treebank, layers, message):
    with pytest.raises((TypeError, ValueError), match=message):
        Tagger.train(treebank, layers=layers)


def test_a_name_is_never_given_to_a_column_that_it_may_not_mean(treebank, write):
    path = write("a.conll", "a D B-X\nb N O\n")
    for layers in ("pos", "-2", "7"):
        with pytest.raises(CorpusError, match=f"no column named '{layers}', only 2, 3"):
            Tagger.train(path, layers=layers)
    named = Tagger.train(read_corpus(path, column=2), layers="pos")
    assert (named.layers, named.tagset) == (["pos"], ["D", "N"])
    with pytest.raises(CorpusError, match="chooses 'xpos', but `layers=` names other"):
        Tagger.train(read_corpus(treebank, column="xpos"), layers="upos")


def test_an_input_column_must_be_there_and_not_be_the_answer(treebank, write):
    with pytest.raises(ValueError, match="has 'xpos', which is to be predicted"):
        Tagger.train(treebank, layers=["upos", "xpos"], features="XPOS")
    tagger = Tagger.train(write("a.conllu", in_misc(toy.entities(), False)), features="NER")
    with pytest.raises(CorpusError, match="line 2 has no column named 'NER'"):
        list(tagger.tag_corpus(treebank))


def test_spans_never_go_under_upos(write):
    found = tagged(Tagger.train(toy.entities()), write("a.conllu", emptied(TEST, "upos")))
    assert emptied(found, "misc") == emptied(TEST, "upos") and "\ttag=O\n" in found


def test_a_corpus_that_lacks_a_layer_is_refused(several, write):
    with pytest.raises(ValueError, match="no tagged words to compare feats"):
        several.evaluate(write("test.conllu", emptied(TEST, "feats")))
    with pytest.raises(CorpusError, match="no column named 'xpos'"):
        several.evaluate(toy.parts_of_speech(3))
