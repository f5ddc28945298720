// The timeline's model: each line as a sequence of pieces, from its calls or else from its bins.

/**
 * @typedef {{start: number, end: number, region: number, form: number, depth: number, site: number,
 *     peer: number, bytes: number, caller?: Call}} Call
 */

/**
 * `share` of a piece is held up in one region, and the rest is work in another.
 * @typedef {{start: number, end: number, work: number, holdup: number, share: number,
 *     isBinned: boolean, call?: Call}} Piece
 */

/** @type {Map<Line, Piece[]>} */
const knownPieces = new Map();

const timeline = () => /** @type {Timeline} */ (report.timeline);

/**
 * In the order of their starts.
 * @param {Line} line
 */
function callsOf(line) {
  let end = 0;

  return recordsOf(line.calls, 7).map(([later, length, label, depth, site, peer, bytes]) => {
    end += later;
    return /** @type {Call} */ ({start: end - length, end, region: label >> 2, form: label & 3,
        depth, site, peer: peer - 1, bytes});
  }).sort((a, b) => a.start - b.start || a.depth - b.depth);
}

/**
 * The innermost call at each moment.
 * @param {Line} line
 */
function exactPieces(line) {
  /** @type {Piece[]} */
  const pieces = [];
  /** @type {Call | undefined} */
  let open;
  let time = 0;

  /** @param {number} until */
  function advance(until) {
    while (time < until || open && open.end <= time) {
      const end = Math.min(open?.end ?? until, until), region = open?.region ?? 0;

      if (end > time)
        pieces.push({start: time, end, work: region, holdup: region,
          share: Number(report.legend[region].sort !== 'work'), isBinned: false, call: open});
      time = Math.max(time, end);
      if (open && open.end <= time) open = open.caller;
    }
  }

  for (const call of callsOf(line)) {
    advance(call.start);
    call.caller = open;
    open = call;
  }
  advance(Math.max(line.end, wholeRun().until));
  return pieces;
}

/** @param {Line} line @returns {Piece[]} */
function binnedPieces(line) {
  let end = 0;

  return recordsOf(line.bins, 4).map(([count, work, holdup, percent]) => {
    const start = end;

    end += count * timeline().bin_ns;
    return {start, end, work, holdup, share: percent / 100, isBinned: true};
  });
}

/**
 * The first piece that ends after `time`.
 * @param {Piece[]} pieces @param {number} time
 */
function pieceAfter(pieces, time) {
  let low = 0;

  for (let high = pieces.length; low < high;) {
    const middle = (low + high) >> 1;

    if (pieces[middle].end > time) high = middle;
    else low = middle + 1;
  }
  return low;
}

/**
 * In order, and only over the line's life.
 * @param {Line} line
 */
function piecesOf(line) {
  const known = knownPieces.get(line);

  if (known) return known;

  /** @type {Piece[]} */
  const pieces = [];
  const exact = exactPieces(line), binned = binnedPieces(line);
  let time = line.start;

  /** @param {Piece[]} source @param {number} limit */
  function take(source, limit) {
    const until = Math.min(limit, line.end);

    for (let i = pieceAfter(source, time); i < source.length && time < until; i++) {
      const piece = source[i], end = Math.min(piece.end, until);

      pieces.push(piece.start === time && piece.end === end ? piece : {...piece, start: time, end});
      time = end;
    }
  }

  for (const [start, end] of timeline().stretches) {
    take(binned, start);
    take(exact, timeline().is_whole ? Infinity : end);
  }
  take(binned, Infinity);
  knownPieces.set(line, pieces);
  return pieces;
}

/**
 * The regions on some lines, by falling time.
 * @param {Line[]} lines @param {Span} span
 */
function regionsIn(lines, {from, until}) {
  const times = new Float64Array(report.legend.length);

  for (const line of lines) {
    const pieces = piecesOf(line);

    for (let i = pieceAfter(pieces, from); i < pieces.length && pieces[i].start < until; i++) {
      const {start, end, work, holdup, share} = pieces[i],
        length = Math.min(end, until) - Math.max(start, from);

      if (work || line.sort !== 'samples') times[work] += length * (1 - share);
      times[holdup] += length * share;
    }
  }
  return report.legend.map((_, region) => region).filter(region =>
      times[region] > (until - from) * lines.length / 2000)
      .sort((a, b) => times[b] - times[a]);
}

/** @param {Line} line */
function lineName(line) {
  const owner = `rank ${line.rank}${line.process ? `.${line.process}` : ''}`;

  return line.sort === 'main' ? owner : `${owner}, ${line.name}`;
}

/** @param {Line} line @param {number} time @param {number} step */
function describeMoment(line, time, step) {
  const pieces = piecesOf(line), piece = pieces[pieceAfter(pieces, time)];
  const where = `${lineName(line)}, at ${asMoment(time, step)}`;

  if (!piece || piece.start > time) return [];
  if (piece.isBinned)
    return [where, piece.share ?
        `${Math.round(100 * piece.share)}% held up, most of it in ${labelOf(piece.holdup)}` : '',
      piece.share < 1 ?
        `${Math.round(100 - 100 * piece.share)}% work, most of it in ${labelOf(piece.work)}` : '',
      `A summary of ${asTime(timeline().bin_ns)}.`];

  const {call} = piece, callers = [];

  if (!call) return line.sort === 'samples' ? [] :
      [labelOf(0), `${asTime(piece.end - piece.start)} between calls`, where];
  for (let caller = call.caller; caller && callers.length < 4; caller =
      caller.caller) callers.push(`inside ${report.legend[caller.region].name}`);
  return [labelOf(call.region) + ['', ' (polling)', ' (unfinished)', ' (continued)'][call.form],
    [asTime(call.end - call.start), line.sort === 'samples' && 'estimated from samples',
      call.bytes && asBytes(call.bytes), call.peer >= 0 &&
          `peer or root ${call.peer}`].filter(Boolean).join(' · '),
    report.call_sites[call.site], ...callers, where];
}
