"""From a table of short messages to a table with a row for each entity, on one thread.

Name parts to run only those.
"""

import sys
from functools import partial

import pandas as pd
import polars as pl
import pyarrow as pa
from corpora import UNER, messages
from measure import best_times, print_table
from peers import english_spacy

from chaintag import Tagger

N_FOR_SPACY = 2000


def speed(n_texts: int, seconds: float) -> str:
    return f"{n_texts / seconds:,.0f}"


def by_rows(tagger: Tagger, frame: pd.DataFrame) -> pd.DataFrame:
    found = zip(frame["id"], tagger.extract_many(frame["text"], threads=1), strict=True)
    rows = [(key, *entity) for key, entities in found for entity in entities]
    return pd.DataFrame(rows, columns=["id", "text", "label", "start", "end", "probability"])


def ways(tagger: Tagger, texts: list[str]) -> list[str]:
    columns = {"id": list(range(len(texts))), "text": texts}
    tables = pd.DataFrame(columns), pl.DataFrame(columns), pa.table(columns)
    seconds = best_times(
        lambda: list(tagger.extract_many(texts, threads=1)),
        partial(by_rows, tagger, tables[0]),
        *(partial(tagger.extract_table, table, keep="id", threads=1) for table in tables),
        rounds=7,
    )
    return [f"{speed(len(texts), x)} ({seconds[0] / x:.2f}x)" for x in seconds]


def libraries() -> None:
    taggers = {
        "A CRF from Universal NER": Tagger.train(UNER.path("train")),
        "English": Tagger.pretrained("en", "ner"),
    }
    header = ["Messages a second", "`extract_many` on a list", "The same, from pandas to pandas"]
    header += [f"`extract_table`, {x}" for x in ("pandas", "Polars", "Arrow")]
    print_table(header, ([name, *ways(x, messages(1))] for name, x in taggers.items()))


def spacy() -> None:
    """Its usual way, with only the component that entities need."""
    nlp, tagger = english_spacy(enable=["ner"]), Tagger.pretrained("en", "ner")
    frame = pd.DataFrame({"text": messages()[:N_FOR_SPACY]}).reset_index(names="id")

    def theirs() -> pd.DataFrame:
        docs = zip(frame["id"], nlp.pipe(frame["text"]), strict=True)
        rows = [
            (n, x.start_char, x.end_char, x.label_, x.text) for n, doc in docs for x in doc.ents
        ]
        return pd.DataFrame(rows, columns=["id", "start", "end", "label", "text"])

    ours, other = best_times(
        lambda: tagger.extract_table(frame, keep="id", threads=1), theirs, rounds=3
    )
    row = [
        "pandas to pandas",
        *(speed(len(frame), x) for x in (ours, other)),
        f"{other / ours:.0f}x",
    ]
    print_table(["Messages a second", "English", "spaCy's `en_core_web_sm`", "Ratio"], [row])


if __name__ == "__main__":
    for part in (libraries, spacy):
        if part.__name__ in sys.argv or not sys.argv[1:]:
            part()
