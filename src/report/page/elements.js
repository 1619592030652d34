// What the panes are made of. Text from the input only ever becomes a text node.

const byId = (id) => document.getElementById(id);
const exact = (number) => number.toLocaleString("en-US");
const compactFormat = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 3 });
const brief = (number, limit = 1e6) => (number < limit ? exact(number) : compactFormat.format(number));
const percent = (part, whole) => (whole ? (100 * part) / whole : 0).toFixed(part === whole ? 0 : 1) + "%";
const counted = (number, noun) => `${exact(number)} ${noun}${number === 1 ? "" : "s"}`;
const heatColour = (value, peak) => `rgb(var(--heat) / ${value ? 0.05 + (0.35 * value) / peak : 0})`;

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

function legendEntry(colour, text) {
  const swatch = element("i", "");
  swatch.style.background = `var(--${colour})`;
  return element("span", "", swatch, text);
}

/** A scrolling list that holds elements only for the rows in view, so that its length costs nothing. */
class WindowedList {
  constructor(container, rowHeight, renderRows) {
    Object.assign(this, { container, rowHeight, renderRows, length: 0, first: 0, end: 0 });
    this.spacer = element("div", "");
    this.window = element("div", "window");
    container.append(this.spacer, this.window);
    container.addEventListener("scroll", () => this.render());
    new ResizeObserver(() => this.render()).observe(container);
  }

  reset(length) {
    this.length = length;
    this.spacer.style.height = `${length * this.rowHeight}px`;
    this.window.replaceChildren();
    this.container.scrollTop = 0;
  }

  render() {
    const { scrollTop, clientHeight } = this.container;
    this.first = Math.floor(scrollTop / this.rowHeight);
    this.end = Math.min(this.length, Math.ceil((scrollTop + clientHeight) / this.rowHeight));
    this.window.style.top = `${this.first * this.rowHeight}px`;
    this.window.replaceChildren(...this.renderRows(this.first, this.end));
  }

  /** Scrolls by a row to a neighbour, and puts a far row near the middle. */
  reveal(row) {
    const { scrollTop, clientHeight } = this.container;
    const top = row * this.rowHeight;
    const nearest = Math.min(top, Math.max(scrollTop, top + this.rowHeight - clientHeight));
    this.container.scrollTop = Math.abs(nearest - scrollTop) <= 2 * this.rowHeight ? nearest : top - clientHeight / 3;
  }
}

/** The same for rows that grow where their text wraps. It still scrolls by `rowHeight` for each. */
class WrappingList extends WindowedList {
  render() {
    super.render();
    const rows = this.window.children;
    if (!rows.length) return;
    const { scrollTop, clientHeight } = this.container;
    const scrolledOut = (scrollTop / this.rowHeight - this.first) * rows[0].offsetHeight;
    this.window.style.top = `${scrollTop - scrolledOut}px`;
    // The last rows need room to come into view.
    const overhang = this.end === this.length ? this.window.offsetHeight - scrolledOut - clientHeight : 0;
    if (overhang > 0) this.spacer.style.height = `${Math.max(this.spacer.offsetHeight, scrollTop + clientHeight + overhang)}px`;
  }

  reveal(row) {
    super.reveal(row);
    for (let tries = 0; tries < this.container.clientHeight / this.rowHeight; ++tries) {
      this.render();
      const bottom = this.window.children[row - this.first]?.getBoundingClientRect().bottom ?? Infinity;
      if (row <= this.first || bottom <= this.container.getBoundingClientRect().bottom + 1) return;
      this.container.scrollTop = (this.first + 1) * this.rowHeight;
    }
  }
}
