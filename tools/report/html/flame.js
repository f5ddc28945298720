// The flame graph, with callers above what they call.

/**
 * @typedef {{name: string, region: number, total: number, own: number, caller?: Frame,
 *     callees: Frame[]}} Frame
 */

const FRAME_HEIGHT = 22;
const FLAME_DEPTH = 40;
const NARROWEST_FRAME = 1 / 600;

function flameTree() {
  /** @type {Frame[]} */
  const frames = [{name: 'all programs', region: 0, total: 0, own: 0, callees: []}];

  for (const [caller, region, total, own, name] of report.flame.frames) {
    const frame = {name: name ?? report.legend[region].name, region, total, own,
        caller: frames[caller], callees: []};

    frames[caller].callees.push(frame);
    frames.push(frame);
  }
  for (const frame of frames) frame.callees.sort((a, b) => b.total - a.total);
  frames[0].total = sumOf(frames[0].callees.map(frame => frame.total));
  if (frames[0].callees.length !== 1) return frames[0];
  return Object.assign(frames[1], {caller: undefined});
}

function flameSection() {
  const root = flameTree(), graph = el('div', {class: 'flame'}), status = faint();
  let focus = root, query = '';

  if (!root.callees.length) return null;

  /** @param {Frame} frame */
  const matches = frame => frame.name.toLowerCase().includes(query);

  /** @param {Frame} frame @param {number} depth @param {number} left @param {number} width */
  function place(frame, depth, left, width) {
    const share = asPercent(frame.total / root.total);
    const box = el('button', {'aria-label': `${frame.name}, ${share}`, class: matches(frame) ? '' :
        'dimmed'},
        width > 0.02 && frame.name, width > 0.12 && ` · ${share}`);

    graph.append(withTooltip(styled(tinted(box, frame.region),
        {top: `${depth * FRAME_HEIGHT}px`, left: asWidth(left), width: asWidth(width)}),
            () => [frame.name,
      `${share}: ${asTime(frame.total)} in all, ${asTime(frame.total / ranks.length)} a rank`,
      frame.callees.length ? `${asTime(frame.own)} in itself` : '']));
    box.onclick = () => {
      focus = frame;
      show().focus({preventScroll: true});
      hideTooltip();
    };
    return box;
  }

  function show() {
    const callers = [];
    let deepest = 0;

    fill(graph);
    for (let frame = focus.caller; frame; frame = frame.caller) callers.unshift(frame);
    callers.forEach((frame, depth) => place(frame, depth, 0, 1).classList.add('dimmed'));

    /** @param {Frame} frame @param {number} depth @param {number} left */
    function descend(frame, depth, left) {
      const box = place(frame, callers.length + depth, left, frame.total / focus.total);

      deepest = Math.max(deepest, depth);
      for (const callee of depth < FLAME_DEPTH ? frame.callees : []) {
        if (callee.total >= focus.total * NARROWEST_FRAME) descend(callee, depth + 1, left);
        left += callee.total / focus.total;
      }
      return box;
    }

    const top = descend(focus, 0, 0);
    let matched = 0;

    for (const pending = [root]; pending.length;) {
      const frame = /** @type {Frame} */ (pending.pop());

      if (matches(frame)) matched += frame.total;
      else pending.push(...frame.callees);
    }
    status.textContent = query ?
        `${asPercent(matched / root.total)} of the time is in or under a match.` :
        'Select a frame to zoom in, and one above it to zoom out.';
    graph.style.height = `${(callers.length + deepest + 1) * FRAME_HEIGHT}px`;
    return top;
  }

  show();
  return section('flame', 'Flame graph', 'width is time, summed over all threads',
      controls(status, searchBox('Search the frames', text => {
        query = text;
        show();
      })), graph,
      note(report.flame.frames.some(frame => frame[4] === '[sampled]') &&
          'Frames under [sampled] are estimated from samples. ',
          'Narrow and deep frames appear as you zoom in. ',
          report.flame.least_s > 0 &&
              `Those of up to ${asSeconds(report.flame.least_s)} are left out. `,
          report.flame.is_full &&
              'There were too many call paths, and some count as their callers\' time.'));
}
