"""The included model's lemmas for irregular forms, in sentences that it was not trained on."""

import json
import re
from pathlib import Path

import pytest

from chaintag import Tagger

CASES = Path(__file__).parent / "cases"
MARKED = re.compile(r"\[(.+?)/(.+?)/(.+?)\]")
PARTS = (CASES / "english_lemmas.txt").read_text("utf-8").split("\n## ")[1:]
KINDS = {name: lines for name, *lines in map(str.splitlines, PARTS)}
RECORDS = map(json.loads, (CASES / "text.jsonl").read_text("utf-8").splitlines())


@pytest.fixture(scope="module")
def english():
    return Tagger.pretrained("en", ["upos", "xpos", "lemma"])


def answers(tagger, line):
    """For each marked word: itself, its lemma and tag, and those that were found."""
    document = tagger.annotate(MARKED.sub(r"\1", line))
    columns = zip(document.column("lemma"), document.column("xpos"), strict=True)
    found = dict(zip(document.offsets[:, 0].tolist(), columns, strict=True))
    for match in MARKED.finditer(line):
        start = len(MARKED.sub(r"\1", line[: match.start()]))
        yield match[1], (match[2], match[3]), found.get(start, (None, None))


@pytest.mark.parametrize("kind", KINDS)
def test_most_forms_of_each_kind(english, kind):
    found = [x for line in KINDS[kind] for x in answers(english, line)]
    wrong = [(word, own) for word, gold, own in found if own[0] != gold[0]]
    assert len(wrong) <= len(found) / 5, wrong


@pytest.mark.parametrize("case", [x for x in RECORDS if "has_lemma" in x], ids=lambda x: x["text"])
def test_reported_lemmas(english, case):
    assert case["has_lemma"] in english.annotate(case["text"]).column("lemma")
