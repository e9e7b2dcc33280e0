// When each brand is on screen, video by video.

const TICK_STEPS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600];

function timelines(ranked) {
  const logos = ranked.flatMap((totals) => totals.logos.filter((logo) => logo.photo.span));
  const isListed = (name) => byVideo.has(name) || (!filter.brand && isSoughtFile(name));
  const byVideo = groupBy(logos, (logo) => logo.photo.name);
  const [shown, more] = paged("videos", [...videos.keys()].filter(isListed), 4, "videos");
  return [...shown.map((name) => timeline(name, brandTotals(byVideo.get(name) ?? []))), more];
}

function timeline(name, brands) {
  if (!brands.length) return wholeCard(`Timeline: ${name}`, "No brand is seen.");
  const last = videos.get(name).at(-1);
  const length = last.timestamp + last.duration || 1;
  brands.sort((one, other) => other.seconds - one.seconds);
  const [shown, more] = paged(`video ${name}`, brands, 10, "brands");
  const rows = shown.flatMap((totals) => [
    brandLabel(totals.brand), track(totals, length), element("span.quiet", {}, seconds(totals.seconds)),
  ]);
  const step = TICK_STEPS.find((one) => length / one <= 4) ?? 3600 * Math.ceil(length / 14400);
  const ticks = Array.from({ length: Math.floor(length / step) + 1 }, (_, place) =>
    element("span", { style: { left: along(place * step, length) } }, clock(place * step)));
  const chart = element("div.timeline", {}, rows, element("div.ticks.quiet", {}, ticks));
  return wholeCard(`Timeline: ${name}`, element("span.on-screen", {}, "Click a bar to see that frame."), chart, more);
}

function track({ brand, appearances, logos }, length) {
  const shape = (tag) => document.createElementNS("http://www.w3.org/2000/svg", tag);
  const [drawing, bars] = [shape("svg"), shape("path")];
  drawing.setAttribute("viewBox", `0 0 ${length} 1`);
  drawing.setAttribute("preserveAspectRatio", "none");
  bars.setAttribute("d", appearances.map(({ start, end }) => `M${start} 0H${end}V1H${start}Z`).join(""));
  drawing.append(bars);
  const onclick = (event) => {
    const { left, width } = drawing.getBoundingClientRect();
    const time = (length * (event.clientX - left)) / width;
    const gap = ({ photo }) => Math.max(photo.timestamp - time, time - photo.timestamp - photo.duration);
    const nearest = logos.reduce((one, other) => (gap(other) < gap(one) ? other : one));
    openViewer(videos.get(nearest.photo.name), nearest.photo, nearest);
  };
  return element("button.track", { onclick, style: colourOf(brand), ariaLabel: `Frames with ${brand}` }, drawing);
}
