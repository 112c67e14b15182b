import sys

from chaintag._support.unicode import INVISIBLE, WHITE_SPACE


def test_white_space_is_all_of_pythons():
    every = map(chr, range(sys.maxunicode + 1))
    assert "".join(filter(str.isspace, every)) + INVISIBLE == WHITE_SPACE
