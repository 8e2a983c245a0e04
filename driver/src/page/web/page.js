// What the reader has chosen, the columns that follow from it, and the mouse and keys that change it.

/** @typedef {Listing | Graph} Column */

/**
 * @param {string} id
 * @returns {HTMLElement}
 */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

const chooser = /** @type {HTMLSelectElement} */ (byId("function"));
const shown = { remarks: true, removed: true, graph: true };
/** The steps that have a column whichever is current. */
const pinned = new Set([data.steps.length - 1]);
/** @type {Func} */
let func;
/** The current step. */
let step = 0;
/** @type {Focus} What stays lit when the pointer is elsewhere. */
let held = { line: 0 };
/** @type {StepList} */
let stepList;
/** @type {Map<string, Column>} By a key that says all that a column depends on. */
let columns = new Map();
/** @type {Listing} */
let source;
/** @type {Listing} */
let current;

/** Brings the page in line with the choices. A column that they leave alone keeps its place. */
function render() {
  const old = columns;
  columns = new Map();
  /** @type {<C extends Column>(key: unknown[], make: () => C) => C} */
  const add = (key, make) => {
    const name = [func.name, ...key].join();
    const column = /** @type {ReturnType<typeof make>} */ (old.get(name) ?? make());
    columns.set(name, column);
    return column;
  };
  source = add(["source", shown.remarks], () => {
    return new Listing("source", "Source", data.file, sourceRows(func, shown.remarks));
  });
  for (const at of [...new Set([...pinned, step])].sort((a, b) => a - b)) {
    const { name, summary, form } = data.steps[at];
    const title =
      at === 0 || form === "asm" ? name[0].toUpperCase() + name.slice(1) : `After ${name}`;
    const listing = add([at, shown.removed], () => {
      return new Listing(form, title, summary, codeRows(func, at, shown.removed));
    });
    listing.root.classList.toggle("current", at === step);
    if (at !== step) continue;
    current = listing;
    if (shown.graph) add(["graph", at], () => new Graph(func, at));
  }

  for (const [key, column] of old) if (!columns.has(key)) column.root.remove();
  const fresh = [...columns].filter(([key]) => !old.has(key)).map(([, column]) => column);
  [...columns.values()].forEach((column, at) => {
    const parent = byId("columns");
    if (fresh.includes(column)) parent.insertBefore(column.root, parent.children[at] ?? null);
  });
  for (const column of fresh) {
    column.draw();
    if (held.line) column.reveal(held);
    else if (column === source)
      column.reveal({ line: rowsOf(func.versions[0]).find((it) => it.line)?.line ?? 0 });
    else if (column instanceof Listing) column.showChange(true);
  }
  light(held);
  stepList.mark(step, pinned);
  for (const [id, isOn] of Object.entries(shown)) byId(id).ariaPressed = String(isOn);
  const address = new URLSearchParams({ function: func.name, pass: data.steps[step].name });
  history.replaceState(null, "", `#${address}`);
}

/** @param {Focus} focus */
function light(focus) {
  for (const column of columns.values()) column.light(focus, step);
}

/**
 * @param {Focus} focus
 * @param {Column} [origin] A column that is not to scroll.
 */
function hold(focus, origin) {
  held = focus;
  for (const column of columns.values()) if (column !== origin) column.reveal(focus);
  light(focus);
}

/** @param {number | undefined} chosen */
function choose(chosen) {
  step = chosen ?? step;
  render();
}

/** @param {number} chosen */
function togglePin(chosen) {
  if (!pinned.delete(chosen)) pinned.add(chosen);
  render();
}

/**
 * Shows a function, at `wanted` or else at the last step that left it as IR.
 * @param {number} number
 * @param {number} [wanted]
 */
function chooseFunction(number, wanted) {
  if (!data.functions[number]) return;
  func = data.functions[number];
  chooser.selectedIndex = number;
  held = { line: 0 };
  stepList = new StepList(byId("steps"), func, { choose, togglePin });
  /** @type {(at: number) => boolean} */
  const leavesIr = (at) => data.steps[at].form === "ir" && !!versionMadeBy(func, at)?.rows.length;
  choose(wanted ?? changingSteps().findLast(leavesIr) ?? 0);
}

/** @returns {number[]} */
function changingSteps() {
  return [...data.steps.keys()].filter((at) => versionMadeBy(func, at));
}

/** @param {keyof shown} what */
function toggle(what) {
  shown[what] = !shown[what];
  render();
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const preferred = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  dataset.theme = (dataset.theme ?? preferred) === "dark" ? "light" : "dark";
}

/** @param {number | undefined} line */
function holdLine(line) {
  if (line) hold({ line });
}

/** @type {Record<string, () => void>} */
const KEYS = {
  h: () => choose(changingSteps().findLast((at) => at < step)),
  l: () => choose(changingSteps().find((at) => at > step)),
  k: () => holdLine(linesOf(func).findLast((line) => line < held.line)),
  j: () => holdLine(linesOf(func).find((line) => line > held.line)),
  "[": () => chooseFunction(chooser.selectedIndex - 1),
  "]": () => chooseFunction(chooser.selectedIndex + 1),
  n: () => current.showChange(false),
  p: () => togglePin(step),
  r: () => toggle("remarks"),
  d: () => toggle("removed"),
  g: () => toggle("graph"),
  t: switchTheme,
  "?": () => byId("help").togglePopover(),
};
/** @type {Record<string, string>} */
const ARROWS = { ArrowLeft: "h", ArrowRight: "l", ArrowUp: "k", ArrowDown: "j" };

/** @param {KeyboardEvent} event */
function onKey(event) {
  if (event.key === "Escape") hold({ line: 0 });
  const action = KEYS[ARROWS[event.key] ?? event.key];
  if (!action || event.ctrlKey || event.metaKey || event.altKey || event.target === chooser) return;
  event.preventDefault();
  action();
}

/** @param {MouseEvent} event */
function onPointer(event) {
  const target = /** @type {Element} */ (event.target);
  const column = [...columns.values()].find((it) => it.root.contains(target));
  const focus = column?.focusAt(target) ?? { line: 0 };
  const remark = source.rowAt(target);
  const holder = data.functions.findIndex((it) => it.name === remark?.holder);
  if (event.type !== "click") light(focus.line || focus.name ? focus : held);
  else if (holder < 0) hold(focus, column);
  else if (data.functions[holder] === func) choose(remark?.step);
  else chooseFunction(holder, remark?.step);
}

function start() {
  const name = data.file.split("/").at(-1) ?? "";
  document.title = `${name} · sysyc`;
  byId("file").textContent = name;
  if (data.functions.length === 0) {
    byId("columns").append(element("p", "row note", "There is no function to show."));
    return;
  }
  for (const it of data.functions) chooser.append(element("option", "", it.name));
  chooser.addEventListener("change", () => chooseFunction(chooser.selectedIndex));
  for (const what of /** @type {(keyof shown)[]} */ (Object.keys(shown))) {
    byId(what).addEventListener("click", () => toggle(what));
  }
  byId("theme").addEventListener("click", switchTheme);
  byId("columns").addEventListener("mouseover", onPointer);
  byId("columns").addEventListener("click", onPointer);
  byId("columns").addEventListener("mouseleave", () => light(held));
  document.addEventListener("keydown", onKey);

  const address = new URLSearchParams(location.hash.slice(1));
  const number = data.functions.findIndex((it) => it.name === (address.get("function") ?? "main"));
  const wanted = data.steps.findIndex((it) => it.name === address.get("pass"));
  chooseFunction(
    number >= 0 ? number : data.functions.length - 1,
    wanted >= 0 ? wanted : undefined,
  );
}

start();
