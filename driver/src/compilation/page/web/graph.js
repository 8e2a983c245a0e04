// A column that draws a control flow graph, where `page/graph.rs` has laid it out.

const MARGIN = 10;
const ARROW_LENGTH = 6;

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 * @returns {SVGElement}
 */
function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

/**
 * Lays out a graph that is too large for layers: a column of blocks, with jumps forward on its
 * right and jumps back on its left.
 * @param {Drawing} drawing
 * @returns {Layout}
 */
function stack({ blocks, edges }) {
  const [height, pitch, widestArc] = [22, 38, 48];
  const width = blocks.reduce((most, it) => Math.max(most, it.width), 0);
  const boxes = blocks.map((_, at) => [0, at * pitch, width, height]);
  const paths = edges.map(({ from, to }) => {
    const [start, end] = [from * pitch, to * pitch];
    if (to === from + 1)
      return [
        [0, start + height / 2],
        [0, end - height / 2],
      ];
    const side = to > from ? 1 : -1;
    const near = (side * width) / 2;
    const far = near + side * Math.min(widestArc, 14 + 3 * Math.abs(to - from));
    return [
      [near, start + 4],
      [far, start + 4],
      [far, end - 4],
      [near, end - 4],
    ];
  });
  return { boxes, paths };
}

/**
 * An arrow along `points`, with its corners rounded.
 * @param {Edge} edge
 * @param {number[][]} points
 * @returns {SVGElement}
 */
function arrow(edge, points) {
  const curves = points.slice(1, -1).map(([x, y], at) => {
    const [nextX, nextY] = points[at + 2];
    return `Q${x},${y} ${(x + nextX) / 2},${(y + nextY) / 2}`;
  });
  const [[fromX, fromY], [x, y]] = points.slice(-2);
  const degrees = (Math.atan2(y - fromY, x - fromX) * 180) / Math.PI;
  return shape(
    "g",
    { class: `edge ${edge.kind} ${edge.back ? "back" : ""}` },
    shape("path", { d: `M${points[0]} ${curves.join(" ")} L${x},${y}` }),
    shape("polygon", {
      points: `0,0 ${-ARROW_LENGTH},-3 ${-ARROW_LENGTH},3`,
      transform: `translate(${x},${y}) rotate(${degrees})`,
    }),
  );
}

class Graph {
  /**
   * Draws `func` after `step`. Machine code has no drawing, so it gets that of the last IR.
   * @param {Func} func
   * @param {number} step
   */
  constructor(func, step) {
    const shown = Math.min(
      step,
      data.steps.findLastIndex((it) => it.form === "ir"),
    );
    const position = versionAt(func, shown);
    const [old, drawing] = [position - 1, position].map(
      (at) => data.graphs[func.versions[at]?.graph ?? -1],
    );
    /** @type {Map<Element, {name: string, depth: number, lines: Set<number>}>} */
    this.blocks = new Map();
    this.picture = shape("svg", { role: "img", "aria-label": "Control flow graph" });
    const subtitle = drawing ? "Green if true, red if false, dashed back" : "There is no code here";
    const { root, tools, scroller } = frame(
      "graph",
      `Graph after ${data.steps[shown].name}`,
      subtitle,
      this.picture,
    );
    this.root = root;
    this.scroller = scroller;
    if (!drawing) return;
    const before = old && versionMadeBy(func, shown) ? old : drawing;
    const size = this.#draw(
      drawing,
      new Set(before.blocks.map((it) => it.name)),
      rowsOf(func.versions[position]),
    );
    this.viewport = new Viewport(scroller, this.picture, size);
    tools.append(...this.viewport.buttons);
    new ResizeObserver(() => this.viewport?.adapt()).observe(root);
  }

  /**
   * @param {Drawing} drawing
   * @param {Set<string>} oldNames The blocks that are not marked as new.
   * @param {Row[]} rows
   * @returns {{width: number, height: number}}
   */
  #draw(drawing, oldNames, rows) {
    /** @type {Set<number>[]} The source lines of each block. */
    const lines = [];
    for (const row of rows) {
      if (row.text.endsWith(":")) lines.push(new Set());
      else if (row.line) lines.at(-1)?.add(row.line);
    }
    const { boxes, paths } = drawing.layout ?? stack(drawing);
    drawing.edges.forEach((edge, at) => this.picture.append(arrow(edge, paths[at])));
    drawing.blocks.forEach(({ name, depth }, at) => {
      const [x, y, width, height] = boxes[at];
      const block = shape(
        "g",
        {
          class: oldNames.has(name) ? "block" : "block added",
          style: `--depth: ${Math.min(depth, 4)}`,
        },
        shape("rect", { x: x - width / 2, y: y - height / 2, width, height }),
        shape("text", { x, y }, name),
      );
      this.blocks.set(this.picture.appendChild(block), { name, depth, lines: lines[at] });
    });

    const corners = boxes.flatMap(([x, y, w, h]) => [
      [x - w / 2, y - h / 2],
      [x + w / 2, y + h / 2],
    ]);
    const points = [...corners, ...paths.flat()];
    const [[left, width], [top, height]] = [0, 1].map((axis) => {
      const low = points.reduce((low, it) => Math.min(low, it[axis]), Infinity) - MARGIN;
      return [low, points.reduce((high, it) => Math.max(high, it[axis]), low) + MARGIN - low];
    });
    this.picture.setAttribute("viewBox", `${left} ${top} ${width} ${height}`);
    return { width, height };
  }

  draw() {
    this.viewport?.adapt();
  }

  /** Scrolls sideways to the middle, as far as the entry block stays in view. */
  open() {
    this.scroller.scrollLeft = (this.scroller.scrollWidth - this.scroller.clientWidth) / 2;
    this.blocks.keys().next().value?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  /**
   * A loop's lines also have code before and after it, which is left dark while there is a loop.
   * @param {Focus} focus
   * @returns {Element[]}
   */
  #blocksOf(focus) {
    const { line, name, loop } = focus;
    const found = [...this.blocks].filter(([, block]) => {
      if (name?.kind === "label") return block.name === name.text;
      return loop ? [...block.lines].some((it) => isInLoop(it, focus)) : block.lines.has(line);
    });
    const looping = found.filter(([, block]) => loop && block.depth > 0);
    return (looping.length > 0 ? looping : found).map(([made]) => made);
  }

  /** @param {Focus} focus */
  light(focus) {
    const lit = new Set(this.#blocksOf(focus));
    for (const made of this.blocks.keys()) made.classList.toggle("lit", lit.has(made));
  }

  /**
   * @param {Element} target
   * @returns {Focus}
   */
  focusAt(target) {
    const block = this.blocks.get(target.closest(".block") ?? target);
    const [line = 0] = block?.lines ?? [];
    return { line, name: block && { text: block.name, kind: "label" } };
  }

  /** @param {Focus} focus */
  reveal(focus) {
    this.#blocksOf(focus)[0]?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }
}
