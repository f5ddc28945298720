// The timeline's viewer: an overview of all ranks, the rows, and moving about in them.

/**
 * @typedef {{element: HTMLElement, show: (scene: Scene) => void,
 *     mark: (ranks: number[]) => void}} Viewer
 */

const OVERVIEW_HEIGHT = 44;
const NARROWEST_VIEW = 100;

/** @param {Region} region */
function activityName({sort, name, group}) {
  if (sort === 'idle') return 'idle workers';
  if (sort === 'lifetime') return 'MPI_Init and MPI_Finalize';
  return sort === 'gap' || group === 'taut' ? name :
      group.replace(/^mpi-/, 'MPI ').replace(/\bio$/, 'I/O');
}

/** @param {Pen} pen @param {number} canvasWidth @param {Span} span */
function paintOverview(pen, canvasWidth, span) {
  const {alive, activities, bin_ns: bin} = /** @type {Pulse} */ (report.pulse);
  const width = plotWidth(canvasWidth), run = wholeRun();
  const xOf = (/** @type {number} */ time) =>
      GUTTER + Math.round(Math.min(time / run.until, 1) * width);

  alive.forEach((total, i) => {
    const x = xOf(i * bin), across = xOf((i + 1) * bin) - x;
    let y = OVERVIEW_HEIGHT;

    if (total) paintBox(pen, theme.work, x, 0, across, OVERVIEW_HEIGHT);
    for (const {region, time} of total ? activities : []) {
      const height = clamp(time[i] / total * OVERVIEW_HEIGHT, 0, y);

      paintBox(pen, asCss(groupColour(report.legend[region])), x, y -= height, across, height);
    }
  });
  for (const [start, end] of timeline().is_whole ? [] : timeline().stretches)
    paintBox(pen, theme.ink, xOf(start), OVERVIEW_HEIGHT + 2, Math.max(xOf(end) - xOf(start), 2),
        3);
  paintText(pen, 'all ranks,', GUTTER - 10, OVERVIEW_HEIGHT / 2 - 7, 'right');
  paintText(pen, 'whole run', GUTTER - 10, OVERVIEW_HEIGHT / 2 + 7, 'right');
  if (span.until - span.from >= run.until) return;
  paintBox(pen, `${theme.card}99`, GUTTER, 0, xOf(span.from) - GUTTER, OVERVIEW_HEIGHT);
  paintBox(pen, `${theme.card}99`, xOf(span.until), 0, GUTTER + width - xOf(span.until),
      OVERVIEW_HEIGHT);
  Object.assign(pen, {strokeStyle: theme.ink, lineWidth: 1.5})
      .strokeRect(xOf(span.from), 1, Math.max(xOf(span.until) - xOf(span.from), 1),
          OVERVIEW_HEIGHT - 2);
}

/** @param {number} time */
function describeOverview(time) {
  const {alive, activities, bin_ns: width} = /** @type {Pulse} */ (report.pulse),
    bin = Math.floor(time / width);

  return !alive[bin] ? [] : [`All traced ranks, at ${asMoment(time, width)}`,
    ...activities.filter(activity => activity.time[bin] > alive[bin] / 1000).map(activity =>
      `${asPercent(activity.time[bin] / alive[bin])} ` +
          activityName(report.legend[activity.region]))];
}

/** What the timeline leaves out. */
function timelineLimits() {
  const {lines, is_whole: isWhole, bin_ns: bin, traced_ranks: traced, traced_lines: tracedLines} =
      timeline();
  const drawn = new Set(lines.map(line => line.rank)).size;

  return [
    drawn < traced && `${asCount(drawn)} of the ${asCount(traced)} traced ranks are drawn, ` +
        'with the messages among them: ' +
        'some that the findings name, one of each cluster, and neighbours from all over the job.',
    drawn === traced && lines.length < tracedLines &&
        `${asCount(lines.length)} of the ${asCount(tracedLines)} threads and lanes are drawn.`,
    traced < ranks.length &&
        `${asCount(traced)} of the ${asCount(ranks.length)} ranks were traced.`,
    isWhole ? 'Every traced call of these rows is here.' :
      `Single calls and messages are kept only for the stretches marked under the overview; ` +
          `the rest is in bins of ${asTime(bin)}.`,
    'Where calls are narrower than a pixel, the height of a colour is its share of the time.',
    report.critical_path && report.waits.length &&
        `The critical path is the heavy line; ` +
        `its steps under ${asSeconds(report.critical_path.length_s / 4000)} are merged.`,
  ].filter(Boolean).join(' ');
}

/**
 * Dragging over the canvas chooses a span; with Shift, it moves the one that is shown.
 * @param {HTMLCanvasElement} canvas @param {() => Span} shown what the canvas spans
 * @param {(span: Span) => void} choose @param {(time: number) => void} [click]
 */
function followDrags(canvas, shown, choose, click) {
  canvas.onpointerdown = down => {
    const span = shown(), start = timeAt(canvas, span, down.offsetX);

    if (down.button) return;
    canvas.setPointerCapture(down.pointerId);
    canvas.onpointermove = move => {
      const shift = start - timeAt(canvas, span, move.offsetX), pen = canvas.getContext('2d');

      if (down.shiftKey) return choose({from: span.from + shift, until: span.until + shift});
      repaint(canvas);
      if (pen) paintBox(pen, `${theme.bar}66`, down.offsetX, 0, move.offsetX - down.offsetX,
          canvas.clientHeight);
    };
    canvas.onpointerup = canvas.onpointercancel = up => {
      const end = timeAt(canvas, span, up.offsetX);

      canvas.onpointermove = canvas.onpointerup = canvas.onpointercancel = null;
      repaint(canvas);
      if (down.shiftKey || up.type === 'pointercancel') return;
      if (Math.abs(up.offsetX - down.offsetX) > 4) choose({from: Math.min(start, end),
          until: Math.max(start, end)});
      else click?.(end);
    };
  };
}

/** @returns {Viewer | null} */
function timelineViewer() {
  if (!report.timeline) return null;

  const {lines, stretches, is_whole: isWhole} = report.timeline, run = wholeRun();
  const status = el('span', {class: 'faint far', role: 'status'}),
    key = el('div', {class: 'legend'});
  const sampled = sumOf(report.hot_functions.map(row => row.mean_s));
  const options = {messages: true, path: report.waits.length > 0, threads: true, tall: false,
      samples: lines.length <= 32 && sampled > report.elapsed_s / 20};
  /** @type {Scene} */
  const scene = {span: workingSpan(), blamed: [], region: -1};
  /** @type {Track[]} */
  let tracks = [];

  const overview = chart('The share of all ranks\' time that is held up, over the run',
      OVERVIEW_HEIGHT + 8,
      (pen, width) => paintOverview(pen, width, scene.span));
  const axis = chart('Time', 22, (pen, width) =>
    paintTimeAxis(pen, {left: GUTTER, top: 0, width: plotWidth(width), height: 0}, scene.span));
  const rows = chart('The timeline. Plus and minus zoom, ' +
      'the arrow keys move, and 0 shows the whole run.', 0, (pen, width) => {
    const {from, until} = scene.span, messages = paintRows(pen, width, tracks, scene, options);
    const isExact = isWhole || stretches.some(([start, end]) => start <= from + 1 &&
        end >= until - 1);

    status.textContent = [`${asTime(until - from)} in view`, !isExact && 'binned',
      messages > MOST_ARROWS ? 'zoom in for the messages' : isExact && messages &&
          counted(messages, 'message')]
        .filter(Boolean).join(' · ');
  });

  function showKey() {
    fill(key, ...regionsIn(tracks.map(track => track.line), scene.span).slice(0, 14).map(region => {
      const name = labelOf(region);
      const entry = el('button', {title: name, 'aria-pressed': String(region === scene.region)},
          swatch(region), name);

      entry.onclick = () => {
        scene.region = scene.region === region ? -1 : region;
        for (const other of Array.from(key.children))
          other.setAttribute('aria-pressed', String(other === entry && scene.region >= 0));
        repaint(rows);
      };
      return entry;
    }));
  }

  /** @param {Span} span */
  function view({from, until}) {
    const width = Math.min(Math.max(until - from, NARROWEST_VIEW), run.until),
      start = clamp(from, 0, run.until - width);

    scene.span = {from: start, until: start + width};
    [overview, axis, rows].forEach(repaint);
    showKey();
  }

  /** @param {number} factor */
  function zoom(factor, about = (scene.span.from + scene.span.until) / 2) {
    view({from: about - (about - scene.span.from) * factor,
        until: about + (scene.span.until - about) * factor});
  }

  /** @param {number} share of the view */
  function move(share) {
    const {from, until} = scene.span;

    view({from: from + (until - from) * share, until: until + (until - from) * share});
  }

  /** Goes to the next stretch that has every call. */
  function showCalls() {
    const [from, until] = stretches.find(([start]) => start > scene.span.from) ?? stretches[0];

    view({from, until: Math.min(until, run.until)});
  }

  function arrange() {
    const wanted = lines.filter(({sort}) => sort === 'main' ||
        (sort === 'samples' ? options.samples : options.threads));
    const shown = (wanted.length ? wanted : [...lines]).sort((a, b) => a.rank - b.rank ||
        a.process - b.process || a.thread - b.thread);

    tracks = layOut(shown, options.tall ? 24 : clamp(Math.floor(480 / shown.length), 2,
        shown.length > 4 ? 26 : 36));
    rows.style.height = `${heightOf(tracks)}px`;
    view(scene.span);
  }

  /** @param {string} text @param {keyof typeof options} name @param {boolean} applies */
  const option = (text, name, applies) => applies && checkbox(text, options[name], isOn => {
    options[name] = isOn;
    arrange();
  });
  /** @type {Record<string, () => void>} */
  const keys = {'+': () => zoom(0.5), '=': () => zoom(0.5), '-': () => zoom(2), '0': () =>
      view(run),
    ArrowLeft: () => move(-0.2), ArrowRight: () => move(0.2)};

  rows.tabIndex = 0;
  rows.ondblclick = () => view(run);
  rows.addEventListener('wheel', event => {
    const sideways = event.shiftKey ? event.deltaX || event.deltaY :
        Math.abs(event.deltaX) > Math.abs(event.deltaY) && event.deltaX;

    if (event.ctrlKey || event.metaKey) zoom(Math.exp(clamp(event.deltaY, -40, 40) / 100),
        timeAt(rows, scene.span, event.offsetX));
    else if (sideways) move(sideways / rows.clientWidth);
    else return;
    event.preventDefault();
  }, {passive: false});
  followDrags(rows, () => scene.span, view);
  followDrags(overview, () => run, view, time =>
    move((time - scene.span.from) / (scene.span.until - scene.span.from) - 0.5));
  withTooltip(rows, (x, y) => describePoint(rows, tracks, scene.span, x, y));
  withTooltip(overview, x => describeOverview(timeAt(overview, run, x)));
  arrange();

  const element = section('timeline', 'Timeline',
      'pale is work; strong colours are MPI, waits and I/O',
      controls(button('Zoom in', keys['+']), button('Zoom out', keys['-']),
          button('Whole run', keys['0']),
          !isWhole && button('Next stretch of calls', showCalls),
          option('Messages', 'messages', links().messages.length > 0),
          option('Critical path', 'path', options.path),
          option('Threads', 'threads',
              lines.some(({sort}) => sort === 'thread' || sort === 'lane')),
          option('Samples', 'samples', lines.some(({sort}) => sort === 'samples')),
          option('Tall rows', 'tall', lines.length > 32), status),
      el('div', {class: 'ruler'}, overview), el('div', {class: 'rows'}, rows),
      el('div', {class: 'ruler'}, axis), key,
      note('Drag to zoom, or use Ctrl and the wheel; drag with Shift to move. Keys: ',
          ...['+', '−', '←', '→', '0'].flatMap(name => [el('kbd', {}, name), ' ']),
          '. Select a name above to pick it out.'),
      note(timelineLimits()));

  element.onkeydown = event => {
    if (!keys[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
    keys[event.key]();
    event.preventDefault();
  };
  return {
    element,
    show({span}) {
      view(span);
      element.scrollIntoView();
      rows.focus({preventScroll: true});
    },
    mark(blamed) {
      scene.blamed = blamed;
      repaint(rows);
    },
  };
}
