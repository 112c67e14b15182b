"""The arguments of `Tagger.train`, which are checked before the corpus is read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from chaintag._support.arguments import names_in, seed_or_random, whole_number
from chaintag._support.files import FilePath
from chaintag._support.progress import Progress, silent
from chaintag._support.threads import check_threads
from chaintag.data import Layer
from chaintag.data.batch import MATCHES
from chaintag.data.depths import Depths
from chaintag.data.schemes import AUTO, scheme_named
from chaintag.formats.resources.abbreviations import read_abbreviations
from chaintag.inference.pipeline import Pipeline
from chaintag.models.base import RULES_ALONE, Run
from chaintag.models.kinds import Kind, kind_named
from chaintag.models.resources import Resources
from chaintag.rules import Rules
from chaintag.training.dataset import Wanted
from chaintag.training.gazetteers import read_gazetteers
from chaintag.training.rule_reading import read_rules

_UNMARKED = (AUTO, "skip", "keep")


@dataclass(kw_only=True)
class Arguments:
    """`Tagger.train` says what each is."""

    corpus: Any
    dev: Any
    layers: list[str] | None
    scheme: str | Mapping[str, str]
    features: Any
    sentences: bool | str
    nested: bool | str
    unmarked: str
    gazetteers: Any
    rules: Any  # then `Rules`, with those of the base, or None
    base: Pipeline | None
    base_is_general: bool  # so that it lends no rules, and only the types of span that are wanted
    mentions: bool
    recase: bool
    untagged: Any
    teacher: Pipeline | None
    teacher_words: int
    teacher_labels: FilePath | None
    abbreviations: Any
    kind_name: str | None
    options: dict[str, Any]
    seed: int | None
    threads: int | None
    progress: Progress | None

    def __post_init__(self) -> None:
        self.features = names_in("features", self.features or ())
        self.abbreviations = read_abbreviations(self.abbreviations)
        self.base_types = [y for x in self.base.models for y in x.types] if self.base else []
        if self.base and self.base_is_general:
            self.base = self.base.without_rules()
        own = self._own_rules = None if self.rules is None else read_rules(self.rules)
        lent = self._rules_of_base()
        self.rules = lent.plus(own) if lent and own else lent or own
        for name, value in ("sentences", self.sentences), ("nested", self.nested):
            if value not in (AUTO, True, False):
                raise ValueError(f'{name} must be "auto", True or False, not {value!r}')
        self.nested = AUTO if self.nested == AUTO else bool(self.nested)
        if self.recase not in (True, False):
            raise ValueError(f"recase must be True or False, not {self.recase!r}")
        if self.unmarked not in _UNMARKED:
            raise ValueError(
                f"unmarked must be one of {', '.join(_UNMARKED)}, not {self.unmarked!r}"
            )
        if self.teacher is not None:
            self.teacher_words = whole_number("teacher_words", self.teacher_words, least=1)
            if self.untagged is None:
                raise ValueError("`teacher=` needs `untagged=`, the text that it is to label")
        elif self.teacher_labels is not None:
            raise ValueError("`teacher_labels=` needs `teacher=`")
        self.kind.model_class()  # a missing extra shows now
        to_cluster = self.untagged is not None and self.teacher is None
        inputs = {"features": self.features, "gazetteers": self.gazetteers, "untagged": to_cluster}
        unusable = {name: x for name, x in inputs.items() if name not in self.kind.inputs and x}
        self.options = self.kind.checked(self.options | unusable)

    def _rules_of_base(self) -> Rules | None:
        if not (self.base and self.base.rules):
            return None
        shown = self.base.rules.only(self.base_types)
        return shown if shown.labels else None

    def rules_for(self, layers: Sequence[Layer]) -> Rules | None:
        """Those that a model keeps. A base's need a layer of spans, unless they stood alone."""
        models = self.base.models if self.base else ()
        has_place = any(x.scheme for x in layers) or any(x.kind == RULES_ALONE for x in models)
        return self.rules if has_place else self._own_rules

    @property
    def kind(self) -> Kind:
        is_hmm = self.base is not None and self.base.main.kind == "hmm"
        return kind_named(self.kind_name or ("hmm" if is_hmm else "crf"))

    def run(self) -> Run:
        seed, threads = seed_or_random(self.seed), check_threads(self.threads)
        resources = Resources(read_gazetteers(self.gazetteers))
        return Run(seed, threads, self.progress or silent, resources=resources)

    def depths(self) -> Depths | None:
        """By default no other column is read if the user has chosen the tags."""
        if self.nested is False or (self.nested == AUTO and self.layers):
            return None
        types = None if self.nested is True else self.base_types
        return Depths(types, self.layers or (), self.features, beside_chosen=self.nested is True)

    def wanted(self, resources: Resources) -> Wanted:
        base, scheme = self.base, self.scheme
        if isinstance(scheme, Mapping):
            scheme = {layer: scheme_named(own) for layer, own in scheme.items()}
        else:
            scheme = scheme_named(scheme)
        sentences = None if self.sentences == AUTO else bool(self.sentences)
        if sentences is None and base and not base.tokenizer.sentences:
            sentences = False
        has_spans = bool(base and any(x.layer.scheme for x in base.models))
        may_lack_spans = has_spans and not self.base_is_general
        columns = [*self.features, MATCHES] if self.rules else self.features
        own = self.layers, columns, scheme, may_lack_spans, sentences, self.unmarked
        return Wanted(*own, resources, nested=self.nested is not False)
