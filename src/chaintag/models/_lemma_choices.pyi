from chaintag.data.rewrites import Rewrites

class Choices:
    def __init__(
        self, rewrites: Rewrites, n_edits: int, dictionary: dict[str, list[str]]
    ) -> None: ...
