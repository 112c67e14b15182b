import json
from pathlib import Path

import toy

import chaintag
from chaintag import Tagger, write_corpus

CORPUS, DEV = toy.entities(60), toy.rare_names(30, 1)


def made(tagger):
    return Tagger.from_bytes(tagger.to_bytes()).describe()["provenance"]


def hash_of(corpus, **options):
    return made(Tagger.train(corpus, kind="hmm", **options))["corpus"]["sha256"]


def test_what_is_recorded():
    tagger = Tagger.train(CORPUS, dev=iter(DEV), seed=7, epochs=3, recase=True)
    own, report = made(tagger), tagger.evaluate(DEV)
    assert own == tagger.describe()["provenance"] == json.loads(json.dumps(own))
    assert (own["version"], own["seed"]) == (chaintag.__version__, 7)
    assert own["options"].items() >= {"epochs": 3, "learning_rate": 0.11, "recase": True}.items()
    n_spans = sum(len(toy.spans_in(tags)) for tags in toy.tags_of(CORPUS))
    counts = {"sentences": 60, "words": sum(map(len, CORPUS)), "spans": n_spans}
    assert own["corpus"].items() >= counts.items()
    assert own["dev"]["sentences"] == 30 and own["dev"]["sha256"] == hash_of(DEV)
    rates = {x: getattr(report, x) for x in ("precision", "recall", "f1", "word_accuracy")}
    assert own["dev"]["scores"] == {"tag": rates}
    assert made(tagger.with_rules("EMAIL")) == own


def test_a_random_seed_is_recorded_so_that_the_run_can_be_repeated():
    tagger = Tagger.train(CORPUS, seed=None)
    assert Tagger.train(CORPUS, seed=made(tagger)["seed"]).to_bytes() == tagger.to_bytes()


def test_the_hash_follows_the_content_and_not_the_file(tmp_path):
    expected = hash_of(CORPUS)
    for name in ("a.conll", "b.conll.gz", "c.csv", "d.jsonl"):
        write_corpus(CORPUS, tmp_path / name)
        assert hash_of(tmp_path / name) == expected
    (word, tag), *rest = first = CORPUS[0]
    changed = [(word + "s", tag), *rest], [(word, "B-LOC"), *rest[-1:]], first[:1]
    hashes = {hash_of([x, *CORPUS[1:]]) for x in changed} | {hash_of(CORPUS[::-1]), expected}
    assert len(hashes) == 5


def test_no_path_is_recorded(tmp_path):
    def trained(folder, threads):
        folder.mkdir()
        write_corpus(CORPUS, folder / "train.conll")
        (folder / "names.txt").write_text("Oslo\nLima\n")
        (folder / "text.txt").write_text("Bob went to Oslo. We left Lima.\n")
        (folder / "words.vec").write_text("Bob 1 2\nOslo 3 1\nleft 0 5\n")
        toy.encoder().save(folder / "encoder")
        Tagger.train(CORPUS).save(folder / "model")
        files = {
            "gazetteers": {"LOC": folder / "names.txt"},
            "rules": {"LOC": folder / "names.txt"},
        }
        files |= {"vectors": folder / "words.vec", "encoder": str(folder / "encoder")}
        files |= {"base": folder / "model", "untagged": folder / "text.txt"}
        corpus = folder / "train.conll"
        return Tagger.train(corpus, dev=corpus, threads=threads, **files)

    first, second = trained(tmp_path / "one", 1), trained(tmp_path / "two", 2)
    assert first.to_bytes() == second.to_bytes()
    options = made(first)["options"]
    assert options["vectors"] is options["encoder"] is True and options["base"] == hash_of(CORPUS)


def test_every_kind(tagger, kind):
    options = made(tagger)["options"]
    assert options["kind"] == kind and "/" not in json.dumps(options)


def test_induced_and_older_models():
    own = made(Tagger.induce(toy.words_of(CORPUS), 3, seed=2))
    assert (own["seed"], own["options"]["n_classes"], own["corpus"]["sentences"]) == (2, 3, 60)
    old = Tagger.load(Path(__file__).parents[1] / "saved/v4-crf.chaintag")
    assert made(old) is made(Tagger.from_rules("EMAIL", base=Tagger.train(CORPUS))) is None


def test_info(run, tmp_path):
    write_corpus(CORPUS, tmp_path / "a.conll")
    said = run("train", "a.conll", "--dev", "a.conll", "--seed", 5, "-o", "m", errors=True)
    shown = run("info", "m")
    assert "F1 100.00%" in said and "F1 100.00%" in shown
    assert "with seed 5" in shown and hash_of(CORPUS)[:12] in shown and "epochs=10" in shown
