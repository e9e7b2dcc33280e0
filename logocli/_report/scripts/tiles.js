// Crops, and reviewing them by keyboard where they stand.

const tileLogos = new WeakMap();

function picture(source, style = {}) {
  const onerror = () => warn(`Some pictures are missing. Keep the folder “${unescapedFolder()}” beside this page.`);
  return element("img", { loading: isPrinting ? "eager" : "lazy", alt: "", src: source, style, onerror });
}

const unescapedFolder = () => new URLSearchParams(`name=${data.pictures.folder}`).get("name");

/** Return a square that shows one logo: its cell of the photo's sheet, or a part of the photo. */
function crop(logo) {
  const { photo, index } = logo;
  if (!photo.pictured) return element("span.crop");
  const place = (left, top, width, side) => ({ left: along(-left, side), top: along(-top, side), width: along(width, side) });
  if (logo.added || String(logo.box) !== String(logo.at)) {
    const [x, y, width, height] = logo.box;
    const side = 1.2 * Math.max(width, height);
    const style = place(x + (width - side) / 2, y + (height - side) / 2, photo.width, side);
    return element("span.crop", {}, picture(pictureOf(photo), style));
  }
  const columns = Math.min(photo.found.length, data.cropColumns);
  // The cell's rim is left out, since JPEG smears its neighbours into it.
  const style = place((index % columns) + 0.02, Math.floor(index / columns) + 0.02, columns, 0.96);
  return element("span.crop", {}, picture(pictureOf(photo, "-crops"), style));
}

function standingOf(logo) {
  if (logo.wrong) return "wrong";
  if (logo.added) return logo.at ? "kept" : "drawn";
  if (logo.named && logo.brand !== renamed(logo.called)) return "renamed";
  if (logo.named) return String(logo.box) === String(logo.at) ? "accepted" : "moved";
  return logo.score.toFixed(2);
}

/** Return a grid of the first logos. A click opens one's photo, and the arrows then follow the list. */
function tileGrid(key, logos, first) {
  const [shown, more] = paged(key, logos, first, "logos");
  const tiles = shown.map((logo) => {
    const onclick = () => openViewer([...new Set(logos.map((other) => other.photo))], logo.photo, logo);
    const caption = element("span.caption", {}, standingOf(logo), logo.photo.confirmed && element("b", {}, "✓"));
    const title = `${logo.brand}, ${logo.photo.title}`;
    const tile = element(logo.wrong ? "button.tile.wrong" : "button.tile", { onclick, title }, crop(logo), caption);
    tile.id = `logo-${logo.photo.number}-${logo.index}`;
    tileLogos.set(tile, logo);
    return tile;
  });
  return [element("div.tiles", {}, tiles), more];
}

/** Return the nearest tile in the next row up (-1) or down (1). */
function tileBeyond(tiles, tile, direction) {
  const from = tile.getBoundingClientRect();
  const distance = (other) => {
    const to = other.getBoundingClientRect();
    const ahead = direction * (to.top - from.top);
    return ahead > 1 ? 1000 * ahead + Math.abs(to.left - from.left) : Infinity;
  };
  return tiles.reduce((best, other) => (distance(other) < distance(best) ? other : best), tile);
}

byId("view").addEventListener("keydown", async (event) => {
  const [tile, logo] = [event.target, tileLogos.get(event.target)];
  if (!logo) return;
  const tiles = [...byId("view").querySelectorAll(".tile")];
  const [before, after] = [-1, 1].map((step) => tiles[tiles.indexOf(tile) + step] ?? tile);
  const actions = new Map([
    ["arrowleft", () => before.focus()],
    ["arrowright", () => after.focus()],
    ["arrowup", () => tileBeyond(tiles, tile, -1).focus()],
    ["arrowdown", () => tileBeyond(tiles, tile, 1).focus()],
    ["x", () => toggleWrong([logo])],
    ["z", undo],
    ["y", redo],
    // The renamed logo leaves for its new brand, and the review stays here.
    ["r", async () => (await rename([logo])) && byId((after === tile ? before : after).id)?.focus()],
  ]);
  const action = actions.get(shortcut(event));
  if (!action) return;
  event.preventDefault();
  await action();
});
