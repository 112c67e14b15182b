"""A made-up corpus with spans inside spans, written with brackets: [ORG Bank of [LOC Peru]]."""

import random
import re

from chaintag import Document

PEOPLE = ["Alice", "Bob Stone", "Dinah", "Mary Ann"]
PLACES = ["Peru", "New York", "Oslo", "Lima"]
SHAPES = [
    "[PER {0}] went to [LOC {1}] .",
    "We called the [ORG Bank of [LOC {1}]] today .",
    "They like the [ORG [PER {0}] Foundation] .",
    "It sued the [ORG Friends of the [ORG Bank of [LOC {1}]]] again .",
    "The match was won by [ORG [LOC {1}]] .",
    "We saw [PER [TITLE Dr] {0}] there .",
]


def parsed(marked):
    """Its spans come outermost first."""
    text, spans, opened = "", [], []
    for label, closes, piece in re.findall(r"\[(\w+) |(\])|([^][]+)", marked):
        if label:
            opened.append(len(spans))
            spans.append([len(text), None, label])
        elif closes:
            spans[opened.pop()][1] = len(text)
        text += piece
    return Document(text, spans)


def texts(n=120, seed=0):
    choose = random.Random(seed).choice
    return [
        parsed(SHAPES[k % len(SHAPES)].format(choose(PEOPLE), choose(PLACES))) for k in range(n)
    ]


def columns(documents, inner_first=False, n_columns=4):
    """A column of tags for each depth."""
    blocks = []
    for document in documents:
        words = list(re.finditer(r"\S+", document.text))
        rows = [[] for _ in words]
        for start, end, label in document.entities[:: -1 if inner_first else 1]:
            own = [x for x, word in zip(rows, words, strict=True) if start <= word.start() < end]
            depth = max(map(len, own))
            for n, row in enumerate(own):
                row += [*["O"] * (depth - len(row)), f"{'I' if n else 'B'}-{label}"]
        lines = (
            [x[0], *y, *["O"] * (n_columns - len(y))] for x, y in zip(words, rows, strict=True)
        )
        blocks.append("".join("\t".join(line) + "\n" for line in lines))
    return "\n".join(blocks)
