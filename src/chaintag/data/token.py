"""`Token`: a word of a text, with its place and its tags."""

from typing import Any, NamedTuple


class _Token(NamedTuple):
    text: str  # as written, unless it is one of several words in a token that does not spell them
    start: int
    end: int  # exclusive
    tag: str  # of the first layer, as the confidence is
    confidence: float


class Token(_Token):
    """It unpacks as those five fields, and is read-only, as tokens share their attributes."""

    _columns: tuple[tuple[str, str], ...] = ()

    @property
    def columns(self) -> dict[str, str]:
        """The tag of every layer, by name."""
        return dict(self._columns)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"a Token is read-only, and cannot take {name}")

    def __delattr__(self, name: str) -> None:
        raise AttributeError(f"a Token is read-only, and cannot lose {name}")

    def _replace(self, **fields: Any) -> "Token":
        token = Token(*super()._replace(**fields))
        vars(token).update(vars(self))
        return token
