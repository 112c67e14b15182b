"""The model files that come with the package."""

from pathlib import Path

FOLDER = Path(__file__).parents[1] / "pretrained"


def is_included(model: object) -> bool:
    """A file of that name comes first."""
    return model == "en" and not Path("en").is_file()


def path_of(language: str) -> Path:
    available = sorted(path.stem for path in FOLDER.glob("*.chaintag"))
    if language not in available:
        raise ValueError(f"no model for {language!r} is included, only: {', '.join(available)}")
    return FOLDER / f"{language}.chaintag"
