"""The appliance that sets office files and mails as pages. See docs/operators/intake.md."""

from collections.abc import Iterator
from pathlib import Path

from documents.appliances import media
from documents.appliances.containers import archives, mail
from documents.appliances.protocol import Hello, Request, serve
from documents.appliances.renditions import markup, packages
from documents.appliances.renditions.blocks import Block, Paragraph
from documents.appliances.renditions.typesetting import write_pdf
from documents.appliances.results import Written


class Office:
    hello = Hello(model="office-2")

    def __call__(self, request: Request) -> Written:
        target = Path(request.options["folder"]) / "rendition.pdf"
        write_pdf(_blocks(request.paths[0]), target)
        return Written(paths=[str(target)])


def _blocks(path: Path) -> Iterator[Block]:
    if media.of_file(path) != media.MAIL:
        with archives.opened(path) as archive:
            yield from packages.blocks_of(archive)
        return
    for text in mail.read(path).texts:
        yield from markup.of_html(text.content) if text.is_html else [Paragraph(text.content)]
        yield Paragraph("")


if __name__ == "__main__":
    serve(lambda settings: Office())
