"""The commands that make a model."""

import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

from chaintag._support.files import descriptor_of
from chaintag._support.limits import TEACHER_WORDS
from chaintag.cli import inputs, options, outputs
from chaintag.cli.messages import inert
from chaintag.cli.parser import Argument, Option
from chaintag.cli.progress import progress_bar
from chaintag.cli.summary import training_summary
from chaintag.data.adjustments import without_span_warnings
from chaintag.data.schemes import AUTO
from chaintag.formats.untagged import TextFile
from chaintag.models.kinds import KINDS, options_by_name
from chaintag.tagger import Tagger


def _kind_options() -> Iterator[tuple[str, Any]]:
    """Each one's annotation. Its help lists the kinds that have it, with their defaults."""
    for name, by_kind in options_by_name().items():
        first = next(iter(by_kind.values()))
        kinds = (x if y.default is None else f"{x} ({y.default})" for x, y in by_kind.items())
        help, check = f"{first.help} For {', '.join(kinds)}.", first.check
        described = Option(help, check.metavar, (first.flag,), check.parse)
        yield name, Annotated[list[str] if check.repeats else str, described]


def train(
    corpus: options.Corpora,
    output: options.NewModel,
    layers: Annotated[
        str | None, Option("The columns to predict. Default: the tag column.", "A,B")
    ] = None,
    features: Annotated[
        str | None, Option("Columns for the CRF to use as features.", "A,B")
    ] = None,
    scheme: options.Scheme = AUTO,
    gazetteers: Annotated[
        list[str] | None,
        Option("A gazetteer for the CRF; repeatable.", "LABEL=FILE", ("--gazetteer",)),
    ] = None,
    rules: options.Rules = None,
    base: Annotated[str | None, Option("A model to fine-tune, or en.", "MODEL")] = None,
    mentions: Annotated[
        bool, Option("Use a name's other mentions in its document. Default: on.")
    ] = True,
    recase: Annotated[
        bool, Option("Also learn from copies in lower, upper and title case.")
    ] = False,
    sentences: Annotated[
        bool | None,
        Option("Split texts into sentences, or keep each whole. Default: as the spans show."),
    ] = None,
    nested: Annotated[
        bool | None, Option("Learn spans inside spans. Default: if the corpus has them.")
    ] = None,
    unmarked: Annotated[
        str, Option("Texts without spans: keep, skip, or auto to check them.", "WHAT")
    ] = AUTO,
    untagged: Annotated[
        list[str] | None,
        Option("Unlabelled text, for word clusters and distillation; repeatable.", "FILE"),
    ] = None,
    teacher: Annotated[
        str | None, Option("A model to distil: it pseudo-labels that text.", "MODEL")
    ] = None,
    teacher_words: Annotated[int, Option("The most words that it labels.", "N")] = TEACHER_WORDS,
    teacher_labels: Annotated[
        str | None, Option("Keeps the pseudo-labels. Default: beside MODEL, until done.", "FILE")
    ] = None,
    kind: Annotated[str | None, Option(f"One of {', '.join(KINDS)}. Default: crf.", "NAME")] = None,
    dev: Annotated[str | None, Option("A held-out development set.", "FILE")] = None,
    seed: options.Seed = 0,
    format: options.Format = None,
    column: options.Column = None,
    text: options.Text = None,
    encoding: options.Encoding = None,
    labels: options.Labels = None,
    skip_bad: options.SkipBad = False,
    abbreviations: options.Abbreviations = None,
    overwrite: options.Overwrite = False,
    **of_kind: Annotated[Any, dict(_kind_options())],
) -> None:
    """Train a model on a tagged corpus."""
    lists = list(map(options.labelled_path, gazetteers or ()))
    outputs.check_apart(
        output,
        *corpus,
        dev,
        of_kind.get("vectors"),
        of_kind.get("encoder"),
        base,
        teacher,
        teacher_labels,
        abbreviations,
        *(untagged or ()),
        *(path for _, path in lists),
        *options.rule_files(rules),
    )
    draft = Path(f"{output}.teacher.jsonl") if teacher and descriptor_of(output) is None else None
    outputs.check_holds_model(output, overwrite)
    bad, formats = inputs.BadSentences(skip_bad), list[str]()
    reading = inputs.Reading(format, column, text, encoding, labels, bad.add)
    chosen = {name: value for name, value in of_kind.items() if value is not None}
    with bad, progress_bar() as progress, without_span_warnings():
        tagger = Tagger.train(
            reading.tagged(*corpus, formats=formats),
            layers=options.names(layers),
            features=options.names(features) or (),
            scheme=scheme,
            gazetteers=[{label: path} if label else path for label, path in lists],
            rules=options.rules_of(rules),
            base=base,
            mentions=mentions,
            recase=recase,
            sentences=AUTO if sentences is None else sentences,
            nested=AUTO if nested is None else nested,
            unmarked=unmarked,
            untagged=[TextFile(Path(x), encoding, text) for x in untagged] if untagged else None,
            teacher=teacher,
            teacher_words=teacher_words,
            teacher_labels=teacher_labels or draft,
            abbreviations=abbreviations or (),
            kind=kind,
            dev=None if dev is None else reading.tagged(dev),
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
    files: Annotated[list[str], Argument("Unlabelled text.", "FILE")],
    output: options.NewModel,
    n_classes: Annotated[int, Option("The number of clusters.", "N", ("--classes",))] = 45,
    seed: options.Seed = 0,
    text: options.Text = None,
    encoding: options.Encoding = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Cluster the words of unlabelled text, and save an HMM that tags the clusters."""
    outputs.check_apart(output, *files)
    outputs.check_printing(*files, output)
    outputs.check_holds_model(output, overwrite)
    with progress_bar() as progress:
        tagger = Tagger.induce(
            [TextFile(Path(x), encoding, text) for x in files],
            n_classes,
            seed=seed,
            progress=progress,
        )
        tagger.save(output, overwrite=overwrite)
    for tag, words in tagger.commonest_words().items():
        print(inert(textwrap.shorten(" ".join([tag, *words]), 80, placeholder="")))
    read = tagger.describe()["corpus"]
    print(
        inert(f"Read {read['words']:,} words in {read['sentences']:,} sentences"), file=sys.stderr
    )
    print(inert(f"Saved {output}: {tagger.kind}"), file=sys.stderr)
