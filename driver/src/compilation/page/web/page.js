// What the reader has chosen, and the columns and the address that follow from it.

/** @typedef {Listing | Graph} Column */

const chooser = /** @type {HTMLSelectElement} */ (byId("function"));
const shown = { remarks: true, removed: true };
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
/** @type {HotList} */
let hotList;
/** @type {Panes} */
let panes;
/** @type {Map<Pane, Column>} Those of the open panes. */
const columns = new Map();
/**
 * The last column of each pane, with all that it depends on, what was held when it was last seen,
 * and how far it was scrolled when its pane closed.
 * @type {Map<Pane, {key: string, column: Column, held?: Focus, scroll?: ScrollToOptions}>}
 */
const made = new Map();

/**
 * The code after step `at`. Once the function is gone, that is the code that it became part of.
 * @param {number} at
 * @returns {Listing}
 */
function codeListing(at) {
  const { name, summary, form } = data.steps[at];
  const isPass = at > 0 && form !== "asm";
  const heir = heirOf(func, at);
  const rows = codeRows(heir ?? func, at, shown.removed);
  const listing = new Listing(form, isPass ? `After ${name}` : nameOf(at), summary, () => rows);
  if (heir) {
    listing.announce(`${func.name} is gone. This is ${heir.name}, which has its code.`);
  }
  if (isPass && !versionMadeBy(heir ?? func, at)) {
    const changed = data.functions.filter((it) => versionMadeBy(it, at)).slice(0, MAX_LINKS);
    listing.announce(
      `${name} changed nothing in ${changed.length > 0 ? (heir ?? func).name : "any function"}.`,
      changed.length > 0 ? " It changed" : "",
      ...changed.flatMap((it) => linkTo(it.name, { func: it, step: at }, 0)),
    );
  }
  return listing;
}

/**
 * @param {number} at
 * @returns {string}
 */
function nameOf(at) {
  const { name, form } = data.steps[at];
  return at === 0 || form === "asm" ? name[0].toUpperCase() + name.slice(1) : name;
}

/**
 * Offers a column for a pane. It is made only if the pane opens, and again only if the function or its
 * `dependencies` change.
 * @param {Pane} pane
 * @param {string} name
 * @param {unknown[]} dependencies
 * @param {() => Column} make
 * @returns {{pane: Pane, name: string, content: () => HTMLElement}}
 */
function offer(pane, name, dependencies, make) {
  const key = [func.name, ...dependencies].join();
  const content = () => {
    const old = made.get(pane);
    const entry = old?.key === key ? old : { key, column: make() };
    made.set(pane, entry);
    columns.set(pane, entry.column);
    entry.column.root.classList.toggle("current", pane === "current");
    return entry.column.root;
  };
  return { pane, name, content };
}

/** Brings the page in line with the choices. A column that they leave alone keeps its place. */
function render() {
  const focused = [...columns].find(([, it]) => it.root.contains(document.activeElement))?.[0];
  for (const entry of made.values()) {
    const { scrollLeft: left, scrollTop: top, isConnected } = entry.column.scroller;
    if (isConnected) Object.assign(entry, { held, scroll: { left, top } });
  }
  const before = new Set(columns.values());
  columns.clear();
  const steps = [...new Set([...pinned, step])].sort((a, b) => a - b);
  panes.arrange([
    offer("source", "Source", [shown.remarks], () => {
      const [own, withRemarks] = [func, shown.remarks];
      return new Listing("source", "Source", data.file, (it) => sourceRows(own, withRemarks, it));
    }),
    ...steps.flatMap((at) => {
      /** @type {(pane: Pane, name: string) => ReturnType<typeof offer>} */
      const code = (pane, name) => offer(pane, name, [at, shown.removed], () => codeListing(at));
      if (at !== step) return [code(at, nameOf(at))];
      const graph = offer("graph", "Graph", [at], () => new Graph(heirOf(func, at) ?? func, at));
      return [code("current", "Pass"), graph];
    }),
  ]);
  for (const [pane, column] of columns) {
    if (before.has(column)) continue;
    column.draw();
    const { scroll, held: seen } = made.get(pane) ?? {};
    if (scroll) column.scroller.scrollTo(scroll);
    else column.open([...linesIn(func.versions[0])][0] ?? 0);
    if (held.line && held !== seen) column.reveal(held);
    if (pane === focused) column.scroller.focus({ preventScroll: true });
  }
  light(held);
  stepList.mark(step, pinned);
  for (const [id, isOn] of Object.entries(shown)) byId(id).ariaPressed = String(isOn);
}

/** @param {Focus} focus */
function light(focus) {
  for (const column of columns.values()) column.light(focus, step);
  showStatus(focus.line, { func, step });
}

/**
 * Shows `place`, with `focus` held.
 * @param {Place} place
 * @param {Focus} focus
 * @param {Column} [origin] A column that is not to scroll.
 */
function show(place, focus, origin) {
  const hasMoved = place.func !== func || place.step !== step;
  if (place.func !== func) stepList.list(place.func);
  chooser.selectedIndex = data.functions.indexOf(place.func);
  const isNew = focus !== held;
  ({ func, step } = place);
  held = focus;
  if (hasMoved) render();
  for (const column of columns.values()) if (isNew && column !== origin) column.reveal(focus);
  light(focus);
  hotList.mark(focus.line);
}

/**
 * As `show`, at the reader's wish. Another function or pass is a new entry of the history.
 * @param {Place} place
 * @param {Focus} focus
 * @param {Column} [origin]
 */
function go(place, focus, origin) {
  const hasMoved = place.func !== func || place.step !== step;
  show(place, focus, origin);
  if (hasMoved) showNotices();
  history[hasMoved ? "pushState" : "replaceState"](null, "", addressOf(place, focus.line));
}

/** Shows what the address names, and then spells that out in it. */
function followAddress() {
  const reading = readAddress(location.hash);
  show(reading.place, reading.line === held.line ? held : { line: reading.line });
  showNotices(reading);
  history.replaceState(null, "", addressOf(reading.place, reading.line));
}

/**
 * @param {Focus} focus
 * @param {Column} [origin]
 */
function hold(focus, origin) {
  go({ func, step }, focus, origin);
}

/** @param {number | undefined} chosen */
function choose(chosen) {
  if (chosen === undefined) return;
  if (!panes.isOpen("current") && !panes.isOpen("graph")) panes.toggle("current");
  go({ func, step: chosen }, held);
}

/** @param {Func | undefined} chosen */
function chooseFunction(chosen) {
  if (chosen) go({ func: chosen, step: lastIrStep(chosen) }, { line: 0 });
}

/** @param {HotLine} hot */
function chooseHotLine(hot) {
  const [holder, { line }] = [functionOf(hot) ?? func, hot];
  const isHere = holder === func && holdersOf(line, step).includes(func);
  go({ func: holder, step: isHere ? step : lastIrStep(holder) }, { line });
}

/** @param {number} chosen */
function togglePin(chosen) {
  if (!pinned.delete(chosen)) {
    pinned.add(chosen);
    panes.want("current", chosen);
  }
  render();
}

/** @param {keyof typeof shown} what */
function toggle(what) {
  shown[what] = !shown[what];
  render();
}
