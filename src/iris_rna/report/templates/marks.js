// A table's row, its shapes in the figures and its mentions in the text share a `data-mark`.
const tip = document.getElementById("tip");
const pickedBar = document.getElementById("picked");
const rowOf = new Map(
  tables.flatMap((table) => table.rows.map((row) => [row.dataset.mark, { row, table }])),
);
rowOf.delete(undefined);
let pointed = null;
// A page may ask for another view along with a mark, so that the mark can be seen.
let viewFor = () => ({});

const bearers = (mark, kind = "") => all(`${kind}[data-mark="${CSS.escape(mark)}"]`);
const shapesOf = (mark) => bearers(mark, "svg ");

function linesOf(mark) {
  if (!rowOf.has(mark)) return [];
  const { row, table } = rowOf.get(mark);
  const cells = [...row.cells].map((cell) => cell.textContent.trim());
  return cells.flatMap((text, at) => (text ? `${table.headings[at].textContent}: ${text}` : []));
}

function showMarks() {
  const picked = address.get("mark");
  for (const each of all(".marked")) each.classList.remove("marked");
  for (const mark of [pointed, picked].filter(Boolean)) {
    for (const each of bearers(mark)) each.classList.add("marked");
  }
  pickedBar.hidden = !rowOf.has(picked);
  const words = linesOf(picked).join(" · ");
  if (pickedBar.firstElementChild.textContent !== words) pickedBar.firstElementChild.textContent = words;
}

function point(mark, x, y, lines) {
  if (mark !== pointed) {
    pointed = mark;
    showMarks();
  }
  tip.hidden = !lines.length;
  if (tip.hidden) return;
  tip.textContent = lines.join("\n");
  tip.style.left = `${Math.max(0, Math.min(x + 14, innerWidth - tip.offsetWidth - 20))}px`;
  const above = y + tip.offsetHeight + 24 > innerHeight;
  tip.style.top = `${Math.max(0, above ? y - tip.offsetHeight - 14 : y + 14)}px`;
}

function pointAt(element) {
  const box = element.getBoundingClientRect();
  const mark = element.dataset.mark ?? null;
  // A row already says all that the tip would.
  point(mark, box.left, box.bottom, element.matches("tr") ? [] : linesOf(mark));
}

// Brings a mark's shape and its row on screen. If they lie too far apart, `keep` says which.
function reveal(mark, from, keep = "shape") {
  const source = from?.isConnected && from.closest("figure, table") ? from : null;
  const rows = bearers(mark, "tr");
  const own = rows.find((each) => each === source || each.closest("table").dataset.figure === source?.id);
  const row = own ?? rows.at(-1);
  if (!row) return;
  const shapes = shapesOf(mark);
  const figure = source?.closest("figure") ?? document.getElementById(row.closest("table").dataset.figure);
  const lowest = (a, b) => b.getBoundingClientRect().bottom - a.getBoundingClientRect().bottom;
  // A table follows its figure, so the lowest shape is the nearest.
  const shape = shapes.filter((each) => figure?.contains(each)).sort(lowest)[0] ?? shapes[0];
  for (const each of [row, shape]) each?.closest("details:not([open])")?.ask(true);
  const box = row.closest(".wide");
  const offset = row.getBoundingClientRect().top - box.getBoundingClientRect().top;
  box.scrollTop += offset - row.closest("table").tHead.offsetHeight;
  if (shape) centreOn(shape);
  const boxes = [shape ?? row, row].map((each) => each.getBoundingClientRect());
  const ceiling = document.getElementById("range-form")?.offsetHeight ?? 0;
  const floor = innerHeight - pickedBar.offsetHeight;
  let top = Math.min(...boxes.map((each) => each.top));
  let bottom = Math.max(...boxes.map((each) => each.bottom));
  if (bottom - top > floor - ceiling) ({ top, bottom } = boxes[keep === "shape" ? 0 : 1]);
  if (top < ceiling || bottom > floor) scrollBy(0, (top + bottom - ceiling - floor) / 2);
}

function pick(element) {
  const mark = element.dataset.mark;
  if (mark === address.get("mark") && element.closest("svg, tr")) return address.set({ mark: null });
  const from = element.closest("figure") ?? element;
  address.set({ mark, ...viewFor(mark, element) });
  reveal(mark, from);
  if (element.matches("tr") && element.isConnected) element.focus({ preventScroll: true });
}

function stepThrough(canvas, step) {
  const marks = [...new Set(all("[data-mark]", canvas).map((each) => each.dataset.mark))];
  marks.sort(collator.compare);
  const at = marks.indexOf(pointed ?? address.get("mark"));
  const mark = marks.at(at < 0 ? Math.min(step, 0) : (at + step) % marks.length);
  if (!mark) return;
  const shape = shapesOf(mark).find((each) => canvas.contains(each));
  centreOn(shape);
  pointAt(shape);
}

document.addEventListener("pointermove", (event) => {
  const mark = event.target.closest?.("[data-mark]")?.dataset.mark ?? null;
  const place = event.target.closest?.(".canvas")?.describe?.(event) ?? [];
  const lines = event.target.closest?.("tr") ? [] : [...place, ...linesOf(mark)];
  point(mark, event.clientX, event.clientY, lines);
});
document.addEventListener("focusin", ({ target }) => target.matches(".canvas") || pointAt(target));
document.addEventListener("scroll", () => (tip.hidden = true));
document.addEventListener("click", ({ target }) => {
  const bearer = target.closest("a, button") ? null : target.closest("[data-mark]");
  if (bearer) pick(bearer);
  if (target.dataset.reveal) reveal(address.get("mark"), null, target.dataset.reveal);
  if ("clear" in target.dataset) address.set({ mark: null });
});
document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  const onFigure = target.matches(".canvas");
  const sideways = { ArrowLeft: -1, ArrowRight: 1 }[key];
  const sibling = { ArrowUp: "previousElementSibling", ArrowDown: "nextElementSibling" }[key];
  const chosen = onFigure ? pointed && shapesOf(pointed).find((each) => target.contains(each)) : target;
  if (key === "Escape") address.set({ mark: null });
  else if (onFigure && sideways) stepThrough(target, sideways);
  else if (target.matches("tr") && sibling) target[sibling]?.focus();
  else if ((key === "Enter" || key === " ") && chosen?.dataset.mark) pick(chosen);
  else return;
  event.preventDefault();
});
