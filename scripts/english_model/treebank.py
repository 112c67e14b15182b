"""The treebank without anybody's contact details, and with signs that it lacks."""

import random
import re
from pathlib import Path

from chaintag import Sentence, read_corpus

from .privacy import NOT_LISTED, without_contact_details

LAYERS = ["upos", "xpos", "feats", "lemma"]
PICTURES = [*range(0x1F300, 0x1F650), *range(0x1F910, 0x1F9C0), *range(0x2600, 0x2768)]
FELLOWS = {
    ('"', "``"): "«„‹",
    ('"', "''"): "»»›",
    ("2", "CD"): "½¼¾⅓",
    ("$", "$"): "€£¥₹₩",
    ("-", "NFP"): "••◦▪",
}
EMOJI_TAGS = {"upos": "SYM", "xpos": "NFP", "feats": "_"}


def _scrambled(block: str) -> str:
    """Scrambles a sentence's text, then spells its words from the result."""
    found = re.search(r"^# text = (.*)$", block, re.MULTILINE)
    if found is None:
        return block
    text = without_contact_details(found[1])
    if text == found[1]:
        return block
    lines, position = [], 0
    for line in block.split("\n"):
        cells = line.split("\t")
        if cells[0].isdecimal() and (start := found[1].find(cells[1], position)) >= 0:
            position = start + len(cells[1])
            cells[1] = text[start:position]
        lines.append(f"# text = {text}" if line == found[0] else "\t".join(cells))
    return "\n".join(lines)


def treebank(original: Path, scratch: Path) -> list[Sentence]:
    blocks, safe = original.read_text(encoding="utf-8").split("\n\n"), scratch / original.name
    safe.write_text("\n\n".join(map(_scrambled, blocks)), encoding="utf-8")
    sentences = list(read_corpus(safe))
    for sentence, given in zip(sentences, read_corpus(original), strict=True):
        lemmas = zip(sentence.words, given.words, given.column("lemma"), strict=True)
        sentence.columns["lemma"] = [
            x if word == own and not NOT_LISTED.search(x or "") else None for word, own, x in lemmas
        ]
    return sentences


def with_emoji(sentences: list[Sentence]) -> list[Sentence]:
    """The treebank has none, so copies of short sentences get some, tagged as its smileys are."""
    generator, copies = random.Random(0), []
    for sentence in generator.sample([x for x in sentences if 3 <= len(x) <= 12], 300):
        outside = [n for n, tag in enumerate(sentence.column("upos")) if tag != "PROPN"]
        place = generator.choice([len(sentence), generator.choice(outside or [0])])
        added = [chr(generator.choice(PICTURES)) for _ in range(generator.choice([1, 1, 2]))]
        words, columns = sentence.words.copy(), {x: list(sentence.column(x)) for x in LAYERS}
        words[place:place] = added
        for name, values in columns.items():
            values[place:place] = [EMOJI_TAGS.get(name, word) for word in added]
        copies.append(Sentence(words, columns=columns))
    return copies


def with_other_signs(sentences: list[Sentence]) -> list[Sentence]:
    """Copies of short sentences, with signs that the treebank lacks in place of their fellows."""
    generator, copies = random.Random(0), []
    for (word, tag), others in FELLOWS.items():
        short = [
            x
            for x in sentences
            if len(x) <= 20 and (word, tag) in zip(x.words, x.column("xpos"), strict=True)
        ]
        for sentence in generator.sample(short, 25):
            other, tags = generator.choice(others), sentence.column("xpos")
            columns = {name: list(sentence.column(name)) for name in LAYERS}
            words = [
                other if pair == (word, tag) else pair[0]
                for pair in zip(sentence.words, tags, strict=True)
            ]
            columns["lemma"] = [None] * len(words)
            copies.append(Sentence(words, columns=columns))
    return copies
