// The duplex groups and partners of a range, over a few reads of the largest groups.
const MOST_BANDS = 8;
const READS_PER_BAND = 12;
const BAND_HEIGHT = 22;
const GROUP_KINDS = [
  ["Group that a state pairs", palette.softInk],
  ["That no state pairs", palette.accent],
  ["Not significant", palette.shared],
];

const centres = ([a, b, c, d]) => [middle(a, b), middle(c, d)];

function drawGroups(sheet, stretch, x) {
  // An arm that reaches into the range is drawn there, even if its middle lies outside.
  const endsOf = ({ arms }) =>
    [arms.slice(0, 2), arms.slice(2)].map((arm) =>
      stretch.touches(arm) ? Math.max(stretch.first, Math.min(middle(...arm), stretch.last)) : middle(...arm),
    ).sort((a, b) => a - b);
  const groups = stretch.groups.toSorted((a, b) => b.reads - a.reads);
  const band = new Arches(sheet, stretch, x, groups.map(endsOf), 70);
  const kindOf = (group) => (!group.isSignificant ? 2 : group.isUnexplained ? 1 : 0);
  for (const group of groups.toReversed().sort((a, b) => a.isSignificant - b.isSignificant)) {
    const [i, j] = endsOf(group);
    const width = Math.max(3 * Math.sqrt(group.reads / Math.max(groups[0].reads, 1)), 0.3);
    sheet.stroke(band.path(i, j), GROUP_KINDS[kindOf(group)][1], width);
    sheet.hotspot(group.mark, band.path(i, j), width + 2, j - i);
  }
  for (const group of groups) band.labelFarEnd(...endsOf(group));
  band.drawLine();
  return GROUP_KINDS.filter((_, kind) => groups.some((group) => kindOf(group) === kind)).map((each) => [...each, "line"]);
}

// [name, mark, reads] for the largest groups, the picked one, and the rest.
function bandsOf(stretch) {
  const ofGroup = grouped(stretch.reads, (read) => `group-${read.group}`);
  const groups = stretch.groups.filter((group) => ofGroup.has(group.mark)).sort((a, b) => b.reads - a.reads);
  const shown = groups.slice(0, MOST_BANDS).sort((a, b) => a.arms[0] - b.arms[0]);
  shown.push(...groups.slice(MOST_BANDS).filter((group) => group.mark === address.get("mark")));
  const bands = shown.map((group) => [group.number, group.mark, ofGroup.get(group.mark)]);
  const numbers = new Set(shown.map((group) => group.number));
  const rest = stretch.reads.filter((read) => !numbers.has(read.group));
  return rest.length ? [...bands, ["Other", null, rest]] : bands;
}

function evenSample(some) {
  const sum = total(some);
  const size = Math.min(READS_PER_BAND, Math.round(sum / data.readsPerStored));
  const sample = [];
  let seen = 0;
  for (const read of some) {
    seen += read.count;
    while (((sample.length + 0.5) * sum) / size < seen) sample.push(read);
  }
  return sample;
}

function drawReads(stretch, width) {
  if (!stretch.reads.length && !stretch.groups.length && !stretch.partners.length) return "No read has an arm in this range.";
  const sheet = new Sheet(width, titleOf(stretch, "duplex groups and reads"));
  const x = ruler(stretch, 74, width - MARGIN);
  const level = (first, last, y) => {
    const [from, to] = [Math.max(first, stretch.first), Math.min(last, stretch.last)];
    return from <= to ? through([x(from - 0.5), y], [x(to + 0.5), y]) : "";
  };
  const entries = stretch.groups.length ? drawGroups(sheet, stretch, x) : [];
  if (stretch.partners.length) {
    sheet.text(MARGIN, sheet.y + 3, "Other RNAs");
    for (const { mark, arms } of stretch.partners) {
      const path = level(arms[0], arms[1], sheet.y + 3) + (arms[2] ? level(arms[2], arms[3], sheet.y + 3) : "");
      sheet.stroke(path, palette.ink, 4, 'stroke-opacity="0.45"');
      sheet.hotspot(mark, path, 7, arms[1] - arms[0]);
    }
    sheet.y += 11;
  }
  sheet.text(MARGIN, sheet.y + 3, "Group", { bold: true });
  sheet.text(68, sheet.y + 3, "Reads", { bold: true, anchor: "end" });
  sheet.y += 8;
  for (const [name, mark, own] of bandsOf(stretch)) {
    const centre = sheet.y + BAND_HEIGHT / 2;
    const sample = evenSample(own);
    const rows = sample.map(({ arms }, at) => [arms, centre + 1.5 * (at - (sample.length - 1) / 2)]);
    sheet.stroke(rows.map(([[, b, c], y]) => level(b + 1, c - 1, y)).join(""), palette.faint, 0.4);
    const colour = !itemOf.get(mark)?.isSignificant ? palette.shared : itemOf.get(mark).isUnexplained ? palette.accent : palette.softInk;
    sheet.stroke(rows.map(([[a, b, c, d], y]) => level(a, b, y) + level(c, d, y)).join(""), colour, 1.05);
    sheet.text(MARGIN, centre, name);
    const count = mark ? commas(itemOf.get(mark).reads) : readCount(total(own)).replace("about ", "~");
    sheet.text(68, centre, count, { anchor: "end" });
    if (mark) sheet.hotspot(mark, level(stretch.first, stretch.last, centre), BAND_HEIGHT - 2);
    sheet.y += BAND_HEIGHT;
  }
  sheet.axis(stretch, x);
  sheet.key(entries);
  sheet.paragraph("A read is its two arms, in the colour of its group, and a faint gap.", { colour: palette.softInk });
  return Object.assign(sheet, { ruler: x, describe: (at) => [baseName(x.positionAt(at))] });
}
