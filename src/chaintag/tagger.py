"""`Tagger`: the facade over a pipeline. It checks arguments, and does no maths itself."""

from __future__ import annotations

import io
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, TypeVar, cast

from chaintag import inference, storage
from chaintag._support.arguments import names_in, seed_or_random, whole_number
from chaintag._support.arrays import Floats
from chaintag._support.files import FilePath, replacing
from chaintag._support.limits import ENCODER_DEPTH, ENCODER_WIDTH, PRETRAINING_WORDS, TEACHER_WORDS
from chaintag._support.progress import Progress, silent
from chaintag._support.tables import as_rows, is_column, with_nulls_of, without_nulls
from chaintag._support.threads import check_threads
from chaintag.chain import Chain
from chaintag.chain.chain import DEFAULT_SWEEPS
from chaintag.data import Batch, Document, Sentence
from chaintag.data.lists import span_lists, tag_pairs
from chaintag.data.schemes import scheme_named
from chaintag.data.segmentation import TokenSpans
from chaintag.formats import sentences_of
from chaintag.formats.resources.abbreviations import read_abbreviations
from chaintag.inference import (
    Decoding,
    DecodingOptions,
    Entity,
    TextEntity,
    check_decoder,
    included,
)
from chaintag.inference.inputs import check_text, checked_pool, checked_sentences, checked_texts
from chaintag.inference.last_sentence import LastSentence
from chaintag.inference.pipeline import Pipeline
from chaintag.models import Run
from chaintag.storage.included import is_included

if TYPE_CHECKING:  # what only training and scoring need is imported when they begin
    from chaintag.encoder import WordEncoder
    from chaintag.evaluation import Report
    from chaintag.review import Mistake, Suspect

Words = Iterable[str] | Sentence
Names = Iterable[str] | str
Table = TypeVar("Table")


class Tagger:
    """A trained model. It never changes, so threads and processes can share one.

    `tag_corpus`, `annotate`, `evaluate` and `compare` cover every layer, `extract` and `entities`
    every layer of spans, and the rest the first.
    Methods that can run Gibbs sampling take `sweeps` and `burn_in`, as `Chain.gibbs` does.
    """

    def __init__(self, models: Pipeline) -> None:
        """Use `train`, `load` or `pretrained`."""
        self._set, self._first = models, models.models[0]
        self._tagset = self._first.layer.tags
        self._tags_are_the_chains = not (self._first.layer.edits or self._first.state.hidden_types)

    @classmethod
    def train(
        cls,
        corpus: Any,
        *,
        layers: Names | None = None,
        labels: Names | None = None,
        scheme: str | Mapping[str, str] = "auto",
        features: Names | None = None,
        gazetteers: Any = None,
        rules: Any = None,
        base: Tagger | FilePath | None = None,
        mentions: bool = True,
        recase: bool = False,
        sentences: bool | str = "auto",
        nested: bool | str = "auto",
        unmarked: str = "auto",
        untagged: Any = None,
        teacher: Tagger | FilePath | None = None,
        teacher_words: int = TEACHER_WORDS,
        teacher_labels: FilePath | None = None,
        abbreviations: FilePath | Iterable[str] = (),
        kind: str | None = None,
        dev: Any = None,
        seed: int | None = 0,
        threads: int | None = None,
        progress: Progress | None = None,
        **options: Any,
    ) -> Tagger:
        """Train on paths, Documents, Sentences, or lists of (word, tag) pairs; a tag may be None.

        A table of pandas, Polars, Arrow or datasets will do too, and a DatasetDict has `dev`.
        `labels` names class numbers, from 0, as a dataset's ClassLabel does by itself.
        `layers` are the columns to predict, by default the tags. `features` are columns to read.
        `scheme` says how the tags mark spans, or "none"; it may map layers' names to that.
        `gazetteers` maps labels to gazetteers: names, or their files. `base` is a model to
        fine-tune. `mentions` lets a name's other mentions in its document count.
        `recase` adds copies of some sentences in lower, upper and title case, for such text.
        `rules` are as in `with_rules`, and their matches are features too.
        With `sentences=False` each text is one sequence, now and in tagging. "auto" chooses that
        if the spans run across sentence ends, and True never does.
        `nested` says whether to learn spans inside spans. "auto" does if the corpus has them.
        `unmarked` says to "keep" or "skip" the texts without spans. "auto" keeps them, unless they
        look like unfinished annotation, which is an error.
        `untagged` text gives word clusters, and a `teacher` labels up to `teacher_words` of it.
        The file `teacher_labels` keeps those labels for another run.
        `abbreviations`, a list or its file, keep their full stops in raw text.
        A CRF's `encoder` is "en", a `WordEncoder` or its file, or False to do without the base's.
        `kind` is "crf" unless it or `base` says otherwise; docs/models.md lists the kinds.
        `progress` is called with a task's name, the steps done, and the steps in all or None.
        """
        from chaintag.formats.common.class_numbers import class_names
        from chaintag.formats.in_memory import USUAL_TAGS, as_corpus, train_and_dev
        from chaintag.training.arguments import Arguments
        from chaintag.training.train import train

        names, (corpus, dev) = _layer_names(layers), train_and_dev(corpus, dev)
        reading = class_names(labels), names or [USUAL_TAGS]
        arguments = Arguments(
            corpus=as_corpus(corpus, *reading),
            dev=None if dev is None else as_corpus(dev, *reading),
            layers=names,
            scheme=scheme,
            features=features,
            sentences=sentences,
            nested=nested,
            unmarked=unmarked,
            gazetteers=gazetteers,
            rules=rules,
            base=None if base is None else cls.named(base)._set,
            base_is_general=is_included(base),
            mentions=mentions,
            recase=recase,
            untagged=untagged,
            teacher=None if teacher is None else cls.named(teacher)._set,
            teacher_words=teacher_words,
            teacher_labels=teacher_labels,
            abbreviations=abbreviations,
            kind_name=kind,
            options=options,
            seed=seed,
            threads=threads,
            progress=progress,
        )
        return cls(train(arguments))

    @staticmethod
    def pretrain(
        corpora: Any,
        *,
        untagged: Any = None,
        untagged_words: int = PRETRAINING_WORDS,
        teacher: FilePath | None = None,
        width: int = ENCODER_WIDTH,
        depth: int = ENCODER_DEPTH,
        epochs: int | None = None,
        checkpoints: FilePath | None = None,
        credit: str | None = None,
        device: Any = "cpu",
        seed: int | None = 0,
        progress: Progress | None = None,
    ) -> WordEncoder:
        """An encoder for `train`, from any number of corpora, each with tags of its own.

        The `teacher` is a Hugging Face encoder's name or folder. It is fine-tuned on the corpora,
        and labels them and a sample of the `untagged` text, of at most `untagged_words`.
        The folder `checkpoints` keeps the work, so that the same call resumes it.
        `credit` is saved with the encoder, and with every model that is trained on it.
        """
        from chaintag.training.pretrain.steps import Pretraining, pretrain

        given = Pretraining(
            corpora=corpora,
            untagged=untagged,
            untagged_words=untagged_words,
            teacher=teacher,
            width=width,
            depth=depth,
            epochs=epochs,
            checkpoints=checkpoints,
            credit=credit,
            device=device,
            seed=seed,
            progress=progress or silent,
        )
        return pretrain(given)

    @classmethod
    def induce(
        cls,
        untagged: Any,
        n_classes: int = 45,
        *,
        seed: int | None = 0,
        encoding: str | None = None,
        progress: Progress | None = None,
    ) -> Tagger:
        """An HMM whose tags are classes of words that are found without labels."""
        from chaintag.training.induce import induce

        run = Run(seed_or_random(seed), None, progress or silent)
        return cls(induce(untagged, n_classes, run, encoding))

    @classmethod
    def named(cls, model: Tagger | FilePath, layers: Names | None = None) -> Tagger:
        """A tagger as it is, or that of a path, or for "en" the included one with every layer."""
        if isinstance(model, Tagger):
            return model
        if is_included(model):
            return cls.pretrained("en", included.LAYERS if layers is None else layers)
        return cls.load(model, layers)

    @classmethod
    def from_rules(cls, rules: Any, *, base: Tagger | FilePath = "en") -> Tagger:
        """A tagger that finds just the matches of `rules`, with the base's tokenizer."""
        from chaintag.training.rule_reading import read_rules

        tokenizing = cls.named(base, "upos" if is_included(base) else None)
        return cls(tokenizing._set.of_rules(read_rules(rules)))

    def with_rules(self, rules: Any) -> Tagger:
        """A tagger for which the matches of these rules, too, are always entities.

        They are a mapping from labels to compiled patterns, lists of terms or their files; the name
        of a built-in rule, such as "EMAIL"; a file of spaCy's patterns; or a list of any of those.
        """
        from chaintag.training.rule_reading import read_rules

        return Tagger(self._set.with_spans().with_rules(read_rules(rules)))

    def with_types(self, types: Names) -> Tagger:
        """A tagger whose tags and entities are this one's, without the other types of span."""
        return Tagger(self._set.with_spans().with_types(types))

    def with_abbreviations(self, abbreviations: FilePath | Iterable[str]) -> Tagger:
        """A tagger in whose raw text these keep their full stops too: a list, or its file."""
        tokenizer = self._set.tokenizer.with_abbreviations(read_abbreviations(abbreviations))
        return Tagger(replace(self._set, tokenizer=tokenizer))

    def save(self, path: FilePath, *, overwrite: bool = False) -> None:
        """Write one file, which replaces an old one only once it is complete.

        A file that is not a model is replaced only with `overwrite`.
        """
        if not overwrite:
            storage.check_replaceable(path)
        with replacing(path) as file:
            storage.write(file, self._set.contents())

    @classmethod
    def load(cls, path: FilePath, layers: Names | None = None) -> Tagger:
        """With all of the file's layers, or with these, in this order."""
        with Path(path).open("rb") as file:
            return cls._read(file, os.fspath(path), layers)

    @classmethod
    def pretrained(cls, language: str = "en", layers: Names | None = None) -> Tagger:
        """A model that comes with the package. "en" has upos, xpos, feats, lemma and ner.

        Without `layers` it tags with upos, and loads each of the others when it is first needed.
        """
        names = _layer_names(layers)
        return cls(included.with_layers(language, *names) if names else included.on_need(language))

    def to_bytes(self) -> bytes:
        """The contents of a model file, compressed for speed."""
        file = io.BytesIO()
        storage.write(file, self._set.contents(), compression=1)
        return file.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes, layers: Names | None = None) -> Tagger:
        return cls._read(io.BytesIO(content), "the model's bytes", layers)

    @classmethod
    def _read(
        cls, file: BinaryIO, name: str, layers: Names | None = None, unloaded: Any = None
    ) -> Tagger:
        """Pickles call this by name."""
        return cls(replace(Pipeline.read(file, name, _layer_names(layers)), unloaded=unloaded))

    def __reduce__(self) -> tuple[Any, ...]:
        return self._read, (io.BytesIO(self.to_bytes()), "pickled Tagger", None, self._set.unloaded)

    def __repr__(self) -> str:
        layers = (f"{len(x.layer.tags)} tags for {x.layer.name}" for x in self._set.models)
        return f"<Tagger: {self.kind}, {', '.join(layers)}>"

    @property
    def kind(self) -> str:
        return self._set.main.kind

    @property
    def layers(self) -> list[str]:
        return [model.layer.name for model in self._set.models]

    @property
    def tagset(self) -> list[str]:
        """The tags, in the order of the columns of `marginals` and of `chain`."""
        return list(self._tagset)

    @property
    def scheme(self) -> str | None:
        """The scheme, such as "IOB2", if the tags mark spans."""
        return self._first.layer.scheme

    def describe(self) -> dict[str, Any]:
        """Facts about the model as plain values; docs/api.md lists them."""
        return self._set.describe()

    def commonest_words(self, n: int = 10) -> dict[str, list[str]]:
        """For each tag, the `n` words that had it most often in training."""
        return self._first.commonest_words(whole_number("n", n))

    def predict(
        self,
        sentences: Iterable[Words] | Batch,
        *,
        decoder: str = "viterbi",
        seed: int | None = 0,
        threads: int | None = None,
        sweeps: int = DEFAULT_SWEEPS,
        burn_in: int | None = None,
    ) -> list[list[str]]:
        """Lists of words to lists of tags."""
        check_decoder(decoder)
        check_threads(threads)
        settings = DecodingOptions.checked(sweeps, burn_in, seed)
        return inference.predict(self._first, self._batch(sentences), decoder, settings, threads)

    def tag(self, words: Words, **options: Any) -> list[tuple[str, str]]:
        """(word, tag) pairs for one sentence. Takes the options of `predict`."""
        if options or not self._tags_are_the_chains or type(words) not in (list, tuple):
            return self.tag_sents([words], **options)[0]
        batch = Batch.of((words,), len(self._tagset), self._first.needs)
        return tag_pairs(batch.words[0], self._first.chain(batch).viterbi()[0], self._tagset)

    def tag_sents(self, sentences: Iterable[Words], **options: Any) -> list[list[tuple[str, str]]]:
        """(word, tag) pairs for each sentence. Takes the options of `predict`."""
        batch = self._batch(sentences)
        tagged = zip(batch.words, self.predict(batch, **options), strict=True)
        return [list(zip(words, tags, strict=True)) for words, tags in tagged]

    def accuracy(self, gold: Any) -> float | None:
        """The share of words that get their tag, as NLTK's taggers have it."""
        return self.evaluate(gold).word_accuracy

    def tag_one(self, tokens: Sequence[str], index: int, history: object = ()) -> str:
        """One word's tag in its sentence. With the next two names, NLTK takes it as `backoff=`."""
        return self._last_sentence.tag_at(tokens, index)

    choose_tag = tag_one

    @property
    def _taggers(self) -> list[Tagger]:
        return [self]

    @cached_property
    def _last_sentence(self) -> LastSentence:
        return LastSentence(self.tag)

    def tag_corpus(
        self,
        sentences: Iterable[Sentence],
        *,
        decoder: str = "viterbi",
        confidence: bool = False,
        threshold: float | None = None,
        seed: int | None = 0,
        sweeps: int = DEFAULT_SWEEPS,
        burn_in: int | None = None,
    ) -> Iterator[Sentence]:
        """A copy of each Sentence with every layer in its own column, lazily and in flat memory."""
        settings = self._settings([decoder], threshold, sweeps, burn_in, seed)
        pipeline = self._set if threshold is None else self._set.with_spans()
        stream = sentences_of(as_rows(sentences), pipeline.tokenizer.split)
        return inference.tag_stream(pipeline.models, stream, decoder, confidence, settings)

    def chain(self, sentences: Iterable[Words]) -> Chain:
        """The distribution over taggings that every other method draws on."""
        return self._decoding(self._batch(sentences)).chain

    def marginals(self, words: Words) -> Floats:
        """[words, tags]: the probability of each tag at each word."""
        return self.chain([words]).marginals()

    def log_prob(self, words: Words, tags: Iterable[str | None]) -> float:
        """log p(tags | words). None stands for any tag; a tag not in the tag set gives -inf."""
        from chaintag.evaluation.decoders import log_probabilities

        batch = self._batch([words])
        gold = self._first.layer.tags_for(batch.words[0], Sentence(batch.words[0], tags).tags)
        chain = self._decoding(batch).chain
        return float(log_probabilities(chain, chain.log_partition(), gold, self._first.layer)[0])

    def nbest(self, words: Words, n: int) -> list[tuple[list[str], float]]:
        """Up to `n` taggings with their log probabilities, best first."""
        decoding = self._decoding(self._batch([words]))
        log_z, paths = float(decoding.chain.log_partition()[0]), decoding.chain.nbest(n)[0]
        return [(decoding.named(tags)[0], min(score - log_z, 0.0)) for tags, score in paths]

    def sample(
        self,
        words: Words,
        n: int = 5,
        *,
        method: str = "exact",
        seed: int | None = None,
        sweeps: int = DEFAULT_SWEEPS,
        burn_in: int | None = None,
    ) -> list[list[str]]:
        """`n` taggings drawn from p(tags | words), by the "exact" or the "gibbs" method."""
        options = DecodingOptions.checked(sweeps, burn_in, seed)
        decoding = self._decoding(self._batch([words]), options)
        return [decoding.named(tags)[0] for tags in decoding.samples(n, method)]

    def entities(
        self, words: Words, *, threshold: float | None = None, types: Names | None = None
    ) -> list[Entity]:
        """The spans of the best tagging, each with the probability of exactly that span.

        With a `threshold`, they are instead the likeliest spans that are at least so likely.
        `types` is as in `with_types`. Inner spans, and other layers', follow those that hold them.
        """
        settings = DecodingOptions.checked(threshold=threshold)
        return self._for_spans(types).entities(checked_sentences([words]), settings)[0]

    def extract(
        self, text: str, *, threshold: float | None = None, types: Names | None = None
    ) -> list[TextEntity]:
        """As `entities`, for raw text: `text[start:end]` is each entity."""
        options = None if threshold is None else DecodingOptions.checked(threshold=threshold)
        return self._for_spans(types).extract_one(check_text(text), options)

    def extract_many(
        self,
        texts: Iterable[str | Document],
        *,
        threshold: float | None = None,
        types: Names | None = None,
        threads: int | None = None,
    ) -> Iterator[list[TextEntity]]:
        """The entities of each text, lazily and in flat memory."""
        options, pipeline = DecodingOptions.checked(threshold=threshold), self._for_spans(types)
        return pipeline.extract(checked_texts(texts, "extract"), options, check_threads(threads))

    def extract_table(
        self,
        table: Table,
        *,
        text: str = "text",
        keep: Names = (),
        threshold: float | None = None,
        types: Names | None = None,
        threads: int | None = None,
    ) -> Table:
        """A table of the same kind, with a row for each entity in the column named `text`.

        It is of pandas, Polars, Arrow or datasets. Its columns are row (from 0), those in `keep`,
        start, end, label, text and probability. An Arrow RecordBatchReader is read lazily.
        """
        from chaintag.tables import TableExtractor

        options = DecodingOptions.checked(threshold=threshold)
        extractor = TableExtractor(self._for_spans(types), options, text, keep, threads)
        return cast(Table, extractor.table(table))

    def redact(
        self,
        text: str,
        *,
        types: Names | None = None,
        style: str = "label",
        threshold: float | None = None,
    ) -> str:
        """The text with its entities of those `types` replaced, and their other mentions too.

        By default they are all but the layer's `unredacted` ones, and every rule's match.
        A word goes if its probability of lying in such an entity reaches the `threshold`.
        `style` is "label" ([PER]), "mask" (a * for each character) or "pseudonym" ([PER_1]).
        """
        options: dict[str, Any] = {"types": types, "style": style, "threshold": threshold}
        return cast(str, next(self.redact_many([check_text(text)], **options, threads=1)))

    def redact_many(
        self,
        texts: Iterable[str | Document],
        *,
        types: Names | None = None,
        style: str = "label",
        threshold: float | None = None,
        threads: int | None = None,
    ) -> Iterator[Any]:
        """As `redact` for each text, lazily and in flat memory. A column's nulls give None."""
        from chaintag.redaction import Redactor

        redactor = Redactor(self._for_spans(), types, style, threshold)
        redacted = redactor.texts(checked_texts(texts, "redact"), check_threads(threads))
        return with_nulls_of(texts, redacted) if is_column(texts) else redacted

    def split(self, text: str, *, threads: int | None = None) -> list[TokenSpans]:
        """Raw text as sentences of (start, end), split as the corpus was."""
        found = self._set.tokenizer.split(check_text(text), (0,), check_threads(threads))
        return span_lists(found.spans, found.offsets)

    def annotate(self, text: str) -> Document:
        """Tokenize and tag raw text. It reads as sentences of tokens, each `text[start:end]`."""
        return self._set.annotate_one(check_text(text))

    def annotate_many(
        self, texts: Iterable[str | Document], *, threads: int | None = None
    ) -> Iterator[Document]:
        """As `annotate` for each text, lazily and in flat memory, and faster."""
        return self._set.annotate(checked_texts(texts, "annotate"), check_threads(threads))

    def evaluate(self, corpus: Any, *, decoder: str = "viterbi", **options: Any) -> Report:
        """Score against a tagged corpus, in flat memory. Takes the options of `compare`."""
        return self.compare(corpus, [decoder], **options)[decoder]

    def compare(
        self,
        corpus: Any,
        decoders: Sequence[str],
        *,
        labels: Names | None = None,
        strict: bool = False,
        threshold: float | None = None,
        types: Names | None = None,
        seed: int | None = 0,
        sweeps: int = DEFAULT_SWEEPS,
        burn_in: int | None = None,
    ) -> dict[str, Report]:
        """A report for each decoder, from one pass and one Gibbs run.

        With `types`, the model's spans and the gold ones of any other type are left out.
        The corpus and `labels` are as in `train`.
        """
        from chaintag.evaluation.corpus import GoldCorpus

        settings = self._settings(decoders, threshold, sweeps, burn_in, seed)
        gold = GoldCorpus.of(
            self._gold(corpus, labels, settings, types), self._set, settings, types
        )
        return gold.reports(list(decoders), strict, settings)

    def mistakes(
        self,
        corpus: Any,
        *,
        labels: Names | None = None,
        threshold: float | None = None,
        types: Names | None = None,
    ) -> list[Mistake]:
        """Where the first layer, or for texts the first with spans, differs from a corpus."""
        from chaintag import review

        settings = self._settings([], threshold)
        gold = self._gold(corpus, labels, settings, types)
        return review.judge(self._set, gold, settings, types=types).mistakes

    def suggest(self, pool: Iterable[Any], n: int = 200, *, exclude: Any = None) -> list[Any]:
        """The `n` items most worth labelling, best first: texts, Sentences or lists of words.

        `exclude` is a corpus, as `train` takes it, whose texts are done and so are left out.
        """
        from chaintag import review

        pool = pool if isinstance(pool, str | os.PathLike) else checked_pool(without_nulls(pool))
        done = () if exclude is None else as_rows(exclude)
        return review.suggest(self._set, pool, whole_number("n", n, least=1), done)

    @staticmethod
    def audit(
        corpus: Any,
        *,
        labels: Names | None = None,
        scheme: str = "auto",
        seed: int | None = 0,
        progress: Progress | None = None,
    ) -> list[Suspect]:
        """The tags of a corpus that the rest of it speaks against, likeliest mistakes first."""
        from chaintag import review
        from chaintag.formats.in_memory import as_corpus

        run = Run(seed_or_random(seed), None, progress or silent)
        return review.audit(as_corpus(corpus, labels), scheme_named(scheme), run)

    @property
    def models(self) -> Pipeline:
        """For the package's own commands and pages."""
        return self._set

    def _settings(
        self,
        decoders: Sequence[str],
        threshold: float | None,
        sweeps: int = DEFAULT_SWEEPS,
        burn_in: int | None = None,
        seed: int | None = 0,
    ) -> DecodingOptions:
        if {*map(check_decoder, decoders)} - {"viterbi"} and threshold is not None:
            raise ValueError("`threshold=` chooses the spans itself, and goes with no `decoder=`")
        if threshold is not None:
            self._for_spans().span_model()
        return DecodingOptions.checked(sweeps, burn_in, seed, threshold)

    def _gold(self, corpus: Any, labels: Any, settings: DecodingOptions, types: Any) -> Any:
        """Of a table's columns, the first layer takes its namesake, as "ner" does "ner_tags"."""
        from chaintag.formats.in_memory import USUAL_TAGS, as_corpus

        pipeline = self._set if types is None and settings.threshold is None else self._for_spans()
        layer = pipeline.models[0].layer
        usual = [USUAL_TAGS] if layer.scheme or pipeline.unloaded else []
        return as_corpus(corpus, labels, [layer.name, f"{layer.name}_tags", *usual])

    def _for_spans(self, types: Names | None = None) -> Pipeline:
        return self._set.with_spans(alone=True).with_types(types)

    def _decoding(self, batch: Batch, options: DecodingOptions | None = None) -> Decoding:
        return inference.decodings_of([self._first], batch, options or DecodingOptions(), None)[0]

    def _batch(self, sentences: Any) -> Batch:
        if type(sentences) is Batch:
            return sentences
        return Batch.of(checked_sentences(sentences), len(self._tagset), self._first.needs)


def _layer_names(layers: Names | None) -> list[str] | None:
    names = None if layers is None else names_in("layers", layers)
    if names == []:
        raise ValueError("layers must name at least one layer")
    return names
