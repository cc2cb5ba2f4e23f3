// The whole RNA: helices between domains, the domains' states, read depth, and the range.
const LABELS_WIDTH = 46;
const DEPTH_HEIGHT = 42;

function depthOf(arms) {
  const depth = new Float64Array(data.sequence.length + 2);
  for (const [first, last, count] of arms) {
    depth[first] += count;
    depth[last + 1] -= count;
  }
  for (let base = 1; base < depth.length; base++) depth[base] += depth[base - 1];
  return depth;
}

const armsOf = ({ arms: [a, b, c, d], count }) => [[a, b, count], [Math.max(c, b + 1), Math.max(b, d), count]];
const depth = depthOf(reads.flatMap(armsOf));
const whole = new Stretch(...data.span);

function drawDomains(sheet, x) {
  const between = data.helices.filter((helix) => helix.isLongRange);
  const scale = probabilityScale("Probability of a helix between domains");
  const ends = between.map(({ pairs }) => pairs[pairs.length >> 1]);
  const band = new Arches(sheet, whole, x, ends, 90);
  const shapes = between.map((helix, at) => [band.path(...ends[at]), scale.colour(helix.probability)]);
  sheet.inColours(shapes, (path, colour) => sheet.stroke(path, colour, 0.8));
  for (const helix of between) band.markHelix(helix, helix.pairs);
  let numberedTo = 0;
  for (const { number, span, states } of data.domains) {
    const [left, right] = [x(span[0] - 0.5) + 0.3, x(span[1] + 0.5) - 0.3];
    let top = sheet.y;
    states.forEach(({ proportion }, state) => {
      sheet.fill(rectangle(left, top, right - left, 16 * proportion), states.length > 1 ? stateColour(state) : palette.faint);
      top += 16 * proportion;
    });
    sheet.hotspot(`domain-${number}`, through([left, sheet.y + 8], [right, sheet.y + 8]), 16);
    const half = textWidth(number, 6.5) / 2 + 1;
    if (middle(left, right) - half < numberedTo) continue;
    sheet.text(middle(left, right), sheet.y + 22, number, { size: 6.5, anchor: "middle" });
    numberedTo = middle(left, right) + half;
  }
  sheet.text(LABELS_WIDTH - 4, sheet.y + 8, "Domains", { anchor: "end" });
  sheet.y += 31;
  return between.length ? scale : null;
}

function drawDepth(sheet, x, layers) {
  const size = Math.ceil(whole.length / 600);
  const starts = Array.from({ length: Math.ceil(whole.length / size) }, (_, n) => whole.first + n * size);
  const means = (values) =>
    starts.map((start) => {
      const own = values.subarray(start, Math.min(start + size, whole.last + 1));
      return own.reduce((a, b) => a + b) / own.length;
    });
  const top = largest(means(depth), 1);
  const base = sheet.y + DEPTH_HEIGHT;
  for (const [values, colour] of layers) {
    const steps = means(values).map((value, at) => {
      const end = Math.min(starts[at] + size - 1, whole.last);
      return `V${short(base - (DEPTH_HEIGHT * value) / top)}H${short(x(end + 0.5))}`;
    });
    sheet.fill(`M${LABELS_WIDTH} ${base}${steps.join("")}V${base}z`, colour);
  }
  sheet.stroke(through([LABELS_WIDTH - 2.5, sheet.y], [LABELS_WIDTH, sheet.y], [LABELS_WIDTH, base]), palette.ink, 0.6);
  sheet.text(LABELS_WIDTH - 4, sheet.y, commas(Math.round(top)), { anchor: "end" });
  sheet.text(LABELS_WIDTH - 4, base, 0, { anchor: "end" });
  sheet.text(MARGIN + 2, base - DEPTH_HEIGHT / 2, "Read depth", { anchor: "middle", turned: true });
  sheet.y = base;
}

function drawOverview(stretch, width) {
  const several = data.domains.length > 1;
  const sheet = new Sheet(width, titleOf(whole, several ? "domains, and helices between them" : "read depth"));
  const x = ruler(whole, LABELS_WIDTH, width - MARGIN);
  sheet.y += 4;
  const top = sheet.y;
  const scale = several && drawDomains(sheet, x);
  const farArms = stretch.reads.flatMap(armsOf).filter((arm) => !stretch.touches(arm.slice(0, 2)));
  drawDepth(sheet, x, [[depth, palette.shared], [depthOf(farArms), palette.accent]]);
  if (!stretch.isWhole) {
    const frame = rectangle(x(stretch.first - 0.5), top, x.pitch * stretch.length, sheet.y - top);
    sheet.stroke(frame, palette.ink, 0.8);
  }
  sheet.axis(whole, x);
  if (scale) sheet.colourKey(scale);
  const most = largest(data.domains.map((domain) => domain.states.length));
  sheet.key([
    several && ["One state", palette.faint],
    ...Array.from({ length: several && most > 1 ? most : 0 }, (_, at) => [`State ${letterOf(at)}`, stateColour(at)]),
    farArms.length && [`Other arms of the reads in ${spanText([stretch.first, stretch.last])}`, palette.accent],
  ]);
  const describe = (at) => {
    const base = x.positionAt(at);
    return [baseName(base), `Reads over it: ${readCount(Math.max(depth[base], 0))}`];
  };
  return Object.assign(sheet, { ruler: x, describe });
}
