// Ranks the table of brands by the column whose heading is chosen. The figures are all in the page.

const headings = [...document.querySelectorAll("#ranking thead th[tabindex]")];
for (const heading of headings) {
  const rank = () => {
    const body = document.querySelector("#ranking tbody");
    const valueOf = (row) => Number(row.cells[heading.cellIndex].dataset.value);
    body.append(...[...body.rows].sort((one, other) => valueOf(other) - valueOf(one)));
    for (const other of headings) other.ariaSort = other === heading ? "descending" : null;
  };
  heading.onclick = rank;
  heading.onkeydown = (event) => event.key === "Enter" && rank();
}
