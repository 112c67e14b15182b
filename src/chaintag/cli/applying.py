"""The commands that apply a model to new text."""

import os
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice, repeat
from typing import Annotated

from chaintag._support.progress import Progress, counted
from chaintag.chain.chain import DEFAULT_SWEEPS
from chaintag.cli import inputs, options, outputs
from chaintag.cli.messages import inert
from chaintag.cli.parser import Option
from chaintag.cli.progress import progress_bar
from chaintag.data import CorpusError, Sentence
from chaintag.data.batch import PAUSE
from chaintag.data.token_columns import TokenColumns
from chaintag.formats import registry
from chaintag.formats.common.formulas import is_tsv
from chaintag.formats.common.raw import RawRun, TaggedTexts
from chaintag.formats.entity_tables import entity_rows, entity_table, format_for_entities
from chaintag.formats.extracting import Found, Text, entity_lines, open_texts
from chaintag.formats.format import Format
from chaintag.formats.jsonl import JSONL
from chaintag.formats.opening import format_of_path
from chaintag.formats.parquet import PARQUET, require_pyarrow
from chaintag.formats.tagging import OldLabels, may_hold_labels, output_format, what_is_lost
from chaintag.formats.text import TEXT
from chaintag.formats.writing import texts_of
from chaintag.inference import DecodingOptions, TextEntity, documents
from chaintag.inference.pipeline import Pipeline
from chaintag.inference.results import BestTags


def tag(
    file: options.Input = "-",
    model: options.Model = None,
    layers: options.Layers = None,
    decoder: Annotated[str, Option(f"{options.DECODER_HELP}.", "NAME")] = "viterbi",
    to: Annotated[
        str | None, Option(f"One of {', '.join(registry.writable())}. Default: as read.", "FORMAT")
    ] = None,
    confidence: Annotated[bool, Option("Add each tag's probability.")] = False,
    threshold: options.Threshold = None,
    types: options.Types = None,
    rules: options.Rules = None,
    output: options.Output = "-",
    seed: options.Seed = 0,
    sweeps: options.Sweeps = DEFAULT_SWEEPS,
    burn_in: options.BurnIn = None,
    format: options.Format = None,
    column: options.Column = None,
    text: options.Text = None,
    encoding: options.Encoding = None,
    lines: options.Lines = False,
    abbreviations: options.Abbreviations = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Tag raw text, or a corpus in any format."""
    if to not in (None, *registry.writable()):
        raise ValueError(f"--to must be one of {', '.join(registry.writable())}, not {to!r}")
    read = model, abbreviations, *options.rule_files(rules)
    target = outputs.Target(output, "tag", overwrite, file, read)
    usual = None if threshold is None else options.SPANS
    tagger, output = options.load(model, layers, abbreviations, usual, rules, types), target.path
    DecodingOptions.checked(sweeps, burn_in, seed)
    models = tagger.models.models
    is_plain = (
        (decoder, confidence, threshold, column) == ("viterbi", False, None, None)
        and not any(x.needs.columns for x in models)
        and not target.is_in_place
    )

    def raw_layers(found: Format) -> tuple[str, ...]:
        """Raw text then needs no Sentences, which cost more than their tags."""
        is_raw = output_format(found, [], output, to).raw_from == found.plain.name
        return tuple(tagger.layers) if is_plain and is_raw else ()

    opened = inputs.open_for(tagger, file, format, column, text, encoding, lines, raw_layers)
    with opened as (found, given), progress_bar(not _is_at_terminal(file, output)) as progress:
        if raw_layers(found):
            written, run = output_format(found, [], output, to), RawRun(given)
            write_raw = written.write_raw
            assert write_raw is not None
            batches = _tagged_texts(tagger.models, run, found is TEXT, lines, progress)
            batches = target.carrying(batches, lambda x: any(map(may_hold_labels, x.records)))

            def texts() -> Iterator[str | bytes]:
                yield from write_raw(batches, output)
                if (rest := run.sentences()) is not None:
                    own = tagger.tag_corpus(counted(rest, progress, "Tagging sentences"))
                    yield from texts_of(
                        target.carrying(own, may_hold_labels), written.name, output, False
                    )

            target.write(written.packed(texts(), found))
            return
        tagged: Iterable[Sentence] = tagger.tag_corpus(
            counted(given, progress, "Tagging sentences"),
            decoder=decoder,
            confidence=confidence,
            threshold=threshold,
            seed=seed,
            sweeps=sweeps,
            burn_in=burn_in,
        )
        first = list(islice(tagged, 1))
        written = output_format(found, first, output, to)
        tagged = target.carrying(chain(first, tagged), may_hold_labels)
        if target.is_in_place:
            target.losing(what_is_lost(found, written, first))
            # Only the same layers are sure to fill the same columns again.
            target.filling(ascii([column, *((x.layer.name, x.layer.tags) for x in models)]))
            tagged = tagged if target.is_own else _keeping_labels(tagged, target)
        # Without names, the user finds the tags by their position.
        target.write(written.packed(texts_of(tagged, written.name, output, False), found))


def _tagged_texts(
    pipeline: Pipeline, run: RawRun, is_text: bool, by_line: bool, progress: Progress
) -> Iterable[TaggedTexts]:
    pipeline, n_done = pipeline.without_sentences() if by_line else pipeline, 0
    wanted = BestTags([model.layer for model in pipeline.models], is_stream=True)
    annotator = documents.Annotator(pipeline.tokenizer, pipeline.models, wanted, DecodingOptions())
    for batch in annotator.stream(run.texts(), None, one_document=is_text and not by_line):
        tagged = run.with_records(*batch)
        n_done += len(tagged.annotations.segmentation)
        progress("Tagging sentences", n_done, None)
        yield tagged


def _keeping_labels(tagged: Iterable[Sentence], target: outputs.Target) -> Iterator[Sentence]:
    old = OldLabels()
    for sentence in tagged:
        target.losing(old.lost_in(sentence))
        yield sentence
    target.losing(old.lost_blanks())
    target.has_users_labels = old.exist()


def extract(
    file: options.Input = "-",
    model: options.Model = None,
    layers: options.Layers = None,
    threshold: options.Threshold = None,
    types: options.Types = None,
    rules: options.Rules = None,
    output: options.Output = "-",
    format: Annotated[
        str | None, Option(f"One of {', '.join(registry.with_texts())}.", "NAME")
    ] = None,
    text: options.Text = None,
    column: Annotated[
        str | None, Option("As --text, and JSON Lines get a copy of it under `text`.", "NAME")
    ] = None,
    encoding: options.Encoding = None,
    lines: Annotated[
        bool, Option("Each line is a text and one sequence, answered as it arrives.")
    ] = False,
    abbreviations: options.Abbreviations = None,
    skip_bad: Annotated[bool, Option("Leave out records that cannot be read.")] = False,
    overwrite: options.Overwrite = False,
) -> None:
    """Find named entities in raw texts, and write JSON Lines, or a .csv, .tsv or .parquet table."""
    if None not in (text, column):
        raise ValueError("--text and --column both name the text; give one of them")
    text = text if column is None else column
    read = model, abbreviations, *options.rule_files(rules)
    target = outputs.Target(output, "extract", overwrite, file, read)
    written, bad = format_for_entities(target.path), inputs.BadSentences(skip_bad, "record")
    if written is PARQUET:
        require_pyarrow()
        from chaintag.cli import parquet
    tagger = options.load(model, layers, abbreviations, options.SPANS, rules, types)
    settings = DecodingOptions.checked(threshold=threshold)
    pipeline, waiting = tagger.models, deque[Text]()
    pipeline.span_model()  # raises before any file is opened
    format = format or ("text" if lines else None)
    if written is PARQUET is format_of_path(file, format, may_be_prose=True):
        return parquet.extract(file, text, pipeline, settings, target)
    live, split = inputs.live(lines), pipeline.tokenizer.split

    def strings(texts: Iterable[Text | None]) -> Iterator[str | None]:
        is_empty = True
        for own in texts:
            if own is not None:
                waiting.append(own)
                is_empty = False
            yield None if own is None else own.text
        if bad.count and is_empty:
            raise CorpusError(f"no record can be read. The first: {bad.first}")
        if bad.count and target.is_in_place:
            target.losing("its bad lines")

    with (
        bad,
        open_texts(file, format, text, encoding, live, lines, split, bad.add) as (found, texts),
        progress_bar(not _is_at_terminal(file, target.path)) as progress,
    ):
        is_plain = found is TEXT
        pipeline = pipeline.without_sentences() if is_plain and lines else pipeline
        batches = pipeline.extractor(settings).stream(strings(texts), None, is_plain and not lines)
        results = target.carrying(
            _with_entities(batches, waiting, progress),
            lambda x: any(map(may_hold_labels, map(Text.kept_fields, x[0]))),
        )
        if target.is_in_place:
            target.losing("its layout" if found is not JSONL or written is not JSONL else None)
            if not (target.is_own or target.was_written_by("extract")):
                results = _keeping_entities(results, target)
        if written is PARQUET:
            target.write(parquet.of_entity_rows(entity_rows(results)))
        elif written is JSONL:
            target.write(entity_lines(results, copies_text=column is not None))
        else:
            target.write(entity_table(results, "\t" if is_tsv(target.path) else ","))


def _with_entities(
    batches: Iterable[documents.Annotated], waiting: deque[Text], progress: Progress
) -> Iterator[Found]:
    n_done = 0
    for texts, shares in batches:
        n_done += len(texts)
        progress("Reading texts", n_done, None)
        entities = list(map(TokenColumns.entities, shares, repeat(TextEntity), texts))
        yield [waiting.popleft() for _ in texts], entities


def _keeping_entities(found: Iterable[Found], target: outputs.Target) -> Iterator[Found]:
    for batch in found:
        for text, entities in zip(*batch, strict=True):
            if text.key in text.record:
                target.has_users_labels = True
                if text.record[text.key] != text.objects(entities):
                    target.losing(f"the entities of record {text.row + 1}")
        yield batch


def sample(
    file: options.Input = "-",
    model: options.Model = None,
    layers: options.Layers = None,
    n: Annotated[int, Option("Samples for each sentence.", "N", ("-n",))] = 5,
    method: Annotated[str, Option("One of exact, gibbs.", "NAME")] = "exact",
    seed: Annotated[
        int | None, Option("The random seed. Default: a new one each time.", "N")
    ] = None,
    sweeps: options.Sweeps = DEFAULT_SWEEPS,
    burn_in: options.BurnIn = None,
    format: options.Format = None,
    column: options.Column = None,
    text: options.Text = None,
    encoding: options.Encoding = None,
) -> None:
    """Sample tag sequences from the posterior, and print each after its log probability."""
    import random  # here, as it would slow the start of `tag`

    outputs.check_printing(file, model)
    tagger, seeds = options.load(model, layers), random.Random(seed)
    with (
        inputs.open_for(tagger, file, format, column, text, encoding) as (_, sentences),
        progress_bar(not sys.stdout.isatty()) as progress,
    ):
        for sentence in counted((x for x in sentences if x is not PAUSE), progress, "Sampling"):
            own_seed = seeds.getrandbits(64)
            for tags in tagger.sample(
                sentence, n, method=method, seed=own_seed, sweeps=sweeps, burn_in=burn_in
            ):
                print(f"{tagger.log_prob(sentence, tags):.3f}\t{_slashed(sentence.words, tags)}")
            print()


def _slashed(words: list[str], tags: list[str]) -> str:
    return inert(" ".join(map("{}/{}".format, words, tags)))


def _is_at_terminal(file: str, output: str) -> bool:
    return (output == "-" and os.isatty(1)) or (file == "-" and os.isatty(0))
