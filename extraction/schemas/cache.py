"""Writes a stored type to a schema folder, since appliances load schemas by folder and know no database."""

import hashlib
import shutil
import tempfile
from functools import cache
from pathlib import Path

from django.conf import settings

from prompts.declared.definition import TYPE_FILE


def folder_of(name: str, content: str, base: Path | None) -> Path:
    """Return a folder with this type.json, beside a copy of the schema that it adds to.

    Its path follows from its content, so whatever a process remembers about a folder stays true.
    """
    digest = hashlib.sha256(f"{name} {base and _digest_of(base)} {content}".encode()).hexdigest()[:24]
    folder: Path = settings.HOME / "cache" / "types" / digest / name
    if not folder.is_dir():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            _write(Path(scratch, name), content, base)
            try:
                Path(scratch, name).rename(folder)
            except OSError:
                if not folder.is_dir():  # Otherwise another process was quicker.
                    raise
    return folder


def _write(folder: Path, content: str, base: Path | None) -> None:
    folder.mkdir()
    for path in _files_in(base) if base else []:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(Path(base or "", path), folder / path)
    (folder / TYPE_FILE).write_text(content, "utf-8")


@cache
def _digest_of(base: Path) -> str:
    digest = hashlib.sha256()
    for path in _files_in(base):
        digest.update(bytes(path) + hashlib.sha256((base / path).read_bytes()).digest())
    return digest.hexdigest()


def _files_in(base: Path) -> list[Path]:
    paths = (path.relative_to(base) for path in base.rglob("*") if path.is_file())
    return sorted(path for path in paths if not any(part.startswith((".", "__")) for part in path.parts))
