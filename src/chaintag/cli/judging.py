"""The commands that score tags, and find what to label or correct."""

import sys
from collections.abc import Iterable
from itertools import chain, islice
from typing import Annotated, Any

from chaintag import review
from chaintag._support.progress import counted
from chaintag.chain.chain import DEFAULT_SWEEPS
from chaintag.cli import display, inputs, listings, options, outputs
from chaintag.cli.parser import Argument, Option
from chaintag.cli.progress import progress_bar
from chaintag.data import Document
from chaintag.data.adjustments import without_span_warnings
from chaintag.data.schemes import AUTO, scheme_named
from chaintag.evaluation.alignment import score_files
from chaintag.evaluation.texts import score_documents
from chaintag.explain import errors_page
from chaintag.formats import sentences_of
from chaintag.formats.corpus import open_two_columns
from chaintag.formats.pools import read_pool
from chaintag.formats.tagging import may_hold_labels
from chaintag.inference import DECODERS, DecodingOptions
from chaintag.review.suggestions import for_pool, found_in, ranked
from chaintag.tagger import Tagger


def evaluate(
    corpus: options.Corpus = "-",
    model: options.Model = None,
    layers: options.Layers = None,
    decoder: Annotated[str, Option(f"{options.DECODER_HELP}, or all.", "NAME")] = "viterbi",
    strict: options.Strict = False,
    threshold: options.Threshold = None,
    types: options.Types = None,
    rules: options.Rules = None,
    errors: Annotated[bool, Option("Show each error in its sentence.")] = False,
    html: Annotated[str | None, Option("Also write a page of the errors.", "FILE")] = None,
    json: options.Json = False,
    seed: options.Seed = 0,
    sweeps: options.Sweeps = DEFAULT_SWEEPS,
    burn_in: options.BurnIn = None,
    format: options.Format = None,
    column: options.Column = None,
    text: options.Text = None,
    encoding: options.Encoding = None,
    labels: options.Labels = None,
    skip_bad: options.SkipBad = False,
    overwrite: options.Overwrite = False,
) -> None:
    """Score a model on a tagged corpus."""
    outputs.check_printing(corpus, model)
    if html is not None:
        outputs.check_page(html, overwrite, corpus, model, *options.rule_files(rules))
    if (errors or html) and decoder == "all":
        raise ValueError("--errors and --html show the errors of one decoder, not of all")
    usual = None if types is None and threshold is None else options.SPANS
    tagger = options.load(model, layers, usual=usual, rules=rules)
    bad = inputs.BadSentences(skip_bad)
    reading = inputs.Reading(format, column, text, encoding, labels, bad.add)
    items: Iterable[Any] = reading.tagged(corpus, tagset=tagger.tagset)
    with bad, without_span_warnings(), progress_bar() as progress:
        items = list(items) if errors or html else items
        reports = tagger.compare(
            counted(items, progress, "Tagging"),
            DECODERS if decoder == "all" else [decoder],
            strict=strict,
            threshold=threshold,
            types=options.names(types),
            seed=seed,
            sweeps=sweeps,
            burn_in=burn_in,
        )
    mistakes = []
    if errors or html:
        settings = DecodingOptions.checked(sweeps, burn_in, seed, threshold)
        with without_span_warnings():
            judgement = review.judge(tagger.models, items, settings, decoder, options.names(types))
        mistakes = judgement.mistakes if errors else []
        if html is not None:
            outputs.write_page(html, errors_page(judgement, reports[decoder], corpus))
    if json:
        values = {name: report.to_dict() for name, report in reports.items()}
        listed = {"errors": [mistake.to_dict() for mistake in mistakes]} if errors else {}
        display.print_json(values.get(decoder, values) | listed)
        return
    listings.print_errors(mistakes)
    if len(next(iter(reports.values())).layers) > 1:
        display.print_layers(reports)
    else:
        display.print_reports(reports, of_decoders=True)


def score(
    gold: Annotated[str, Argument("The file of gold tags.", "GOLD")],
    predicted: Annotated[
        str | None, Argument("Default: GOLD's last two columns hold both.", "PREDICTED")
    ] = None,
    scheme: options.Scheme = AUTO,
    strict: options.Strict = False,
    json: options.Json = False,
    format: options.Format = None,
    column: options.Column = None,
    text: options.Text = None,
    predicted_column: Annotated[
        str | None, Option("The column of predictions. Default: --column.", "COLUMN")
    ] = None,
    encoding: options.Encoding = None,
    labels: options.Labels = None,
) -> None:
    """Compare predicted tags with gold ones."""
    outputs.check_printing(gold, predicted)
    scheme_named(scheme)  # files of texts have no use for it, but a slip is still one
    names = options.names(labels)
    if predicted is None:
        if text is not None:
            raise ValueError("--text is for texts with spans, which need a second file")
        with open_two_columns(gold, format, column, predicted_column, encoding, names) as both:
            report = score_files(*both, (gold, gold), strict, scheme)
    elif gold == predicted == "-":
        raise ValueError("standard input can be only one of the two files")
    else:
        reading = inputs.Reading(format, column, text, encoding, labels)
        truth = reading.tagged(gold)
        guesses = reading._replace(column=predicted_column or column).tagged(predicted)
        firsts = [list(islice(x, 1)) for x in (truth, guesses)]
        files = chain(firsts[0], truth), chain(firsts[1], guesses)
        if all(x and isinstance(x[0], Document) for x in firsts):
            report = score_documents(*files, (gold, predicted))
        else:
            report = score_files(
                sentences_of(files[0]), sentences_of(files[1]), (gold, predicted), strict, scheme
            )
    if not report.n_words:
        raise ValueError(f"{gold} has no tagged words; if it should, check --format and --column")
    if json:
        display.print_json(report.to_dict())
    else:
        display.print_reports({"Score": report}, of_decoders=False)


def suggest(
    pool: Annotated[str, Argument("The unlabelled items.", "POOL")],
    model: options.Model = None,
    layers: options.Layers = None,
    n: Annotated[int, Option("How many to pick.", "N", ("-n",), options.count)] = 200,
    output: options.Output = "-",
    exclude: Annotated[
        list[str] | None, Option("Leave out the texts of this corpus. Repeatable.", "FILE")
    ] = None,
    types: options.Types = None,
    rules: options.Rules = None,
    format: options.Format = None,
    text: options.TextColumn = None,
    encoding: options.Encoding = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Active learning: pick the items most worth labelling, best first."""
    read_from = pool, model, *(exclude or ()), *options.rule_files(rules)
    outputs.check_printing(*read_from)
    if read_from.count("-") > 1:
        raise ValueError("standard input can be only one of the files")
    target = outputs.Target(output, "suggest", overwrite, pool, read_from)
    tagger = options.load(model, layers, rules=rules, types=types)
    read = read_pool(pool, tagger.models.tokenizer.split, tagger.tagset, format, text, encoding)
    pipeline = for_pool(tagger.models, read.items)
    order, n_done = ranked(pipeline, read.items, exclude or ())
    chosen = order[:n]
    target.carries_labels = any(
        may_hold_labels(read.items[n]) or may_hold_labels(read.pieces[n]) for n in chosen
    )
    note = f"Picked {len(chosen):,} of {len(read.items):,}"
    note += f", leaving out {n_done:,} already done" * bool(exclude)
    texts = read.texts(chosen) if pipeline.has_spans else None
    if texts is not None and read.has_room_for_spans(target.path):
        target.write(read.with_spans(chosen, found_in(pipeline, texts), target.path))
    else:
        target.write(read.written(chosen, target.path))
        note += ". An output named .jsonl or .json would have their entities too" * bool(texts)
    print(note, file=sys.stderr)


def audit(
    corpus: options.Corpora,
    n: Annotated[
        int | None,
        Option("How many. Default: 50, or all with --json.", "N", ("-n",), options.count),
    ] = None,
    json: options.Json = False,
    scheme: options.Scheme = AUTO,
    seed: options.Seed = 0,
    format: options.Format = None,
    column: options.Column = None,
    text: options.Text = None,
    encoding: options.Encoding = None,
    labels: options.Labels = None,
    skip_bad: options.SkipBad = False,
) -> None:
    """List the likeliest label errors in a corpus."""
    outputs.check_printing(*corpus)
    bad = inputs.BadSentences(skip_bad)
    reading = inputs.Reading(format, column, text, encoding, labels, bad.add)
    with bad, progress_bar() as progress:
        items = reading.tagged(*corpus)
        suspects = Tagger.audit(items, scheme=scheme, seed=seed, progress=progress)
    if json:
        display.print_json([suspect._asdict() for suspect in suspects[:n]])
    else:
        listings.print_suspects(suspects, n or 50)
