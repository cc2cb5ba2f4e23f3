const collator = new Intl.Collator("en", { numeric: true });

function sortKey(cell, numeric) {
  const text = cell.textContent.trim();
  if (!numeric || !text) return text;
  return parseFloat(text.replace("<1", "0.4").replace(">99", "99.6").replaceAll(",", ""));
}

// Rows beyond the first few hundred wait in a <template>, so that a page of any length opens.
class Table {
  constructor(element) {
    this.id = element.id;
    this.element = element;
    this.body = element.tBodies[0];
    const waiting = this.body.querySelector("template")?.content.querySelectorAll("tr") ?? [];
    this.rows = this.sorted = [...this.body.rows, ...waiting];
    this.pageSize = Number(element.dataset.shown ?? Infinity);
    this.filter = { name: "", keep: () => true };
    this.footer = document.getElementById(`${this.id}-count`);
    this.headings = [...element.tHead.rows[0].cells];
    for (const heading of this.headings.filter((each) => each.textContent)) {
      const button = document.createElement("button");
      button.append(...heading.childNodes);
      heading.append(button);
      const column = heading.cellIndex + 1;
      element.style.setProperty(`--heading-${column}`, JSON.stringify(`${heading.textContent} `));
      heading.addEventListener("click", () =>
        address.set({ [`sort-${this.id}`]: heading.ariaSort === "ascending" ? -column : column }),
      );
    }
    this.footer?.querySelector("button").addEventListener("click", () =>
      address.set({ [`rows-${this.id}`]: this.limit + this.pageSize }, { replace: true }),
    );
  }

  // `order` is a column, counted from 1, and negative for the largest first.
  sort(order) {
    this.order = order;
    this.sorted = this.rows;
    for (const each of this.headings) each.removeAttribute("aria-sort");
    const heading = this.headings[Math.abs(order) - 1];
    if (!heading) return;
    const numeric = heading.classList.contains("numeric");
    const compare = numeric ? (a, b) => a - b : collator.compare;
    const keyed = this.rows.map((row) => [sortKey(row.cells[heading.cellIndex], numeric), row]);
    // Empty cells go last, either way.
    keyed.sort(([a], [b]) => (a === "" || b === "" ? (a === "") - (b === "") : order * compare(a, b)));
    this.sorted = keyed.map(([, row]) => row);
    heading.ariaSort = order > 0 ? "ascending" : "descending";
  }

  show({ whole = false } = {}) {
    const order = Number(address.get(`sort-${this.id}`));
    if (order !== this.order) this.sort(order);
    const kept = this.sorted.filter(this.filter.keep);
    const mark = address.get("mark");
    const picked = mark ? kept.findIndex((row) => row.dataset.mark === mark) : -1;
    const asked = Number(address.get(`rows-${this.id}`)) || this.pageSize;
    this.limit = whole ? Infinity : Math.max(asked, picked + 1);
    const shown = kept.slice(0, this.limit);
    const state = `${order} ${shown.length} ${this.filter.name}`;
    if (state === this.state) return;
    this.state = state;
    this.body.replaceChildren(...shown);
    // Tab stops at one row, and the arrow keys reach the others.
    shown.forEach((row, index) => row.dataset.mark && (row.tabIndex = index ? -1 : 0));
    if (!this.footer) return;
    const count = `Showing ${commas(shown.length)} of ${commas(kept.length)}`;
    this.footer.firstElementChild.textContent = kept.length ? count : "None here.";
    this.footer.querySelector("button").hidden = shown.length === kept.length;
  }
}

const tables = all("table.sortable").map((element) => new Table(element));

addEventListener("beforeprint", () => tables.forEach((table) => table.show({ whole: true })));
