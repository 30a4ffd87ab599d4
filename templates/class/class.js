// Sorts, searches and pages the list of students. Only the rows on show are in the document.
(() => {
  "use strict";
  const FIRST_PAGE = 50;
  const NEXT_PAGE = 500;
  // Letters that Unicode does not take apart into a plain one and an accent.
  const PLAIN = { ł: "l", ø: "o", đ: "d", ð: "d", ħ: "h", ı: "i", ß: "ss", æ: "ae", œ: "oe", þ: "th" };

  // Typing "zoe" finds "Zoë", "obrien" finds "O’Brien", and "Okafor, Ada" finds "Ada Okafor".
  const fold = (text) =>
    text
      .toLowerCase()
      .replace(/['’‘ʼ`´]/g, "")
      .normalize("NFKD")
      .replace(/\p{M}/gu, "")
      .replace(/[^ -~]/g, (letter) => PLAIN[letter] ?? letter)
      .replace(/[,;]/g, " ");

  function enhance(section) {
    const body = section.querySelector("tbody");
    const headings = [...section.querySelectorAll("th")];
    const search = section.querySelector("input");
    const status = section.querySelector("[role=status]");
    const more = section.querySelector(".show-more");
    const collator = new Intl.Collator(undefined, { numeric: true, sensitivity: "base" });
    const rows = [...body.rows].map((element) => {
      const cells = [...element.cells].map((cell) => cell.textContent);
      return { element, cells, text: fold(cells.join(" ")) };
    });
    // The browser keeps this with the page's place in its history, through Back and a reload.
    const kept = history.state?.students ?? { search: "", limit: FIRST_PAGE, order: null };
    let { limit, order } = kept;

    function keep() {
      history.replaceState({ ...history.state, students: { search: search.value, limit, order } }, "");
    }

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
      return shown;
    }

    function sort({ column, direction }) {
      const heading = headings[column];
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
    }

    headings.forEach((heading, column) => {
      const button = document.createElement("button");
      button.type = "button";
      button.append(...heading.childNodes);
      button.addEventListener("click", () => {
        order = { column, direction: order?.column === column ? -order.direction : 1 };
        sort(order);
        show();
        keep();
      });
      heading.append(button);
    });
    search.addEventListener("input", () => show((limit = FIRST_PAGE)));
    search.addEventListener("change", keep);
    body.addEventListener("click", keep);
    more.addEventListener("click", () => {
      const first = limit;
      // The button may now be hidden, so the keyboard goes on from the first new row.
      show((limit += NEXT_PAGE))[first].element.querySelector("a").focus();
      keep();
    });
    addEventListener("beforeprint", () => show(Infinity));
    addEventListener("afterprint", () => show());
    section.querySelector(".tools").hidden = false;
    search.value = kept.search;
    if (order && headings[order.column]) sort(order);
    show();
  }

  const start = () => document.querySelectorAll(".class-page #students").forEach(enhance);
  if (document.readyState === "loading") addEventListener("DOMContentLoaded", start);
  else start();
})();
