// Counters, memory and bytes moved, over time.

/** @param {Curve} curve @param {number} bin @param {string} aside */
function curveChart({name, unit, is_rate: isRate, least, mean, most}, bin, aside) {
  const run = wholeRun(), suffix = isRate ? '/s' : '',
    hasBand = most.some((value, i) => value !== least[i]);
  const box = {left: 76, top: 8, width: 0, height: 100};
  const canvas = chart(`${name} over time`, 132, (pen, width) => {
    box.width = width - box.left - 10;

    const yOf = paintValueAxis(pen, box, -mostOf(least.map(value => -(value ?? 0))), mostOf(most),
        unit, suffix);
    const xOf = (/** @type {number} */ i) => box.left + Math.min(i * bin / run.until,
        1) * box.width;

    pen.beginPath();
    mean.forEach((value, i) => {
      const x = Math.round(xOf(i)), top = yOf(most[i] ?? 0);

      if (most[i] !== null)
        paintBox(pen, `${theme.bar}55`, x, top, Math.round(xOf(i + 1)) - x,
            yOf(hasBand ? least[i] ?? 0 : 0) - top);
      if (value === null) return;
      pen[isBlank(mean[i - 1]) ? 'moveTo' : 'lineTo'](xOf(i), yOf(value));
      pen.lineTo(xOf(i + 1), yOf(value));
    });
    Object.assign(pen, {strokeStyle: theme.bar, lineWidth: 1.5, lineJoin: 'round'}).stroke();
    paintTimeAxis(pen, box, run);
  });

  return el('div', {}, el('h3', {}, name,
      faint(` · ${hasBand ? aside + ', with the range' : aside}`)), withTooltip(canvas, x => {
    const i = Math.floor((x - box.left) / box.width * run.until / bin);
    const text = (/** @type {Series} */ series) => asQuantity(series[i] ?? 0, unit) + suffix;

    return isBlank(mean[i]) ? [] : [text(mean), hasBand ? `from ${text(least)} to ${text(most)}` :
        '', `at ${asMoment(i * bin, bin)}`];
  }));
}

function curvesSection() {
  const {pulse} = report;

  if (!pulse) return null;

  const flows = /** @type {const} */ ([['Messages sent', 'sent'], ['Files written', 'written'],
      ['Files read', 'read']]);
  const charts = [
    ...pulse.curves.map(curve => curveChart(curve, pulse.bin_ns, 'mean over ranks and threads')),
    ...flows.filter(([, key]) => mostOf(pulse[key])).map(([name, key]) => {
      const rates = pulse[key].map(bytes => bytes / pulse.bin_ns * 1e9);

      return curveChart({name, unit: 'bytes', is_rate: true, least: rates, mean: rates,
          most: rates},
          pulse.bin_ns, 'all traced ranks');
    })];

  return charts.length > 0 &&
      section('curves', 'Over time', `averaged over bins of ${asTime(pulse.bin_ns)}`,
      el('div', {class: 'curves'}, ...charts),
      pulse.has_more_curves && note(`Only the first ${pulse.curves.length} quantities are drawn.`),
      traceCoverage('These curves'));
}
