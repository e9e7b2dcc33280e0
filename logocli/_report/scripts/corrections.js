// Putting marks on the results, as `logocli._formats.results.corrections` does. A test holds the two together.

const [SAME_BRAND, OTHER_BRAND, SAME_BOX] = [0.3, 0.5, 0.99];

/** The page's spelling of each brand, and the reviewer's name for each of the model's, by `brandKey`. */
const spellings = new Map();
let newNames = new Map();

function spelt(name) {
  if (!spellings.has(brandKey(name))) spellings.set(brandKey(name), name);
  return spellings.get(brandKey(name));
}

const renamed = (called) => spelt(newNames.get(brandKey(called)) ?? called);

function applyRenames(pairs) {
  newNames = new Map(pairs.map(([called, name]) => [brandKey(called), name]));
  spellings.clear();
  for (const brand of [...data.brands, ...data.listed, UNKNOWN]) renamed(brand);
}

function overlap([x0, y0, width0, height0], [x1, y1, width1, height1]) {
  const across = Math.min(x0 + width0, x1 + width1) - Math.max(x0, x1);
  const down = Math.min(y0 + height0, y1 + height1) - Math.max(y0, y1);
  return across > 0 && down > 0 ? (across * down) / (width0 * height0 + width1 * height1 - across * down) : 0;
}

/** Return the logo that each mark is about, by the mark's number. Another model may have moved it. */
function claimsOf(marks, found) {
  const pairs = marks.flatMap((mark, number) => found.flatMap((logo) => {
    const before = overlap(mark.at ?? mark.box, logo.at);
    const best = Math.max(before, overlap(mark.box, logo.at));
    const isCalled = brandKey(logo.called) === brandKey(mark.called ?? "");
    const isBrand = isCalled || brandKey(logo.called) === brandKey(mark.brand);
    if (isBrand ? best < SAME_BRAND : best < OTHER_BRAND || mark.wrong) return [];
    return [{ number, logo, rank: 8 * (isCalled && before > SAME_BOX) + 4 * logo.detected + 2 * isBrand + best }];
  }));
  const [claims, taken] = [new Map(), new Set()];
  for (const { number, logo } of pairs.sort((one, other) => other.rank - one.rank)) {
    if (claims.has(number) || taken.has(logo)) continue;
    claims.set(number, logo);
    taken.add(logo);
  }
  return claims;
}

/** Give a photo's logos the brands and boxes of its marks, which may be undefined. */
function applyMarks(photo, own) {
  for (const logo of photo.found) Object.assign(logo, { box: logo.at, brand: renamed(logo.called), named: false, wrong: false, mark: null });
  Object.assign(photo, { marks: own, confirmed: own?.confirmed ?? false, logos: own ? [...photo.found] : photo.found });
  const claims = own && claimsOf(own.logos, photo.found);
  own?.logos.forEach(({ at, called, box, brand, named, wrong }, mark) => {
    const said = { box, brand: spelt(brand), named, wrong, mark };
    const added = { photo, index: photo.logos.length, score: 1, at, called, text: "", track: null, span: photo.span };
    if (claims.has(mark)) Object.assign(claims.get(mark), said);
    else if (!wrong) photo.logos.push({ ...added, ...said, added: true });
  });
}
