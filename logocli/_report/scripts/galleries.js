// The lists: logos by brand, unknown logos by likeness, whole photos, and skipped files.

const choices = new Map();

/** Return a menu of [title, value] pairs, the value that is chosen, and its title unless it is the first. */
function menu(id, label, options) {
  const chosen = choices.get(id) ?? 0;
  const onchange = (event) => {
    choices.set(id, event.target.selectedIndex);
    render();
  };
  const items = options.map(([title], place) => element("option", { selected: place === chosen }, title));
  return [element("select", { id, ariaLabel: label, onchange }, items), options[chosen][1], chosen && options[chosen][0]];
}

function tileHint() {
  const key = (name) => element("kbd", {}, name);
  return element("p.quiet", {}, "Click a logo for its whole photo. ",
    element("span.keys", {}, "Or go to it with ", key("Tab"), " and the arrows: ", key("X"), " marks it wrong, ", key("R"), " renames it."));
}

function listCard(title, logos, key, first, action) {
  const heading = [title, element("span.quiet", {}, count(logos.filter((logo) => !logo.wrong).length))];
  const top = element("div.list-top", {}, element("h2", {}, heading), action);
  return element("section.card", {}, top, tileGrid(key, logos, first));
}

function logoGallery(logos) {
  const [order, compare] = menu("order", "Order", [
    ["Most confident first", (one, other) => other.score - one.score],
    ["Least confident first", (one, other) => one.score - other.score],
    ["In file order", () => 0],
  ]);
  const byBrand = groupBy(logos.filter((logo) => logo.brand !== UNKNOWN), (logo) => logo.brand);
  if (!byBrand.size) return [nothingHere("named logos")];
  const brands = [...byBrand.keys()].sort((one, other) => rankOf(one) - rankOf(other));
  const [shown, more] = paged("brands", brands, 12, "brands");
  const first = brands.length === 1 ? 60 : 20;
  const cards = shown.map((brand) => {
    const renaming = element("button", { onclick: () => askToRenameBrand(brand) }, "Rename brand");
    return listCard(brandLabel(brand), byBrand.get(brand).sort(compare), `brand ${brand}`, first, renaming);
  });
  return [element("div.list-top", {}, tileHint(), order), ...cards, more];
}

function unknownGallery(logos) {
  const unknown = logos.filter((logo) => logo.brand === UNKNOWN).sort((one, other) => other.score - one.score);
  if (!unknown.length) return [nothingHere("unknown logos")];
  const all = [...groupBy(unknown, (logo) => logo.group ?? logo).values()];
  const groups = all.filter((group) => group.length > 1).sort((one, other) => other.length - one.length);
  const singles = all.filter((group) => group.length === 1).flat();
  const [shown, more] = paged("groups", groups, 12, "groups");
  const cards = shown.map((group, place) => {
    const onclick = () => rename(group.filter((logo) => !logo.wrong));
    const own = listCard(`Group ${place + 1}`, group, `group ${group[0].group}`, 20, element("button", { onclick }, "Name all"));
    own.style.setProperty("--logos", group.length);
    return own;
  });
  const advice = element("p.quiet", {}, "Logos that the model could not name, grouped by likeness. A large group is a brand worth adding.");
  const rest = singles.length && listCard("Not in a group", singles, "singles", 20);
  return [unlistedCard(logos), element("div.list-top", {}, advice), element("div.groups", {}, cards), more, rest];
}

function photoGallery(logos) {
  const boxed = groupBy(logos.filter((logo) => !logo.wrong), (logo) => logo.photo);
  const [choice, passes, chosen] = menu("which-photos", "Which photos", [
    ["All", () => true],
    ["With a logo", (photo) => boxed.has(photo)],
    ["Without a logo", (photo) => !boxed.has(photo)],
    ["Corrected, not confirmed", awaitsConfirming],
    ["Not confirmed", (photo) => !photo.confirmed],
    ["Confirmed", (photo) => photo.confirmed],
  ]);
  const listed = photos.filter((photo) => photo.pictured && passes(photo) && isSoughtFile(photo.name) && (!filter.brand || boxed.has(photo)));
  const [shown, more] = paged("photos", listed, 30, "photos");
  const cards = shown.map((photo) => {
    const frame = element("span.frame", { style: { "--shape": photo.width / photo.height } },
      picture(pictureOf(photo)), (boxed.get(photo) ?? []).map(outline));
    const time = photo.span && element("span", {}, ` at ${clock(photo.timestamp)}`);
    const caption = element("span.caption", {}, element("bdi", {}, photo.name), time, photo.confirmed && element("b", {}, "✓"));
    const properties = { id: `photo-${photo.number}`, title: photo.title, onclick: () => openViewer(listed, photo) };
    return element("button.photo", properties, element("span.mount", {}, frame), caption);
  });
  const unseen = photos.length - data.pictured.length;
  const advice = `Open a photo to correct and confirm it.${unseen ? ` Not pictured in this report: ${count(unseen)}.` : ""}`;
  const top = element("div.list-top", {}, element("p.quiet", {}, advice), choice);
  if (!listed.length) return [top, nothingHere("pictures", chosen && `the choice “${chosen}”`)];
  return [top, card(counted(listed.length, "picture"), null, element("div.photos", {}, cards), more)];
}

const awaitsConfirming = (photo) => !photo.confirmed && isCorrected(photo);

function skippedLists() {
  const list = (title, remark, entries) => {
    const [shown, more] = paged(title, entries.filter(([name]) => isSoughtFile(name)), 100, "files");
    const rows = shown.map(([name, reason]) => element("tr", {}, element("th", {}, name), element("td.quiet", {}, reason)));
    if (entries.length && !rows.length) return card(title, `Nothing matches the file search “${filter.file}”.`);
    return entries.length && card(title, remark, element("table.files", {}, rows), more);
  };
  return [
    list("Skipped files", "These could not be searched, or not to the end.", data.skipped),
    list("Counted but not shown", "These were searched, but could not be read again for this report.", data.unread),
  ];
}
