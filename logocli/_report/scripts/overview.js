// The overview: headline figures, each brand's share, and the ranking.

const PRICED_SECONDS = 30;
const OF_VIDEO = [
  { title: "On screen", of: (totals) => totals.seconds, text: seconds },
  { title: "Share of seconds", of: (totals) => totals.secondsShare, text: percent, chart: "Each brand's part of all the named brands' seconds on screen." },
  { title: "Appearances", of: (totals) => totals.appearances.length, text: count },
  { title: "Weighted", of: (totals) => totals.weighted, text: seconds },
  data.price !== null && { title: "Media value", of: (totals) => Math.round((totals.weighted * data.price) / PRICED_SECONDS), text: count },
];
const OF_PHOTOS = [
  { title: "Photos", of: (totals) => totals.photos, text: count },
  { title: "Share in photos", of: (totals) => totals.photoShare, text: percent, chart: "Each brand's part of the area that all named logos cover in the photos." },
];
const MEASURES = [
  ...(data.isTimed ? OF_VIDEO : []),
  ...(hasStills ? OF_PHOTOS : []),
  { title: "Logos", of: (totals) => totals.logos.length, text: count },
  { title: "Size", of: (totals) => totals.size, text: percent },
  { title: "Centrality", of: (totals) => totals.centrality, text: percent },
].filter(Boolean);
const SHARES = MEASURES.filter((measure) => measure.chart);
let rankedBy = SHARES[0] ?? MEASURES[0];

/** `logos` are those that the searches let through. Shares are always taken of `all`. */
function overview(logos, all) {
  const seen = brandTotals(logos);
  const every = logos === all ? seen : brandTotals(all);
  const [time, area] = [sumOf(every, (own) => own.seconds), sumOf(every, (own) => own.photoArea)];
  const [found, isSought] = [new Set(seen.map((totals) => totals.brand)), brandSearch()];
  const unseen = [...new Set(data.listed.map(renamed))].filter((brand) => !found.has(brand) && brand !== UNKNOWN && isSought(brand));
  const ranked = [...seen, ...unseen.map((brand) => totalsOf(brand, []))];
  for (const own of ranked) Object.assign(own, { secondsShare: own.seconds / (time || 1), photoShare: own.photoArea / (area || 1) });
  ranked.sort((one, other) => rankedBy.of(other) - rankedBy.of(one) || other.weighted - one.weighted || other.photoShare - one.photoShare);
  const charts = seen.length ? SHARES.map((measure) => shareChart(measure, ranked)) : [nothingHere("named logos")];
  return [remarks(), headlines(seen), ...charts, ranked.length && ranking(ranked), unlistedCard(logos), ...(data.isTimed ? timelines(seen) : [])];
}

function remarks() {
  const corrected = photos.filter((photo) => isCorrected(photo) || photo.confirmed).length;
  const skipped = new Set(data.skipped.map(([name]) => name)).size;
  const said = [
    corrected && `These totals are corrected by the review of ${counted(corrected, "picture")}.`,
    renames.pairs.length && `The review has renamed ${counted(renames.pairs.length, "brand")}.`,
    (filter.brand || filter.file) && `Only logos that match ${searches().join(" and ")} are counted. Shares are of all logos.`,
    skipped && element("a", { href: "#skipped" }, `${counted(skipped, "file")} could not be searched, or not to the end.`),
  ].filter(Boolean);
  return said.length && element("p.remarks", { id: "remarks" }, said.flatMap((remark) => [remark, " "]));
}

function headlines(seen) {
  const logos = seen.flatMap((totals) => totals.logos);
  const stills = new Set(logos.map((logo) => logo.photo).filter((photo) => photo.timestamp === null)).size;
  const allStills = photos.filter((photo) => photo.timestamp === null).length;
  const anyBrand = totalsOf("", logos.filter((logo) => logo.photo.span).sort((one, other) => one.photo.number - other.photo.number));
  const headline = (figure, text) => element("div.card", {}, element("b", {}, figure), element("span.quiet", {}, text));
  return element("div.headlines", {},
    headline(count(seen.length), seen.length === 1 ? "brand seen" : "brands seen"),
    headline(count(logos.length), logos.length === 1 ? "logo" : "logos"),
    allStills && headline(count(stills), `of ${counted(allStills, "photo")} ${stills === 1 ? "shows" : "show"} a brand`),
    data.isTimed && headline(seconds(anyBrand.seconds), `of ${seconds(sumOf(photos, (photo) => photo.duration ?? 0))} show a brand`),
  );
}

function brandLabel(brand) {
  return element("span.brand", { style: colourOf(brand) }, element("i.swatch"), element("bdi", {}, brand));
}

function shareChart(measure, ranked) {
  const having = ranked.filter(measure.of);
  if (!having.length) return null;
  const largest = new Set([...having].sort((one, other) => measure.of(other) - measure.of(one)).slice(0, having.length > 9 ? 8 : 9));
  const slices = having.filter((totals) => largest.has(totals)).map((totals) => [totals.brand, measure.of(totals), colourOf(totals.brand)]);
  const rest = 1 - sumOf(slices, ([, share]) => share);
  const others = filter.brand || filter.file ? "All the rest" : `${count(having.length - largest.size)} others`;
  if (rest > 1e-9) slices.push([others, rest, { "--colour": "#c3c9d3" }]);
  return wholeCard(measure.title, measure.chart,
    element("div.stack", {}, slices.map(([title, share, style]) => element("i", { title, style: { ...style, flex: share } }))),
    element("p.legend", {}, slices.map(([title, share, style]) =>
      element("span", { style }, element("i.swatch"), element("bdi", {}, title), " ", element("b", {}, percent(share))))),
  );
}

function figureCell(title, ...content) {
  const cell = element("td", {}, ...content);
  cell.dataset.title = title;
  return cell;
}

const bestOf = (logos) => logos.reduce((one, other) => (other.score > one.score ? other : one));

function ranking(ranked) {
  const headers = MEASURES.map((measure, place) => {
    const onclick = () => {
      rankedBy = measure;
      render();
    };
    // A browser leaves buttons out of the heading that it repeats on each sheet.
    const button = element("button.link", { onclick, id: `rank-${place}` }, measure.title);
    return element("th", { ariaSort: measure === rankedBy ? "descending" : null }, isPrinting ? measure.title : button);
  });
  const greatest = MEASURES.map((measure) => Math.max(...ranked.map(measure.of)) || 1);
  const [shown, more] = paged("ranking", ranked, 20, "brands");
  const rows = shown.map((totals) => {
    const cells = MEASURES.map((measure, place) => {
      const bar = element("div.bar", {}, element("i", { style: { width: along(measure.of(totals), greatest[place]) } }));
      return figureCell(measure.title, measure.text(measure.of(totals)), bar);
    });
    const picture = totals.logos.length ? crop(bestOf(totals.logos)) : element("span.crop");
    const name = element("button.link", { onclick: () => showBrand(totals.brand) }, picture, element("bdi", {}, totals.brand));
    return element("tr", { style: colourOf(totals.brand) }, element("th", {}, name), cells);
  });
  const head = element("thead", {}, element("tr", {}, element("th", {}, "Brand"), headers));
  const table = element("table.ranking", { id: "ranking" }, head, element("tbody", {}, rows));
  return card("Brands", byId("measures").textContent, table, more);
}

const searches = () => [filter.brand && `the brand search “${filter.brand}”`, filter.file && `the file search “${filter.file}”`].filter(Boolean);

/** Return a card for an empty list, which names the filters that are set. */
function nothingHere(what, ...further) {
  const score = filter.score !== null && `a score of ${filter.score.toFixed(2)} and up`;
  const filters = [...searches(), score, ...further].filter(Boolean);
  return card(`No ${what}`, filters.length ? `Nothing matches ${filters.join(" and ")}.` : "A lower score may show some.");
}
