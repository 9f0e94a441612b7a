"""Takes stored types to and from schema folders, so that they can live in version control."""

from pathlib import Path

from extraction.schemas.versions import TypeVersion
from extraction.stored_types import editing
from prompts.catalog import SchemaError, read_definition
from prompts.declared.definition import TYPE_FILE


def write(version: TypeVersion, root: Path) -> Path:
    path = root / version.name / TYPE_FILE
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(version.content, "utf-8")
    return path


def find(path: Path) -> list[Path]:
    """Return this folder if it holds a type, or else those in it that do."""
    files = [path / TYPE_FILE] if (path / TYPE_FILE).is_file() else sorted(path.glob(f"*/{TYPE_FILE}"))
    if not files:
        raise SchemaError(f"{path}: neither it nor a folder in it has a {TYPE_FILE}")
    return [file.parent.resolve() for file in files]


def load(folder: Path, *, publish: bool) -> TypeVersion:
    """Store a folder's type under the folder's name. If nothing has changed, there is no new version."""
    return editing.save(folder.name, read_definition(folder / TYPE_FILE), publish=publish, user=None)
