// Counts down to a deadline, and to the end of a timed sitting. Only the server ends anything, so the page asks it.
(() => {
  "use strict";
  const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));
  const ask = (address) =>
    fetch(address, { headers: { Accept: "application/json" }, signal: AbortSignal.timeout(10_000) })
      .then((reply) => (reply.ok ? reply.json() : null))
      .catch(() => null);

  function digits(seconds) {
    const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
    const places = hours ? [hours, minutes, seconds % 60] : [minutes, seconds % 60];
    return places.map((each, place) => String(each).padStart(place ? 2 : 1, "0")).join(":");
  }

  function addOwnTime(time) {
    const moment = new Date(time.dateTime);
    if (-moment.getTimezoneOffset() === Number(time.dataset.offset)) return;
    const own = moment.toLocaleString("en-GB", { day: "numeric", month: "short", hour: "2-digit", minute: "2-digit" });
    time.append(` (${own} your time)`);
  }

  // The server says for how long the rules, and the cost of handing in, stay true. Then it is asked for new ones.
  async function keepTrue(rules) {
    const since = Date.now(); // Unlike performance.now, it goes on while the computer sleeps.
    const passed = () => (Date.now() - since) / 1000;
    const timer = rules.querySelector("[data-count-down]");
    for (; passed() < rules.dataset.trueFor; await pause(500)) {
      if (timer) timer.textContent = digits(Math.max(0, Math.floor(timer.dataset.countDown - passed())));
    }
    for (; ; await pause(5000)) {
      const text = await fetch(rules.dataset.renew).then((reply) => reply.ok && reply.text()).catch(() => null);
      if (!text) continue;
      const fresh = new DOMParser().parseFromString(text, "text/html");
      const next = fresh.getElementById("rules");
      // Any other page may be in the middle of an upload.
      if (next.dataset.state === "refused" && document.querySelector("[data-save]")) {
        document.dispatchEvent(new Event("time-up"));
        return location.replace(location.pathname);
      }
      const [cost, newCost] = [document, fresh].map((each) => each.getElementById("cost"));
      if (cost && cost.textContent !== newCost.textContent) cost.replaceChildren(...newCost.children);
      rules.replaceWith(next);
      next.querySelectorAll("time[data-offset]").forEach(addOwnTime);
      return next.dataset.renew && keepTrue(next);
    }
  }

  async function awaitCollection(address) {
    for (let delay = 1000; ; delay = Math.min(delay * 1.5, 10_000)) {
      await pause(delay);
      const state = await ask(address);
      if (state && (!state.is_open || state.seconds !== null)) return location.reload();
    }
  }

  async function countDown(clock) {
    const figure = clock.querySelector("[role=timer]");
    const status = clock.querySelector("[role=status]");
    const advice = status.textContent;
    // The computer's own date may be wrong, so only the time that passes is read from it.
    let end = performance.now() + 1000 * clock.dataset.seconds;
    let isAway = false;
    let wake;
    const left = () => Math.max(0, Math.ceil((end - performance.now()) / 1000));

    function show() {
      const seconds = left();
      figure.textContent = digits(seconds);
      clock.dataset.seconds = seconds;
      clock.classList.toggle("partial", 60 < seconds && seconds <= 300);
      clock.classList.toggle("failed", seconds <= 60);
      // A screen reader speaks each change of these words, so they change seldom.
      const warning = seconds <= 60 ? "Under a minute. " : seconds <= 300 ? "Under five minutes. " : "";
      const words = isAway ? "The server cannot be reached. If it is down, you get that time back. Keep this page open." : warning + advice;
      if (status.textContent !== words) status.textContent = words;
    }

    show();
    setInterval(show, 250);
    for (const kind of ["visibilitychange", "online"]) addEventListener(kind, () => wake?.());
    for (;;) {
      await Promise.race([pause(1000 * (isAway ? 2 : Math.min(20, left() + 1))), new Promise((resume) => (wake = resume))]);
      const state = await ask(clock.dataset.clock);
      isAway = !state;
      if (state?.seconds === null) {
        document.dispatchEvent(new Event("time-up"));
        return location.replace(clock.dataset.after);
      }
      if (state) end = performance.now() + 1000 * state.seconds;
    }
  }

  document.querySelectorAll("time[data-offset]").forEach(addOwnTime);
  document.querySelectorAll("[data-renew]").forEach(keepTrue);
  document.querySelectorAll("[data-clock]").forEach(countDown);
  document.querySelectorAll("[data-collecting]").forEach(({ dataset }) => awaitCollection(dataset.collecting));
})();
