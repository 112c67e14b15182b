"""The models that a file's contents hold."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from chaintag.features.lexicon import Lexicon
from chaintag.inference.streams import needs_of
from chaintag.models import Model, model_class
from chaintag.models.resources import ENCODER
from chaintag.models.state import LayerState
from chaintag.storage import Contents, Record

if TYPE_CHECKING:
    from chaintag.encoder import WordEncoder
    from chaintag.models.nesting import Nesting


def models_in(contents: Contents, encoder: "WordEncoder | None") -> list[Model]:
    """One for each layer that is not hidden. What most models lack is imported only on need."""
    if encoder is None and contents.encoder is not None:
        from chaintag.encoder import WordEncoder

        encoder = WordEncoder.from_record(Record(contents.encoder))
    shared = Record(contents.shared | {ENCODER: encoder})
    records = {name: Record(fields) for name, fields in contents.layers.items()}
    states = {name: LayerState.from_record(name, record) for name, record in records.items()}
    plain = [
        (x, records[name].part("model"))
        for name, x in states.items()
        if not (x.layer.edits or records[name].part("model").optional("is_blank", bool))
    ]
    loaded = model_class(shared.value("kind", str)).load(shared, plain) if plain else []
    helpers = {model.layer.name: model for model in loaded}
    lexicon, models = loaded[0].lexicon if loaded else Lexicon(shared.strings("words")), []
    for name, record in records.items():
        if record.optional("hidden", bool):
            continue
        if name in helpers:
            models.append(helpers[name])
        elif not states[name].layer.edits:
            from chaintag.models.ruled import Blank

            models.append(Blank(name, lexicon).hiding(states[name].hidden_types))
        else:
            from chaintag.models.lemmatizer import Lemmatizer

            read = [Record(helpers).value(x, Model) for x in record.strings("reads")]  # type: ignore[type-abstract]
            models.append(Lemmatizer.from_record(states[name], record.part("model"), lexicon, read))
        if record.fields.get("nesting") is not None:
            models[-1].nesting = _saved_nesting(models[-1], record.part("nesting"))
        if record.fields.get("rules") is not None:
            models[-1] = _with_saved_rules(models, record.part("rules"))
    if not models:
        raise ValueError("all of its layers are hidden")
    return models


def _saved_nesting(model: Model, record: Record) -> "Nesting":
    from chaintag.models.nesting import OUTER, Nesting

    nesting = Nesting.from_record(model.layer.name, record, model.resources)
    if not model.layer.scheme or nesting.model.needs.columns.keys() - {OUTER, *model.needs.columns}:
        raise ValueError("its inner spans do not fit their layer")
    return nesting


def _with_saved_rules(models: Sequence[Model], record: Record) -> Model:
    """The last of them."""
    from chaintag.models.ruled import Ruled
    from chaintag.rules import Rules

    if models[-1].layer.scheme is None or needs_of(models).rules:
        raise ValueError("only one layer, of spans, may have rules")
    return Ruled(models[-1], Rules.from_record(record))
