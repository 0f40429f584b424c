// Marking verdicts wrong in the explorer, and downloading the file that `askbench correct` reads.
"use strict";

{
  const COLUMNS = ["set", "question_id", "question", "provider", "repeat", "fingerprint", "label"];
  const cards = document.getElementById("questions");
  const place = `askbench marks ${new URL(".", location.href).pathname}${document.querySelector(".filters").dataset.slug}`;

  // Storage may be blocked, or be kept apart for each file on disk. The tab's name outlasts paging in either case.
  const stores = [
    { read: () => localStorage.getItem(place), write: (text) => localStorage.setItem(place, text) },
    { read: () => window.name, write: (text) => { window.name = text; } },
  ];
  const attempt = (action) => { try { return action(); } catch { return null; } };
  const load = () => {
    const saved = stores.map(({ read }) => attempt(() => JSON.parse(read()))).filter((each) => each?.place === place);
    return new Set(saved.sort((a, b) => b.at - a.at)[0]?.marks);
  };
  const save = (marks) => {
    const text = JSON.stringify({ place, at: Date.now(), marks: [...marks] });
    stores.forEach(({ write }) => attempt(() => write(text)));
    refresh();
  };

  const toggle = (mark) => {
    const marks = load();
    if (!marks.delete(mark)) marks.add(mark);
    save(marks);
  };

  // The apostrophe keeps a spreadsheet from taking text for a formula.
  const cell = (value) => `"${String(value).replace(/^(?=\s*[=+\-@])/, "'").replaceAll('"', '""')}"`;
  const download = () => {
    const lines = [COLUMNS, ...[...load()].map((mark) => JSON.parse(mark))].map((cells) => `${cells.map(cell).join(",")}\r\n`);
    const href = URL.createObjectURL(new Blob(["\ufeff", ...lines], { type: "text/csv" }));
    element("a", { href, download: "corrections.csv" }).click();
  };

  const count = element("span", { ariaLive: "polite" });
  const bar = element("p", { className: "marks card" }, count,
    element("button", { type: "button", onclick: download }, "Download corrections"),
    element("button", { type: "button", onclick: () => save([]) }, "Discard marks"));

  function refresh() {
    const [marks, markable] = [load(), all("[data-mark]", cards)];
    for (const card of markable) {
      const { mark } = card.dataset;
      const button = card.querySelector(".mark-wrong") ?? card.appendChild(element("button", { type: "button", className: "mark-wrong" }));
      button.onclick = () => toggle(mark);
      button.ariaPressed = marks.has(mark);
      button.textContent = marks.has(mark) ? `Marked as ${JSON.parse(mark).at(-1)}` : "Mark verdict wrong";
    }
    count.textContent = `${counted(marks.size, "verdict")} marked, for askbench correct RUN corrections.csv`;
    if (!(marks.size && markable.length)) bar.remove();
    else if (!bar.isConnected) cards.after(bar);
  }

  new MutationObserver(refresh).observe(cards, { childList: true });
  addEventListener("storage", refresh);
  addEventListener("pageshow", refresh);
  refresh();
}
