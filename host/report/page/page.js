// What every page does when scripts are on: it opens the section that a link points into, and shows
// a chart's values under the pointer. Text is only ever read and set as text.

function openLinkedSection() {
  const target = document.getElementById(location.hash.slice(1));
  if (!target) {
    return;
  }
  for (let fold = target.closest("details"); fold; fold = fold.parentElement?.closest("details") ?? null) {
    fold.open = true;
  }
  target.scrollIntoView();
}

/**
 * The row whose mark is nearest to a point. A row with no height stands for a whole upright line.
 * @param {HTMLTableRowElement[]} rows
 * @param {DOMPoint} point
 * @returns {HTMLTableRowElement}
 */
function nearestRow(rows, point) {
  /** @param {HTMLTableRowElement} row */
  const distance = (row) => Math.hypot(Number(row.dataset.x) - point.x, Number(row.dataset.y ?? point.y) - point.y);
  return rows.reduce((best, row) => (distance(row) < distance(best) ? row : best));
}

/**
 * @param {HTMLElement} figure
 */
function showValuesOnPointing(figure) {
  const svg = figure.querySelector("svg");
  const table = figure.querySelector("table");
  if (!svg || !table || table.rows.length < 2) {
    return;
  }
  const [head, ...rows] = table.rows;
  const readout = document.createElement("output");
  const cursor = document.createElementNS(svg.namespaceURI, "path");
  cursor.setAttribute("class", "cursor");

  /** @param {PointerEvent} event */
  const show = (event) => {
    const point = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM()?.inverse());
    const row = nearestRow(rows, point);
    const lines = [...row.cells].map((cell, column) => {
      const heading = head.cells[column].textContent;
      return heading ? `${heading}: ${cell.textContent}` : cell.textContent;
    });
    readout.textContent = lines.join("\n");
    // The plot ends 222 units down, and the readout lies below it, over the legend.
    readout.style.top = `${(222 * svg.getBoundingClientRect().width) / svg.viewBox.baseVal.width}px`;
    const { x, y } = row.dataset;
    cursor.setAttribute("d", y ? `M${x} ${y}m-7 -7h14v14h-14z` : `M${x} 10V200`);
    svg.append(cursor);
    svg.after(readout);
  };
  const hide = () => {
    readout.remove();
    cursor.remove();
  };
  svg.addEventListener("pointermove", show);
  svg.addEventListener("pointerdown", show);
  // A finger leaves as soon as it is lifted, so its readout stays until the next touch elsewhere.
  svg.addEventListener("pointerleave", (event) => event.pointerType === "touch" || hide());
  document.addEventListener("pointerdown", hide, { capture: true });
}

document.querySelectorAll("figure").forEach(showValuesOnPointing);
addEventListener("hashchange", openLinkedSection);
openLinkedSection();

export {};
