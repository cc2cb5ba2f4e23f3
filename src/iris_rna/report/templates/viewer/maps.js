// Square maps of pairs of positions: the reads, and the pair probabilities.
const MAP_LEFT = 44;
const MAP_SIDE = 300;
const SMALLEST_READ_CELL = 5; // nt; an arm places a crosslink no better

class SquareMap {
  constructor(sheet, stretch, cell) {
    const side = Math.min(MAP_SIDE, sheet.width - MAP_LEFT - MARGIN);
    Object.assign(this, { sheet, stretch, cell, side, top: sheet.y + 3 });
    this.x = ruler(stretch, MAP_LEFT, MAP_LEFT + side);
    this.y = ruler(stretch, this.top, this.top + side);
  }

  // The first and the last position of a cell.
  spanOf(index) {
    const first = this.stretch.first + index * this.cell;
    return [first, Math.min(first + this.cell - 1, this.stretch.last)];
  }

  indexOf(position) {
    return Math.floor((position - this.stretch.first) / this.cell);
  }

  // `entries` are [i, j, value], and `merge` makes one value of two in a cell.
  paint(entries, merge, scale) {
    this.values = new Map();
    for (const [i, j, value] of entries) {
      const key = `${this.indexOf(Math.min(i, j))},${this.indexOf(Math.max(i, j))}`;
      this.values.set(key, merge(this.values.get(key) ?? 0, value));
    }
    this.scale = scale(largest([...this.values.values()]));
    const { x, y, sheet } = this;
    const box = ([a, b], [c, d]) => rectangle(x(a - 0.5), y(c - 0.5), x.pitch * (b - a + 1), x.pitch * (d - c + 1));
    const shapes = [...this.values].map(([key, value]) => {
      const [row, column] = key.split(",").map((index) => this.spanOf(Number(index)));
      return [box(row, column) + box(column, row), this.scale.colour(value)];
    });
    sheet.inColours(shapes, (path, colour) => sheet.fill(path, colour));
  }

  place([i, j], above) {
    return above ? [this.x(j), this.y(i)] : [this.x(i), this.y(j)];
  }

  mark(helices, above) {
    for (const [helix, own] of helices) {
      const ends = [own[0], own.at(-1)].map((pair) => this.place(pair, above));
      this.sheet.hotspot(helix.mark, `${through(...ends)}h.3`, Math.max(3 * this.x.pitch, 5));
    }
  }

  frame() {
    const { sheet, stretch, side, top } = this;
    sheet.stroke(through([MAP_LEFT, top], [MAP_LEFT + side, top + side]), palette.shared, 0.4);
    let path = rectangle(MAP_LEFT, top, side, side);
    for (const tick of positionTicks(stretch.first, stretch.last, side)) {
      path += through([MAP_LEFT - 2.5, this.y(tick)], [MAP_LEFT, this.y(tick)]);
      sheet.text(MAP_LEFT - 4, this.y(tick), commas(tick), { anchor: "end" });
    }
    sheet.stroke(path, palette.ink, 0.6);
    sheet.text(MARGIN, top + side / 2, "Position (nt)", { anchor: "middle", turned: true });
    sheet.y = top + side;
    sheet.axis(stretch, this.x);
  }

  describe(x, y, words) {
    if (x < MAP_LEFT || x > MAP_LEFT + this.side || y < this.top || y > this.top + this.side) return [];
    const cells = [this.indexOf(this.x.positionAt(x)), this.indexOf(this.y.positionAt(y))].sort((a, b) => a - b);
    const spans = cells.map((index) => this.spanOf(index)).map((span) => (this.cell > 1 ? spanText(span) : commas(span[0])));
    return [`${spans.join(" with ")}: ${words(this.values.get(`${cells}`) ?? 0)}`];
  }
}

const mapSheet = (stretch, width, what) => new Sheet(Math.min(width, MAP_LEFT + MAP_SIDE + MARGIN), titleOf(stretch, what));

function drawContacts(stretch, width) {
  const entries = stretch.inside(stretch.reads.map(({ arms, count }) => [...centres(arms), count]));
  if (!entries.length) return "No read has both arms in this range.";
  const sheet = mapSheet(stretch, width, "contact map");
  const cell = Math.max(SMALLEST_READ_CELL, roundStep(stretch.length / 150));
  const name = `${data.readsPerStored > 1 ? "Estimated reads" : "Reads"} per cell of ${cell} × ${cell} nt`;
  const scale = (most) => Scale.ofCounts(name, palette.heat, most);
  const maps = [];
  for (let upper = 0; upper < stretch.states.length; upper += 2) {
    const states = stretch.states.slice(upper, upper + 2);
    sheet.paragraph(`State ${letterOf(upper)} above the diagonal${states.length > 1 ? `, ${letterOf(upper + 1)} below` : ""}`);
    const map = new SquareMap(sheet, stretch, cell);
    map.paint(entries, (a, b) => a + b, scale);
    states.forEach(({ pairs }, side) => {
      // Pairs next to the diagonal would hide its reads.
      const shown = stretch.inside(pairs).filter(([i, j]) => (j - i) * map.x.pitch > 4);
      const places = shown.map((pair) => map.place(pair, !side));
      const diameter = Math.max(1.5, Math.min(1.15 * map.x.pitch, 4));
      sheet.dots(places, WHITE, 1.4 * diameter);
      sheet.dots(places, stateColour(upper + side), diameter);
      map.mark(byHelix(shown), !side);
    });
    map.frame();
    maps.push(map);
  }
  sheet.colourKey(maps[0].scale);
  sheet.key(stretch.states.map((_, state) => [`Pair of state ${letterOf(state)}`, stateColour(state)]));
  const words = (count) => `${readCount(count)} read${Math.round(count) === 1 ? "" : "s"}`;
  return Object.assign(sheet, { describe: (x, y) => maps.flatMap((map) => map.describe(x, y, words)) });
}

function drawProbabilities(stretch, width) {
  const sheet = mapSheet(stretch, width, "pair probabilities");
  const map = new SquareMap(sheet, stretch, Math.ceil(stretch.length / 300));
  const name = map.cell > 1 ? `Highest probability in a cell of ${map.cell} × ${map.cell} nt` : "Probability of the pair";
  const entries = stretch.inside(probabilities);
  map.paint(entries, Math.max, () => probabilityScale(name, palette.matrix));
  map.mark(byHelix(entries), true);
  map.frame();
  sheet.colourKey(map.scale);
  return Object.assign(sheet, { describe: (x, y) => map.describe(x, y, (value) => value.toFixed(2)) });
}
