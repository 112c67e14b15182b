# The kinds of constraint that lines and neighbours give. `KINDS` in _context.pyx has their names.

from chaintag.tokenizer.constraints cimport CUT_BEFORE, ENDS, GOES_ON, JOINED, RANK, WHOLE

cdef enum:
    LINE = 0 * RANK + ENDS
    ITEM = 1 * RANK + GOES_ON
    LINE_HYPHEN = 2 * RANK + JOINED
    ELISION = 3 * RANK + WHOLE
    GIVEN = 4 * RANK + WHOLE
    AFTER_GIVEN = 5 * RANK + GOES_ON
    ABBREVIATION = 6 * RANK + WHOLE
    INITIAL = 7 * RANK + WHOLE
    PLAIN_WORD = 8 * RANK + CUT_BEFORE
    AFTER_ABBREVIATION = 9 * RANK + GOES_ON
    TAIL = 10 * RANK + GOES_ON
    SMALL_LETTER = 11 * RANK + GOES_ON
    SPEECH = 12 * RANK + GOES_ON
    STARTER = 13 * RANK + ENDS
    CAPITAL = 14 * RANK + ENDS
    AFTER_OTHER_STOP = 15 * RANK + ENDS
    NO_STOP = 16 * RANK + GOES_ON
    MARK = 17 * RANK + GOES_ON
    UNSPACED_STOP = 18 * RANK + WHOLE
    NO_SPACE = 19 * RANK + ENDS
