"""What each corpus's labels mean in the model's types, which docs/english.md defines."""

import re
from typing import NamedTuple

NAMES = ("PER", "LOC", "ORG", "PRODUCT", "EVENT", "WORK_OF_ART", "NORP")
FIGURES = ("DATE", "TIME", "MONEY", "PERCENT", "QUANTITY")
TYPES = (*NAMES, "ADDRESS", *FIGURES)

_OTHER_NAMES = NAMES[3:]


class Guidelines(NamedTuple):
    meanings: dict[str, str]  # a pattern of labels, and the types or O; none if as good as unmarked
    unmarked: tuple[str, ...]  # the names that its O may hide
    is_exact: bool = False  # whether it is in the model's scheme already

    def types_for(self, label: str) -> set[str]:
        """By the first pattern that fits. Any other label leaves everything open."""
        found = (y.split() for x, y in self.meanings.items() if re.fullmatch(x, label))
        return {*next(found, ("O", *TYPES))}


EXACT = Guidelines({name: name for name in TYPES}, (), is_exact=True)
_THREE = {"PER": "PER", "LOC": "LOC NORP", "ORG": "ORG NORP"}
_MISC = {"MISC": "PRODUCT EVENT WORK_OF_ART NORP O"}
_FEW_NERD = Guidelines(
    {
        "person-.*": "PER",
        "location-.*": "LOC NORP",
        "building-(hotel|restaurant|hospital|theater|library)": "LOC ORG",
        "building-.*": "LOC",
        "organization-religion": "ORG NORP O",
        "organization-.*": "ORG NORP",
        "art-writtenart": "WORK_OF_ART ORG",
        "art-other": "WORK_OF_ART O",
        "art-.*": "WORK_OF_ART",
        "event-other": "EVENT O",
        "event-.*": "EVENT",
        "product-(car|software)": "PRODUCT ORG",
        "product-(food|other)": "PRODUCT O",
        "product-.*": "PRODUCT",
        "other-astronomything": "LOC O",
        "other-god": "PER O",
        "other-award": "EVENT O",
        "other-currency": "MONEY NORP O",
        "other-medical": "PRODUCT O",
        "other-.*": "O",
    },
    NAMES,
)
GUIDELINES = {
    "few-nerd-36": _FEW_NERD,
    "few-nerd-13": _FEW_NERD,
    "few-nerd-17": _FEW_NERD,
    "redocred": Guidelines(_THREE | _MISC | {"TIME": "DATE TIME", "NUM": ""}, ()),
    "btc": Guidelines(_THREE, _OTHER_NAMES),
    "wikigold": Guidelines(_THREE | _MISC, ()),
    "uner-ewt": Guidelines(_THREE, _OTHER_NAMES),
    # Its PER is mostly "Borrower" and "Lender".
    "sec-filings": Guidelines(_THREE | _MISC | {"PER": "PER O"}, NAMES),
    # A model seems to have labelled it, and takes terms such as EBITDA for names.
    "earnings21": Guidelines(
        {
            "PERSON": "PER ORG PRODUCT",
            "CARDINAL|ORDINAL": "",
            "DATE|TIME": "DATE TIME O",
            "MONEY|PERCENT|QUANTITY": "MONEY PERCENT QUANTITY O",
        },
        NAMES,
    ),
    "sgd-slots": Guidelines(
        {
            ".*date.*": "DATE",
            "wait_time|approximate_ride_duration|number_of_days": "DATE TIME O",
            ".*time": "TIME",
            ".*address.*": "ADDRESS LOC",
            "amount|balance|.*fare|.*price.*|rent": "MONEY",
            "directed_by|recipient_account_name": "PER",
            "artist": "PER ORG",
            "album|song_name|movie_name|title": "WORK_OF_ART",
            "car_name": "PRODUCT",
            "(restaurant|hotel|theater|property|stylist)_name": "LOC ORG",
            ".*(airport|station|station_name)|attraction_name|venue": "LOC",
            "phone_number|.*rating|genre|category|subcategory": "O",
            "cuisine": "NORP O",
            ".*city.*|area|origin|where_to": "LOC",
            ".*location|destination": "LOC ORG ADDRESS",
        },
        NAMES,
    ),
    "hwu-slots": Guidelines(
        {
            "person|artist_name|audiobook_author": "PER ORG O",
            "place_name": "LOC ORG ADDRESS O",
            "date|time|timeofday|time_zone": "DATE TIME O",
            "song_name|audiobook_name": "WORK_OF_ART",
            ".*_type|house_place|player_setting|relation|personal_info": "PRODUCT ORG NORP O",
        },
        (),
    ),
    # It marks each part of an address on its own.
    "pii-presidio": Guidelines(
        {
            "PERSON": "PER",
            "ORGANIZATION": "ORG",
            "NRP": "NORP O",
            "DATE_TIME": "DATE TIME O",
            "GPE|STREET_ADDRESS|ZIP_CODE": "ADDRESS LOC O",
            ".*": "O",
        },
        ("ADDRESS", *_OTHER_NAMES),
    ),
    "ewt": Guidelines({}, NAMES),
    "made-up": EXACT,
}
