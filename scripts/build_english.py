"""Rebuilds the English model from the training split of UD English EWT, release 2.16.

python scripts/build_english.py en_ewt-ud-train.conllu
"""

import argparse
import hashlib
import io
import re
import string
import tempfile
from itertools import compress
from pathlib import Path

import numpy as np

import chaintag
from chaintag import Tagger, storage
from chaintag.linear import Table
from chaintag.models.model_set import ModelSet

CREDIT = "Trained on UD English EWT 2.16 (Silveira, Dozat, Manning and others), CC BY-SA 4.0"
ADDRESS = re.compile(r"[\w.+-]*@[\w.+-]+|[\w.+-]+@")
LONG_NUMBER = re.compile(r"\d(?:[-./() ]{0,2}\d){4,}")
NOT_LISTED = re.compile(r".@|@.|://|www\.|(\d\D?){5}|^\d{3,4}$")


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


def build(treebank: Path) -> Tagger:
    blocks = treebank.read_text(encoding="utf-8").split("\n\n")
    with tempfile.TemporaryDirectory() as folder:
        safe = Path(folder, "train.conllu")
        safe.write_text("\n\n".join(map(without_contact_details, blocks)), encoding="utf-8")
        contents = storage.read(io.BytesIO(Tagger.train(safe).to_bytes()))
    # Even the made-up addresses and numbers stay out of the word list: they could be somebody's.
    words = contents.shared["words"]
    listed = np.array([not NOT_LISTED.search(word) for word in words])
    contents.shared.update(words=list(compress(words, listed)), credit=CREDIT)
    for layer in contents.layers.values():
        layer["model"]["classes"] = layer["model"]["classes"][listed]
        pairs = Table(**layer["counts"]["word_tags"])
        kept = listed[pairs.entry_keys()]
        numbers = (np.cumsum(listed, dtype=np.int32) - 1)[pairs.entry_keys()[kept]]
        layer["counts"]["word_tags"] = Table.from_entries(
            numbers, pairs.tags[kept], pairs.values[kept]
        )._asdict()
    return Tagger(ModelSet.from_contents(contents))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebank", type=Path)
    target = Path(chaintag.__file__).with_name("pretrained") / "en.chaintag"
    build(parser.parse_args().treebank).save(target)
    print(f"{target}: {target.stat().st_size / 1e6:.2f} MB")
