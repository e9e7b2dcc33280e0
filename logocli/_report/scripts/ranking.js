// Ranks a table by the column whose heading is chosen. The figures are all in the page.

for (const heading of document.querySelectorAll(".ranking thead th:not(.text)")) {
  const rank = () => {
    const [body] = heading.closest("table").tBodies;
    const valueOf = (row) => Number(row.cells[heading.cellIndex].dataset.value ?? -1);
    body.append(...[...body.rows].sort((one, other) => valueOf(other) - valueOf(one)));
    for (const other of heading.parentElement.cells) other.ariaSort = other === heading ? "descending" : null;
  };
  Object.assign(heading, { tabIndex: 0, role: "columnheader", onclick: rank, onkeydown: (event) => event.key === "Enter" && rank() });
}
