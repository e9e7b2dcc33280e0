// The accuracy page: choosing whose mistakes to see, and opening a whole photo.

const runButtons = document.querySelectorAll("[data-run]");
for (const chosen of runButtons) {
  chosen.addEventListener("click", () => {
    document.querySelectorAll(".mistakes").forEach((section, index) => {
      section.hidden = runButtons[index] !== chosen;
      runButtons[index].setAttribute("aria-pressed", !section.hidden);
    });
  });
}

const previews = JSON.parse(document.getElementById("previews").textContent);
const whole = document.getElementById("whole");
for (const card of document.querySelectorAll(".case")) {
  card.addEventListener("click", () => {
    const { photo, width, height } = card.dataset;
    // The card's drawing has all the photo's boxes already, and only looks at a part of them.
    const drawing = card.querySelector("svg").cloneNode(true);
    drawing.setAttribute("viewBox", `0 0 ${width} ${height}`);
    const picture = { href: previews[photo], x: 0, y: 0, width, height };
    for (const pair of Object.entries(picture)) drawing.querySelector("image").setAttribute(...pair);
    whole.querySelector("b").textContent = card.querySelector("small").textContent;
    whole.querySelector("div").replaceChildren(drawing);
    whole.showModal();
    drawing.style.fontSize = `${14 / drawing.getScreenCTM().a}px`;
  });
}
whole.addEventListener("click", (event) => event.target === whole && whole.close());
