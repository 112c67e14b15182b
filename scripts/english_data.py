"""What the English model learns from, without anybody's contact details."""

import gzip
import hashlib
import random
import re
import string
from pathlib import Path

from chaintag import Sentence, read_corpus

LAYERS = ["upos", "xpos", "feats", "lemma", "ner"]
ADDRESS = re.compile(r"[\w.+-]*@[\w.+-]+|[\w.+-]+@")
LONG_NUMBER = re.compile(r"\d(?:[-./() ]{0,2}\d){4,}")
NOT_LISTED = re.compile(r".@|@.|://|www\.|(\d\D?){5}|^\d{3,4}$")
PICTURES = [*range(0x1F300, 0x1F650), *range(0x1F910, 0x1F9C0), *range(0x2600, 0x2768)]
FELLOWS = {
    ('"', "``"): "«„‹",
    ('"', "''"): "»»›",
    ("2", "CD"): "½¼¾⅓",
    ("$", "$"): "€£¥₹₩",
    ("-", "NFP"): "••◦▪",
}
EMOJI_TAGS = {"upos": "SYM", "xpos": "NFP", "feats": "_", "ner": "O"}


def scrambled(match: re.Match[str]) -> str:
    """Other letters and digits in the same shape. The same input gives the same result."""
    noise = hashlib.shake_128(match[0].encode()).digest(len(match[0]))
    alphabets = (string.ascii_lowercase, string.ascii_uppercase, string.digits)
    return "".join(
        next((x[n % len(x)] for x in alphabets if c in x), c)
        for c, n in zip(match[0], noise, strict=True)
    )


def without_contact_details(block: str) -> str:
    """Scrambles a sentence's text, then spells its words from the result."""
    found = re.search(r"^# text = (.*)$", block, re.MULTILINE)
    if found is None:
        return block
    text = LONG_NUMBER.sub(scrambled, ADDRESS.sub(scrambled, found[1]))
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


def entity_file(data: Path, split: str) -> Path:
    path = data / f"uner-ewt/en_ewt-ud-{split}.iob2"
    if not path.is_file():
        raise SystemExit(
            f"{path} is missing. The layer ner needs that file from a release of Universal NER "
            "English EWT. The one in its repository's first commit will not do: that commit is "
            'marked "not tested, DO NOT USE" and has no licence file.'
        )
    return path


def treebank(data: Path, split: str, scratch: Path) -> list[Sentence]:
    """EWT with a column `ner`, which is unlabelled where Universal NER has other words."""
    marked = read_corpus(entity_file(data, split), column=3)
    original, safe = data / f"ewt/en_ewt-ud-{split}.conllu", scratch / f"{split}.conllu"
    blocks = original.read_text(encoding="utf-8").split("\n\n")
    safe.write_text("\n\n".join(map(without_contact_details, blocks)), encoding="utf-8")
    entities, sentences = {tuple(x.words): x.tags for x in marked}, list(read_corpus(safe))
    for sentence, given in zip(sentences, read_corpus(original), strict=True):
        sentence.columns["ner"] = entities.get(tuple(given.words), [None] * len(given))
        lemmas = zip(sentence.words, given.words, given.column("lemma"), strict=True)
        sentence.columns["lemma"] = [
            x if word == own and not NOT_LISTED.search(x or "") else None for word, own, x in lemmas
        ]
    return sentences


def with_emoji(sentences: list[Sentence]) -> list[Sentence]:
    """The treebank has none, so copies of short sentences get some, tagged as its smileys are."""
    generator, copies = random.Random(0), []
    for sentence in generator.sample([x for x in sentences if 3 <= len(x) <= 12], 300):
        outside = [n for n, tag in enumerate(sentence.column("ner")) if tag == "O"]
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


def untagged(data: Path, scratch: Path) -> list[Path]:
    paths = []
    for path in sorted(data.glob("untagged/*.gz")):
        text = gzip.decompress(path.read_bytes()).decode()
        paths.append(scratch / path.stem)
        paths[-1].write_text(LONG_NUMBER.sub(scrambled, ADDRESS.sub(scrambled, text)), "utf-8")
    return paths
