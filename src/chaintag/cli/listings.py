"""Errors, likely label errors and explanations, for a terminal of 80 columns."""

from collections import Counter
from collections.abc import Sequence

from chaintag.cli.display import percent, print_table
from chaintag.cli.messages import inert
from chaintag.data.document import TextSpan
from chaintag.explain import Explanation
from chaintag.review import Mistake, Suspect

_WIDTH = 78


def _bracketed(text: str, span: TextSpan | None, around: tuple[int, int], room: int) -> str:
    """The part of a text `around` those offsets, with the span in brackets."""
    start, end = around
    middle = text[start:end]
    if span is not None:
        middle = f"{text[start : span.start]}[{text[span.start : span.end]}]{text[span.end : end]}"
    side = max((room - (end - start) - 4) // 2, 8)
    before, after = text[max(start - side, 0) : start], text[end : end + side]
    before, after = "…" * (start > side) + before, after + "…" * (end + side < len(text))
    return inert(" ".join(f"{before}{middle}{after}".split()))


def print_errors(mistakes: Sequence[Mistake]) -> None:
    for kind, place, sentence, gold, predicted, probability in mistakes:
        spans = [span for span in (gold, predicted) if span is not None]
        around = min(span.start for span in spans), max(span.end for span in spans)
        labels = [f"gold {gold.label}"] if gold else []
        labels += [f"predicted {predicted.label} at {probability:.0%}"] if predicted else []
        print(inert(f"{kind.capitalize()}: {', '.join(labels)}" + (f" ({place})" if place else "")))
        if len({span[:2] for span in spans}) == 1:
            print(f"  {_bracketed(sentence, spans[0], around, _WIDTH)}")
        else:
            print(f"  gold:      {_bracketed(sentence, gold, around, _WIDTH - 11)}")
            print(f"  predicted: {_bracketed(sentence, predicted, around, _WIDTH - 11)}")
    if mistakes:
        counts = Counter(mistake.kind for mistake in mistakes).most_common()
        print(f"\nErrors: {', '.join(f'{n:,} {kind}' for kind, n in counts)}\n")


def print_suspects(suspects: Sequence[Suspect], n: int) -> None:
    several = len({suspect.file for suspect in suspects}) > 1

    def row(x: Suspect) -> list[object]:
        start = sum(len(word) + 1 for word in x.words[: x.position - x.offset])
        around = start, start + len(x.word)
        context = _bracketed(" ".join(x.words), TextSpan(*around, ""), around, 40)
        place = f"{x.file}:{x.line or ''}" if several or x.line is None else x.line
        return [place, x.tag, x.suggested, f"{x.probability:.0%}", context]

    print_table(["Line", "Tag", "Suggested", "Sure", "Word"], map(row, suspects[:n]), "124")
    if len(suspects) > n:
        print(f"{len(suspects) - n:,} less likely ones are listed by -n or --json.")


def print_explanation(explanation: Explanation) -> None:
    choices = explanation.choices
    if explanation.entities:
        words = [choice.word for choice in choices]
        for label, start, end, probability in reversed(explanation.entities):  # inner ones first
            words[start] = f"[{words[start]}"
            words[end - 1] += f"]({label} {probability:.0%})"
        print(inert(" ".join(words)), end="\n\n")
    rows = (
        [x.word, x.tag, percent(x.confidence), x.runner_up or "-", percent(x.runner_up_confidence)]
        for x in choices
    )
    print_table(["Word", "Tag", "Confidence", "Runner-up", "Confidence"], rows, "013")
    print()
    reasons = [
        [*([x.word, f"{x.tag}, not {x.runner_up}"] if n == 0 else ["", ""]), f"{weight:+.1f}", name]
        for x in choices
        for n, (name, weight) in enumerate(x.reasons)
    ]
    if reasons:
        print_table(["Word", "Why", "Weight", "Feature"], reasons, "013")
        print()
    nbest = ([percent(p), " ".join(tags)] for tags, p in explanation.nbest)
    print_table(["Probability", "Best tag sequences"], nbest, "1")
    print()
