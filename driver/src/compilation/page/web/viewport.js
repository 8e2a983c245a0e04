// Zooms and moves a picture. Moving is scrolling, so the wheel, the bars and the arrow keys work too.

/** A picture opens no smaller than this, at which its 12-pixel labels have 11. */
const READABLE_SCALE = 11 / 12;
const [MIN_SCALE, MAX_SCALE] = [0.02, 4];
/** One press of a button zooms by this factor, and this many pixels of the wheel by e. */
const [ZOOM_STEP, WHEEL_PIXELS] = [1.25, 300];
/** A pointer that moves further than this is dragging, and no longer clicking. */
const DRAG_PIXELS = 4;

class Viewport {
  /** @type {number | "whole" | "readable"} The reader's choice, which the next picture keeps. */
  static #choice = "readable";
  /** @type {Map<number, DOMPoint>} Where each pointer that is down was last seen. */
  #pointers = new Map();
  #isDragging = false;
  #scale = 1;

  /**
   * @param {HTMLElement} scroller
   * @param {SVGElement} picture
   * @param {{width: number, height: number}} size That of the picture at a scale of 1.
   */
  constructor(scroller, picture, size) {
    this.scroller = scroller;
    this.picture = picture;
    this.size = size;
    this.buttons = [
      labelled(
        "Zoom out (-)",
        button("", () => this.zoom(1 / ZOOM_STEP), "−"),
      ),
      labelled(
        "Zoom in (+)",
        button("", () => this.zoom(ZOOM_STEP), "+"),
      ),
      labelled(
        "Fit the whole graph (0)",
        button("", () => this.fit(), "Fit"),
      ),
    ];
    scroller.addEventListener("wheel", (event) => this.#onWheel(event), { passive: false });
    scroller.addEventListener("pointerdown", (event) => this.#onDown(event));
    scroller.addEventListener("pointermove", (event) => this.#onMove(event));
    for (const type of /** @type {const} */ (["pointerup", "pointercancel", "pointerleave"])) {
      scroller.addEventListener(type, (event) => this.#pointers.delete(event.pointerId));
    }
    scroller.addEventListener("click", (event) => this.#isDragging && event.stopPropagation());
  }

  /** Sizes the picture as chosen. At first it fits the width, as far as it stays readable. */
  adapt() {
    const { clientWidth, offsetWidth, offsetHeight } = this.scroller;
    const { width, height } = this.size;
    const scales = {
      readable: clamp((clientWidth - 1) / width, READABLE_SCALE, 1),
      whole: Math.min((offsetWidth - 1) / width, (offsetHeight - 1) / height, 1),
    };
    const choice = Viewport.#choice;
    this.#scale = typeof choice === "number" ? choice : scales[choice];
    this.picture.style.width = `${width * this.#scale}px`;
  }

  fit() {
    Viewport.#choice = "whole";
    this.adapt();
  }

  /**
   * @param {number} factor
   * @param {DOMPoint} [fixed] The point of the window that stays put, if not the view's centre.
   */
  zoom(factor, fixed = centreOf(this.scroller)) {
    const old = this.picture.getBoundingClientRect();
    Viewport.#choice = clamp(this.#scale * factor, MIN_SCALE, MAX_SCALE);
    this.adapt();
    const box = this.picture.getBoundingClientRect();
    const growth = box.width / old.width;
    this.scroller.scrollBy(
      box.x + (fixed.x - old.x) * growth - fixed.x,
      box.y + (fixed.y - old.y) * growth - fixed.y,
    );
  }

  /**
   * A pinch on a touchpad comes as the wheel with Ctrl.
   * @param {WheelEvent} event
   */
  #onWheel(event) {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    this.zoom(Math.exp(-event.deltaY / WHEEL_PIXELS), new DOMPoint(event.x, event.y));
  }

  /** @param {PointerEvent} event */
  #onDown(event) {
    const { clientWidth, clientHeight } = this.scroller;
    const isPast = event.offsetX >= clientWidth || event.offsetY >= clientHeight;
    const isOnScrollbar = event.target === this.scroller && isPast;
    this.#isDragging = false;
    if (event.button !== 0 || isOnScrollbar) return;
    this.#pointers.set(event.pointerId, new DOMPoint(event.x, event.y));
  }

  /**
   * One pointer drags. With two, the picture is stretched about the one that rests.
   * @param {PointerEvent} event
   */
  #onMove(event) {
    const [old, point] = [this.#pointers.get(event.pointerId), new DOMPoint(event.x, event.y)];
    if (!old || (!this.#isDragging && distance(old, point) < DRAG_PIXELS)) return;
    this.#isDragging = true;
    this.scroller.setPointerCapture(event.pointerId);
    this.#pointers.set(event.pointerId, point);
    const other = [...this.#pointers.values()].find((it) => it !== point);
    if (other) this.zoom(distance(point, other) / (distance(old, other) || 1), other);
    else this.scroller.scrollBy(old.x - point.x, old.y - point.y);
  }
}

/**
 * @param {Element} target
 * @returns {DOMPoint}
 */
function centreOf(target) {
  const { x, y, width, height } = target.getBoundingClientRect();
  return new DOMPoint(x + width / 2, y + height / 2);
}

/**
 * @param {DOMPoint} a
 * @param {DOMPoint} b
 * @returns {number}
 */
function distance(a, b) {
  return Math.hypot(a.x - b.x, a.y - b.y);
}
