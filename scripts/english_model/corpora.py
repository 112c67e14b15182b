"""The public corpora and text that the English model learns from.

A part of each corpus is held back, and no sentence may overlap a corpus that measures the model.
"""

import gzip
import json
import random
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import pairwise
from pathlib import Path

from chaintag import Sentence, Tagger, read_corpus
from chaintag.formats import sentences_of
from chaintag.tokenizer import Split, Tokenizer

from . import made_up

# Each corpus's files, and the most words that are taken from it.
CORPORA = {
    "few-nerd-36": ("few-nerd/partial-36types.tsv.gz", None),
    "few-nerd-13": ("few-nerd/partial-13types.tsv.gz", None),
    "few-nerd-17": ("few-nerd/partial-17types.tsv.gz", None),
    "redocred": ("redocred/dev.tsv.gz", None),
    "btc": ("btc/*.tsv.gz", None),
    "wikigold": ("wikigold/wikigold.conll.txt", None),
    "uner-ewt": ("uner-ewt/en_ewt-ud-dev.iob2", None),
    "sec-filings": ("sec-filings/train.tsv.gz", 20_000),
    "earnings21": ("earnings21/all.tsv.gz", 150_000),
    "sgd-slots": ("sgd-slots/train.jsonl.gz", 200_000),
    "hwu-slots": ("hwu-slots/all.jsonl.gz", None),
    "pii-presidio": ("pii-presidio/synth.jsonl.gz", None),
}
# Each untagged text's files, and the share that is taken of them.
TEXTS = {
    "wikipedia": ("text/wikipedia/*.gz", 0.8),
    "more-wikipedia": ("untagged/english-wikipedia.*.gz", 1.0),
    "forum": ("untagged/english-forum.txt.gz", 1.0),
    "news": ("untagged/english-news.txt.gz", 1.0),
    "wikinews": ("text/wikinews/*.gz", 1.0),
    "stackexchange": ("text/stackexchange/*.gz", 1.0),
    "dialogue": ("text/dialogue/*.gz", 1.0),
    "speeches": ("text/speeches/*.gz", 1.0),
    "novels": ("untagged/english-novels.txt.gz", 0.7),
}
MADE_UP, N_MADE_UP = "made-up", 80_000  # texts with labels, and as many again without
ABBREVIATIONS = Path(__file__).with_name("abbreviations.txt")
MEASURING = (
    "crossner/*.gz wnut17/*.conll wnut17/*.annotated fashion-brands/t*.jsonl gum/*.conllu "
    "ewt/*test.conllu bc5cdr/*.tsv conll2000/*.txt litbank-nested/*.gz"
)
HELD_BACK = 0.1, 15_000  # the share of a file's end, and the most words
_MEASURING_ENDS = ("redocred", "wikigold", "btc")  # the others repeat themselves
OVERLAP = 10  # words in a row


class English:
    def __init__(self, data: Path) -> None:
        self.data, self.treebank = data, data / "ewt/en_ewt-ud-train.conllu"
        self.raw_texts = sorted(data.glob("untagged/*.txt.gz"))

    @cached_property
    def split(self) -> Split:
        """As the model will."""
        tagger = Tagger.train(self.treebank, kind="hmm", abbreviations=ABBREVIATIONS)
        return tagger.models.tokenizer.split

    def parts(self, name: str) -> tuple[list[Sentence], list[Sentence]]:
        """All of a corpus's sentences but those that are held back, and then those."""
        kept, held_back = list[Sentence](), list[Sentence]()
        for path in sorted(self.data.glob(CORPORA[name][0])):
            parts = self._by_template(path) if name == "pii-presidio" else self._by_place(path)
            kept += parts[0]
            held_back += parts[1]
        return kept, held_back

    def corpus(self, name: str) -> list[Sentence]:
        """The sentences to train on."""
        if name == MADE_UP:
            return list(sentences_of(made_up.texts(N_MADE_UP), self.split))
        kept = [x for x in self.parts(name)[0] if self.is_apart(x.words)]
        if (most := CORPORA[name][1]) is not None:
            share, draw = most / sum(map(len, kept)), random.Random(0).random
            kept = [x for x in kept if draw() < share]
        return kept

    def untagged(self, name: str) -> Iterator[list[str]]:
        if name == MADE_UP:
            yield from self._cut([x["text"] for x in made_up.texts(N_MADE_UP, seed=1)])
            return
        (pattern, share), draw = TEXTS[name], random.Random(0).random
        for path in sorted(self.data.glob(pattern)):
            lines = [x for x in _lines(path) if x.strip() and draw() < share]
            yield from filter(self.is_apart, self._cut(lines, ".tokens" in path.suffixes))

    def is_apart(self, words: list[str]) -> bool:
        return self._measuring_runs.isdisjoint(_runs(words))

    @cached_property
    def _measuring_runs(self) -> set[int]:
        paths = (x for y in MEASURING.split() for x in self.data.glob(y) if x.stem != "SOURCE")
        corpora = [*map(read_corpus, paths), *(self.parts(name)[1] for name in _MEASURING_ENDS)]
        return {run for corpus in corpora for own in corpus for run in _runs(own.words)}

    def _by_place(self, path: Path) -> tuple[list[Sentence], list[Sentence]]:
        source = read_corpus(path, column=3) if path.suffix == ".iob2" else path
        sentences = list(sentences_of(source, self.split))
        share = min(HELD_BACK[0], HELD_BACK[1] / sum(map(len, sentences)))
        end = round(len(sentences) * (1 - share))
        return sentences[:end], sentences[end:]

    def _by_template(self, path: Path) -> tuple[list[Sentence], list[Sentence]]:
        records = list(map(json.loads, _lines(path)))
        parts = ([x for x in records if (x["template"] % 5 == 0) == y] for y in (False, True))
        kept, held_back = (list(sentences_of(x, self.split)) for x in parts)
        return kept, held_back

    def _cut(self, paragraphs: list[str], is_tokenized: bool = False) -> Iterator[list[str]]:
        """Users' words are cut in many ways, so every third paragraph is cut in another."""
        own, others = [x for n, x in enumerate(paragraphs) if n % 3], paragraphs[::3]
        yield from _words(self.split, map(_as_typed, own) if is_tokenized else own)
        yield from _tokenized(others) if is_tokenized else _words(Tokenizer().split, others)


def _words(split: Split, paragraphs: Iterable[str]) -> list[list[str]]:
    text = "\n\n".join(paragraphs)
    return split(text).words(text)


def _as_typed(tokens: str) -> str:
    text = re.sub(r" (?=[.,;:!?%)\]]|'s\b|n't|'')|(?<=[(\[$£]) |(?<=``) ", "", tokens)
    return re.sub("``|''", '"', text)


def _lines(path: Path) -> list[str]:
    return gzip.decompress(path.read_bytes()).decode().removesuffix("\n").split("\n")


def _tokenized(passages: list[str]) -> Iterator[list[str]]:
    for words in map(str.split, passages):
        pairs = enumerate(pairwise(words), 1)
        ends = [n for n, (word, after) in pairs if word == "." and after[0].isupper()]
        yield from (words[first:end] for first, end in pairwise([0, *ends, len(words)]))


def _runs(words: list[str]) -> Iterator[int]:
    plain = re.findall(r"[^\W_]+", " ".join(words).lower())
    return (hash(tuple(plain[n : n + OVERLAP])) for n in range(len(plain) - OVERLAP + 1))
