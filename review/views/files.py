"""A document's pages and its original."""

from django.http import FileResponse, Http404, HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import get_object_or_404, redirect
from django.templatetags.static import static
from django.utils.translation import gettext

from documents import access_log
from documents.appliances.protocol import Failure
from documents.models import Filing, Transcript
from documents.pipeline import containers, page_images
from documents.roles import Action
from documents.storage import files
from extraction.evaluation.ground_truth import file_name_of
from review import retyping
from review.access import filing_or_404, needs

WIDTHS = {"thumb": 160, "normal": 1600, "large": 3000}


@needs(Action.READ)
def page_image(request: HttpRequest, pk: int, number: int) -> HttpResponseBase:
    return image_of_page(filing_or_404(request, pk), number, request.GET.get("size", "normal"))


def image_of_page(filing: Filing, number: int, size: str) -> HttpResponseBase:
    width = WIDTHS.get(size)
    if not width or not 1 <= number <= (filing.document.page_count or 0):
        raise Http404
    transcripts = Transcript.objects.current(filing).filter(page__number=number)
    rotation, outline = transcripts.values_list("rotation", "outline").first() or (0, None)
    try:
        image = page_images.open_image(filing.document, number, rotation=rotation, outline=outline, width=width)
    except files.Unavailable:
        raise
    except (Failure, FileNotFoundError):
        return redirect(static("docpipe/no-page.svg"))
    return FileResponse(image, content_type="image/jpeg")


@needs(Action.READ)
def page_text(request: HttpRequest, pk: int, number: int) -> JsonResponse:
    transcript = _transcript(filing_or_404(request, pk), number)
    reading = transcript.reading()
    boxes = [] if transcript.model == retyping.TYPED else [word.box for word in reading.words]
    return JsonResponse({"boxes": boxes, "text": retyping.editable_text(reading)})


@needs(Action.READ)
def original(request: HttpRequest, pk: int) -> HttpResponseBase:
    """Send the original as a download, of no type that a browser would run, and sandboxed in case one opens it."""
    filing = filing_or_404(request, pk)
    document = filing.document
    if containers.may_hide_restricted(filing):
        why = gettext("It can be downloaded once it has been opened, since it may hold a restricted document.")
        return HttpResponse(why, "text/plain; charset=utf-8", status=409)
    access_log.exported([filing])
    try:
        content = files.opened(document.pk)
    except FileNotFoundError:
        raise Http404 from None
    # The name that it arrived under could end in .html.
    response = FileResponse(
        content, as_attachment=True, filename=file_name_of(document), content_type="application/octet-stream"
    )
    response["Content-Security-Policy"] = "sandbox; default-src 'none'"
    return response


def _transcript(filing: Filing, number: int) -> Transcript:
    return get_object_or_404(Transcript.objects.current(filing).filter(page__number=number))
