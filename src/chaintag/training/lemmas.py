"""From a corpus's lemmas to a layer of edits."""

from collections import Counter, defaultdict
from collections.abc import Mapping

import numpy as np

from chaintag._support.arrays import Integers
from chaintag._support.unicode import composed
from chaintag.data import Layer
from chaintag.data.edits import LISTED, Edit, Edits
from chaintag.models.training_set import Labels

_MOST_EDITS = 1000  # the others are listed word by word

Pairs = Mapping[tuple[str, str], int]  # of a word and its lemma, with their counts


def lemma_layer(name: str, pairs: Pairs, earlier: Layer | None = None, fewest: int = 2) -> Layer:
    """An edit is a tag if the `fewest` words have it, or a word has it besides its listed lemma."""
    tags = {Edit("same").tag(), Edit("lower").tag(), LISTED, *(earlier.tags if earlier else ())}
    edits = {pair: Edit.between(*pair).tag() for pair in pairs}
    words = defaultdict(set)
    for (word, _), tag in edits.items():
        words[tag].add(word.lower())
    shared = sorted(
        (x for x in words if len(words[x]) >= fewest), key=lambda x: (-len(words[x]), x)
    )
    tags.update(shared[:_MOST_EDITS])
    listed, seconds = dict(earlier.edits.listed if earlier and earlier.edits else {}), []
    for word, lemma in sorted(pairs, key=lambda x: (-pairs[x], x)):
        if edits[word, lemma] not in tags and listed.setdefault(word.lower(), lemma) != lemma:
            seconds.append(edits[word, lemma])
    tags.update(seconds[: _MOST_EDITS // 4])
    in_order = tuple(sorted(tags))
    return Layer(name, in_order, edits=Edits(in_order, dict(sorted(listed.items()))))


def lemma_labels(
    name: str, vocabulary: list[str], words: Integers, lemmas: list[str | None], like: Layer | None
) -> Labels | None:
    """With the layer `like` that, or else a new one. None if no word has a lemma."""
    forms = map(vocabulary.__getitem__, words.tolist())
    uses = list(zip(forms, (x and composed(x) for x in lemmas), strict=True))
    pairs = {(word, lemma): n for (word, lemma), n in Counter(uses).items() if lemma}
    if not pairs:
        return None
    layer = like or lemma_layer(name, pairs)
    assert layer.edits is not None
    numbers: dict[tuple[str, str | None], int | None] = {
        x: layer.edits.number_of(*x) for x in pairs
    }
    tags = [-1 if (n := numbers.get(use)) is None else n for use in uses]
    return Labels(layer, np.array(tags, np.int32))


def with_edits_of(labels: Labels, vocabulary: list[str], words: Integers, earlier: Layer) -> Labels:
    """With an earlier layer's edits and listed lemmas too."""
    edits, forms = labels.layer.edits, [vocabulary[word] for word in words.tolist()]
    assert edits is not None
    lemmas = [edits.lemmas(x).get(tag) for x, tag in zip(forms, labels.tags.tolist(), strict=True)]
    uses = zip(forms, lemmas, strict=True)
    layer = lemma_layer(labels.layer.name, Counter((x, y) for x, y in uses if y), earlier)
    return lemma_labels(layer.name, vocabulary, words, lemmas, layer) or labels
