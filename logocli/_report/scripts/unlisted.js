// Sponsors that nobody listed: unknown logos, ranked by the text that was read in them.

function unlistedCard(logos) {
  const read = logos.filter((logo) => logo.brand === UNKNOWN && logo.text && !logo.wrong);
  const ranked = [...groupBy(read, (logo) => brandKey(logo.text)).values()].map((own) => totalsOf(own[0].text, own));
  if (!ranked.length) return null;
  ranked.sort((one, other) => other.seconds - one.seconds || other.logos.length - one.logos.length);
  const measures = MEASURES.filter(({ title }) => ["Photos", "On screen", "Logos"].includes(title));
  const [shown, more] = paged("unlisted", ranked, 10, "texts");
  const rows = shown.map((totals) => {
    const best = bestOf(totals.logos);
    const onclick = () => openViewer([...new Set(totals.logos.map((logo) => logo.photo))], best.photo, best);
    const text = element("button.link", { onclick }, crop(best), element("bdi", {}, totals.brand));
    const cells = measures.map((measure) => figureCell(measure.title, measure.text(measure.of(totals))));
    const naming = element("button.on-screen", { onclick: () => rename(totals.logos) }, "Name all");
    return element("tr", {}, element("th", {}, text), cells, element("td", {}, naming));
  });
  const headers = ["Text", ...measures.map(({ title }) => title), ""].map((title) => element("th", {}, title));
  const table = element("table.ranking", { id: "unlisted" }, element("thead", {}, element("tr", {}, headers)), element("tbody", {}, rows));
  const remark = "Logos of no listed brand, by the text read in them. They count for nothing until they are named.";
  return card("Unknown logos, most seen first", remark, table, more);
}
