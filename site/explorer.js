// The explorer. Its state is the part of the address after the #, so every view can be linked to and gone back to.
"use strict";

const PAGE_QUESTIONS = 25;
const PLAIN_LETTERS = { ß: "ss", ø: "o", ł: "l", đ: "d", ı: "i", æ: "ae", œ: "oe", ς: "σ" };

const form = document.querySelector(".filters");
const list = document.getElementById("questions");
const unfiltered = [...list.childNodes];
const facets = new Map(askbenchIndex.facets.map((facet) => [facet.name, facet]));
const questions = askbenchIndex.questions.map(([number, pages, id, text, references, first, size]) => ({
  number, pages, text, references,
  answers: Array.from({ length: size }, (_, at) => first + at),
  searched: folded(`${text} ${references} ${id}`),
}));

// Selecting

function folded(text) {
  return text.replace(/["'`´ʼ‘-‟‹›«»′″「」]/g, "'").normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase()
    .replace(/[ßøłđıæœς]/g, (letter) => PLAIN_LETTERS[letter]);
}

const valuesOf = (facet, answer) => facet.sets[facet.answers[answer]].map((at) => facet.values[at]);

// An answer must have every value that is asked for, but any one of the providers will do.
function answerTest(facet, wanted) {
  const quantifier = facet.name === "provider" ? "some" : "every";
  const places = wanted.map((value) => facet.values.indexOf(value));
  const passes = facet.sets.map((set) => places[quantifier]((at) => set.includes(at)));
  return (answer) => passes[facet.answers[answer]];
}

function matches(state) {
  const tests = [...facets.values()].filter(({ name }) => state.has(name)).map((each) => answerTest(each, state.getAll(each.name)));
  const words = folded(state.get("q") ?? "").split(/\s+/);
  const providersIn = (answers) => new Set(answers.map((answer) => facets.get("provider").answers[answer])).size;
  const fewestProviders = state.has("paired") ? state.getAll("provider").length : 1;
  return questions
    .filter((question) => !state.has("question") || question.number === Number(state.get("question")))
    .filter((question) => !state.has("asked_of") || providersIn(question.answers) >= Number(state.get("asked_of")))
    .filter((question) => words.every((word) => question.searched.includes(word)))
    .map((question) => ({ question, answers: question.answers.filter((answer) => tests.every((test) => test(answer))) }))
    .filter(({ answers }) => answers.length && providersIn(answers) >= fewestProviders);
}

const answerCount = (found) => found.reduce((count, { answers }) => count + answers.length, 0);

function inWords(state) {
  const phrases = [...facets.values()].filter(({ name }) => state.has(name)).map(({ name, phrase, words }) => {
    const values = state.getAll(name).map((value) => (Object.hasOwn(words, value) ? words[value] : value));
    return phrase.replace("{}", () => values.join(name === "provider" ? " or " : " and "));
  });
  if (state.has("paired")) phrases.push("on questions where both have one");
  if (state.has("asked_of")) phrases.push(`on questions that ${counted(Number(state.get("asked_of")), "provider")} were asked`);
  if (state.has("question")) phrases.push("one question");
  if (state.has("q")) phrases.push(`matching “${state.get("q")}”`);
  return phrases;
}

// The address. The number of the page is `p`, because `page` is the filter of a cited page.

function stateNow() {
  return new URLSearchParams([...new URLSearchParams(location.hash.slice(1))].filter(([, value]) => value));
}

function changed(state, changes) {
  const next = new URLSearchParams(state);
  for (const [name, value] of Object.entries({ p: "", at: "", ...changes })) {
    if (value) next.set(name, value);
    else next.delete(name);
  }
  return next;
}

// Showing. A page on disk may not fetch, so other pages' answers come as scripts.

const loaded = new Map([[Number(form.dataset.page), Promise.resolve(all("article", list))]]);
window.askbenchPages = {};

function articlesOn(page) {
  if (!loaded.has(page)) {
    loaded.set(page, new Promise((resolve) => {
      const script = element("script", { src: `${form.dataset.slug}-${page}.js` });
      script.onload = script.onerror = () =>
        resolve(all("article", element("template", { innerHTML: askbenchPages[page] ?? "" }).content));
      document.head.append(script);
    }));
  }
  return loaded.get(page);
}

async function articlesOf({ question, answers }, state) {
  const pages = await Promise.all(question.pages.map(articlesOn));
  const [article, ...rest] = pages.flat().filter(({ id }) => id === `q${question.number}`).map((each) => document.importNode(each, true));
  if (!article) return outline(question, answers);
  article.querySelector(".columns").append(...rest.flatMap((part) => all(".column", part)));
  all(".answer", article).filter((card) => !answers.includes(Number(card.dataset.answer))).forEach((card) => card.remove());
  all(".column", article).filter((column) => !column.querySelector(".answer")).forEach((column) => column.remove());
  article.querySelector("h2 a").href = `#${changed(state, { at: question.number })}`;
  return article;
}

function outline(question, answers) {
  const columns = answers.map((answer) => element("div", { className: "column" },
    element("h3", {}, ...valuesOf(facets.get("provider"), answer)),
    element("div", { className: "answer" }, valuesOf(facets.get("verdict"), answer).join(", "))));
  const about = `${question.references && `Reference: ${question.references} · `}not shown in full`;
  return element("article", { className: "question card", id: `q${question.number}` },
    element("h2", { dir: "auto" }, question.text), element("p", { className: "note" }, about),
    element("div", { className: "columns" }, ...columns));
}

function pager(state, page, pages, label) {
  const nav = element("nav", { className: "pager", ariaLabel: label });
  const link = (number, text) => element("a", { href: `#${changed(state, { p: number })}` }, text);
  for (let number = 1; number <= pages; number++) {
    if (number === 1 || number === pages || Math.abs(number - page) <= 2) {
      nav.append(Object.assign(link(number, number), { ariaCurrent: number === page ? "page" : null }));
    } else if (nav.lastChild.tagName === "A") nav.append(element("span", {}, "…"));
  }
  if (page < pages) nav.append(Object.assign(link(page + 1, "Next"), { rel: "next" }));
  return pages > 1 ? nav : "";
}

// A share opens the answers that it counts. The rest of those that it is a share of are one click away.
function describe(state, found) {
  const metric = state.get("yes") ?? state.get("no");
  const wider = metric && !state.has("has") && changed(state, { yes: "", no: "", has: metric });
  const [count, whole] = [answerCount(found), wider ? answerCount(matches(wider)) : 0];
  const answers = whole > count ? `${count.toLocaleString("en")} of ${counted(whole, "answer")}` : counted(count, "answer");
  document.getElementById("matches").replaceChildren(
    element("b", {}, answers), `, to ${counted(found.length, "question")}. Selected: ${inWords(state).join("; ")}.`);
  const other = state.has("yes") ? { yes: "", no: metric } : { no: "", yes: metric };
  const links = [[changed(state, other), "Show the others"], [wider, "Show them all"]];
  document.getElementById("wider").replaceChildren(
    ...(whole > count ? links.map(([next, text]) => element("a", { href: `#${next}` }, text)) : []));
}

async function show() {
  const [address, state] = [location.hash, stateNow()];
  for (const input of all("[name]", form)) fillIn(input, state.getAll(input.name));
  if (!inWords(state).length) {
    all("#matches, #wider").forEach((each) => each.replaceChildren());
    if (list.firstChild !== unfiltered[0]) list.replaceChildren(...unfiltered);
    return document.getElementById(`q${state.get("at")}`)?.scrollIntoView();
  }
  const found = matches(state);
  const pages = Math.ceil(found.length / PAGE_QUESTIONS);
  const place = found.findIndex(({ question }) => question.number === Number(state.get("at")));
  const wanted = place < 0 ? Number.parseInt(state.get("p")) || 1 : Math.floor(place / PAGE_QUESTIONS) + 1;
  const page = Math.max(1, Math.min(wanted, pages));
  const onPage = found.slice((page - 1) * PAGE_QUESTIONS, page * PAGE_QUESTIONS);
  const articles = await Promise.all(onPage.map((match) => articlesOf(match, state)));
  if (address !== location.hash) return; // The reader has moved on meanwhile.
  describe(state, found);
  list.replaceChildren(pager(state, page, pages, "Pages"), ...articles, pager(state, page, pages, "Pages, again"));
  if (place >= 0) articles[place % PAGE_QUESTIONS].scrollIntoView();
  else if (state.has("p")) document.getElementById("matches").scrollIntoView();
}

// The form

function control({ name, label, phrase, values }) {
  if (!phrase.includes("{}")) {
    return element("label", { className: "tick" }, element("input", { type: "checkbox", name, value: values[0] }), ` ${label}`);
  }
  const options = ["", ...values].map((value) => element("option", { value }, value || "All"));
  return element("label", {}, `${label} `, element("select", { name }, ...options));
}

function fillIn(input, values) {
  if (input.type === "checkbox") input.checked = values.length > 0;
  else if (input.value !== (values[0] ?? "") || values.length > 1) input.value = values.length > 1 ? null : values[0] ?? "";
}

// A verdict of the reader's own choice replaces one that a number's link brought, and narrows any other selection.
function isNarrowedByVerdict(state) {
  const isVerdict = (name) => facets.get("verdict").values.includes(facets.get(name).words[state.get(name)]);
  return ["yes", "no"].some((name) => state.has(name) && !isVerdict(name));
}

function go(state, how = "pushState") {
  history[how](null, "", `#${state}`);
  show();
}

form.lastElementChild.before(...askbenchIndex.facets.filter(({ label, values }) => label && values.length).map(control));
let isTyping = false; // A word is one step back, and not one for each letter.
form.addEventListener("input", ({ target }) => {
  const value = target.type === "checkbox" && !target.checked ? "" : target.value;
  const replaced = target.name === "verdict" && !isNarrowedByVerdict(stateNow()) ? { yes: "", no: "", has: "", ungraded: "" } : {};
  const unpaired = target.name === "provider" ? { paired: "" } : {};
  go(changed(stateNow(), { [target.name]: value, ...replaced, ...unpaired }), isTyping && target.name === "q" ? "replaceState" : "pushState");
  isTyping = target.name === "q";
});
form.addEventListener("focusout", () => { isTyping = false; });
form.addEventListener("reset", () => { isTyping = false; go(""); });
form.addEventListener("submit", (event) => event.preventDefault());
document.querySelector(".skip").addEventListener("click", (event) => {
  event.preventDefault(); // Its address would replace the filter's.
  document.getElementById("main").focus();
});
addEventListener("hashchange", () => { isTyping = false; show(); });
form.hidden = false;
show();
