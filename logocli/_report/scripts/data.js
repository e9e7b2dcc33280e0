// The results, and which of them the slider and the searches let through.

const UNKNOWN = "unknown";
const PALETTE = ["#2457c5", "#d96d00", "#0f8a63", "#b13fa5", "#c73a3f", "#0b87a8", "#6b4fc9", "#8a7600"];

const data = JSON.parse(byId("data").textContent);

/** What two spellings of one brand share, as in `logocli.brand_key`. */
const brandKey = remembering((name) => {
  const decomposed = name.normalize("NFKC").toUpperCase().toLowerCase().normalize("NFKD");
  const unstroked = decomposed.replace(/[đħłøŧ]/g, (letter) => "dhlot"["đħłøŧ".indexOf(letter)]);
  const lower = unstroked.replace(/[\u0300-\u036f]/g, "").normalize("NFC");
  const words = lower.split(/(?<=[\p{L}\p{N}_+])\+(?![\p{L}\p{N}_])|(?<=[\p{L}\p{N}_]) \+ *$/u);
  return words.map((word) => word.replace(/[^\p{L}\p{M}\p{N}]/gu, "")).join("+") || lower.trim();
});
const searchKey = remembering((text) => brandKey(text).normalize("NFKD").replace(/\p{M}/gu, ""));

const photos = data.photos.map(([name, width, height, timestamp, duration, detected, rows], number) => {
  const [digest, shot] = data.origins[number];
  const span = timestamp === null ? null : [timestamp, timestamp + duration];
  const photo = { number, name, width, height, timestamp, duration, digest, shot, span, pictured: false, confirmed: false };
  photo.title = timestamp === null ? name : `${name} at ${clock(timestamp)}`;
  // `found` is what the model gave, `at` and `called`. `logos` adds the boxes that only marks have.
  photo.found = rows.map(([brand, score, ...box], index) => ({
    photo, index, score, at: box, called: data.brands[brand], detected: index < detected, group: null, text: "",
    track: null, span, box, brand: data.brands[brand], named: false, wrong: false, mark: null,
  }));
  photo.logos = photo.found;
  return photo;
});
for (const number of data.pictured) photos[number].pictured = true;
for (const [number, index, group] of data.groups) photos[number].found[index].group = group;
for (const [number, index, text] of data.texts) photos[number].found[index].text = text;
for (const [number, index, fill] of data.turned) photos[number].found[index].fill = fill;
for (const [number, index, track, ...span] of data.tracks) Object.assign(photos[number].found[index], { track, span });

const videos = groupBy(photos.filter((photo) => photo.timestamp !== null), (frame) => frame.name);
const hasStills = photos.some((photo) => photo.timestamp === null);

/** A null `score` stands for the model's own thresholds, which may differ by brand. */
const filter = { score: null, brand: "", file: "" };

/** Return whether a logo has a box. One that was marked or confirmed no longer obeys the slider. */
function isShown(logo) {
  if (logo.mark !== null) return true;
  if (logo.photo.confirmed) return false;
  return filter.score === null ? logo.detected : logo.score >= filter.score;
}

/** Return the logos that have a box, in the order of their photos. Those marked wrong are among them. */
function shownLogos() {
  const shown = [];
  for (const photo of photos) for (const logo of photo.logos) if (isShown(logo)) shown.push(logo);
  return shown;
}

const isSoughtFile = (name) => !filter.file || searchKey(name).includes(searchKey(filter.file));

/** Return a test of names. A brand's whole name chooses that brand alone: MG is not AMG. */
function brandSearch() {
  if (!filter.brand) return () => true;
  if (spellings.has(brandKey(filter.brand))) return (name) => brandKey(name) === brandKey(filter.brand);
  return (name) => searchKey(name).includes(searchKey(filter.brand));
}

function soughtLogos(logos) {
  if (!filter.brand && !filter.file) return logos;
  const isSought = brandSearch();
  return logos.filter((logo) => isSoughtFile(logo.photo.name) && (isSought(logo.brand) || (logo.brand === UNKNOWN && isSought(logo.text))));
}

const brandRanks = new Map(data.brands.filter((brand) => brand !== UNKNOWN).map((brand, rank) => [brandKey(brand), rank]));

/** Brands keep the order of their exposure as detected, and so their colours, whatever is marked. */
function rankOf(brand) {
  if (!brandRanks.has(brandKey(brand))) brandRanks.set(brandKey(brand), brandRanks.size);
  return brandRanks.get(brandKey(brand));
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
