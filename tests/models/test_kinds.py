"""The declarations of the kinds' options."""

import inspect

import pytest

from chaintag import Tagger
from chaintag.models.kinds import KINDS, options_by_name

CORPUS = [[("a", "X"), ("b", "Y")]] * 3


@pytest.mark.parametrize("kind", KINDS.values(), ids=list(KINDS))
def test_fit_takes_the_declared_options_and_has_no_defaults_of_its_own(kind):
    try:
        model = kind.model_class()
    except ImportError as error:
        pytest.skip(str(error))
    taken = [
        x for x in inspect.signature(model.fit).parameters.values() if x.kind is x.KEYWORD_ONLY
    ]
    assert model.kind == kind.name
    assert {x.name: x.default for x in taken} == {
        x.name: inspect.Parameter.empty for x in kind.options
    }
    defaults = {x.name: x.default for x in kind.options if x.default is not None}
    assert kind.checked(defaults) == defaults


def test_one_flag_serves_every_kind_that_has_the_option():
    for by_kind in options_by_name().values():
        assert len({(x.flag, x.help, *x.check[1:]) for x in by_kind.values()}) == 1
    flags = {x.flag for x in KINDS["crf"].options}
    assert flags >= {"--template", "--learning-rate", "--epochs", "--vectors"}


@pytest.mark.parametrize(
    "options", [{"epochs": 0}, {"dropout": 1}, {"templates": [3]}, {"vectors": 3}]
)
def test_a_bad_option_is_refused_before_the_corpus_is_read(options):
    with pytest.raises((TypeError, ValueError), match=f"^{min(options)} must be"):
        Tagger.train("no such file", **options)


def test_none_is_the_default():
    assert Tagger.train(CORPUS, epochs=None).to_bytes() == Tagger.train(CORPUS).to_bytes()
