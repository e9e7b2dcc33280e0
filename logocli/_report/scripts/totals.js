// Totals by brand. They are defined as in `logocli._exposure.totals`, and a test holds them to it.

// Timestamps and durations are each rounded to the millisecond.
const ROUNDING = 0.0025;
const FULL_SIZE = 0.1;

const sumOf = (items, valueOf) => items.reduce((sum, item) => sum + valueOf(item), 0);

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

/** Return the boxes' nearness to the centre, weighed by their areas: 1 in the middle, 0 in a corner. */
function centralityOf(boxes, photo) {
  let [sum, area] = [0, 0];
  for (const [x, y, width, height] of boxes) {
    const [across, down] = [(2 * x + width) / photo.width - 1, (2 * y + height) / photo.height - 1];
    sum += width * height * (1 - Math.sqrt((across ** 2 + down ** 2) / 2));
    area += width * height;
  }
  return Math.max(0, sum / (area || 1));
}

/** Return the totals of one brand's logos, which come in the order of their photos. */
function totalsOf(brand, logos) {
  const totals = { brand, logos, photos: 0, photoArea: 0, appearances: [] };
  let [pictures, shares, centralities] = [0, 0, 0];
  for (let start = 0, end = 0; start < logos.length; start = end) {
    const { photo } = logos[start];
    const boxes = [];
    while (logos[end]?.photo === photo) boxes.push(logos[end++].box);
    const turnedArea = sumOf(logos.slice(start, end), ({ box, fill }) => box[2] * box[3] * (fill ?? 1));
    const share = Math.min(coveredArea(boxes), turnedArea) / (photo.width * photo.height);
    const centrality = centralityOf(boxes, photo);
    pictures++;
    shares += share;
    centralities += centrality;
    if (photo.timestamp === null) {
      totals.photos++;
      totals.photoArea += share;
    } else {
      const prominence = (Math.min(1, Math.sqrt(share / FULL_SIZE)) * (1 + centrality)) / 2;
      addFrame(totals.appearances, logos.slice(start, end), prominence);
    }
  }
  totals.size = shares / (pictures || 1);
  totals.centrality = centralities / (pictures || 1);
  totals.seconds = Math.round(1000 * sumOf(totals.appearances, (run) => run.end - run.start)) / 1000;
  totals.weighted = sumOf(totals.appearances, (run) => ((run.end - run.start) * run.weightedSpans) / (run.spans || 1));
  return totals;
}

function addFrame(runs, logos, prominence) {
  const [{ photo }] = logos;
  const [start, end] = [Math.min(...logos.map((logo) => logo.span[0])), Math.max(...logos.map((logo) => logo.span[1]))];
  const run = { video: photo.name, shot: photo.shot, start, end, spans: end - start, weightedSpans: (end - start) * prominence };
  const joins = (last) => last?.video === run.video && last.shot === run.shot && run.start <= last.end + ROUNDING;
  while (joins(runs.at(-1))) {
    const last = runs.pop();
    [run.start, run.end] = [Math.min(run.start, last.start), Math.max(run.end, last.end)];
    run.spans += last.spans;
    run.weightedSpans += last.weightedSpans;
  }
  const last = runs.at(-1);
  if (last?.video === run.video) last.end = Math.max(last.start, Math.min(last.end, run.start));
  runs.push(run);
}

const isCounted = (logo) => !logo.wrong && logo.brand !== UNKNOWN;
const brandTotals = (logos) => [...groupBy(logos.filter(isCounted), (logo) => logo.brand)].map((pair) => totalsOf(...pair));
