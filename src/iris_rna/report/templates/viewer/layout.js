// Where the bases of a 2D drawing go. Lengths are in steps of the backbone.
//
// Helices are straight and loops are circles. A branch is laid out once, upright, and then moved
// as a whole. Where two branches of a loop collide, the backbone between them is stretched.
const PAIR_WIDTH = 1.5;
const CLEARANCE = 1.4;
const CLEARANCE_ALONG_CHAIN = 0.85;
const STRAIGHT_ENOUGH = 0.2; // radians
const MOST_TRIES = 60;
const PATIENCE = 14; // tries, after which a branch is also pulled out of its loop

// Finds what is near a place without looking at everything. A point is {x, y, ...}.
class Grid {
  constructor(size) {
    this.size = size;
    this.cells = new Map();
  }

  cell(x, y) {
    return Math.floor(x / this.size) * 32768 + Math.floor(y / this.size);
  }

  add(point) {
    const key = this.cell(point.x, point.y);
    if (this.cells.has(key)) this.cells.get(key).push(point);
    else this.cells.set(key, [point]);
  }

  // Whether `test` holds for some point within a cell's size of the place, or a little more.
  some(x, y, test) {
    const key = this.cell(x, y);
    for (let column = key - 32768; column <= key + 32768; column += 32768) {
      for (let cell = column - 1; cell <= column + 1; cell++) if (this.cells.get(cell)?.some(test)) return true;
    }
    return false;
  }
}

// Stand-ins along a long line, so that nothing is laid across it.
function pointsBetween(a, b) {
  const count = Math.ceil(Math.hypot(b.x - a.x, b.y - a.y) / 1.5);
  return Array.from({ length: Math.max(count - 1, 0) }, (_, n) => {
    const share = (n + 1) / count;
    return { x: a.x + (b.x - a.x) * share, y: a.y + (b.y - a.y) * share, base: a.base, isLine: true };
  });
}

function radiusFor(arcs, chords) {
  const length = arcs.reduce((a, b) => a + b);
  let [low, high] = [PAIR_WIDTH / 2, length + 2 * chords];
  for (let step = 0; step < 30; step++) {
    const radius = (low + high) / 2;
    if (length / radius + chords * 2 * Math.asin(PAIR_WIDTH / 2 / radius) > 2 * Math.PI) low = radius;
    else high = radius;
  }
  return high;
}

// A loop above its closing pair, which lies across the origin. `runs` has the unpaired bases
// before each branch and after the last, and `arcs` the length of each run.
function placeLoop(ends, runs, branches, arcs, stalks) {
  const radius = radiusFor(arcs, branches.length + 1);
  const half = Math.asin(PAIR_WIDTH / 2 / radius);
  const centre = radius * Math.cos(half);
  const at = (angle, distance) => ({ x: -distance * Math.sin(angle), y: centre - distance * Math.cos(angle) });
  const points = [];
  const angles = [];
  let [angle, previous] = [half, ends[0]];
  const link = (next, owner) => {
    if (!previous.isOpen && !next.isOpen) points.push(...pointsBetween(previous, next).map((each) => ({ ...each, owner })));
  };
  runs.forEach((run, index) => {
    const step = arcs[index] / radius / (run.length + 1);
    let owner = index && stalks[index - 1] ? index - 1 : -1;
    for (const base of run) {
      const point = { ...at((angle += step), radius), base, owner: -1 };
      link(point, owner);
      points.push((previous = point));
      owner = -1;
    }
    if (index === branches.length) return link(ends[1], owner);
    angle += step + half;
    angles.push(angle);
    const origin = at(angle, centre + stalks[index]);
    const [sin, cos] = [Math.sin(angle), Math.cos(angle)];
    const moved = branches[index].map(({ x, y, base, isLine }) => (
      { x: origin.x - x * cos - y * sin, y: origin.y + x * sin - y * cos, base, isLine, owner: index }
    ));
    link(moved[0], stalks[index] ? index : owner);
    for (const point of moved) points.push(point);
    previous = moved[1];
    angle += half;
  });
  return { points, angles, radius };
}

// The owners that touch each other: a branch's index, -1 for the loop, or -2 for its own helix.
function collisions(points) {
  const grid = new Grid(CLEARANCE);
  const found = new Map();
  for (const point of points) {
    grid.some(point.x, point.y, (other) => {
      if (other.owner === point.owner || Math.max(other.owner, point.owner) < 0) return false;
      const isLine = point.isLine || other.isLine;
      const isNext = Math.abs(other.base - point.base) <= 3;
      const least = !isNext ? CLEARANCE : isLine ? 0 : CLEARANCE_ALONG_CHAIN;
      if (Math.hypot(other.x - point.x, other.y - point.y) >= least) return false;
      const owners = [other.owner, point.owner].sort((a, b) => a - b);
      found.set(`${owners}`, owners);
    });
    grid.add(point);
  }
  return [...found.values()];
}

// A branch that reaches back into the wedge behind the closing helix would bar the way to it. A lone
// branch is also straightened if it reaches back at all, so that long helices do not curl up.
function reachingBack(points, angles) {
  const isBent = angles.length === 1 && Math.abs(angles[0] - Math.PI) > STRAIGHT_ENOUGH;
  const behind = points.filter(({ x, y, owner }) => owner >= 0 && y < 0 && (isBent ? y < -3 : Math.abs(x) < 2.2 - 3 * y));
  const turnable = [...new Set(behind.map(({ owner }) => owner))];
  return turnable.filter((owner) => Math.abs(angles[owner] - Math.PI) > STRAIGHT_ENOUGH).map((owner) => [-2, owner]);
}

// The points of all between two bases. `below` are those of the closing helix, its last pair first.
function layOutLoop(partner, below) {
  const [runs, branches] = [[[]], []];
  for (let base = below[0].base + 1; base < below[1].base; base++) {
    if (partner.get(base) > base) {
      branches.push(layOutBranch(partner, base));
      runs.push([]);
      base = partner.get(base);
    } else runs.at(-1).push(base);
  }
  const arcs = runs.map((run) => 1.05 * (run.length + 1));
  const stalks = branches.map(() => 0);
  for (let tries = 0; ; tries++) {
    const { points, angles, radius } = placeLoop(below, runs, branches, arcs, stalks);
    if (!branches.length || tries === MOST_TRIES) return points;
    const found = collisions([...below, ...points]);
    if (!below[0].isOpen && tries < PATIENCE) found.push(...reachingBack(points, angles));
    if (!found.length) return points;
    const [stretched, pulled] = [new Set(), new Set()];
    for (const [a, b] of found) {
      if (a === -1 || tries >= PATIENCE) pulled.add(a >= 0 && branches[a].length < branches[b].length ? a : b);
      if (a === -1) continue;
      // The runs between the two, the shorter way round.
      const [from, isDirect] = [Math.max(a, -1), angles[b] - (angles[a] ?? 0) < Math.PI];
      runs.forEach((_, run) => (from < run && run <= b) === isDirect && stretched.add(run));
    }
    for (const run of stretched) arcs[run] += 0.4 + Math.min(0.08 * radius, 4) + 0.03 * runs[run].length;
    for (const branch of pulled) stalks[branch] += 1 + Math.min(0.25 * stalks[branch], 3);
  }
}

// The helix that starts at `first` and all that it closes. Its first two points are its first pair.
function layOutBranch(partner, first) {
  const last = partner.get(first);
  let size = 1;
  while (partner.get(first + size) === last - size && first + size < last - size) size++;
  const rung = (step, y) => [
    { x: -PAIR_WIDTH / 2, y, base: first + step, owner: -2 },
    { x: PAIR_WIDTH / 2, y, base: last - step, owner: -2 },
  ];
  // Two more rungs keep the loop's branches off the place where this helix joins its own loop.
  const below = Array.from({ length: size + 2 }, (_, n) => rung(size - 1 - n, -n)).flat();
  for (const point of below.slice(2 * size)) point.isLine = true;
  const loop = layOutLoop(partner, below);
  for (const point of loop) point.y += size - 1;
  return [...Array.from({ length: size }, (_, n) => rung(n, n)).flat(), ...loop];
}

// A point for each base from `first` to `last`. `pairs` must be nested.
function layOut(first, last, pairs) {
  const partner = new Map(pairs.map(([i, j]) => [i, j]));
  const ends = [first - 1, last + 1].map((base, side) => ({ x: (side - 0.5) * PAIR_WIDTH, y: 0, base, owner: -2, isOpen: true }));
  const points = layOutLoop(partner, ends).filter((point) => !point.isLine);
  return points.sort((a, b) => a.base - b.base);
}
