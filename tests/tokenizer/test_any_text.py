"""The quick form of `scripts/fuzz.py text`, and input that is long in one way or another."""

import random

import fuzzing
import pytest

from chaintag import Tagger
from chaintag.tokenizer import engine


def test_any_text_gives_sound_tokens_and_entities():
    generator = random.Random(0)
    bytes_ = [*b"  \n.,ab'-&<>", *range(128, 256)]
    for _ in range(400):
        assert fuzzing.read_text(generator.choices(bytes_, k=generator.randint(0, 25)))


@pytest.mark.parametrize("run", ["<a b=", "<!--", "<b>", "&amp;", "a.", "a!B ", "[1", "`a", "ﬁ"])
def test_long_runs_lose_no_character(run):
    text = run * 20_000
    for tagger in fuzzing.text_taggers()[:2]:
        found = "".join(text[a:b] for spans in tagger.split(text) for a, b in spans)
        assert found.replace(" ", "") == text.replace(" ", "")


def test_a_long_text_is_split_in_pieces_as_it_is_whole(monkeypatch):
    generator = random.Random(1)
    text = fuzzing.text_of(generator.choices([*b"  \n\r", *range(128, 255)], k=20_000))
    for tagger in fuzzing.text_taggers():
        monkeypatch.setattr(engine, "_PIECE", 10**9)
        whole = tagger.annotate(text)
        monkeypatch.setattr(engine, "_PIECE", 50)
        assert tagger.annotate(text) == whole
        assert tagger.split(text, threads=3) == [[x[1:3] for x in own] for own in whole]


def test_a_full_cache_changes_no_answer():
    english = Tagger.from_bytes(Tagger.pretrained("en", ["feats", "lemma"]).to_bytes())
    text = "Zorks can't blorf, said Dr. Quux."
    expected = Tagger.pretrained("en", ["feats", "lemma"]).annotate(text)
    english.annotate(". ".join(f"w{n}" for n in range(12_000)))
    english.split(" ".join(map(str, range(210_000))))
    assert english.annotate(text) == english.annotate(text) == expected
