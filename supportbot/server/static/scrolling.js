// Keeps the latest message in view, unless the customer has scrolled up to read. Then a marker says that there is more.

const NEAR_PIXELS = 40;

export class Scroller {
  #pane;
  #marker;
  #onChange;
  #follows = true;
  #top = 0;

  constructor(pane, marker, onChange) {
    this.#pane = pane;
    this.#marker = marker;
    this.#onChange = onChange;
    // A keyboard, a growing box and a frame that is shown all change a size, and so does every new message.
    const sizes = new ResizeObserver(() => this.#settle());
    for (const part of [pane, ...pane.children]) sizes.observe(part);
    pane.addEventListener("scroll", () => this.#settle());
    marker.addEventListener("click", () => {
      this.toEnd();
      pane.focus({ preventScroll: true });
    });
  }

  get showsTheEnd() {
    return this.#follows && this.#pane.clientHeight > 0;
  }

  toEnd() {
    this.#follows = true;
    this.#top = 0;
    this.#settle();
  }

  #settle() {
    const { scrollHeight, scrollTop, clientHeight } = this.#pane;
    if (!clientHeight) return void (this.#top = 0); // A frame that is hidden may lose its place.
    if (scrollHeight - scrollTop - clientHeight < NEAR_PIXELS && !this.#follows) this.#follows = scrollTop >= this.#top;
    else if (scrollTop < this.#top - 1 && scrollHeight - scrollTop - clientHeight > 1) this.#follows = false;
    if (this.#follows) this.#pane.scrollTop = scrollHeight;
    this.#top = this.#pane.scrollTop;
    this.#marker.hidden = this.#follows;
    this.#onChange();
  }
}
