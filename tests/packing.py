"""Makes mails, ZIPs, office files and separator sheets."""

import io
import zipfile
from email.message import EmailMessage

import pymupdf
import zxingcpp
from PIL import Image

from documents.models import Transcript
from documents.pipeline import parts
from tests.support import deliver, work

WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def zip_of(members, compression=zipfile.ZIP_DEFLATED):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, member in members.items():
            archive.writestr(zipfile.ZipInfo(name), member, compression)
    return content.getvalue()


def mail_of(text="Please find it attached.", attachments=None, *, html=None, embedded=None, subject="Papers"):
    """Attachments are sent as application/octet-stream, or forwarded if they are mails."""
    mail = EmailMessage()
    mail["From"], mail["To"], mail["Subject"] = "sender@example.com", "books@example.org", subject
    mail.set_content(text)
    if html or embedded:
        mail.add_alternative(html or f"<p>{text}</p>", "html")
        for name, picture in (embedded or {}).items():
            mail.get_body(["related", "html"]).add_related(picture, "image", "png", cid=f"<{name}>", filename=name)
    for name, content in (attachments or {}).items():
        if isinstance(content, EmailMessage):
            mail.add_attachment(content)
        else:
            mail.add_attachment(content, "application", "octet-stream", filename=name)
    return mail


def word_file(body, footer="", picture=None):
    namespaces = f'xmlns:w="{WORD}" xmlns:r="{RELATIONS}"'
    ending = '<w:sectPr><w:footerReference r:id="f"/></w:sectPr>'
    relations = '<Relationship Id="f" Target="footer1.xml"/><Relationship Id="p" Target="media/p.png"/>'
    members = {
        "[Content_Types].xml": "<Types/>",
        "word/document.xml": f"<w:document {namespaces}><w:body>{body}{ending}</w:body></w:document>",
        "word/_rels/document.xml.rels": f"<Relationships>{relations}</Relationships>",
        "word/footer1.xml": f"<w:ftr {namespaces}>{word_paragraph(footer)}</w:ftr>",
    }
    return zip_of(members | ({"word/media/p.png": picture} if picture else {}))


def word_paragraph(text):
    return f"<w:p><w:r><w:t>{text}</w:t></w:r></w:p>"


def blank_picture(width, height):
    content = io.BytesIO()
    Image.new("L", (width, height), 200).save(content, "PNG")
    return content.getvalue()


def barcode_sheet(text="PATCHT", kind="Code39"):
    barcode = zxingcpp.create_barcode(text, getattr(zxingcpp.BarcodeFormat, kind)).to_image(scale=4)
    with pymupdf.open() as pdf:
        picture = io.BytesIO()
        Image.fromarray(barcode).save(picture, "PNG")
        pdf.new_page().insert_image((150, 300, 450, 450), stream=picture.getvalue())
        return pdf.tobytes()


def patch_sheet(bars=(0.08, 0.2, 0.08, 0.2)):
    with pymupdf.open() as pdf:
        page, left = pdf.new_page(), 60
        for inches in bars:
            page.draw_rect((left, 60, left + 72 * inches, 780), fill=0, color=None)
            left += 72 * (inches + 0.08)
        return pdf.tobytes()


def joined(*pdfs):
    with pymupdf.open() as whole:
        for content in pdfs:
            with pymupdf.open(stream=content) as pdf:
                whole.insert_pdf(pdf)
        return whole.tobytes()


def locked(pdf, password):
    with pymupdf.open(stream=pdf) as document:
        return document.tobytes(encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw=password)


def unpacked(content, collection, file_name="container", **options):
    """The arrivals that it ends as, by name."""
    arrival = deliver(content if isinstance(content, bytes) else content.as_bytes(), collection, file_name, **options)
    work()
    return {outcome.file_name: outcome for outcome in parts.outcomes(arrival)}


def text_of(arrival):
    return "\n".join(transcript.markdown for transcript in Transcript.objects.current(arrival.filing))
