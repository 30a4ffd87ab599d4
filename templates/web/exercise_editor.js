// One cell that can be typed in. Its textarea always holds the text, and for code Ace stands in front of it.
class Field {
  #editor = null;
  #markers = [];

  constructor(element) {
    this.element = element;
    this.id = element.dataset.cell;
    this.area = element.querySelector("textarea");
    this.onChange = () => {};
    this.area.addEventListener("input", () => this.onChange());
    // Typing takes the place of a written answer's prompt.
    for (const event of ["focus", "click"]) {
      this.area.addEventListener(event, () => this.text.trim() === element.dataset.prompt && this.area.select());
    }
  }

  get text() {
    return this.area.value;
  }

  // In the editor, Undo brings back what this replaces.
  set text(text) {
    if (this.#editor) this.#editor.setValue(text, -1);
    else this.area.value = text;
    this.onChange();
  }

  usePlainBox(isPlain) {
    if (this.element.dataset.type !== "code") return;
    this.#editor?.container.remove();
    this.#editor?.destroy();
    this.area.hidden = !isPlain;
    this.#editor = isPlain ? null : this.#makeEditor();
  }

  mark(marks) {
    const session = this.#editor?.session;
    if (!session) return;
    for (const marker of this.#markers) session.removeMarker(marker);
    const rows = [...new Set(marks.filter(({ type }) => type === "error").map(({ line }) => line - 1))];
    this.#markers = rows.map((row) => session.addMarker(new ace.Range(row, 0, row, 1), "at-fault", "fullLine"));
    session.setAnnotations(marks.map(({ line, text, type }) => ({ row: line - 1, text, type })));
    if (rows.length && !this.#editor.isRowFullyVisible(rows[0])) this.#editor.scrollToLine(rows[0], true);
  }

  #makeEditor() {
    ace.config.set("useStrictCSP", true);
    const box = document.createElement("div");
    this.area.after(box);
    const editor = ace.edit(box, {
      value: this.text,
      mode: "ace/mode/python",
      theme: { cssClass: "ace-site" },
      newLineMode: "unix",
      readOnly: this.area.readOnly,
      wrap: true,
      useWorker: false,
      showPrintMargin: false,
      showFoldWidgets: false,
      displayIndentGuides: false,
      enableKeyboardAccessibility: true,
      textInputAriaLabel: this.area.labels[0].textContent,
      ...(this.element.closest(".notebook") && { minLines: 3, maxLines: Infinity }),
    });
    editor.session.getUndoManager().reset();
    // These would fetch more of Ace, or take keys from the browser.
    const unwanted = ["find", "replace", "gotoline", "showSettingsMenu", "openCommandPalette", "goToNextError", "goToPreviousError"];
    for (const command of unwanted) editor.commands.removeCommand(command);
    new ResizeObserver(() => editor.resize()).observe(box);
    editor.on("change", () => {
      this.area.value = editor.getValue();
      if (editor.session.getAnnotations().length) this.mark([]);
      this.onChange();
    });
    return editor;
  }
}
