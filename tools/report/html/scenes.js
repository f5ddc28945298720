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
 * The fifth of the run in which the most is lost, or as much of it as is legible.
 * @param {Finding} finding @returns {Scene}
 */
function sceneOf(finding) {
  const region = regionNamed(finding.region), isIo = report.legend[region]?.sort === 'io';
  const losses = lossesOverTime(({sort}) => sort === (isIo ? 'io' : 'holdup')),
    bins = losses.length / 5;
  const totals = losses.slice(bins - 1).map((_, first) => sumOf(losses.slice(first, first + bins)));
  const bin = report.pulse?.bin_ns ?? 1, most = mostOf(totals), from = totals.indexOf(most) * bin;
  const span = most ? {from, until: Math.min(from + bins * bin, wholeRun().until)} : wholeRun();
  const [busiest] = excerptLines(finding.ranks).map(piecesOf).sort((a, b) => b.length - a.length);
  const count = pieceAfter(busiest, span.until) - pieceAfter(busiest, span.from);

  if (!timeline().is_whole || count <= LEGIBLE_PIECES) return {span, blamed: finding.ranks,
      region: -1};

  const worst = from + losses.slice(from / bin,
      from / bin + bins).indexOf(mostOf(losses.slice(from / bin, from / bin + bins))) * bin;
  const width = Math.max((span.until - span.from) * LEGIBLE_PIECES / count, bin);
  const start = clamp(worst - width / 2, span.from, span.until - width);

  return {span: {from: start, until: start + width}, blamed: finding.ranks, region: -1};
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
          [region, report.legend[region].name])));
}
