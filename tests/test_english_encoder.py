"""The included encoder."""

from chaintag import Tagger, WordEncoder, read_corpus


def test_it_is_the_english_models_own_and_is_credited():
    assert WordEncoder.named("en") is Tagger.pretrained("en", "ner").models.encoder
    assert "CC BY-SA 4.0" in WordEncoder.named("en").credit


def test_it_knows_kinds_of_word_that_the_corpus_lacks():
    kinds = {
        "B-CITY": ["Paris", "Chicago", "Madrid", "Tokyo", "Lisbon", "Denver", "Nairobi", "Vienna"],
        "B-NAME": ["Susan", "Robert", "Emily", "Ahmed", "Jennifer", "Michael", "Olga", "Kevin"],
    }

    def sentences(part):
        named = [(name, tag) for tag, names in kinds.items() for name in names[part]]
        return [[("I", "O"), ("like", "O"), pair, (".", "O")] for pair in named]

    tagger = Tagger.train(sentences(slice(4)) * 3, encoder="en")
    assert tagger.evaluate(sentences(slice(4, None))).f1 == 1


def test_it_gains_ten_points_on_a_hundred_sentences(data):
    train, dev = (list(read_corpus(data / f"crossner/music-{x}.tsv.gz")) for x in ("train", "dev"))
    plain, with_it = (Tagger.train(train, encoder=x).evaluate(dev).f1 for x in (None, "en"))
    assert with_it > plain + 0.1
