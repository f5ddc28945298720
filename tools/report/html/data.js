// The run's data. The page's scripts are joined into one, so they share their top-level names.

/** @type {Report} */
let report;

/** @type {Uint8Array} */
let packedNumbers;

/**
 * @typedef {{rank: number, node: string, cluster: number, useful: number, memory: number,
 *     caused: number}} Rank
 * @type {Rank[]}
 */
let ranks;

/** @param {Numbers} list @returns {number[]} */
function numbersOf([start, end]) {
  const numbers = [];

  for (let at = start, value = 0, scale = 1; at < end; at++) {
    value += (packedNumbers[at] & 0x7f) * scale;
    scale *= 0x80;
    if (packedNumbers[at] < 0x80) {
      numbers.push(value);
      value = 0;
      scale = 1;
    }
  }
  return numbers;
}

/** @param {Numbers} list @param {number} width @returns {number[][]} */
function recordsOf(list, width) {
  const numbers = numbersOf(list);

  return Array.from({length: numbers.length / width},
      (_, i) => numbers.slice(i * width, (i + 1) * width));
}

async function loadReport() {
  const text = atob(document.getElementById('data')?.textContent ?? '');
  const zipped = new Uint8Array(text.length);

  for (let i = 0; i < text.length; i++) zipped[i] = text.charCodeAt(i);

  const stream = new Response(zipped).body?.pipeThrough(new DecompressionStream('gzip'));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  const end = bytes.indexOf(0);

  report = JSON.parse(new TextDecoder().decode(bytes.subarray(0, end)));
  packedNumbers = bytes.subarray(end + 1);
  ranks = recordsOf(report.by_rank.list, 6).map(([rank, node, cluster, useful, memory, caused]) =>
    ({rank, node: report.by_rank.nodes[node], cluster, useful, memory, caused}));
  for (const column of report.columns) {
    const row = report[column.table][column.row];

    if (row) row.column = column;
  }
}

/** @param {number[]} values */
function sumOf(values) {
  return values.reduce((sum, value) => sum + value, 0);
}

/**
 * Not below 0.
 * @param {Series} values @returns {number}
 */
function mostOf(values) {
  return values.reduce((most, value) => Math.max(most ?? 0, value ?? 0), 0) ?? 0;
}

/** @param {number} value @param {number} least @param {number} most */
function clamp(value, least, most) {
  return Math.max(least, Math.min(value, most));
}

/**
 * What a region's own time is called.
 * @param {number} region
 */
function labelOf(region) {
  const {name, sort} = report.legend[region];

  return sort === 'idle' ? `${name}, idle` : name;
}

/**
 * Its place in the legend, or -1.
 * @param {string | null} name
 */
function regionNamed(name) {
  return report.legend.findIndex(region => region.name === name);
}
