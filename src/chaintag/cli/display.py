"""Tables on standard output."""

import json
import re
import sys
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from chaintag.cli.messages import inert
from chaintag.cli.summary import texts_summary
from chaintag.evaluation import Report, Row

_MOST_TAG_ROWS = 60
_MOST_CONFUSIONS = 10
_CONTROL_IN_JSON = re.compile(r"[\x7f-\x9f]")  # JSON escapes the others itself


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], left: str = "0") -> None:
    """The columns whose numbers are in `left` hold text; the others hold numbers."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
    for number, name in enumerate(header):
        table.add_column(name, justify="left" if str(number) in left else "right", overflow="fold")
    for row in rows:
        table.add_row(*(Text(inert(cell)) for cell in row))
    Console(width=None if sys.stdout.isatty() else 10_000).print(table)


def print_json(value: Any) -> None:
    text = json.dumps(value, ensure_ascii=False, indent=2, allow_nan=False)
    print(_CONTROL_IN_JSON.sub(lambda match: f"\\u{ord(match[0]):04x}", text))


def percent(rate: float | None) -> str:
    return "-" if rate is None else f"{100 * rate:.2f}%"


def print_reports(reports: Mapping[str, Report], *, of_decoders: bool) -> None:
    """A row for each report, and the details if there is only one."""
    first = next(iter(reports.values()))
    _print_size(first)
    rates = _rates(reports.values())
    rows = [
        [name, *(percent(getattr(x, f)) for f in rates.values())] for name, x in reports.items()
    ]
    has_log_probs = of_decoders and not first.texts
    if has_log_probs:
        log_probs = [*(report.mean_log_prob for report in reports.values()), first.gold_log_prob]
        rows.append(["gold tags", *[""] * len(rates)])
        for row, value in zip(rows, log_probs, strict=True):
            row.append("-" if value is None else f"{value:.3f}")
    print_table(["Decoder" * of_decoders, *rates, *["Mean log p"] * has_log_probs], rows)
    if first.n_impossible_gold:
        print(f"Left out of the gold mean: {first.n_impossible_gold:,} that the model rules out.")
    _print_omissions(first)
    if len(reports) == 1:
        if first.macro_f1 is not None:
            means = f"macro {percent(first.macro_f1)}, weighted {percent(first.weighted_f1)}"
            print(f"\nMean F1 of the {'tags' if first.f1 is None else 'types of span'}: {means}")
        _print_rows("Span", first.per_span)
        _print_rows("Tag", first.per_tag)
        if first.confusions:
            print()
            print_table(["Gold", "Predicted", "Times"], first.confusions[:_MOST_CONFUSIONS], "01")


def print_layers(reports: Mapping[str, Report]) -> None:
    """A row for each layer of each decoder's report."""
    first, several = next(iter(reports.values())), len(reports) > 1
    rates = _rates(first.layers.values())
    _print_size(first)
    rows = (
        [
            *[layer, decoder][: 1 + several],
            f"{report.layers[layer].n_words:,}",
            *(percent(getattr(report.layers[layer], name)) for name in rates.values()),
        ]
        for layer in first.layers
        for decoder, report in reports.items()
    )
    print_table([*["Layer", "Decoder"][: 1 + several], "Scored", *rates], rows, "01"[: 1 + several])
    for layer, report in first.layers.items():
        _print_omissions(report, f"{layer}: ")
    print("\nName one layer with --layers to see its tags and confusions.")


def _print_size(report: Report) -> None:
    unknown = "" if report.n_unknown is None else f", {report.n_unknown:,} of the words unknown"
    size = f"{report.n_words:,} words in {report.n_sentences:,} sentences{unknown}"
    print(size, *texts_summary(report.texts), "", sep="\n")


def _print_omissions(report: Report, label: str = "") -> None:
    if report.n_left_out:
        print(inert(f"{label}Words left out for having no gold tag: {report.n_left_out:,}"))
    if strays := " ".join(report.stray_tags[:_MOST_TAG_ROWS]):
        print(inert(f"{label}Gold tags that mark no span, counted as outside: {strays}"))
    if absent := ", ".join(report.absent_types[:_MOST_TAG_ROWS]):
        advice = "any that the model finds count as errors, unless --types names only the others"
        print(inert(f"{label}The corpus has no {absent}; {advice}"))


def _rates(reports: Collection[Report]) -> dict[str, str]:
    """The headings and the fields of those that apply."""
    rates = {"Words": "word_accuracy", "Sentences": "sentence_accuracy"}
    if any(report.n_unknown is not None for report in reports):
        rates["Unknown"] = "unknown_accuracy"
    if any(report.f1 is not None for report in reports):
        rates |= {"Precision": "precision", "Recall": "recall", "F1": "f1"}
    if any(report.n_inner for report in reports):
        rates["Inner recall"] = "inner_recall"
    return rates


def _print_rows(title: str, rows: Mapping[str, Row]) -> None:
    if not rows:
        return
    shown = sorted(sorted(rows, key=lambda name: -rows[name].gold)[:_MOST_TAG_ROWS])
    print()
    print_table(
        [title, "Precision", "Recall", "F1", "Gold", "Predicted"],
        (
            [name, *map(percent, (row.precision, row.recall, row.f1)), row.gold, row.predicted]
            for name, row in ((name, rows[name]) for name in shown)
        ),
    )
    if len(rows) > len(shown):
        print(f"{len(rows) - len(shown):,} rarer ones are listed by --json.")
