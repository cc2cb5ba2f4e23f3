"use strict";

const collator = new Intl.Collator("en", { numeric: true });

function sortKey(cell, numeric) {
  const text = cell.textContent.trim();
  if (!numeric || !text) return text;
  return parseFloat(text.replace("<1", "0.4").replace(">99", "99.6").replaceAll(",", ""));
}

// Rows beyond the first few hundred wait in a <template>, so that a page of any length opens.
class Table {
  constructor(element) {
    this.body = element.tBodies[0];
    const waiting = this.body.querySelector("template")?.content.querySelectorAll("tr") ?? [];
    this.rows = [...this.body.rows, ...waiting];
    this.limit = Number(element.dataset.shown ?? Infinity);
    this.keep = () => true;
    this.onShow = () => {};
    this.headings = [...element.tHead.rows[0].cells];
    for (const heading of this.headings.filter((each) => each.textContent)) {
      const button = document.createElement("button");
      button.append(...heading.childNodes);
      heading.append(button);
      heading.addEventListener("click", () => this.sort(heading));
    }
  }

  sort(heading) {
    const sign = heading.ariaSort === "ascending" ? -1 : 1;
    const numeric = heading.classList.contains("numeric");
    const compare = numeric ? (a, b) => a - b : collator.compare;
    const keyed = this.rows.map((row) => [sortKey(row.cells[heading.cellIndex], numeric), row]);
    // Empty cells go last, either way.
    keyed.sort(([a], [b]) => (a === "" || b === "" ? (a === "") - (b === "") : sign * compare(a, b)));
    this.rows = keyed.map(([, row]) => row);
    for (const each of this.headings) each.ariaSort = null;
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
    this.show();
  }

  show() {
    const kept = this.rows.filter(this.keep);
    this.body.replaceChildren(...kept.slice(0, this.limit));
    this.onShow(kept.length);
  }
}

const tables = new Map(
  [...document.querySelectorAll("table.sortable")].map((element) => [element, new Table(element)]),
);
