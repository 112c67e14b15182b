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
from itertools import product
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from english_model import layers
from english_model.corpora import English
from english_model.guidelines import TYPES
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
from chaintag import Sentence, Tagger, read_corpus
from chaintag._support.files import replacing
from chaintag.chain.calibration import fit_temperature
from chaintag.cli.progress import progress_bar
from chaintag.data import Batch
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
MOST_WEIGHTS = {"upos": 500_000, "xpos": 750_000, "feats": 1_700_000, "ner": 250_000}
COSTS_OF_PARTING = {"B": 3.0, "I": 1.0}  # in log odds, after a span's first word and a later one
UNREDACTED = ["EVENT", "NORP", "PERCENT", "PRODUCT", "QUANTITY", "WORK_OF_ART"]
# A length of time is a DATE or a TIME, but it identifies nobody.
_UNIT = "(?:sec|second|min|minute|hr|hour|day|night|week|fortnight|month|yr|year|decade)s?"
_COUNT = (
    r"\d{1,3}(?:\.\d)?(?!\d)|an?|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
    "|(?:thir|four|fif|six|seven|eigh|nine)teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty"
    "|few|several|many|couple|of|half|and|to|or|more|for|about|over|working|business"
)
LENGTH_OF_TIME = (
    rf"(?i)(?=.{{2,40}}{_UNIT}\b)(?:(?:{_COUNT}|{_UNIT})(?:(?<=\d)|\b)[-–,\s]{{0,3}}){{2,10}}"
)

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
    tokenizing = kept("tokenizer", lambda: layers.for_its_tokenizer(english, gold, work))
    dev = list(read_corpus(data / "ewt/en_ewt-ud-dev.conllu"))
    return calibrated(joined(tokenizing, linear, ner), dev)


def joined(tokenizing: Tagger, linear: Tagger, ner: Tagger) -> Tagger:
    contents = contents_of(Tagger(replace(linear.models, tokenizer=tokenizing.models.tokenizer)))
    entities, words = contents_of(ner), listed(contents.shared["words"])
    for own in contents, entities:
        keep_words(own, words)
    contents.layers["ner"] = entities.layers["ner"]
    contents.layers["ner"].update(unredacted=UNREDACTED, unredacted_text=LENGTH_OF_TIME)
    keep_names_whole(contents.layers["ner"])
    keep_weights(contents, MOST_WEIGHTS)
    unlist_lemmas(contents.layers["lemma"])
    contents.shared["conventions"]["fused"] = FUSED.split()
    contents.shared.update(credit=CREDIT, provenance=None)  # no one run of `train` made it
    return tagger_of(contents._replace(encoder=entities.encoder))


def keep_names_whole(layer: dict[str, Any]) -> None:
    """The teacher tags each word alone, so it may part a name. Two of one type seldom touch."""
    layer["transitions"], number = layer["transitions"].copy(), layer["tags"].index
    for name, (letter, cost) in product(TYPES, COSTS_OF_PARTING.items()):
        move = number(f"{letter}-{name}"), number(f"B-{name}")
        layer["transitions"][move] -= cost * layer["temperature"]


def calibrated(tagger: Tagger, dev: list[Sentence]) -> Tagger:
    """Last, since pruning changes how sure the linear layers are."""
    contents = contents_of(tagger)
    for model in (x for x in tagger.models.models if x.layer.name in layers.LINEAR):
        numbers = {tag: n for n, tag in enumerate(model.layer.tags)}
        tags = [numbers.get(x or "_", -1) for y in dev for x in y.column(model.layer.name)]
        chain = model.chain(Batch.of([x.words for x in dev], len(numbers), model.needs))
        factor = fit_temperature([(chain, np.array(tags, np.int32))])
        contents.layers[model.layer.name]["temperature"] *= factor
    return tagger_of(contents)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--wordnet", type=Path, default=Path("/usr/share/wordnet"))
    parser.add_argument("--device", default="cpu")
    target = Path(chaintag.__file__).with_name("pretrained") / "en.chaintag"
    build(**vars(parser.parse_args())).save(target)
    print(f"{target}: {target.stat().st_size / 1e6:.2f} MB")
