"""Spans as elements: in XML, and in lines of text."""

from pathlib import Path

import pytest

from chaintag import CorpusError, read_corpus, read_documents
from chaintag.formats.opening import open_file

FILES = Path(__file__).parents[1] / "cases" / "files"
ADDRESS = ("12 Elm Road", ["12:n", "Elm Road:street"])
ADA = ("Ada left R&D.", ["Ada:PER", "R&D:ORG"])
TAGGED = "<PER>Ada</PER> left <ORG>R&amp;D</ORG>."


def found(path, **options):
    documents = read_documents(path, **options)
    return [(x.text, [f"{x.text[a:b]}:{label}" for a, b, label in x.entities]) for x in documents]


def test_each_record_is_a_text():
    documents = found(FILES / "inline.xml")
    assert len(documents) == 30 and documents[1] == (
        "7 Mill Lane York",
        ["7:HouseNumber", "Mill:StreetName", "Lane:StreetKind", "York:TownName"],
    )


@pytest.mark.parametrize(
    "content",
    [
        "<all><r><n>12</n> <street>Elm Road</street></r></all>",
        "<all><r><n>12</n><street>Elm Road</street></r></all>",
        "<all>\n\t<r>\n\t\t<n>12</n>\n\t\t<street>Elm\n\t\tRoad</street>\n\t</r>\n</all>\n",
        '\n<?xml version="1.0" encoding="ISO-8859-1"?><r><n>12</n> <street>Elm Road</street></r>',
        '<!DOCTYPE a SYSTEM "a">\n<a><r><n>12</n> <street><![CDATA[Elm Road]]></street></r></a>',
        '<a xmlns:x="u"><!-- x --><b><r><x:n>12</x:n> <street>Elm Road</street></r><r/></b></a>',
    ],
)
def test_fields_are_one_line_however_they_are_laid_out(write, content):
    assert found(write("a.xml", content)) == [ADDRESS]


def test_fields_that_are_meant_to_touch_stay_so(write):
    assert found(write("a", "<a><r><x>北京</x><y>东路</y></r></a>"))[0][0] == "北京东路"
    assert found(write("a", "<a><r><n>1</n><m>B</m> <o>Elm</o></r></a>"))[0][0] == "1B Elm"


@pytest.mark.parametrize(
    "layout",
    [
        "<corpus>\n<line>{}</line>\n<line>{}</line>\n</corpus>",
        "<s>{}</s>\n<s>{}</s>\n",
        "<c><doc><id>1</id><text>\n{}\n</text></doc><doc><id>2</id><text>{}</text></doc></c>",
        "<TEI><teiHeader><p>By us</p></teiHeader><text><p>{}</p><div><p>{}</p></div></text></TEI>",
        "<c><doc><id>1</id><note>{}</note></doc><doc><id>2</id><note>{}</note></doc></c>",
        "<c><title>Ours</title><line>{}</line><line>{}</line></c>",
        "{}\n\n{}",
    ],
)
def test_running_text_is_found_at_any_depth(write, layout):
    assert found(write("a.xml", layout.format("No.", TAGGED))) == [("No.", []), ADA]


@pytest.mark.parametrize("layout", ["{}", "<a>\n<s>{}</s>\n</a>"])
def test_spans_nest_and_may_have_their_label_in_an_attribute(write, layout):
    line = '<ENAMEX TYPE="ORG">Bank of <LOC type="x"> Peru</LOC></ENAMEX> <b>shut</b>'
    spans = ["Bank of  Peru:ORG", "Peru:LOC"]
    assert found(write("a", layout.format(line))) == [("Bank of  Peru shut", spans)]


def test_lines_need_not_be_xml(write):
    path = write("a.txt", "<PER>Ada</PER> <3 AT&T <unk> a<b &copy=1\n")
    assert found(path) == [("Ada <3 AT&T <unk> a<b &copy=1", ["Ada:PER"])]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("<PER>Ben left", "<PER> is not closed"),
        ("Ben</PER> left", "</PER> closes nothing"),
        ("<PER>Ben</ORG>", "</ORG> comes where <PER> is open"),
        ("<PER>" * 5000, "elements are nested more than"),
    ],
    ids=range(4),
)
def test_a_bad_line_is_named_and_can_be_skipped(write, line, cause):
    path = write("a.txt", f"{TAGGED}\n{line}\n{TAGGED}\n")
    with pytest.raises(CorpusError, match=f"line 2: {cause}"):
        found(path)
    assert len(list(read_corpus(path, skip_bad=lambda _: None))) == 2


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("<a>\n<s><X>R&D</X></s>\n</a>", "line 2: not well-formed XML.*`format=` markup"),
        ("<a>\n<s><X>cut</X></s>\n<s>sho", "not well-formed XML"),
        ("<a>\n<s><X>&nothing;</X></s></a>", "line 2: the entity 'nothing' is not defined"),
        ("<x><y>" * 5000, "nested more than 100 deep"),
        (
            '<d>\n<TEXT>Ada left</TEXT>\n<TAGS><PER start="0" end="3"/></TAGS></d>',
            "line 3: <PER> gives a span by its offsets",
        ),
    ],
    ids=range(5),
)
def test_xml_that_cannot_be_read_says_why(write, content, cause):
    with pytest.raises(CorpusError, match=cause):
        found(write("a.xml", content))


def test_no_declared_entity_is_expanded_and_no_other_file_is_read(write):
    other = write("other.dtd", '<!ENTITY x "secret">').as_uri()
    bomb = "".join(f'<!ENTITY x{n} "{f"&x{n + 1};" * 10}">' for n in range(20))
    for doctype in (f'[<!ENTITY x SYSTEM "{other}">]', f'[<!ENTITY x "&x0;">{bomb}]'):
        with pytest.raises(CorpusError, match="declares the entity 'x'"):
            found(write("a.xml", f"<!DOCTYPE a {doctype}><a><s><X>&x;</X></s></a>"))
    with pytest.raises(CorpusError, match="the entity 'x' is not defined"):
        found(write("a.xml", f'<!DOCTYPE a SYSTEM "{other}"><a><s><X>&x;</X></s></a>'))


def test_htmls_names_for_characters_are_known(write):
    assert found(write("a", "<a><s>in <X>Malm&ouml;</X></s></a>")) == [("in Malmö", ["Malmö:X"])]


@pytest.mark.parametrize(
    ("content", "may_be_prose", "name"),
    [
        (TAGGED, True, "text"),
        ("<?xml version='1.0'?>\n<a>\n<s>Some <x>words</x></s>\n</a>", True, "text"),
        ("<!DOCTYPE html>\n<html>\n<title>A page</title>\n</html>", False, "tokens"),
        ("<p>Some <b>bold</b> words</p>\n<p>and more</p>", False, "tokens"),
        ("<s> a b </s>\n<s> c d e </s>\n", False, "tokens"),
        ("See\tO\n<x>it</x>\tO\nOslo\tB-LOC\n\nNo\tO\n", False, "columns"),
        ("See/VB <x>it</x>/SYM now/RB\nGo/VB on/RP ./.\n", False, "slash"),
    ],
)
def test_tags_in_other_files_change_nothing(write, content, may_be_prose, name):
    with open_file(write("a", content), None, None, (), may_be_prose) as (format, _):
        assert format.name == name
