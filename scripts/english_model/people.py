"""Made-up people: random pairs of given and family names, in Latin script."""

import importlib
import random
import unicodedata
from collections.abc import Callable
from typing import NamedTuple

# English locales are repeated, because most names in English text come from them.
_LOCALES = """en_US en_US en_US en_US en_US en_US en_GB en_GB en_GB en en en en_IE en_NZ en_IN en_IN
    en_IN en_PK en_KE en_NG en_TH ha_NG ig_NG yo_NG zu_ZA sw tw_GH fr_DZ fr_FR fr_CA fr_BE de_DE
    de_AT de_CH nl_NL nl_BE it_IT es_ES es_MX es_CO es_AR es_CL pt_PT pt_BR pl_PL cs_CZ sk_SK sl_SI
    hr_HR hu_HU ro_RO sv_SE da_DK no_NO fi_FI is_IS et_EE lt_LT lv_LV ga_IE tr_TR uz_UZ id_ID ja_JP
    zh_CN"""
# Rules of values.txt, for the names that Faker does not romanise.
_ORIGINS = "arabic arabic chinese chinese korean viet slavic greek pacific plain plain plain"
_PLAIN = str.maketrans("łŁøØđĐıðþ", "lLoOdDidt")


class Person(NamedTuple):
    first: str
    last: str
    middle: str
    family_first: bool


def unaccented(text: str) -> str:
    """Return the text as it is typed on an English keyboard."""
    if text.isascii():
        return text
    letters = unicodedata.normalize("NFD", text.translate(_PLAIN))
    return "".join(c for c in letters if not unicodedata.combining(c))


def _faker_names(locale: str, part: str) -> list[str]:
    # The lists are read directly: Faker's own draws favour the commonest names.
    provider = importlib.import_module(f"faker.providers.person.{locale}").Provider
    names: set[str] = set()
    for attribute in dir(provider):
        listed = getattr(provider, attribute)
        if part in attribute and "names" in attribute and isinstance(listed, tuple | list | dict):
            names.update(name.strip() for name in listed if isinstance(name, str))
    return sorted(n for n in names if len(n) > 1 and max(n) < "\u0250" and "(" not in n)


class People:
    """Draws people and writes their names. `expand` draws from a rule of values.txt."""

    def __init__(self, rng: random.Random, expand: Callable[[str], str]) -> None:
        self._rng = rng
        self._expand = expand
        self._origins = _LOCALES.split() + _ORIGINS.split()
        self._names = {
            (locale, part): _faker_names(locale, part)
            for locale in set(_LOCALES.split())
            for part in ("first", "last")
        }

    def _name(self, origin: str, part: str) -> str:
        if names := self._names.get((origin, part)):
            return self._rng.choice(names)
        return self._expand(f"{origin}_{part}")

    def any_name(self, part: str) -> str:
        return self._name(self._rng.choice(self._origins), part)

    def english_name(self, part: str) -> str:
        return self._name(self._rng.choice(("en_US", "en_GB")), part)

    def draw(self) -> Person:
        rng = self._rng
        origin = rng.choice(self._origins)
        first = self._name(origin, "first")
        last = self._name(origin, "last") if rng.random() < 0.75 else self.any_name("last")
        roll = rng.random()
        if roll < 0.05:
            last += "-" + self.any_name("last")
        elif roll < 0.09:
            last = self._expand("particle_last")
        elif roll < 0.3 and origin[:2] in ("es", "pt"):
            last += " " + self._name(origin, "last")
        roll = rng.random()
        if roll < 0.02:
            first += "-" + self._name(origin, "first")
        elif roll < 0.07:
            first = self._expand("nickname")
        family_first = origin in ("chinese", "zh_CN", "korean", "viet") and rng.random() < 0.5
        return Person(first, last, self._name(origin, "first"), family_first)

    def full_name(self, person: Person, listed: bool) -> str:
        """Write a full name; if `listed`, sometimes as registers do, with the family name first."""
        rng = self._rng
        first, last, middle, family_first = person
        roll = rng.random()
        if roll < (0.12 if listed else 0.005):
            given = rng.choice((first, first, first, f"{first} {middle[0]}.", f"{first[0]}."))
            return f"{rng.choice((last, last, last.upper()))}, {given}"
        if roll < 0.8:
            return f"{last} {first}" if family_first else f"{first} {last}"
        return rng.choice(
            (
                f"{first} {middle} {last}",
                f"{first} {middle} {last}",
                f"{first} {middle[0]}. {last}",
                f"{first} {middle[0]} {last}",
                f"{first[0]}. {last}",
                f"{first[0]} {last}",
                f"{first[0]}.{middle[0]}. {last}",
                f"{first} {last[0].upper()}.",
                f"{first} {last[0].upper()}",
                f"{first} {last.upper()}",
                f"{first} {last} {rng.choice(('Jr.', 'Jr', 'Sr.', 'III'))}",
            )
        )

    def username(self, person: Person) -> str:
        first, last = (
            "".join(c for c in unaccented(name).lower() if "a" <= c <= "z") or "x"
            for name in (person.first, person.last)
        )
        n = self._rng.randrange(1, 100)
        shapes = (f"{first}.{last}", first[0] + last, f"{first}_{last}", f"{first}{last[0]}{n}")
        return self._rng.choice((*shapes, f"{first[0]}.{last}", f"{last}{n}"))
