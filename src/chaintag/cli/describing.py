"""The commands that look inside a model."""

import textwrap
from typing import Annotated

import chaintag
from chaintag._support.threads import default_threads
from chaintag.chain import builds
from chaintag.cli import display, listings, options, outputs, summary
from chaintag.cli.messages import inert
from chaintag.cli.parser import Argument, Option
from chaintag.explain import explain_text, html_page
from chaintag.inference import included

_MARGIN = 16
_WRAPPER = textwrap.TextWrapper(
    80, subsequent_indent=" " * _MARGIN, break_long_words=False, break_on_hyphens=False
)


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
    json: Annotated[bool, Option("Print `describe()` as JSON, with every tag.")] = False,
) -> None:
    """Describe a model, and name the kernels in use."""
    outputs.check_printing(model)
    facts = options.load(model, None, usual=included.LAYERS).describe()
    if json:
        display.print_json(facts)
        return
    lines = {
        "chaintag": chaintag.__version__,
        "Kernels": builds.NAME,
        "Threads": str(default_threads()),
        "Model": model or "en (included)",
    }
    for name, value in (*lines.items(), *summary.model_summary(facts)):
        first = inert(f"{name}: ").ljust(_MARGIN)
        print(_WRAPPER.fill(first + inert(value)))
