"""`chaintag redact` changes nothing but the entities, and says nothing of them."""

import gzip
import json

import pytest

RULES = "-m", "none", "--rules", "PER=/Zo. Kiln|Bo Fenn/", "--rules", "EMAIL"
# What goes is between the marks.
FILES = {
    "a.txt": "\ufeffHi ‹Kiln›,\r\n\r\nI am ‹Zoë Kiln›.\rBye",
    "a.jsonl": (
        '{ "id":1.50, "text" : "\\u00e9\\ud83d\\ude00\\n‹Zo\\u00eb Kiln› \\/ \\"‹Kiln›\\"" }\r\n\n'
        '{"text":null,"n":{"text":"x"}}\n{"text":"‹Bo Fenn›","big":1e999,"text":"‹Fenn›"}'
    ),
    "a.json": '[\n  {\n    "text":\n"‹Bo Fenn›"\n  }, {"data": {"text": "é ‹Bo Fenn›"}} ]\n\n',
    "a.csv": (
        '\ufeffid;Text;n\r\n"1";"say ""hi"";\r\n‹Bo Fenn›";007\r\n\r\n'
        '2;=‹Zoë Kiln›;\r\n;;\r\n3;5" ‹Bo Fenn›'
    ),
    "a.tsv": 'id\ttext\n1\t"Hi ‹Bo Fenn›\n2\t"a\nb ‹Bo Fenn›"\n3\t"so" said ‹Bo Fenn›\n',
}


def before_and_after(marked):
    parts = marked.replace("›", "‹").split("‹")
    return "".join(parts), "[PER]".join(parts[::2])


@pytest.mark.parametrize("name", FILES)
def test_all_else_stays_byte_for_byte(run, write, tmp_path, name):
    before, after = before_and_after(FILES[name])
    more = ["--column", "text"] * (name == "a.tsv")
    said = run("redact", write(name, before), *RULES, *more, "-o", f"out-{name}", errors=True)
    assert (tmp_path / f"out-{name}").read_bytes() == after.encode()
    assert said.startswith(f"Removed: PER {after.count('[PER]')}\n")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_it_keeps_the_encoding_and_compresses(run, write, tmp_path, encoding):
    path = write("a.csv.gz", gzip.compress("id,text\né,Zoë Kiln é\n".encode(encoding)))
    run("redact", path, *RULES, "--encoding", encoding, "-o", "b.csv.gz")
    written = gzip.decompress((tmp_path / "b.csv.gz").read_bytes())
    assert written == "id,text\né,[PER] é\n".encode(encoding)


def test_named_fields_are_one_document_and_the_others_are_reported(run):
    record = {
        "subject": "For Fenn",
        "m": {"body": ["Zoë Kiln", "Bo Fenn"]},
        "note": "a b c d",
        "Kiln": "Kiln",
    }
    options = *RULES, "--column", "m.body", "--style", "pseudonym"
    both = json.loads(
        run(
            "redact", *options, "--column", "subject", "--format", "jsonl", stdin=json.dumps(record)
        )
    )
    assert both == record | {"subject": "For [PER_1]", "m": {"body": ["[PER_2]", "[PER_1]"]}}
    said = run("redact", *options, "--format", "jsonl", stdin=json.dumps(record), errors=True)
    assert "hold prose, and were not redacted: note;" in said
    assert "repeat what was removed, and were not redacted: subject, [PER_1];" in said


def test_a_key_that_was_removed_from_another_record_is_not_shown(run, write):
    path = write("a.jsonl", '{"text": "Hi", "Fenn": "a b c d"}\n{"text": "Bo Fenn"}\n')
    assert "were not redacted: [a name];" in run("redact", path, *RULES, errors=True)


@pytest.mark.parametrize("name", [x for x in FILES if x.endswith((".jsonl", ".json", ".csv"))])
def test_lines_keep_the_format_of_a_named_file(run, write, name):
    path = write(name, before_and_after(FILES[name])[0])
    assert run("redact", path, *RULES, "--lines") == run("redact", path, *RULES)


def test_a_long_text_is_one_document_and_lines_are_not(run):
    text = "Kiln came.\n\n" + "Nothing happened on that day.\n\n" * 20_000 + "Zoë Kiln left.\n"
    assert "Kiln" not in run("redact", *RULES, stdin=text)
    assert run("redact", *RULES, "--lines", stdin="Kiln\r\n\nZoë Kiln") == "Kiln\r\n\n[PER]"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", '{"text": "a"}\n{"text": "Bo Fenn}\n', "line 2: this is not valid JSON"),
        ("a.jsonl", '{"text": "a"}\n{"text": "Bo Fenn"\n', "cut short"),
        ("a.jsonl", '{"text": "a"}\n{"Bo Fenn": "Bo Fenn"}\n', "line 2: no field is named 'text'"),
        ("a.jsonl", '{"text": "a"}\n{"text": 5551234567}\n', "line 2: the field"),
        ("a.jsonl", '{"text": "a"}\n"Bo Fenn"\n', "line 2: expected an object"),
        ("a.csv", "1,Bo Fenn\n2,Bo Fenn\n", "no column is named 'text'"),
        ("a.csv", "id,text\n1,Hi, Bo Fenn\n", "line 2: 3 cells"),
        ("a.csv", 'id,text\n1,"Bo Fenn\n2,x\n', "a quote is not closed"),
    ],
)
def test_a_bad_file_writes_nothing_and_quotes_nothing(run, write, tmp_path, name, content, message):
    said = run("redact", write(name, content), *RULES, "-o", f"out-{name}", fails=True)
    assert message in said and "Fenn" not in said and "555" not in said
    assert not (tmp_path / f"out-{name}").exists()


def test_it_writes_over_its_input_only_when_told(run, write):
    path = write("a.txt", "I am Bo Fenn.\n")
    assert "--overwrite" in run("redact", path, *RULES, "-o", path, fails=True)
    assert path.read_text() == "I am Bo Fenn.\n"
    run("redact", path, *RULES, "-o", path, "--overwrite")
    assert path.read_text() == "I am [PER].\n"
    assert "keeps text" in run("redact", path, *RULES, "-o", "b.jsonl", fails=True)
