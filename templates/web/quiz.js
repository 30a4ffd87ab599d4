// Saves a quiz's answers as they are typed. Until the server has an answer, the browser keeps it too.
(() => {
  "use strict";
  const form = document.querySelector("[data-save]");
  if (!form) return;
  const WANTS_JSON = { Accept: "application/json" };
  const status = form.querySelector(".saved");
  const isLocked = !status;
  const clock = document.querySelector("[data-clock]");
  const names = [...form.querySelectorAll("[name=question]")].map((input) => input.value);
  const controls = (name) => [...form.querySelectorAll(`[name=${name}]`)];
  const part = (name, ending) => document.getElementById(`${name}-${ending}`);

  // By question: the last answer that the server showed, then each that was sent since with no reply.
  const seen = new Map(names.map((name) => [name, [part(name, "seen").value]]));
  const changed = new Set();
  const clashing = new Map(); // By question: what another tab or device has saved.
  let turn = Promise.resolve();
  let timer;
  let isLeaving = false;
  let closed = null; // Why the server takes no more answers.

  function say(text, isFault = false) {
    if (isLocked) return;
    status.textContent = text;
    status.classList.toggle("unsaved", isFault);
  }

  // An answer as the server writes it. In an order, a gap keeps the later choices in their places.
  const isOrder = (control) => Boolean(control.closest(".places"));
  const isTicked = (control) => control.type === "radio" || control.type === "checkbox";
  const values = (name) => controls(name).filter((each) => each.checked || !isTicked(each)).map((each) => each.value);
  function read(name) {
    const all = values(name);
    return (isOrder(controls(name)[0]) && all.some(Boolean) ? all : all.filter(Boolean)).join(", ");
  }

  function isEdited(control) {
    if (isTicked(control)) return control.checked !== control.defaultChecked;
    return control.value !== (control.defaultValue ?? control.querySelector("[selected]")?.value ?? "");
  }

  function write(name, answer) {
    const chosen = answer.split(", ");
    controls(name).forEach((control, place) => {
      if (isTicked(control)) control.checked = chosen.includes(control.value);
      else if (isOrder(control)) control.value = chosen[place] ?? "";
      else if (control.options) control.value = [...control.options].find((each) => chosen.includes(each.value))?.value ?? "";
      else control.value = answer;
    });
  }

  function stored(action, name, ...value) {
    try {
      return localStorage[action](JSON.stringify([form.dataset.save, form.dataset.student, name]), ...value);
    } catch {
      return null; // The browser allows no storage, so the page's own copy must do.
    }
  }
  const keep = (name) => stored("setItem", name, JSON.stringify({ answer: read(name), seen: seen.get(name) }));
  const kept = (name) => JSON.parse(stored("getItem", name));

  function see(name, answer) {
    seen.set(name, [answer]);
    part(name, "seen").value = answer;
  }

  function showClash(name, theirs) {
    const box = part(name, "clash");
    clashing.set(name, theirs);
    box.querySelector("span").textContent = theirs;
    box.hidden = false;
  }

  function settleClash(name, keepsTheirs) {
    if (keepsTheirs) write(name, clashing.get(name));
    see(name, clashing.get(name));
    clashing.delete(name);
    part(name, "clash").hidden = true;
    controls(name)[0].focus();
    noteChange(name);
  }

  function post(sent) {
    const body = new URLSearchParams({ csrf_token: form.elements.csrf_token.value });
    for (const [name, answer] of sent) {
      if (seen.get(name).at(-1) !== answer) seen.get(name).push(answer);
      // Fifty versions of an essay would be more than the server takes.
      const most = answer.length > 300 ? 4 : 50;
      seen.get(name).splice(1, Math.max(seen.get(name).length - most, 0));
      keep(name);
      body.append("question", name);
      for (const value of values(name)) body.append(name, value);
      for (const value of seen.get(name)) body.append(`${name}-seen`, value);
    }
    const signal = AbortSignal.timeout(20_000);
    const keepalive = body.toString().length < 30_000; // Browsers refuse to keep more than 64 kB alive in all.
    return fetch(form.dataset.save, { method: "POST", body, headers: WANTS_JSON, keepalive, signal });
  }
  const unsent = () => new Map([...changed].map((name) => [name, read(name)]));

  // Signing in with a new link outdates the form's token.
  async function renewToken() {
    const state = await (await fetch(form.dataset.save, { headers: WANTS_JSON })).json();
    if (state.student !== form.dataset.student) return false;
    document.querySelectorAll("[name=csrf_token]").forEach((input) => (input.value = state.csrf_token));
    return true;
  }

  // Returns why the answers are not saved, if they are not.
  async function exchange(showsOthers) {
    const sent = unsent();
    const reply = await post(sent);
    if (reply.status === 400 && (await renewToken())) return "Trying again.";
    if ([400, 401, 403].includes(reply.status)) return "Open your personal link in another tab. Your answers wait here.";
    if (reply.status >= 500) throw new Error("The server is away.");
    if (!reply.ok) return reply.text();
    const { answers, difficulties, clashes, refusal } = await reply.json();
    for (const name of names.filter((name) => name in answers)) {
      if (clashes.includes(name)) {
        showClash(name, answers[name]);
      } else if (sent.has(name)) {
        clashing.delete(name);
        part(name, "clash").hidden = true;
        see(name, sent.get(name));
        if (read(name) !== sent.get(name)) keep(name);
        else {
          changed.delete(name);
          if (kept(name)?.answer === sent.get(name)) stored("removeItem", name);
        }
      } else if (showsOthers && !changed.has(name) && !controls(name).includes(document.activeElement)) {
        write(name, answers[name]);
        see(name, answers[name]);
      }
      part(name, "difficulty").textContent = changed.has(name) ? "" : difficulties[name];
    }
    closed = refusal;
    return "";
  }

  // One exchange at a time. The promise says whether all is saved.
  function save(showsOthers = true) {
    clearTimeout(timer);
    return (turn = turn.then(async () => {
      const fault = await exchange(showsOthers).catch(() => "The server did not answer. Trying again.");
      if (fault) say(`${changed.size ? "Not saved" : "Not handed in"}. ${fault}`, true);
      else if (clashing.size) {
        const number = names.findIndex((name) => clashing.has(name)) + 1;
        say(`Not saved. Choose which answer to keep in question ${number}.`, true);
      } else if (closed) say(closed, true);
      else if (!changed.size) say(`Saved. ${form.dataset.promise}`);
      if (fault || changed.size > clashing.size) saveSoon(fault ? 3000 : 500);
      return !fault && !changed.size;
    }));
  }

  function saveSoon(milliseconds) {
    clearTimeout(timer);
    timer = setTimeout(save, milliseconds);
  }

  function noteChange(name) {
    changed.add(name);
    keep(name);
    say("Saving…");
    saveSoon(clock?.dataset.seconds <= 5 ? 0 : 500); // In a sitting's last seconds, nothing can wait.
  }

  for (const name of names) {
    const earlier = kept(name);
    if (!earlier) continue;
    if (earlier.answer === read(name)) stored("removeItem", name);
    else if (isLocked) part(name, "difficulty").textContent = `“${earlier.answer}” was entered here, but never reached the server.`;
    else {
      write(name, earlier.answer);
      seen.set(name, earlier.seen);
      noteChange(name);
    }
  }
  if (isLocked) return;
  // On a slow line, the page can be answered before this script arrives.
  names.filter((name) => controls(name).some(isEdited)).forEach(noteChange);

  form.addEventListener("input", ({ target }) => noteChange(target.name));
  form.addEventListener("click", ({ target }) => {
    if (target.dataset.settle) settleClash(target.dataset.settle, "keepsTheirs" in target.dataset);
  });
  // The page is left only once the server has every answer.
  form.addEventListener("submit", async (event) => {
    if (isLeaving) return;
    event.preventDefault();
    const button = event.submitter;
    const handsIn = button?.name === "hand_in";
    say("Saving…");
    const isSaved = await save(!handsIn);
    if (isSaved && handsIn && !isLeaving) {
      isLeaving = true;
      form.requestSubmit(button);
    } else if (clashing.size) part([...clashing.keys()][0], "clash").scrollIntoView({ block: "center" });
    else if (handsIn && !isSaved) say(`${status.textContent} Press Hand in again once it says “Saved”.`, true);
  });
  const sendAtOnce = () => changed.size && post(unsent()).catch(() => null);
  addEventListener("pagehide", sendAtOnce);
  addEventListener("pageshow", () => (isLeaving = false));
  addEventListener("online", () => changed.size && save());
  document.addEventListener("visibilitychange", () => document.hidden && sendAtOnce());
  const warn = (event) => changed.size && event.preventDefault();
  addEventListener("beforeunload", warn);
  document.addEventListener("time-up", () => removeEventListener("beforeunload", warn));
})();

// An upload takes along only the answers that the server has, so it waits for those that are still kept here.
(() => {
  "use strict";
  const form = document.querySelector("[data-quiz]");
  if (!form) return;
  const { quiz, student } = form.dataset;
  const question = document.getElementById("unsent");

  function keptAnswers() {
    const start = JSON.stringify([quiz, student]).replace(/]$/, ",");
    try {
      const own = Object.entries(localStorage).filter(([key]) => key.startsWith(start));
      return own.map(([key, value]) => [JSON.parse(key)[2], JSON.parse(value).answer]);
    } catch {
      return []; // The browser allows no storage.
    }
  }

  form.addEventListener("submit", async (event) => {
    const kept = keptAnswers();
    if (!kept.length || question.querySelector("input").checked) return;
    event.preventDefault();
    // A tab that was closed at once has sent its answers, but never learnt that they arrived.
    const options = { headers: { Accept: "application/json" }, signal: AbortSignal.timeout(5000) };
    const saved = await fetch(quiz, options).then((reply) => reply.json()).catch(() => null);
    const hasArrived = ([name, answer]) => (saved.answers[name] ?? answer).trim() === answer.trim();
    if (saved && kept.every(hasArrived)) form.submit();
    else question.hidden = false;
  });
})();
