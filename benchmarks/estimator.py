"""Whether `chaintag.sklearn.CRF` finds the model that sklearn-crfsuite finds."""

from collections.abc import Iterator

import peers
import sklearn_crfsuite
from corpora import CORPORA, EWT
from measure import print_table

import chaintag.sklearn
from chaintag import read_corpus, score_tags

KINDS = (chaintag.sklearn.CRF, sklearn_crfsuite.CRF)


def agreement() -> Iterator[list[str]]:
    train, test = EWT.read("train"), EWT.read("test")
    features = [peers.features(sentence.words) for sentence in train]
    ours, theirs = (kind().fit(features, [x.tags for x in train]) for kind in KINDS)
    first, second = (x.state_features_ | x.transition_features_ for x in (ours, theirs))
    gap = max(abs(first.get(key, 0) - second.get(key, 0)) for key in first | second)
    yield ["EWT, run to convergence: largest difference in a weight", f"{gap:.3f}"]
    tags = (
        x.predict([peers.features(sentence.words) for sentence in test]) for x in (ours, theirs)
    )
    yield ["Test words with the same tag", f"{score_tags(*tags).word_accuracy:.2%}"]


def windows(words: list[str], parts_of_speech: list[str]) -> list[list[str]]:
    """Words, word bigrams, and one to three parts of speech, within two places."""
    padded = {"w": ["", "", *words, "", ""], "p": ["", "", *parts_of_speech, "", ""]}
    spans = [("w", n, 1) for n in range(5)] + [("w", 1, 2), ("w", 2, 2)]
    spans += [("p", n, size) for size in (1, 2, 3) for n in range(6 - size)]
    return [
        [f"{x}{n}{size}={' '.join(padded[x][t + n : t + n + size])}" for x, n, size in spans]
        for t in range(len(words))
    ]


def chunking() -> Iterator[list[str]]:
    corpus = CORPORA["CoNLL-2000 chunks"]
    train, test = (
        [windows(x.words, x.tags) for x in read_corpus(corpus.path(split), column=2)]
        for split in ("train", "test")
    )
    model = chaintag.sklearn.CRF(c1=0.1, c2=0.1, max_iterations=100)
    model.fit(train, [sentence.tags for sentence in corpus.read("train")])
    f1 = score_tags(corpus.read("test"), model.predict(test)).f1
    yield ["CoNLL-2000 F1, word and POS windows, c1 = c2 = 0.1", f"{100 * f1:.2f}"]


if __name__ == "__main__":
    print_table(["`chaintag.sklearn.CRF`", ""], [*chunking(), *agreement()])
