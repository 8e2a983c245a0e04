// Draws the report of `bench/report.rs`: its tables, which sort by any column, and a chart.

/**
 * @typedef {{text: string, value: number | null}} Cell
 * @typedef {{headings: string[], rows: Cell[][], footer: Cell[][]}} Table
 */

/**
 * @type {{title: string, cases: Table, rivals: number, summaries: [string, Table][], notes: string[]}}
 */
const report = JSON.parse(byId("data").textContent ?? "");

/** None is red, which marks a loss. */
const COLOURS = ["#3b74e0", "#d9951f", "#2fa36b", "#a55fd6", "#1fa5b8", "#7c8798"];

/** The columns of the cases that the chart draws: the ratios, or with no rival our times. */
const charted = report.rivals ? [...report.cases.headings.keys()].slice(-report.rivals) : [1];

/**
 * Whether a rival was faster, by enough to show in the digits of the ratio.
 * @param {Cell} cell
 * @returns {boolean}
 */
function isLoss({ text, value }) {
  return report.rivals > 0 && value !== null && Number(text) < 1;
}

/**
 * Numbers come before text, in either direction.
 * @param {Cell} a
 * @param {Cell} b
 * @param {number} direction
 * @returns {number}
 */
function compare(a, b, direction) {
  if (a.value !== null && b.value !== null) return direction * (a.value - b.value);
  const byKind = Number(a.value === null) - Number(b.value === null);
  return byKind || direction * a.text.localeCompare(b.text);
}

/**
 * @param {Table} table
 * @param {(rows: Cell[][]) => void} [onSort]
 * @returns {HTMLElement}
 */
function drawTable(table, onSort) {
  const { headings, rows, footer } = table;
  const kinds = headings.map((_, at) => (rows.some((it) => it[at].value !== null) ? "number" : ""));
  /** @type {(cell: Cell, at: number) => HTMLElement} */
  const drawCell = (cell, at) => {
    const made = element("td", kinds[at], cell.text);
    made.classList.toggle("loss", table === report.cases && charted.includes(at) && isLoss(cell));
    return made;
  };
  /** @type {(cells: Cell[]) => HTMLElement} */
  const drawRow = (cells) => element("tr", "", ...cells.map(drawCell));
  const body = element("tbody", "", ...rows.map(drawRow));
  const heads = headings.map((text, at) => element("th", kinds[at], element("button", "", text)));
  heads.forEach((head, at) =>
    head.addEventListener("click", () => {
      const direction = head.ariaSort === "ascending" ? -1 : 1;
      for (const other of heads) other.ariaSort = null;
      head.ariaSort = direction > 0 ? "ascending" : "descending";
      const sorted = rows.toSorted((a, b) => compare(a[at], b[at], direction));
      body.replaceChildren(...sorted.map(drawRow));
      onSort?.(sorted);
    }),
  );
  const head = element("thead", "", element("tr", "", ...heads));
  return element("table", "", head, body, element("tfoot", "", ...footer.map(drawRow)));
}

/**
 * @param {HTMLElement} made
 * @param {number} series
 * @returns {HTMLElement}
 */
function coloured(made, series) {
  made.style.setProperty("--colour", COLOURS[series % COLOURS.length]);
  return made;
}

/**
 * Ratios grow to either side of 1, on a logarithmic scale. Times grow from 0.
 * @returns {{origin: number, percentOf: (value: number) => number}} How far across each lies.
 */
function makeScale() {
  /** @type {(value: number) => number} */
  const measure = report.rivals ? Math.log : (value) => value;
  const values = report.cases.rows.flatMap((row) => charted.flatMap((at) => row[at].value ?? []));
  const ends = values.map(measure);
  const least = ends.reduce((least, it) => Math.min(least, it), 0);
  const most = ends.reduce((most, it) => Math.max(most, it), 0);
  // There is some room on both sides of 1, and noise does not fill the chart.
  const room = report.rivals ? Math.max(Math.log(1.02), (most - least) / 20) : 0;
  const [low, high] = [Math.min(least, -room), Math.max(most, room)];
  /** @type {(end: number) => number} */
  const percent = (end) => (100 * (end - low)) / (high - low || 1);
  return { origin: percent(0), percentOf: (value) => percent(measure(value)) };
}

const scale = makeScale();
const chart = element("div", "chart");

/**
 * A bar on its track, with its figure at the end of that.
 * @param {Cell} cell
 * @param {number} series
 * @returns {HTMLElement}
 */
function drawBar(cell, series) {
  const end = cell.value === null ? scale.origin : scale.percentOf(cell.value);
  const figure = element("span", "figure", cell.text);
  const bar = coloured(element("div", "bar", figure), series);
  bar.style.marginLeft = `${Math.min(end, scale.origin)}%`;
  bar.style.width = `${Math.abs(end - scale.origin)}%`;
  bar.classList.toggle("losing", isLoss(cell));
  figure.classList.toggle("loss", isLoss(cell));
  const track = element("div", "track", bar);
  track.title = `${report.cases.headings[charted[series]]}: ${cell.text}`;
  return track;
}

/** @param {Cell[][]} rows The cases, in the order of the table. */
function drawChart(rows) {
  const cases = [...rows, ...report.cases.footer].map((row, at) => {
    const name = element("div", "name", row[0].text);
    name.title = row[0].text;
    const bars = element("div", "bars", ...charted.map((it, series) => drawBar(row[it], series)));
    return element("div", at < rows.length ? "case" : "case mean", name, bars);
  });
  const figures = [...rows, ...report.cases.footer].flatMap((row) => charted.map((at) => row[at]));
  const longest = figures.reduce((most, it) => Math.max(most, it.text.length), 0);
  const origin = element("span", "origin", report.rivals ? "1" : "0");
  const axis = element("div", "case axis", element("div", "bars", origin));
  chart.style.setProperty("--origin", `${scale.origin}%`);
  chart.style.setProperty("--figure", `${0.7 * (longest + 2)}em`);
  chart.replaceChildren(axis, ...cases);
}

/** @returns {HTMLElement[]} */
function drawLegend() {
  const { headings } = report.cases;
  const keys = charted.map((at, series) => coloured(element("span", "key", headings[at]), series));
  if (report.rivals) keys.push(element("span", "loss", "below 1: sysyc is slower"));
  const title = report.rivals ? "Our speed over each rival's, on a logarithmic scale" : "Our times";
  return [element("h2", "", title), element("p", "legend", ...keys)];
}

drawChart(report.cases.rows);
document.body.append(
  element("p", "", report.title),
  drawTable(report.cases, drawChart),
  element("ul", "", ...report.notes.map((note) => element("li", "", note))),
  ...drawLegend(),
  chart,
  ...report.summaries.flatMap(([title, table]) => [element("h2", "", title), drawTable(table)]),
);
