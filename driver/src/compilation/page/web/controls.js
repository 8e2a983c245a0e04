// The pointer, the keys and the buttons, and the start of the page.
//
// Letters work anywhere but in a field. Arrows belong to what has the keyboard's focus: they choose a
// pass only in the list of passes, and so never take away what is being read.

/** Below this width the list of passes lies over the columns, as `page.css` has it. */
const isCompact = matchMedia("(width < 1100px)");

/** @param {boolean} isShown */
function showPasses(isShown) {
  byId("passes").hidden = !isShown;
  byId("list").ariaPressed = String(isShown);
  if (isShown) stepList.mark(step, pinned);
}

/** @param {boolean} isShown */
function showHotLines(isShown) {
  byId("hot").hidden = !isShown;
  byId("heat").ariaPressed = String(isShown);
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

/** @returns {Viewport | undefined} */
function viewport() {
  const graph = columns.get("graph");
  return graph instanceof Graph ? graph.viewport : undefined;
}

/** @type {Record<string, (() => void) | undefined>} */
const KEYS = {
  h: () => choose(changingSteps(func).findLast((at) => at < step)),
  l: () => choose(changingSteps(func).find((at) => at > step)),
  k: () => holdLine(linesOf(func).findLast((line) => line < held.line)),
  j: () => holdLine(linesOf(func).find((line) => line > held.line)),
  "[": () => chooseFunction(data.functions[chooser.selectedIndex - 1]),
  "]": () => chooseFunction(data.functions[chooser.selectedIndex + 1]),
  n: () => /** @type {Listing | undefined} */ (columns.get("current"))?.showChange(false),
  p: () => togglePin(step),
  r: () => toggle("remarks"),
  d: () => toggle("removed"),
  g: () => panes.toggle("graph"),
  "+": () => viewport()?.zoom(ZOOM_STEP),
  "=": () => viewport()?.zoom(ZOOM_STEP),
  "-": () => viewport()?.zoom(1 / ZOOM_STEP),
  0: () => viewport()?.fit(),
  t: switchTheme,
  "/": () => {
    showPasses(true);
    byId("filter").focus();
  },
  "?": () => byId("help").togglePopover(),
};

/**
 * @param {EventTarget | null} target
 * @returns {Column | undefined}
 */
function columnAt(target) {
  return [...columns.values()].find((it) => it.scroller.contains(/** @type {Node} */ (target)));
}

/**
 * Does what a click on a row does. A remark leads to its pass, and a source line to its code.
 * @param {Column} column
 * @param {Row | undefined} row
 * @param {Focus} focus
 */
function activate(column, row, focus) {
  if (row?.remark) {
    const { step: name, functions } = row.remark;
    const holder = functionNamed(functions[0]) ?? func;
    go({ func: holder, step: runsNamed(name)[0] ?? step }, focus, column);
  } else if (row && column === columns.get("source")) {
    go(placeOf(row.line, { func, step }), { ...focus, line: row.line }, column);
  } else {
    hold(focus, column);
  }
}

/**
 * @param {KeyboardEvent} event
 * @returns {(() => void) | undefined}
 */
function actionOf({ key, target }) {
  const [column, direction] = [columnAt(target), VERTICAL_ARROWS[key]];
  if (column instanceof Listing) {
    if (direction) return () => hold(focusOf(column.moveCursor(direction)), column);
    const row = column.rows[column.cursor];
    if (key === "Enter") return () => activate(column, row, focusOf(row));
  }
  if (direction && target === document.body) return direction > 0 ? KEYS.j : KEYS.k;
  return KEYS[key];
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  if (event.defaultPrevented || isModified(event)) return;
  if (event.key === "Escape" && !byId("help").matches(":popover-open")) {
    if (isCompact.matches && !byId("passes").hidden) showPasses(false);
    else if (event.target !== byId("filter")) hold({ line: 0 });
  }
  const action = actionOf(event);
  if (!action || event.target === chooser || event.target === byId("filter")) return;
  event.preventDefault();
  action();
}

/** @type {Element | undefined} What the pointer last moved over. Scrolling does not change it. */
let pointedAt;

/** @param {MouseEvent} event */
function onPointer(event) {
  const target = /** @type {Element} */ (event.target);
  if (event.type !== "click" && target === pointedAt) return;
  pointedAt = target;
  const column = columnAt(target);
  const focus = column?.focusAt(target) ?? { line: 0 };
  if (event.type !== "click") light(focus.line || focus.name ? focus : held);
  else if (column instanceof Listing) activate(column, column.placeCursor(target), focus);
  else if (column) hold(focus, column);
}

function listen() {
  /** @type {Record<string, (() => void) | undefined>} */
  const buttons = {
    list: () => showPasses(!!byId("passes").hidden),
    heat: () => showHotLines(!!byId("hot").hidden),
    previous: KEYS.h,
    next: KEYS.l,
    remarks: KEYS.r,
    removed: KEYS.d,
    theme: KEYS.t,
  };
  for (const [id, action] of Object.entries(buttons)) byId(id).onclick = action ?? null;
  chooser.addEventListener("change", () => chooseFunction(data.functions[chooser.selectedIndex]));
  byId("columns").addEventListener("mousemove", onPointer);
  byId("columns").addEventListener("click", onPointer);
  byId("columns").addEventListener("mouseleave", () => {
    pointedAt = undefined;
    light(held);
  });
  byId("columns").addEventListener("pointerdown", () => isCompact.matches && showPasses(false));
  byId("steps").addEventListener("click", ({ target, detail: clicks }) => {
    const isChoice = clicks > 0 && /** @type {Element} */ (target).closest("button");
    if (isChoice && isCompact.matches) showPasses(false);
  });
  document.addEventListener("keydown", onKey);
  isCompact.addEventListener("change", () => showPasses(!isCompact.matches));
  addEventListener("hashchange", followAddress);
}

function start() {
  const name = data.file.split("/").at(-1) ?? "";
  document.title = `${name} · sysyc`;
  byId("file").textContent = name;
  if (data.functions.length === 0) {
    document.body.replaceChildren(element("p", "banner", "There is no function to show."));
    return;
  }
  for (const it of data.functions) chooser.append(element("option", "", it.name));
  stepList = new StepList(byId("passes"), { choose, togglePin });
  hotList = new HotList(byId("hot"), chooseHotLine);
  byId("heat").hidden = !data.heat;
  showHotLines(!!data.heat);
  showPasses(!isCompact.matches);
  panes = new Panes(byId("columns"), byId("panes"), render);
  // In a compact window three columns read better than four.
  if (!isCompact.matches) panes.want("graph");
  panes.want("current", "source", data.steps.length - 1);
  if (data.heat) panes.want("source");
  followAddress();
  listen();
}

start();
