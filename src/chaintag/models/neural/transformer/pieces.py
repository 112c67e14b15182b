"""Words as an encoder's subword pieces, in windows that it can read."""

from itertools import chain
from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer

from chaintag._support.arrays import Integers, offsets_from
from chaintag.data.pieces import words_in
from chaintag.data.words import word_types
from chaintag.storage import Fields, Record

# Of a longer word, such as a URL, only the two ends are read.
_HALF_CHARACTERS, _HALF_PIECES = 48, 6
LONGEST_WINDOW = 256


class Pieces(NamedTuple):
    numbers: Integers
    offsets: Integers  # of the words, each of which has at least one piece


class Windows(NamedTuple):
    numbers: Integers  # [windows, length]
    mask: Integers
    places: Integers  # of each word's first piece, in `numbers` laid flat


class Piecer(NamedTuple):
    tokenizer: Tokenizer
    before: list[int]  # the special pieces around a window
    after: list[int]
    unknown: int
    padding: int
    window: int  # the most pieces between the special ones

    @classmethod
    def from_record(cls, record: Record, n_pieces: int) -> "Piecer":
        """The encoder has vectors for `n_pieces`."""
        try:
            tokenizer = Tokenizer.from_str(record.value("tokenizer", str))
        except Exception as error:  # the library raises nothing more exact
            raise ValueError(f"its tokenizer cannot be read: {error}") from None
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True  # a user's "[SEP]" is a word like any other
        before, after = record.value("before", list), record.value("after", list)
        unknown, padding, window = (record.value(x, int) for x in cls._fields[3:])
        used = [*before, *after, unknown, padding, *tokenizer.get_vocab().values()]
        if not 4 <= window <= LONGEST_WINDOW or not all(
            type(n) is int and 0 <= n < n_pieces for n in used
        ):
            raise ValueError("the tokenizer does not fit the encoder")
        return cls(tokenizer, before, after, unknown, padding, window)

    def __deepcopy__(self, memo: object) -> "Piecer":
        """It never changes, and a copy of the tokenizer would lose its settings."""
        return self

    def fields(self) -> Fields:
        return self._asdict() | {"tokenizer": self.tokenizer.to_str()}

    def texts(self) -> list[str]:
        """Each piece as it reads after a word: so with a space, if it starts one."""
        word = self._of_word("a")
        pairs = [[*word, n] for n in range(max(self.tokenizer.get_vocab().values()) + 1)]
        start = len(self.tokenizer.decode(word))
        return [text[start:] for text in self.tokenizer.decode_batch(pairs)]

    def pieces(self, sentences: list[list[str]]) -> Pieces:
        types = word_types(sentences)
        words, of_types = types.numbers, list(map(self._of_word, types.values))
        bounds = offsets_from(list(map(len, of_types)))
        numbers = np.fromiter(chain.from_iterable(of_types), np.int64, bounds[-1])
        runs = np.column_stack([bounds[words], bounds[words + 1]])
        return Pieces(numbers[words_in(runs)], offsets_from(runs[:, 1] - runs[:, 0]))

    def _of_word(self, word: str) -> list[int]:
        if len(word) > 2 * _HALF_CHARACTERS:
            word = word[:_HALF_CHARACTERS] + word[-_HALF_CHARACTERS:]
        text = " " + word.encode(errors="replace").decode()  # as it would stand in running text
        numbers: list[int] = self.tokenizer.encode(text, add_special_tokens=False).ids
        if len(numbers) > 2 * _HALF_PIECES:
            return numbers[:_HALF_PIECES] + numbers[-_HALF_PIECES:]
        return numbers or [self.unknown]

    def windows(self, pieces: Pieces, runs: Integers) -> Windows:
        """For the words of each (first, end). A word is read where it is far from a cut."""
        margin = self.window // 4
        stride, rows, owners, columns = self.window - 2 * margin, list[Integers](), [], []
        for first, end in runs.tolist():
            own = pieces.numbers[pieces.offsets[first] : pieces.offsets[end]]
            places = pieces.offsets[first:end] - pieces.offsets[first]
            starts = (places // stride * stride - margin).clip(0, max(len(own) - self.window, 0))
            distinct, which = np.unique(starts, return_inverse=True)
            owners.append(len(rows) + which)
            columns.append(len(self.before) + places - starts)
            rows += (own[start : start + self.window] for start in distinct.tolist())
        lengths = np.array(list(map(len, rows))) + len(self.before) + len(self.after)
        numbers = np.full((len(rows), lengths.max()), self.padding, np.int64)
        for row, own, length in zip(numbers, rows, lengths, strict=True):
            row[:length] = [*self.before, *own, *self.after]
        mask = (np.arange(lengths.max()) < lengths[:, None]).astype(np.int64)
        flat = np.concatenate(owners) * lengths.max() + np.concatenate(columns)
        return Windows(numbers, mask, flat)
