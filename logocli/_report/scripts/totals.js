// Totals by brand. They are defined as in `logocli._formats.exposure`, and a test holds them to it.

// Timestamps and durations are each rounded to the millisecond.
const ROUNDING = 0.0025;

/** Return the area that boxes cover, with overlaps counted once. */
function coveredArea(boxes) {
  if (boxes.length === 1) return boxes[0][2] * boxes[0][3];
  const rows = [...boxes].sort((one, other) => one[1] - other[1]);
  const edges = rows.flatMap(([x, , width]) => [x, x + width]).sort((one, other) => one - other);
  let area = 0;
  for (let step = 1; step < edges.length; step++) {
    let reach = -Infinity;
    for (const [x, y, width, height] of rows) {
      if (x > edges[step - 1] || x + width < edges[step] || y + height <= reach) continue;
      area += (edges[step] - edges[step - 1]) * (y + height - Math.max(y, reach));
      reach = y + height;
    }
  }
  return area;
}

/** Return the totals of one brand's logos, which come in the order of their photos. */
function totalsOf(brand, logos) {
  const totals = { brand, logos, photos: 0, frames: 0, seconds: 0, shareSum: 0, appearances: [] };
  for (let start = 0, end = 0; start < logos.length; start = end) {
    const { photo } = logos[start];
    const boxes = [];
    while (logos[end]?.photo === photo) boxes.push(logos[end++].box);
    totals.shareSum += coveredArea(boxes) / (photo.width * photo.height);
    if (photo.timestamp === null) totals.photos++;
    else addFrame(totals, photo);
  }
  totals.share = totals.shareSum / (totals.photos + totals.frames);
  for (const { start, end } of totals.appearances) totals.seconds += end - start;
  return totals;
}

function addFrame(totals, frame) {
  const last = totals.appearances.at(-1);
  if (last?.video !== frame.name || frame.timestamp > last.end + ROUNDING) {
    totals.appearances.push({ video: frame.name, start: frame.timestamp });
  }
  totals.appearances.at(-1).end = frame.timestamp + frame.duration;
  totals.frames++;
}

function brandTotals(logos) {
  const counting = logos.filter((logo) => !logo.wrong && logo.brand !== UNKNOWN);
  return [...groupBy(counting, (logo) => logo.brand)].map((pair) => totalsOf(...pair));
}
