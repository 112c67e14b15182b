"""From a text's characters to its tokens and sentences, a paragraph at a time."""

import numpy as np

from chaintag.tokenizer._context import KINDS
from chaintag.tokenizer.shapes import SHAPES

cimport cython
cimport numpy as cnp
from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memcpy, memset

from chaintag._support.buffer cimport Buffer, n_items, room
from chaintag._support.runtime cimport count_work, memory_of, prefetch
from chaintag._support.store cimport Cache, Store
from chaintag.chain.vectors cimport SPARE
from chaintag.tokenizer._chooser cimport N_ROWS, N_TAGS, Chooser, Items, Room
from chaintag.tokenizer._context cimport read_context
from chaintag.tokenizer._known_words cimport KnownWords
from chaintag.tokenizer._pretokens cimport (
    Entry,
    Pretoken,
    Pretokens,
    find_pretokens,
    keep,
    look_up,
    release,
)
from chaintag.tokenizer._shapes cimport find_shapes
from chaintag.tokenizer._text cimport (
    A_TO_Z,
    ACCENT,
    CLOSER,
    LOWER,
    STOP,
    WORD,
    CodePoints,
    Paragraph,
    Text,
    at,
    classes_in,
    drop_marks,
    has,
    next_paragraph,
    part,
    skip,
    skip_back,
)
from chaintag.tokenizer._tokens cimport (
    Tokens,
    add_token,
    end_sentence,
    release_tokens,
    segmentation_of,
)
from chaintag.tokenizer._word_set cimport WordSet, value_of
from chaintag.tokenizer.constraints cimport (
    AN_END,
    ANY,
    FIRM,
    MORE_WORD,
    SENTENCE_END,
    WORD_END,
    move_back,
    narrow,
    tally,
)
from chaintag.tokenizer.letters cimport N_OF_PRETOKEN, describe_pretoken
from chaintag.tokenizer.rule_cutter cimport RuleCutter

cnp.import_array()

SHAPE_KINDS = [shape.kind for shape in SHAPES]

cdef enum:
    GROUP = 32  # new pre-tokens that are scored together
    CACHE_BYTES = 16 << 20
    LONGEST_WITH_SPARE = 1 << 17  # characters; the memory for a longer text is given back
    MOST_SPARE = 4
    SHORT = 2048  # characters, which take less time than waiting for the GIL can
    LONGEST_RUN = 40  # of letters that are looked at on either side of a cut


@cython.final
cdef class Work:
    """The memory of one call."""

    cdef Pretokens pretokens
    cdef Tokens tokens
    cdef Room room
    cdef Buffer allowed, constraints, lines, bare
    cdef Py_ssize_t done

    cdef void clear(self) noexcept:
        self.pretokens.items.size = self.pretokens.paragraphs.size = self.pretokens.new.size = 0
        self.tokens.spans.size = self.tokens.offsets.size = 0
        self.tokens.size = self.tokens.n_ended = 0

    def __dealloc__(self):
        release(&self.pretokens)
        release_tokens(&self.tokens)
        free(self.room.letters.data)
        free(self.room.columns.data)
        free(self.room.scores.data)
        free(self.allowed.data)
        free(self.constraints.data)
        free(self.lines.data)
        free(self.bare.data)


cdef uint64_t ranks_of(kinds, overruled):
    return sum([1ULL << <int>rank for rank, kind in enumerate(kinds) if kind in overruled])


@cython.final
cdef class Segmenter:
    cdef KnownWords words
    cdef uint64_t overruled, overruled_shapes
    cdef WordSet fused
    cdef RuleCutter cutter
    cdef Chooser characters, gaps
    cdef Cache cache
    cdef list spare  # Work that earlier calls have left

    def __cinit__(self, rules, RuleCutter cutter not None, Chooser characters, Chooser gaps):
        """The `cutter` serves without `characters`, and those read whole texts without `gaps`."""
        self.words = KnownWords(rules.settings, rules.vocabulary)
        self.overruled = ranks_of(KINDS, rules.overruled)
        self.overruled_shapes = ranks_of(SHAPE_KINDS, rules.overruled)
        self.fused = WordSet(rules.fused, is_plain=True) if rules.fused else None
        self.cutter, self.characters, self.gaps = cutter, characters, gaps
        self.cache, self.spare = Cache(CACHE_BYTES), []

    def segment(self, CodePoints string not None):
        cdef Text text = string.text
        cdef Work work
        cdef Store cache
        if self.characters is not None and self.gaps is None:
            return by_characters(self.characters, string)
        cache = self.cache.store()
        with cython.critical_section(self):
            work = self.spare.pop() if self.spare else Work.__new__(Work)
        if text.size < SHORT:
            find_pretokens(text, &work.pretokens)
        else:
            with nogil:
                find_pretokens(text, &work.pretokens)
        look_up(&work.pretokens, cache)
        self.constrain_new(text, work)
        if text.size < SHORT:
            self.decide(text, work)
        else:
            with nogil:
                self.decide(text, work)
        keep(&work.pretokens, cache)
        result = segmentation_of(&work.tokens)
        if text.size < LONGEST_WITH_SPARE and len(self.spare) < MOST_SPARE:
            work.clear()
            self.spare.append(work)
        return result

    cdef int constrain_new(self, Text text, Work work) except -1:
        """For now, a new entry has the boundaries that its shapes allow."""
        cdef Pretoken** new = <Pretoken**>work.pretokens.new.data
        cdef Py_ssize_t n
        cdef uint8_t* allowed
        cdef Text own
        for n in range(n_items(&work.pretokens.new, sizeof(Pretoken*))):
            own, allowed = part(text, new[n].start, new[n].end), new[n].entry.boundaries
            memset(allowed, ANY, own.size + 1)
            find_shapes(own, &work.constraints, &work.bare)
            narrow(own, classes_in(own), allowed, &work.constraints, self.overruled_shapes)
            count_work(&work.done, 256 * own.size)
        return 0

    cdef int decide(self, Text text, Work work) except -1 nogil:
        cdef Pretoken** new = <Pretoken**>work.pretokens.new.data
        cdef const Paragraph* paragraphs = <Paragraph*>work.pretokens.paragraphs.data
        cdef const Pretoken* first = <Pretoken*>work.pretokens.items.data
        cdef const Pretoken* end = first + n_items(&work.pretokens.items, sizeof(Pretoken))
        cdef Py_ssize_t n, size
        cdef Py_ssize_t n_new = n_items(&work.pretokens.new, sizeof(Pretoken*))
        for n from 0 <= n < n_new by GROUP:
            self.cut(text, new + n, min(n_new - n, GROUP), work)
            if self.gaps is not None:
                self.describe(text, new + n, min(n_new - n, GROUP), work)
        room(&work.allowed, text.size + 1)
        for n in range(n_items(&work.pretokens.paragraphs, sizeof(Paragraph))):
            size = 0
            while first + size < end and first[size].start < paragraphs[n].end:
                prefetch(first[size].entry)
                prefetch(first[size].entry.rows)
                prefetch(first[size].entry.boundaries + 4)
                size += 1
            self.constrain(text, paragraphs[n], work)
            self.add_tokens(text, first, size, work)
            first += size
            count_work(&work.done, 512 * size)
        return 0

    cdef int cut(self, Text text, Pretoken** new, Py_ssize_t size, Work work) except -1 nogil:
        """Leaves one boundary at each offset of their entries."""
        cdef Text[GROUP] doubtful
        cdef uint8_t* of_doubtful[GROUP]
        cdef Py_ssize_t n_doubtful = 0, k, n
        cdef bint has_choice
        cdef uint8_t* bits
        cdef Text own
        for k in range(size):
            own, bits = part(text, new[k].start, new[k].end), new[k].entry.boundaries
            has_choice = False
            for n in range(1, own.size):
                has_choice |= bits[n] != MORE_WORD
                bits[n] |= FIRM * (bits[n] != ANY and bits[n] != AN_END)
            if self.characters is None:
                self.cutter.cut(own, bits)
            elif has_choice and not self.is_one_word(own):
                doubtful[n_doubtful], of_doubtful[n_doubtful] = own, bits
                n_doubtful += 1
            else:
                for n in range(1, own.size):
                    bits[n] = MORE_WORD | bits[n] & FIRM
            count_work(&work.done, 1024 * own.size)
        if n_doubtful:
            self.characters.label(doubtful, of_doubtful, n_doubtful, &work.room)
        for k in range(n_doubtful if self.fused is not None else 0):
            bits = of_doubtful[k]
            for n in range(1, doubtful[k].size):
                if bits[n] & AN_END and self.is_inside_a_word(doubtful[k], n):
                    bits[n] = MORE_WORD | bits[n] & FIRM
        return 0

    cdef int describe(self, Text text, Pretoken** new, Py_ssize_t size, Work work) except -1 nogil:
        """Gives their entries what the gap model reads."""
        cdef uint64_t[N_OF_PRETOKEN * GROUP] columns
        cdef float[GROUP * N_ROWS * N_TAGS + SPARE] rows
        cdef Py_ssize_t k, a
        cdef Entry* entry
        columns[0] = 0
        for k in range(size):
            entry = new[k].entry
            describe_pretoken(
                part(text, new[k].start, new[k].end), entry.attributes, &work.room.letters
            )
            for a in range(N_OF_PRETOKEN):
                columns[a * size + k] = entry.attributes[a]
        self.gaps.find_rows(columns, size, rows, &work.room.scores)
        for k in range(size):
            memcpy(new[k].entry.rows, &rows[k * N_ROWS * N_TAGS], 4 * N_ROWS * N_TAGS)
        return 0

    cdef inline bint is_one_word(self, Text run) noexcept nogil:
        """If a model lists its fused words, such as "gonna", no other run of letters is several."""
        if self.fused is None or skip(run, 0, A_TO_Z) < run.size:
            return False
        return not value_of(self.fused, run)

    cdef bint is_inside_a_word(self, Text pretoken, Py_ssize_t n) noexcept nogil:
        """As the cut in Fres|no is, which a corpus's typos have taught."""
        cdef Text near = part(pretoken, n - LONGEST_RUN, n + LONGEST_RUN)
        cdef Py_ssize_t middle = min(n, LONGEST_RUN)
        cdef Py_ssize_t start = skip_back(near, middle, A_TO_Z), end = skip(near, middle, A_TO_Z)
        if not start < middle < end or (at(near, end) in "'’" and has(near, end + 1, WORD)):
            return False
        return self.is_one_word(part(near, start, end))

    cdef int find_constraints(self, Text text, Paragraph paragraph, Work work) except -1 nogil:
        cdef const Py_ssize_t* offsets = NULL
        cdef Text own = part(text, paragraph.start, paragraph.end)
        if paragraph.classes & ACCENT:
            offsets = drop_marks(&own, ACCENT, &work.bare)
        work.constraints.size = 0
        read_context(own, paragraph.classes, self.words, &work.constraints, &work.lines)
        if offsets:
            move_back(&work.constraints, offsets)
        return 0

    cdef int constrain(self, Text text, Paragraph paragraph, Work work) except -1 nogil:
        cdef uint8_t* allowed = <uint8_t*>work.allowed.data + paragraph.start
        cdef Text own = part(text, paragraph.start, paragraph.end)
        self.find_constraints(text, paragraph, work)
        memset(allowed, ANY, own.size + 1)
        narrow(own, paragraph.classes, allowed, &work.constraints, self.overruled)
        return 0

    cdef int add_tokens(
        self, Text text, const Pretoken* pretokens, Py_ssize_t size, Work work
    ) except -1 nogil:
        """Those of a paragraph."""
        cdef const uint8_t* allowed = <uint8_t*>work.allowed.data
        cdef const uint8_t* after = self.gap_boundaries(pretokens, size, work)
        cdef const uint8_t* own
        cdef Py_ssize_t first_token = work.tokens.size, start = -1, t, n
        cdef int bits
        for t in range(size):
            own = pretokens[t].entry.boundaries - pretokens[t].start
            start = pretokens[t].start if start < 0 else start
            for n in range(pretokens[t].start + 1, pretokens[t].end):
                bits = own[n] if own[n] & (allowed[n] | FIRM) else nearest(allowed[n])
                if bits & AN_END:
                    add_token(&work.tokens, start, n)
                    start = n
                    if bits & SENTENCE_END and self.gaps is not None:
                        end_sentence(&work.tokens, work.tokens.size)
            if after[t] != MORE_WORD:
                add_token(&work.tokens, start, pretokens[t].end)
                start = -1
                if after[t] == SENTENCE_END and self.gaps is not None:
                    end_sentence(&work.tokens, work.tokens.size)
        if self.gaps is None:
            end_sentences_by_rule(text, allowed, &work.tokens, first_token)
        return 0

    cdef const uint8_t* gap_boundaries(
        self, const Pretoken* pretokens, Py_ssize_t size, Work work
    ) except NULL nogil:
        cdef const uint8_t* allowed = <uint8_t*>work.allowed.data
        cdef Py_ssize_t n_scored = 0 if self.gaps is None else size, t, a
        cdef Py_ssize_t n_bytes = n_scored * sizeof(Entry) + size
        cdef uint64_t* columns = <uint64_t*>room(&work.room.columns, n_bytes)
        cdef float* rows = <float*>(columns + N_OF_PRETOKEN * n_scored)
        cdef uint8_t* bits = <uint8_t*>(rows + N_ROWS * N_TAGS * n_scored)
        cdef int64_t[2] offsets = [0, size]
        for t in range(size):
            bits[t] = allowed[pretokens[t].end]
            if bits[t] != MORE_WORD and (self.gaps is None or not self.gaps.words_hold_spaces):
                bits[t] &= AN_END
        bits[size - 1] = SENTENCE_END
        if self.gaps is not None:
            for t in range(size):
                for a in range(N_OF_PRETOKEN):
                    columns[a * size + t] = pretokens[t].entry.attributes[a]
                memcpy(rows + t * N_ROWS * N_TAGS, pretokens[t].entry.rows, 4 * N_ROWS * N_TAGS)
            self.gaps.choose(Items(columns, size, rows, &offsets[0], 1), bits, &work.room.scores)
        return bits

    def in_sentences(self, CodePoints string not None, cnp.ndarray spans not None):
        """By rule, for a text that comes with its tokens."""
        cdef Text text = string.text
        cdef Py_ssize_t size = len(spans), n = 0, first
        cdef const int64_t* span = <int64_t*>memory_of(spans, cnp.NPY_INT64, 2 * size)
        cdef Work work = Work.__new__(Work)
        cdef Paragraph paragraph = Paragraph(0, 0, 0)
        memset(room(&work.allowed, text.size + 1), ANY, text.size + 1)
        while next_paragraph(text, &paragraph):
            self.constrain(text, paragraph, work)
            first = n
            while n < size and span[2 * n] < paragraph.end:
                if not 0 <= span[2 * n] < span[2 * n + 1] <= text.size:
                    raise ValueError("a token lies outside its text")
                add_token(&work.tokens, span[2 * n], span[2 * n + 1])
                n += 1
            end_sentences_by_rule(text, <uint8_t*>work.allowed.data, &work.tokens, first)
        return segmentation_of(&work.tokens)

    def breaches(self, CodePoints string not None, cnp.ndarray truth not None):
        """By kind, how often its constraints come up, and how often the true bits break them."""
        cdef Text text = string.text
        cdef const uint8_t* bits = <uint8_t*>memory_of(truth, cnp.NPY_UINT8, text.size + 1)
        cdef Work work = Work.__new__(Work)
        cdef int64_t[:, :, ::1] counts = np.zeros((2, 64, 2), np.int64)
        cdef const Pretoken* own
        cdef Paragraph paragraph = Paragraph(0, 0, 0)
        cdef Py_ssize_t n
        find_pretokens(text, &work.pretokens)
        for n in range(n_items(&work.pretokens.items, sizeof(Pretoken))):
            own = <Pretoken*>work.pretokens.items.data + n
            find_shapes(part(text, own.start, own.end), &work.constraints, &work.bare)
            tally(&work.constraints, bits + own.start, &counts[0, 0, 0])
        while next_paragraph(text, &paragraph):
            self.find_constraints(text, paragraph, work)
            tally(&work.constraints, bits + paragraph.start, &counts[1, 0, 0])
        of_shapes, of_context = np.asarray(counts).tolist()
        return dict(zip(SHAPE_KINDS, of_shapes)) | dict(zip(KINDS, of_context))


cdef inline int nearest(int allowed) noexcept nogil:
    """The boundary in place of one that is not allowed."""
    return allowed & WORD_END or allowed & -allowed


cdef int end_sentences_by_rule(
    Text text, const uint8_t* allowed, Tokens* tokens, Py_ssize_t first_token
) except -1 nogil:
    """One ends where it must, or where it may after a full stop and its closing marks."""
    cdef const int64_t* spans = <int64_t*>tokens.spans.data
    cdef Py_ssize_t n, first, before = -1
    cdef bint starts, closes, touches, goes_on, ended = False
    for n in range(first_token, tokens.size):
        first, closes = spans[2 * n], False
        starts = before >= 0 and allowed[before] == SENTENCE_END
        if ended and not starts:
            touches = first == before
            closes = touches and has(text, first, CLOSER)
            goes_on = (touches and at(text, first - 1) < 128) or has(text, first, LOWER | STOP)
            starts = allowed[before] & SENTENCE_END != 0 and not (closes or goes_on)
        if starts:
            end_sentence(tokens, n)
        ended, before = closes or has(text, first, STOP), spans[2 * n + 1]
    return end_sentence(tokens, tokens.size)


cdef int label_paragraphs(Chooser characters, Text text, Work work) except -1 nogil:
    cdef Paragraph paragraph = Paragraph(0, 0, 0)
    cdef Py_ssize_t n, start = -1
    cdef uint8_t* bits
    cdef Text own
    while next_paragraph(text, &paragraph):
        own = part(text, paragraph.start, paragraph.end)
        bits = <uint8_t*>memset(room(&work.allowed, own.size + 1), ANY, own.size + 1)
        characters.label(&own, &bits, 1, &work.room)
        for n in range(1, own.size + 1):
            start = n - 1 if bits[n] and start < 0 else start
            if bits[n] & AN_END:
                add_token(&work.tokens, paragraph.start + start, paragraph.start + n)
                start = -1
            if bits[n] == SENTENCE_END:
                end_sentence(&work.tokens, work.tokens.size)
        count_work(&work.done, 1024 * own.size)
    return 0


def by_characters(Chooser characters not None, CodePoints string not None):
    """The tokens and sentences that a character model finds by itself."""
    cdef Work work = Work.__new__(Work)
    with nogil:
        label_paragraphs(characters, string.text, work)
    return segmentation_of(&work.tokens)
