// Every page works without this. It signs in from a link, saves quiz answers and watches for results.
(() => {
  "use strict";
  const WANTS_JSON = { Accept: "application/json" };
  const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));
  const each = (selector, enhance) => document.querySelectorAll(selector).forEach(enhance);

  function signIn(form) {
    const useLink = () => {
      if (location.hash.length < 32) return;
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
      if (!reply?.ok) continue;
      const { state, text } = await reply.json();
      const words = element.querySelector("span");
      if (words && words.textContent !== text) words.textContent = text;
      if (state === element.dataset.state) continue;
      if (!(gently && isReading)) return location.reload();
      element.querySelector("a").hidden = false;
    }
  }

  // Only the questions that changed are sent, so an old tab cannot undo what another has saved.
  function saveAsYouGo(form) {
    const status = form.querySelector(".saved");
    const changed = new Set();
    let isSaving = false;
    let isLeaving = false;

    function say(text, isFault = false) {
      status.textContent = text;
      status.classList.toggle("unsaved", isFault);
    }

    async function send(names) {
      const all = new FormData(form);
      const body = new URLSearchParams({ csrf_token: all.get("csrf_token") });
      for (const name of names) {
        body.append("question", name);
        for (const value of all.getAll(name)) body.append(name, value);
      }
      const reply = await fetch(form.dataset.save, { method: "POST", body, headers: WANTS_JSON, keepalive: true });
      if (reply.status >= 500) throw new Error("The server is away.");
      if (!reply.ok) return reply.text();
      for (const [name, difficulty] of Object.entries(await reply.json())) {
        document.getElementById(`${name}-difficulty`).textContent = changed.has(name) ? "" : difficulty;
      }
      return "";
    }

    async function save() {
      isSaving = true;
      say("Saving…");
      while (changed.size && !isLeaving) {
        await pause(500);
        if (isLeaving) break;
        const names = [...changed];
        changed.clear();
        const refusal = await send(names).catch(() => "The server did not answer. Trying again.");
        if (refusal) {
          names.forEach((name) => changed.add(name));
          say(`Not saved. ${refusal}`, true);
          await pause(3000);
        } else if (!changed.size) say("Saved. Answers count once you hand them in.");
      }
      isSaving = false;
    }

    form.addEventListener("input", ({ target }) => {
      isLeaving = false;
      changed.add(target.name);
      if (!isSaving) save();
    });
    form.addEventListener("submit", () => (isLeaving = true));
    addEventListener("beforeunload", (event) => isSaving && !isLeaving && event.preventDefault());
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
  each("[data-save]", saveAsYouGo);
  each(".toolbar", closePanels);
})();
