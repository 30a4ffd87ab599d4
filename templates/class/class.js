// Sorts, searches and pages the list of students. Only the rows on show are in the document.
(() => {
  "use strict";
  const FIRST_PAGE = 50;
  const NEXT_PAGE = 500;

  function enhance(section) {
    const body = section.querySelector("tbody");
    const headings = [...section.querySelectorAll("th")];
    const search = section.querySelector("input");
    const status = section.querySelector("[role=status]");
    const more = section.querySelector(".show-more");
    const collator = new Intl.Collator(undefined, { numeric: true, sensitivity: "base" });
    // Typing "zoe" finds "Zoë".
    const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
    const rows = [...body.rows].map((element) => {
      const cells = [...element.cells].map((cell) => cell.textContent);
      return { element, cells, text: fold(cells.join(" ")) };
    });
    let limit = FIRST_PAGE;

    function show(most = limit) {
      const words = fold(search.value).split(/\s+/);
      const found = rows.filter((row) => words.every((word) => row.text.includes(word)));
      const shown = found.slice(0, most);
      body.replaceChildren();
      for (const { element } of shown) {
        element.hidden = false;
        body.append(element);
      }
      more.hidden = shown.length === found.length;
      const noun = search.value.trim() ? "matching" : "in all";
      status.textContent = `${shown.length.toLocaleString()} shown of ${found.length.toLocaleString()} ${noun}`;
    }

    function sortBy(heading, column) {
      const direction = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      headings.forEach((other) => other.removeAttribute("aria-sort"));
      heading.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
      // Having no score is not a low score: those rows go last either way.
      const byNumber = (...cells) => {
        const [one, other] = cells.map(parseFloat);
        return isNaN(one) - isNaN(other) || direction * (one - other) || 0;
      };
      const byText = (one, other) => direction * collator.compare(one, other);
      const compare = "numeric" in heading.dataset ? byNumber : byText;
      rows.sort((one, other) => compare(one.cells[column], other.cells[column]));
      show();
    }

    headings.forEach((heading, column) => {
      const button = document.createElement("button");
      button.type = "button";
      button.append(...heading.childNodes);
      button.addEventListener("click", () => sortBy(heading, column));
      heading.append(button);
    });
    search.addEventListener("input", () => show((limit = FIRST_PAGE)));
    more.addEventListener("click", () => show((limit += NEXT_PAGE)));
    addEventListener("beforeprint", () => show(Infinity));
    addEventListener("afterprint", () => show());
    section.querySelector(".tools").hidden = false;
    show();
  }

  const start = () => document.querySelectorAll(".class-page #students").forEach(enhance);
  if (document.readyState === "loading") addEventListener("DOMContentLoaded", start);
  else start();
})();
