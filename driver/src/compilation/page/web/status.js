// The two bars of words: notices about the address, and what is known of the line that is lit.

/** The status links to no more functions than this. */
const MAX_LINKS = 6;
/** It quotes no more characters of a line than this. */
const MAX_QUOTED = 60;

/**
 * A link within the page. It is an address, so Back undoes it and it can be opened in a new tab.
 * @param {string} text
 * @param {Place} place
 * @param {number} line
 * @returns {(HTMLElement | string)[]}
 */
function linkTo(text, place, line) {
  return [" ", Object.assign(element("a", "", text), { href: addressOf(place, line) })];
}

/** @param {Reading} [reading] Without one, the notices go. */
function showNotices(reading) {
  byId("notice").replaceChildren();
  if (!reading?.notices.length) return;
  const { place, line, notices, runs } = reading;
  const others = runs.filter((step) => step !== place.step);
  byId("notice").append(
    notices.join(" "),
    others.length > 0 ? " See also" : "",
    ...others.flatMap((step) => linkTo(data.steps[step].name, { ...place, step }, line)),
  );
}

/**
 * Gives the costs of `line` or else its text, and links to its code in other places than this.
 * @param {number} line
 * @param {Place} place
 */
function showStatus(line, { func, step }) {
  if (!line) {
    byId("status").replaceChildren(
      "Point at a line to light it up in every column. Click to hold it.",
    );
    return;
  }
  const heat = heatOf(line);
  const text = (sourceLines[line - 1] ?? "").trim();
  const quoted = text.length > MAX_QUOTED ? `${text.slice(0, MAX_QUOTED)}…` : text;
  const about = heat ? `${heat.share} of the run, ${heat.detail}.` : element("code", "", quoted);
  /** @type {(HTMLElement | string)[]} */
  const words = [element("b", "", `Line ${originOf(line).name}: `), about];
  const holders = holdersOf(line, step);
  const others = holders.filter((it) => it !== func).slice(0, MAX_LINKS);
  if (others.length > 0) {
    words.push(holders.includes(func) ? " Its code is also in" : " Its code is in");
    words.push(...others.flatMap((it) => linkTo(it.name, { func: it, step }, line)));
  } else if (holders.length === 0) {
    const last = lastPlaceOf(line);
    words.push(last ? " It has no code here. See" : " It has no code.");
    if (last)
      words.push(...linkTo(`${last.func.name} after ${data.steps[last.step].name}`, last, line));
  }
  byId("status").replaceChildren(...words);
}
