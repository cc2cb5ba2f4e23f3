// Keeps the figures, tables and controls in step with the range in the address.
const PAGE_WIDTH = 504; // a journal's two columns
const PHONE_PIXELS_PER_POINT = 1.35;
const PHONE_MARGINS = 24; // pixels
const AROUND_A_BASE = 100;
const MOST_DESCRIBED = 4; // domains
const DRAWERS = {
  overview: drawOverview,
  arcs: drawArcs,
  structure: drawStructure,
  reads: drawReads,
  contacts: drawContacts,
  probabilities: drawProbabilities,
};
const [rangeForm, rangeBox, rangeError, colourMenu] = ["range-form", "range", "range-error", "colour"].map((id) =>
  document.getElementById(id),
);
let stretch = whole;
let askedRange;

const clamped = (first, last) => [Math.max(first, whole.first), Math.min(last, whole.last)];

// "10,300-10,500", or one base for the bases around it. Null if it names none of this RNA.
function parseRange(text) {
  const found = text.replaceAll(",", "").match(/^\s*(\d+)(?:\s*(?:[-–:\s]|\.\.|to)\s*(\d+))?\s*$/);
  if (!found) return null;
  const [first, last] = [found[1], found[2] ?? found[1]].map(Number).sort((a, b) => a - b);
  const around = found[2] ? 0 : AROUND_A_BASE;
  return whole.touches([first, last]) ? clamped(first - around, last + around) : null;
}

const rangeValue = ([first, last]) => (first === whole.first && last === whole.last ? null : `${first}-${last}`);

function complain(text) {
  rangeError.textContent = `“${text}” is no range here. Give bases within ${spanText(data.span)}, as first-last.`;
}

function placeIn(canvas, { clientX, clientY }) {
  return new DOMPoint(clientX, clientY).matrixTransform(canvas.querySelector("svg").getScreenCTM().inverse());
}

function showFigure(kind, width) {
  const figure = document.getElementById(`figure-${kind}`);
  if (!figure) return;
  const isColoured = kind === "arcs" || kind === "structure";
  const zoom = kind === "structure" && zoomOf(figure);
  const picked = kind === "reads" && address.get("mark")?.startsWith("group") && address.get("mark");
  const canvas = figure.querySelector(".canvas");
  const state = `${[stretch.name, width, isColoured && colourMenu.value, zoom, picked]}`;
  if (state === canvas.state) return;
  const sheet = DRAWERS[kind](stretch, width, colourMenu.value, zoom);
  const isDrawn = sheet instanceof Sheet;
  // Asking for these lays the whole page out, so it is done only where there is a place to keep.
  const before = canvas.matches(".zoomed") && canvas.querySelector("svg");
  const scrolled = before && [canvas.scrollLeft, canvas.scrollTop];
  canvas.innerHTML = isDrawn ? sheet : `<p class="soft">${sheet}</p>`;
  if (isDrawn && before) {
    canvas.firstChild.style.cssText = before.style.cssText;
    canvas.scrollTo(...scrolled);
  } else if (!isDrawn) canvas.classList.remove("zoomed");
  canvas.ariaLabel = isDrawn ? sheet.title : sheet;
  const describe = (event) => {
    const { x, y } = placeIn(canvas, event);
    return sheet.describe(x, y);
  };
  Object.assign(canvas, { state, ruler: sheet.ruler, describe: isDrawn ? describe : null });
  figure.dataset.name = [data.title, stretch.name, kind, ...(isColoured ? ["by", colourMenu.value] : [])].join("_");
}

function summary() {
  const within = total(stretch.reads.filter((read) => stretch.joins(read.arms)));
  const leaving = total(stretch.reads) - within;
  const numbers = stretch.domains.map((domain) => domain.number);
  const domains = numbers.length > 1 ? `, in domains ${numbers[0]} to ${numbers.at(-1)}` : `, in domain ${numbers[0]}`;
  const place = `Bases ${spanText([stretch.first, stretch.last])}${data.domains.length > 1 ? domains : ""}.`;
  if (!reads.length || stretch.isWhole) return place;
  return `${place} Reads with both arms here: ${readCount(within)}. With one arm here and one elsewhere: ${readCount(leaving)}.`;
}

function showRange() {
  document.getElementById("range-summary").textContent = summary();
  for (const table of tables.filter((each) => "ranged" in each.element.dataset)) {
    table.filter = { name: stretch.name, keep: (row) => stretch.touches(itemOf.get(row.dataset.mark).arms) };
  }
  const shown = new Set(stretch.isWhole || stretch.domains.length > MOST_DESCRIBED ? [] : stretch.domains.map((domain) => domain.number));
  for (const each of all("[data-domain]")) each.hidden = !shown.has(Number(each.dataset.domain));
}

function show({ forPrint = false } = {}) {
  const asked = address.get("range");
  if (asked !== askedRange) {
    askedRange = asked;
    const range = asked && parseRange(asked);
    stretch = range ? new Stretch(...range) : whole;
    rangeError.textContent = "";
    if (asked && !range) complain(asked);
    showRange();
  }
  rangeBox.value = stretch.name;
  const usual = stretch.states.length > 1 ? "state" : "probability";
  colourMenu.value = [...colourMenu.options].some((each) => each.value === address.get("colour")) ? address.get("colour") : usual;
  const pixels = innerWidth - PHONE_MARGINS;
  const width = forPrint ? PAGE_WIDTH : Math.min(PAGE_WIDTH, Math.max(Math.round(pixels / PHONE_PIXELS_PER_POINT), 200));
  for (const kind in DRAWERS) showFigure(kind, width);
  const perLine = width === PAGE_WIDTH ? 60 : 30;
  if (`${stretch.name} ${perLine}` !== show.brackets) showBrackets(stretch, perLine);
  show.brackets = `${stretch.name} ${perLine}`;
}

viewFor = (mark, element) => {
  const domain = data.domains.find(({ number }) => mark === `domain-${number}`);
  if (domain) return { range: rangeValue(domain.span) };
  const { arms } = itemOf.get(mark);
  const [first, last] = [arms[0], Math.max(...arms)];
  const isTiny = !element.closest("svg, #between") && last - first < stretch.length / 40;
  if (stretch.touches(arms) && !isTiny) return {};
  const margin = Math.max(Math.round((last - first) / 5), AROUND_A_BASE / 2);
  return { range: rangeValue(clamped(first - margin, last + margin)) };
};

rangeForm.addEventListener("submit", (event) => {
  event.preventDefault();
  const range = rangeBox.value.trim() ? parseRange(rangeBox.value) : data.span;
  if (!range) return complain(rangeBox.value);
  rangeError.textContent = "";
  address.set({ range: rangeValue(range) });
});
rangeForm.addEventListener("click", ({ target }) => {
  const { first, last, length } = stretch;
  const half = Math.ceil(length / 2);
  const by = { back: -Math.min(half, first - whole.first), on: Math.min(half, whole.last - last) }[target.value];
  if (by !== undefined) address.set({ range: rangeValue([first + by, last + by]) });
  if (target.value === "wider") address.set({ range: rangeValue(clamped(first - half, last + half)) });
  if (target.value === "whole") address.set({ range: null });
});
colourMenu.addEventListener("change", () => address.set({ colour: colourMenu.value }));

// Dragging across a figure that runs along the sequence chooses a range.
document.addEventListener("pointerdown", (down) => {
  const canvas = down.target.closest(".canvas:not(.zoomed)");
  if (!canvas?.ruler || down.button) return;
  const start = placeIn(canvas, down).x;
  const brush = document.createElementNS("http://www.w3.org/2000/svg", "path");
  brush.classList.add("brush");
  const dragging = new AbortController();
  const listen = (name, handler) => addEventListener(name, handler, { signal: dragging.signal });
  const stop = () => (dragging.abort(), brush.remove());
  listen("pointermove", (event) => {
    if (Math.abs(event.clientX - down.clientX) < 6) return brush.remove();
    const svg = canvas.querySelector("svg");
    brush.setAttribute("d", rectangle(start, 0, placeIn(canvas, event).x - start, svg.viewBox.baseVal.height));
    if (!brush.isConnected) svg.append(brush);
  });
  listen("pointercancel", stop);
  listen("pointerup", (event) => {
    const ends = [start, placeIn(canvas, event).x].map(canvas.ruler.positionAt).sort((a, b) => a - b);
    const isDrag = brush.isConnected;
    stop();
    if (isDrag) address.set({ range: rangeValue(ends) });
  });
});

address.watch(show);
addEventListener("resize", () => matchMedia("print").matches || document.activeElement === rangeBox || address.follow());
addEventListener("beforeprint", () => {
  show({ forPrint: true });
  all("figure").forEach(showZoom);
});
