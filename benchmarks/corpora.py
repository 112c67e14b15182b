"""Where each corpus lies under CHAINTAG_DATA."""

import gzip
from pathlib import Path
from typing import NamedTuple

from measure import data_folder

from chaintag import Sentence, read_corpus

LONGEST_MESSAGE = 140  # characters


class Corpus(NamedTuple):
    pattern: str
    splits: tuple[str, str] = ("train", "test")
    column: str | None = None

    def path(self, split: str) -> Path:
        return data_folder() / self.pattern.format(self.splits[split == "test"])

    def read(self, split: str) -> list[Sentence]:
        """Words and tags only, in strings that nothing has hashed yet."""
        return [
            Sentence(x.words, x.tags) for x in read_corpus(self.path(split), column=self.column)
        ]


EWT = Corpus("ewt/en_ewt-ud-{}.conllu")
KOREAN = Corpus("ud/Korean-GSD/ko_gsd-ud-{}.conllu")
WNUT = Corpus("wnut17/{}", ("wnut17train.conll", "emerging.test.annotated"))
CORPORA = {
    "EWT UPOS": EWT,
    "EWT XPOS": EWT._replace(column="xpos"),
    "Brown": Corpus("brown/bc.{}"),
    "French-Sequoia": Corpus("ud/French-Sequoia/fr_sequoia-ud-{}.conllu"),
    "Vietnamese-VTB": Corpus("ud/Vietnamese-VTB/vi_vtb-ud-{}.conllu"),
    "Korean-GSD UPOS": KOREAN,
    "Korean-GSD XPOS": KOREAN._replace(column="xpos"),
    "Spanish entities": Corpus("conll2002/esp.{}", ("train", "testb")),
    "CoNLL-2000 chunks": Corpus("conll2000/{}.txt"),
}
GUM = Corpus("gum/en_gum-ud-{}.conllu", ("dev", "dev"))
# Its training file is seldom to be had, so its development file stands in.
UNER = Corpus("uner-ewt/en_ewt-ud-{}.iob2", ("dev", "test"))


def untagged_texts() -> list[str]:
    """The paragraphs of the raw text."""
    paths = sorted((data_folder() / "untagged").glob("*.txt.gz"))
    return [y for x in paths for y in gzip.decompress(x.read_bytes()).decode().split("\n\n")]


def paragraphs(step: int = 6) -> list[str]:
    return [text for text in untagged_texts() if len(text) > LONGEST_MESSAGE][::step]


def messages(step: int = 2) -> list[str]:
    return [text for text in untagged_texts() if len(text) <= LONGEST_MESSAGE][::step]
