"""Models from format 1 get what fine-tuning needs, also if they were saved again without it."""

import io
from pathlib import Path

import pytest
import toy
from numpy.testing import assert_array_equal

from chaintag import Tagger, storage
from chaintag.storage import Record, migration, modelfile

SAVED = Path(__file__).parent.parent / "saved"
WORDS = ["They", "see", "a", "garden", "slowly", "!"]


def saved_again(name):
    """As release 0.2.0 wrote it: in the current format, with no counts and no accumulators."""
    with (SAVED / f"{name}.chaintag").open("rb") as file:
        fields = migration.unpack_version1(file, file.read(modelfile._START.size))
    storage.write(copy := io.BytesIO(), migration.from_version1(Record(fields)))
    return Tagger.from_bytes(copy.getvalue())


def test_both_files_give_one_model():
    first, again = Tagger.load(SAVED / "v1-crf.chaintag"), saved_again("v1-crf")
    assert again.to_bytes() == first.to_bytes()
    assert Tagger.from_bytes(first.to_bytes()).to_bytes() == first.to_bytes()
    assert not any(first.commonest_words().values())


def test_fine_tuning_twice_keeps_the_ambiguity_classes_that_the_weights_are_for():
    base = tagger = saved_again("v1-crf")
    for seed in range(2):
        corpus = base.tag_sents(toy.words_of(toy.parts_of_speech(20, seed=seed)))
        tagger = Tagger.from_bytes(Tagger.train(corpus, base=tagger).to_bytes())
    classes = base._first._own.classes
    assert_array_equal(tagger._first._own.classes[: len(classes)], classes)
    assert tagger.tag(WORDS) == base.tag(WORDS)


def test_an_hmm_without_counts_cannot_be_fine_tuned():
    base = saved_again("v1-hmm")
    with pytest.raises(ValueError, match="no counts"):
        Tagger.train([base.tag(WORDS)], base=base)
