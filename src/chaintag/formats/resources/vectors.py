"""Word vectors from a word2vec or GloVe text file."""

import numpy as np

from chaintag._support.arrays import Floats
from chaintag._support.files import FilePath
from chaintag._support.unicode import normalized
from chaintag.formats.lines import BLANK, open_lines

_MOST_UNSEEN_WORDS = 100_000  # these files list the commonest words first
_BYTE_ORDER_MARK = "\xef\xbb\xbf"


def read_vectors(path: FilePath, vocabulary: list[str]) -> tuple[list[str], Floats]:
    """Those of the training words and of the commonest others, scaled to a common size."""
    wanted = {*vocabulary, *(word.lower() for word in vocabulary)}
    vectors: dict[str, Floats] = {}
    size = 0
    with open_lines(path, "latin-1") as lines:  # as bytes, since each word is decoded by itself
        for number, raw in enumerate(lines, 1):
            if not (line := raw.removeprefix(_BYTE_ORDER_MARK).strip(BLANK).replace("\t", " ")):
                continue
            if not size:
                first, *rest = line.split(" ")
                is_header = len(rest) == 1 and first.isdecimal() and rest[0].isdecimal()
                size = int(rest[0]) if is_header else len(rest)
                if is_header:
                    continue
            word, *values = line.rsplit(" ", size)
            try:
                word = normalized("NFC", word.encode("latin-1").decode())
            except UnicodeDecodeError as error:
                if error.reason == "unexpected end of data":  # word2vec cuts long words at a byte
                    continue
                raise lines.error(number, "not valid utf-8, which vectors must be in") from None
            if word in vectors or (len(vectors) >= _MOST_UNSEEN_WORDS and word not in wanted):
                continue
            try:
                vector = np.array(values, float)
            except ValueError:
                vector = np.array([])
            if not size or len(vector) != size or not (np.abs(vector) < 1e9).all():
                raise lines.error(number, f"expected a word and {size or 'its'} finite numbers")
            vectors[word] = vector.astype(np.float32)
        if not wanted & vectors.keys():
            raise lines.error(None, "it has a vector for no word of the corpus")
    table = np.stack(list(vectors.values()))
    table *= 0.5 / (np.sqrt(np.square(table).mean()) or 1)
    return list(vectors), table.astype(np.float16)
