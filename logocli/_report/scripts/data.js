// The results, and which of them the slider and the search let through.

const UNKNOWN = "unknown";
const PALETTE = ["#2457c5", "#d96d00", "#0f8a63", "#b13fa5", "#c73a3f", "#0b87a8", "#6b4fc9", "#8a7600"];

const data = JSON.parse(byId("data").textContent);
const folded = (text) => text.normalize("NFKD").toLowerCase().replace(/\p{M}/gu, "");

const photos = data.photos.map(([name, width, height, timestamp, duration, detected, rows], number) => {
  const photo = { number, name, width, height, timestamp, duration, pictured: false, confirmed: null };
  photo.title = timestamp === null ? name : `${name} at ${clock(timestamp)}`;
  // `found` is what the model gave. `logos` adds the boxes that were drawn, and holds the marks.
  photo.found = rows.map(([brand, score, ...box], index) => ({
    photo, index, score, box, called: data.brands[brand], detected: index < detected, group: null, text: "",
    brand: data.brands[brand], named: false, wrong: false,
  }));
  photo.logos = photo.found;
  return photo;
});
for (const number of data.pictured) photos[number].pictured = true;
for (const [number, index, group] of data.groups) photos[number].found[index].group = group;
for (const [number, index, text] of data.texts) photos[number].found[index].text = text;

const videos = groupBy(photos.filter((photo) => photo.timestamp !== null), (frame) => frame.name);
const hasStills = photos.some((photo) => photo.timestamp === null);

/** A null `score` stands for the model's own thresholds, which may differ by brand. */
const filter = { score: null, search: "" };

/** Return whether a logo has a box. One that was marked or confirmed no longer obeys the slider. */
function isShown(logo) {
  if (logo.named || logo.wrong) return true;
  if (logo.photo.confirmed) return logo.photo.confirmed.includes(logo.index);
  return filter.score === null ? logo.detected : logo.score >= filter.score;
}

const foldedNames = new Map();

function isSought(name) {
  if (!filter.search) return true;
  if (!foldedNames.has(name)) foldedNames.set(name, folded(name));
  return foldedNames.get(name).includes(filter.search);
}

/** Return the logos to list, in the order of their photos. Those marked wrong are among them. */
function listedLogos() {
  const listed = [];
  for (const photo of photos) {
    const whole = isSought(photo.name);
    for (const logo of photo.logos) if (isShown(logo) && (whole || isSought(logo.brand) || isSought(logo.text))) listed.push(logo);
  }
  return listed;
}

const brandRanks = new Map(data.brands.filter((brand) => brand !== UNKNOWN).map((brand, rank) => [brand, rank]));

/** Brands keep the order of their exposure as detected, and so their colours, whatever is marked. */
function rankOf(brand) {
  if (!brandRanks.has(brand)) brandRanks.set(brand, brandRanks.size);
  return brandRanks.get(brand);
}

function colourOf(brand) {
  if (brand === UNKNOWN) return { "--colour": "#667085" };
  const rank = rankOf(brand);
  return { "--colour": PALETTE[rank] ?? `hsl(${(rank * 137.5) % 360} 45% ${rank % 2 ? 36 : 44}%)` };
}

function pictureOf(photo, ending = "") {
  const name = `${data.id}-${photo.number}${ending}.jpg`;
  return data.pictures.inside?.[name] ?? `${data.pictures.folder}/${name}`;
}
