// The list of passes. Those that did nothing to the function are folded away.

/** @type {Record<Form, string>} */
const FORM_TITLES = { ir: "IR", mir: "Machine IR", asm: "Output" };

/**
 * @typedef {object} StepActions
 * @property {(step: number) => void} choose
 * @property {(step: number) => void} togglePin
 */

class StepList {
  /**
   * @param {HTMLElement} root
   * @param {Func} func
   * @param {StepActions} actions
   */
  constructor(root, func, actions) {
    this.entries = data.steps.map((_, step) => StepList.#entry(func, step, actions));
    root.replaceChildren();
    /** @type {HTMLElement[]} */
    let idle = [];
    const fold = () => {
      if (idle.length === 0) return;
      root.append(
        element("details", "", element("summary", "", `${idle.length} did nothing`), ...idle),
      );
      idle = [];
    };
    data.steps.forEach(({ form }, step) => {
      if (form !== data.steps[step - 1]?.form) {
        fold();
        root.append(element("h2", "", FORM_TITLES[form]));
      }
      if (form === "asm" || versionMadeBy(func, step)) {
        fold();
        root.append(this.entries[step].root);
      } else {
        idle.push(this.entries[step].root);
      }
    });
    fold();
  }

  /**
   * @param {Func} func
   * @param {number} step
   * @param {StepActions} actions
   * @returns {{root: HTMLElement, pin: HTMLInputElement}}
   */
  static #entry(func, step, actions) {
    const { name, summary } = data.steps[step];
    const changes = versionMadeBy(func, step)?.changes ?? [];
    const added = changes.reduce((sum, [, , start, end]) => sum + end - start, 0);
    const removed = changes.reduce((sum, [start, end]) => sum + end - start, 0);
    const button = element(
      "button",
      "",
      element("span", "name", name),
      element("span", "plus", added ? `+${added}` : ""),
      element("span", "minus", removed ? `−${removed}` : ""),
    );
    button.title = summary;
    button.addEventListener("click", () => actions.choose(step));
    const pin = element("input", "");
    pin.type = "checkbox";
    pin.title = `Keep ${name} as a column (p)`;
    pin.addEventListener("change", () => actions.togglePin(step));
    return { root: element("div", "step", pin, button), pin };
  }

  /**
   * @param {number} current
   * @param {Set<number>} pinned
   */
  mark(current, pinned) {
    this.entries.forEach(({ root, pin }, step) => {
      root.classList.toggle("current", step === current);
      pin.checked = pinned.has(step);
    });
    const { root } = this.entries[current];
    root.closest("details")?.setAttribute("open", "");
    root.scrollIntoView({ block: "nearest" });
  }
}
