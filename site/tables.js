// What every page has: tables that sort and say when they scroll. Every number is in the HTML without this.
"use strict";

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function sortRows(table, column, direction, isNumeric) {
  const body = table.tBodies[0];
  const rows = [...body.rows].sort((a, b) => {
    const [x, y] = [a.cells[column], b.cells[column]];
    if (!isNumeric) return direction * x.textContent.localeCompare(y.textContent, "en", { numeric: true });
    const [first, second] = [x.dataset.value, y.dataset.value];
    if (!first || !second) return !first - !second; // What has no value goes last, either way.
    return direction * (first - second);
  });
  body.append(...rows);
}

function makeSortable(table) {
  const headers = [...table.tHead.rows[0].cells];
  headers.forEach((header, column) => {
    const button = element("button", { type: "button" }, header.firstChild);
    header.prepend(button);
    const isNumeric = [...table.tBodies[0].rows].some((row) => row.cells[column].dataset.value);
    const highestFirst = isNumeric && !/lower is better|^Rank|^Place/.test(header.textContent);
    button.addEventListener("click", () => {
      const now = header.getAttribute("aria-sort");
      const descending = now ? now === "ascending" : highestFirst;
      headers.forEach((other) => other.removeAttribute("aria-sort"));
      header.setAttribute("aria-sort", descending ? "descending" : "ascending");
      sortRows(table, column, descending ? -1 : 1, isNumeric);
    });
  });
}

function tellOfHiddenColumns(box) {
  const hint = element("p", { className: "note sideways" });
  box.before(hint);
  new ResizeObserver(() => {
    const edge = box.getBoundingClientRect().right - box.scrollLeft + 2;
    const beyond = all("thead th", box).filter((header) => header.getBoundingClientRect().right > edge).length;
    hint.textContent = beyond ? `Scroll sideways for ${counted(beyond, "more column")} →` : "";
  }).observe(box);
}

// A link from when all panels were on one page leads to the page that has its panel now.
function followMovedPanel() {
  const pages = new Map(Object.entries(JSON.parse(document.getElementById("main").dataset.moved ?? "{}")));
  const id = [...pages.keys()].find((each) => [each, encodeURIComponent(each)].includes(location.hash.slice(1)));
  if (id) location.replace(pages.get(id) + location.hash);
}

for (const table of all("section .scroll > table")) {
  if (table.tBodies[0].rows.length > 1) makeSortable(table);
  tellOfHiddenColumns(table.parentElement);
}
addEventListener("hashchange", followMovedPanel);
followMovedPanel();
