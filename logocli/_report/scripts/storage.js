// Keeping marks in the browser. Each photo's are stored apart, so that two tabs never overwrite each other.
// Their shape is that of `logocli._formats.marks`.

const MARKS_VERSION = 2;
const PICTURE_PREFIX = "logocli:marks:";
const RENAMES_KEY = `logocli:renames:${data.searched}`;
let renames = { root: data.searched, changed: 0, pairs: [] };

const placeKey = (root, { name, timestamp }, size) => JSON.stringify([root, name, timestamp, size]);
const photoAt = new Map(photos.map((photo) => [placeKey(data.searched, photo, [photo.width, photo.height]), photo]));
const photosWith = groupBy(photos.filter((photo) => photo.digest), (photo) => `${photo.digest}@${photo.timestamp}`);

/** Return the photos that marks belong to: by content, or by place where either side has no digest. */
function photosOf(own) {
  const alike = photosWith.get(`${own.digest}@${own.timestamp}`) ?? [];
  const namesakes = alike.filter((photo) => photo.name === own.name);
  const placed = photoAt.get(placeKey(own.root, own, own.size));
  if (placed && !(placed.digest && own.digest)) return [placed];
  return namesakes.length ? namesakes : alike;
}

function emptyMarks({ name, timestamp, digest, width, height }) {
  return { root: data.searched, name, timestamp, digest, size: [width, height], changed: 0, confirmed: false, logos: [] };
}

function store(key, value) {
  try {
    localStorage.setItem(key, JSON.stringify(value));
  } catch {
    warn("This browser is not keeping your marks. Use “Save page with marks” before you close it.");
    window.onbeforeunload = (event) => event.preventDefault();
  }
}

const storePicture = (own) => store(PICTURE_PREFIX + placeKey(own.digest || own.root, own, own.size), own);

/** Take in marks, where they are newer than those in hand. Return the photos that they changed. */
function takeIn(own) {
  const outdated = photosOf(own).filter((photo) => !photo.marks || photo.marks.changed < own.changed);
  for (const photo of outdated) applyMarks(photo, own);
  return outdated;
}

function setRenames(own) {
  renames = own;
  applyRenames(own.pairs);
  for (const photo of photos) applyMarks(photo, photo.marks);
}

/** Marks of version 1 count the photos and logos of one results file. */
function fromVersion1(photo, { names, wrong, drawn, confirmed }) {
  const origins = [...photo.found, ...drawn.map((box) => ({ box, at: null, called: null }))];
  const logos = origins.flatMap(({ at, called, box }, index) => {
    const mark = { at, called, box: at ?? box, brand: names[index] ?? called, named: index in names, wrong: wrong.includes(index) };
    return (mark.named || mark.wrong || confirmed?.includes(index)) && (at || !mark.wrong) ? [mark] : [];
  });
  return { ...emptyMarks(photo), confirmed: confirmed !== null, logos };
}

function storedEntries() {
  try {
    return Object.entries(localStorage);
  } catch {
    return []; // Storage is switched off. The first mark says so.
  }
}

/** Take in one entry of the browser's storage, and return the photos that it changed. */
function takeStored(key, text) {
  const oldPrefix = `logocli:${data.id}:`;
  if (key.startsWith(PICTURE_PREFIX)) return takeIn(JSON.parse(text));
  if (key === RENAMES_KEY && JSON.parse(text).changed > renames.changed) setRenames(JSON.parse(text));
  if (!key.startsWith(oldPrefix)) return [];
  const own = fromVersion1(photos[key.slice(oldPrefix.length)], JSON.parse(text));
  const changed = takeIn(own);
  if (changed.length) storePicture(own);
  return changed;
}

function loadMarks() {
  const saved = JSON.parse(byId("saved-marks").textContent);
  setRenames(saved.renames ?? renames);
  const inFile = new Set(saved.pictures.flatMap(takeIn));
  // Those of version 1 come last, since they have no time and must not hide any that have.
  const entries = storedEntries().sort(([one], [other]) => other.startsWith(PICTURE_PREFIX) - one.startsWith(PICTURE_PREFIX));
  const newer = new Set(entries.flatMap((entry) => takeStored(...entry)).filter((photo) => inFile.has(photo)));
  for (const photo of inFile) if (!newer.has(photo)) storePicture(photo.marks);
  if (renames === saved.renames) store(RENAMES_KEY, renames);
  if (newer.size) warn(`This browser has newer marks than the file for ${counted(newer.size, "picture")}, and shows those.`);
}

/** Return all the marks, as a marks file holds them. */
function allMarks() {
  const pictures = photos.filter((photo) => photo.marks).map((photo) => ({ ...photo.marks, ...identityOf(photo) }));
  return { marks_version: MARKS_VERSION, pictures, renames };
}

function identityOf(photo) {
  const { root, name, digest } = emptyMarks(photo);
  return { root, name, digest };
}

window.addEventListener("storage", ({ key, newValue }) => {
  if (!key || !newValue) return;
  takeStored(key, newValue);
  render();
});
