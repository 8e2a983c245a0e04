// The part of the address after `#`, which names a function, a pass and perhaps a line.
//
// People edit it, and open it on the page of another compilation. So whatever does not name exactly
// one thing here comes with a notice that says what is shown in its place.

/**
 * @typedef {object} Reading
 * @property {Place} place
 * @property {number} line
 * @property {string[]} notices
 * @property {number[]} runs The steps that the name of the pass may mean, if there are several.
 */

/**
 * @param {Place} place
 * @param {number} line
 * @returns {string}
 */
function addressOf({ func, step }, line) {
  const address = new URLSearchParams({ function: func.name, pass: data.steps[step].name });
  if (line) address.set("line", String(line));
  return `#${address}`;
}

/**
 * The steps that `name` means. As on the command line, `cse` is every run and `cse#2` the second.
 * @param {string} name
 * @returns {number[]}
 */
function runsNamed(name) {
  return [...data.steps.keys()].filter((at) => {
    const own = data.steps[at].name;
    return [own, own.split("#")[0], `${own}#1`].includes(name);
  });
}

/**
 * With nothing named, a profile opens on its hottest line and any other page on `main`.
 * @param {string} hash
 * @returns {Reading}
 */
function readAddress(hash) {
  const address = new URLSearchParams(hash.slice(1));
  const [name, pass, lineText] = ["function", "pass", "line"].map((it) => address.get(it) ?? "");
  const isLine = /^[1-9]\d*$/.test(lineText) && Number(lineText) <= sourceLines.length;
  const hot = name || lineText ? undefined : hotLines.find(functionOf);
  const line = isLine ? Number(lineText) : (hot?.line ?? 0);
  const usual = functionNamed("main") ?? data.functions[data.functions.length - 1];
  const holder = line ? placeOf(line, { func: usual, step: lastIrStep(usual) }).func : usual;
  const func = functionNamed(name) ?? (hot && functionOf(hot)) ?? holder;
  const runs = runsNamed(pass);
  const step = runs.find((at) => versionMadeBy(func, at)) ?? runs[0] ?? lastIrStep(func);

  const notices = [];
  const shown = `This is “${data.steps[step].name}”.`;
  if (name && func.name !== name) {
    notices.push(`There is no function “${name}” here. This is “${func.name}”.`);
  }
  if (pass && runs.length === 0) notices.push(`No pass “${pass}” ran here. ${shown}`);
  if (runs.length > 1) notices.push(`“${pass}” ran ${runs.length} times. ${shown}`);
  if (lineText && !isLine) notices.push(`There is no line “${lineText}”.`);
  return { place: { func, step }, line, notices, runs: runs.length > 1 ? runs : [] };
}
