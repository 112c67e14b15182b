"""The commands that look inside a model."""

from typing import Annotated

import chaintag
from chaintag._support.threads import default_threads
from chaintag.chain import builds
from chaintag.cli import listings, options, outputs
from chaintag.cli.messages import inert
from chaintag.cli.parser import Argument, Option
from chaintag.cli.summary import splitting
from chaintag.explain import explain_text, html_page


def explain(
    text: Annotated[str, Argument("The raw text to tag.", "TEXT")],
    model: options.Model = None,
    layers: options.Layers = None,
    html: Annotated[str | None, Option("Also write a page of pictures.", "FILE")] = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Show how sure the model is of each tag, and what else it considered."""
    outputs.check_printing(model)
    if html is not None:
        outputs.check_page(html, overwrite, model)
    tagger = options.load(model, layers)
    if not (explanations := explain_text(tagger, text)):
        raise ValueError("the text has no words")
    if html is not None:
        outputs.write_page(html, html_page(explanations))
    for explanation in explanations:
        listings.print_explanation(explanation)


def info(
    model: Annotated[str | None, Argument("Default: the English model.", "MODEL")] = None,
) -> None:
    """Describe a model, and name the kernels in use."""
    outputs.check_printing(model)
    facts = options.load(model, None, usual=None).describe()
    lines = [
        ("chaintag", chaintag.__version__),
        ("Kernels", builds.NAME),
        ("Threads", default_threads()),
        ("Model", model or "en (included)"),
        ("Kind", facts["kind"]),
        ("Known words", f"{facts['known_words']:,}"),
        ("Reads columns", ", ".join(facts["features"]) or None),
        (
            "Lists of names",
            ", ".join(f"{x} ({n:,})" for x, n in facts["gazetteers"].items()) or None,
        ),
        ("Word classes", " and ".join(facts["word_classes"]) or None),
        ("Splits text", splitting(facts)),
        ("Credit", facts["credit"]),
    ]
    for name, layer in facts["layers"].items():
        tags = f"{len(layer['tags']):,}: {' '.join(layer['tags'])}"
        lines += [("Layer", name), ("  Tags", tags), ("  Span scheme", layer["scheme"])]
        lines.append(("  No value is", layer["blank"]))
        lines.append(("  Mentions", "count within a document" if layer["uses_mentions"] else None))
    for name, value in lines:
        if value is not None:
            print(f"{name + ':':16}{inert(value)}")
