"""What training draws on besides the corpus, and how untagged text is put to use."""

import warnings
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from chaintag._support.files import FilePath
from chaintag._support.limits import TEACHER_WORDS
from chaintag._support.progress import counted
from chaintag.data import Sentence
from chaintag.formats.untagged import untagged_sentences
from chaintag.formats.vectors import read_vectors
from chaintag.inference.pipeline import Pipeline
from chaintag.models.base import Run
from chaintag.models.clusters import WordClusters
from chaintag.models.kinds import Kind
from chaintag.models.training_set import TrainingSet
from chaintag.tokenizer import Split
from chaintag.training import pseudo_labels
from chaintag.training.clusters.bigrams import Bigrams
from chaintag.training.clusters.fit import of_text, of_vectors
from chaintag.training.distill import teachers_for


class Resources(NamedTuple):
    """As the user gave it."""

    gazetteers: Any = None
    base: Pipeline | None = None
    mentions: bool = True
    untagged: Any = None
    vectors: FilePath | None = None  # to be clustered
    teacher: Pipeline | None = None
    teacher_words: int = TEACHER_WORDS
    teacher_labels: FilePath | None = None
    base_is_general: bool = False  # so that its types of span are wanted only beside some of them
    abbreviations: tuple[str, ...] = ()


class Learnt(NamedTuple):
    groups: WordClusters
    taught: list[Sentence]
    summary: dict[str, Any]


def learn_from_text(
    corpus: TrainingSet, knowledge: Resources, split: Split, run: Run, kind: Kind
) -> Learnt:
    """A model that goes on keeps its base's classes, since its weights are for those."""
    base, sources, taught, summary = knowledge.base, {}, [], dict[str, Any]()
    has_classes = "untagged" in kind.inputs
    lent = dict(base.main.groups.sources) if base and has_classes else {}
    kept = lent if any(run.bases) else {}
    if knowledge.untagged is not None:
        teachers = knowledge.teacher and teachers_for(corpus, knowledge.teacher, kind)
        sample = pseudo_labels.Sample(knowledge.teacher_words)
        sentences = _apart(untagged_sentences(knowledge.untagged, split), corpus, summary)
        sentences = counted(sentences, run.progress, "Reading untagged sentences")
        bigrams = Bigrams.of(sample.passing(sentences) if teachers else sentences)
        summary["untagged_words"] = int(bigrams.frequencies.sum())
        if not (summary["untagged_words"] or summary["untagged_copies"]):
            raise ValueError("`untagged=` has no words")
        if has_classes and "text" not in kept:
            sources["text"] = of_text(bigrams, run.seed, run.threads, run.progress)
        del bigrams
        if teachers:
            if not (chosen := sample.sentences()):
                raise ValueError("`untagged=` has no new sentence that fits in `teacher_words=`")
            taught = pseudo_labels.labelled(
                teachers, chosen, knowledge.teacher_labels, run.progress
            )
            summary["taught_words"] = sum(map(len, taught))
    if knowledge.vectors is not None and "vectors" in kept:
        warnings.warn("`vectors=` is not read, as the base's weights are for its own", stacklevel=4)
    elif knowledge.vectors is not None:
        vectors = read_vectors(knowledge.vectors, corpus.vocabulary)
        sources["vectors"] = of_vectors(*vectors, run.seed, run.progress)
    found = {name: entries for name, entries in sources.items() if entries is not None}
    return Learnt(WordClusters(lent | found), taught, summary)


def _apart(
    sentences: Iterable[list[str]], corpus: TrainingSet, summary: dict[str, Any]
) -> Iterator[list[str]]:
    """Without the corpus's own: if each of its words had a class, a model could not do without."""
    own, summary["untagged_copies"] = {hash("".join(x)) for x in corpus.batch.words}, 0
    for words in sentences:
        if hash("".join(words)) in own:
            summary["untagged_copies"] += 1
        else:
            yield words
