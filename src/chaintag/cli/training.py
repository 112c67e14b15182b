"""The commands that make a model."""

import sys
import textwrap
from itertools import chain
from pathlib import Path
from typing import Annotated, Any

from chaintag._support.files import descriptor_of
from chaintag._support.limits import TEACHER_WORDS
from chaintag.cli import inputs, options, outputs
from chaintag.cli.messages import inert
from chaintag.cli.options import option
from chaintag.cli.progress import progress_bar
from chaintag.cli.summary import training_summary
from chaintag.data.adjustments import without_span_warnings
from chaintag.data.schemes import AUTO
from chaintag.formats.class_numbers import checked_labels
from chaintag.formats.corpus import check_arguments, read_items
from chaintag.formats.untagged import TextFile
from chaintag.models import KINDS
from chaintag.tagger import Tagger


def train(
    corpus: options.Corpora,
    output: Annotated[str, option("The model file to write.", "--output", "-o", metavar="MODEL")],
    layers: Annotated[
        str | None, option("The columns to predict. Default: the tag column.", metavar="A,B")
    ] = None,
    features: Annotated[str | None, option("Columns that the crf may read.", metavar="A,B")] = None,
    scheme: options.Scheme = AUTO,
    template: Annotated[
        list[str] | None, option("One more feature template; repeatable.", metavar="TEXT")
    ] = None,
    gazetteer: Annotated[
        list[str] | None, option("A list of names for the crf; repeatable.", metavar="LABEL=FILE")
    ] = None,
    base: Annotated[str | None, option("A model to go on from, or en.", metavar="MODEL")] = None,
    mentions: Annotated[bool, option("Let a name's other mentions in its document count.")] = True,
    sentences: Annotated[
        bool | None,
        option(
            "Split texts into sentences, or keep each as one sequence. Default: as the spans show.",
            "--sentences/--no-sentences",
        ),
    ] = None,
    unmarked: Annotated[
        str, option("Texts without spans: keep, skip, or auto to check them.", metavar="WHAT")
    ] = AUTO,
    untagged: Annotated[
        list[str] | None, option("Text for word classes and a teacher; repeatable.", metavar="FILE")
    ] = None,
    teacher: Annotated[
        str | None, option("A model that labels that text.", metavar="MODEL")
    ] = None,
    teacher_words: Annotated[int, option("The most that it labels.", metavar="N")] = TEACHER_WORDS,
    teacher_labels: Annotated[
        str | None, option("Keeps its work. Default: beside MODEL, until done.", metavar="FILE")
    ] = None,
    kind: Annotated[
        str | None, option(f"One of {', '.join(KINDS)}. Default: crf.", metavar="NAME")
    ] = None,
    encoder: Annotated[
        str | None, option("A hub name or a folder, for a transformer.", metavar="NAME")
    ] = None,
    dev: Annotated[str | None, option("Held-out data to steer by.", metavar="FILE")] = None,
    seed: options.Seed = 0,
    epochs: Annotated[int | None, option("For any kind but hmm.", metavar="N")] = None,
    vectors: Annotated[
        str | None, option("Word vectors, for crf and bilstm-crf.", metavar="FILE")
    ] = None,
    device: Annotated[
        str | None, option("Such as cuda, for a neural kind.", metavar="NAME")
    ] = None,
    format: options.Format = None,
    column: options.Column = None,
    encoding: options.Encoding = None,
    labels: options.Labels = None,
    skip_bad: options.SkipBad = False,
    abbreviations: options.Abbreviations = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Train a model on a tagged corpus."""
    lists = list(map(_labelled_path, gazetteer or ()))
    outputs.check_apart(
        output,
        *corpus,
        dev,
        vectors,
        base,
        teacher,
        teacher_labels,
        abbreviations,
        *(untagged or ()),
        *(path for _, path in lists),
    )
    draft = Path(f"{output}.teacher.jsonl") if teacher and descriptor_of(output) is None else None
    outputs.check_holds_model(output, overwrite)
    check_arguments(output, format, encoding)
    bad, formats = inputs.BadSentences(skip_bad), list[str]()
    reading = format, column, encoding, checked_labels(options.names(labels)), bad.add
    given = {
        "epochs": epochs,
        "vectors": vectors,
        "device": device,
        "templates": template or None,
        "encoder": encoder,
    }
    chosen: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    with bad, progress_bar() as progress, without_span_warnings():
        tagger = Tagger.train(
            chain(*(read_items(path, *reading, on_format=formats.append) for path in corpus)),
            layers=options.names(layers),
            features=options.names(features) or (),
            scheme=scheme,
            gazetteers=[{label: path} if label else path for label, path in lists],
            base=base,
            mentions=mentions,
            sentences=AUTO if sentences is None else sentences,
            unmarked=unmarked,
            untagged=[TextFile(Path(x), encoding) for x in untagged] if untagged else None,
            teacher=teacher,
            teacher_words=teacher_words,
            teacher_labels=teacher_labels or draft,
            abbreviations=abbreviations or (),
            kind=kind,
            dev=None if dev is None else read_items(dev, *reading),
            seed=seed,
            progress=progress,
            **chosen,
        )
        tagger.save(output, overwrite=overwrite)
    if draft is not None and teacher_labels is None:
        draft.unlink(missing_ok=True)
    for line in (*training_summary(tagger.describe(), formats), f"Saved {output}: {tagger.kind}"):
        print(inert(line), file=sys.stderr)


def induce(
    files: Annotated[list[str], options.argument(metavar="FILE...", help="Untagged text.")],
    output: Annotated[str, option("The model file to write.", "--output", "-o", metavar="MODEL")],
    classes: Annotated[int, option("How many to find.", metavar="N")] = 45,
    seed: options.Seed = 0,
    encoding: options.Encoding = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Find classes of words without labels, and save them as a tagger."""
    outputs.check_apart(output, *files)
    outputs.check_printing(*files, output)
    outputs.check_holds_model(output, overwrite)
    with progress_bar() as progress:
        tagger = Tagger.induce(
            map(Path, files), classes, seed=seed, encoding=encoding, progress=progress
        )
        tagger.save(output, overwrite=overwrite)
    for tag, words in tagger.commonest_words().items():
        print(inert(textwrap.shorten(" ".join([tag, *words]), 80, placeholder="")))
    read = tagger.describe()["corpus"]
    print(
        inert(f"Read {read['words']:,} words in {read['sentences']:,} sentences"), file=sys.stderr
    )
    print(inert(f"Saved {output}: {tagger.kind}"), file=sys.stderr)


def _labelled_path(given: str) -> tuple[str, str]:
    label, equals, path = given.partition("=")
    return (label, path) if equals and not Path(given).is_file() else ("", given)
