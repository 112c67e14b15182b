"""Sentences that show the tokenizer what the treebank has too little of, such as key=value."""

import random
import re
from collections.abc import Iterator
from pathlib import Path

from chaintag import Sentence, read_corpus

# Two spaces part them. A bar is a cut with no space, A is a name, a any word, and 9 a number.
FORMS = """a|=|9  a|=|a  a|=|A  a_a|=|9  (|x|=|9|)  a|=|9|&|a|=|A  A|:|A  A|:|9  A|,|9  A|,|A|,|a
    A|;|A|;|9  A|,|+9  9|;|A  a|;|a  $|9|/|a  9|/|a  A|/|A  a|/|a  (|(|A|)|)  (|A A|)|)  a|[|9|]
    a|[|...|]  a|[|.|]  a|:)  A|:(  a|...|a  A|!!  9|GBP  9.50|EUR  9|USD  A|–|A  a|—|A  [|A|]|'s
    w/ a  24/7  A 9|, 9 A  9 A|, 9 A A  A|, 9 A|, A  9|,|A"""
_EACH = 14
_FRAME_WORDS = range(4, 11)


def cut_examples(treebank: list[Sentence], scratch: Path) -> list[Sentence]:
    """Each takes a noun's place in a short sentence. Hashtags follow some others."""
    choice = random.Random(0).choice
    tagged = [x for y in treebank for x in zip(y.words, y.column("upos"), strict=True)]
    values = {
        "A": [x for x, tag in tagged if tag == "PROPN" and x.isalpha() and x.istitle()],
        "a": [x for x, tag in tagged if tag == "NOUN" and x.isalpha() and x.islower()],
        "9": [str(7**n)[-size:] for n in range(20, 80) for size in (1, 2, 3, 6)],
    }
    frames = [
        x
        for x in treebank
        if len(x) in _FRAME_WORDS and all(map(str.isalpha, x.words[:-1])) and x.words[-1] in ".?!"
    ]

    def filled(form: str) -> str:
        return re.sub(r"(?<![^\W_])[Aa9](?![^\W_])", lambda x: choice(values[x[0]]), form)

    def texts() -> Iterator[str]:
        with_nouns = [x for x in frames if "NOUN" in x.column("upos")]
        for form in re.split(r"\s{2,}", FORMS) * _EACH:
            frame = choice(with_nouns)
            *words, last = frame.words
            words[frame.column("upos").index("NOUN")] = filled(form)
            yield " ".join(words) + ("" if "|" in words[-1] else f"|{last}")
        for *words, last in (choice(frames).words for _ in range(3 * _EACH)):
            yield f"{' '.join(words)}|{last} " + filled(choice(["#a", "#A", "#a #a"]))

    (path := scratch / "cuts.conllu").write_text("".join(map(_as_conllu, texts())), "utf-8")
    return list(read_corpus(path))


def _as_conllu(marked: str) -> str:
    rows = (
        f"{n}\t{word}\t_\tX\t_\t_\t_\t_\t_\t{'SpaceAfter=No' if cut else '_'}\n"
        for n, (word, cut) in enumerate(re.findall(r"([^ |]+)(\|?)", marked), 1)
    )
    return f"# newpar\n# text = {marked.replace('|', '')}\n{''.join(rows)}\n"
