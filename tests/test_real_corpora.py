"""Against the corpora under CHAINTAG_DATA. Long training runs are in benchmarks/."""

import re

import pytest

from chaintag import CorpusError, Tagger, read_corpus, score_tags, write_corpus
from chaintag.inference.decoding import DECODERS

COUNTS = re.compile(r"^  (\S+): .* ([\d,]+) sentences, ([\d,]+) tokens, (\d+) tags", re.MULTILINE)


def test_every_corpus_has_the_counts_that_its_source_gives(data):
    checked = 0
    for source in data.rglob("SOURCE.txt"):
        for name, *counts in COUNTS.findall(source.read_text(encoding="utf-8")):
            tags = [sentence.tags for sentence in read_corpus(source.with_name(name))]
            found = [len(tags), sum(map(len, tags)), len(set().union(*tags))]
            assert found == [int(count.replace(",", "")) for count in counts], name
            checked += 1
    assert checked >= 26


def test_conllu_round_trips_byte_for_byte(data, tmp_path):
    paths = list(data.rglob("*.conllu"))
    assert paths
    for path in paths:
        write_corpus(read_corpus(path), tmp_path / "copy.conllu")
        assert (tmp_path / "copy.conllu").read_bytes() == path.read_bytes(), path.name


def test_latin_1_needs_its_name(data):
    path = data / "conll2002/esp.testb.latin1"
    assert list(read_corpus(path, encoding="latin-1")) == list(read_corpus(path.with_suffix("")))
    with pytest.raises(CorpusError, match="`encoding=`"):
        list(read_corpus(path))


def test_conllevals_own_sample(data):
    gold, found = (list(read_corpus(data / "conlleval/output.txt", column=n)) for n in (3, 4))
    report = score_tags(gold, found)
    rates = (report.precision, report.recall, report.f1, score_tags(gold, found, strict=True).f1)
    assert [round(100 * rate, 2) for rate in rates] == [68.83, 80.83, 74.35, 70.46]


def test_the_hmm_on_brown(data):
    reports = Tagger.train(data / "brown/bc.train", kind="hmm").compare(
        data / "brown/bc.test", DECODERS
    )
    least = {"gibbs-sample": (0.9438, 0.5097), "naive": (0.94, 0)}
    for decoder, report in reports.items():
        words, sentences = least.get(decoder, (0.964, 0.625))
        assert report.word_accuracy > words and report.sentence_accuracy > sentences, decoder


@pytest.mark.parametrize(("name", "least"), [("hmm", 0.926), ("crf", 0.958)])
def test_ewt(data, name, least):
    tagger = Tagger.train(data / "ewt/en_ewt-ud-train.conllu", kind=name)
    assert tagger.evaluate(data / "ewt/en_ewt-ud-test.conllu").word_accuracy >= least
