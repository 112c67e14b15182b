"""Small made-up corpora, in which some words need context and some need their spelling."""

import random
from dataclasses import replace

import numpy as np

from chaintag import Tagger, WordEncoder
from chaintag.encoder.quantized import Quantized
from chaintag.encoder.vocabulary import Vocabulary
from chaintag.encoder.word_encoder import Affine

NOUNS = ["dog", "fish", "can", "garden", "café", "station", "painter", "walk", "nation", "reader"]
VERBS = ["fish", "walk", "see", "paint", "can", "follow"]
ADVERBS = ["slowly", "quickly", "badly", "gladly", "rarely", "here"]
PEOPLE = [["Alice"], ["Bob"], ["Mad", "Hatter"], ["Queen", "of", "Hearts"], ["Dinah"]]
PLACES = [["Paris"], ["New", "York"], ["Oslo"], ["Rio", "de", "Janeiro"], ["Lima"]]
FEATS = {"PRON": "Number=Plur|PronType=Prs", "NOUN": "Number=Sing", "AUX": "VerbForm=Fin"}


def parts_of_speech(n=200, seed=0):
    choose = random.Random(seed).choice
    sentences = []
    for _ in range(n):
        pairs = choose(
            [[("They", "PRON")], [("We", "PRON")], [("The", "DET"), (choose(NOUNS), "NOUN")]]
        )
        pairs += choose([[], [("can", "AUX")], [("ca", "AUX"), ("n't", "PART")]])
        pairs += [(choose(VERBS), "VERB")]
        pairs += choose([[], [(choose(["the", "a"]), "DET"), (choose(NOUNS), "NOUN")]])
        pairs += choose([[], [(choose(ADVERBS), "ADV")]])
        sentences.append([*pairs, (choose(".!?"), "PUNCT")])
    return sentences


def span_tags(label, length, scheme, after_same=False):
    begin, inside, end, single = {
        "IOB1": "BIIB" if after_same else "IIII",
        "IOB2": "BIIB",
        "IOE2": "IIEE",
        "IOBES": "BIES",
        "BILOU": "BILU",
    }[scheme]
    prefixes = single if length == 1 else begin + inside * (length - 2) + end
    return [f"{prefix}-{label}" for prefix in prefixes]


def entities(n=200, seed=0, scheme="IOB2"):
    choose = random.Random(seed).choice
    sentences = []
    for _ in range(n):
        pairs = []
        for words, label, after_same in [
            (choose(PEOPLE), "PER", False),
            (choose([["left"], ["went", "to"], ["thought", "of"]]), None, False),
            (choose(PLACES), "LOC", False),
            (choose([[], [], ["Norway"]]), "LOC", True),
            (choose([[], ["."]]), None, False),
        ]:
            tags = span_tags(label, len(words), scheme, after_same) if label else ["O"] * 2
            pairs += zip(words, tags, strict=False)
        sentences.append(pairs)
    return sentences


def learnt(tagger):
    """Its bytes, without the record of how it was trained."""
    return Tagger(replace(tagger.models, provenance=None)).to_bytes()


def words_of(sentences):
    return [[word for word, _ in sentence] for sentence in sentences]


def tags_of(sentences):
    return [[tag for _, tag in sentence] for sentence in sentences]


def treebank(sentences):
    """CoNLL-U with `# text` lines, the tags in lower case as XPOS, and FEATS for some of them."""
    blocks = []
    for pairs in sentences:
        text = " ".join(word for word, _ in pairs).replace(" n't", "n't")
        rows = [
            f"{n}\t{word}\t_\t{tag}\t{tag.lower()}\t{FEATS.get(tag, '_')}\t_\t_\t_\t_\n"
            for n, (word, tag) in enumerate(pairs, 1)
        ]
        blocks.append(f"# text = {text[:-2]}{text[-1]}\n{''.join(rows)}\n")
    return "".join(blocks)


def spans_in(tags):
    """(label, start, end) as conlleval reads them, written out plainly as a reference."""
    spans, is_open = [], False
    for t, tag in enumerate(tags):
        prefix, label = tag[0], tag[2:]
        if is_open and prefix in "IEL" and spans[-1][0] == label:
            spans[-1] = (label, spans[-1][1], t + 1)
        elif prefix != "O":
            spans.append((label, t, t + 1))
        is_open = prefix in "BI"
    return spans


def is_legal(tags, scheme):
    """Whether writing its spans in the scheme gives the same tags back."""
    rewritten, last = ["O"] * len(tags), None
    for label, start, end in spans_in(tags):
        rewritten[start:end] = span_tags(label, end - start, scheme, last == (label, start))
        last = (label, end)
    return rewritten == list(tags)


def marked_texts(n=120, seed=0):
    """(text, spans), with a possessive that touches some names."""
    choose = random.Random(seed).choice
    texts = []
    for _ in range(n):
        text, spans = "", []
        for words, label in [
            (choose(PEOPLE), "PER"),
            ([choose([" left ", "'s cat went to ", " thought of "])], None),
            (choose(PLACES), "LOC"),
            ([choose([". It rained.", ", slowly.", "-bound."])], None),
        ]:
            spans += [(len(text), len(text) + len(" ".join(words)), label)] * bool(label)
            text += " ".join(words)
        texts.append((text, spans))
    return texts


def rare_names(n, seed):
    """Most names come once, and show by their capital and neighbours. A third have none."""
    generator, fixed = random.Random(seed), random.Random("words")
    common = ["".join(fixed.choices("bdgkaeiou", k=5)) for _ in range(200)]

    def name():
        source = random.Random(generator.randrange(20)) if generator.random() < 0.2 else generator
        return "".join(source.choices("lmnrsaeiou", k=source.randrange(4, 8))).title()

    def sentence():
        parts = [[(x, "O")] for x in generator.choices(common, range(200, 0, -1), k=8)]
        for _ in range(generator.randrange(3)):
            person = [("Ms", "O"), (name(), "B-PER"), (name() + "son", "I-PER")]
            place = [("in", "O"), (name() + "ton", "B-LOC")]
            parts.append(generator.choice([person, person[1:], place, place[1:]]))
        if generator.random() < 0.15:
            parts.append([(name(), generator.choice(["O", "O", "O", "B-PER"]))])
        generator.shuffle(parts)
        return [*(pair for part in parts for pair in part), (".", "O")]

    return [sentence() for _ in range(n)]


def named(n, seed):
    """Most names come once. Some capitalised words are no names, and they come once too."""
    generator = random.Random(seed)
    weights = [1 / rank for rank in range(1, 301)]

    def new_word():
        return "".join(generator.choices("bdgkaeiou", k=7))

    def sentence():
        pairs = [(x, "O") for x in generator.choices(common, weights, k=6)]
        pairs += [(new_word(), "O") for _ in range(3)]
        name = new_word().title(), generator.choice(["B-X", "B-X", "B-X", "O"])
        pairs.insert(generator.randrange(9), name)
        return pairs

    common = [new_word() for _ in weights]
    return [sentence() for _ in range(n)]


def encoder(seed=0, credit=None, width=32):
    """With random weights, and rows for the features of the words of these corpora."""
    generator = np.random.default_rng(seed)
    words = sorted({word for pairs in (*parts_of_speech(), *entities()) for word, _ in pairs})
    keys = np.unique(Vocabulary(np.zeros(0, np.uint64)).feature_keys(words))[1:]
    sizes = [(2 * width, 5 * 32), (width, 2 * width), *[(width, 3 * width)] * 4]
    matrices = (Quantized.of(generator.normal(size=size) / size[1] ** 0.5) for size in sizes)
    layers = [Affine(x, np.float32(generator.normal(0, 0.1, len(x.scales)))) for x in matrices]
    table = Quantized.of(generator.normal(size=(len(keys), 32)))
    return WordEncoder(keys, table, layers, [1, 2, 1, 4], credit)
