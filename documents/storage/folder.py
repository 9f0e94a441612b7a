"""A store in a folder, on this machine or shared."""

import errno
import os
import secrets
from collections.abc import Iterator
from pathlib import Path

from django.core.files import File
from django.core.files.storage import FileSystemStorage

from documents.storage import INCOMING


class FolderStorage(FileSystemStorage):
    """Stores files durably: when `save` returns, the file is whole, on disk, and has replaced one of the same name.

    The folder itself is never made here: if it is gone, its share is not mounted.
    """

    errors = (OSError,)

    def __str__(self) -> str:
        return str(self.location)

    def reach(self) -> None:
        os.scandir(self.location).close()

    def cause(self, error: OSError) -> str:
        return error.strerror or type(error).__name__

    def walk(self, folder: str) -> Iterator[str]:
        """List the names of all files below a folder."""
        self.reach()
        for parent, _, names in os.walk(self.path(folder), onerror=_unless_gone):
            yield from (f"{folder}{parent.removeprefix(self.path(folder))}/{name}" for name in names)

    def touch(self, name: str) -> None:
        self._make_room(name).touch()

    def delete_folder(self, folder: str) -> None:
        try:
            self.delete(folder)
        except OSError as error:
            if error.errno != errno.ENOTEMPTY:  # NFS keeps a name for a deleted file while it is open.
                raise

    def get_available_name(self, name: str, max_length: int | None = None) -> str:
        return name

    def _save(self, name: str, content: File) -> str:
        draft = self._make_room(f"{INCOMING}/{Path(name).parent.name}.{secrets.token_hex(8)}")
        try:
            with draft.open("xb") as file:
                file.writelines(content.chunks())
                file.flush()
                os.fsync(file.fileno())
            target = draft.replace(self._make_room(name))
        finally:
            draft.unlink(missing_ok=True)
        for folder in target.parents[: len(Path(name).parts)]:
            descriptor = os.open(folder, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)
        return name

    def _make_room(self, name: str) -> Path:
        path = Path(self.path(name))
        for folder in reversed(path.parents[: name.count("/")]):
            folder.mkdir(exist_ok=True)
        return path


def _unless_gone(error: OSError) -> None:
    if not isinstance(error, FileNotFoundError):
        raise error
