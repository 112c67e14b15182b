"""The public corpora and text that the English encoder learns from.

A part of each corpus is held back, and no sentence may overlap a corpus that measures the encoder.
"""

import gzip
import json
import random
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import pairwise
from pathlib import Path

from chaintag import Sentence, Tagger, read_corpus
from chaintag.formats import sentences_of
from chaintag.tokenizer import Split, Tokenizer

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
    "sgd-slots": ("sgd-slots/train.jsonl.gz", 120_000),
    "hwu-slots": ("hwu-slots/all.jsonl.gz", None),
    "pii-presidio": ("pii-presidio/synth.jsonl.gz", None),
}
# The share that is taken of each untagged text. Names are what an encoder most needs to meet.
TEXTS = {
    "text/wikipedia/*.gz": 0.5,
    "untagged/english-wikipedia.*.gz": 1.0,
    "untagged/english-forum.txt.gz": 1.0,
    "untagged/english-news.txt.gz": 1.0,
    "text/wikinews/*.gz": 1.0,
    "text/stackexchange/*.gz": 0.7,
    "text/dialogue/*.gz": 0.3,
    "text/speeches/*.gz": 0.3,
    "untagged/english-novels.txt.gz": 0.15,
}
MEASURING = (
    "crossner/*.gz wnut17/*.conll wnut17/*.annotated fashion-brands/t*.jsonl gum/*.conllu "
    "ewt/*test.conllu bc5cdr/*.tsv conll2000/*.txt litbank-nested/*.gz"
)
HELD_BACK = 0.1, 15_000  # the share of a file's end, and the most words
OVERLAP = 10  # words in a row


class English:
    def __init__(self, data: Path) -> None:
        self.data = data
        self.treebank = data / "ewt/en_ewt-ud-train.conllu"
        # Users' words are cut in many ways, so texts go to both of these in turn.
        self.splits: list[Split] = [
            Tagger.train(self.treebank, kind="hmm").models.tokenizer.split,
            Tokenizer().split,
        ]
        self.measuring_runs = cache(self._measuring_runs)

    def corpus(self, name: str) -> tuple[list[Sentence], list[Sentence]]:
        """The sentences to train on, and those held back."""
        pattern, most = CORPORA[name]
        kept, held_back = list[Sentence](), list[Sentence]()
        for path in sorted(self.data.glob(pattern)):
            parts = self._by_template(path) if name == "pii-presidio" else self._by_place(path)
            kept += parts[0]
            held_back += parts[1]
        kept = [x for x in kept if self.is_apart(x.words)]
        if most is not None:
            share, draw = most / sum(map(len, kept)), random.Random(0).random
            kept = [x for x in kept if draw() < share]
        return kept, held_back

    def corpora(self) -> list[list[Sentence]]:
        tagged = [self.corpus(name)[0] for name in CORPORA]
        return tagged + [list(read_corpus(self.treebank, column=x)) for x in ("upos", "xpos")]

    def untagged(self) -> Iterator[list[str]]:
        draw = random.Random(0).random
        for pattern, share in TEXTS.items():
            for path in sorted(self.data.glob(pattern)):
                lines = [x for x in _lines(path) if x.strip() and draw() < share]
                read: Callable[..., Iterable[list[str]]]
                read = _tokenized if ".tokens" in path.suffixes else self._raw
                yield from filter(self.is_apart, read(lines))

    def is_apart(self, words: list[str]) -> bool:
        return self.measuring_runs().isdisjoint(_runs(words))

    def _measuring_runs(self) -> set[int]:
        paths = (x for y in MEASURING.split() for x in self.data.glob(y) if x.stem != "SOURCE")
        return {run for x in paths for own in read_corpus(x) for run in _runs(own.words)}

    def _by_place(self, path: Path) -> tuple[list[Sentence], list[Sentence]]:
        source = read_corpus(path, column=3) if path.suffix == ".iob2" else path
        sentences = list(sentences_of(source, self.splits[0]))
        share = min(HELD_BACK[0], HELD_BACK[1] / sum(map(len, sentences)))
        end = round(len(sentences) * (1 - share))
        return sentences[:end], sentences[end:]

    def _by_template(self, path: Path) -> tuple[list[Sentence], list[Sentence]]:
        records = list(map(json.loads, _lines(path)))
        parts = ([x for x in records if (x["template"] % 5 == 0) == y] for y in (False, True))
        kept, held_back = (list(sentences_of(x, self.splits[0])) for x in parts)
        return kept, held_back

    def _raw(self, paragraphs: list[str]) -> Iterator[list[str]]:
        for n, split in enumerate(self.splits):
            text = "\n\n".join(paragraphs[n :: len(self.splits)])
            yield from split(text).words(text)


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
