// Keeps a draft from being lost. Each change goes into the browser's storage at once, and stays there until the
// server has it. The server takes a cell only from a page that has seen what it holds; otherwise the student chooses.
class Draft {
  static MILLISECONDS_BETWEEN_SAVES = 3000;
  static TEXTS_REMEMBERED = 4;

  #tab = Math.random().toString(36).slice(2);
  #seen = new Map(); // By field: the text that the server last had, then those that it may have got since.
  #rivals = new Map(); // By field: how many other versions wait for a choice.
  #timer = null;
  #sending = null;
  #isLeaving = false;

  // `post` sends a form and gives the reply. `say` takes a state, and the reason why the draft is not saved.
  constructor(desk, fields, post, say) {
    Object.assign(this, { desk, fields, post, say });
    for (const field of fields) {
      this.#seen.set(field, [field.area.defaultValue]);
      field.onChange = () => this.#changed(field);
    }
    this.#recover();
    if ("locked" in desk.dataset) return;
    // On a slow line, the page can be typed in before this script arrives.
    for (const field of this.#unsaved) this.#changed(field);
    addEventListener("online", () => this.save());
    addEventListener("focus", () => this.save());
    addEventListener("pageshow", ({ persisted }) => persisted && ((this.#isLeaving = false), this.save()));
    document.addEventListener("visibilitychange", () => (document.hidden ? this.#sendAtOnce() : this.save()));
    addEventListener("pagehide", () => this.#sendAtOnce());
    addEventListener("beforeunload", (event) => !this.#isLeaving && this.#isAtRisk && event.preventDefault());
    document.addEventListener("time-up", () => this.leave());
  }

  leave() {
    this.#isLeaving = true;
  }

  // Adds cells to a form, with what this page has seen in each.
  fill(form, fields = this.fields) {
    for (const field of fields) {
      form.set(`cell:${field.id}`, field.text);
      for (const text of this.#seen.get(field)) form.append(`seen:${field.id}`, text);
    }
    return form;
  }

  // With nothing to send, it still fetches what another device has saved.
  save() {
    if ("locked" in this.desk.dataset) return;
    return (this.#sending ??= this.#exchange().finally(() => (this.#sending = null)));
  }

  async sendChanges() {
    await this.#sending;
    if (this.#toSend.length) await this.save();
  }

  async #exchange() {
    clearTimeout(this.#timer);
    this.#timer = null;
    const sent = new Map(this.#toSend.map((field) => [field, field.text]));
    try {
      const { student, saved, clashes } = await this.post(this.desk.dataset.draft, this.#form(), 15_000);
      if (student !== this.desk.dataset.student) throw new Error("Someone else has signed in on this browser.");
      for (const field of this.fields) this.#settle(field, sent.get(field), saved[field.id], clashes.includes(field.id));
      this.#isAway = false;
      this.#report();
    } catch (error) {
      this.#isAway = true;
      const where = this.#canKeep ? "This browser keeps it, and will send it." : "Keep this page open.";
      if (this.#unsaved.length) this.say("Not saved", `Your draft is not saved. ${error.message} ${where}`);
    }
    if (this.#toSend.length) this.#schedule();
  }

  #isAway = false;
  #canKeep = true;

  get #unsaved() {
    return this.fields.filter((field) => this.#seen.get(field).some((text) => text !== field.text));
  }

  get #toSend() {
    return this.#unsaved.filter((field) => !this.#rivals.get(field));
  }

  get #isAtRisk() {
    return this.#unsaved.length > 0 && (this.#isAway || !this.#canKeep);
  }

  #form() {
    const fields = this.#toSend;
    const form = this.fill(new FormData(), fields);
    for (const field of fields) {
      // The reply may be lost after the server has taken it.
      const [base, ...sent] = this.#seen.get(field);
      this.#seen.set(field, [...new Set([base, ...sent.slice(-Draft.TEXTS_REMEMBERED), field.text])]);
      this.#keep(field);
    }
    return form;
  }

  #sendAtOnce() {
    if (this.#toSend.length && !this.#isLeaving) this.post(this.desk.dataset.draft, this.#form(), 15_000, true).catch(() => {});
  }

  #settle(field, sent, saved, isClash) {
    if (isClash) {
      this.#offer(field, saved, () => this.#seen.set(field, [saved]));
    } else if (sent !== undefined) {
      // Another page may have saved since. Then the next request finds that out.
      this.#seen.set(field, [sent]);
    } else if (saved !== undefined && saved !== field.text && !this.#unsaved.includes(field)) {
      this.#seen.set(field, [saved]);
      field.text = saved;
    }
    this.#keep(field);
  }

  #offer(field, other, onChoice) {
    const notice = document.getElementById("rival").content.firstElementChild.cloneNode(true);
    notice.querySelector("pre").textContent = other;
    this.#rivals.set(field, (this.#rivals.get(field) ?? 0) + 1);
    notice.addEventListener("click", ({ target }) => {
      if (!target.matches("button")) return;
      notice.remove();
      this.#rivals.set(field, this.#rivals.get(field) - 1);
      onChoice();
      if (target.value === "other") field.text = other;
      this.#changed(field);
      this.save();
    });
    field.element.prepend(notice);
  }

  #changed(field) {
    this.#keep(field);
    if (!this.#isAway) this.#report();
    if (this.#toSend.length) this.#schedule();
  }

  #schedule() {
    // The last seconds of a sitting count too.
    const isUrgent = document.querySelector("[data-clock]")?.dataset.seconds < 15;
    this.#timer ??= setTimeout(() => ((this.#timer = null), this.save()), isUrgent ? 300 : Draft.MILLISECONDS_BETWEEN_SAVES);
  }

  #report() {
    const waits = [...this.#rivals.values()].some(Boolean);
    if (waits) this.say("Not saved", "There are two versions of your work. Choose one, above the text that differs.");
    else this.say(this.#unsaved.length ? "Saving…" : "Saved", "");
  }

  // Each tab has keys of its own, so that two tabs cannot overwrite each other there.
  #key(field, tab = this.#tab) {
    return JSON.stringify([this.desk.dataset.draft, this.desk.dataset.student, field.id, tab]);
  }

  #keep(field) {
    try {
      if (!this.#unsaved.includes(field)) return localStorage.removeItem(this.#key(field));
      localStorage.setItem(this.#key(field), JSON.stringify({ text: field.text, seen: this.#seen.get(field) }));
    } catch {
      this.#canKeep = false; // The browser allows no storage, or has no room.
    }
  }

  // Takes up what earlier tabs could not send.
  #recover() {
    let entries = [];
    try {
      entries = Object.entries(localStorage);
    } catch {
      this.#canKeep = false;
    }
    for (const field of this.fields) {
      const start = this.#key(field, "").replace(/""]$/, "");
      for (const [key, value] of entries.filter(([key]) => key.startsWith(start))) {
        const { text, seen } = JSON.parse(value);
        const forget = () => localStorage.removeItem(key);
        if (text === field.text) {
          forget();
        } else if ("locked" in this.desk.dataset) {
          this.#showLeftOver(field, text);
        } else if (this.#unsaved.includes(field) || !seen.includes(field.text)) {
          this.#offer(field, text, forget);
          this.#report();
        } else {
          field.text = text;
          if (this.#canKeep) forget();
        }
      }
    }
  }

  #showLeftOver(field, text) {
    const notice = document.getElementById("rival").content.firstElementChild.cloneNode(true);
    notice.querySelector("p").textContent = "This browser has a version that did not reach the server in time.";
    notice.querySelector("pre").textContent = text;
    notice.querySelector(".actions").remove();
    field.element.prepend(notice);
  }
}
