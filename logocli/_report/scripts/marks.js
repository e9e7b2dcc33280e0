// The review's marks. Each photo's are stored apart, so that two tabs never overwrite each other.
//
// A photo's marks: `names` by logo index, `wrong` indexes, `drawn` boxes (whose indexes follow the
// model's), and `confirmed`: the indexes that had a box when it was confirmed, or null.

const STORE_PREFIX = `logocli:${data.id}:`;
const marks = new Map();
const undoSteps = [];

const marksOf = (photo) => marks.get(photo.number) ?? { names: {}, wrong: [], drawn: [], confirmed: null };

function applyMarks(photo, own) {
  marks.set(photo.number, own);
  const drawn = own.drawn.map((box, place) => ({ photo, box, index: photo.found.length + place, score: 1, drawn: true }));
  photo.logos = [...photo.found, ...drawn];
  photo.confirmed = own.confirmed;
  for (const logo of photo.logos) {
    logo.named = logo.index in own.names;
    logo.brand = own.names[logo.index] ?? logo.called;
    logo.wrong = own.wrong.includes(logo.index);
  }
}

function storeMarks(photo, own) {
  applyMarks(photo, own);
  try {
    localStorage.setItem(STORE_PREFIX + photo.number, JSON.stringify(own));
  } catch {
    warn("This browser is not keeping your marks. Use “Save page with marks” before you close it.");
    window.onbeforeunload = (event) => event.preventDefault();
  }
}

/** Change the marks of some photos, as one step that can be undone. */
function mark(changed, change) {
  undoSteps.push(changed.map((photo) => [photo, marksOf(photo)]));
  for (const photo of changed) {
    const own = structuredClone(marksOf(photo));
    change(own, photo);
    storeMarks(photo, own);
  }
  render();
}

/** Take back the last step, and return its first photo. */
function undo() {
  const step = undoSteps.pop() ?? [];
  for (const [photo, own] of step) storeMarks(photo, own);
  render();
  return step[0]?.[0];
}

function toggleWrong(logo) {
  mark([logo.photo], (own) => {
    own.wrong = logo.wrong ? own.wrong.filter((index) => index !== logo.index) : [...own.wrong, logo.index];
  });
}

function nameLogos(logos, brand) {
  const byPhoto = groupBy(logos, (logo) => logo.photo);
  mark([...byPhoto.keys()], (own, photo) => {
    for (const { index } of byPhoto.get(photo)) {
      own.names[index] = brand;
      own.wrong = own.wrong.filter((other) => other !== index);
    }
  });
}

function addLogo(photo, box, brand) {
  mark([photo], (own) => {
    own.names[photo.logos.length] = brand;
    own.drawn.push(box);
  });
}

function setConfirmed(photo, confirmed) {
  const boxed = photo.logos.filter(isShown).map((logo) => logo.index);
  mark([photo], (own) => (own.confirmed = confirmed ? boxed : null));
}

function loadMarks() {
  const entries = Object.entries(JSON.parse(byId("saved-marks").textContent));
  try {
    for (const [key, text] of Object.entries(localStorage)) {
      if (key.startsWith(STORE_PREFIX)) entries.push([key.slice(STORE_PREFIX.length), JSON.parse(text)]);
    }
  } catch {
    // Storage is switched off. The first mark says so.
  }
  for (const [number, own] of entries) applyMarks(photos[number], own);
}

window.addEventListener("storage", ({ key, newValue }) => {
  if (!key?.startsWith(STORE_PREFIX) || !newValue) return;
  applyMarks(photos[key.slice(STORE_PREFIX.length)], JSON.parse(newValue));
  render();
});
