from chaintag.chain.kernels import Kernels
from chaintag.features.lookup import Lookup

class Chooser:
    def __init__(
        self,
        templates: list[str],
        attributes: tuple[str, ...],
        lookup: Lookup,
        kernels: Kernels,
        words_hold_spaces: bool,
        has_rows: bool,
    ) -> None: ...
