"""One short timing of each main interface, as JSON. It uses only what release 0.2.0 has."""

import json
import subprocess
import sys
from collections import deque
from collections.abc import Callable
from functools import partial

from corpora import EWT, messages, paragraphs
from measure import Work, best_prepared

from chaintag import Tagger, read_corpus


def english(*layers: str) -> Callable[[], Tagger]:
    return partial(Tagger.from_bytes, Tagger.pretrained("en", layers).to_bytes())


def jobs() -> dict[str, Callable[[], Work]]:
    """Each prepares its work, with a model that has met no text."""
    upos, ner, four = english("upos"), english("ner"), english("upos", "xpos", "feats", "lemma")
    long, short, sentences = paragraphs(30), messages(10), EWT.read("train")[:4000]
    words, hmm = [x.words for x in sentences], Tagger.train(sentences, kind="hmm").to_bytes()
    chain = upos().chain(words)

    def on(load: Callable[[], Tagger], results: Callable[[Tagger], object]) -> Callable[[], Work]:
        return lambda: partial(lambda tagger: deque(results(tagger), 0), load())

    tag = partial(subprocess.run, [sys.executable, "-m", "chaintag", "tag"], check=True)
    return {
        "Loading": lambda: upos,
        "`split`": on(upos, lambda x: map(x.split, long)),
        "`annotate_many`": on(upos, lambda x: map(list, x.annotate_many(long, threads=1))),
        "The same, default threads": on(upos, lambda x: map(list, x.annotate_many(long))),
        "The same, four layers": on(four, lambda x: map(list, x.annotate_many(long, threads=1))),
        "`annotate`, a message a call": on(upos, lambda x: map(list, map(x.annotate, short))),
        "`extract_many`, messages": on(ner, lambda x: x.extract_many(short)),
        "`extract`, a message a call": on(ner, lambda x: map(x.extract, short)),
        "CRF `predict`": on(upos, lambda x: x.predict(words, threads=1)),
        "CRF `tag`, a sentence a call": on(upos, lambda x: map(x.tag, words)),
        "HMM `predict`": on(partial(Tagger.from_bytes, hmm), lambda x: x.predict(words, threads=1)),
        "`evaluate`": lambda: partial(upos().evaluate, sentences),
        "Viterbi and marginals": lambda: (
            lambda: [(chain.viterbi(), chain.marginals()) for _ in range(9)]
        ),
        "Reading CoNLL-U": lambda: lambda: deque(read_corpus(EWT.path("train")), 0),
        "Training the CRF": lambda: partial(Tagger.train, sentences),
        "`chaintag tag`, one sentence": lambda: partial(tag, input=b"A dog.", capture_output=True),
    }


if __name__ == "__main__":
    print(json.dumps({name: best_prepared(job, rounds=1)[0] for name, job in jobs().items()}))
