"""The appliance that opens containers: it unpacks, cuts, unlocks and probes. See docs/operators/containers.md."""

from pathlib import Path

from pydantic import BaseModel

from documents.appliances import media
from documents.appliances.containers import cutting
from documents.appliances.containers.pieces import Probe, Unpacked
from documents.appliances.containers.unpacking import Unpacking, problem_of
from documents.appliances.protocol import Failure, Hello, Request, serve
from documents.appliances.results import Written


class Unpacker:
    hello = Hello(model="unpacker-1")

    def __call__(self, request: Request) -> BaseModel:
        path = request.paths[0]
        match request.options:
            case {"action": "unpack", "folder": folder}:
                return Unpacking(Path(folder)).run(path)
            case {"action": "cut", "folder": folder, "cuts": cuts, "drop_blanks": drop_blanks}:
                pieces = cutting.cut(path, cuts, Path(folder), drop_blanks=drop_blanks)
                return Unpacked(media_type=media.of_file(path) or "", pieces=pieces)
            case {"action": "unlock", "folder": folder, "password": password}:
                cutting.unlock(path, password, target := Path(folder) / "unlocked.pdf")
                return Written(paths=[str(target)])
            case {"action": "probe"}:
                return Probe(problem=problem_of(path))
        raise Failure("input", "The action must be unpack, cut, unlock or probe, with its options.")


if __name__ == "__main__":
    serve(lambda settings: Unpacker())
