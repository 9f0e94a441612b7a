"""Works the desk as a clerk would."""

from playwright.sync_api import expect

from documents.models import Transcript
from extraction.evidence import Evidence

KEY_MS = 40
# Each request takes half the latency on its way out and half on its way back. Answers also wait for `window.gate`.
SLOW_NETWORK = """(latency) => {
  const send = window.fetch, travel = () => new Promise((resolve) => setTimeout(resolve, latency / 2));
  window.fetch = async (...request) => {
    await travel();
    const answer = await send(...request);
    await Promise.all([travel(), window.gate]);
    return answer;
  };
}"""


def field(page, name):
    return page.locator(f"#field-{name}")


def at_desk(browse, user, first_field, latency=0, **options):
    page = browse(user, "/review/desk/", **options)
    expect(field(page, first_field)).to_be_focused()
    page.evaluate(SLOW_NETWORK, latency)
    return page


def look(page):
    """Waits as a clerk does who looks at the screen before the next key."""
    expect(page.locator("[data-holds-keys]")).to_have_count(0)


def press(page, key):
    look(page)
    page.keyboard.press(key)


def write(page, text):
    look(page)
    page.keyboard.type(text)


def enter(page, text="", then=None):
    write(page, text)
    page.keyboard.press("Enter")
    if then:
        expect(field(page, then)).to_be_focused()


def type_blind(page, *strokes):
    """Types without waiting for anything. A stroke is text, or a key's name in angle brackets."""
    for stroke in strokes:
        if stroke.startswith("<"):
            page.keyboard.press(stroke.strip("<>"), delay=KEY_MS)
        else:
            page.keyboard.type(stroke, delay=KEY_MS)


def type_before_any_answer(page, *strokes):
    look(page)
    page.evaluate("() => { window.gate = new Promise((resolve) => (window.openGate = resolve)) }")
    type_blind(page, *strokes)
    page.evaluate("() => window.openGate()")


def has_said(page, text):
    expect(page.locator("#last")).to_have_text(text)


def on_screen(page, filing, quote):
    """The pixels at which a quote is printed: left, top, right, bottom."""
    box = Evidence([t.reading() for t in Transcript.objects.current(filing)]).find(quote)[0].box
    leaf = page.locator(".leaf").first.bounding_box()
    return [leaf["xy"[n % 2]] + edge * leaf[("width", "height")[n % 2]] for n, edge in enumerate(box)]


def click_on(page, filing, quote):
    left, top, right, bottom = on_screen(page, filing, quote)
    page.mouse.click((left + right) / 2, (top + bottom) / 2)
