"""Rebuilds the English encoder. With two cores and bfloat16, that takes about an hour and a half.

python scripts/build_encoder.py DATA WORK [--device cuda]

DATA has the corpora that docs/encoder.md lists. WORK keeps the teacher, its output (4 GB) and the
checkpoints, so the same command resumes a run that was stopped.
"""

import argparse
from pathlib import Path

from english_corpora import English

import chaintag
from chaintag import Tagger, WordEncoder
from chaintag.cli.progress import progress_bar

TEACHER = "distilbert/distilroberta-base"
UNTAGGED_WORDS, EPOCHS = 3_800_000, 6
CREDIT = (
    "The English encoder was trained on public corpora and model-labelled text, and distilled from "
    "DistilRoBERTa (Apache 2.0); CC BY-SA 4.0. chaintag's pretrained/NOTICE.txt has each credit"
)


def build(data: Path, work: Path, device: str) -> WordEncoder:
    english = English(data)
    with progress_bar() as progress:
        return Tagger.pretrain(
            english.corpora(),
            untagged=english.untagged(),
            untagged_words=UNTAGGED_WORDS,
            teacher=TEACHER,
            epochs=EPOCHS,
            checkpoints=work,
            credit=CREDIT,
            device=device,
            progress=progress,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--device", default="cpu")
    target = Path(chaintag.__file__).with_name("pretrained") / "en.encoder"
    build(**vars(parser.parse_args())).save(target)
    print(f"{target}: {target.stat().st_size / 1e6:.2f} MB")
