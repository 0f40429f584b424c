// The sliders recompute means and the order, and nothing else: intervals and ranks are Python's alone.
"use strict";

const sum = (values) => values.reduce((a, b) => a + b, 0);

// `groups` hold the sums of questions whose answers lack the same metrics. An answer counts if it has all that weigh.
function meanOf(groups, families) {
  const weighty = families.filter((weights) => sum(Object.values(weights)));
  const shares = weighty.flatMap((weights) => Object.entries(weights)
    .filter(([, weight]) => weight)
    .map(([name, weight]) => [name, weight / sum(Object.values(weights)) / weighty.length]));
  let [total, questions] = [0, 0];
  for (const group of shares.length ? groups : []) {
    const scored = group.answers.filter((scores) => shares.every(([name]) => name in scores));
    if (!scored.length) continue;
    total += sum(scored.flatMap((scores) => shares.map(([name, share]) => share * scores[name]))) / scored.length;
    questions += group.questions;
  }
  return questions ? total / questions : null;
}

// An answer is ungraded if the judge's failure is the only reason why it lacks a metric that weighs.
function isTooLittleGraded(gaps, families, least) {
  const weighty = families.flatMap(Object.entries).filter(([, weight]) => weight).map(([name]) => name);
  let [graded, ungraded] = [0, 0];
  for (const { answers, lack } of gaps) {
    const reasons = weighty.filter((name) => name in lack).map((name) => lack[name]);
    if (!reasons.length) graded += answers;
    else if (reasons.every((reason) => reason === "ungraded")) ungraded += answers;
  }
  return graded < least * (graded + ungraded) - 1e-9;
}

function showMean(cell, mean, hasBar) {
  const colour = cell.querySelector(".bar")?.style.getPropertyValue("--colour") ?? "";
  const figure = element("span", { className: "figure" }, mean === null ? "–" : mean.toFixed(2));
  const bar = element("span", { className: "bar", style: `--value:${mean / 10};--colour:${colour || "var(--accent)"}` });
  cell.dataset.value = mean ?? "";
  if (mean === null) cell.replaceChildren(figure, " ", element("small", {}, "no score with these weights"));
  else cell.replaceChildren(hasBar ? element("div", { className: "drawn" }, element("span", {}, figure), bar) : figure);
}

// As a render has them: those that can be ranked, then the rest, each by their means.
function reweigh(table, weights, { sums, gaps, unranked, leastGraded }) {
  const headers = [...table.tHead.rows[0].cells];
  const entries = [...table.tBodies[0].rows].map((row) => {
    const provider = new URLSearchParams(row.querySelector("th a").hash.slice(1)).get("provider");
    const mean = meanOf(sums[provider], Object.values(weights));
    const isThin = !unranked.includes(provider) && isTooLittleGraded(gaps[provider], Object.values(weights), leastGraded);
    headers.forEach(({ dataset: { metric }, classList }, at) => {
      const cell = row.cells[at];
      if (cell.querySelector(".bad") && metric) return; // It failed in this period, under any weights.
      if (metric === "quality") showMean(cell, mean, true);
      else if (metric in weights) showMean(cell, meanOf(sums[provider], [weights[metric]]), classList.contains("bars"));
      else if (!metric && cell.tagName === "TD" && !/^Errors/.test(headers[at].textContent)) {
        delete cell.dataset.value;
        cell.replaceChildren("–", ...(at === 0 && unranked.includes(provider) ? all("small", cell) : []));
        if (at === 0 && isThin) cell.append(" ", element("small", {}, `under ${Math.round(100 * leastGraded)}% graded`));
      }
    });
    return { row, provider, mean, isLast: unranked.includes(provider) || isThin || mean === null };
  });
  const rounded = (mean) => (mean === null ? -1 : Math.round(mean * 1e8));
  entries.sort((a, b) => a.isLast - b.isLast || rounded(b.mean) - rounded(a.mean) || (a.provider < b.provider ? -1 : 1));
  table.tBodies[0].append(...entries.map(({ row }) => row));
}

function setUpSliders(form, data) {
  const table = form.closest("section").querySelector("table");
  const asPublished = [...table.tBodies[0].rows].map((row) => row.cloneNode(true));
  const start = Object.fromEntries(all("input", form).map((input) => [input.name, input.value]));

  function update(positions) {
    // A slider that has not moved keeps its exact weight, which may lie between two of its steps.
    const weights = Object.fromEntries(Object.entries(data.weights).map(([family, metrics]) => [family,
      Object.fromEntries(Object.entries(metrics).map(([name, weight]) =>
        [name, positions[name] === start[name] ? weight : Number(positions[name])]))]));
    const each = Object.values(weights).flatMap(Object.entries);
    for (const [name, weight] of each) form.elements[name].nextElementSibling.textContent = weight.toFixed(2);
    const lines = Object.entries(weights).flatMap(([family, metrics]) =>
      [`${family}:`, ...Object.entries(metrics).map(([name, weight]) => `  ${name}: ${weight}`)]);
    form.querySelector("a").href = `data:text/yaml,${encodeURIComponent(`${lines.join("\n")}\n`)}`;

    const hasMoved = Object.keys(start).some((name) => positions[name] !== start[name]);
    const advice = each.some(([, weight]) => weight)
      ? "The table's means and order use your weights. Ranks, intervals, counts and changes need all the answers, "
        + "so they are left out: download the weights, and render with --weights weights.yaml."
      : "Every weight is zero, so there is no score. Give a metric some weight.";
    form.querySelector("[role=status]").textContent = hasMoved ? advice : "";
    document.body.classList.toggle("reweighted", hasMoved);
    all("th", table).forEach((header) => header.removeAttribute("aria-sort"));
    table.tBodies[0].replaceChildren(...asPublished.map((row) => row.cloneNode(true)));
    if (hasMoved) reweigh(table, weights, data);
  }

  // The table changes height, and a slider must not move from under the pointer.
  function updateInPlace(positions) {
    const before = form.getBoundingClientRect().top;
    table.parentElement.style.minHeight = `${table.parentElement.offsetHeight}px`;
    update(positions);
    scrollBy(0, form.getBoundingClientRect().top - before);
  }

  form.addEventListener("input", () => updateInPlace(Object.fromEntries(new FormData(form))));
  form.addEventListener("reset", () => updateInPlace(start));
  form.parentElement.hidden = false;
  update(start);
}

setUpSliders(document.querySelector(".sliders"), askbenchSums);
