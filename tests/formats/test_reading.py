import gzip

import pytest

from chaintag import CorpusError, Sentence, read_corpus

EXPECTED = [
    Sentence(["#", "NA", "1/2", "_", "\xa0", "café"], ["SYM", "NOUN", "NUM", "X", "X", "NOUN"]),
    Sentence(["#tag", '"', "a\u2028b", "null"], ["X", "PUNCT", "X", "ADJ"]),
]


def rows(template, between="\n", **changes):
    return between.join(
        "".join(
            template.format(s=s, n=n, word=changes.get(word, word), tag=tag) + "\n"
            for n, (word, tag) in enumerate(sentence, 1)
        )
        for s, sentence in enumerate(EXPECTED, 1)
    )


def lines(joint):
    return "".join(" ".join(map(joint.join, sentence)) + "\n" for sentence in EXPECTED)


QUOTED = {'"': '""""'}
CLEAN = {
    "conllu": "# sent_id = 1\n" + rows("{n}\t{word}\t_\t{tag}\t_\t_\t0\tdep\t_\t_"),
    "tabs": rows("{word}\t{tag}"),
    "spaces": rows("{word} POS {tag}"),
    "aligned": rows("{word:9} {tag}"),
    "numbered": "# text = x\n" + rows("{n}\t{word}\t{tag}"),
    "docstart": "-DOCSTART- -X-\n\n" + rows("{word} {tag}", "\n-DOCSTART- -X-\n"),
    "commented": "# made by hand today\n" + rows("{word} {tag}", "\n# id = 2\n"),
    "confidence": rows("{word}\t{tag}\t0.9876"),
    "tabs with a header": "Token\tLabel\n" + rows("{word}\t{tag}"),
    "pairs": lines(" "),
    "slash": lines("/"),
    "jsonl": (
        '{"id": 0, "tokens": ["#", "NA", "1/2", "_", "\xa0", "caf\\u00e9"],'
        ' "upos": ["SYM", "NOUN", "NUM", "X", "X", "NOUN"]}\n'
        '{"tokens": ["#tag", "\\"", "a\u2028b", "null"], "upos": ["X", "PUNCT", "X", "ADJ"]}\n'
    ),
    "csv": "sentence_id,word,tag\n" + rows("{s},{word},{tag}", "", **QUOTED),
    "csv with empty rows": "word,tag\n" + rows("{word},{tag}", ",\n", **QUOTED),
    "csv with a title": "My words;;\n\nTAG;Sentence;Word\n"
    + rows("{tag};{s};{word}", "", **QUOTED),
}
CLEAN["csv named once"] = "Sentence #,Word,POS,Tag\n" + "".join(
    f"{'Sentence' * (n == 0)},{QUOTED.get(word, word)},x,{tag}\n"
    for sentence in EXPECTED
    for n, (word, tag) in enumerate(sentence)
)
SAVED_AS = {
    "clean": lambda text: text,
    "bom": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "no final newline": lambda text: text.rstrip("\n"),
    "more blank lines": lambda text: "\n" + text.replace("\n\n", "\n \t\n\n") + "\n\n",
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
    "trailing tabs": lambda text: text.replace("\n", "\t\n"),
}


@pytest.mark.parametrize("saved_as", SAVED_AS)
@pytest.mark.parametrize("name", CLEAN)
def test_every_twin_gives_the_same_sentences(write, name, saved_as):
    assert list(read_corpus(write("corpus", SAVED_AS[saved_as](CLEAN[name])))) == EXPECTED


def test_gzip_capitals_and_encodings(write):
    content = CLEAN["csv"].replace("\n", ",,\n")
    assert list(read_corpus(write("A.CSV.GZ", gzip.compress(content.encode())))) == EXPECTED
    assert list(read_corpus(write("a", content.encode("utf-16")), encoding="utf-16")) == EXPECTED


def test_conllu_ranges_empty_nodes_and_missing_tags(write):
    cells = [
        "1-2\tdu\t_\t_\t_",
        "1\tde\t_\tADP\tp",
        "2\tle\t_\t_\td",
        "2.1\tx\t_\tX\tx",
        "3\t1 000\t_\tNUM\t_",
    ]
    path = write("a.conllu", "".join(row + "\t_" * 5 + "\n" for row in cells))
    assert list(read_corpus(path)) == [Sentence(["de", "le", "1 000"], ["ADP", None, "NUM"])]
    for column in ("XPOS", 5, "5", -6):
        assert next(read_corpus(path, column=column)).tags == ["p", "d", None]


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ("They can fish .\nWe see it\n", {}, "They can fish . | We see it"),
        ("They can fish .\n", {}, "They can fish ."),
        ("THEY CAN FISH HERE\n", {}, "THEY CAN FISH HERE"),
        ("and/or his/her\n", {}, "and/or his/her"),
        ("a\nb\n\nc\nd\n", {}, "a b | c d"),
        ("the DET dog NOUN\na DET cat NOUN\n", {}, "the:DET dog:NOUN | a:DET cat:NOUN"),
        ("the det dog noun\n", {"format": "pairs"}, "the:det dog:noun"),
        ("the DT B-NP O\ndog NN I-NP B-X\n", {}, "the:O dog:B-X"),
        ("the DT O\ndog NN O\n", {"column": 2}, "the:DT dog:NN"),
        ("New York\tB-LOC\nis\t_\n", {}, "New York:B-LOC is"),
        ("word\tPOS\n's\tPOS\n", {}, "word:POS 's:POS"),
        ("word pos ner\na DT O\n", {"column": "pos"}, "a:DT"),
        ("1\ta\tO\t-\tme\n2\tb\tB-X\t-\tme\n", {}, "a:O b:B-X"),
        ("# global.columns = ID FORM NE X\n1\ta\tO\tx\n", {"column": "x"}, "a:x"),
        ('{"tokens": ["a", "b"], "ner_tags": [3, -100]}\n', {}, "a:3 b"),
        ("doc,sent,word,tag\n1,1,a,X\n,,,\n1,1,b,\n2,1,c,X\n", {}, "a:X b | c:X"),
        ("sentence,word,notes\n1,a,check this\n", {}, "a"),
        ('{"tokens": ["a"], "spans": [[0, 1]], "lemmas": ["a"]}', {}, "a"),
        ("", {}, ""),
    ],
)
def test_what_a_file_means(write, content, options, expected):
    sentences = read_corpus(write("corpus", content), **options)
    shown = (" ".join(w if t is None else f"{w}:{t}" for w, t in x) for x in sentences)
    assert " | ".join(shown) == expected


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a", b"a X\nb X\ncaf\xe9 X\n", {}, "line 3: not valid utf-8.*`encoding=`"),
        ("a", b"a X\n" * 40_000 + b"\xff X\n", {}, "line 40001: not valid"),
        ("a", "a X\n".encode("utf-16-le"), {}, "line 1: a NUL byte.*`encoding=`"),
        ("a.gz", gzip.compress(b"a X\n", mtime=0)[:-5], {}, "not a whole gzip file"),
        ("a", "a X\nb X\nc\nd X\n", {}, "line 3: 1 columns, where the file has 2"),
        ("a", "a X\nb X\nNew York X\n", {}, "line 3: 3 columns"),
        ("a", "a\tX\n\tX\n", {}, "line 2: the word is empty"),
        ("a", "a X b Y\nc X\nd X e\nf X g Y h X\n", {}, "line 3: an odd number"),
        ("a", "a/X b/Y c/X\nd/X e\n", {}, "line 2: expected word/TAG, not 'e'"),
        ("a", "a X b Y\nc X d Y\n\ne X f Y\ng X h Y\n", {}, "columns or pairs.*`format=`"),
        ("a", "1\ta\tX\tY\n2\tb\tX\tY\n", {}, "`column=`"),
        ("a", "a X\nb Y\n", {"column": 1}, "holds the words"),
        ("a", "a X\nb Y\n", {"column": 0}, "no column 0"),
        ("a", "a X\nb Y\n", {"column": "upos"}, "no column is named 'upos'"),
        ("a", "a/X b/Y\n", {"column": 2}, "no columns to choose"),
        ("a", "the,DET\ndog,NOUN\n", {}, "csv without a header"),
        ("a", '"the"\t"DET"\n', {}, "in quotes"),
        ("a", '"the"\t"DET"\t""\n', {}, "in quotes"),
        ("a", "".join(f"X\tword{n}\n" for n in range(40)), {}, "words usually come before"),
        ("a.conllu", "1 a _ X _ _ _ _ _ _\n", {}, "line 1: CoNLL-U has 10 columns"),
        ("a.conllu", ("1\ta" + "\t_" * 8 + "\n") * 2, {}, "line 2: expected word number 2"),
        ("a.conllu", "", {"column": "form"}, "holds the words"),
        ("a.jsonl", '{"tokens": ["a"]}\n{"tokens": [', {}, "line 2: not one JSON object"),
        ("a.jsonl", '{"tokens": ["a"], "tags": []}', {}, "line 1: .*1 words was given 0 tags"),
        ("a.jsonl", '{"tokens": [1]}', {}, "line 1: a word must be a string"),
        ("a.jsonl", '{"tokens": [], "pos": [], "ner": []}', {}, r"\(pos, ner\).*`column=`"),
        ("a.jsonl", "[" * 100_000, {}, "line 1"),
        ("a.csv", "a,X\nb,Y\n", {}, "needs a header"),
        ("a.csv", "word,pos,ner\na,X,O\n", {}, r"line 1: .*\(pos, ner\).*`column=`"),
        ("a.csv", "word,tag\na,X\n,,X\n", {}, "line 3: 3 cells"),
        ("a.csv", 'word,tag\n",X\nb,Y\n', {}, "line 2: a quote is not closed"),
        ("a.csv", 'word,tag\n",X\nb,Y\n",X\n', {}, "line 2: .*line break"),
        ("a", "a X\n" * 1_000_001, {}, "line 1: .*1,000,000 words"),
        ("a", "a" * (2**25 + 1), {}, "line 1: longer than the limit"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_message_gives_file_line_and_cause(write, name, content, options, message):
    path = write(name, content)
    with pytest.raises(CorpusError, match=message) as caught:
        [sentence.tags for sentence in read_corpus(path, **options)]
    assert str(caught.value).startswith(str(path))


def test_reading_is_lazy(write):
    assert next(read_corpus(write("a", b"a X\n\n" * 100_000 + b"\xff"))).words == ["a"]


@pytest.mark.parametrize("options", [{"format": "yaml"}, {"encoding": "rot13"}, {"encoding": "no"}])
def test_unknown_names_are_refused_at_once(options):
    with pytest.raises(ValueError, match=repr(*options.values())):
        read_corpus("any", **options)
