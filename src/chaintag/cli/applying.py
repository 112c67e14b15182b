"""The commands that apply a model to new text."""

import os
import random
import sys
from collections import deque
from collections.abc import Iterator
from itertools import chain, islice
from typing import Annotated

from chaintag import inference
from chaintag._support.files import is_same_file
from chaintag._support.progress import counted
from chaintag.chain.chain import DEFAULT_SWEEPS
from chaintag.cli import inputs, options, outputs
from chaintag.cli.messages import inert
from chaintag.cli.options import option
from chaintag.cli.progress import progress_bar
from chaintag.data.batch import PAUSE
from chaintag.formats import columns, write_corpus
from chaintag.formats.extracting import Text, open_texts
from chaintag.formats.tagging import output_format
from chaintag.formats.writing import WRITERS, write_texts
from chaintag.inference import Sweeps
from chaintag.inference.streams import values_of


def tag(
    file: options.Input = "-",
    model: options.Model = None,
    layers: options.Layers = None,
    decoder: Annotated[str, option(f"{options.DECODER_HELP}.", metavar="NAME")] = "viterbi",
    to: Annotated[
        str | None,
        option(f"One of {', '.join(WRITERS)}. Default: as read.", metavar="FORMAT"),
    ] = None,
    confidence: Annotated[bool, option("Add each tag's probability.", "--confidence")] = False,
    threshold: options.Threshold = None,
    output: options.Output = "-",
    seed: options.Seed = 0,
    sweeps: options.Sweeps = DEFAULT_SWEEPS,
    burn_in: options.BurnIn = None,
    format: options.Format = None,
    column: options.Column = None,
    encoding: options.Encoding = None,
    lines: options.Lines = False,
    abbreviations: options.Abbreviations = None,
) -> None:
    """Tag raw text, or a corpus in any format."""
    if to not in (None, *WRITERS):
        raise ValueError(f"--to must be one of {', '.join(WRITERS)}, not {to!r}")
    output = outputs.checked_for_tags(output, file, model)
    outputs.check_apart(output, abbreviations)
    tagger = options.load(model, layers, abbreviations)
    Sweeps.checked(sweeps, burn_in, seed)
    models = tagger.models.models
    is_plain = (  # and then raw text needs no Sentences, which cost more than their tags
        (decoder, confidence, threshold, column, lines) == ("viterbi", False, None, None, False)
        and output_format("text", [], output, to) == "columns"
        and not any(x.needs.documents or x.needs.columns for x in models)
        and not is_same_file(file, output)
    )
    with (
        inputs.open_for(tagger, file, format, column, encoding, lines, is_plain) as (found, given),
        progress_bar(not _is_at_terminal(file, output)) as progress,
    ):
        if is_plain and found == "text":
            blocks = counted(given, progress, "Tagging passages")
            write_texts((columns.plain_text(x, values_of(models, x)) for x in blocks), output)
            return
        tagged = tagger.tag_corpus(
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
        outputs.check_in_place(output, file, found, written, first)
        write_corpus(chain(first, tagged), output, format=written)


def extract(
    file: options.Input = "-",
    model: options.Model = None,
    layers: options.Layers = None,
    threshold: options.Threshold = None,
    output: options.Output = "-",
    format: Annotated[str | None, option("text, jsonl, json or csv.", metavar="NAME")] = None,
    column: options.TextColumn = None,
    encoding: options.Encoding = None,
    lines: Annotated[
        bool, option("Each line is a text, answered as it arrives.", "--lines")
    ] = False,
    abbreviations: options.Abbreviations = None,
) -> None:
    """Find the entities in raw texts, and write them as JSON Lines."""
    output = outputs.checked_for_tags(output, file, model)
    outputs.check_apart(output, abbreviations)
    tagger = options.load(model, layers, abbreviations, usual="ner")
    settings = Sweeps.checked(threshold=threshold)
    finder, waiting = tagger.models.span_model(), deque[Text]()
    format = format or ("text" if lines else None)

    def strings() -> Iterator[str | None]:
        live = inputs.live(format, lines)
        with open_texts(file, format, column, encoding, live, lines) as (found, texts):
            if found != "jsonl" and output != "-" and is_same_file(file, output):
                raise ValueError(f"writing to {output} would destroy an input; choose another name")
            for text in texts:
                if text is not None:
                    waiting.append(text)
                yield None if text is None else text.text

    with progress_bar(not _is_at_terminal(file, output)) as progress:
        results = inference.extract(finder, tagger.split, strings(), settings)
        results = counted(results, progress, "Reading texts")
        write_texts((waiting.popleft().line_with(x.entities) for x in results), output)


def sample(
    file: options.Input = "-",
    model: options.Model = None,
    layers: options.Layers = None,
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
    outputs.check_printing(file, model)
    tagger, seeds = options.load(model, layers), random.Random(seed)
    with (
        inputs.open_for(tagger, file, format, column, encoding) as (_, sentences),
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
