// The overview: headline figures, each brand's share, and the ranking.

const MEASURES = [
  hasStills && { title: "Photos", of: (totals) => totals.photos, text: count },
  videos.size && { title: "On screen", of: (totals) => totals.seconds, text: seconds },
  videos.size && { title: "Appearances", of: (totals) => totals.appearances.length, text: count },
  { title: "Logos", of: (totals) => totals.logos.length, text: count },
  { title: "Share of picture", of: (totals) => totals.share, text: percent },
].filter(Boolean);
let rankedBy = MEASURES[0];

function overview(logos) {
  const ranked = brandTotals(logos);
  ranked.sort((one, other) => rankedBy.of(other) - rankedBy.of(one) || other.shareSum - one.shareSum);
  if (!ranked.length) return [headlines(ranked), nothingHere("named logos"), unlistedCard(logos)];
  return [headlines(ranked), shareChart(ranked), ranking(ranked), unlistedCard(logos), ...timelines(ranked)];
}

function headlines(ranked) {
  const logos = ranked.flatMap((totals) => totals.logos);
  const showing = new Set(logos.map((logo) => logo.photo));
  const [stills, time] = [{ part: 0, all: 0 }, { part: 0, all: 0 }];
  // A search for files narrows the whole too; one for a brand is about every file.
  const byBrand = ranked.some(({ brand }) => isSought(brand));
  const byName = byBrand ? [] : photos.filter((photo) => isSought(photo.name));
  for (const photo of byName.length ? byName : photos) {
    const [sum, weight] = photo.timestamp === null ? [stills, 1] : [time, photo.duration];
    sum.all += weight;
    if (showing.has(photo)) sum.part += weight;
  }
  const headline = (figure, text) => element("div.card", {}, element("b", {}, figure), element("span.quiet", {}, text));
  return element("div.headlines", {},
    headline(count(ranked.length), ranked.length === 1 ? "brand seen" : "brands seen"),
    headline(count(logos.length), logos.length === 1 ? "logo" : "logos"),
    stills.all && headline(count(stills.part), `of ${counted(stills.all, "photo")} ${stills.part === 1 ? "shows" : "show"} a brand`),
    time.all && headline(seconds(time.part), `of ${seconds(time.all)} show a brand`),
  );
}

function brandLabel(brand) {
  return element("span.brand", { style: colourOf(brand) }, element("i.swatch"), element("bdi", {}, brand));
}

function shareChart(ranked) {
  const sumOf = (some) => some.reduce((sum, totals) => sum + totals.shareSum, 0);
  const ordered = [...ranked].sort((one, other) => other.shareSum - one.shareSum);
  const rest = ordered.splice(ordered.length > 9 ? 8 : 9);
  const slices = ordered.map((totals) => [totals.brand, totals.shareSum, colourOf(totals.brand)]);
  if (rest.length) slices.push([`${count(rest.length)} others`, sumOf(rest), { "--colour": "#c3c9d3" }]);
  const whole = sumOf(ranked);
  return card("Share of exposure", "Each brand's part of all the picture area that named logos take up.",
    element("div.stack", {}, slices.map(([title, sum, style]) => element("i", { title, style: { ...style, flex: sum / whole } }))),
    element("p.legend", {}, slices.map(([title, sum, style]) =>
      element("span", { style }, element("i.swatch"), element("bdi", {}, title), " ", element("b", {}, percent(sum / whole))))),
  );
}

function ranking(ranked) {
  const headers = MEASURES.map((measure, place) => {
    const onclick = () => {
      rankedBy = measure;
      render();
    };
    const button = element("button.link", { onclick, id: `rank-${place}` }, measure.title);
    return element("th", { ariaSort: measure === rankedBy ? "descending" : null }, button);
  });
  const greatest = MEASURES.map((measure) => Math.max(...ranked.map(measure.of)) || 1);
  const [shown, more] = paged("ranking", ranked, 20, "brands");
  const rows = shown.map((totals) => {
    const best = totals.logos.reduce((one, other) => (other.score > one.score ? other : one));
    const onclick = () => showBrand(totals.brand);
    const cells = MEASURES.map((measure, place) => {
      const bar = element("div.bar", {}, element("i", { style: { width: along(measure.of(totals), greatest[place]) } }));
      return element("td", {}, element("div.measure", {}, element("span", {}, measure.text(measure.of(totals))), bar));
    });
    const name = element("button.link", { onclick }, crop(best), element("bdi", {}, totals.brand));
    return element("tr", { style: colourOf(totals.brand) }, element("th", {}, name), cells);
  });
  const head = element("thead", {}, element("tr", {}, element("th", {}, "Brand"), headers));
  const table = element("table.ranking", { id: "ranking" }, head, element("tbody", {}, rows));
  const remark = "Share of picture is the mean area that a brand covers where it appears. Click a heading to rank by it.";
  return card("Brands", remark, element("div.scroll", {}, table), more);
}

function nothingHere(what) {
  const advice = filter.search ? "Nothing matches the search." : "A lower score may show some.";
  return card(`No ${what}`, advice);
}
