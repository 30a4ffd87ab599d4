// Every page works without this. It signs in from a link and watches for results.
(() => {
  "use strict";
  const WANTS_JSON = { Accept: "application/json" };
  const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));
  const each = (selector, enhance) => document.querySelectorAll(selector).forEach(enhance);

  function signIn(form) {
    const useLink = () => {
      // A link that was cut short goes to the server too, which says so. Other pages' addresses have anchors.
      const isLink = location.hash.length >= 32 || location.pathname === new URL(form.action).pathname;
      if (!isLink || ["", "#content"].includes(location.hash)) return;
      form.elements.link.value = location.hash.slice(1);
      history.replaceState(null, "", location.pathname);
      // Someone who is signed in already must agree: the link may be another person's, sent as a trick.
      if ("atOnce" in form.dataset) form.submit();
    };
    addEventListener("hashchange", useLink);
    useLink();
  }

  function limitSize(input) {
    input.addEventListener("change", () => {
      const most = Number(input.dataset.mostMb);
      const size = [...input.files].reduce((sum, file) => sum + file.size, 0) / 1e6;
      input.setCustomValidity(size > most ? `That is more than ${most} MB. Clear the notebook's outputs.` : "");
      input.reportValidity();
    });
  }

  // Reloads when the server's state moves on. With data-gently, a reader who has begun is offered a link instead.
  async function watch(element) {
    const gently = "gently" in element.dataset;
    let isReading = false;
    for (const kind of ["keydown", "pointerdown", "wheel"]) addEventListener(kind, () => (isReading = true));
    // A large class's page is slow to make, and must not take the server from its students.
    const [load] = performance.getEntriesByType("navigation");
    if (gently) await pause(1000 + 10 * (load.responseStart - load.requestStart));
    for (let delay = 200; ; delay = Math.min(delay * 1.3, 5000)) {
      await pause(delay);
      if (document.hidden) continue;
      const reply = await fetch(element.dataset.watch, { headers: WANTS_JSON }).catch(() => null);
      const words = element.querySelector("span");
      element.classList.toggle("failed", !reply?.ok);
      if (!reply?.ok) {
        const cause = reply?.status === 401 ? "You are signed out" : "The server does not answer";
        if (words && !words.textContent.startsWith(cause)) words.textContent = `${cause}, so this page may be out of date.`;
        continue;
      }
      const { state, text } = await reply.json();
      if (words && words.textContent !== text) words.textContent = text;
      if (state === element.dataset.state) continue;
      if (!(gently && isReading)) return location.reload();
      element.querySelector("a").hidden = false;
    }
  }

  // One panel of the toolbar is open at a time, and Escape closes it.
  function closePanels(toolbar) {
    const open = () => toolbar.querySelectorAll("details[open]");
    for (const kind of ["click", "focusin"]) {
      addEventListener(kind, ({ target }) => open().forEach((panel) => (panel.open = panel.contains(target))));
    }
    addEventListener("keydown", ({ key }) => {
      for (const panel of key === "Escape" ? open() : []) {
        panel.open = false;
        panel.querySelector("summary").focus();
      }
    });
  }

  each("#sign-in", signIn);
  each("[data-most-mb]", limitSize);
  each("[data-watch]", watch);
  each(".toolbar", closePanels);
})();
