"""English inflection for the included model: sentences for its taggers, and its layer of lemmas.

A treebank has too few of the irregular forms, and too few words to show where a final e is dropped
or a consonant doubled. irregular.txt lists the first, and WordNet has the words.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from chaintag import Sentence, Tagger
from chaintag._support.progress import silent
from chaintag.models.base import Model, Run
from chaintag.models.lemmatizer import Lemmatizer
from chaintag.models.training_set import Labels, TrainingSet
from chaintag.training.dataset import Wanted, read_dataset
from chaintag.training.lemmas import lemma_labels, lemma_layer
from chaintag.training.recase import with_recased_copies

from .inflections import Form, WordNet, homographs, irregular_forms

LAYERS = ("upos", "xpos", "feats", "lemma")
UPOS = {"NN": "NOUN", "VB": "VERB", "JJ": "ADJ"}  # by the start of a Penn tag
EXAMPLES = 2  # of each listed form with its tag, with the treebank's own
FEWEST_WITH_AN_EDIT = 5  # rarer ones are looked up, as probabilities cost the square of the edits
FRAME_WORDS = range(4, 13)
CLITICS = {"is": "'s", "has": "'s", "had": "'d", "would": "'d"}
HOSTS = {
    "'s": {"he", "she", "it", "that", "who", "there", "what"},
    "'d": {"i", "you", "he", "she", "we", "they", "who"},
}
# What follows these tells "be" from "have" just as what follows 's does, and they are commoner.
LIKE_S = {"is", "are", "has", "have", "'ve", "had"}
USUAL_MISTAKES = ("NN", "NNS", "JJ", "VB", "VBP", "VBD", "VBN", "VBZ")


def inflection_examples(treebank: Sequence[Sentence]) -> list[Sentence]:
    """Copies of EWT's sentences, to train on beside it: with irregular forms, and with 's or 'd."""
    return [*with_irregular_forms(treebank), *contracted(treebank)]


def with_lemmas(tagger: Tagger, treebank: Sequence[Sentence], wordnet: Path) -> Tagger:
    """With a new layer `lemma`, from EWT and from words out of context, which no tagger should see.

    The `tagger` has upos and xpos, which every word of the `treebank` has too.
    `wordnet` is the folder of WordNet 3.0's files, such as index.verb.
    """
    words = (one_word(x) for x in lexicon(treebank, WordNet(wordnet)))
    # The treebank is last, as the lemmatizer is calibrated on the end of its corpus.
    sentences = [*words, *before_clitic_s(treebank), *contracted(treebank), *treebank]
    others = [x for x in tagger.models.models if x.layer.edits is None]
    corpus = with_recased_copies(training_set(sentences, others), 0, None)
    lemmas = Lemmatizer.fit_after(others, corpus, corpus.labels[-1], Run(0, None, silent))
    return Tagger(replace(tagger.models, models=(*others, lemmas)))


def training_set(sentences: list[Sentence], models: Sequence[Model]) -> TrainingSet:
    """With the models' numbers for their tags, and then the lemmas."""
    corpus = read_dataset(sentences, Wanted(["upos", "xpos"])).corpus
    layers, labels = {x.layer.name: x.layer for x in models}, []
    for own, tags, _ in corpus.labels:
        labels.append(Labels(layers[own.name], own.numbers_in(layers[own.name])[tags]))
    lemmas = [x for sentence in sentences for x in sentence.column("lemma")]
    uses = zip((corpus.vocabulary[n] for n in corpus.words), lemmas, strict=True)
    layer = lemma_layer("lemma", Counter(x for x in uses if x[1]), fewest=FEWEST_WITH_AN_EDIT)
    labels.append(lemma_labels("lemma", corpus.vocabulary, corpus.words, lemmas, layer))
    return replace(corpus, labels=labels)


def forms_in(sentence: Sentence) -> Iterator[tuple[str, str | None, str | None]]:
    """Each word in lower case, its Penn tag and its lemma."""
    words = map(str.lower, sentence.words)
    return zip(words, sentence.column("xpos"), sentence.column("lemma"), strict=True)


def changed(sentence: Sentence, place: int, word: str, **values: str) -> Sentence:
    words, columns = sentence.words.copy(), {x: list(sentence.column(x)) for x in LAYERS}
    words[place] = word
    for name, value in values.items():
        columns[name][place] = value
    return Sentence(words, columns=columns)


def with_irregular_forms(treebank: Sequence[Sentence]) -> Iterator[Sentence]:
    """Each takes the place, and so the features, of a word with its tag in some short sentences."""
    generator, frames = random.Random(0), defaultdict(list)
    for sentence in (x for x in treebank if len(x) in FRAME_WORDS):
        rows = zip(sentence.words, *map(sentence.column, LAYERS), strict=True)
        for place, (word, upos, xpos, feats, lemma) in enumerate(rows):
            is_plain = word.isalpha() and not any(
                x in (feats or "") for x in ("Ptan", "Typo", "Abbr")
            )
            if (
                is_plain
                and upos == UPOS.get((xpos or "")[:2])
                and lemma not in ("be", "have", "do")
            ):
                frames[xpos].append((sentence, place))
    seen = Counter(form for sentence in treebank for form in forms_in(sentence))
    for form in dict.fromkeys([*irregular_forms(), *homographs()]):
        for sentence, place in generator.sample(frames[form.tag], max(EXAMPLES - seen[form], 0)):
            old = sentence.words[place]
            casing = str.upper if old.isupper() else str.capitalize if old.istitle() else str
            yield changed(sentence, place, casing(form.word), lemma=form.lemma)


def contracted(treebank: Sequence[Sentence]) -> Iterator[Sentence]:
    """Every "has", "had" and "would" that can be; "is" only where a participle may follow."""
    for sentence in treebank:
        words, tags = [x.lower() for x in sentence.words], sentence.column("xpos")
        for place in range(1, len(words) - 1):
            clitic = CLITICS.get(words[place])
            if not clitic or words[place - 1] not in HOSTS[clitic] or words[place + 1] == "n't":
                continue
            is_rival = words[place] != "is" or "VBN" in tags[place + 1 : place + 3]
            if is_rival and sentence.column("upos")[place] == "AUX":
                yield changed(sentence, place, as_typed(clitic, place))


def as_typed(clitic: str, place: int) -> str:
    """Some get a curly apostrophe, whose lemmas are other edits."""
    return clitic if place % 3 else clitic.replace("'", "’")


def before_clitic_s(treebank: Sequence[Sentence]) -> Iterator[Sentence]:
    """Pieces of sentences that start with 's in place of an auxiliary. Only it has a lemma."""
    for sentence in treebank:
        for place, (word, tag, lemma) in enumerate(forms_in(sentence)):
            if word in LIKE_S and tag != "VB" and sentence.column("upos")[place] == "AUX":
                own = slice(place + 1, place + 4)
                after = sentence.words[own]
                columns = {
                    "upos": ["AUX", *sentence.column("upos")[own]],
                    "xpos": ["VBZ", *sentence.column("xpos")[own]],
                    "lemma": [lemma, *[None] * len(after)],
                }
                yield Sentence([as_typed("'s", place), *after], columns=columns)


def lexicon(treebank: Sequence[Sentence], wordnet: WordNet) -> Iterator[Form]:
    """For a word with its tag, EWT's lemma comes first, then the list's, then WordNet's."""
    listed = list(irregular_forms())
    chosen: dict[tuple[str, str | None], str | None] = {}
    uses = (x for y in treebank for x in zip(forms_in(y), y.column("feats"), strict=True))
    spelt_rightly = Counter(form for form, feats in uses if "Typo" not in (feats or ""))
    for (word, tag, lemma), _ in spelt_rightly.most_common():
        chosen.setdefault((word, tag), lemma)
    in_treebank = {word for word, _ in chosen}
    regular = list(wordnet.forms())
    for form in dict.fromkeys([*listed, *homographs(), *regular]):
        if chosen.setdefault((form.word, form.tag), form.lemma) == form.lemma:
            yield form
    yield from mistagged(listed, regular, wordnet, in_treebank)


def mistagged(
    listed: Iterable[Form], regular: Iterable[Form], wordnet: WordNet, in_treebank: set[str]
) -> Iterator[Form]:
    """A rare form that can be nothing else keeps its lemma even if the tagger errs."""
    lemmas = defaultdict(set)
    for form in (*listed, *regular):
        lemmas[form.word].add(form.lemma)
    for word, lemma in dict.fromkeys((x.word, x.lemma) for x in listed):
        is_own = word == lemma or not (wordnet.has(word) or word.endswith(("ed", "ing")))
        if is_own and len(lemmas[word]) == 1 and word not in in_treebank:
            yield from (Form(word, tag, lemma) for tag in USUAL_MISTAKES)


def one_word(form: Form) -> Sentence:
    columns = {"upos": [UPOS[form.tag[:2]]], "xpos": [form.tag], "lemma": [form.lemma]}
    return Sentence([form.word], columns=columns)
