"""No command replaces labels, or a file of another kind, without `--overwrite`."""

import gzip
import json
import os
import shutil
from pathlib import Path

import pytest
import toy

from chaintag import Document, Tagger, read_corpus
from chaintag._support import provenance
from chaintag.cli import applying, describing, judging, outputs

FINDER = Tagger.train([Document(*x) for x in toy.marked_texts()])
TEXTS = '{"text": "Bob left Oslo."}\n{"text": "It rained."}\n'


@pytest.fixture(autouse=True)
def cases(tmp_path, monkeypatch):
    shutil.copytree(Path(__file__).parents[1] / "cases" / "output", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    FINDER.save("finder")
    Path("texts.jsonl").write_text(TEXTS)


@pytest.fixture
def recognition():
    provenance.record("texts.jsonl", "test")
    if not provenance.was_written_by("texts.jsonl", "test"):
        pytest.skip("this file system has no extended attributes")


def check_needs_overwrite(command, name):
    before, names = Path(name).read_bytes(), sorted(Path().iterdir())
    with pytest.raises(ValueError, match="--overwrite"):
        command()
    assert Path(name).read_bytes() == before and sorted(Path().iterdir()) == names
    command(overwrite=True)
    assert Path(name).read_bytes() != before


WRITERS = {
    "tag": lambda to, **x: applying.tag("brat/a.txt", output=to, **x),
    "tag a corpus": lambda to, **x: applying.tag("texts.jsonl", output=to, **x),
    "extract": lambda to, **x: applying.extract("texts.jsonl", "finder", output=to, **x),
    "suggest": lambda to, **x: judging.suggest("texts.jsonl", "finder", output=to, **x),
    "explain": lambda to, **x: describing.explain("Hi", html=to, **x),
    "evaluate": lambda to, **x: judging.evaluate("gold.iob2", layers="ner", html=to, **x),
}


@pytest.mark.parametrize("command", WRITERS)
@pytest.mark.parametrize("name", ["reviewed.jsonl", "brat/b.txt", "model", "mine.html", "a.gz"])
def test_another_file_is_not_replaced(command, name):
    shutil.copy("finder", "model")
    shutil.copy("brat/a.ann", "brat/b.txt")
    Path("mine.html").write_text("<!doctype html>\n<p>Notes")
    Path("a.gz").write_bytes(gzip.compress(b"Ada B-PER\n")[:-9])
    check_needs_overwrite(lambda **x: WRITERS[command](name, **x), name)


@pytest.mark.parametrize("command", WRITERS)
@pytest.mark.parametrize("name", ["out", "out.csv", "out.jsonl.gz"])
def test_the_same_output_replaces_itself_on_any_file_system(command, name, monkeypatch):
    monkeypatch.setattr(provenance, "record", lambda *_: None)
    Path(name).touch()
    WRITERS[command](name)
    before = Path(name).read_bytes()
    WRITERS[command](name)
    assert before and Path(name).read_bytes() == before


def test_untouched_output_gives_way_to_new_results(recognition):
    WRITERS["extract"]("found.jsonl")
    Path("texts.jsonl").write_text('{"text": "Alice left Lima."}\n')
    WRITERS["extract"]("found.jsonl")
    assert "Oslo" not in Path("found.jsonl").read_text()
    check_needs_overwrite(lambda **x: WRITERS["tag"]("found.jsonl", **x), "found.jsonl")


@pytest.mark.parametrize("command", [applying.tag, applying.extract, judging.suggest])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("g.jsonl", '{"text": "Hi"}\n{"text": "Bob left.", "entities": [[0, 3, "CAT"]]}\n'),
        ("g.csv", 'text,spans\nBob left us.,"[[0, 3, ""CAT""]]"\n'),
    ],
)
def test_labels_that_were_carried_into_an_output_are_kept(recognition, command, name, content):
    def run(source, model="finder", **options):
        command(source, model, output="work.jsonl", **options)

    Path(name).write_text(content)
    for source in ("texts.jsonl", name):
        run(source)
    run(name, None, layers="ner")  # another model, on the same input
    assert "CAT" in Path("work.jsonl").read_text()
    Path(name).write_text(content.replace("CAT", "DOG"))
    with pytest.raises(ValueError, match="--overwrite"):
        run(name)
    check_needs_overwrite(lambda **x: run("texts.jsonl", **x), "work.jsonl")


def test_a_tagged_corpus_keeps_its_gold_columns(recognition):
    applying.tag("gold.conllu", "finder", output="out")
    check_needs_overwrite(lambda **x: WRITERS["tag"]("out", **x), "out")


@pytest.mark.parametrize("command", ["tag", "extract", "suggest"])
@pytest.mark.parametrize("name", ["a.ann", "a.xlsx", "a.spacy"])
def test_no_output_takes_another_formats_name(command, name):
    with pytest.raises(ValueError, match="cannot be written"):
        WRITERS[command](name, overwrite=True)


def test_scoring_texts_checks_the_scheme():
    with pytest.raises(ValueError, match="scheme must be one of"):
        judging.score("reviewed.jsonl", "reviewed.jsonl", scheme="bogus")


def test_output_that_was_corrected_or_moved_is_kept():
    WRITERS["extract"](path := "found.jsonl")
    with Path(path).open("r+") as file:
        corrected = file.read().replace("LOC", "ORG")
        file.seek(0)
        file.write(corrected)
    check_needs_overwrite(lambda **x: WRITERS["extract"](path, **x), path)
    Path(path).rename("kept.jsonl")
    Path("texts.jsonl").write_text('{"text": "Hi"}\n')
    check_needs_overwrite(lambda **x: WRITERS["extract"]("kept.jsonl", **x), "kept.jsonl")


def row(word, upos="X", feats="_", misc="_"):
    return f"1\t{word}\t_\t{upos}\t_\t{feats}\t_\t_\t_\t{misc}\n\n"


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("gold.conllu", None, {}),
        ("gold.conllu", None, {"layers": "lemma", "column": "deprel"}),
        ("gold.iob2", None, {"layers": "ner"}),
        ("late.conllu", row("We", "_") * 3000 + row("We"), {}),
        ("a.conllu", row("Bob", misc="ner=B-PER") + row("Oslo"), {"model": "finder"}),
        ("a.conllu", row("we", feats="_") + row("a", feats="Mine=1"), {"layers": "feats"}),
        ("a.csv", "word,upos\nWe,NOUN\n", {}),
        ("a.jsonl", '{"tokens": ["We"], "upos": ["NOUN"]}\n', {}),
        ("a.slash", "We/NOUN agree/NOUN\n", {}),
    ],
)
def test_labels_are_not_replaced_in_place(name, content, options):
    if content:
        Path(name).write_text(content)
    check_needs_overwrite(lambda **x: applying.tag(name, output=name, **options, **x), name)


@pytest.mark.parametrize(
    ("name", "content", "layers"),
    [
        ("gold.conllu", None, "ner"),
        ("gold.iob2", None, "upos"),
        ("a.conllu", row("We", "_") + row("We", "PRON"), "upos,feats"),
        ("a.csv", "word,upos\nWe,\nagree,\n", "upos"),
        ("texts.jsonl", None, "ner"),
    ],
)
def test_empty_and_new_columns_are_filled_in_place(name, content, layers):
    if content:
        Path(name).write_text(content)
    before = Path(name).read_text()
    applying.tag(name, layers=layers, output=name)
    assert (after := Path(name).read_text()) != before
    applying.tag(name, layers=layers, output=name)
    assert Path(name).read_text() == after


def test_only_predictions_give_way_to_a_retrained_models(recognition):
    Tagger.train([[("a", "X"), ("b", "Y")]] * 9).save("first")
    Tagger.train([[("a", "Y"), ("b", "X")]] * 9).save("second")
    Path("new.conll").write_text("a\nb\n")
    Path("half.conll").write_text("a\tX\nb\t_\n")
    for name in ("new.conll", "half.conll"):
        applying.tag(name, "first", output=name)
    applying.tag("new.conll", "second", output="new.conll")
    assert next(read_corpus("new.conll")).tags == ["Y", "X"]
    check_needs_overwrite(
        lambda **x: applying.tag("half.conll", "second", output="half.conll", **x), "half.conll"
    )


def extract_in_place(name, **options):
    applying.extract(name, "finder", output=name, **options)


def test_corrected_entities_are_kept():
    check_needs_overwrite(lambda **x: extract_in_place("reviewed.jsonl", **x), "reviewed.jsonl")
    Path("a.jsonl").write_text('{"text": "Bob left Oslo.", "entities": []}\n')
    check_needs_overwrite(lambda **x: extract_in_place("a.jsonl", **x), "a.jsonl")


@pytest.mark.parametrize("name", ["cut_line.jsonl", "messages.csv"])
def test_extracting_in_place_loses_no_line(name):
    check_needs_overwrite(lambda **x: extract_in_place(name, skip_bad=True, **x), name)


def test_a_second_extraction_replaces_the_first(recognition):
    gold = [[], [[0, 3, "CAT"]]]
    records = (json.dumps({"text": "Bob left Oslo.", "entities": x}) for x in gold)
    Path("a.jsonl").write_text("\n".join(records))
    for threshold, n in ((None, 2), (1, 0), (None, 2)):
        extract_in_place("a.jsonl", threshold=threshold)
        found = list(map(json.loads, Path("a.jsonl").read_text().splitlines()))
        assert [(list(x), x["entities"], len(x["entities_2"])) for x in found] == [
            (["text", "entities", "entities_2"], x, n) for x in gold
        ]


def test_a_model_is_saved_only_over_a_model():
    outputs.check_holds_model("finder", False)
    outputs.check_holds_model("gold.iob2", True)
    with pytest.raises(ValueError, match=r"no model.*--overwrite"):
        outputs.check_holds_model("gold.iob2", False)


def test_the_model_in_use_is_never_replaced():
    with pytest.raises(ValueError, match="would destroy an input"):
        WRITERS["extract"]("finder", overwrite=True)


@pytest.mark.skipif(os.name == "nt", reason="needs a terminal")
@pytest.mark.parametrize("command", [applying.tag, applying.extract, judging.suggest])
def test_a_terminal_gets_no_control_characters(command):
    Path("a.txt").write_text("Bob \x1b[2J left \x9b2J Oslo\n", "utf-8")
    ours, theirs = os.openpty()
    command("a.txt", "finder", output=f"/dev/fd/{theirs}")
    shown = os.read(ours, 4096).decode()
    os.close(ours)
    os.close(theirs)
    assert "\\u001b" in shown and "\\u009b" in shown and not {"\x1b", "\x9b"} & {*shown}
    command("a.txt", "finder", output="out")
    assert "\x9b" in Path("out").read_text("utf-8")
