"""Rebuilds the English model and its encoder.

python scripts/build_english.py DATA WORK --device cuda

DATA has the corpora that docs/english.md lists, and Debian's wordnet-base has WordNet. It needs the
`bench` group of packages. WORK keeps the teacher, its output (15 GB) and each finished step, so the
same command resumes a run that was stopped. Empty it whenever the data or the settings change.
"""

import argparse
import pickle
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from english_model import layers
from english_model.corpora import English
from english_model.pool import english_pool
from english_model.pruning import (
    contents_of,
    keep_weights,
    keep_words,
    listed,
    tagger_of,
    unlist_lemmas,
)
from english_model.teaching import teach, treebank_tags
from english_model.treebank import treebank

import chaintag
from chaintag import Tagger
from chaintag._support.files import replacing
from chaintag.cli.progress import progress_bar
from chaintag.models.neural.devices import usable_device
from chaintag.training.pretrain.descent import Setting

CREDIT = (
    "Trained on UD English EWT 2.16, public entity corpora and model-labelled text; CC BY-SA 4.0. "
    "chaintag's pretrained/NOTICE.txt has each credit"
)
# The only runs of letters that are cut. The treebank also cuts typos, such as "travellers".
FUSED = (
    "aint arent cannot cant couldnt didnt doesnt dont gonna gotta hadnt hasnt havent hes im isnt "
    "ive outta shes shouldnt thats theres theyre wanna wasnt werent whats wont wouldnt youre"
)
MOST_WEIGHTS = {"upos": 500_000, "xpos": 750_000, "feats": 700_000, "ner": 250_000}
UNREDACTED = ["EVENT", "NORP", "PERCENT", "PRODUCT", "QUANTITY", "WORK_OF_ART"]

T = TypeVar("T")


def build(data: Path, work: Path, wordnet: Path, device: str) -> Tagger:
    def kept(name: str, make: Callable[[], T]) -> T:
        if not (path := work / f"{name}.pickle").is_file():
            with replacing(path) as file:
                pickle.dump(make(), file)
        found: T = pickle.loads(path.read_bytes())
        return found

    work.mkdir(parents=True, exist_ok=True)
    english = English(data)
    pool, tagsets = kept("pool", lambda: english_pool(english))
    with progress_bar() as progress:
        setting = Setting(usable_device(device), 0, progress)
        entities, encoder = kept("taught", lambda: teach(pool, work, setting))
        start = layers.last(pool, layers.WORDS_FOR_LINEAR)[0]
        tags = kept("tags", lambda: treebank_tags(pool, start, work, setting))
    gold = treebank(english.treebank, work)
    first = kept("first", lambda: layers.first_model(english, gold, pool))
    student = kept("student", lambda: layers.from_the_teacher(first, pool, tags, tagsets))
    linear = kept("linear", lambda: layers.from_the_treebank(student, gold, wordnet))
    ner = kept("ner", lambda: layers.of_entities(english, pool, entities, encoder))
    return joined(first, linear, ner)


def joined(first: Tagger, linear: Tagger, ner: Tagger) -> Tagger:
    """With the first's tokenizer, as fine-tuning trains a tokenizer again."""
    tokenizer = first.models.tokenizer
    contents = contents_of(Tagger(replace(linear.models, tokenizer=tokenizer)))
    entities, words = contents_of(ner), listed(contents.shared["words"])
    for own in contents, entities:
        keep_words(own, words)
    contents.layers["ner"] = entities.layers["ner"] | {"unredacted": UNREDACTED}
    keep_weights(contents, MOST_WEIGHTS)
    unlist_lemmas(contents.layers["lemma"])
    contents.shared["conventions"]["fused"] = FUSED.split()
    contents.shared.update(credit=CREDIT, provenance=None)  # no one run of `train` made it
    return tagger_of(contents._replace(encoder=entities.encoder))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--wordnet", type=Path, default=Path("/usr/share/wordnet"))
    parser.add_argument("--device", default="cpu")
    target = Path(chaintag.__file__).with_name("pretrained") / "en.chaintag"
    build(**vars(parser.parse_args())).save(target)
    print(f"{target}: {target.stat().st_size / 1e6:.2f} MB")
