"""The command that makes an encoder."""

import sys
from pathlib import Path
from typing import Annotated

from chaintag._support.files import descriptor_of
from chaintag._support.limits import ENCODER_DEPTH, ENCODER_WIDTH, PRETRAINING_WORDS
from chaintag.cli import inputs, options, outputs
from chaintag.cli.messages import inert
from chaintag.cli.parser import Argument, Option
from chaintag.cli.progress import progress_bar
from chaintag.formats.untagged import TextFile
from chaintag.tagger import Tagger


def pretrain(
    output: Annotated[str, Option("The encoder file to write.", "ENCODER", ("--output", "-o"))],
    corpora: Annotated[
        list[str] | None, Argument("Tagged files, each with tags of its own.", "CORPUS")
    ] = None,
    untagged: Annotated[list[str] | None, Option("Unlabelled text; repeatable.", "FILE")] = None,
    untagged_words: Annotated[
        int, Option("The most words of it that are used.", "N")
    ] = PRETRAINING_WORDS,
    teacher: Annotated[
        str | None, Option("A Hugging Face encoder: a hub name or a folder.", "NAME")
    ] = None,
    width: Annotated[int, Option("The size of a word's vector.", "N")] = ENCODER_WIDTH,
    depth: Annotated[int, Option("The number of convolutions.", "N")] = ENCODER_DEPTH,
    epochs: Annotated[int | None, Option("Passes over all the text.", "N")] = None,
    checkpoints: Annotated[
        str | None, Option("Keeps the work. Default: beside ENCODER, until done.", "FOLDER")
    ] = None,
    credit: Annotated[str | None, Option("The credit and licence to save with it.", "TEXT")] = None,
    device: Annotated[str, Option("Where to train, as cuda.", "NAME")] = "cpu",
    seed: options.Seed = 0,
    format: options.Format = None,
    column: options.Column = None,
    text: options.Text = None,
    encoding: options.Encoding = None,
    labels: options.Labels = None,
    skip_bad: options.SkipBad = False,
    overwrite: options.Overwrite = False,
) -> None:
    """Pretrain an encoder for `train --encoder`. If it is stopped, the same command resumes."""
    outputs.check_apart(output, *(corpora or ()), *(untagged or ()))
    outputs.check_holds_model(output, overwrite, is_encoder=True)
    draft = Path(f"{output}.checkpoints") if descriptor_of(output) is None else None
    bad = inputs.BadSentences(skip_bad)
    reading = inputs.Reading(format, column, text, encoding, labels, bad.add)
    with bad, progress_bar() as progress:
        encoder = Tagger.pretrain(
            list(map(reading.tagged, corpora or ())),
            untagged=[TextFile(Path(x), encoding, text) for x in untagged] if untagged else None,
            untagged_words=untagged_words,
            teacher=teacher,
            width=width,
            depth=depth,
            epochs=epochs,
            checkpoints=checkpoints or draft,
            credit=credit,
            device=device,
            seed=seed,
            progress=progress,
        )
        encoder.save(output, overwrite=overwrite)
    if draft is not None and checkpoints is None:
        from chaintag.training.pretrain.checkpoints import discard

        discard(draft)
    print(inert(f"Saved {output}: {depth} convolutions of width {width}"), file=sys.stderr)
