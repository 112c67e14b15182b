from chaintag.chain.kernels import Kernels
from chaintag.features.lookup import Lookup
from chaintag.features.templates import Templates

class Chooser:
    def __init__(
        self, templates: Templates, lookup: Lookup, kernels: Kernels, words_hold_spaces: bool
    ) -> None: ...
