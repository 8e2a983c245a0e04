// The list of passes. Those that did nothing to the function are folded away, unless a filter is set.

/** @type {Record<Form, string>} */
const FORM_TITLES = { ir: "IR", mir: "Machine IR", asm: "Output" };

/**
 * @typedef {object} StepActions
 * @property {(step: number) => void} choose
 * @property {(step: number) => void} togglePin
 * @typedef {{root: HTMLElement, pin: HTMLInputElement, name: HTMLElement, isIdle: boolean}} Entry
 */

class StepList {
  /** @type {Entry[]} One for each step. */
  #entries = [];
  #filter = /** @type {HTMLInputElement} */ (byId("filter"));

  /**
   * @param {HTMLElement} root
   * @param {StepActions} actions
   */
  constructor(root, actions) {
    this.actions = actions;
    this.#filter.addEventListener("input", () => this.#arrange());
    this.#filter.addEventListener("keydown", ({ key }) => {
      const first = /** @type {HTMLElement | null} */ (root.querySelector(".step button"));
      if (key === "Enter" && this.#filter.value) first?.click();
    });
    moveWithArrows(root, ".step button");
  }

  /** @param {Func} func */
  list(func) {
    this.#entries = data.steps.map((_, step) => this.#entry(func, step));
    this.#arrange();
  }

  #arrange() {
    const wanted = this.#filter.value.trim().toLowerCase();
    const root = byId("steps");
    root.replaceChildren();
    /** @type {HTMLElement[]} */
    let idle = [];
    const fold = () => {
      if (idle.length === 0) return;
      const summary = element("summary", "", `${idle.length} changed nothing`);
      const details = root.appendChild(element("details", "", summary, ...idle));
      details.open = idle.some((it) => it.classList.contains("current"));
      idle = [];
    };
    /** @type {Form | undefined} */
    let lastForm;
    data.steps.forEach(({ name, form }, step) => {
      if (!name.toLowerCase().includes(wanted)) return;
      if (form !== lastForm) {
        fold();
        root.append(element("h2", "", FORM_TITLES[form]));
        lastForm = form;
      }
      const entry = this.#entries[step];
      if (entry.isIdle && !wanted) {
        idle.push(entry.root);
      } else {
        fold();
        root.append(entry.root);
      }
    });
    fold();
    if (!lastForm) root.append(element("p", "", "No pass has that in its name."));
  }

  /**
   * @param {Func} func
   * @param {number} step
   * @returns {Entry}
   */
  #entry(func, step) {
    const { name, summary, form } = data.steps[step];
    const version = versionMadeBy(func, step);
    const isIdle = !version && step > 0 && form !== "asm";
    const changes = version?.changes ?? [];
    const added = changes.reduce((sum, [, , start, end]) => sum + end - start, 0);
    const removed = changes.reduce((sum, [start, end]) => sum + end - start, 0);
    const choice = button(
      "",
      () => this.actions.choose(step),
      element("span", "name", name),
      element("span", "idle", isIdle ? "±0" : ""),
      element("span", "plus", added ? `+${added}` : ""),
      element("span", "minus", removed ? `−${removed}` : ""),
    );
    choice.title = `${name}: ${summary}`;
    const pin = labelled(`Keep ${name} as a column (p)`, element("input", ""));
    pin.type = "checkbox";
    pin.addEventListener("change", () => this.actions.togglePin(step));
    return { root: element("div", "step", pin, choice), pin, name: choice, isIdle };
  }

  /**
   * @param {number} current
   * @param {Set<number>} pinned
   */
  mark(current, pinned) {
    this.#entries.forEach(({ root, pin, name }, step) => {
      root.classList.toggle("current", step === current);
      name.ariaCurrent = String(step === current);
      pin.checked = pinned.has(step);
    });
    const root = this.#entries[current]?.root;
    root?.closest("details")?.setAttribute("open", "");
    root?.scrollIntoView({ block: "nearest" });
  }
}
