// Paints the timeline's rows, with the messages and the critical path.

/** @typedef {{line: Line, top: number, height: number}} Track */

/**
 * @typedef {object} Scene
 * @property {Span} span
 * @property {number[]} blamed ranks
 * @property {number} region to set off from the others, or -1
 */

const GUTTER = 104;
const MOST_ARROWS = 500;

/** @type {{messages: number[][], path: number[][]} | undefined} */
let knownLinks;

function links() {
  return knownLinks = knownLinks ?? {messages: recordsOf(timeline().messages, 4),
      path: recordsOf(timeline().path, 4)};
}

/** @param {number} width of a canvas */
const plotWidth = width => Math.floor(width - GUTTER - 10);

/** @param {Line[]} lines @param {number} pitch @returns {Track[]} */
function layOut(lines, pitch) {
  let top = 0;

  return lines.map((line, i) => {
    const isLast = lines[i + 1]?.rank !== line.rank;
    const height = Math.max(Math.round(line.sort === 'samples' ? pitch * 0.55 : pitch), 2);
    const track = {line, top, height};

    top += height + (pitch < 6 ? 0 : isLast && pitch >= 12 && line.sort !== 'main' ? 5 : 1);
    return track;
  });
}

/** @param {Track[]} tracks */
const heightOf = tracks => mostOf(tracks.map(track => track.top + track.height));

/**
 * Whether a pixel holds just the border between two wide calls, which is best drawn sharp.
 * @param {Piece} one @param {Piece | undefined} next @param {number} end @param {number} step
 */
function isEdge(one, next, end, step) {
  return next && one.end < end && !one.isBinned && !next.isBinned && one.end - one.start > step &&
      next.end - next.start > step;
}

/**
 * Each column of pixels is split in the proportion of work to holdups, each in the colour of its
 * longest region. So calls that are narrower than a pixel still show as much as they weigh.
 * @param {Uint32Array} pixels @param {number} width @param {Track} track @param {Span} span
 * @param {Uint32Array} palette
 */
function paintTrack(pixels, width, {line, top, height}, {from, until}, palette) {
  const pieces = piecesOf(line), step = (until - from) / width, times = new Map();
  const blank = line.sort === 'samples' || line.sort === 'lane' ? 0 : palette[0];

  for (let x = 0, first = pieceAfter(pieces, from); x < width && first < pieces.length; x++) {
    const start = from + x * step, end = start + step;
    let work = 0, holdup = 0, worked = 0, held = 0, longestWork = 0, longestHoldup = 0;

    while (first < pieces.length && pieces[first].end <= start) first++;
    if (times.size) times.clear();
    for (let i = first; i < pieces.length && pieces[i].start < end; i++) {
      const piece = pieces[i], length = Math.min(piece.end, end) - Math.max(piece.start, start);
      const isAlone = i === first && piece.end >= end;
      let inHoldup = length * piece.share, inWork = length - inHoldup;

      held += inHoldup;
      worked += inWork;
      if (inWork && !isAlone) times.set(piece.work, inWork += times.get(piece.work) ?? 0);
      if (inHoldup && !isAlone) times.set(piece.holdup, inHoldup += times.get(piece.holdup) ?? 0);
      if (inWork > longestWork) [work, longestWork] = [piece.work, inWork];
      if (inHoldup > longestHoldup) [holdup, longestHoldup] = [piece.holdup, inHoldup];
    }
    if (!(held + worked)) continue;
    if (isEdge(pieces[first], pieces[first + 1], end, step)) [held, worked] = held > worked ?
        [1, 0] : [0, 1];

    // Rounding differs from column to column, so that thin rows are right on average.
    const border = height - Math.floor(height * held / (held + worked) +
        (height < 10 ? x * 0.618 % 1 : 0.5));

    for (let y = 0; y < height; y++)
      pixels[(top + y) * width + x] = y >= border ? palette[holdup] : work ? palette[work] : blank;
  }
}

/**
 * @param {Pen} pen @param {Track} track @param {Span} span @param {number} width
 * @param {Colour[]} colours
 */
function paintCallNames(pen, {line, top, height}, {from, until}, width, colours) {
  const pieces = piecesOf(line), scale = width / (until - from);

  for (let i = pieceAfter(pieces, from); i < pieces.length && pieces[i].start < until; i++) {
    const {start, end, share, work, holdup} = pieces[i], region = share ? holdup : work;
    const left = Math.max(start - from, 0) * scale,
      room = (Math.min(end, until) - from) * scale - left - 8;

    if (room < 24 || !region || share % 1 || report.legend[region].sort === 'idle') continue;

    const {name} = report.legend[region], text = fitted(pen, name, room);

    if (text === name || room > 90)
      paintText(pen, text, GUTTER + left + 4, top + height / 2 + 1, 'left', inkOn(colours[region]));
  }
}

/**
 * The ranks that are blamed first, then whichever others have room.
 * @param {Pen} pen @param {Track[]} tracks @param {Set<number>} blamed
 */
function paintLineNames(pen, tracks, blamed) {
  /** @type {number[]} */
  const taken = [];
  const bottom = heightOf(tracks);
  const urgency = (/** @type {Track} */ {line}) => line.sort !== 'main' ? 0 :
      blamed.has(line.rank) ? 2 : 1;

  for (const track of [...tracks].sort((a, b) => urgency(b) - urgency(a))) {
    const {line, top, height} = track, y = clamp(top + height / 2, 6, bottom - 6);
    const text = line.sort === 'main' ? lineName(line) : line.sort === 'samples' ? 'samples' :
        line.name;

    if (blamed.has(line.rank)) paintBox(pen, theme['alarm-bar'], GUTTER - 5, top, 3, height);
    if (taken.some(other => Math.abs(other - y) < (height < 10 ? 14 : 11))) continue;
    taken.push(y);
    paintText(pen, fitted(pen, text, GUTTER - 10), GUTTER - 10, y, 'right',
        [theme.faint, theme.ink, theme.alarm][urgency(track)]);
  }
}

/** @param {Track[]} tracks @returns {(Track | undefined)[]} by place in the timeline's lines */
function tracksByLine(tracks) {
  const byLine = new Map(tracks.map(track => [track.line, track]));

  return timeline().lines.map(line => byLine.get(line));
}

/**
 * Returns how many there are.
 * @param {Pen} pen @param {Track[]} tracks @param {Span} span
 * @param {(time: number) => number} xOf
 */
function paintMessages(pen, tracks, {from, until}, xOf) {
  const middles = tracksByLine(tracks).map(track => track ? track.top + track.height / 2 : NaN);
  const seen = links().messages.filter(([sender, receiver, start, length]) =>
    start < until && start + length > from && !isNaN(middles[sender] + middles[receiver]));

  if (seen.length > MOST_ARROWS) return seen.length;
  Object.assign(pen, {strokeStyle: theme.ink, fillStyle: theme.ink, lineWidth: 0.8,
      globalAlpha: seen.length > 150 ? 0.35 : 0.7});
  for (const [sender, receiver, start, length] of seen) {
    const x = xOf(start + length), y = middles[receiver];
    const angle = Math.atan2(y - middles[sender], x - xOf(start));

    pen.beginPath();
    pen.moveTo(xOf(start), middles[sender]);
    pen.lineTo(x, y);
    pen.stroke();
    pen.beginPath();
    pen.moveTo(x, y);
    for (const turn of [-0.4, 0.4]) pen.lineTo(x - 6 * Math.cos(angle + turn),
        y - 6 * Math.sin(angle + turn));
    pen.fill();
  }
  pen.globalAlpha = 1;
  return seen.length;
}

/**
 * Along the top of the rows that it is on.
 * @param {Pen} pen @param {Track[]} tracks @param {Span} span
 * @param {(time: number) => number} xOf
 */
function paintPath(pen, tracks, {from, until}, xOf) {
  const byLine = tracksByLine(tracks),
    steps = links().path.filter(([start, end]) => start < until && end > from);

  steps.forEach(([start, end, , line], i) => {
    const track = byLine[line], next = byLine[steps[i + 1]?.[3]];
    const left = xOf(Math.max(start, from)), right = xOf(Math.min(end, until));

    if (!track) return;
    paintBox(pen, theme.ink, left, track.top, right - left, track.height < 10 ? 2 : 3);
    if (next && steps.length < 120) paintBox(pen, theme.ink, right - 0.75, track.top, 1.5,
        next.top - track.top);
  });
}

/**
 * Returns the number of messages in view.
 * @param {Pen} pen @param {number} canvasWidth @param {Track[]} tracks @param {Scene} scene
 * @param {{messages: boolean, path: boolean}} extras
 */
function paintRows(pen, canvasWidth, tracks, {span, blamed, region}, extras) {
  const width = plotWidth(canvasWidth), height = heightOf(tracks);
  const colours = regionColours.map((colour, place) =>
    region < 0 || place === 0 ? colour : place !== region ? blend(colour, themeColour('work'),
        0.85) :
      report.legend[place].sort === 'work' ? themeColour('bar') : colour);
  const palette = Uint32Array.from(colours, asPixel);
  const xOf = (/** @type {number} */ time) =>
      GUTTER + (time - span.from) / (span.until - span.from) * width;

  paintPixels(pen, {left: GUTTER, top: 0, width, height}, width, height,
      pixels => tracks.forEach(track => paintTrack(pixels, width, track, span, palette)));
  paintLineNames(pen, tracks, new Set(blamed));
  pen.save();
  pen.beginPath();
  pen.rect(GUTTER, 0, width, height);
  pen.clip();
  for (const track of tracks) if (track.height >= 13) paintCallNames(pen, track, span, width,
      colours);
  if (extras.path) paintPath(pen, tracks, span, xOf);

  const messages = extras.messages ? paintMessages(pen, tracks, span, xOf) : 0;

  pen.restore();
  return messages;
}

/** @param {HTMLElement} canvas @param {Span} span @param {number} x */
function timeAt(canvas, {from, until}, x) {
  return from + (x - GUTTER) / plotWidth(canvas.clientWidth) * (until - from);
}

/**
 * @param {HTMLElement} canvas @param {Track[]} tracks @param {Span} span @param {number} x
 * @param {number} y
 */
function describePoint(canvas, tracks, span, x, y) {
  const track = tracks.find(({top, height}) => y >= top && y <= top + height);

  if (!track) return [];
  return x < GUTTER ? [lineName(track.line),
      `on ${ranks.find(({rank}) => rank === track.line.rank)?.node}`] :
      describeMoment(track.line, timeAt(canvas, span, x), (span.until - span.from) / 1000);
}
