// What a review leaves the browser as: labels, marks, or a copy of the page.

/** Return the confirmed photos as COCO labels. Any other photo may hold a logo without a box. */
function cocoLabels() {
  const confirmed = photos.filter((photo) => photo.confirmed);
  const imageIds = new Map(confirmed.map((photo, place) => [photo, place + 1]));
  const reviewed = confirmed.flatMap((photo) => photo.logos.filter(isShown));
  // A brand whose every box was wrong is listed too, so that `logocli eval` judges it.
  const brands = [...new Set(reviewed.map((logo) => logo.brand))].sort();
  return {
    info: { description: "Labels reviewed in a logocli report", root: data.root },
    licenses: [],
    images: confirmed.map((photo) => ({
      id: imageIds.get(photo),
      file_name: photo.name,
      width: photo.width,
      height: photo.height,
      timestamp: photo.timestamp ?? undefined,
    })),
    categories: brands.map((name, place) => ({ id: place + 1, name })),
    annotations: reviewed.filter((logo) => !logo.wrong).map(({ photo, brand, box }, place) => ({
      id: place + 1,
      image_id: imageIds.get(photo),
      category_id: brands.indexOf(brand) + 1,
      bbox: box,
      area: box[2] * box[3],
      iscrowd: 0,
    })),
  };
}

function pageWithMarks() {
  const copy = document.documentElement.cloneNode(true);
  // With "<" escaped, no name can end the script element that holds it.
  copy.querySelector("#saved-marks").textContent = JSON.stringify(allMarks()).replaceAll("<", "\\u003c");
  for (const built of copy.querySelectorAll("#view, #tabs, #boxes, #viewer-list, .said")) built.replaceChildren();
  copy.querySelector("#stage img").removeAttribute("src");
  copy.querySelector("#notice").hidden = true;
  return `<!doctype html>\n${copy.outerHTML}`;
}

function download(name, type, text) {
  const href = URL.createObjectURL(new Blob([text], { type }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

byId("download").onclick = () => download("labels.json", "application/json", JSON.stringify(cocoLabels()));
byId("save-marks").onclick = () => download("marks.json", "application/json", JSON.stringify(allMarks()));
byId("save-copy").onclick = () => download("report-reviewed.html", "text/html", pageWithMarks());
