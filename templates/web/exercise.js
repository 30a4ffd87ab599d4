// The exercise page's buttons: Check, Run and Hint, the downloads, and Hand in.
(() => {
  "use strict";
  const byId = (id) => document.getElementById(id);
  const [desk, results, summary, panel, hints] = ["exercise", "results", "summary", "panel", "hints"].map(byId);
  const fields = [...desk.querySelectorAll("[data-cell]")].map((element) => new Field(element));
  const WAITING = { check: "Checking…", run: "Running…", hint: "Finding a hint…" };
  const UNREACHABLE = "The server cannot be reached.";
  let isBusy = false;
  let presses = 0;

  async function post(address, form, milliseconds, keepalive = false) {
    const size = fields.reduce((sum, field) => sum + field.text.length, 0);
    if (size > desk.dataset.most) throw new Error(`An exercise holds at most ${Number(desk.dataset.most).toLocaleString("en")} characters.`);
    form.set("csrf_token", byId("download").elements.csrf_token.value);
    const options = { method: "POST", body: form, headers: { Accept: "application/json" }, keepalive };
    const reply = await fetch(address, { ...options, signal: AbortSignal.timeout(milliseconds) }).catch(() => null);
    if (reply?.ok && summary.textContent === UNREACHABLE) say("");
    if (reply?.ok) return reply.json();
    if (reply?.status === 401) throw new Error("You are signed out. Sign in again in another tab.");
    // A proxy's error page is not for reading.
    const isOurs = reply?.headers.get("Content-Type")?.startsWith("text/plain");
    throw new Error(isOurs ? await reply.text() : UNREACHABLE);
  }

  function saySaved(state, reason) {
    byId("saving").textContent = state;
    if (byId("unsaved").textContent !== reason) byId("unsaved").textContent = reason;
    byId("unsaved").hidden = !reason;
  }

  function say(words, style = "") {
    [summary.textContent, summary.className] = [words, style];
  }

  function withCells(form) {
    for (const field of fields) form.set(`cell:${field.id}`, field.text);
    return form;
  }

  function ask(action, task, cells) {
    cells.set("action", action);
    cells.set("task", task);
    return post(desk.dataset.try, cells, 600_000);
  }

  // The server has escaped all that students' code said. Lines are marked only in text that has not changed since.
  function show(reply, cells) {
    say(reply.summary, reply.passed ? "passed" : "");
    if ("passed" in reply && byId("go-on")) [byId("go-on").hidden, byId("skip").hidden] = [!reply.passed, reply.passed];
    if ("panel" in reply) panel.innerHTML = reply.panel;
    if ("hints" in reply || reply.passed) hints.innerHTML = reply.hints ?? "";
    for (const place of reply.outputs ? desk.querySelectorAll("[data-output]") : []) {
      place.innerHTML = reply.outputs[place.dataset.output] ?? "";
    }
    for (const field of reply.marks ? fields : []) {
      if (cells.get(`cell:${field.id}`) === field.text) field.mark(reply.marks.filter(({ cell }) => cell === field.id));
    }
  }

  // Tasks that pass would otherwise push it out of sight.
  function showFirstFailure() {
    const failure = panel.querySelector(".part[open]");
    if (failure?.previousElementSibling?.matches(".part")) results.scrollTop = failure.offsetTop - summary.offsetHeight;
  }

  function setBusy(state) {
    isBusy = state;
    for (const button of desk.querySelectorAll("[data-action]")) button.setAttribute("aria-disabled", state);
    panel.setAttribute("aria-busy", state);
  }

  async function act(action, task = "") {
    if (isBusy) return;
    const [press, cells] = [++presses, withCells(new FormData())];
    setBusy(true);
    draft.sendChanges();
    say(WAITING[action], "working");
    const reply = await ask(action, task, cells).catch((error) => say(error.message, "failed"));
    setBusy(false);
    if (reply) show(reply, cells);
    if (action !== "hint" && reply && !reply.passed) hints.innerHTML = "";
    results.scrollTop = 0;
    if (reply?.hints) hints.firstElementChild.focus({ preventScroll: true });
    (reply?.hints ? hints : summary).scrollIntoView({ block: "nearest" });
    if (action === "check" && reply) showFirstFailure();
    if (!reply?.search) return;
    // The verdict stands without the line, so a search that fails or is overtaken says nothing.
    const found = await ask("search", reply.search, cells).catch(() => null);
    if (found && press === presses) show(found, cells);
  }

  function choosePlainBox(box) {
    const apply = () => fields.forEach((field) => field.usePlainBox(box.checked));
    try {
      box.checked = localStorage.getItem("plain-editor") === "true";
      box.addEventListener("change", () => localStorage.setItem("plain-editor", box.checked));
    } catch {
      // The browser allows no storage, so the choice lasts for this page.
    }
    box.addEventListener("change", apply);
    apply();
  }

  choosePlainBox(byId("plain-editor"));
  const draft = new Draft(desk, fields, post, saySaved);

  desk.addEventListener("click", ({ target }) => {
    const { action, taskFrom } = target.closest("[data-action]")?.dataset ?? {};
    if (action) act(action, byId(taskFrom)?.value);
  });
  // The next page shows the draft, so the draft must get there first.
  desk.querySelector("[data-after-saving]")?.addEventListener("click", async (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    await draft.sendChanges();
    location.assign(event.target.href);
  });
  const onKey = (event) => {
    const isInCode = event.target.closest("[data-type=code]");
    const action = event.ctrlKey || event.metaKey ? "check" : event.shiftKey && isInCode && "run";
    if (event.key !== "Enter" || !action || !event.target.closest("[data-cell]")) return;
    event.preventDefault();
    event.stopPropagation();
    act(action);
  };
  desk.addEventListener("keydown", onKey, { capture: true });
  byId("download").addEventListener("formdata", ({ formData }) => withCells(formData));
  byId("hand-in")?.addEventListener("formdata", ({ formData }) => {
    draft.fill(formData);
    draft.leave();
  });
})();
