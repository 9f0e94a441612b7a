"""Makes signature envelopes, Outlook's files and PDFs that hold files, from their specifications."""

import struct
from itertools import pairwise

import pymupdf
from asn1crypto import cms

SIGNED_DATA, DATA = (cms.ContentType(name).dump() for name in ("signed_data", "data"))
FREE, END, FAT_SECTOR = 0xFFFFFFFF, 0xFFFFFFFE, 0xFFFFFFFD


def signed(content, *, chunk=None, streamed=False):
    """With no signer, since none is checked. A streaming signer states no lengths."""

    def stated(tag, inner):
        return bytes([tag, 0x84]) + struct.pack(">I", len(inner)) + inner

    def nested(tag, inner):
        return bytes([tag, 0x80]) + inner + b"\0\0" if streamed else stated(tag, inner)

    chunks = [stated(0x04, content[at : at + chunk]) for at in range(0, len(content), chunk)] if chunk else []
    octets = nested(0x24, b"".join(chunks)) if chunk else stated(0x04, content)
    data = nested(0x30, b"\x02\x01\x01\x31\x00" + nested(0x30, DATA + nested(0xA0, octets)) + b"\x31\x00")
    return nested(0x30, SIGNED_DATA + nested(0xA0, data))


def winmail(attachments, *, text="", rich_text=b""):
    """An attachment whose name is None is another winmail, embedded as a message."""

    def attribute(level, key, data):
        return struct.pack("<BII", level, key, len(data)) + data + struct.pack("<H", sum(data) % 2**16)

    def one_property(kind, key, value):
        return struct.pack("<IHHII", 1, kind, key, 1, len(value)) + value + b"\0" * (-len(value) % 4)

    content = b"\x78\x9f\x3e\x22\x01\x00" + attribute(1, 0x00089006, struct.pack("<I", 0x10000))
    content += attribute(1, 0x00069007, struct.pack("<II", 1252, 0))
    content += attribute(1, 0x0002800C, text.encode("cp1252") + b"\0") if text else b""
    content += attribute(1, 0x00069003, one_property(0x102, 0x1009, rich_text)) if rich_text else b""
    for name, data in attachments.items():
        content += attribute(2, 0x00069002, b"\x01\0" + b"\xff" * 8 + b"\0" * 4)
        if name is None:
            message = bytes.fromhex("0703020000000000c000000000000046") + data
            content += attribute(2, 0x00069005, one_property(0x0D, 0x3701, message))
        else:
            content += attribute(2, 0x00018010, name.encode("cp1252") + b"\0") + attribute(2, 0x0006800F, data)
    return content


def outlook_message(text, attachments, *, subject="Papers", encoding="utf-16-le", code_page=1252, header_bytes=32):
    """The streams of a .msg file. An attachment that is itself such a dict is an embedded mail."""
    kind = "001F" if encoding == "utf-16-le" else "001E"
    texts = {"0037": subject, "0C1F": "sender@example.com", "1000": text}
    streams = {f"__substg1.0_{key}{kind}": value.encode(encoding) for key, value in texts.items()}
    streams["__properties_version1.0"] = b"\0" * header_bytes + struct.pack("<HHIQ", 3, 0x3FFD, 6, code_page)
    for number, (name, content) in enumerate(attachments.items()):
        data = "__substg1.0_3701000D" if isinstance(content, dict) else "__substg1.0_37010102"
        streams[f"__attach_version1.0_#{number:08X}"] = {
            f"__substg1.0_3707{kind}": name.encode(encoding),
            data: content,
        }
    return streams


def compound_file(streams):
    """An OLE file of nested dicts. Each folder's entries hang in a plain chain."""
    sectors, table, small, small_table, entries = bytearray(), [], bytearray(), [], []

    def place(data, store, chain, size):
        first, count = len(chain), -(-len(data) // size)
        store += bytes(data).ljust(count * size, b"\0")
        chain += [*range(first + 1, first + count), END][:count]
        return first if count else END

    def add(name, value):
        index, entry = len(entries), {"name": name, "kind": 1, "right": FREE, "child": FREE, "start": 0, "size": 0}
        entries.append(entry)
        if isinstance(value, dict):
            children = [add(key, value[key]) for key in sorted(value, key=lambda key: (len(key), key.upper()))]
            entry["child"] = children[0]
            for left, right in pairwise(children):
                entries[left]["right"] = right
        else:
            store = (small, small_table, 64) if len(value) < 4096 else (sectors, table, 512)
            entry.update(kind=2, start=place(value, *store), size=len(value))
        return index

    def numbers(values):
        return struct.pack(f"<{len(values)}I", *values).ljust(-(-len(values) // 128) * 512, b"\xff")

    def packed(name, kind, right, child, start, size):
        wide = name.encode("utf-16-le") + b"\0\0"
        return struct.pack("<64sHBBIII36xIQ", wide, len(wide), kind, 1, FREE, right, child, start, size)

    add("Root Entry", streams)
    entries[0].update(kind=5, start=place(small, sectors, table, 512), size=len(small))
    small_start = place(numbers(small_table), sectors, table, 512)
    directory = place(b"".join(packed(**entry) for entry in entries), sectors, table, 512)
    own = list(range(len(table), len(table) + len(table) // 127 + 1))
    header = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack("<16x5H6x", 0x3E, 3, 0xFFFE, 9, 6)
    header += struct.pack("<9I", 0, len(own), directory, 0, 4096, small_start, -(-len(small_table) // 128), END, 0)
    allocation = numbers(table + [FAT_SECTOR] * len(own)).ljust(512 * len(own), b"\xff")
    return (header + numbers(own))[:512] + bytes(sectors) + allocation


def with_files(pdf, files, *, portfolio=False, as_annotations=False):
    with pymupdf.open(stream=pdf) as document:
        for name, content in files.items():
            if as_annotations:
                document[0].add_file_annot((500, 20), content, name)
            else:
                document.embfile_add(name, content)
        if portfolio:
            document.xref_set_key(document.pdf_catalog(), "Collection", "<</View/D>>")
        return document.tobytes(deflate=True)


def xfa_form(pdf, *, needs_rendering):
    with pymupdf.open(stream=pdf) as document:
        document.xref_set_key(document.pdf_catalog(), "AcroForm", "<</Fields[]/XFA[]>>")
        document.xref_set_key(document.pdf_catalog(), "NeedsRendering", str(needs_rendering).lower())
        return document.tobytes()
