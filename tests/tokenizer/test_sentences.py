"""General knowledge, abbreviations, multiword tokens, and CoNLL-U from raw text."""

import random
import textwrap
import unicodedata

import pytest
import toy

from chaintag import CorpusError, Tagger, read_corpus
from chaintag.data.segmentation import words_at
from chaintag.formats import text as raw_text
from chaintag.formats.format import ReadOptions
from chaintag.formats.lines import open_lines

BY_RULE = Tagger.train(toy.parts_of_speech(), kind="hmm")


def split(tagger, text):
    return [" ".join(words_at(text, spans)) for spans in tagger.models.tokenizer.split(text)]


def treebank(sentences, with_text=True):
    """A token is "word", or "token=word+word"; "~" after it means that no space follows."""
    blocks = []
    for sentence in sentences:
        rows, text, n = [], "", 0
        for item in sentence.split():
            token, _, words = item.rstrip("~").partition("=")
            note = "SpaceAfter=No" if item[-1] == "~" else "_"
            text += token + " " * (note == "_")
            if words:
                rows.append(f"{n + 1}-{n + 2}\t{token}" + "\t_" * 7 + f"\t{note}")
            for word in words.split("+") if words else [token]:
                n += 1
                tag = {"de": "ADP", "le": "DET", "les": "DET", "des": "DET"}.get(word, "X")
                rows.append(f"{n}\t{word}\t_\t{tag}" + "\t_" * 5 + f"\t{'_' if words else note}")
        blocks.append("\n".join([f"# text = {text.strip()}"] * with_text + rows) + "\n\n")
    return "".join(blocks)


FRENCH = [
    "Il parle du=de+le chat~ .",
    "Elle voit des chats~ .",
    "Il parle des=de+les chiens~ .",
    "Elle aime l'~ eau~ , dit~ -il~ .",
    "Il dit don't=do+n't~ .",
] * 8


@pytest.fixture(params=[True, False], ids=["text", "SpaceAfter"])
def french(write, request):
    trained = Tagger.train(write("fr.conllu", treebank(FRENCH, request.param)))
    return Tagger.from_bytes(trained.to_bytes())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Voir https://x.fr/a_(b)—là. Puis 2024-03-15…",
            "Voir https://x.fr/a_(b) — là .|Puis 2024-03-15 …",
        ),
        ("Hei🇳🇴🇸🇪👩‍🔬 ₹5 «ja»", "Hei 🇳🇴 🇸🇪 👩‍🔬 ₹ 5 « ja »"),
        (
            "Titel\n- eins\n- zwei\nDr. É. Alt kam.[2] Er ging.",
            "Titel|- eins|- zwei|Dr. É. Alt kam . [ 2 ]|Er ging .",
        ),
        ("Gut! 😀 Bis bald", "Gut ! 😀|Bis bald"),
        ("在2024-01-02在a@b.com。 在", "在 2024-01-02 在 a@b.com 。|在"),
        ("ein\u200bWort Zeit-\nplan Kin\u00adder", "ein Wort Zeitplan Kinder"),
    ],
)
def test_general_knowledge_needs_no_treebank(french, text, expected):
    assert split(BY_RULE, text) == expected.split("|")
    decomposed = split(BY_RULE, unicodedata.normalize("NFD", text))
    assert [unicodedata.normalize("NFC", x) for x in decomposed] == expected.split("|")
    unusual = {x for x in expected.replace("|", " ").split() if len(x) > 9 or x > "\u2000"}
    assert unusual <= {*" ".join(split(french, text)).split()}


def test_a_treebank_overrules_general_knowledge(write):
    corpus = [f"Il vient le 20{n}~ -~ 03~ -~ 15~ ." for n in range(10, 40)]
    tagger = Tagger.train(write("a.conllu", treebank(corpus)), kind="hmm")
    assert split(tagger, "Il vient le 2055-03-15.") == ["Il vient le 2055 - 03 - 15 ."]


def test_tokens_expand_as_the_treebank_has_them(french):
    (first, second) = french.annotate("Du chat, dit-il. Elle voit des chats.")
    assert [x[:3] for x in first[:3]] == [("De", 0, 2), ("le", 0, 2), ("chat", 3, 7)]
    assert [x.text for x in second] == ["Elle", "voit", "des", "chats", "."]
    assert split(french, "Il parle des chats.") == ["Il parle de les chats ."]


def test_conllu_from_raw_text_has_all_that_a_scorer_needs(french, run, tmp_path):
    french.save(tmp_path / "m")
    output = run("tag", "-m", "m", "--to", "conllu", stdin="Il parle du\nchat.\n\nIl dit don't.")
    assert output.replace("\t", " ").splitlines() == [
        "# sent_id = 1",
        "# text = Il parle du chat.",
        "1 Il _ X _ _ _ _ _ _",
        "2 parle _ X _ _ _ _ _ _",
        "3-4 du _ _ _ _ _ _ _ _",
        "3 de _ ADP _ _ _ _ _ _",
        "4 le _ DET _ _ _ _ _ _",
        "5 chat _ X _ _ _ _ _ SpaceAfter=No",
        "6 . _ X _ _ _ _ _ _",
        "",
        "# newpar",
        "# sent_id = 2",
        "# text = Il dit don't.",
        "1 Il _ X _ _ _ _ _ _",
        "2 dit _ X _ _ _ _ _ _",
        "3-4 don't _ _ _ _ _ _ _ SpaceAfter=No",
        "3 do _ X _ _ _ _ _ _",
        "4 n't _ X _ _ _ _ _ _",
        "5 . _ X _ _ _ _ _ _",
        "",
    ]
    (tmp_path / "out.conllu").write_text(output)
    assert [x.written.text for x in read_corpus(tmp_path / "out.conllu")] == [
        "Il parle du chat.",
        "Il dit don't.",
    ]


def test_a_script_without_spaces_needs_no_text_lines():
    choose = random.Random(0).choice
    kinds = [["我们", "他", "学生"], ["喜欢", "看", "学习"], ["北京", "中文", "书"], ["。"]]
    tagger = Tagger.train([[(choose(x), str(n)) for n, x in enumerate(kinds)] for _ in range(60)])
    assert split(tagger, "学生喜欢书。他学习中文。") == ["学生 喜欢 书 。", "他 学习 中文 。"]


def test_the_users_abbreviations(french, run, write):
    text, entries = (
        "Voir Abb. 3 chez Hrn. Alt usw. und Abb. Elle dort.",
        ["Abb. #", "Hrn. +", "usw."],
    )
    expected = ["Voir Abb. 3 chez Hrn. Alt usw. und Abb .", "Elle dort ."]
    trained = Tagger.train(toy.parts_of_speech(), abbreviations=entries)
    for tagger in (trained, french.with_abbreviations(write("list", "\r\n".join(entries)))):
        assert split(Tagger.from_bytes(tagger.to_bytes()), text) == expected
    assert split(french, text) != expected
    assert "\nusw.\t" in run("tag", "--abbreviations", "list", stdin=text)
    with pytest.raises(CorpusError, match="line 2: 'z. B.' is no abbreviation"):
        french.with_abbreviations(write("bad", "usw.\nz. B."))


def test_abbreviations_are_found_in_untagged_text():
    names = ["Alt", "Berg", "Cole", "Dorn", "Eck"]
    texts = [f"We see Gral. {x} and the dog usw. in {x} here. They walk." for x in names]
    tagger = Tagger.train(toy.parts_of_speech(), untagged=texts)
    text = "We see Gral. Fox usw. and walk here. They see."
    assert split(tagger, text) == ["We see Gral. Fox usw. and walk here .", "They see ."]
    assert len(split(BY_RULE, text)) > 2


def test_a_stream_of_lists_and_wrapped_prose_splits_as_the_whole_text(write, monkeypatch):
    prose = textwrap.fill("We met Mrs. Lane in New York and then Alice left. " * 12, 50)
    text = f"Heading\n- one\n- two\n{prose}\n" * 30
    monkeypatch.setattr(raw_text, "_BLOCK_CHARACTERS", 300)
    with open_lines(write("text", text), None) as lines:
        found = [
            " ".join(x.words)
            for x in raw_text.TEXT.read(lines, ReadOptions(split=BY_RULE.models.tokenizer.split))
        ]
    assert found == split(BY_RULE, text)


def test_long_runs_of_signs_are_split():
    for run in ("🇺🇸", "🏽", " :)))", "\n", "1.", "(", "a-"):
        text = f"Go!{run * 20_000}#win"
        assert "".join(split(BY_RULE, text)).replace(" ", "") == "".join(text.split())
