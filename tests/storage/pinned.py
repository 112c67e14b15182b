"""What a model makes of a few varied texts. `python pinned.py MODEL` adds its file to saved/."""

import json
import sys
from pathlib import Path

from chaintag import Tagger

SAVED = Path(__file__).parents[1] / "saved"
TEXTS = json.loads((SAVED / "texts.json").read_text(encoding="utf-8"))
SURE = 0.6  # a tag or an entity that is less likely may be tied with another


def results(tagger):
    """For each text, its sentences of offsets, its first layer's tags, and its entities."""
    facts = tagger.describe()
    has_spans = any(layer["scheme"] for layer in facts["layers"].values())
    for text in TEXTS:
        tokens = [] if facts["features"] else [x for own in tagger.annotate(text) for x in own]
        entities = tagger.extract(text) if has_spans and tokens else []
        yield {
            "tokens": [" ".join(f"{a}:{b}" for a, b in spans) for spans in tagger.split(text)],
            "tags": [[x.tag, round(x.confidence, 3)] for x in tokens],
            "entities": [[*x[1:4], round(x.probability, 3)] for x in entities],
        }


if __name__ == "__main__":
    for path in map(Path, sys.argv[1:]):
        lines = (json.dumps(x, separators=(",", ":")) + "\n" for x in results(Tagger.load(path)))
        with (SAVED / f"{path.stem}.jsonl").open("x", encoding="utf-8") as file:
            file.writelines(lines)
