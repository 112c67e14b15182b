"""Made-up files in the shapes that people save."""

from pathlib import Path

import pytest

from chaintag import CorpusError, Sentence, Tagger, read_corpus, read_documents, write_corpus

FILES = Path(__file__).parents[1] / "cases" / "files"
ADA = "Ada:B-PER Stone:I-PER visited:O Oslo:B-LOC .:O"


def shown(sentences):
    return [" ".join(w if t is None else f"{w}:{t}" for w, t in x) for x in sentences]


@pytest.mark.parametrize(
    ("name", "options", "n_sentences", "first"),
    [
        ("nested_layers.tsv", {}, 10, ADA),
        ("space_after.conll", {}, 10, ADA),
        ("germeval_style.tsv", {}, 10, ADA),
        ("sentence_tab_tags.iob", {}, 10, ADA),
        ("sentence_per_row.csv", {}, 10, ADA),
        ("tag_first.bio", {}, 10, ADA),
        ("tag_first.bio", {"column": 1}, 10, ADA),
        ("tag_first_short.bio", {}, 5, ADA),
        ("tag_first_short.bio", {"column": "1"}, 5, ADA),
        ("pipes.iob", {}, 3, "Ada:B-PER left:O"),
        ("pipes.iob", {"column": 2}, 3, "Ada:NNP left:VBD"),
        ("pipes_long.iob", {}, 10, "Ada:B-PER Stone:I-PER visited:O"),
        ("word_underscore_tag.txt", {}, 3, "The:DT cat:NN sat:VBD .:."),
        ("parallel.seq.in", {}, 2, "ada:B-PER visited:O oslo:B-LOC"),
        ("entities_in_misc.conllu", {"column": "name"}, 10, ADA),
        ("hipe_style.tsv", {"column": 2}, 10, ADA),
        ("ragged_nested.tsv", {"column": 2}, 1, "Bank:B-ORG of:I-ORG Peru:I-ORG closed:O .:O"),
        ("three_columns.conllu", {"format": "columns"}, 10, ADA),
        ("tabs_no_header.csv", {"format": "columns"}, 10, ADA),
        ("digits.txt", {}, 3, "1:1 2:2 3:3 4:1 5:2 6:3"),
        ("bom_midfile.conll", {}, 2, "Ada:B-PER left:O"),
        ("ranges.conllup", {}, 1, "de:ADP le:DET chat:NOUN"),
        ("excel_quoted.tsv", {}, 2, 'He:PRON ,:PUNCT ":PUNCT'),
        ("class_numbers.jsonl", {}, 2, "Ada:1 left:0"),
        ("class_numbers.jsonl", {"labels": ["O", "B-PER"]}, 2, "Ada:B-PER left:O"),
    ],
)
def test_a_file_is_read_as_meant(name, options, n_sentences, first):
    sentences = shown(read_corpus(FILES / name, **options))
    assert (len(sentences), sentences[0]) == (n_sentences, first)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("three_columns.conllu", {}, "line 1: .*`format=` columns"),
        ("tabs_no_header.csv", {}, "line 1: .*`format=` columns"),
        ("ragged_nested.tsv", {}, "line 3: .*`column=`"),
        ("hipe_style.tsv", {}, "NE-COARSE-LIT, NE-NESTED.*`column=`"),
        ("one_spaced_line.tsv", {}, "line 9: 1 columns"),
        ("blank_word.conll", {}, "line 3: the word is empty"),
        ("csv_interleaved_id.csv", {}, "line 5: sentence '0' has earlier rows"),
        ("class_numbers.jsonl", {"labels": ["O"]}, "line 1: `labels=` .* 0 to 0, but a tag is '1'"),
        ("../tagging/reviews.csv", {}, "the text is raw"),
        ("../tagging/reviews.csv", {"column": "stars"}, "the text is raw"),
    ],
)
def test_a_file_is_refused_with_its_cause(name, options, message):
    with pytest.raises(CorpusError, match=message):
        Tagger.train(read_corpus(FILES / name, **options))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.tsv", "Bank\tB-ORG\tO\nPeru\tI-ORG\tB-LOC\n", r"\(2, 3\).*`column=`"),
        ("a", "a b\tB-X O\nc d\tO O\ne f\tO\n", "line 3: 2 words, but 1 tags"),
        ("a", "a b\tB-X O\nc d\tO O\ne\xa0f\tO\xa0O\n", "line 3: 1 words, but 2 tags"),
        ("a.csv", "text,tags\na b,B-X O\nc d,O O\ne f,O\n", "line 4: 2 words, but 1 tags"),
        ("a.csv", "text,pos,ner\na b,X Y,B-X O\n", r"\(pos, ner\).*`column=`"),
        ("a.csv", "tokens,tags\n['a' ... 'b'],['O' ... 'O']\n", "line 2: .*is lost"),
        ("a", "a|X|O b|X|B-Y\nc|X|O d|O\n", r"line 2: expected word\|TAG\|TAG"),
    ],
)
def test_doubts_and_mismatches_are_errors(write, name, content, message):
    with pytest.raises(CorpusError, match=message):
        shown(read_corpus(write(name, content)))


def test_a_row_may_have_several_columns_of_tags(write):
    (sentence,) = read_corpus(write("a.csv", "text,pos,ner\na b,X Y,B-X O\n"), column="ner")
    assert (sentence.columns["pos"], sentence.tags) == (["X", "Y"], ["B-X", "O"])


def test_a_file_of_tags_must_be_as_long_as_its_words(write):
    write("seq.out", "O O\n")
    with pytest.raises(CorpusError, match="line 2: 1 words, but 0 tags in .*seq.out"):
        list(read_corpus(write("seq.in", "a b\nc\n")))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.conll", "a\tX\n\nb\tX\nb X\n\nc\tX\n"),
        ("a.conllu", "\n".join(x + "\t_\tX" + "\t_" * 6 + "\n" for x in ("1\ta", "2\tb", "1\tc"))),
        ("a.pairs", "a X\nb X b\nc X\n"),
        ("a.slash", "a/X\nb/X b\nc/X\n"),
        ("a.csv", "sentence,word,tag\n1,a,X\n2,,X\n2,b,X\n3,c,X\n"),
        ("a.jsonl", '{"tokens":["a"],"tags":["X"]}\n{"tokens":\n{"tokens":["c"],"tags":["X"]}\n'),
    ],
)
def test_a_bad_sentence_is_left_out_whole_if_asked(write, name, content):
    path, errors = write(name, content), []
    assert shown(read_corpus(path, skip_bad=errors.append)) == ["a:X", "c:X"]
    assert len(errors) == 1
    with pytest.warns(UserWarning, match="left out a sentence: .*line"):
        assert len(list(read_corpus(path, skip_bad=True))) == 2


@pytest.mark.parametrize("name", ["blank_for_outside.csv", "underscore_for_outside.tsv"])
def test_blanks_are_outside(name):
    assert "O" in Tagger.train(FILES / name, kind="hmm").tagset


def test_joined_files_are_two_documents():
    assert [x.text for x in read_documents(FILES / "bom_midfile.conll")] == ["Ada left", "Ben ran"]


def test_minus_one_is_unlabelled():
    assert shown(read_corpus(FILES / "class_numbers.jsonl"))[1] == "Ben ran"


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("entities_in_misc.conllu", {"column": "name"}),
        ("hipe_style.tsv", {"column": 2}),
        ("germeval_style.tsv", {}),
        ("tag_first.bio", {}),
        ("ranges.conllup", {}),
        ("excel_quoted.tsv", {}),
    ],
)
def test_a_file_is_written_as_it_was_read(tmp_path, name, options):
    write_corpus(read_corpus(FILES / name, **options), tmp_path / name)
    assert (tmp_path / name).read_bytes().split() == (FILES / name).read_bytes().split()


@pytest.mark.parametrize("encoding", [None, "utf-8-sig"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_a_csv_keeps_its_byte_order_mark(write, mark, encoding):
    content = f"{mark}sentence,word,tag\n1,é,X\n2,b,X\n"
    write_corpus(read_corpus(path := write("a.csv", content), encoding=encoding), path)
    assert path.read_bytes() == content.encode()


def test_joined_csv_files_get_sentence_numbers_that_differ(write, tmp_path):
    path = write("a.csv", "sentence,word,tag\n2,a,X\n3,b,X\n")
    write_corpus([path, path], tmp_path / "both.csv")
    assert shown(read_corpus(tmp_path / "both.csv")) == ["a:X", "b:X"] * 2


def test_a_new_document_starts_a_sentence_in_a_csv(write):
    path = write("a.csv", "doc_id,word,tag\nx,a,A\nx,b,B\ny,c,A\n")
    assert [document.text for document in read_documents(path)] == ["a b", "c"]
    assert next(read_corpus(path)).place(1).endswith("line 3")


def test_files_in_one_table_keep_their_tags_under_their_names(write, tmp_path):
    first = write("a.csv", "word,tag,ner\nAda,NOUN,B-PER\n")
    second = write("b.csv", "word,ner\nOslo,B-LOC\n")
    write_corpus([first, second], tmp_path / "both.csv")
    assert shown(read_corpus(tmp_path / "both.csv", column="ner")) == ["Ada:B-PER", "Oslo:B-LOC"]


def test_a_table_never_puts_predictions_over_gold_tags(write, tmp_path):
    gold = list(read_corpus(write("a.csv", "word,ner\nAda,B-PER\n\nOslo,B-LOC\n")))
    tagged = Tagger.train([[("Oslo", "PROPN")]], layers="upos").tag_corpus(gold[1:])
    with pytest.raises(CorpusError, match="first sentence"):
        write_corpus([gold[0], *tagged], tmp_path / "mixed.csv")


def test_tags_are_read_back_beside_added_columns(tmp_path):
    sentence = Sentence(["Ada", "left"], ["N", "V"], columns={"lemma": ["Ada", "leave"]})
    write_corpus([sentence], tmp_path / "a.conll")
    assert list(read_corpus(tmp_path / "a.conll")) == [sentence]


@pytest.mark.parametrize("name", ["a.conll", "a.conllu"])
def test_an_underscore_that_is_a_tag_is_not_written_as_no_tag(write, tmp_path, name):
    path = write("a.jsonl", '{"tokens": ["a", "b"], "tags": ["_", "X"]}\n')
    with pytest.raises(CorpusError, match="cannot hold the tag '_'"):
        write_corpus([path], tmp_path / name)


def test_sentence_numbers_may_be_full_width_and_count_as_used(write):
    path = write("a.csv", "sentence,word,tag,note\n\uff11,a,A,odd\n1,b,B,\n2,c,A,\n")
    read = Tagger.train(path).describe()["corpus"]
    assert (read["sentences"], read["unused_columns"]) == (2, ["note"])


def test_quotes_between_tabs_are_text_unless_they_had_a_purpose(write):
    path = write("a.tsv", 'word\ttag\n"no"\tX\n","\tY\n""""\tY\n')
    assert shown(read_corpus(path)) == ['"no":X ,:Y ":Y']


def test_an_id_that_comes_in_runs_names_the_sentences(write):
    path = write("a.csv", "tweet_id,token,label\n11,Ada,X\n11,ran,O\n12,He,O\n12,sat,O\n")
    assert shown(read_corpus(path)) == ["Ada:X ran:O", "He:O sat:O"]


def test_numbers_that_no_float_holds_are_kept(write):
    line = '{"tokens": ["a"], "tags": ["X"], "n": [1e400, 0.12345678901234567891, 1e-400, 0.5]}\n'
    write_corpus(read_corpus(path := write("a.jsonl", line)), path)
    assert path.read_text() == line


def test_the_row_of_an_empty_text_reads_back(write):
    content = "id,word,sentence,tag\n1,Hi,1,X\n2,,2,\n3,Bye,3,X\n"
    write_corpus(read_corpus(path := write("a.csv", content)), path)
    assert path.read_text() == content


def test_a_late_text_among_words_is_an_error(write):
    path = write("a.csv", "text,label\n" + "good,A\n" * 1200 + "not good at all,B\n")
    with pytest.raises(CorpusError, match="line 1202: .*this one holds a text"):
        list(read_corpus(path))


def test_span_tags_show_that_a_text_column_holds_words(write):
    path = write("a.csv", "text,tag\nI,O\nsaw,O\nBank of New York,B-ORG\n,\nHe,O\n")
    assert [len(x.sentences[0]) for x in read_documents(path)] == [3, 1]
