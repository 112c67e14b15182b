"""What a fuzzer starts from and calls.

A model must open and work, or raise ValueError. Any text must give sound tokens and entities.
"""

import hashlib
import html
import io
import json
import struct
import tempfile
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path

import toy

from chaintag import Document, Sentence, Tagger, crfsuite, storage
from chaintag._support.unicode import WHITE_SPACE
from chaintag.storage.record import encode_tree

BLOCK, PART = b"\xfe<block>\xfe", b"\xfe<part>\xfe"
START = b"\x89chaintag\r\n\x1a"
TEXT = "We can't go du Oslo—e.g. the dog-\nwalk. 😀 Alice left\n- it"


def crfsuite_seeds():
    for algorithm in ("lbfgs", "ap"):
        trainer = crfsuite.Trainer(algorithm, {"max_iterations": 3}, verbose=False)
        for pairs in toy.parts_of_speech(2):
            trainer.append([[word, "bias"] for word, _ in pairs], [tag for _, tag in pairs])
        yield crfsuite.modelfile.write(trainer.fitted())


def open_crfsuite(content):
    tagger = crfsuite.Tagger()
    try:
        tagger.open_inmemory(content)
    except ValueError:
        return False
    names = list(tagger.info().attributes)
    labels = tagger.tag([names, dict.fromkeys(names, -1e30), []])
    assert 0 <= tagger.probability(labels) <= 1 and 0 <= tagger.marginal(labels[0], 0) < 1.001
    return True


def model_seeds():
    """Files without their checksums, which no mutation would get past, and two with them."""
    with tempfile.TemporaryDirectory() as folder:
        du = (
            "# text = du\n1-2\tdu"
            + "\t_" * 8
            + "\n1\tde\tde\tX"
            + "\t_" * 6
            + "\n2\tle\tle\tX"
            + "\t_" * 6
        )
        (path := Path(folder, "a.conllu")).write_text(
            toy.treebank(toy.parts_of_speech(2) * 10) + du, "utf-8"
        )
        taggers = [
            Tagger.train(path, layers=["upos", "lemma"], epochs=1),
            Tagger.train(
                toy.entities(2),
                gazetteers={"PER": ["Alice", "Bob", "Dinah", "Mad", "Queen"]},
                epochs=1,
            ),
            Tagger.train(toy.entities(2), kind="hmm"),
        ]
    for tagger in taggers:
        shared, splitter, layers, _ = storage.read(io.BytesIO(tagger.to_bytes()))
        trees = (encode_tree(x) if x else (b"", []) for x in (shared, splitter, *layers.values()))
        yield b"2" + PART.join(BLOCK.join([text, *map(bytes, arrays)]) for text, arrays in trees)
    old = (Path(__file__).parent / "saved/v1-hmm.chaintag").read_bytes()
    size, content = struct.unpack_from("<Q", old, 16)[0], zlib.decompress(old[32:-32])
    yield from (b"1" + content[:size] + PART + content[size:], old, taggers[-1].to_bytes())


def sealed(content):
    parts = content[1:].split(PART)
    if content[:1] == b"1":
        whole = b"".join(parts)
        file = START + struct.pack("<IQQ", 1, len(parts[0]), len(whole)) + zlib.compress(whole, 1)
        return file + hashlib.sha256(file).digest()
    if content[:1] != b"2":
        return content
    blocks = [part.split(BLOCK) if part else [] for part in [*parts, b""][: max(len(parts), 2)]]
    entries = [[[len(x), len(x), hashlib.sha256(x).hexdigest()] for x in own] for own in blocks]
    layers = list(zip(("upos", "lemma", "more"), entries[2:], strict=False))
    index = json.dumps({"shared": entries[0], "splitter": entries[1] or None, "layers": layers})
    head = START + struct.pack("<IQ", 2, len(index)) + index.encode()
    return b"".join([head, hashlib.sha256(head).digest(), *(x for own in blocks for x in own)])


def open_model(content):
    try:
        tagger = Tagger.from_bytes(sealed(content))
    except ValueError:
        return False
    with suppress(ValueError):  # such as for a column that it now reads, or for no possible path
        tagger.annotate(TEXT)
        tagger.nbest(Sentence(["We", "zork"]), 2)
        tagger.commonest_words()
    return True


# A byte below 128 is that character, 255 starts any code point, and the others are these.
PIECES = [
    *"…—–“”‘’«»€°•😀©é한がñ。！、東´ʼﬁ🇩🏽٣Σǅ\ud800\U0010ffff\ufeff\ufe0f\u20e3\u00a0\u2010",
    *"\u00ad\u200d\u200b\u2028\u2029\u2060\u0958\u212b\u0301\u0316\u093f\u1161",
    *("\n\n", "\r\n", ". ", "? ", "- ", "## ", "1. ", "iv) ", "To: ", "12:30", "[1, 2]", "-\n"),
    *("www.", ".com", "https://", ".txt", "The ", "I.", "Mr. ", "No. ", "et al.", "Ph.D.", "St. "),
    *("doin'", "'em", "n't", "du ", "gonna", "Alice Lane", " in Paris", " he said.", " :-)", " xD"),
    *("<b>", "</b>", "<br />", "<p>", '<a href="', '">', "<!--", "-->", "<unk>", "**", "]("),
    *("&amp;", "&#39;", "&nbsp;", "&#x301;", "&#10;", "&#0;", "&fjlig;", "&lt;", "&nvlt;"),
    *("a" * 70, "a line of some words that goes on\n", "Dipl.-Ing. ", "a.b.c."),
]


def text_seeds():
    yield from (TEXT.encode("ascii", "ignore"), bytes(range(32, 255)), bytes(range(254, 127, -1)))


def text_of(content):
    pieces, rest = [], iter(content)
    for byte in rest:
        if byte == 255:
            pieces.append(chr((next(rest, 0) << 12 | next(rest, 0) << 4) % 0x110000))
        else:
            pieces.append(chr(byte) if byte < 128 else PIECES[(byte - 128) % len(PIECES)])
    return "".join(pieces)


@cache
def text_taggers():
    """One with each kind of tokenizer."""
    saved = Path(__file__).parent / "saved"
    by_rule = Tagger.train(toy.entities(), abbreviations=["Dipl.-Ing. +"])
    glued = [Document(f"my{x}shoe", [(2, 2 + len(x), "B")]) for x in ("Nike", "Gap", "Puma") * 9]
    return [
        Tagger.pretrained("en", ["upos", "lemma", "ner"]),
        by_rule,
        Tagger.train([[("Lane,", "B-A"), ("J.", "I-A"), ("du", "B-T")]] * 9, sentences=False),
        Tagger.train([*glued, *[Document("I like Nike", [(7, 11, "B")])] * 99]),
        *(Tagger.load(saved / f"{name}.chaintag") for name in ("v1-crf", "v2-lemmas", "v4-nested")),
    ]


def read_text(content):
    text = text_of(content)
    for tagger in text_taggers():
        alone, (_, second, _) = tagger.annotate(text), tagger.annotate_many(["a <b>", text, text])
        assert alone == second
        spans = list(dict.fromkeys(map(tuple, alone.offsets.tolist())))
        edges = [0, *(edge for span in spans for edge in span), len(text)]
        assert edges == sorted(edges) and all(a < b for a, b in spans) and all(alone)
        gaps = "".join(text[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True))
        assert not html.unescape(gaps).strip(WHITE_SPACE)
        if any(model.layer.scheme for model in tagger.models.models):
            for entity in (*tagger.extract(text), *tagger.extract(text, threshold=0.1)):
                assert (
                    0 <= entity.probability <= 1 and entity.text == text[entity.start : entity.end]
                )
    return True


TARGETS = {
    "crfsuite": (crfsuite_seeds, open_crfsuite),
    "model": (model_seeds, open_model),
    "text": (text_seeds, read_text),
}
