// Draws the report of `bench/report.rs`: its tables, which sort by any column, and a chart.

/**
 * @typedef {{text: string, value: number | null}} Cell
 * @typedef {{headings: string[], rows: Cell[][], footer: Cell[][]}} Table
 */

/**
 * @type {{title: string, cases: Table, rivals: number, summaries: [string, Table][], notes: string[]}}
 */
const report = JSON.parse(document.getElementById("data")?.textContent ?? "");

const COLOURS = ["#3b74e0", "#e08a2b", "#2fa36b", "#a55fd6", "#d6505c", "#7c8798"];

/**
 * Makes an element. Strings among its children stay text.
 * @param {string} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 * @returns {HTMLElement}
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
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
 * @returns {HTMLElement}
 */
function drawTable({ headings, rows, footer }) {
  const kinds = headings.map((_, at) => (rows.some((it) => it[at].value !== null) ? "number" : ""));
  /** @type {(cells: Cell[]) => HTMLElement} */
  const drawRow = (cells) =>
    element("tr", "", ...cells.map((cell, at) => element("td", kinds[at], cell.text)));
  const body = element("tbody", "", ...rows.map(drawRow));
  const heads = headings.map((text, at) => element("th", kinds[at], element("button", "", text)));
  heads.forEach((head, at) =>
    head.addEventListener("click", () => {
      const direction = head.ariaSort === "ascending" ? -1 : 1;
      for (const other of heads) other.ariaSort = null;
      head.ariaSort = direction > 0 ? "ascending" : "descending";
      const sorted = rows.toSorted((a, b) => compare(a[at], b[at], direction));
      body.replaceChildren(...sorted.map(drawRow));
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
 * Ratios grow to either side of 1, on a logarithmic scale. With no rival, the bars are our times.
 * @returns {HTMLElement[]}
 */
function drawChart() {
  const { headings, rows, footer } = report.cases;
  const columns = report.rivals ? [...headings.keys()].slice(-report.rivals) : [1];
  /** @type {(value: number) => number} */
  const scale = report.rivals ? Math.log : (value) => value;
  const values = rows.flatMap((row) => columns.flatMap((at) => row[at].value ?? []));
  const ends = [0, ...values.map(scale)];
  const low = Math.min(...ends);
  const range = Math.max(...ends) - low || 1;
  /** @type {(cell: Cell, series: number) => HTMLElement} */
  const drawBar = ({ text, value }, series) => {
    const end = value === null ? 0 : scale(value);
    const bar = coloured(element("div", "bar", element("span", "", text)), series);
    bar.style.marginLeft = `${(100 * (Math.min(end, 0) - low)) / range}%`;
    bar.style.width = `${(100 * Math.abs(end)) / range}%`;
    return bar;
  };
  const lines = [...rows, ...footer].flatMap((row) => [
    element("div", "", row[0].text),
    element("div", "", ...columns.map((at, series) => drawBar(row[at], series))),
  ]);
  const keys = columns.map((at, series) => coloured(element("span", "key", headings[at]), series));
  const title = report.rivals ? "Our speed over each rival's, on a logarithmic scale" : "Our times";
  return [element("h2", "", title), element("p", "", ...keys), element("div", "chart", ...lines)];
}

document.body.append(
  element("p", "", report.title),
  drawTable(report.cases),
  element("ul", "", ...report.notes.map((note) => element("li", "", note))),
  ...report.summaries.flatMap(([title, table]) => [element("h2", "", title), drawTable(table)]),
  ...drawChart(),
);
