// Sorting, the explorer's filters and the weight sliders. Every number is in the HTML without this.
"use strict";

const all = (selector, within = document) => [...within.querySelectorAll(selector)];

function element(tag, text = "", properties = {}) {
  return Object.assign(document.createElement(tag), { textContent: text }, properties);
}

// Sorting

function sortRows(table, column, direction) {
  const numeric = table.tHead.rows[0].cells[column].classList.contains("number");
  const body = table.tBodies[0];
  const rows = [...body.rows].sort((a, b) => {
    const [x, y] = [a.cells[column], b.cells[column]];
    if (!numeric) return direction * x.textContent.localeCompare(y.textContent, "en", { numeric: true });
    const [first, second] = [x.dataset.value, y.dataset.value];
    if (!first || !second) return !first - !second; // What has no value goes last, either way.
    return direction * (first - second);
  });
  body.append(...rows);
}

function makeSortable(table) {
  const headers = [...table.tHead.rows[0].cells];
  headers.forEach((header, column) => {
    const button = element("button", "", { type: "button" });
    button.append(header.firstChild);
    header.prepend(button);
    const highestFirst = header.classList.contains("number") && !/lower is better|^Rank/.test(header.textContent);
    button.addEventListener("click", () => {
      const now = header.getAttribute("aria-sort");
      const descending = now ? now === "ascending" : highestFirst;
      headers.forEach((other) => other.removeAttribute("aria-sort"));
      header.setAttribute("aria-sort", descending ? "descending" : "ascending");
      sortRows(table, column, descending ? -1 : 1);
    });
  });
}

// The explorer. Its state is the part of the address after the #.

const LISTED_AT_ONCE = 100;
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

function questionsOf(index) {
  return index.questions.map(([number, pages, text, references, slices, disputed, outcomes]) => ({
    number, pages, text, references, disputed,
    slices: index.slices[slices],
    answers: outcomes.map((at) => ({ provider: index.outcomes[at][0], outcomes: index.outcomes[at][1] })),
    searched: folded(`${text} ${references}`),
  }));
}

function answerFits(answer, state) {
  return (!state.provider || answer.provider === state.provider)
    && (!state.verdict || answer.outcomes.includes(state.verdict));
}

function questionFits(question, state) {
  return folded(state.q ?? "").split(/\s+/).every((word) => question.searched.includes(word))
    && (!state.question || question.number === Number(state.question))
    && (!state.group || question.slices.includes(`group:${state.group}`))
    && (!state.brand || question.slices.includes(state.brand))
    && (!state.disagree || question.disputed)
    && question.answers.some((answer) => answerFits(answer, state));
}

function fillChoices(form, index) {
  const slices = [...new Set(index.slices.flat())].sort();
  const choices = {
    provider: index.providers,
    group: slices.filter((slice) => slice.startsWith("group:")).map((slice) => slice.slice("group:".length)),
    brand: slices.filter((slice) => !slice.startsWith("group:")),
    verdict: [...new Set(index.outcomes.flatMap(([, words]) => words))].sort(),
  };
  for (const [name, values] of Object.entries(choices)) {
    form.elements[name].append(...values.map((value) => element("option", value, { value })));
    form.elements[name].parentElement.hidden = !values.length;
  }
}

function setUpExplorer(form, index) {
  const questions = questionsOf(index);
  const page = Number(form.dataset.page);
  const elsewhere = document.getElementById("elsewhere");
  const stateNow = () => Object.fromEntries([...new URLSearchParams(location.hash.slice(1))].filter(([, value]) => value));
  const otherPage = (question) => question.pages.find((number) => number !== page);
  const address = (number, state) => `${form.dataset.slug}-${number}.html#${new URLSearchParams(state)}`;
  let listed = LISTED_AT_ONCE;

  function listItem(question, state) {
    const item = element("li");
    const href = otherPage(question) && address(otherPage(question), { ...state, at: question.number });
    const answers = question.answers.filter((answer) => answerFits(answer, state) && answer.outcomes.length);
    const about = [
      question.references && `Reference: ${question.references}`,
      ...answers.map((answer) => `${answer.provider}: ${answer.outcomes.join(", ")}`),
      !href && "not shown in full",
    ];
    item.append(href ? element("a", question.text, { href }) : question.text);
    item.append(element("small", about.filter(Boolean).join(" · ")));
    return item;
  }

  function show() {
    const { at, ...state } = stateNow();
    const filtering = Object.keys(state).length > 0;
    const found = questions.filter((question) => questionFits(question, state));
    if (state.question && found[0]?.pages.length && !found[0].pages.includes(page)) {
      return location.replace(address(found[0].pages[0], state));
    }
    const ids = new Set(found.map((question) => `q${question.number}`));
    all("article").forEach((article) => { article.hidden = !ids.has(article.id); });
    for (const card of all(".answer")) {
      card.hidden = !answerFits({ provider: card.dataset.provider, outcomes: card.dataset.outcomes.split("|") }, state);
    }
    const others = filtering ? found.filter((question) => otherPage(question) || !question.pages.length) : [];
    elsewhere.hidden = !others.length;
    elsewhere.querySelector("ul").replaceChildren(...others.slice(0, listed).map((each) => listItem(each, state)));
    elsewhere.querySelector("button").hidden = others.length <= listed;
    all(".pager").forEach((pager) => { pager.hidden = filtering; });
    const here = found.filter((question) => question.pages.includes(page)).length;
    document.getElementById("matches").textContent =
      filtering ? `Matching: ${found.length} of ${questions.length} questions, ${here} on this page.` : "";
    if (at) document.getElementById(`q${at}`)?.scrollIntoView();
  }

  function fromAddress() {
    const state = stateNow();
    for (const input of all("[name]", form)) {
      input[input.type === "checkbox" ? "checked" : "value"] = state[input.name] ?? "";
    }
    show();
  }

  function toAddress(entries) {
    history.replaceState(null, "", `#${new URLSearchParams(entries.filter(([, value]) => value))}`);
    listed = LISTED_AT_ONCE;
    show();
  }

  fillChoices(form, index);
  form.addEventListener("input", () => toAddress([...new FormData(form)]));
  form.addEventListener("reset", () => toAddress([]));
  form.addEventListener("submit", (event) => event.preventDefault());
  elsewhere.querySelector("button").addEventListener("click", () => { listed += LISTED_AT_ONCE; show(); });
  addEventListener("hashchange", fromAddress);
  form.hidden = false;
  fromAddress();
}

// The sliders. They recompute means and nothing else: intervals are Python's alone.

const sum = (values) => values.reduce((a, b) => a + b, 0);

// `groups` hold the sums of questions whose answers lack the same metrics. An answer counts if it has all that weigh.
function meanOf(groups, families) {
  if (families.some((weights) => !sum(Object.values(weights)))) return null;
  const shares = families.flatMap((weights) => Object.entries(weights)
    .filter(([, weight]) => weight)
    .map(([name, weight]) => [name, weight / sum(Object.values(weights)) / families.length]));
  let [total, questions] = [0, 0];
  for (const group of groups) {
    const counted = group.answers.filter((scores) => shares.every(([name]) => name in scores));
    if (!counted.length) continue;
    total += sum(counted.flatMap((scores) => shares.map(([name, share]) => share * scores[name]))) / counted.length;
    questions += group.questions;
  }
  return questions ? total / questions : null;
}

function setUpSliders(form) {
  const [published, sums] = [JSON.parse(form.dataset.weights), JSON.parse(form.dataset.sums)];
  const table = form.closest("section").querySelector("table");
  const body = table.tBodies[0];
  const asPublished = [...body.rows].map((row) => row.cloneNode(true));
  const columns = all("th[data-metric]", table).filter(({ dataset }) => dataset.metric === "quality" || dataset.metric in published);
  const counts = all("thead th", table).filter((header) => ["n", "Ungraded"].includes(header.firstChild.textContent.trim()));
  const start = Object.fromEntries(all("input", form).map((input) => [input.name, input.value]));

  function update(positions) {
    // A slider that has not moved keeps its exact weight, which may lie between two of its steps.
    const weights = Object.fromEntries(Object.entries(published).map(([family, metrics]) => [family,
      Object.fromEntries(Object.entries(metrics).map(([name, weight]) =>
        [name, positions[name] === start[name] ? weight : Number(positions[name])]))]));
    for (const [name, weight] of Object.values(weights).flatMap(Object.entries)) {
      form.elements[name].nextElementSibling.textContent = weight.toFixed(2);
    }
    const lines = Object.entries(weights).flatMap(([family, metrics]) =>
      [`${family}:`, ...Object.entries(metrics).map(([name, weight]) => `  ${name}: ${weight}`)]);
    form.querySelector("a").href = `data:text/yaml,${encodeURIComponent(`${lines.join("\n")}\n`)}`;

    const moved = Object.keys(start).some((name) => positions[name] !== start[name]);
    form.closest(".chapter").classList.toggle("reweighted", moved);
    body.replaceChildren(...asPublished.map((row) => row.cloneNode(true)));
    if (!moved) return;
    for (const row of body.rows) {
      const provider = new URLSearchParams(row.querySelector("th a").hash.slice(1)).get("provider");
      row.classList.toggle("unranked", !row.cells[0].dataset.value);
      for (const { cellIndex } of counts) row.cells[cellIndex].classList.add("stale");
      for (const { cellIndex, dataset } of columns) {
        const mean = meanOf(sums[provider], dataset.metric in weights ? [weights[dataset.metric]] : Object.values(weights));
        row.cells[cellIndex].dataset.value = mean ?? "";
        row.cells[cellIndex].firstChild.textContent = mean === null ? "–" : mean.toFixed(2);
      }
    }
    all("th", table).forEach((header) => header.removeAttribute("aria-sort"));
    sortRows(table, columns[0].cellIndex, -1);
    body.append(...all(".unranked", body)); // Failing the hard questions must not pay, under any weights.
  }

  form.addEventListener("input", () => update(Object.fromEntries(new FormData(form))));
  form.addEventListener("reset", () => update(start));
  form.hidden = false;
  update(start);
}

all(".scroll table").filter((table) => table.tBodies[0].rows.length > 1).forEach(makeSortable);
all(".sliders").forEach(setUpSliders);
all(".filters").forEach((form) => setUpExplorer(form, askbenchIndex));
