// A figure being written as SVG, from the top down. Lengths are in points.
const FONT_SIZE = 7.5;
const MARGIN = 12;
const SCALE_STEPS = 20;
const KEY_WIDTH = 110;
const DASHED = 'stroke-dasharray="2.5 1.5"';

const short = (value) => Math.round(value * 100) / 100;
const escaped = (words) => `${words}`.replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`).replace(/\p{Cc}/gu, " ");
const textWidth = (words, size = FONT_SIZE) => 0.56 * size * `${words}`.length;
const through = (...points) => `M${points.map(([x, y]) => `${short(x)} ${short(y)}`).join("L")}`;
const rectangle = (x, y, width, height) => `M${short(x)} ${short(y)}h${short(width)}v${short(height)}h${short(-width)}z`;
const circle = ([x, y], radius) => {
  const [r, across] = [short(radius), 2 * short(radius)];
  return `M${short(x - r)} ${short(y)}a${r} ${r} 0 0 0 ${across} 0a${r} ${r} 0 0 0 ${-across} 0`;
};
const channels = (colour) => [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
const lightness = (colour) => channels(colour).reduce((a, b) => a + b);

function mix(from, to, share) {
  const [a, b] = [from, to].map(channels);
  return `#${a.map((value, at) => Math.round(value + (b[at] - value) * share).toString(16).padStart(2, "0")).join("")}`;
}

// 1, 2 or 5 times a power of ten.
function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(Math.max(least, 1)));
  return [1, 2, 5, 10].map((each) => each * power).find((each) => each >= least);
}

function multiples(step, first, last) {
  const start = Math.ceil(first / step);
  return Array.from({ length: Math.floor(last / step) - start + 1 }, (_, n) => (start + n) * step);
}

// Values as colours, in steps: shapes of one colour are then one path.
class Scale {
  constructor(name, ramp, top, ticks, transform = (value) => value) {
    Object.assign(this, { name, ticks, share: (value) => transform(value) / transform(top) });
    this.colours = Array.from({ length: SCALE_STEPS }, (_, step) => {
      const place = (step / (SCALE_STEPS - 1)) * (ramp.length - 1);
      const below = Math.min(Math.floor(place), ramp.length - 2);
      return mix(ramp[below], ramp[below + 1], place - below);
    });
  }

  static ofCounts(name, ramp, most) {
    const top = Math.max(most, 1);
    const ticks = top <= 100 ? [0, 1, 3, 10, 30, 100] : top < 2e4 ? [0, 10, 100, 1e3, 1e4] : [0, 10, 1e3, 1e5, 1e7];
    return new Scale(name, ramp, top, ticks.filter((each) => each <= top), Math.log1p);
  }

  colour(value) {
    return this.colours[Math.max(0, Math.min(Math.floor(this.share(value) * SCALE_STEPS), SCALE_STEPS - 1))];
  }
}

class Sheet {
  constructor(width, title) {
    Object.assign(this, { width, title, y: 4, parts: [], hotspots: [] });
    this.paragraph(title, { size: 8.5, bold: true });
    this.y += 3;
  }

  text(x, y, words, { size = FONT_SIZE, anchor = "start", colour = palette.ink, bold = false, turned = false, kind = "" } = {}) {
    const place = turned ? `transform="translate(${short(x)} ${short(y)})rotate(-90)"` : `x="${short(x)}" y="${short(y + 0.35 * size)}"`;
    const look = `font-size="${short(size)}" text-anchor="${anchor}" fill="${colour}"${bold ? ' font-weight="bold"' : ""}`;
    this.parts.push(`<text ${place} ${look}${kind && ` class="${kind}"`}>${escaped(words)}</text>`);
  }

  paragraph(words, look = {}, indent = 0) {
    const size = look.size ?? FONT_SIZE;
    const most = Math.floor((this.width - 2 * MARGIN - indent) / textWidth("n", size * (look.bold ? 1.07 : 0.95)));
    for (const line of words.match(new RegExp(`\\S.{0,${most - 1}}(?=\\s|$)|\\S{${most}}`, "g"))) {
      this.text(MARGIN + indent, this.y + 0.7 * size, line, look);
      this.y += 1.35 * size;
    }
  }

  stateHeading(state, label) {
    this.fill(rectangle(MARGIN, this.y + 2.5, 6, 6), stateColour(state));
    this.paragraph(label, { size: 8, bold: true }, 9);
  }

  stroke(path, colour, width, more = "") {
    if (path) this.parts.push(`<path d="${path}" fill="none" stroke="${colour}" stroke-width="${short(width)}" ${more}/>`);
  }

  dots(places, colour, diameter) {
    this.fill(places.map((place) => circle(place, diameter / 2)).join(""), colour);
  }

  fill(path, colour) {
    if (path) this.parts.push(`<path d="${path}" fill="${colour}"/>`);
  }

  // [path, colour] each. The lightest go first, so that the darkest stay visible where they crowd.
  inColours(shapes, draw) {
    const groups = [...grouped(shapes, ([, colour]) => colour)].sort(([a], [b]) => lightness(b) - lightness(a));
    for (const [colour, own] of groups) draw(own.map(([path]) => path).join(""), colour);
  }

  // A line to point at. The smallest lie on top, so that each can be reached.
  hotspot(mark, path, width, size = 0) {
    this.hotspots.push([size, `<path data-mark="${mark}" d="${path}" stroke-width="${short(Math.max(width, 3))}"/>`]);
  }

  // Ticks under `this.y`. `x` places a position.
  axis({ first, last }, x, title = "Position (nt)") {
    const [left, right] = [x(first - 0.5), x(last + 0.5)];
    let path = through([left, this.y], [right, this.y]);
    for (const tick of positionTicks(first, last, right - left)) {
      path += through([x(tick), this.y], [x(tick), this.y + 2.5]);
      const half = textWidth(commas(tick)) / 2;
      this.text(Math.max(half, Math.min(x(tick), this.width - half)), this.y + 8, commas(tick), { anchor: "middle" });
    }
    this.stroke(path, palette.ink, 0.6);
    this.text(middle(left, right), this.y + 19, title, { anchor: "middle" });
    this.y += 28;
  }

  colourKey(scale, colourOf = (colour) => colour) {
    this.paragraph(scale.name);
    const step = KEY_WIDTH / SCALE_STEPS;
    scale.colours.forEach((colour, at) => this.fill(rectangle(MARGIN + at * step, this.y + 1, KEY_WIDTH - at * step, 6), colourOf(colour)));
    let frame = rectangle(MARGIN, this.y + 1, KEY_WIDTH, 6);
    for (const tick of scale.ticks) {
      const x = MARGIN + KEY_WIDTH * scale.share(tick);
      frame += through([x, this.y + 7], [x, this.y + 9]);
      this.text(x, this.y + 14, commas(tick), { size: 7, anchor: "middle" });
    }
    this.stroke(frame, palette.ink, 0.4);
    this.y += 21;
  }

  // [label, colour, symbol] each, where the symbol is "box", "line", "dashes" or "ring".
  key(entries) {
    let x = MARGIN;
    for (const [label, colour, symbol = "box"] of entries.filter(Boolean)) {
      if (x > MARGIN && x + 13 + textWidth(label) > this.width) [x, this.y] = [MARGIN, this.y + 11];
      const y = this.y + 5;
      if (symbol === "box") this.fill(rectangle(x + 2, y - 3, 6, 6), colour);
      else if (symbol === "ring") this.stroke(circle([x + 5, y], 2.5), colour, 0.8);
      else this.stroke(through([x, y], [x + 10, y]), colour, 1.2, symbol === "dashes" ? DASHED : "");
      this.text(x + 13, y, label);
      x += 20 + textWidth(label);
    }
    if (x > MARGIN) this.y += 12;
  }

  toString() {
    const height = short(this.y + 4);
    const hotspots = this.hotspots.sort(([a], [b]) => b - a).map(([, shape]) => shape);
    return `<svg xmlns="http://www.w3.org/2000/svg" width="${this.width}pt" height="${height}pt" viewBox="0 0 ${this.width} ${height}"
      font-family="Arial, Helvetica, 'Liberation Sans', sans-serif"><rect width="100%" height="100%" fill="white"/>
      ${this.parts.join("")}<g class="hotspots">${hotspots.join("")}</g></svg>`;
  }
}

function positionTicks(first, last, width) {
  const room = textWidth(commas(last)) + 22;
  const ticks = multiples(roundStep(((last - first + 1) * room) / width), first, last);
  return !ticks.length || (first === 1 && ticks[0] > 1) ? [first, ...ticks] : ticks;
}

// Places positions of `stretch` between two edges, and finds the position at a place.
function ruler({ first, length }, left, right) {
  const x = (position) => left + ((position - first + 0.5) * (right - left)) / length;
  x.pitch = (right - left) / length;
  x.positionAt = (place) => Math.max(first, Math.min(first + Math.floor((place - left) / x.pitch), first + length - 1));
  return x;
}

function titleOf(stretch, what) {
  return `${data.title}${stretch.length === data.sequence.length ? "" : `, bases ${spanText([stretch.first, stretch.last])}`}: ${what}`;
}

const baseName = (position) => `Base ${commas(position)} (${data.sequence[position - 1]})`;
