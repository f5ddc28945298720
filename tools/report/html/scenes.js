// Where in the timeline a finding shows, and an excerpt of that.

const EXCERPT_LINES = 8;
const LEGIBLE_PIECES = 120;

/**
 * The time that all ranks lose in each of the pulse's bins.
 * @param {(region: Region) => boolean} counts
 */
function lossesOverTime(counts) {
  const {alive, activities} = /** @type {Pulse} */ (report.pulse);
  const chosen = activities.filter(({region}) => counts(report.legend[region]));

  return alive.map((_, bin) => sumOf(chosen.map(({time}) => time[bin])));
}

/**
 * The run, without a long start and end in MPI_Init and MPI_Finalize.
 * @returns {Span}
 */
function workingSpan() {
  const {alive, bin_ns: bin} = /** @type {Pulse} */ (report.pulse), run = wholeRun();
  const starting = lossesOverTime(({sort}) => sort === 'lifetime').map((time, i) =>
      time > alive[i] / 2);
  const first = starting.indexOf(false, Math.max(starting.indexOf(true), 0));
  const end = starting.indexOf(true, first), length = (end < 0 ? starting.length : end) - first;

  if (first < 0 || length > 0.8 * starting.length || length < 5 || end < 0) return run;
  return {from: (first - length / 50) * bin, until: (end + length / 50) * bin};
}

/**
 * The first of the `count` bins in a row that lose the most.
 * @param {number[]} losses @param {number} count
 */
function worstBins(losses, count) {
  const totals = losses.slice(count - 1).map((_, first) =>
      sumOf(losses.slice(first, first + count)));

  return Math.max(totals.indexOf(mostOf(totals)), 0);
}

/**
 * The fifth of the run in which the most is lost, or as much of it as is legible.
 * @param {Finding} finding @returns {Scene}
 */
function sceneOf(finding) {
  const isIo = report.legend[regionNamed(finding.region)]?.sort === 'io',
    blamed = blamedBy(finding);
  const losses = lossesOverTime(({sort}) => isIo ? sort === 'io' : sort === 'holdup' ||
      sort === 'idle');
  const bin = report.pulse?.bin_ns ?? 1, fifth = losses.length / 5;
  const first = worstBins(losses, fifth), [from, until] = [first * bin, (first + fifth) * bin];
  const count = mostOf(excerptLines(blamed).map(piecesOf).map(pieces =>
      pieceAfter(pieces, until) - pieceAfter(pieces, from)));
  const bins = timeline().is_whole ? clamp(Math.round(fifth * LEGIBLE_PIECES / count), 1, fifth) :
      fifth;
  const start = (first + worstBins(losses.slice(first, first + fifth), bins)) * bin;

  return {span: mostOf(losses) ? {from: start, until: start + bins * bin} : wholeRun(), blamed,
      region: -1};
}

/**
 * Some of the ranks that are blamed beside some that are not, or else the first threads.
 * @param {number[]} blamed
 */
function excerptLines(blamed) {
  const {lines} = timeline(), named = new Set(blamed);
  const threads = lines.filter(line => line.sort === 'main' || line.sort === 'thread' &&
      report.thread_efficiency);
  const mains = threads.filter(line => line.sort === 'main');

  if (!mains.length) return lines.slice(0, EXCERPT_LINES);
  if (!named.size || threads.length <= EXCERPT_LINES) return threads.slice(0, EXCERPT_LINES);

  const chosen = mains.filter(line => named.has(line.rank)).slice(0, EXCERPT_LINES / 2);

  chosen.push(...mains.filter(line => !named.has(line.rank)).slice(0,
      EXCERPT_LINES - chosen.length));
  return mains.filter(line => chosen.includes(line));
}

/** @param {Scene} scene */
function excerpt(scene) {
  const lines = excerptLines(scene.blamed), tracks = layOut(lines, lines.length > 4 ? 13 : 18),
    height = heightOf(tracks);
  const shown = new Set(lines.map(line => line.rank)).size;
  const canvas = chart('The timeline where it happens', height + 22, (pen, width) => {
    paintRows(pen, width, tracks, scene, {messages: false, path: false});
    paintTimeAxis(pen, {left: GUTTER, top: 0, width: plotWidth(width), height}, scene.span);
  });

  return el('div', {},
      el('h3', {}, 'Where it happens', shown < ranks.length &&
          faint(` · ${shown} of ${asCount(ranks.length)} ranks`),
          !timeline().is_whole && faint(` · in bins of ${asTime(timeline().bin_ns)}`)),
      withTooltip(canvas, (x, y) => describePoint(canvas, tracks, scene.span, x, y)),
      legend(regionsIn(lines, scene.span).slice(0, 5).map(region =>
          [region, labelOf(region)])));
}
