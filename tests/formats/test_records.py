"""Records whose keys are not the usual ones, made up in the shapes that tools write."""

import json
import warnings
from pathlib import Path

import pytest

from chaintag import CorpusError, Tagger, read_corpus, read_documents, write_corpus
from chaintag.formats.resources.vectors import read_vectors

pytestmark = pytest.mark.filterwarnings("ignore::chaintag.data.adjustments.SpanWarning")

FILES = Path(__file__).parents[1] / "cases" / "files"
THREE = [["Ida Moss:PER", "Malta:LOC"], ["Leeds:LOC"], ["Omar:PER"]]
TEXT, ADA = "Ada Stone left Oslo.", ["Ada Stone:PER", "Oslo:LOC"]
SPANS = [{"start": 0, "end": 9, "label": "PER"}, {"start": 15, "end": 19, "label": "LOC"}]
RECORD = {"text": TEXT, "spans": SPANS}
WORDS = ["Ada", "Stone", "left", "Oslo", "."]


def found(path, **options):
    documents = read_documents(path, **options)
    return [[f"{x.text[a:b]}:{label}" for a, b, label in x.entities] for x in documents]


def labelled(path):
    return [x.origin.is_labelled for x in read_documents(path)]


@pytest.fixture
def records(write):
    return lambda *items: write("a.jsonl", "".join(json.dumps(x) + "\n" for x in items))


@pytest.mark.parametrize(
    ("name", "spans"),
    [
        ("printed_lists.csv", THREE),
        ("one_line.json", THREE),
        ("four_columns.txt", [[x for own in THREE for x in own] * 3]),
        ("gliner.json", THREE),
        ("argilla.json", THREE),
        ("lighttag.json", THREE),
        ("inline_tags.txt", THREE),
        ("webanno", THREE),
        ("presidio.json", [["Rosa Quinn:PER", "Turin:LOC"], ["Ghent:LOC", "Paul:PER"]]),
        ("dataturks.json", [["Graz:LOC", "Lena:PER"], ["Hugo Brandt:PER"]]),
        ("labelstudio_twoprose.json", [["Alice:PER"], []]),
        ("labelstudio_toname.json", [["Alice:PER"], []]),
        ("labelstudio_nolabel.json", [["Bob:PER"]]),
        ("pubtator.txt", [[*THREE[0], "Graz:LOC", "Lena:PER"], ["Leeds:LOC", "Hugo Brandt:PER"]]),
        ("webanno_escape.tsv", [["Zoë:PER", "Malmö:LOC"]]),
        ("webanno_links.tsv", [["Ada:PER"]]),
        ("return_in_span.ann", [["San\r\nRemo:LOC"]]),
    ],
)
def test_it_is_read_with_no_option(name, spans):
    assert found(FILES / name) == spans


@pytest.mark.parametrize(
    "keys",
    [
        ("startPosition", "endPosition", "entityType"),
        ("BeginOffset", "EndOffset", "Type"),
        ("char_start", "char_end", "category"),
        ("start_idx", "end_idx", "tag"),
    ],
)
def test_keys_have_synonyms(records, keys):
    spans = [dict(zip(keys, x.values(), strict=True)) for x in SPANS]
    assert found(records({"text": TEXT, "found": spans})) == [ADA]


def test_a_span_may_have_a_length_and_a_position_without_a_label_is_no_span(records):
    spans = [{"offset": 15, "length": 4, "category": "LOC"}]
    record = {"text": TEXT, "parts": [{"offset": 0, "length": 20}], "found": spans}
    assert found(records(record)) == [["Oslo:LOC"]]


def test_spans_may_be_an_object_of_lists(records):
    spans = {"start": [0, 15], "end": [9, 19], "label": ["PER", "LOC"]}
    empty = {key: [] for key in spans}
    path = records({"text": "No.", "spans": empty}, {"text": TEXT, "spans": spans})
    assert (found(path), labelled(path)) == ([[], ADA], [True, True])


@pytest.mark.parametrize("indent", [None, 1])
@pytest.mark.parametrize(
    "whole",
    [
        {"version": "1", "schema": {"tags": [{"name": "PER"}]}, "data": [RECORD, RECORD]},
        {"rasa_nlu_data": {"common_examples": [RECORD, RECORD], "regex_features": []}},
        {"text": {"0": TEXT, "1": TEXT}, "spans": {"0": SPANS, "1": SPANS}},
        {"columns": ["text", "spans"], "index": [0, 1], "data": [[TEXT, SPANS]] * 2},
        {"a": RECORD, "b": RECORD},
    ],
)
def test_records_are_found_inside_an_object(write, whole, indent):
    assert found(write("a.json", json.dumps(whole, indent=indent))) == [ADA, ADA]


def test_two_lists_of_records_are_not_joined(write):
    with pytest.raises(CorpusError, match=r"several lists hold records \(train, test\)"):
        found(write("a.json", json.dumps({"train": [RECORD], "test": [RECORD]})))


def test_the_spans_show_which_field_is_the_text(records):
    first = {"title": "Another heading for all of this", "story": "It rained.", "spans": []}
    path = records(first, first | {"story": TEXT, "spans": SPANS}, {"story": "Later."})
    assert [x.text for x in read_documents(path)] == ["It rained.", TEXT, "Later."]
    assert (found(path), labelled(path)) == ([[], ADA, []], [True, True, False])


def test_two_fields_that_fit_are_refused(records):
    with pytest.raises(CorpusError, match="among a, b, spans; name the text with `text=`"):
        found(records({"a": TEXT, "b": "Ben Stone left Rome.", "spans": SPANS}))


def test_a_region_without_a_label_leaves_only_its_words_unlabelled():
    (sentence,) = read_corpus(FILES / "labelstudio_nolabel.json")
    assert sentence.tags == ["O", None, "O", "B-PER", "O", "O", "O"]


def test_gliners_ends_are_inclusive_where_nothing_else_tells(records):
    record = {"tokenized_text": ["a", "red", "car", "here"], "ner": [[1, 2, "X"], [0, 2, "Y"]]}
    path = records({"tokenized_text": ["no"], "ner": [], "ner_labels": ["X"]}, record)
    with warnings.catch_warnings():
        warnings.simplefilter("error")  # nothing was corrected
        assert found(path) == [[], ["red car:X", "a red car:Y"]]


@pytest.mark.parametrize("key", ["tokens", "tokenized_text"])
@pytest.mark.parametrize("less", [0, 1])
def test_the_ends_of_tokens_are_settled_by_evidence(records, key, less):
    record = {key: WORDS, "ner": [[0, 2 - less, "PER"], [3, 4 - less, "LOC"]]}
    sentences = list(read_corpus(records(*[record] * 3)))
    assert (sentences[0].words, sentences[0].tags) == (WORDS, ["B-PER", "I-PER", "O", "B-LOC", "O"])


def test_a_few_exclusive_ends_under_gliners_keys_are_not_misread(records):
    words = ["we", "met", "Ada", "in", "Oslo", "with", "Ben", "today"]
    record = {"tokenized_text": words, "ner": [[2, 3, "PER"], [4, 5, "LOC"], [6, 7, "PER"]]}
    assert found(records(*[record] * 10)) == [["Ada:PER", "Oslo:LOC", "Ben:PER"]] * 10
    # One record could as well have three names of two words, such as "Bayesian networks".
    for doubtful in record, record | {"tokenized_text": [x.lower() for x in words]}:
        with pytest.raises(CorpusError, match="could be inclusive or not"):
            found(records(doubtful))


def test_gliners_pairs_of_characters_are_in_no_doubt(records):
    record = {"tokenized_text": list("我在北京工作"), "ner": [[2, 3, "LOC"]]}
    assert found(records(*[record] * 5)) == [["北 京:LOC"]] * 5


def test_the_ends_of_tokens_are_not_guessed(records):
    record = {"tokens": ["a", "red", "car", "here"], "entities": [[1, 2, "X"]]}
    with pytest.raises(CorpusError, match="could be inclusive or not"):
        found(records(record))


def test_missing_tags_are_not_taken_for_no_spans(records):
    path = records({"tokens": ["a"], "labels": []}, {"tokens": ["b"], "labels": ["X"]})
    with pytest.raises(CorpusError, match="line 2: .*an earlier record has not"):
        list(read_corpus(path))


def test_joined_words_teach_the_tokenizer_nothing(records):
    path = records(*[{"tokenized_text": WORDS, "ner": [[0, 1, "PER"], [3, 3, "LOC"]]}] * 30)
    assert [x.text for x in Tagger.train(path).extract(TEXT)] == ["Ada Stone", "Oslo"]


def test_records_of_words_are_cut_and_scored_as_columns_are(records):
    genes = ["IL-2", "GATA-1", "AP-1", "NF-kB", "c-fos"]
    items = [{"tokenized_text": ["The", x, "gene", "."], "ner": [[1, 1, "P"]]} for x in genes * 6]
    tagger = Tagger.train(records(*items))
    assert [x.text for x in tagger.extract("The IL-2 gene.")] == ["IL-2"]
    odd = {"tokenized_text": ["The", "(a)b/c!", "gene", "."], "ner": [[1, 1, "P"]]}
    raw = {"text": "The AP-1 gene.", "ner": [[4, 8, "P"]]}
    report = tagger.evaluate([*read_documents(records(odd, odd)), *read_documents(records(raw))])
    assert (report.f1, report.n_words) == (1, 12)


def test_dataturks_ends_are_inclusive_in_any_script(records):
    spans = [{"label": ["LOC"], "points": [{"start": 2, "end": 3}]}]
    path = records(
        {"content": "我在北京工作", "annotation": spans}, {"content": "好", "annotation": None}
    )
    assert (found(path), labelled(path)) == ([["北京:LOC"], []], [True, False])


def test_lighttags_wrong_and_unseen_are_no_labels(records):
    spans = [SPANS[0] | {"correct": None}, SPANS[1] | {"correct": False}]
    seen = {"content": TEXT, "annotations": spans, "seen_by": [{"annotator_id": 1}]}
    path = records(seen, seen | {"annotations": []}, seen | {"annotations": [], "seen_by": []})
    assert (found(path), labelled(path)) == ([ADA[:1], [], []], [True, True, False])


def nested(responses, status="completed"):
    answers = {"marks": [{"value": x, "user_id": "u"} for x in responses]}
    own = {"suggestions": {"marks": {"value": SPANS[:1]}}, "responses": answers, "status": status}
    return {"id": None, "fields": {"story": TEXT}, **own}


def flat(responses, status="completed"):
    statuses = ["submitted" if status == "completed" else "draft"] * len(responses)
    own = {"marks.responses": responses or None, "marks.responses.status": statuses or None}
    return {"status": status, "text": TEXT, "marks.suggestion": SPANS[:1], **own}


def by_person(responses, status="completed"):
    status = "submitted" if status == "completed" else "draft"
    own = [{"values": {"marks": {"value": x}}, "status": status} for x in responses]
    return {"fields": {"text": TEXT}, "responses": own, "suggestions": [{"value": SPANS[:1]}]}


@pytest.mark.parametrize("shape", [nested, flat, by_person])
def test_argillas_suggestions_and_drafts_are_no_labels(records, shape):
    path = records(
        shape([[]]), shape([SPANS, SPANS[1:]]), shape([], "pending"), shape([SPANS], "pending")
    )
    assert (found(path), labelled(path)) == ([[], ADA, [], []], [True, True, False, False])


def test_argillas_first_records_have_predictions_apart(records):
    record = {"text": TEXT, "prediction": SPANS[:1], "annotation": SPANS, "status": "Validated"}
    path = records(record | {"annotation": None}, record, record | {"status": "Discarded"})
    assert (found(path), labelled(path)) == ([[], ADA], [False, True])


@pytest.mark.parametrize(
    "name", ["gliner.json", "argilla.json", "dataturks.json", "presidio.json", "pubtator.txt"]
)
def test_what_is_written_from_it_reads_back(tmp_path, name):
    write_corpus(read_documents(FILES / name), tmp_path / "a.jsonl")
    assert found(tmp_path / "a.jsonl") == found(FILES / name)


@pytest.mark.parametrize(
    ("words", "tags"),
    [
        (r"""['New York', "it's", 'a\\b', '\xe9', '😀']""", "['B-X', 'O', 'O', 'O', 'O']"),
        ("['New York' \"it's\"\n 'a\\\\b' 'é' '\\U0001f600']", "['B-X' 'O' 'O'\n 'O' 'O']"),
        (json.dumps(["New York", "it's", "a\\b", "é", "😀"]), '["B-X", "O", "O", "O", "O"]'),
    ],
)
def test_words_may_be_a_printed_list(write, words, tags):
    row = ",".join('"' + x.replace('"', '""') + '"' for x in (words, tags))
    path = write("a.csv", f",tokens,ner_tags\n0,['Hi'],['O']\n1,[],[]\n2,{row}\n")
    first, *_, last = read_corpus(path)
    assert (list(first), last.tags) == ([("Hi", "O")], ["B-X", "O", "O", "O", "O"])
    assert last.words == ["New York", "it's", "a\\b", "é", "😀"]


def test_printed_lists_may_hold_class_numbers(write):
    path = write("a.csv", "id,tokens,ner_tags\n0,['Ada' 'left'],[1 0]\n")
    assert next(read_corpus(path, labels=["O", "B-PER"])).tags == ["B-PER", "O"]


def test_four_columns_need_no_document_mark(write):
    content = (FILES / "four_columns.txt").read_text().split("\n", 2)[2]
    assert found(write("a.txt", content))[:3] == THREE


def test_pubtator_may_have_relations_and_lack_blank_lines(write):
    content = (
        "7|t|Ada Stone\n7|a|left Oslo.\n7\t0\t9\tAda Stone\tPER\n7\t15\t19\tOslo\tLOC\tA|B\tx|y\n"
        "7\tCID\tD1\tD2\n8|t|No.\n8|a|\n"
    )
    assert found(write("a", content)) == [ADA, []]
    with pytest.raises(CorpusError, match="line 8: '9' is not the id of the title"):
        found(write("a", content + "9\t0\t2\tNo\tX\n"))
    with pytest.raises(CorpusError, match="line 3: .*should be 'Ben Stone'"):
        found(write("a", content.replace("\tAda", "\tBen")))


def test_webannos_escapes_may_be_surrogates(write):
    content = (FILES / "webanno_escape.tsv").read_text("utf-8")
    content = content.replace("\\u00EB", "\\uD83D\\uDE00").replace("ë", "😀")
    assert found(write("a.tsv", content)) == [["Zo😀:PER", "Malmö:LOC"]]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_brats_lines_may_end_in_any_way(write, ending):
    write("a.txt", TEXT)
    lines = ["T1\tPER 0 9\tAda Stone", "", "A1\tSure T1", "T2\tLOC 15 19\tOslo", ""]
    assert found(write("a.ann", ending.join(lines))) == [ADA]


def test_a_word_that_was_cut_inside_a_letter_has_no_vector(write):
    assert read_vectors(FILES / "cut_utf8.vec", ["the"])[0] == ["the", "dog"]
    assert read_vectors(write("a.vec", "\ufeffà 1 2\nÅ 2 1\n"), ["à"])[0] == ["à", "Å"]
    with pytest.raises(CorpusError, match="line 1: not valid utf-8"):
        read_vectors(write("a.vec", "naïve 1 2\n".encode("latin-1")), ["a"])


def test_class_numbers_may_be_floats(records):
    record = {"tokens": ["a", "b", "c"], "ner_tags": [1.0, float("nan"), 0.0], "p": [1.0] * 3}
    (sentence,) = read_corpus(records(record), labels=["O", "B-X"])
    assert (sentence.tags, list(sentence.columns)) == (["B-X", None, "O"], ["ner_tags"])


def test_a_stray_blank_line_makes_no_comment_a_word(write):
    rows = "#\tsource\t[2020]\n1\tAda\tB-PER\n2\tleft\tO\n"
    path = write("a.tsv", "\n".join([rows, rows.replace("\n2", "\n\n2"), rows]))
    assert [word for x in read_corpus(path) for word in x.words] == ["Ada", "left"] * 3


@pytest.mark.parametrize("layout", ["indented", "array", "wrapped", "lines"])
@pytest.mark.parametrize("around", ["```json\n{}\n```\n", "// Export\n{}", "# Export\n\n{}"])
def test_comments_and_fences_around_json_are_passed_over(write, layout, around):
    content = {
        "indented": json.dumps([RECORD, RECORD], indent=2),
        "array": json.dumps([RECORD, RECORD]),
        "wrapped": json.dumps({"examples": [RECORD, RECORD]}),
        "lines": "\n".join(map(json.dumps, [RECORD, RECORD])),
    }
    assert found(write("a.json", around.format(content[layout]))) == [ADA, ADA]


def test_a_title_above_json_is_named(write):
    with pytest.raises(CorpusError, match="line 1: not JSON"):
        found(write("a.json", "Here is the data:\n" + json.dumps([RECORD], indent=2)))


@pytest.mark.parametrize(
    "content",
    [
        "```csv\nsentence,word,tag\n1,Ada,B-PER\n1,left,O\n```\n",
        "```\nword,tag\nAda,B-PER\nleft,O\n```",
        '```csv\ntext,spans\nAda left,"[[0, 3, ""PER""]]"\n```\n',
        "sentence,word,tag\n-,,\n1,Ada,B-PER\n1,left,O\n",
    ],
)
def test_a_fence_or_a_row_of_units_is_no_sentence(write, content):
    sentences = read_corpus(write("a.csv", content))
    assert list(map(list, sentences)) == [[("Ada", "B-PER"), ("left", "O")]]


def test_other_lists_beside_spans_of_words_are_not_tags(records):
    record = {"tokens": WORDS, "entities": [[0, 2, "PER"], [3, 4, "LOC"]], "rtokens": ["So"]}
    others = record | {"ltokens": []}, record | {"ltokens": WORDS}
    empty = {"tokens": ["No"], "entities": [], "ltokens": WORDS, "rtokens": ["So"]}
    assert found(records(empty, *others)) == [[], ADA, ADA]


def test_parts_of_speech_beside_spans_come_with_a_warning(records):
    path = records({"tokens": WORDS, "entities": [[0, 2, "PER"], [3, 4, "LOC"]], "pos": [*"NNVN."]})
    with pytest.warns(UserWarning, match="for the spans, pass `column=` entities"):
        assert [x.tags for x in read_corpus(path)] == [[*"NNVN."]]
    assert found(path, column="entities") == [ADA]


def test_genias_labels_are_in_an_attribute(write):
    inner = '<cons lex="IL-2" sem="G#protein">IL-2</cons>'
    path = write(
        "a.xml", f'<set><sentence>A <cons sem="G#DNA">{inner} gene</cons></sentence></set>'
    )
    assert found(path) == [["IL-2 gene:G#DNA", "IL-2:G#protein"]]


@pytest.mark.parametrize("key", ["entity_type", "category"])
def test_a_spans_own_text_under_entity_is_not_its_label(records, key):
    span = {"entity": "Oslo", key: "LOC", "start": 15, "end": 19}
    assert found(records({"text": TEXT, "entities": [span]})) == [["Oslo:LOC"]]


def test_the_root_of_a_text_without_spans_is_no_span(write):
    assert found(write("a.xml", "<doc>Nobody sailed.</doc>")) == [[]]
