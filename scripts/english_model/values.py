"""Made-up values for the templates' slots, from Faker and the grammar in values.txt."""

import random
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from faker import Faker

from .people import People, Person

GRAMMAR = Path(__file__).with_name("values.txt")

_ADDRESS_LOCALES = """de_DE de_AT de_CH fr_FR fr_CH nl_NL nl_BE it_IT es_ES pt_PT pl_PL sv_SE da_DK
    no_NO fi_FI cs_CZ hu_HU hr_HR pt_BR es_MX en_NZ en_PH id_ID"""
_COMPANY_LOCALES = """en_US en_GB en_IN en_IE en_PH de_DE de_CH fr_FR nl_BE it_IT es_ES es_MX pt_PT
    pl_PL sv_SE da_DK no_NO fi_FI cs_CZ ro_RO tr_TR id_ID"""
# Rule: Faker's method, its locales, and how many values to draw from each.
_POOLS = {
    "foreign_address": ("address", _ADDRESS_LOCALES, 150),
    "foreign_street": ("street_address", "de_DE fr_FR nl_NL it_IT es_ES sv_SE pl_PL da_DK", 100),
    # Not it_IT: Faker lists its cities in the order of a set, which differs between runs.
    "foreign_city": ("city", "de_DE de_CH nl_NL cs_CZ es_ES pt_PT pl_PL sv_SE fi_FI en_IN", 100),
    "indian_city": ("city", "en_IN", 300),
    "indian_state": ("state", "en_IN", 100),
    "made_city": ("city", "en_US en_GB en_NZ", 500),
    "any_country": ("country", "en_US", 600),
    "state": ("state", "en_US", 300),
    "state_code": ("state_abbr", "en_US", 300),
    "county": ("county", "en_GB", 300),
    "irish_county": ("county", "en_IE", 100),
    "uk_postcode": ("postcode", "en_GB", 2000),
    "company": ("company", _COMPANY_LOCALES, 150),
    "any_job": ("job", "en_US", 800),
    "iban": ("iban", "en_GB de_DE fr_FR nl_NL es_ES", 60),
    "card": ("credit_card_number", "en_US", 300),
    "word": ("word", "en_US", 1500),
}
_REFERENCE = re.compile(r"\{(?:(\d+)-(\d+)|(\w+))\}")


def _read_grammar() -> dict[str, list[str]]:
    rules: dict[str, list[str]] = {}
    for line in GRAMMAR.read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("# "):
            name, _, options = line.partition(" = ")
            rules.setdefault(name, []).extend(options.replace("\\n", "\n").split("|"))
    return rules


def _faker_pools(rng: random.Random) -> dict[str, list[str]]:
    fakers: dict[str, Faker] = {}
    pools: dict[str, list[str]] = {}
    for rule, (method, locales, size) in _POOLS.items():
        pool = pools[rule] = []
        for locale in locales.split():
            if locale not in fakers:
                fakers[locale] = Faker(locale, use_weighting=False)
                fakers[locale].seed_instance(rng.getrandbits(32))
            drawn = (getattr(fakers[locale], method)() for _ in range(size))
            pool += [re.sub(r" +(?=[\n ])", "", v).strip() for v in drawn if "(" not in v]
    return pools


class Values:
    """Draws the value of any slot, deterministically for a given random generator."""

    def __init__(self, rng: random.Random) -> None:
        self._rng = rng
        self.people = People(rng, self.draw)
        rules = _read_grammar() | _faker_pools(rng)
        self._rules: dict[str, Callable[[], str]] = {
            name: partial(rng.choice, options) for name, options in rules.items()
        }
        self._rules |= {
            "given": partial(self.people.any_name, "first"),
            "family": partial(self.people.any_name, "last"),
            "forename": partial(self.people.english_name, "first"),
            "surname": partial(self.people.english_name, "last"),
            "Word": lambda: self.draw("word").capitalize(),
            "address": self._address,
            "address_lines": self._address_lines,
        }

    def draw(self, rule: str) -> str:
        return _REFERENCE.sub(self._expand, self._rules[rule]())

    def personal(self, slot: str, person: Person, listed: bool) -> str:
        """Return one of the values that belong to a person."""
        if slot == "name":
            slot = self._rng.choice(("person", "person", "first", "first", "last"))
        if slot == "person":
            return self.people.full_name(person, listed)
        if slot == "username":
            return self.people.username(person)
        if slot == "email":
            return f"{self.people.username(person)}@{self.draw('domain')}"
        return person.first if slot == "first" else person.last

    def _expand(self, match: re.Match[str]) -> str:
        low, high, rule = match.groups()
        if rule:
            return self.draw(rule)
        return str(self._rng.randint(int(low), int(high))).zfill(len(low))

    def _address(self) -> str:
        if self._rng.random() < 0.2:
            return self.draw("partial_address")
        address = self.draw("postal")
        if self._rng.random() < 0.15:
            return address.replace(",", "").replace("\n", " ")
        return address.replace("\n", ", ")

    def _address_lines(self) -> str:
        while True:
            lines = self.draw("postal").split("\n")
            if len(lines) > 1:
                # The surplus goes on the first line, as in "Flat 2, 14 Mill Lane".
                cut = max(1, len(lines) - 3)
                return "\n".join([", ".join(lines[:cut]), *lines[cut:]])
