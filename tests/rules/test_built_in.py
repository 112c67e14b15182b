from unicodedata import normalize

import pytest

from chaintag import Tagger
from chaintag.rules.built_in import NAMES

TAGGER = Tagger.from_rules(NAMES)
# The match is between the marks.
FOUND = {
    "EMAIL": [
        *(
            "Write to ‹ann.lee+x@mail.example.co.uk›.",
            "<‹o'hara@example.org›>",
            "mailto:‹a@b.io›?x",
        ),
        *("‹josé@münchen.example›", "请发到‹li@example.cn›谢谢", "...‹ANN@EXAMPLE.COM›;"),
    ],
    "URL": [
        *(
            "See ‹https://example.org/a?b=1&c=2#d›.",
            "(‹http://example.org/Foo_(bar)›)",
            "‹www.a.xy›,",
        ),
        *("at ‹example.com›!", "‹bit.ly/3xYz›", "[a](‹https://a.org/b›)", "‹shop.example.co.nz›"),
        *("‹https://u:p@example.org:8080/ann@b.com›", "‹http://10.0.0.1/admin›", "‹EXAMPLE.COM›"),
    ],
    "IP": [
        *("from ‹192.168.0.1›:8080", "‹10.0.0.0›/24.", "dns is ‹8.8.8.8›", "ip ‹5.1.2.3›"),
        *("[‹2001:db8::8a2e:370:7334›]:443", "‹::1›", "‹fe80::1›%eth0", "‹::ffff:192.0.2.1›"),
    ],
    "PHONE": [
        *("‹(555) 123-4567›", "‹555.123.4567›.", "‹+1 (415) 555-0100 ext. 12›", "‹+442079460958›"),
        *("‹020 7946 0958›", "‹07700 900123›", "‹+49 (0)30 901820›", "‹01 23 45 67 89›"),
        *("call ‹555-0100›", "Tel:\n‹31 44 72 08›", "‹1-800-555-0199›", "‹98765 43210›"),
        *(
            "‹0412 345 678›",
            "IL 60601 ‹312-555-0100›",
            "‹555 0100› (mobile)",
            "‹555\u2011123\u20114567›",
        ),
        "Order 12 is late, so call ‹000-000-0000›",
        *("home-‹555-123-4567›", "work-‹555-987-6543›", "Office - ‹555 0172›"),
        *("12,‹555-123-4567›,7", "Tel-‹555-123-4567›", "请打‹13812345678›找我"),
        "In any case, ‹555-123-4567› works",
    ],
    "CARD": [
        *("‹4111 1111 1111 1111›", "‹4111-1111-1111-1111› 12/28", "‹378282246310005›."),
        *("‹3782 822463 10005›", "card ‹4111 1111 1111 1111› 123", "‹5555555555554444›"),
        *("7,‹4111111111111111›,12", "卡号‹4111111111111111›已"),
    ],
    "IBAN": [
        *("‹GB82 WEST 1234 5698 7654 32› and", "‹de89370400440532013000›.", "‹NO9386011117947›"),
        "‹BE68 5390 0754 7034› from me",
    ],
    "SSN": ["‹078-05-1120›", "ssn ‹078051120›", "he is ‹078 05 1120›.", "SSN-‹078-05-1120›"],
}
NONE = [
    *("USD 2502000000", "called 05-03-24 1030", "called on 20240305", "AB-555-123-4567"),
    *("Orders 5552234567, 5552234568", "upgraded from 10.2.40.1 to 10.2.41.3", "AB-078-05-1120"),
    *("order 555-123-4567", "Invoice no. 4045550171", "#5551234567", "ORD-555-123-4567"),
    *("home-made 5550172", "work-order 555-123-4567", "M-7700123"),
    *(
        "on 2024-03-15 at 10:30:45",
        "15.03.2024",
        "03/15/2024 1200",
        "call on 15.03.2024",
        "1999-2004",
    ),
    *(
        "$1,234,567.89",
        "€1 200 000",
        "call it 1 250 000 euros",
        "12345678.90",
        "pi is 3.14159265358",
    ),
    *("version 1.2.3.4", "v10.2.3.4", "1.2.3.4.5", "Chrome/122.0.0.0", "999.1.1.1", "12:30:45"),
    *("4111 1111 1111 1112", "GB82 WEST 1234 5698 7654 33", "tracking 4111111111111111", "0" * 16),
    *(
        "main.py and report.pdf",
        "It ended.Then it began",
        "logo@2x.png",
        "@ann",
        "a@b",
        "std::cout",
    ),
    *(
        "ISBN 978-0-306-40615-7",
        "part 078-05-1120",
        "123456789",
        "00:1a:2b:3c:4d:5e",
        "os.path.join",
    ),
]


@pytest.mark.parametrize(("label", "marked"), [(x, y) for x, own in FOUND.items() for y in own])
def test_it_finds(label, marked):
    text = marked.replace("‹", "").replace("›", "")
    expected = label, marked.index("‹"), marked.index("›") - 1, 1
    assert [x[1:] for x in TAGGER.extract(text)] == [pytest.approx(expected)]


@pytest.mark.parametrize("text", NONE)
def test_it_leaves(text):
    assert TAGGER.extract(text) == []


@pytest.mark.parametrize("text", ["555-123-4567/555-987-6543", "07700900123/07700900456"])
def test_two_numbers_with_a_slash_between(text):
    assert [x.text for x in TAGGER.extract(text)] == text.split("/")


def test_no_text_is_a_cue_for_the_next():
    texts = ["Call me on", "555 0100", "My order", "555-123-4567", "ann", "@example.org"]
    assert [len(x) for x in TAGGER.extract_many(texts)] == [0, 0, 0, 1, 0, 0]


@pytest.mark.parametrize(
    "unit", ["1", "1 ", "1.", "a.", "a@", "a:", "(1)", "a-", "GB82 ", "www.a)"]
)
def test_a_long_run_ends(unit):
    assert TAGGER.extract(f"{unit * 20_000}\nann@example.org")[-1].text == "ann@example.org"


def test_they_match_alike_in_nfd():
    tagger, text = Tagger.from_rules(["EMAIL", "URL"]), "Café: josé@example.org or www.caféx"
    for form in "NFC", "NFD":
        found = [x.text for x in tagger.extract(normalize(form, text))]
        assert found == [normalize(form, "josé@example.org")]
