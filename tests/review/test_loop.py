"""From `suggest` through each annotation tool, as its import and export go, and back to `train`."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest
import toy

from chaintag import Document, Sentence, Tagger, read_documents, write_corpus
from chaintag.chain import Chain
from chaintag.cli import judging
from chaintag.data.adjustments import UnreviewedWarning

CORPUS = [Document(*x) for x in toy.marked_texts()]
FINDER = Tagger.train(CORPUS)
KEPT, CHANGED, EMPTIED = "Bob left Oslo.", "Alice left Lima. 😀 Bob left Oslo.", "Alice left Oslo."
REVIEWED = {KEPT: [(0, 3, "PER"), (9, 13, "LOC")], CHANGED: [(28, 32, "CITY")], EMPTIED: []}
# Each of these would be read as spans or as a review, if it came back as it is.
OWN = {"id": 7, "label": "spam", "answer": "accept", "entities": [[0, 1, "OLD"]]}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    FINDER.save("m")


def lines(name, records):
    Path(name).write_text("".join(json.dumps(x) + "\n" for x in records))
    return name


def suggestions(name="next.jsonl", own=OWN):
    judging.suggest(lines("pool.jsonl", [own | {"text": x} for x in REVIEWED]), "m", output=name)
    found = list(map(json.loads, Path(name).read_text("utf-8").splitlines()))
    found = found[0] if name.endswith(".json") else found
    return sorted(found, key=lambda x: list(REVIEWED).index(x.get("data", x)["text"]))


def labels(path, **options):
    documents = read_documents(path, **options)
    return {x.text: list(map(tuple, x.entities)) for x in documents if x.origin.is_labelled}


def test_one_record_serves_prodigy_and_doccano():
    record = suggestions()[1]
    assert record["label"][-1] == [29, 33, "LOC"]  # in UTF-16
    for span, found in zip(record["spans"], FINDER.extract(CHANGED), strict=True):
        first, last = (record["tokens"][span[x]] for x in ("token_start", "token_end"))
        assert (span["start"], span["end"]) == (first["start"], last["end"]) == found[2:4]
    assert [record[x] for x in ("id", "label_2", "answer_2", "entities")] == list(OWN.values())


def test_label_studio_gets_predictions():
    task = suggestions("next.json")[1]
    result = task["predictions"][0]["result"][-1]
    assert result["value"] == {"start": 28, "end": 32, "text": "Oslo", "labels": ["LOC"]}
    assert (result["from_name"], result["to_name"], task["data"]["id"]) == ("label", "text", 7)


@pytest.mark.parametrize("name", ["next.jsonl", "next.json"])
def test_suggestions_are_no_labels(name, run):
    suggestions(name)
    with pytest.warns(UnreviewedWarning, match="only what `suggest` wrote: 3"):
        assert [(x.entities, x.origin.is_labelled) for x in read_documents(name)] == [([], 0)] * 3
    for command in (["train", "-o", "new"], ["evaluate", "-m", "m"], ["audit"]):
        said = run(*command, name, fails=True)
        assert said.count("pass --column label") == 1 and "no tagged words" in said
    with pytest.warns(UnreviewedWarning):
        counts = Tagger.train([*CORPUS, name]).describe()["corpus"]["texts"]
    assert (counts["texts"], counts["unreviewed_texts"]) == (120, 3)


def test_what_another_model_adds_is_no_review():
    added = [x | {"entities": [[0, 3, "PER"]]} for x in suggestions(own={})]
    with pytest.warns(UnreviewedWarning):
        assert labels(lines("more.jsonl", added)) == {}


@pytest.mark.parametrize("own", [{}, OWN])
@pytest.mark.parametrize("column", [None, "label"])
def test_prodigys_export(own, column):
    kept, changed, emptied = suggestions(own=own)
    changed["spans"] = [{"start": 28, "end": 32, "label": "CITY"}]
    answer = {"answer": "accept", "_view_id": "ner_manual"}
    for last in (emptied | {"spans": []}, {x: y for x, y in emptied.items() if x != "spans"}):
        export = [x | answer | {"_input_hash": n} for n, x in enumerate([kept, changed, last])]
        assert labels(lines("export.jsonl", export), column=column) == REVIEWED
    write_corpus(read_documents("export.jsonl"), "copy.jsonl")
    assert labels("copy.jsonl") == REVIEWED


@pytest.mark.filterwarnings("ignore:Spans whose offsets were corrected")  # from UTF-16
@pytest.mark.parametrize("own", [{}, OWN])
def test_doccanos_export(own):
    kept, changed, emptied = suggestions(own=own)
    export = [emptied | {"label": []}, changed | {"label": [[29, 33, "CITY"]]}, kept]
    lines("export.jsonl", [{"id": 1, **x, "Comments": []} for x in export])
    with pytest.warns(UnreviewedWarning, match="wrote: 1.*`column=` label"):
        assert labels("export.jsonl") == {x: REVIEWED[x] for x in (CHANGED, EMPTIED)}
    assert labels("export.jsonl", column="label") == REVIEWED


@pytest.mark.parametrize("own", [{}, OWN])
def test_label_studios_exports(own):
    tasks, rows = suggestions("next.json", own), []
    for n, (task, spans) in enumerate(zip(tasks, REVIEWED.values(), strict=True), 1):
        values = [{"start": a, "end": b, "labels": [x]} for a, b, x in spans]
        results = [{"from_name": "label", "to_name": "text", "value": x} for x in values]
        task["annotations"] = [{"result": results}]
        rows.append(task["data"] | {"annotation_id": n} | ({"label": values} if values else {}))
    with Path("export.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    for name in (lines("full.json", [tasks]), lines("min.json", [rows]), "export.csv"):
        assert labels(name) == REVIEWED


def test_two_lists_that_were_both_edited_need_a_choice():
    record = suggestions()[0] | {"label": [], "spans": [[0, 3, "CAT"]]}
    with pytest.raises(ValueError, match="both 'label' and 'spans'"):
        labels(lines("export.jsonl", [record]))
    assert labels("export.jsonl", column="spans") == {KEPT: [(0, 3, "CAT")]}


def test_a_later_suggestion_replaces_an_earlier_one():
    suggestions(own={})
    judging.suggest("next.jsonl", "m", output="again.jsonl")
    assert Path("again.jsonl").read_bytes() == Path("next.jsonl").read_bytes()


def test_the_annotations_of_a_pool_of_tasks_are_set_aside():
    task = {"data": {"text": KEPT}, "annotations": [{"result": []}]}
    judging.suggest(lines("pool.json", [[task]]), "m", output="next")
    assert json.loads(Path("next").read_text())[0]["annotations_2"] == task["annotations"]
    with pytest.warns(UnreviewedWarning):
        assert labels("next") == {}


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.txt", f"{KEPT}\n"), ("b.txt", f"{KEPT}\n\n{KEPT}\n"), ("a.csv", f"id,text\n1,{KEPT}\n")],
)
def test_other_pools_have_entities_only_under_a_name_for_them(name, content, capsys):
    Path(name).write_text(content)
    judging.suggest(name, "m", output="same")
    assert "PER" not in Path("same").read_text() and ".jsonl" in capsys.readouterr().err
    judging.suggest(name, "m", output="next.jsonl")
    assert json.loads(Path("next.jsonl").read_text())["label"] == list(map(list, REVIEWED[KEPT]))


def test_a_model_without_spans_adds_nothing():
    judging.suggest(lines("pool.jsonl", [OWN | {"text": KEPT}]), output="next.jsonl")
    assert Path("next.jsonl").read_text() == Path("pool.jsonl").read_text()


FIRST, SECOND, NEW = "Zork's cat left Oslo.", "It rained in Thule.", "Glorp met Ix."
POOL = [f"{FIRST}  {SECOND}", NEW]
WORDS = [["Zork", "'s", "cat", "left", "Oslo", "."], SECOND.split()]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.conll", "\n".join("".join(f"{x} O\n" for x in words) for words in WORDS)),
        ("a.txt", f"{FIRST}\n{SECOND}\n"),
        ("a.csv", f"id,text\n1,{FIRST} {SECOND}\n"),
        ("a.jsonl", [{"text": f"{FIRST}\n{SECOND}", "spans": []}, {"text": NEW}]),
        ("b.jsonl", [{"text": POOL[0], "answer": "reject"}, {"text": NEW}]),
        (
            "a.json",
            [
                [
                    {"data": {"text": POOL[0]}, "annotations": [{"was_cancelled": True}]},
                    {"data": {"text": NEW}, "annotations": []},
                ]
            ],
        ),
    ],
)
def test_what_is_done_is_left_out(name, content):
    Path(name).write_text(content) if isinstance(content, str) else lines(name, content)
    assert FINDER.suggest(POOL, exclude=name) == [NEW]
    assert FINDER.suggest([*WORDS, NEW], exclude=[name]) == [NEW]


def test_any_corpus_is_excluded_but_not_a_text_that_is_done_in_part():
    tagged = [Sentence(x, ["O"] * len(x)) for x in WORDS]
    assert FINDER.suggest(POOL, exclude=[*tagged, Document(NEW)]) == []
    assert sorted(FINDER.suggest(POOL, exclude=tagged[:1])) == sorted(POOL)


def test_the_command_excludes_several_files_and_spares_them(run):
    suggestions()
    lines("pool.jsonl", [{"text": x} for x in (*REVIEWED, *POOL)])
    done = ["--exclude", "next.jsonl", "--exclude", lines("a.jsonl", [{"text": POOL[0]}])]
    said = run("suggest", "pool.jsonl", "-m", "m", *done, "-o", "b.jsonl", errors=True)
    assert said == "Picked 1 of 5, leaving out 4 already done\n"
    assert json.loads(Path("b.jsonl").read_text())["text"] == NEW
    assert "destroy an input" in run("suggest", "pool.jsonl", *done, "-o", "a.jsonl", fails=True)


def test_a_model_without_doubt_gives_a_mix_whatever_the_order(monkeypatch):
    monkeypatch.setattr(Chain, "entropy", lambda self: np.zeros(len(self.offsets) - 1))
    tails = [
        " ".join(x) for x in np.random.default_rng(0).choice(list("abcdefghijklmnop"), (40, 9))
    ]
    tagger = Tagger.train([*CORPUS, *(Document(x) for x in tails)], unmarked="keep")
    pool = [f"Bob left Oslo. {x}" for x in tails[:20]] + tails[20:] + ["Alice left Lima."]
    picked = tagger.suggest(pool, 4)
    found = [tuple(x.text for x in tagger.extract(text)) for text in picked]
    assert sorted(found[::2]) == [("Alice", "Lima"), ("Bob", "Oslo")] and found[1::2] == [(), ()]
    assert tagger.suggest(pool[::-1], 4) == picked
