"""A tokenizer's place in a model file."""

from chaintag.storage import Record
from chaintag.storage.record import Fields
from chaintag.tokenizer.character_model import CharacterModel
from chaintag.tokenizer.engine import Tokenizer
from chaintag.tokenizer.gap_model import GapModel
from chaintag.tokenizer.multiword import MultiwordExpander
from chaintag.tokenizer.rules import Rules
from chaintag.tokenizer.sentence_settings import SentenceSettings, abbreviation
from chaintag.tokenizer.word_settings import JOINERS, WordSettings


def settings_fields(tokenizer: Tokenizer) -> Fields:
    """For the part that the layers share."""
    rules = tokenizer.rules
    return {
        "habits": _as_fields(tokenizer.word_settings),
        "edges": tokenizer.span_edges and tokenizer.span_edges.fields(),
        "conventions": _as_fields(rules.settings)
        | {"overruled": sorted(rules.overruled), "fused": sorted(rules.fused)},
        "contractions": tokenizer.expander and tokenizer.expander.fields(),
        "parted_marks": tokenizer.parted_marks,
        "sentences": tokenizer.sentences,
    }


def learnt_fields(tokenizer: Tokenizer) -> Fields | None:
    if tokenizer.characters is None:
        return None
    own = tokenizer.characters.fields()
    return own if tokenizer.gaps is None else {"cutter": own} | tokenizer.gaps.fields()


def _as_fields(settings: WordSettings | SentenceSettings) -> Fields:
    return {name: list(x) if type(x) is tuple else x for name, x in settings._asdict().items()}


def saved_tokenizer(shared: Record, learnt: Fields | None) -> Tokenizer:
    characters, gaps = None if learnt is None else Record(learnt), None
    if characters is not None and "cutter" in characters.fields:
        characters, gaps = characters.part("cutter"), GapModel.from_record(characters)
    return Tokenizer(
        shared.parsed("conventions", _rules) or Rules(),
        shared.parsed("habits", _word_settings) or WordSettings(),
        None if characters is None else CharacterModel.from_record(characters),
        gaps,
        shared.optional("parted_marks", str),
        shared.parsed("edges", CharacterModel.from_record),
        shared.parsed("contractions", MultiwordExpander.from_record),
        shared.optional("sentences", bool) is not False,
    )


def _rules(record: Record) -> Rules:
    settings = SentenceSettings(*(tuple(record.strings(x)) for x in SentenceSettings._fields))
    list(map(abbreviation, settings.abbreviations + settings.given))
    fused = record.strings("fused") if record.optional("fused", list) else ()
    return Rules(settings, frozenset(record.strings("overruled")), frozenset(fused))


def _word_settings(record: Record) -> WordSettings:
    lists = (tuple(filter(None, record.strings(name))) for name in WordSettings._fields[1:4])
    joiners = "".join(x for x in JOINERS if x in record.value("joiners", str))
    flags = record.value("handles", bool), record.optional("parts_stops", bool) is not False
    return WordSettings(joiners, next(lists), next(lists), next(lists), *flags)
