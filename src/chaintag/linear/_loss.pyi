from chaintag.linear._shortlist import Shortlist

class SentenceLoss:
    def __init__(self, shortlist: Shortlist, longest: int, margin: float) -> None: ...
