import json
from html.parser import HTMLParser

import pytest
import toy

from chaintag import Sentence, Tagger, read_corpus, write_corpus
from chaintag.chain import builds
from chaintag.inference.decoding import DECODERS


@pytest.fixture
def treebank(write):
    return write("toy.conllu", toy.treebank(toy.parts_of_speech()))


def test_train_evaluate_and_info(run, treebank):
    assert run("train", treebank, "-o", "model", "--kind", "hmm", "--dev", treebank) == ""
    report = json.loads(run("evaluate", treebank, "-m", "model", "--json"))
    assert report["n_sentences"] == 200 and report["word_accuracy"] > 0.98
    table = run("evaluate", treebank, "-m", "model", "--decoder", "all").splitlines()
    assert [row.split()[0] for row in table[-6:]] == [*DECODERS, "gold"]
    assert f"{100 * report['word_accuracy']:.2f}%" in table[-6]
    assert f"{report['gold_log_prob']:.3f}" in table[-1]
    facts = run("info", "model")
    assert builds.NAME in facts and "hmm" in facts


def test_info_is_a_screenful_and_its_json_has_every_tag(run):
    lines = (shown := run("info")).splitlines()
    assert len(lines) <= 24 and max(map(len, lines)) <= 80
    assert "17 tags: ADJ ADP" in shown and "49 tags\n" in shown and "20 types: ADDRESS" in shown
    assert len(json.loads(run("info", "--json"))["layers"]["xpos"]["tags"]) == 49


def test_tag_raw_text(run):
    assert (
        run("tag", stdin="The café is open.\n")
        == "The\tDET\ncafé\tNOUN\nis\tAUX\nopen\tADJ\n.\tPUNCT\n\n"
    )
    assert (
        run("tag", "--to", "slash", stdin="I agree.\nThanks!")
        == "I/PRON agree/VERB ./PUNCT\nThanks/NOUN !/PUNCT\n"
    )
    lines = run("tag", "--to", "conllu", "--confidence", stdin="Go\nhome.").splitlines()
    assert lines[:2] == ["# sent_id = 1", "# text = Go home."]
    assert "\tSpaceAfter=No|Confidence=0." in lines[3]
    assert run("tag") == ""


@pytest.mark.parametrize(
    "text",
    [
        "So I said OK",
        "Go USA",
        "They like fish here\nWe saw the big dog today\n" * 30,
        "".join(f"word{n} is here .\n" for n in range(40)),
    ],
)
def test_prose_is_never_taken_for_tagged_words(run, text):
    assert "".join(run("tag", stdin=text).split()[::2]) == "".join(text.split())


def test_tagging_in_place_writes_the_models_own_column(run, treebank):
    run("train", treebank, "-o", "model", "--column", "xpos")
    original = treebank.read_bytes()
    blanked = (sentence.with_tags(None) for sentence in read_corpus(treebank, column="xpos"))
    write_corpus(blanked, treebank)
    run("tag", treebank, "-m", "model", "-o", treebank)
    assert treebank.read_bytes() == original


def test_several_layers(run, treebank):
    run("train", treebank, treebank, "-o", "model", "--layers", "upos,xpos,feats")
    table = run("evaluate", treebank, "-m", "model").splitlines()
    assert [row.split()[0] for row in table[4:7]] == ["upos", "xpos", "feats"]
    report = json.loads(run("evaluate", treebank, "-m", "model", "--json"))
    assert {x["n_words"] for x in report["layers"].values()} == {report["n_words"]}
    assert run("tag", "-m", "model", stdin="We walk").splitlines()[1] == "walk\tVERB\tverb\t_"
    only_xpos = run("tag", "-m", "model", "--layers", "xpos", "--to", "conllu", stdin="We walk")
    assert only_xpos.splitlines()[3].startswith("2\twalk\t_\t_\tverb\t_\t")
    assert "Number=Sing" in run("info", "model")
    assert "only upos, xpos, feats" in run("tag", "-m", "model", "--layers", "ner", fails=True)


def test_pairs_become_columns_when_their_tags_must_stay(run, write):
    assert run("tag", write("a.pairs", "I NOUN agree NOUN\n")) == "I PRON agree VERB\n"
    assert run("tag", "-m", "en", write("a.pairs", "I PRP agree VBP\n")) == (
        "I\tPRP\tPRON\nagree\tVBP\tVERB\n\n"
    )


def test_sample(run):
    output = run("sample", "-n", 3, "--seed", 1, "--method", "gibbs", stdin="Time flies.")
    assert output == run("sample", "-n", 3, "--seed", 1, "--method", "gibbs", stdin="Time flies.")
    rows = [line.split("\t") for line in output.strip().splitlines()]
    assert len(rows) == 3
    for log_prob, tagged in rows:
        words, tags = zip(*(item.split("/") for item in tagged.split()), strict=True)
        assert float(log_prob) == pytest.approx(Tagger.pretrained().log_prob(words, tags), abs=1e-3)


def test_score(run, write):
    gold = write("gold", "a B-X\nb I-X\n\nc [red]\n".replace("[red]", "B-[red]"))
    found = write("found", "a I-X\nb I-X\n\nc B-[red]\n")
    assert json.loads(run("score", gold, found, "--json"))["f1"] == 1
    assert json.loads(run("score", gold, found, "--json", "--strict"))["recall"] == 0.5
    assert "B-[red]" in run("score", gold, found)
    both = write("both", "a B-X B-X\nb B-X O\n")
    assert json.loads(run("score", both, "--json"))["recall"] == 0.5
    assert "word 2 of sentence 1" in run("score", gold, write("s", "a O\n\nc O\n"), fails=True)
    assert "sentence 2 at line 4" in run("score", gold, write("s", "a O\nb O\n"), fails=True)


def test_explain_keeps_text_as_text(run, tmp_path):
    Tagger.train([[("a", "<script>$x"), ("b", "[/bold]\x1b[2J")]]).save(tmp_path / "model")
    output = run("explain", "a <img src=x> & b", "-m", "model", "--html", "page.html")
    assert "[/bold]\\x1b[2J" in output
    elements, texts, parser = set(), [], HTMLParser()
    parser.handle_starttag = lambda name, _: elements.add(name)
    parser.handle_data = texts.append
    parser.feed((tmp_path / "page.html").read_text(encoding="utf-8"))
    assert "polyline" in elements and not elements & {"script", "img", "link"}
    assert "<script>$x" in texts


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train absent -o nowhere/model", "nowhere/model: its folder does not exist"),
        ("train absent -o .", "this is a folder"),
        ("train toy.conllu -o toy.conllu", "would destroy an input"),
        ("train absent -o model", "absent: No such file"),
        ("train toy.conllu -o model --kind svm", "--kind must be one of"),
        ("train toy.conllu -o model --kind hmm --epochs 3", "no option --epochs"),
        ("tag -m toy.conllu", "not a chaintag model file"),
        ("tag toy.conllu --to text", "--to must be one of"),
        ("train toy.conllu -o model --column 1", "holds no tags (--column)"),
        ("tag toy.conllu --burn-in 5 --sweeps 5", "--burn-in must be less"),
        ("evaluate toy.conllu --column lemma", "no tagged words"),
    ],
)
def test_errors_are_one_clear_line(run, treebank, arguments, message):
    error = run(*arguments.split(), fails=True)
    assert message in error and error.count("\n") == 1


@pytest.mark.parametrize("layers", ["upos", "lemma,feats,xpos"])
def test_raw_text_is_written_as_the_library_writes_it(run, tmp_path, layers):
    text = "#1 isn't _ here.\n\n  Dr. Lee's dog-\nwalk cost $5… “Really?”\n" * 1500
    (tmp_path / "a.txt").write_text(text, "utf-8")
    tagger = Tagger.pretrained("en", layers.split(","))
    sentences = [Sentence([x.text for x in own]) for own in tagger.annotate(text)]
    write_corpus(tagger.tag_corpus(sentences), tmp_path / "expected")
    assert run("tag", str(tmp_path / "a.txt"), "--layers", layers) == (
        tmp_path / "expected"
    ).read_text("utf-8")


def test_one_line_of_text_is_no_header_for_a_missing_column(run):
    assert "body" in run("extract", "--column", "body", stdin="Alice left.\n", fails=True)
