"""The commands."""

import random
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

import chaintag
from chaintag.batches import batches
from chaintag.chain import builds
from chaintag.chain.chain import DEFAULT_SWEEPS
from chaintag.cli import display, options
from chaintag.cli.options import option
from chaintag.corpus import Sentence, formats, raw, read_corpus, write_corpus
from chaintag.corpus.detect import format_of_name
from chaintag.decoding import DECODERS
from chaintag.evaluation import Tally
from chaintag.evaluation.alignment import aligned
from chaintag.explain import explain_sentence, html_page
from chaintag.files import check_writable, replacing
from chaintag.models import KINDS
from chaintag.parallel import default_threads
from chaintag.tagger import Tagger

app = typer.Typer(
    help="Label sequences: parts of speech, entities, chunks.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

_DECODER_HELP = f"One of {', '.join(DECODERS)}"


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"chaintag {chaintag.__version__}")
        raise typer.Exit


@app.callback()
def _before_any_command(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version)
    ] = False,
) -> None:
    pass


@app.command()
def train(
    corpus: options.Corpus,
    output: Annotated[str, option("The model file to write.", "--output", "-o", metavar="MODEL")],
    kind: Annotated[str, option(f"One of {', '.join(KINDS)}.", metavar="NAME")] = "crf",
    dev: Annotated[str | None, option("Held-out data to steer by.", metavar="FILE")] = None,
    seed: options.Seed = 0,
    epochs: Annotated[int | None, option("For crf and bilstm-crf.", metavar="N")] = None,
    vectors: Annotated[str | None, option("Word vectors, for bilstm-crf.", metavar="FILE")] = None,
    device: Annotated[str | None, option("Such as cuda, for bilstm-crf.", metavar="NAME")] = None,
    format: options.Format = None,
    column: options.Column = None,
    encoding: options.Encoding = None,
) -> None:
    """Train a model on a tagged corpus."""
    _check_output(output, corpus, dev, vectors)
    reading: dict[str, Any] = {"format": format, "column": column, "encoding": encoding}
    given = {"epochs": epochs, "vectors": vectors, "device": device}
    chosen: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    with display.progress_bar() as progress:
        tagger = Tagger.train(
            read_corpus(corpus, **reading),
            kind=kind,
            dev=None if dev is None else read_corpus(dev, **reading),
            seed=seed,
            progress=progress,
            **chosen,
        )
        tagger.save(output)
    print(f"Saved {output}: {kind}, {len(tagger.tagset):,} tags", file=sys.stderr)


@app.command()
def evaluate(
    corpus: options.Corpus = "-",
    model: options.Model = None,
    decoder: Annotated[str, option(f"{_DECODER_HELP}, or all.", metavar="NAME")] = "viterbi",
    strict: options.Strict = False,
    json: options.Json = False,
    seed: options.Seed = 0,
    sweeps: options.Sweeps = DEFAULT_SWEEPS,
    burn_in: options.BurnIn = None,
    format: options.Format = None,
    column: options.Column = None,
    encoding: options.Encoding = None,
) -> None:
    """Score a model on a tagged corpus."""
    tagger = options.load(model)
    with (
        _open_for(tagger, corpus, format, column, encoding) as (_, sentences),
        display.progress_bar() as progress,
    ):
        reports = tagger.compare(
            display.counted(sentences, progress, "Tagging sentences"),
            DECODERS if decoder == "all" else [decoder],
            strict=strict,
            seed=seed,
            sweeps=sweeps,
            burn_in=burn_in,
        )
    if json:
        values = {name: report.to_dict() for name, report in reports.items()}
        display.print_json(values.get(decoder, values))
    else:
        display.print_reports(reports, of_decoders=True)


@app.command()
def tag(
    file: options.Input = "-",
    model: options.Model = None,
    decoder: Annotated[str, option(f"{_DECODER_HELP}.", metavar="NAME")] = "viterbi",
    to: Annotated[
        str | None,
        option(f"One of {', '.join(formats.WRITERS)}. Default: as read.", metavar="FORMAT"),
    ] = None,
    confidence: Annotated[bool, option("Add each tag's probability.", "--confidence")] = False,
    output: Annotated[str, option("Where to write.", "--output", "-o", metavar="FILE")] = "-",
    seed: options.Seed = 0,
    sweeps: options.Sweeps = DEFAULT_SWEEPS,
    burn_in: options.BurnIn = None,
    format: options.Format = None,
    column: options.Column = None,
    encoding: options.Encoding = None,
) -> None:
    """Tag raw text, or a corpus in any format."""
    if output != "-":
        _check_output(output, model)
    tagger = options.load(model)
    with (
        _open_for(tagger, file, format, column, encoding) as (found, sentences),
        display.progress_bar(output != "-" or not sys.stdout.isatty()) as progress,
    ):
        own = found if found in formats.WRITERS else None
        tagged = tagger.tag_corpus(
            display.counted(sentences, progress, "Tagging sentences"),
            decoder=decoder,
            confidence=confidence,
            seed=seed,
            sweeps=sweeps,
            burn_in=burn_in,
        )
        if confidence and own in ("pairs", "slash"):
            own = None  # they have no place for it
        write_corpus(tagged, output, format=to or format_of_name(output) or own)


@app.command()
def sample(
    file: options.Input = "-",
    model: options.Model = None,
    n: Annotated[int, option("Samples for each sentence.", "-n", metavar="N")] = 5,
    method: Annotated[str, option("exact or gibbs.", metavar="NAME")] = "exact",
    seed: Annotated[int | None, option("Default: a new one each time.", metavar="N")] = None,
    sweeps: options.Sweeps = DEFAULT_SWEEPS,
    burn_in: options.BurnIn = None,
    format: options.Format = None,
    column: options.Column = None,
    encoding: options.Encoding = None,
) -> None:
    """Draw taggings at random, and print each after its log probability."""
    tagger, seeds = options.load(model), random.Random(seed)
    with (
        _open_for(tagger, file, format, column, encoding) as (_, sentences),
        display.progress_bar(not sys.stdout.isatty()) as progress,
    ):
        for sentence in display.counted(sentences, progress, "Sampling"):
            words, own_seed = sentence.words, seeds.getrandbits(64)
            for tags in tagger.sample(
                words, n, method=method, seed=own_seed, sweeps=sweeps, burn_in=burn_in
            ):
                print(f"{tagger.log_prob(words, tags):.3f}\t{_slashed(words, tags)}")
            print()


@app.command()
def score(
    gold: Annotated[str, typer.Argument(metavar="GOLD")],
    predicted: Annotated[
        str | None,
        typer.Argument(metavar="PREDICTED", help="Default: GOLD's last two columns hold both."),
    ] = None,
    strict: options.Strict = False,
    json: options.Json = False,
    format: options.Format = None,
    column: options.Column = None,
    predicted_column: Annotated[str | None, option("Default: --column.", metavar="COLUMN")] = None,
    encoding: options.Encoding = None,
) -> None:
    """Compare predicted tags with gold ones."""
    if predicted is None:
        predicted, column, predicted_column = gold, column or "-2", predicted_column or "-1"
    if gold == predicted == "-":
        raise ValueError("standard input can be only one of the two files")
    pairs = aligned(
        read_corpus(gold, format=format, column=column, encoding=encoding),
        read_corpus(predicted, format=format, column=predicted_column or column, encoding=encoding),
        gold,
        predicted,
    )
    tally = Tally(strict=strict)
    for _, batch in batches(pairs, size=lambda pair: len(pair[0])):
        tally.add([truth.tags for truth, _ in batch], [guess.tags for _, guess in batch])
    report = tally.report()
    if not report.n_words:
        raise ValueError(f"{gold} has no tagged words; if it should, check --format and --column")
    if json:
        display.print_json(report.to_dict())
    else:
        display.print_reports({"Score": report}, of_decoders=False)


@app.command()
def explain(
    text: Annotated[str, typer.Argument(metavar="TEXT")],
    model: options.Model = None,
    html: Annotated[str | None, option("Also write a page of pictures.", metavar="FILE")] = None,
) -> None:
    """Show how sure the model is of each tag, and what else it considered."""
    if html is not None:
        _check_output(html, model)
    tagger = options.load(model)
    sentences = [[token.text for token in tokens] for tokens in tagger.annotate(text)]
    if not sentences:
        raise ValueError("the text has no words")
    explanations = [explain_sentence(tagger, words) for words in sentences]
    if html is not None:
        with replacing(html) as file:
            file.write(html_page(explanations).encode(errors="replace"))
    for explanation in explanations:
        rows = (
            [
                x.word,
                x.tag,
                display.percent(x.confidence),
                x.rival or "-",
                display.percent(x.rival_confidence),
            ]
            for x in explanation.choices
        )
        display.print_table(["Word", "Tag", "Confidence", "Runner-up", "Confidence"], rows, "013")
        print()
        taggings = ([display.percent(p), " ".join(tags)] for tags, p in explanation.taggings)
        display.print_table(["Probability", "Best taggings"], taggings, "1")
        print()


@app.command()
def info(
    model: Annotated[
        str | None, typer.Argument(metavar="MODEL", help="Default: the English model.")
    ] = None,
) -> None:
    """Describe a model, and name the kernels in use."""
    tagger = options.load(model)
    parts = tagger._parts
    facts = {
        "chaintag": chaintag.__version__,
        "Kernels": builds.NAME,
        "Threads": default_threads(),
        "Model": model or "en (included)",
        "Kind": tagger.kind,
        "Known words": f"{len(parts.model.lexicon.words):,}",
        "Tags": f"{len(tagger.tagset):,}: {' '.join(tagger.tagset)}",
        "Span scheme": tagger.scheme,
        "CoNLL-U column": parts.conllu_column,
        "Splits text": "as learnt" if parts.segmenter else "at white space and punctuation",
        "Credit": parts.credit,
    }
    for name, value in facts.items():
        if value is not None:
            print(f"{name + ':':16}{display.inert(value)}")


@contextmanager
def _open_for(
    tagger: Tagger, path: str, format: str | None, column: str | None, encoding: str | None
) -> Iterator[tuple[str, Iterator[Sentence]]]:
    """A file's format and sentences, with the model's own column and way of splitting text."""
    formats.check_format(format, formats.READERS)
    with formats.open_corpus(path, format, encoding, tagger.tagset) as (found, lines):
        if found == "text":
            yield found, raw.read(lines, column, tagger._split)
        else:
            yield found, formats.read_lines(lines, found, column, tagger._parts.conllu_column)


def _check_output(output: str, *inputs: str | None) -> None:
    check_writable(output)
    for path in filter(None, inputs):
        if Path(path).is_file() and Path(output).is_file() and Path(path).samefile(output):
            raise ValueError(f"writing to {output} would destroy an input; choose another name")


def _slashed(words: list[str], tags: list[str]) -> str:
    return display.inert(" ".join(map("{}/{}".format, words, tags)))
