// Each state as a 2D drawing.
const LONGEST_DRAWN = 3000;
const LARGEST_PITCH = 11; // points from base to base
const LETTERED_PITCH = 4.5;
const NUMBER_SIZE = 6.5;
const BORDER = 26;
const OUTLINE = "#7d8690";
const DIRECTIONS = Array.from({ length: 16 }, (_, n) => [Math.cos((n * Math.PI) / 8), Math.sin((n * Math.PI) / 8)]);

// The pairs that shape a drawing. The others are drawn across it, as pseudoknots.
function nestedOf(pairs) {
  const [nested, open] = [[], []];
  for (const pair of pairs.filter(([, , bracket]) => !bracket).sort(([a], [b]) => a - b)) {
    while (open.at(-1) < pair[0]) open.pop();
    if (open.at(-1) <= pair[1]) continue;
    open.push(pair[1]);
    nested.push(pair);
  }
  return nested;
}

// Turned so that it fills the room best; a small drawing stays upright.
function fitted(points, width, height) {
  const turns = [0, 1, -1, 2, -2, 3, -3, 4].map((eighths) => {
    const [sin, cos] = [Math.sin((eighths * Math.PI) / 8), Math.cos((eighths * Math.PI) / 8)];
    const places = points.map(({ x, y }) => [x * cos - y * sin, -x * sin - y * cos]);
    const [[left, wide], [top, tall]] = [0, 1].map((axis) => {
      const values = places.map((place) => place[axis]);
      return [Math.min(...values), Math.max(...values) - Math.min(...values)];
    });
    return { places, left, wide, top, tall, pitch: Math.min(width / wide, height / tall, LARGEST_PITCH) };
  });
  return turns.reduce((best, each) => (each.pitch > 1.05 * best.pitch ? each : best));
}

// Every label is drawn. Where the bases crowd, its leader grows until it finds room.
function numberBases(sheet, stretch, placeOf, taken, pitch, [top, bottom]) {
  const step = stretch.length <= 130 ? 10 : pitch >= LETTERED_PITCH ? 20 : roundStep(Math.max(50, 90 / pitch));
  const labels = new Map(multiples(step, stretch.first, stretch.last).map((base) => [base, commas(base)]));
  const ends = new Map([[stretch.last, `3′ (${commas(stretch.last)})`], [stretch.first, `5′ (${commas(stretch.first)})`]]);
  let leaders = "";
  for (const [base, words] of [...ends, ...[...labels].filter(([each]) => !ends.has(each))]) {
    const [x, y] = placeOf(base);
    const [wide, tall] = [textWidth(words, NUMBER_SIZE) / 2 + 1, 0.5 * NUMBER_SIZE];
    let best = { cost: Infinity };
    for (let reach = pitch / 2 + 3; reach < 90 && reach < best.cost; reach += 4) {
      for (const [dx, dy] of DIRECTIONS) {
        const distance = reach + 1 / Math.max(Math.abs(dx) / wide, Math.abs(dy) / tall);
        const centre = [x + dx * distance, y + dy * distance];
        const isOff = centre[0] < wide || centre[0] > sheet.width - wide || centre[1] < top + tall || centre[1] > bottom - tall;
        const isCovering = taken.some(...centre, (each) => Math.abs(each.x - centre[0]) < wide + each.wide && Math.abs(each.y - centre[1]) < tall + each.tall);
        const [midX, midY] = [x + dx * (pitch / 2 + 3), y + dy * (pitch / 2 + 3)];
        const isCrossing = taken.some(midX, midY, (each) => Math.hypot(each.x - midX, each.y - midY) < pitch / 2 + 1.5);
        const cost = reach + 1000 * isOff + 500 * isCovering + 10 * isCrossing;
        if (cost < best.cost) best = { cost, centre, tip: [x + dx * reach, y + dy * reach] };
      }
    }
    const look = ends.has(base) ? { bold: true } : { colour: palette.softInk };
    sheet.text(...best.centre, words, { size: NUMBER_SIZE, anchor: "middle", kind: "position", ...look });
    taken.add({ x: best.centre[0], y: best.centre[1], wide, tall });
    leaders += through([x, y], best.tip);
  }
  sheet.stroke(leaders, palette.softInk, 0.35);
}

function drawState(sheet, stretch, state, colouring, pale) {
  const { label, pairs } = stretch.states[state];
  const inside = stretch.inside(pairs);
  const nested = new Set(nestedOf(inside));
  const knots = inside.filter((pair) => !nested.has(pair));
  const room = [sheet.width - 2 * BORDER, stretch.states.length > 1 ? 300 : 430];
  const { places, left, wide, top, tall, pitch } = fitted(layOut(stretch.first, stretch.last, [...nested]), ...room);
  sheet.stateHeading(state, label);
  const band = [sheet.y, sheet.y + tall * pitch + 2 * BORDER];
  const onSheet = places.map(([x, y]) => [sheet.width / 2 + (x - left - wide / 2) * pitch, sheet.y + BORDER + (y - top) * pitch]);
  const placeOf = (base) => onSheet[base - stretch.first];
  const bases = onSheet.map(([x, y], at) => ({ x, y, base: stretch.first + at, pitch }));
  const pairOf = new Map(pairs.flatMap((pair) => [[pair[0], pair], [pair[1], pair]]));
  for (const each of bases) each.partner = pairOf.get(each.base)?.slice(0, 2).find((end) => end !== each.base);
  const leaving = bases.filter(({ partner }) => partner && !stretch.has(partner));

  const taken = new Grid(48);
  for (const { x, y } of bases) taken.add({ x, y, wide: pitch / 2, tall: pitch / 2 });
  bases.slice(1).forEach((next, at) => {
    if (Math.hypot(next.x - bases[at].x, next.y - bases[at].y) < Math.max(2 * pitch, 5)) return;
    for (const point of pointsBetween(bases[at], next)) taken.add({ ...point, wide: 0.5, tall: 0.5 });
  });
  numberBases(sheet, stretch, placeOf, taken, pitch, band);

  const line = Math.min(0.12 * pitch + 0.1, 0.9);
  const rungs = (some) => some.map(([i, j]) => through(placeOf(i), placeOf(j))).join("");
  sheet.stroke(through(...onSheet), OUTLINE, line);
  sheet.stroke(rungs([...nested]), palette.ink, line);
  sheet.stroke(rungs(knots), palette.accent, line, DASHED);
  sheet.dots(onSheet, OUTLINE, pitch);
  sheet.dots(leaving.map(({ x, y }) => [x, y]), palette.ink, 1.25 * pitch);
  const colourOf = (base) => {
    const pair = pairOf.get(base);
    return colouring.ofBase?.(base) ?? (pair ? colouring.ofPair(pair[0], pair[1], state) : (colouring.ofUnpaired?.(base) ?? WHITE));
  };
  const shapes = bases.map(({ base }) => [circle(placeOf(base), 0.44 * pitch), colourOf(base)]);
  sheet.inColours(shapes, (path, colour) => sheet.fill(path, pale(colour)));
  if (pitch * sheet.zoom >= LETTERED_PITCH) {
    for (const { x, y, base } of bases) sheet.text(x, y, data.sequence[base - 1], { size: 0.8 * pitch, anchor: "middle", kind: "letter" });
  }
  for (const [helix, own] of byHelix(pairs)) {
    const strands = [0, 1].map((side) => own.map((pair) => pair[side]).filter((base) => stretch.has(base)).map(placeOf));
    const path = strands.filter((each) => each.length).map((each) => through(...each, [each[0][0] + 0.3, each[0][1]])).join("");
    sheet.hotspot(helix.mark, path, 1.6 * pitch);
  }
  const landmarks = bases.filter((_, at) => at % 10 === 0).map(({ x, y }) => `<circle class="landmark" cx="${short(x)}" cy="${short(y)}" r=".1"/>`);
  sheet.hotspots.push([Infinity, landmarks.join("")]);
  sheet.y = band[1];
  return { bases, hasKnots: knots.length > 0, hasLeaving: leaving.length > 0 };
}

function drawStructure(stretch, width, colourBy, zoom) {
  if (stretch.length > LONGEST_DRAWN) return `A drawing holds ${commas(LONGEST_DRAWN)} bases. Choose a shorter range, or a domain.`;
  const colouring = COLOURINGS[colourBy](stretch, true);
  const sheet = new Sheet(width, titleOf(stretch, `secondary structure, coloured by ${colouring.words}`));
  sheet.zoom = zoom;
  // Letters must be read on top of these colours.
  const pale = (colour) => mix(colour, WHITE, 0.3);
  const drawn = stretch.states.map((_, state) => drawState(sheet, stretch, state, colouring, pale));
  const entries = [
    drawn.some((each) => each.hasKnots) && ["Pseudoknot", palette.accent, "dashes"],
    drawn.some((each) => each.hasLeaving) && ["Pairs outside this range", palette.ink, "ring"],
  ];
  drawKey(sheet, colouring, entries, pale);
  const bases = drawn.flatMap((each) => each.bases);
  const describe = (x, y) => {
    const distance = (each) => Math.hypot(each.x - x, each.y - y);
    const near = bases.reduce((best, each) => (distance(each) < distance(best) ? each : best));
    if (distance(near) > Math.max(near.pitch, 3)) return [];
    return [`${baseName(near.base)}, ${near.partner ? `paired with ${commas(near.partner)}` : "unpaired"}`];
  };
  return Object.assign(sheet, { describe });
}
