// What the pairs and bases of a state are coloured by.
const WHITE = "#ffffff";
const probabilityScale = (name, ramp = palette.probability) => new Scale(name, ramp, 1, [0, 0.5, 1]);

const COLOURINGS = {
  state(stretch) {
    const { states } = stretch;
    const isShared = (i, j) => states.length > 1 && states.every(({ keys }) => keys.has(pairKey(i, j)));
    const own = states.map((_, at) => [`${states.length > 2 ? "Others of" : "Only in"} ${letterOf(at)}`, stateColour(at)]);
    return {
      words: "state",
      ofPair: (i, j, state) => (isShared(i, j) ? palette.shared : stateColour(state)),
      entries: states.length > 1 ? [["Pair in every state", palette.shared], ...own] : [["Pair of A", stateColour(0)]],
    };
  },

  probability(_, forBases) {
    const scale = probabilityScale(forBases ? "Probability of the pair drawn, or of being unpaired" : "Probability of the pair");
    return {
      words: "probability",
      scale,
      ofPair: (i, j) => scale.colour(probabilityOf.get(pairKey(i, j)) ?? 0),
      ofUnpaired: (base) => scale.colour(1 - data.paired[base - 1] / 100),
    };
  },

  reads(stretch, forBases) {
    const most = largest(stretch.helices.map((helix) => helix.reads));
    const name = `Reads behind the helix${forBases ? " (white: in no helix)" : ""}`;
    const scale = Scale.ofCounts(name, palette.support, most);
    const ofPair = (i, j) => {
      const helix = helixOf.get(pairKey(i, j));
      return helix ? scale.colour(helix.reads) : forBases ? WHITE : palette.ink;
    };
    return { words: "reads", scale, ofPair, entries: forBases ? [] : [["Lone pair, not counted", palette.ink]] };
  },

  reactivity(_, forBases) {
    const { name, values, top } = data.reactivity;
    const remark = forBases ? " (white: no data)" : ", the higher of a pair's two bases";
    const scale = new Scale(name + remark, palette.reactivity, top, [0, top / 2, top]);
    const ofBase = (base) => (values[base - 1] === null ? WHITE : scale.colour(values[base - 1]));
    const ofPair = (i, j) => {
      const known = [values[i - 1], values[j - 1]].filter((each) => each !== null);
      return known.length ? scale.colour(Math.max(...known)) : palette.softInk;
    };
    return { words: name.replace(/^R/, "r"), scale, ofPair, ofBase, entries: forBases ? [] : [["No data", palette.softInk]] };
  },
};

function drawKey(sheet, colouring, more, colourOf = (colour) => colour) {
  if (colouring.scale) sheet.colourKey(colouring.scale, colourOf);
  sheet.key([...(colouring.entries ?? []).map(([label, colour]) => [label, colourOf(colour)]), ...more]);
}
