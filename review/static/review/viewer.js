// A document's pages in one scrolling column. Boxes are fractions of the upright page, and turn with it.

const GUTTER = 32;
const WIDEST_FIT = 950;
const SLIP_ASPECT = 0.6; // A narrower page is a till slip, which at full width would be huge.
const LEGIBLE = 11; // Pixels of line height.
const CROP_LINE = 19;
const LARGE_FROM = 1750;
const ZOOM_STEP = 1.25;
const CLICK = 5; // A drag of fewer pixels is a click.

const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

function overlay(className) {
  return Object.assign(document.createElement("div"), { className });
}

function place(mark, leaf, [left, top, right, bottom]) {
  const edges = { left, top, width: right - left, height: bottom - top };
  for (const [name, share] of Object.entries(edges)) mark.style[name] = `${share * 100}%`;
  leaf.append(mark);
}

export class Viewer {
  zoom = 1;
  turns = 0;
  mark = overlay("mark");
  #texts = new Map();
  #decoded;

  constructor(root) {
    this.scroller = root.querySelector(".sheets");
    this.sheets = [...root.querySelectorAll(".sheet")];
    this.pageInput = root.querySelector(".tools input");
    for (const sheet of this.sheets) {
      sheet.style.setProperty("--aspect", sheet.dataset.aspect);
      sheet.style.setProperty("--share", sheet.dataset.aspect < SLIP_ASPECT ? 0.55 : 1);
    }
    root.querySelector(".tools").addEventListener("click", ({ target }) => this[target.dataset.view]?.());
    root.addEventListener("mousedown", (event) => {
      if (event.target.closest(".leaf, button")) event.preventDefault(); // The field keeps the focus.
    });
    this.pageInput.addEventListener("change", () => this.goTo(this.pageInput.valueAsNumber || 1));
    this.scroller.addEventListener("scroll", () => {
      if (document.activeElement !== this.pageInput) this.pageInput.value = this.page;
    });
    this.scroller.addEventListener("wheel", (event) => {
      if (!event.ctrlKey) return;
      event.preventDefault();
      this.zoomTo(this.zoom * ZOOM_STEP ** clamp(-event.deltaY / 50, -1, 1));
    }, { passive: false });
    new ResizeObserver(() => this.layOut()).observe(root);
  }

  /** The number of the page in the middle of the view. */
  get page() {
    const middle = this.scroller.scrollTop + (this.scroller.scrollTop ? this.scroller.clientHeight / 2 : 0);
    return Math.max(this.sheets.findLastIndex((sheet) => sheet.offsetTop <= middle), 0) + 1;
  }

  image(page) {
    return this.sheets[page - 1]?.querySelector("img");
  }

  /** Resolves when the page can be drawn at once, or has failed to load. */
  async preload(page) {
    const image = this.image(page);
    if (!image) return;
    image.loading = "eager";
    // A canvas would decode the image once more, at the moment when the clerk is waiting.
    await image.decode().then(async () => (this.#decoded = { page, bitmap: await createImageBitmap(image) })).catch(() => {});
  }

  /** A page's word boxes and editable text. */
  text(page) {
    if (!this.#texts.has(page)) {
      const asking = fetch(this.sheets[page - 1].dataset.text, { redirect: "error" }).then((answer) => answer.json());
      asking.catch(() => this.#texts.delete(page));
      this.#texts.set(page, asking);
    }
    return this.#texts.get(page);
  }

  layOut() {
    const width = Math.min(this.scroller.offsetWidth - GUTTER - 16, WIDEST_FIT) * this.zoom;
    this.scroller.style.setProperty("--width", `${Math.max(width, 100)}px`);
    this.scroller.dataset.turns = this.turns;
    const image = width * devicePixelRatio > LARGE_FROM && this.zoom > 1 && this.image(this.page);
    if (image && !image.src.includes("?")) image.src += "?size=large";
  }

  /** Highlights where a reading is printed, and brings it into view at a legible size. */
  show({ page, box }, isGuess = false) {
    const sheet = this.sheets[page - 1];
    if (!box || !sheet || sheet.classList.contains("typed")) return this.mark.remove();
    this.mark.classList.toggle("guess", isGuess);
    place(this.mark, sheet.firstElementChild, box);
    const height = (box[3] - box[1]) * sheet.firstElementChild.offsetHeight;
    if (height < LEGIBLE - 2) this.zoomTo(Math.max(this.zoom, Math.min((this.zoom * LEGIBLE) / height, 2)));
    const [mark, view] = [this.mark, this.scroller].map((element) => element.getBoundingClientRect());
    // The page stays still while the mark is well inside the view.
    if (mark.top < view.top + 30 || mark.bottom > view.bottom - 30) {
      this.scroller.scrollTop += mark.top - view.top - Math.max((view.height - mark.height) / 2, 30);
    }
    if (mark.left < view.left || mark.right > view.right - 16) {
      this.scroller.scrollLeft += mark.left - view.left - Math.max((view.width - mark.width) / 2, 10);
    }
  }

  /** Draws a reading with its surroundings, so that the eye need not leave the field. Says whether it could. */
  crop({ page, box }, canvas) {
    const image = this.image(page);
    if (!box || !image?.naturalWidth || this.sheets[page - 1].classList.contains("typed")) return false;
    const size = [image.naturalWidth, image.naturalHeight];
    const [left, top, right, bottom] = box.map((edge, index) => edge * size[index % 2]);
    const [width, height] = [canvas.width, canvas.height] = [canvas.clientWidth * 2, canvas.clientHeight * 2];
    const scale = Math.min((0.94 * width) / (right - left), (2 * CROP_LINE) / (bottom - top));
    if (scale * size[0] < 0.7 * 2 * image.clientWidth) return false; // Several lines are easier to read on the page.
    // The value goes to the right, because its label is mostly to the left.
    const x = Math.max(Math.min(0.85 * width - right * scale, 0), 0.03 * width - left * scale);
    const context = canvas.getContext("2d");
    context.setTransform(scale, 0, 0, scale, x, height / 2 - ((top + bottom) / 2) * scale);
    context.drawImage(this.#decoded?.page === page ? this.#decoded.bitmap : image, 0, 0, ...size);
    Object.assign(context, { globalCompositeOperation: "multiply", fillStyle: "#ffeaa6" });
    context.fillRect(left - 4, top - 3, right - left + 8, bottom - top + 6);
    return true;
  }

  /** Calls back with the page and the box that is dragged. That of a click has no size. */
  onPick(picked) {
    const [hover, band] = [overlay("hover"), overlay("band")];
    let start;
    const point = ({ offsetX, offsetY, target }) => [clamp(offsetX / target.offsetWidth, 0, 1), clamp(offsetY / target.offsetHeight, 0, 1)];
    const between = ([x, y], [u, v]) => [Math.min(x, u), Math.min(y, v), Math.max(x, u), Math.max(y, v)];
    const pageOf = (leaf) => this.sheets.indexOf(leaf.parentElement) + 1;
    const wordAt = async (leaf, [x, y]) => {
      const { boxes } = await this.text(pageOf(leaf)).catch(() => ({ boxes: [] }));
      return boxes.find(([left, top, right, bottom]) => left <= x && x <= right && top <= y && y <= bottom);
    };
    const onLeaf = (type, handle) => this.scroller.addEventListener(type, (event) => {
      if (event.target.matches(".leaf")) handle(event, event.target, point(event));
    });

    this.scroller.classList.add("pickable");
    onLeaf("pointerdown", (event, leaf, at) => {
      if (event.button) return;
      start = { at, x: event.clientX, y: event.clientY };
      leaf.setPointerCapture(event.pointerId);
    });
    onLeaf("pointermove", async (event, leaf, at) => {
      if (start) return place(band, leaf, between(start.at, at));
      const word = await wordAt(leaf, at);
      word ? place(hover, leaf, word) : hover.remove();
    });
    onLeaf("pointerout", () => hover.remove());
    onLeaf("lostpointercapture", () => {
      start = null;
      band.remove();
    });
    onLeaf("pointerup", async (event, leaf, at) => {
      if (!start) return;
      if (Math.hypot(event.clientX - start.x, event.clientY - start.y) >= CLICK) picked(pageOf(leaf), between(start.at, at));
      else if (await wordAt(leaf, at)) picked(pageOf(leaf), [...at, ...at]);
    });
  }

  goTo(page) {
    const sheet = this.sheets[clamp(Math.round(page), 1, this.sheets.length) - 1];
    if (sheet) this.scroller.scrollTop = sheet.offsetTop - 12;
  }

  scroll(screens) {
    this.scroller.scrollTop += screens * this.scroller.clientHeight * 0.85;
  }

  zoomTo(zoom) {
    const { scrollTop, scrollLeft, scrollHeight, scrollWidth, clientHeight, clientWidth } = this.scroller;
    this.zoom = clamp(zoom, 0.3, 5);
    this.layOut();
    this.scroller.scrollTop = ((scrollTop + clientHeight / 2) / scrollHeight) * this.scroller.scrollHeight - clientHeight / 2;
    this.scroller.scrollLeft = ((scrollLeft + clientWidth / 2) / scrollWidth) * this.scroller.scrollWidth - clientWidth / 2;
  }

  /** Switches between the page's full width and the whole page. */
  fit() {
    if (!this.sheets.length) return;
    const page = this.page;
    const whole = (this.scroller.clientHeight - 24) / this.sheets[page - 1].offsetHeight;
    this.zoomTo(this.zoom === 1 ? whole : 1);
    this.goTo(page);
  }

  rotate() {
    const page = this.page;
    this.turns = (this.turns + 1) % 4;
    this.layOut();
    this.goTo(page);
  }

  zoomIn() { this.zoomTo(this.zoom * ZOOM_STEP); }
  zoomOut() { this.zoomTo(this.zoom / ZOOM_STEP); }
  previous() { this.goTo(this.page - 1); }
  next() { this.goTo(this.page + 1); }
}
