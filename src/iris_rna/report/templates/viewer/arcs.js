// Pairs as arcs over the sequence.
const SMALLEST_LETTER_PITCH = 4;
const TRUE_TO_SCALE = 1000; // nt; over more, an arc's height grows with the root of its span

// A band of arcs that stands on a line. An arc that leaves the stretch bends to its edge.
class Arches {
  constructor(sheet, stretch, x, ends, tallest) {
    Object.assign(this, { sheet, stretch, x, power: stretch.length > TRUE_TO_SCALE ? 0.5 : 1 });
    const widest = largest(stretch.inside(ends).map(([i, j]) => j - i), 1);
    this.rise = Math.min(tallest / widest ** this.power, this.power < 1 ? Infinity : x.pitch / 2);
    this.height = this.rise * widest ** this.power;
    if (stretch.inside(ends).length < ends.length) this.height = Math.max(this.height, 30) + 12;
    this.base = sheet.y + this.height + 2;
    this.thickness = Math.min(x.pitch, 2 * this.rise);
    this.labels = [];
    sheet.y = this.base;
  }

  path(i, j) {
    const { x, base, stretch } = this;
    if (stretch.has(i) && stretch.has(j)) {
      const radii = `${short((x(j) - x(i)) / 2)} ${short(Math.max(this.rise * (j - i) ** this.power, 0.5))}`;
      return `M${short(x(i))} ${short(base)}A${radii} 0 0 1 ${short(x(j))} ${short(base)}`;
    }
    const [start, end, top] = this.leaving(i, j);
    return `M${short(start)} ${short(base)}Q${short(start)} ${short(middle(top, base))} ${short(end)} ${short(top)}`;
  }

  leaving(i, j) {
    const { x, stretch } = this;
    const rightward = j > stretch.last;
    const start = x(Math.max(stretch.first, Math.min(rightward ? i : j, stretch.last)));
    const end = rightward ? Math.min(start + 14, x(stretch.last + 0.5)) : Math.max(start - 14, x(stretch.first - 0.5));
    return [start, end, this.base - this.height + 9];
  }

  // Names the far end of an arc that leaves, if there is room.
  labelFarEnd(i, j) {
    if (this.stretch.has(i) && this.stretch.has(j)) return;
    const words = commas(Math.round(j > this.stretch.last ? j : i));
    const [, end, top] = this.leaving(i, j);
    const half = textWidth(words, 6.5) / 2 + 1.5;
    const at = Math.max(half, Math.min(end, this.sheet.width - half));
    if (this.labels.some(([other, reach]) => Math.abs(other - at) < half + reach)) return;
    this.labels.push([at, half]);
    this.sheet.text(at, top - 4.5, words, { size: 6.5, anchor: "middle" });
  }

  markHelix(helix, pairs) {
    const [i, j] = pairs[pairs.length >> 1];
    this.sheet.hotspot(helix.mark, this.path(i, j), Math.min(pairs.length * this.thickness, 24), j - i);
    this.labelFarEnd(i, j);
  }

  drawLine() {
    const { x, stretch, base } = this;
    this.sheet.stroke(through([x(stretch.first - 0.5), base], [x(stretch.last + 0.5), base]), palette.softInk, 0.6);
    this.sheet.y += 5;
  }
}

function drawLetters(sheet, stretch, x) {
  if (x.pitch < SMALLEST_LETTER_PITCH) return;
  for (let base = stretch.first; base <= stretch.last; base++) {
    sheet.text(x(base), sheet.y + 1, data.sequence[base - 1], { size: Math.min(1.3 * x.pitch, 8), anchor: "middle" });
  }
  sheet.y += 8;
}

// The listed helices that no state's arcs show here.
function drawOtherHelices(sheet, stretch, x, colouring, line) {
  const shown = new Set(stretch.states.flatMap((state) => [...byHelix(state.pairs).keys()]));
  const others = stretch.helices.filter((helix) => !shown.has(helix));
  if (!others.length) return [];
  const pairsOf = (helix) => {
    const here = helix.pairs.filter(([i, j]) => stretch.has(i) || stretch.has(j));
    return here.length ? here : helix.pairs.slice(0, 1); // the range lies in its bulge
  };
  sheet.paragraph("Helices in no state", { size: 8, bold: true });
  const band = new Arches(sheet, stretch, x, others.flatMap(pairsOf), 45);
  const [likely, ruledOut] = [false, true].map((wanted) => others.filter((each) => each.isRuledOut === wanted));
  const middles = ruledOut.map(pairsOf).map((own) => band.path(...own[own.length >> 1]));
  sheet.stroke(middles.join(""), palette.shared, 0.6, DASHED);
  const colour = (i, j) => (colouring.scale ? colouring.ofPair(i, j) : palette.softInk);
  const shapes = likely.flatMap(pairsOf).map(([i, j]) => [band.path(i, j), colour(i, j)]);
  sheet.inColours(shapes, (path, own) => sheet.stroke(path, own, line));
  for (const helix of others) band.markHelix(helix, pairsOf(helix));
  band.drawLine();
  return [
    likely.length && !colouring.scale && ["In no state", palette.softInk],
    ruledOut.length && ["Ruled out by the reads", palette.shared, "dashes"],
  ];
}

function drawArcs(stretch, width, colourBy) {
  const colouring = COLOURINGS[colourBy](stretch, false);
  const sheet = new Sheet(width, titleOf(stretch, `base pairs, coloured by ${colouring.words}`));
  const x = ruler(stretch, MARGIN, width - MARGIN);
  let line;
  stretch.states.forEach(({ label, pairs }, state) => {
    sheet.stateHeading(state, label);
    const band = new Arches(sheet, stretch, x, pairs, stretch.states.length > 1 ? 70 : 110);
    line = Math.max(0.4, Math.min(0.75 * band.thickness, 3));
    const shapes = pairs.map(([i, j]) => [band.path(i, j), colouring.ofPair(i, j, state)]);
    sheet.inColours(shapes, (path, colour) => sheet.stroke(path, colour, line));
    for (const [helix, own] of [...byHelix(pairs)].sort(([a], [b]) => b.reads - a.reads)) band.markHelix(helix, own);
    band.drawLine();
    drawLetters(sheet, stretch, x);
  });
  const entries = drawOtherHelices(sheet, stretch, x, colouring, line);
  sheet.axis(stretch, x);
  drawKey(sheet, colouring, entries);
  return Object.assign(sheet, { ruler: x, describe: (at) => [baseName(x.positionAt(at))] });
}
