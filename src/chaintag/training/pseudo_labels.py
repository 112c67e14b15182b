"""A teacher labels untagged text, and its work is kept on disk as it goes."""

import hashlib
import heapq
import json
import os
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from chaintag._support.files import FilePath
from chaintag._support.progress import Progress
from chaintag.data import Batch, CorpusError, Sentence
from chaintag.formats.common.json_values import line_of
from chaintag.models.base import Model

_LONGEST_SENTENCE = 200
_WORDS_AT_A_TIME = 8192


class Reservoir:
    """Distinct sentences from all over a stream, up to so many words, whatever their order."""

    def __init__(self, most_words: int) -> None:
        self._room, self._heap, self._held = most_words, list[tuple[int, str]](), set[str]()

    def passing(self, sentences: Iterable[list[str]]) -> Iterator[list[str]]:
        for words in sentences:
            yield words
            for first in range(0, len(words), _LONGEST_SENTENCE):
                self._add(words[first : first + _LONGEST_SENTENCE])

    def _add(self, words: list[str]) -> None:
        if (text := json.dumps(words)) not in self._held:
            self._held.add(text)
            heapq.heappush(self._heap, (zlib.crc32(text.encode()), text))
            self._room -= len(words)
            while self._room < 0:
                self._held.remove(text := heapq.heappop(self._heap)[1])
                self._room += len(json.loads(text))

    def sentences(self) -> list[list[str]]:
        """A smaller sample of the same stream is the start of this."""
        return [json.loads(text) for _, text in sorted(self._heap, reverse=True)]


def labelled(
    teachers: Sequence[Model], sentences: list[list[str]], path: FilePath | None, progress: Progress
) -> list[Sentence]:
    """With a column for each teacher's layer. Those in the file at `path` are not done again."""
    names, mark = [x.layer.name for x in teachers], _fingerprint(teachers)
    if path is not None and (taken := {"teacher", "tokens"} & {*names}):
        raise ValueError(f"the file of `teacher_labels=` cannot hold a layer named {min(taken)}")
    done = {} if path is None else _read_work(Path(path), mark, names)
    left, n_words = [x for x in sentences if tuple(x) not in done], sum(map(len, sentences))
    n_done, n_tags = n_words - sum(map(len, left)), max(len(x.layer.tags) for x in teachers)
    with ExitStack() as stack:
        file = None if path is None else stack.enter_context(Path(path).open("ab"))
        for part in _parts(left):
            batch = Batch.of(part, n_tags, teachers[0].needs)
            layers = [batch.named(x.chain(batch).viterbi()[0], x.layer.tags) for x in teachers]
            for words, *tags in zip(part, *layers, strict=True):
                columns = done[tuple(words)] = dict(zip(names, tags, strict=True))
                if file is not None:
                    file.write(line_of({"teacher": mark, "tokens": words, **columns}).encode())
            if file is not None:
                file.flush()
            n_done += int(batch.offsets[-1])
            progress("The teacher labels words", n_done, n_words)
    return [Sentence(x, columns={y: done[tuple(x)][y] for y in names}) for x in sentences]


def _parts(sentences: list[list[str]]) -> Iterator[list[list[str]]]:
    first = size = 0
    for end, words in enumerate(sentences, 1):
        if (size := size + len(words)) >= _WORDS_AT_A_TIME or end == len(sentences):
            yield sentences[first:end]
            first, size = end, 0


def _fingerprint(teachers: Sequence[Model]) -> str:
    """No two trainings give the same transitions."""
    return hashlib.sha256(b"".join(x.state.moves.tobytes() for x in teachers)).hexdigest()[:12]


def _read_work(path: Path, mark: str, names: list[str]) -> dict[tuple[str, ...], dict[str, Any]]:
    """A last line that was cut short is taken off the file."""
    done, size = {}, 0
    if not path.is_file():
        return {}
    start = line_of({"teacher": mark})[:-2].encode()
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            if not line.endswith(b"\n") and line[: len(start)] == start[: len(line)]:
                break
            try:
                item = json.loads(line)
                if item["teacher"] != mark:
                    raise KeyError(mark)
                done[tuple(item["tokens"])] = {name: item[name] for name in names}
            except (ValueError, KeyError, TypeError):
                raise CorpusError(
                    f"{os.fspath(path)}, line {number}: these are not this teacher's labels for "
                    "these layers; delete the file, or name another with `teacher_labels=`"
                ) from None
            size += len(line)
    os.truncate(path, size)
    return done
