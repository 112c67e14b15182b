"""Rebuilds the English model. It takes about two hours on one core, nearly all for the teacher.

python scripts/build_english.py DATA WORK

DATA has the folders ewt, uner-ewt and untagged that docs/benchmarks.md describes, with Universal
NER's released en_ewt-ud-train.iob2 in uner-ewt. WORK keeps the teacher and its labels, so that
another run takes a few minutes. Empty it whenever the data changes.
"""

import argparse
import io
from itertools import compress
from pathlib import Path

import numpy as np
from english_data import LAYERS, NOT_LISTED, treebank, untagged, with_emoji, with_other_signs

import chaintag
from chaintag import Sentence, Tagger, storage
from chaintag.inference.pipeline import Pipeline
from chaintag.linear import Table

ENCODER = "distilbert/distilroberta-base"
CREDIT = (
    "Trained on UD English EWT 2.16, Universal NER, and model-labelled public text; CC BY-SA 4.0. "
    "chaintag's pretrained/NOTICE.txt has each credit"
)
# The only runs of letters that are cut. The treebank also cuts typos, such as "travellers".
FUSED = (
    "aint arent cannot cant couldnt didnt doesnt dont gonna gotta hadnt hasnt havent hes im isnt "
    "ive outta shes shouldnt thats theres theyre wanna wasnt werent whats wont wouldnt youre"
)
MOST_WEIGHTS = {"upos": 600_000, "xpos": 800_000, "feats": 800_000, "ner": 450_000}


def teacher(corpus: list[Sentence], data: Path, work: Path) -> Path:
    if not (path := work / "teacher.chaintag").exists():
        layers, dev = [name for name in LAYERS if name != "lemma"], treebank(data, "dev", work)
        Tagger.train(corpus, layers=layers, dev=dev, kind="transformer", encoder=ENCODER).save(path)
    return path


def prune(model: dict, most: int) -> None:
    """Keeps the features whose weights are large and often of use, as each costs its key too."""
    table = Table(**model["weights"])
    accumulators = model["evidence"]  # AdaGrad's, under their name in the file
    worth = np.abs(table.values, dtype=np.float32) * np.sqrt(accumulators + 1.0)
    best = np.maximum.reduceat(worth, np.cumsum(table.counts, dtype=np.int64) - table.counts)
    worth = np.minimum(worth, best.repeat(table.counts) / 2)
    kept = worth > np.sort(worth)[-min(most, len(worth))]
    entries = (x[kept] for x in (table.entry_keys(), table.tags, table.values))
    model.update(weights=Table.from_entries(*entries)._asdict(), evidence=accumulators[kept])


def unlist(contents: storage.Contents) -> None:
    """Even the made-up addresses and numbers stay out of the lists: they could be somebody's."""
    words, lemma = contents.shared["words"], contents.layers["lemma"]
    listed = np.array([not NOT_LISTED.search(word) for word in words])
    contents.shared["words"] = list(compress(words, listed))
    for layer in map(contents.layers.get, MOST_WEIGHTS):
        layer["model"]["classes"] = layer["model"]["classes"][listed]
        pairs = Table(**layer["counts"]["word_tags"])
        kept = listed[pairs.entry_keys()]
        numbers = (np.cumsum(listed, dtype=np.int32) - 1)[pairs.entry_keys()[kept]]
        table = Table.from_entries(numbers, pairs.tags[kept], pairs.values[kept])
        layer["counts"]["word_tags"] = table._asdict()
    for table in (lemma["listed"], lemma["model"]["dictionary"]):
        for key, value in list(table.items()):
            if any(map(NOT_LISTED.search, [key, *([value] if isinstance(value, str) else value)])):
                del table[key]


def build(data: Path, work: Path) -> Tagger:
    corpus = treebank(data, "train", work)
    tagger = Tagger.train(
        corpus + with_emoji(corpus) + with_other_signs(corpus),
        layers=LAYERS,
        untagged=untagged(data, work),
        teacher=teacher(corpus, data, work),
        teacher_labels=work / "teacher.jsonl",
        abbreviations=Path(__file__).with_name("english_abbreviations.txt"),
    )
    tagger.save(work / "unpruned.chaintag")
    return finished(tagger)


def finished(tagger: Tagger) -> Tagger:
    contents = storage.read(io.BytesIO(tagger.to_bytes()))
    for name, most in MOST_WEIGHTS.items():
        prune(contents.layers[name]["model"], most)
    unlist(contents)
    contents.shared["conventions"]["fused"] = FUSED.split()
    contents.shared["credit"] = CREDIT
    return Tagger(Pipeline.from_contents(contents))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    target = Path(chaintag.__file__).with_name("pretrained") / "en.chaintag"
    build(**vars(parser.parse_args())).save(target)
    print(f"{target}: {target.stat().st_size / 1e6:.2f} MB")
