// The result's data, and the part of it that a range shows. Positions count from 1, ends included.
const data = JSON.parse(document.getElementById("data").textContent);
const { palette } = data;

// Long tables come as flat lists, with each row's positions counted from its first.
function unpack(flat, width, positions) {
  const rows = [];
  for (let at = 0; at < flat.length; at += width) {
    const row = flat.slice(at, at + width);
    for (let column = 1; column < positions; column++) row[column] += row[0];
    rows.push(row);
  }
  return rows;
}

const pairKey = (i, j) => i * (data.sequence.length + 1) + j;
const spanText = ([first, last]) => `${commas(first)}–${commas(last)}`;
const middle = (first, last) => (first + last) / 2;
const letterOf = (state) => String.fromCharCode(65 + state);
const stateColour = (state) => palette.states[state % palette.states.length];
const largest = (values, least = 0) => values.reduce((a, b) => Math.max(a, b), least);

const reads = unpack(data.reads, 6, 4).map(([a, b, c, d, count, group]) => ({
  arms: [a, b, c, d],
  count: count * data.readsPerStored,
  group,
}));
const probabilities = unpack(data.probabilities, 3, 2).map(([i, j, percent]) => [i, j, percent / 100]);
const probabilityOf = new Map(probabilities.map(([i, j, value]) => [pairKey(i, j), value]));
const helixOf = new Map();
for (const helix of data.helices) {
  helix.pairs = helix.stems.flatMap(([i, j, size]) => Array.from({ length: size }, (_, n) => [i + n, j - n]));
  for (const [i, j] of helix.pairs) helixOf.set(pairKey(i, j), helix);
}
for (const part of [data, ...data.domains]) {
  for (const state of part.states) state.pairs = unpack(state.pairs, 3, 2);
}
const itemOf = new Map([...data.helices, ...data.groups, ...data.partners].map((each) => [each.mark, each]));

// "about", where only a sample of a deep library is stored.
const readCount = (count) => `${data.readsPerStored > 1 && count ? "about " : ""}${commas(Math.round(count))}`;
const total = (some) => some.reduce((sum, read) => sum + read.count, 0);

class Stretch {
  constructor(first, last) {
    Object.assign(this, { first, last, length: last - first + 1, name: `${first}-${last}` });
    this.isWhole = first === data.span[0] && last === data.span[1];
    this.domains = data.domains.filter((domain) => this.touches(domain.span));
    this.states = this.statesHere();
    this.helices = data.helices.filter((each) => this.touches(each.arms));
    this.groups = data.groups.filter((each) => this.touches(each.arms));
    this.partners = data.partners.filter((each) => this.touches(each.arms));
    this.reads = reads.filter((each) => this.touches(each.arms));
  }

  has(position) {
    return this.first <= position && position <= this.last;
  }

  touches([a, b, c, d]) {
    return (a <= this.last && b >= this.first) || (c <= this.last && d >= this.first);
  }

  joins([a, b, c, d]) {
    return this.touches([a, b]) && this.touches([c, d]);
  }

  // Each state's pairs that have a base here, as [i, j, kind of bracket].
  statesHere() {
    const switching = data.switching.some((arms) => this.touches(arms));
    const count = switching ? data.states.length : largest(this.domains.map((each) => each.states.length));
    const varying = this.domains.filter((each) => each.states.length > 1);
    const home = this.domains.length === 1 ? this.domains[0] : null;
    return Array.from({ length: count }, (_, index) => {
      let { pairs } = data.states[index];
      if (home && !switching) {
        const own = home.states[index].pairs;
        const taken = new Set(own.flatMap(([i, j]) => [i, j]));
        const leaves = ([i, j]) => (i < home.span[0] || j > home.span[1]) && !taken.has(i) && !taken.has(j);
        pairs = [...own, ...pairs.filter(leaves)];
      }
      let label = `State ${letterOf(index)}`;
      if (switching) label = varying.length ? `${label} of the whole RNA` : data.states[index].label;
      else if (varying.length > 1) label += " of each domain";
      else if (varying.length || (home && this.length === home.span[1] - home.span[0] + 1)) {
        const domain = varying[0] ?? home;
        label = domain.states[index].label + (data.domains.length > 1 ? `, in domain ${domain.number}` : "");
      }
      pairs = pairs.filter(([i, j]) => this.has(i) || this.has(j));
      return { label, pairs, keys: new Set(pairs.map(([i, j]) => pairKey(i, j))) };
    });
  }

  inside(pairs) {
    return pairs.filter(([i, j]) => this.has(i) && this.has(j));
  }
}

function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (groups.has(key)) groups.get(key).push(item);
    else if (key !== undefined) groups.set(key, [item]);
  }
  return groups;
}

const byHelix = (pairs) => grouped(pairs, ([i, j]) => helixOf.get(pairKey(i, j)));
