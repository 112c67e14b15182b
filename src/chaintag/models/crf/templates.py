"""The CRF's features. A model file holds its templates, so these can change freely."""

from collections.abc import Iterable, Sequence

from chaintag.features.attributes import column_attribute, gazetteer_attribute

_BUILT_IN = [
    # The word itself.
    *("", "form", "plain", "shape", "length case", "coda", "second_last", "symbol"),
    *("prefix1", "prefix2", "prefix3", "prefix4"),
    *("suffix1", "suffix2", "suffix3", "suffix4", "suffix5"),
    *("suffix1 case", "suffix2 case", "suffix1 length"),
    *("class", "plain_class case", "stem_class ending"),
    *("first_part", "last_part", "first_class", "last_class"),
    # One neighbour.
    *("plain[-1]", "shape[-1]", "suffix2[-1]", "suffix3[-1]", "plain_class[-1]"),
    *("plain[+1]", "shape[+1]", "suffix2[+1]", "suffix3[+1]", "plain_class[+1]"),
    *("plain[-2]", "plain[+2]", "plain_class[-2]", "plain_class[+2]"),
    # Several words. Only these cost a look-up for every token.
    *("plain[-2] plain[-1]", "plain[-1] plain", "plain plain[+1]", "plain[+1] plain[+2]"),
    *("plain_class[-1] plain", "plain plain_class[+1]"),
    *("plain_class[-2] plain_class[-1]", "plain_class[+1] plain_class[+2]"),
    *("shape[-1] shape shape[+1]", "casing case case[-1]"),
]
_OF_A_COLUMN = [
    *("$[-2]", "$[-1]", "$", "$[+1]", "$[+2]", "$ plain"),
    *("$[-2] $[-1]", "$[-1] $", "$ $[+1]", "$[+1] $[+2]"),
    *("$[-2] $[-1] $", "$[-1] $ $[+1]", "$ $[+1] $[+2]"),
]
_OF_A_GAZETTEER = ["@", "@ case", "@ shape", "@ plain_class", "@ case casing", "@[-1]", "@[+1]"]
_OF_A_CLUSTER = ["#", "#[-1]", "#[+1]", "#[-2]", "#[+2]", "# case"]
_FROM_TEXT = ("group1", "group2", "plain_group1", "plain_group2")
_OF_CLUSTERS = {
    "text": [
        *(x.replace("#", y) for y in _FROM_TEXT for x in _OF_A_CLUSTER),
        *("group1 plain_group2", "plain_group2 shape", "plain_group2 suffix2"),
        *("group2 plain_class", "plain_group2 plain_class"),
        *("group1[-1] group1", "group1 group1[+1]"),
    ],
    "vectors": [x.replace("#", y) for y in ("vector1", "vector2") for x in _OF_A_CLUSTER],
}


def all_templates(
    columns: Iterable[str], labels: Iterable[str], clusters: Iterable[str], more: Sequence[str]
) -> list[str]:
    """The built-in ones, the user's, and those for each column, gazetteer and cluster source."""
    of_clusters = (x for source in clusters for x in _OF_CLUSTERS.get(source, ()))
    of_names = (x.replace("@", gazetteer_attribute(y)) for y in labels for x in _OF_A_GAZETTEER)
    of_columns = (x.replace("$", column_attribute(name)) for name in columns for x in _OF_A_COLUMN)
    added = (" ".join(x.split()) for x in more)
    return list(dict.fromkeys([*_BUILT_IN, *of_columns, *of_names, *of_clusters, *added]))
