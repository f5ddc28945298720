// Numbers as people read them.

/** @param {number} value @param {number} step @param {string[]} units */
function scaled(value, step, units) {
  let unit = 0;

  for (; unit + 1 < units.length && Math.abs(value) >= 999.5; unit++) value /= step;

  const size = Math.abs(value);

  return `${value.toFixed(unit === 0 || size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2)} ${units[unit]}`;
}

const TIME_UNITS = ['ns', 'µs', 'ms', 's'];
const COUNTS = new Intl.NumberFormat('en-US');
const AMOUNTS = new Intl.NumberFormat('en-US',
    /** @type {Intl.NumberFormatOptions} */ ({notation: 'compact', maximumSignificantDigits: 3}));

/** @param {number} ns */
const asTime = ns => ns ? scaled(ns, 1000, TIME_UNITS) : '0';

/** @param {number} seconds */
const asSeconds = seconds => asTime(seconds * 1e9);

/** @param {number} bytes */
const asBytes = bytes => scaled(bytes, 1024, ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB']);

/** @param {number} count */
const asCount = count => COUNTS.format(count);

/** @param {number} share */
const asPercent = share => `${(100 * share).toFixed(1)}%`;

/** @param {number} count @param {string} noun */
const counted = (count, noun) => `${asCount(count)} ${noun}${count === 1 ? '' : 's'}`;

/** @param {number} value @param {string} unit */
function asQuantity(value, unit) {
  if (unit === 'bytes') return asBytes(value);
  if (unit === 'ns') return asTime(value);
  return `${AMOUNTS.format(value).replace('B', 'G')} ${unit}`.trim();
}

/**
 * A moment of the run, with the digits that tell apart moments `step` apart.
 * @param {number} ns @param {number} step
 */
function asMoment(ns, step) {
  const unit = clamp(Math.floor(Math.log10(report.elapsed_s * 1e9) / 3), 0, 3);
  const digits = clamp(Math.ceil(-Math.log10(step / 1000 ** unit) - 1e-9), 0, 9);

  return `${(ns / 1000 ** unit).toFixed(digits)} ${TIME_UNITS[unit]}`;
}

/**
 * As "0-3, 8", cut short if it is long.
 * @param {number[]} numbers rising
 */
function asRanges(numbers) {
  const ranges = [];

  for (let first = 0, last = 0; first < numbers.length; first = ++last) {
    if (ranges.length === 8)
      return `${ranges.join(', ')} and ${asCount(numbers.length - first)} more`;
    while (numbers[last + 1] === numbers[last] + 1) last++;
    ranges.push(last > first ? `${numbers[first]}–${numbers[last]}` : `${numbers[first]}`);
  }
  return ranges.join(', ');
}

/** @param {Row} row with a function, a file and a line */
function asPlace(row) {
  return row.file ? `${row.file.split('/').pop()}:${row.line}` : '';
}
