// The marking page's keys. Its form works without this, which also fetches the next answer without a page load.
(() => {
  "use strict";
  const one = (selector, within = document) => within.querySelector(selector);
  const all = (selector) => [...document.querySelectorAll(selector)];
  const BOXES = "textarea, select, input:not([type=checkbox], [type=hidden])";
  if (!one("#desk")) return;
  let isBusy = false;
  let isUnsaved = false;

  function say(text, tone) {
    Object.assign(one("#status"), { textContent: text, className: `status ${tone}` });
  }

  // Only a preview: the server works the points out, and says what it saved.
  function showTotal() {
    const total = one("#total");
    if (!total) return;
    const typed = one("#adjustment").value.trim().replace("−", "-").replace(",", ".");
    const points = all("[name=item]:checked").reduce(
      (sum, item) => sum + Number(item.dataset.points),
      Number(total.dataset.start) + Number(typed),
    );
    const isAllowed = Math.abs(Number(typed)) <= Number(total.dataset.most) + 0.005;
    const isChosen = (typed || one(".items [data-key]:checked")) && isAllowed;
    total.textContent = isChosen ? +Math.min(Math.max(points, 0), total.dataset.most).toFixed(2) : "–";
  }

  function changed({ target }) {
    if (target.matches(".items [data-key]:checked")) {
      const rivals = target.name === "item" ? "[name=none_applies]" : "[name=item]";
      for (const rival of all(rivals)) rival.checked = false;
    }
    isUnsaved ||= target.matches(".items *, #adjustment, #comment, #reply");
    showTotal();
  }

  const rest = () => one("#answer")?.focus({ preventScroll: true });

  function begin() {
    isUnsaved = "unsaved" in one("#desk").dataset;
    showTotal();
    rest();
    one("#like[data-focus]")?.focus();
  }

  // What was typed stays on the page until the server has answered, so a failure loses nothing.
  async function load(address, body, waiting) {
    if (isBusy) return;
    isBusy = true;
    one("#desk").ariaBusy = "true";
    const slow = setTimeout(say, 300, waiting ?? "Waiting for the server…", "working");
    try {
      const tag = one("#question")?.dataset.tag ?? "";
      const reply = await fetch(address, { method: body ? "POST" : "GET", body, headers: { "Marking-Question": tag } });
      const page = new DOMParser().parseFromString(await reply.text(), "text/html");
      if (one("#desk", page)) show(page, reply.url, tag);
      else if (reply.ok) location.assign(reply.url);
      else if (reply.status === 401) say("Not saved: you are signed out. Sign in in another tab, and try again.", "failed");
      else say(`Not done. ${one("main .card .text", page)?.textContent ?? "Try again, or reload the page."}`, "failed");
    } catch {
      say("The server did not answer, so this may not be saved. Try again once it is back.", "failed");
    } finally {
      clearTimeout(slow);
      one("#desk").ariaBusy = null;
      isBusy = false;
    }
  }

  function show(page, address, tag) {
    const [question, fresh] = [one("#question"), one("#question", page)];
    const scrolled = question?.scrollTop;
    const isKept = tag && tag === fresh?.dataset.tag;
    if (isKept) fresh.replaceWith(question);
    one("main").replaceWith(one("main", page));
    if (isKept) question.scrollTop = scrolled;
    document.title = page.title;
    history.replaceState(null, "", address);
    if (isKept && one("#answer").getBoundingClientRect().top < 0) one("#answer").scrollIntoView();
    if (!isKept) scrollTo(0, 0);
    begin();
  }

  function press(target) {
    if (target.matches(BOXES)) return target.focus();
    if (target.matches("legend")) return target.parentElement.focus();
    target.click();
    if (!target.matches(".tool[open] > summary")) return;
    target.parentElement.scrollIntoView({ block: "nearest" });
    one(BOXES, target.parentElement)?.focus();
  }

  addEventListener("keydown", (event) => {
    const { target } = event;
    const withControl = event.ctrlKey || event.metaKey;
    if (event.isComposing || event.altKey) return;
    if (event.key === "Escape") {
      for (const tool of all(".tool[open]")) tool.open = false;
      return rest();
    }
    if (event.key === "Enter") {
      if (!withControl && target.matches("textarea, a, button, summary")) return;
      event.preventDefault();
      // A key that is held down must not mark answers that nobody has read.
      if (!event.repeat && !isBusy) one((target.closest("[data-enter]") ?? one("#desk")).dataset.enter)?.click();
      return;
    }
    if (withControl || target.matches(BOXES) || event.repeat || isBusy) return;
    // Some layouts have their digits behind Shift.
    const key = /^Digit\d$/.test(event.code) ? event.code.at(-1) : event.key.toLowerCase();
    const selector = `[data-key="${CSS.escape(key)}"]`;
    // Among the like answers, a digit never reaches the rubric.
    const found =
      target.closest("#like") && /^\d$/.test(key)
        ? (one(`[data-like="${key}"]`) ?? one("#like legend"))
        : (one(`#bank[open] ${selector}`) ?? one(`${selector}:not([data-comment])`));
    if (found) {
      event.preventDefault();
      press(found);
    } else if (/^[\d.]$/.test(key) && !one(".items [name=none_applies]")) {
      one("#adjustment")?.focus(); // With no rubric, digits are the points.
      one("#adjustment")?.select();
    }
  });

  addEventListener("click", (event) => {
    const target = event.target.closest("a[data-swap], [data-comment], #suggestion");
    if (!target || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    if (target.matches("a")) {
      if (!isUnsaved) return load(target.href);
      isUnsaved = false;
      return say("This mark is not saved. Press Enter to save it, or go again to leave it.", "partial");
    }
    if (target.id === "suggestion") {
      for (const box of all(".items input[data-key]")) box.checked = "suggested" in box.dataset;
      one("#adjustment").value = one("#adjustment").dataset.suggested;
    } else {
      one("#comment").value = `${one("#comment").value}\n${target.dataset.comment}`.trim();
      one("#bank").open = false;
    }
    changed({ target: one("#comment") });
    rest();
  });

  addEventListener("click", ({ target }) => {
    if (target.closest("#all-like")) for (const box of all("[name=also]")) box.checked = true;
  });

  addEventListener("submit", (event) => {
    const { target: form, submitter } = event;
    if (form.id !== "desk") return;
    event.preventDefault();
    const address = submitter?.getAttribute("formaction") ?? form.getAttribute("action");
    load(address, new URLSearchParams(new FormData(form, submitter)), submitter?.dataset.waiting);
  });

  addEventListener("input", changed);
  begin();
})();
