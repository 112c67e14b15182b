"""Labelled English texts, made by filling the templates in templates/*.txt with made-up values.

A file holds one template a line; blank lines and lines that start with "# " are skipped.

    \\n, \\t              a line break, a tab
    <<a|b|>>            a random choice, which may be empty and may hold slots, but no choice
    {person}            a made-up value, labelled as in SLOTS
    {first1}, {email1}  slots with the same digits share one identity within a text
    {DATE:next Friday}  a literal entity, which may hold slots

Any other brace is literal text.
"""

import random
import re
from collections.abc import Iterator
from pathlib import Path

from .people import Person, unaccented
from .values import Values

TEMPLATES = Path(__file__).with_name("templates")

_SLOTS_BY_LABEL = {
    "PER": "person first last name",
    "ORG": "org",
    "LOC": "city country region place",
    "ADDRESS": "address address_lines street postcode",
    "DATE": "date dob weekday month year when days logdate",
    "TIME": "time minutes clock",
    "MONEY": "money amount",
    "PERCENT": "percent",
    "QUANTITY": "quantity",
    "PRODUCT": "product software",
    "EVENT": "event",
    "WORK_OF_ART": "work",
    "NORP": "nationality",
    "": """title job department email phone url ip iban card ssn username id version code number
        file status priority item heading notice remark language degree level hello bye sep
        name_key first_key last_key org_key address_key phone_key email_key date_key dob_key
        money_key id_key staff_key""",
}
SLOTS = {slot: label for label, slots in _SLOTS_BY_LABEL.items() for slot in slots.split()}
LABELS = tuple(label for label in _SLOTS_BY_LABEL if label)

_CHOICE = re.compile(r"<<(.*?)>>(?!>)")
_SLOT = re.compile(r"\{([a-z][a-z_]*)(\d*)\}")
_FIELD = re.compile(rf"{_SLOT.pattern}|\{{({'|'.join(LABELS)}):((?:[^{{}}]|\{{\w+\}})+)\}}")
_DATE_PREFIX = re.compile(r"\b(?:next|last|this) $", re.IGNORECASE)
_DATE_SUFFIX = re.compile(r" ago\b")

# Neighbouring slots that read as one entity, with the gaps that may lie between them.
_JOINS = {
    ("first", "last"): (" ",),
    ("first", "first"): (" ",),
    ("last", "first"): (", ",),
    ("weekday", "date"): (" ", ", "),
    ("month", "year"): (" ",),
    ("street", "city"): (" ", ", "),
    ("street", "postcode"): (" ", ", "),
}
_ADDRESS_TAIL = ("city", "region", "postcode", "country")

# A stretch of text, its label ("" for none) and its slot ("" for the template's own words).
Piece = tuple[str, str, str]


def texts(n: int, seed: int = 0) -> Iterator[dict]:
    """Yield `n` texts with their spans, using every template once before any is used again."""
    rng = random.Random(seed)
    templates = read_templates(TEMPLATES)
    values = Values(rng)
    for i in range(n):
        if i % len(templates) == 0:
            rng.shuffle(templates)
        kind, template = templates[i % len(templates)]
        pieces = _joined(_filled(template, kind, values, rng))
        yield _example(_restyled(pieces, kind, rng))


def read_templates(folder: Path) -> list[tuple[str, str]]:
    """Return every template with its file's stem. Raise ValueError at a malformed one."""
    templates = []
    for path in sorted(folder.glob("*.txt")):
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
            if not line.strip() or line.startswith("# "):
                continue
            if fault := _fault(line):
                raise ValueError(f"{path.name}:{number}: {fault}")
            templates.append((path.stem, line))
    if not templates:
        raise ValueError(f"no templates in {folder}")
    return templates


def _fault(template: str) -> str:
    for match in _SLOT.finditer(template):
        if match[1] not in SLOTS:
            return f"unknown slot {match[0]}"
    if "<<" in _CHOICE.sub(r"\1", template):
        return "nested or unclosed choice"
    if match := re.search(r"\{[A-Z_]+:", _FIELD.sub("", template)):
        return f"unknown label or unclosed entity at {match[0]}"
    return ""


def _filled(template: str, kind: str, values: Values, rng: random.Random) -> list[Piece]:
    text = _CHOICE.sub(lambda match: rng.choice(match[1].split("|")), template)
    # An empty choice leaves the spaces on both of its sides.
    if "  " not in template:
        text = re.sub("  +", " ", text)
    text = text.replace("\\n", "\n").replace("\\t", "\t").strip()
    people: dict[str, Person] = {}
    # One form separates all of its keys from their values in the same way.
    tied = {("sep", ""): values.draw("sep")}

    def value(slot: str, tie: str, titled: bool = False) -> str:
        if (slot, tie) in tied:
            return tied[slot, tie]
        if slot in ("person", "first", "last", "name", "email", "username"):
            person = people.get(tie) or values.people.draw()
            if tie:
                people[tie] = person
            drawn = values.personal(slot, person, listed=kind == "forms" and not titled)
        else:
            drawn = values.draw(slot)
        if tie:
            tied[slot, tie] = drawn
        return drawn

    pieces: list[Piece] = []
    end = 0
    for match in _FIELD.finditer(text):
        pieces.append((text[end : match.start()], "", ""))
        end = match.end()
        slot, tie, label, literal = match.groups()
        if label:
            pieces.append((_SLOT.sub(lambda m: value(m[1], m[2]), literal), label, "literal"))
        else:
            titled = len(pieces) > 1 and pieces[-2][2] == "title"
            pieces.append((value(slot, tie, titled), SLOTS[slot], slot))
    pieces.append((text[end:], "", ""))
    return pieces


def _joined(pieces: list[Piece]) -> list[Piece]:
    """Merge what the conventions count as one span, such as "{first} {last}" or "{days} ago".

    The template's own words, perhaps empty, alternate with slots, both before and after.
    """
    out = pieces[:1]
    for (text, label, slot), (after, _, _) in zip(pieces[1::2], pieces[2::2], strict=True):
        gap = out[-1][0]
        if slot in ("days", "minutes") and (match := _DATE_SUFFIX.match(after)):
            text, after = text + match[0], after[match.end() :]
        if slot in ("weekday", "month") and (match := _DATE_PREFIX.search(gap)):
            text, gap = match[0] + text, gap[: match.start()]
            out[-1] = (gap, "", "")
        before, its_label, its_slot = out[-2] if len(out) > 1 else ("", "", "")
        if gap in _JOINS.get((its_slot, slot), ()) or (
            its_label == "ADDRESS" and slot in _ADDRESS_TAIL and gap in (" ", ", ")
        ):
            out[-2:] = [(before + gap + text, its_label, slot)]
        elif its_slot in ("city", "region") and slot == "postcode" and gap in (" ", ", "):
            out[-2:] = [(before + gap + text, label, slot)]
        else:
            out.append((text, label, slot))
        # "Acme Inc." ends a sentence with its own full stop.
        if text.endswith(".") and after.startswith(".") and not after.startswith(".."):
            after = after[1:]
        out.append((after, "", ""))
    return out


def _restyled(pieces: list[Piece], kind: str, rng: random.Random) -> list[Piece]:
    """Vary the casing piece by piece, since a change of case can change a text's length."""
    if rng.random() < 0.25:
        pieces = [(unaccented(t) if label else t, label, slot) for t, label, slot in pieces]
    if kind == "chat" and rng.random() < 0.5:
        pieces = [*pieces[:-1], (pieces[-1][0].rstrip(".!?"), "", "")]
        return [(text.lower(), label, slot) for text, label, slot in pieces]
    roll = rng.random()
    if roll < 0.14:
        case = str.lower if roll < 0.1 else str.upper
        return [(case(text), label, slot) for text, label, slot in pieces]
    if roll < 0.26:
        case = str.lower if roll < (0.2 if kind == "forms" else 0.24) else str.upper
        share = rng.choice((0.5, 1))
        # Values without a label change too, or the casing alone would give the entities away.
        return [
            (case(text) if slot and rng.random() < share else text, label, slot)
            for text, label, slot in pieces
        ]
    return pieces


def _example(pieces: list[Piece]) -> dict:
    spans = []
    start = 0
    for text, label, _ in pieces:
        if label:
            spans += [
                {"start": start + line.start(), "end": start + line.end(), "label": label}
                for line in re.finditer(r"\S(?:.*\S)?", text)
            ]
        start += len(text)
    return {"text": "".join(text for text, _, _ in pieces), "spans": spans}
