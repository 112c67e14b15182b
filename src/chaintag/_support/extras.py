"""Optional dependencies."""

from importlib import import_module


def require(module: str, *, extra: str) -> None:
    try:
        import_module(module)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"this needs {module}, which is not installed. Install chaintag[{extra}]: "
            f"pip install '.[{extra}]' in chaintag's source folder",
            name=module,
        ) from error
