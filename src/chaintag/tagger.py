"""`Tagger`: joins corpora, models, chains and evaluation. It does no maths itself."""

import io
import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from chaintag import modelfile
from chaintag.arguments import seed_or_random
from chaintag.arrays import Floats, Integers, split_evenly
from chaintag.batches import batches
from chaintag.chain import Chain, Moves
from chaintag.chain.chain import DEFAULT_SWEEPS
from chaintag.corpus import Sentence, sentences_of
from chaintag.decoding import Decoding, Sweeps, check_decoder
from chaintag.entities import Entity, find_entities
from chaintag.evaluation import Report
from chaintag.evaluation.decoders import DecoderScores, log_probabilities
from chaintag.features._lexicon import tag_lists, word_lists
from chaintag.files import FilePath, replacing
from chaintag.parallel import check_threads, thread_map
from chaintag.parts import Parts
from chaintag.progress import Progress, silent
from chaintag.spans import SpanTags, legal_moves
from chaintag.text import TokenSpans, split_by_rule
from chaintag.training import train_parts

Words = Iterable[str]

_PRETRAINED = Path(__file__).with_name("pretrained")
_SCORES_PER_TASK = (2**16, 2**18)  # fewer do not repay a thread; more fall out of the cache
_FEW_TASKS = 16


class Token(NamedTuple):
    text: str
    start: int
    end: int  # exclusive
    tag: str
    confidence: float


class Tagger:
    """A trained model. It never changes, so threads and processes can share one.

    Methods that can run Gibbs sampling take `sweeps` and `burn_in`, as `Chain.gibbs` does.
    """

    def __init__(self, parts: Parts) -> None:
        """Use `train`, `load` or `pretrained`."""
        self._parts, self._model, self._tagset = parts, parts.model, parts.tagset
        self._legal = None
        if parts.scheme:
            self._legal = Moves(
                len(parts.tagset), *legal_moves(parts.tagset, parts.scheme).scores()
            )

    @classmethod
    def train(
        cls,
        corpus: Any,
        *,
        kind: str = "crf",
        dev: Any = None,
        seed: int | None = 0,
        threads: int | None = None,
        progress: Progress | None = None,
        **options: Any,
    ) -> "Tagger":
        """Train on a path, on Sentences, or on lists of (word, tag) pairs; a tag may be None.

        `kind` is "crf", "hmm" or "bilstm-crf", and docs/models.md lists the options of each.
        `progress` is called with a task's name, the steps done, and the steps in all or None.
        """
        settings = (seed_or_random(seed), check_threads(threads), progress or silent)
        return cls(train_parts(corpus, kind, dev, *settings, options))

    def save(self, path: FilePath) -> None:
        """Write one file, which replaces an old one only once it is complete."""
        with replacing(path) as file:
            file.write(self._pack())

    @classmethod
    def load(cls, path: FilePath) -> "Tagger":
        with Path(path).open("rb") as file:
            return cls._read(file, os.fspath(path))

    @classmethod
    def pretrained(cls, language: str = "en") -> "Tagger":
        """A model that comes with the package: "en" tags English with Universal POS tags."""
        available = sorted(path.stem for path in _PRETRAINED.glob("*.chaintag"))
        if language not in available:
            raise ValueError(f"no model for {language!r} is included, only: {', '.join(available)}")
        return cls(_pretrained_parts(language))

    def __reduce__(self) -> tuple[Any, ...]:
        return self._read, (io.BytesIO(self._pack(compression=1)), "pickled Tagger")

    def __repr__(self) -> str:
        return f"<Tagger: {self.kind}, {len(self._tagset)} tags>"

    @property
    def kind(self) -> str:
        return self._model.kind

    @property
    def tagset(self) -> list[str]:
        """The tags, in the order of the columns of `marginals` and of `chain`."""
        return list(self._tagset)

    @property
    def scheme(self) -> str | None:
        """The scheme, such as "IOB2", if the tags mark spans."""
        return self._parts.scheme

    def predict(
        self,
        sentences: Iterable[Words],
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
        settings = Sweeps.checked(sweeps, burn_in, seed)
        lists, offsets = word_lists(sentences, len(self._tagset))
        runs = self._runs(offsets)

        def decode(run: slice) -> list[list[str]]:
            chain = self._chain(lists[run], threads if len(runs) == 1 else 1, run.start)
            return self._named(
                Decoding(chain, self._model, self._legal, settings).tags(decoder), chain
            )

        results = thread_map(decode, runs, threads if self._model.scores_in_threads else 1)
        return [tags for result in results for tags in result]

    def tag(self, words: Words, **options: Any) -> list[tuple[str, str]]:
        """(word, tag) pairs for one sentence. Takes the options of `predict`."""
        if options:
            return self.tag_sents([words], **options)[0]
        lists, _ = word_lists((words,), len(self._tagset))
        chain = self._chain(lists)
        return list(zip(lists[0], self._named(chain.viterbi()[0], chain)[0], strict=True))

    def tag_sents(self, sentences: Iterable[Words], **options: Any) -> list[list[tuple[str, str]]]:
        """(word, tag) pairs for each sentence. Takes the options of `predict`."""
        lists, _ = word_lists(sentences, len(self._tagset))
        tagged = zip(lists, self.predict(lists, **options), strict=True)
        return [list(zip(words, tags, strict=True)) for words, tags in tagged]

    def tag_corpus(
        self,
        sentences: Iterable[Sentence],
        *,
        decoder: str = "viterbi",
        confidence: bool = False,
        seed: int | None = 0,
        sweeps: int = DEFAULT_SWEEPS,
        burn_in: int | None = None,
    ) -> Iterator[Sentence]:
        """Each Sentence with predicted tags, lazily and in flat memory, for `write_corpus`."""
        check_decoder(decoder)
        for batch, decoding in self._decodings(sentences, Sweeps.checked(sweeps, burn_in, seed)):
            tags, offsets = decoding.tags(decoder), decoding.chain._offsets
            values = decoding.confidences(tags).tolist() if confidence else None
            named = self._named(tags, decoding.chain)
            for sentence, first, names in zip(batch, offsets.tolist(), named, strict=False):
                yield sentence.with_tags(names, values and values[first : first + len(names)])

    def chain(self, sentences: Iterable[Words]) -> Chain:
        """The distribution over taggings that every other method draws on."""
        return self._chain(word_lists(sentences, len(self._tagset))[0])

    def marginals(self, words: Words) -> Floats:
        """[words, tags]: the probability of each tag at each word."""
        return self.chain([words]).marginals()

    def log_prob(self, words: Words, tags: Iterable[str | None]) -> float:
        """log p(tags | words). None stands for any tag; a tag not in the tag set gives -inf."""
        sentence = Sentence(getattr(words, "words", words), tags)
        chain = self.chain([sentence.words])
        return float(
            log_probabilities(chain, chain.log_partition(), sentence.tags, self._tagset)[0]
        )

    def nbest(self, words: Words, n: int) -> list[tuple[list[str], float]]:
        """Up to `n` taggings with their log probabilities, best first."""
        chain = self.chain([words])
        log_z = float(chain.log_partition()[0])
        return [
            (self._named(x, chain)[0], min(score - log_z, 0.0)) for x, score in chain.nbest(n)[0]
        ]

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
        chain = self.chain([words])
        decoding = Decoding(chain, self._model, self._legal, Sweeps.checked(sweeps, burn_in, seed))
        return [self._named(tags, chain)[0] for tags in decoding.samples(n, method)]

    def entities(self, words: Words) -> list[Entity]:
        """The spans of the best tagging, each with the probability of exactly that span."""
        if not self.scheme:
            raise ValueError("this model's tags do not mark spans, as B-PER and I-PER would")
        return find_entities(self.chain([words]), SpanTags(self._tagset))

    def annotate(self, text: str) -> list[list[Token]]:
        """Split raw text into sentences of tagged tokens; `text[start:end]` is each token."""
        if not isinstance(text, str):
            raise TypeError(f"annotate takes a string, not {type(text).__name__}")
        spans = self._split(text)
        sentences = (Sentence([" ".join(text[a:b].split()) for a, b in x]) for x in spans)
        return [
            [
                Token(text[start:end], start, end, str(tag), confidence)
                for (start, end), tag, confidence in zip(
                    tokens, tagged.tags, tagged.confidences or (), strict=True
                )
            ]
            for tokens, tagged in zip(
                spans, self.tag_corpus(sentences, confidence=True), strict=True
            )
        ]

    def evaluate(self, corpus: Any, *, decoder: str = "viterbi", **options: Any) -> Report:
        """Score against a tagged corpus, in flat memory. Takes the options of `compare`."""
        return self.compare(corpus, [decoder], **options)[decoder]

    def compare(
        self,
        corpus: Any,
        decoders: Sequence[str],
        *,
        strict: bool = False,
        seed: int | None = 0,
        sweeps: int = DEFAULT_SWEEPS,
        burn_in: int | None = None,
    ) -> dict[str, Report]:
        """A report for each decoder, from one pass and one Gibbs run."""
        scores = DecoderScores(list(map(check_decoder, decoders)), self._tagset, strict)
        sentences = sentences_of(corpus, self._parts.conllu_column)
        for batch, decoding in self._decodings(sentences, Sweeps.checked(sweeps, burn_in, seed)):
            scores.add(batch, decoding, self._model.knows([x.words for x in batch]))
        return scores.reports()

    def _pack(self, compression: int = 6) -> bytes:
        return modelfile.pack(self._parts.fields(), compression)

    @classmethod
    def _read(cls, file: BinaryIO, name: str) -> "Tagger":
        try:
            return cls(Parts.from_record(modelfile.unpack(file)))
        except modelfile.ModelFileError as error:
            raise modelfile.ModelFileError(f"{name}: {error}") from None
        except ValueError as error:
            raise modelfile.ModelFileError(f"{name}: not a sound model: {error}") from None

    def _split(self, text: str) -> list[TokenSpans]:
        return self._parts.segmenter.split(text) if self._parts.segmenter else split_by_rule(text)

    def _chain(self, lists: list[list[str]], threads: int | None = None, first: int = 0) -> Chain:
        emissions, offsets = self._model.score(lists)
        return Chain._from_parts(emissions, self._model.moves, offsets, threads, first)

    def _named(self, tags: Integers, chain: Chain) -> list[list[str]]:
        return tag_lists(tags, chain._offsets, self._tagset)

    def _runs(self, offsets: Integers) -> list[slice]:
        n_words = int(offsets[-1])
        fewest, most = (max(n // len(self._tagset), 256) for n in _SCORES_PER_TASK)
        return split_evenly(offsets, max(min(n_words // fewest, _FEW_TASKS), n_words // most))

    def _decodings(
        self, sentences: Iterable[Sentence], sweeps: Sweeps
    ) -> Iterator[tuple[list[Sentence], Decoding]]:
        for first, batch in batches(sentences, len(self._tagset)):
            chain = self._chain(word_lists(batch, len(self._tagset))[0], None, first)
            yield batch, Decoding(chain, self._model, self._legal, sweeps)


@cache
def _pretrained_parts(language: str) -> Parts:
    return Tagger.load(_PRETRAINED / f"{language}.chaintag")._parts
