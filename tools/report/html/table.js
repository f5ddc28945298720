// Tables that sort, filter and grow on demand.

/**
 * A column with a `format` holds numbers. One that is empty in all rows is left out.
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => any} value what it is sorted and searched by
 * @property {(value: number) => string} [format]
 * @property {(row: Row) => Child[]} [cell]
 */

/**
 * @param {string} title @param {string} key @param {(value: number) => string} [format]
 * @returns {Column}
 */
const member = (title, key, format) => ({title, value: row => row[key], format});

/**
 * The same, with zeros left blank.
 * @type {typeof member}
 */
const amount = (title, key, format) => ({title, value: row => row[key] || null, format});

/**
 * A share, with a bar.
 * @param {string} title @param {(row: Row) => number} value @returns {Column[]}
 */
const shareColumns = (title, value) =>
  [{title, value, format: asPercent}, {title: '', value, cell: row => [meter(value(row))]}];

/** @param {unknown} value */
const isBlank = value => value === null || value === undefined || value === '';

/** @param {Column} column @param {Row} row */
function tableCell(column, row) {
  const value = column.value(row);
  const text = isBlank(value) ? '' : column.format?.(value) ?? String(value);

  return el('td', column.format ? {class: 'number'} : {}, ...column.cell?.(row) ?? [text]);
}

/**
 * @param {Column[]} columns @param {Row} row
 * @param {(() => Node) | undefined} detail what opens under it
 */
function tableRow(columns, row, detail) {
  const cells = columns.map(column => tableCell(column, row)), line = el('tr', {}, ...cells);

  if (!detail) return line;

  const opener = el('button', {class: 'opener', 'aria-expanded': 'false'},
      ...Array.from(cells[0].childNodes));
  const below = el('tr', {class: 'detail'});

  cells[0].append(opener);
  opener.onclick = () => {
    if (below.isConnected) below.remove();
    else line.after(fill(below, el('td', {colspan: String(cells.length)}, detail())));
    opener.setAttribute('aria-expanded', String(below.isConnected));
  };
  return line;
}

/**
 * @param {Row[]} rows @param {Column[]} allColumns
 * @param {{first?: number, query?: string,
 *     detail?: (row: Row) => (() => Node) | undefined}} options
 */
function table(rows, allColumns, {first = 12, query = '', detail} = {}) {
  const columns = allColumns.filter(column => rows.some(row => !isBlank(column.value(row))));
  const found = rows.filter(row => !query || columns.some(column =>
    !column.format && typeof column.value(row) === 'string' &&
        column.value(row).toLowerCase().includes(query)));
  const body = el('tbody', {}), more = button('', () => show(shown + 100));
  let shown = 0;

  /** @param {number} count */
  function show(count) {
    shown = count;
    fill(body, ...found.slice(0, count).map(row => tableRow(columns, row, detail?.(row))));
    more.hidden = count >= found.length;
    more.textContent = `Show more (${asCount(found.length - count)} left)`;
  }

  /** @param {Column} column @param {HTMLElement} heading */
  function sortBy(column, heading) {
    const before = heading.getAttribute('aria-sort');
    const sign = (before ? before === 'ascending' : typeof column.value(rows[0]) !== 'string') ?
        -1 : 1;

    for (const other of headings) other.removeAttribute('aria-sort');
    heading.setAttribute('aria-sort', sign > 0 ? 'ascending' : 'descending');
    found.sort((one, other) => {
      const a = column.value(one) ?? 0, b = column.value(other) ?? 0;

      return sign * (a < b ? -1 : a > b ? 1 : 0);
    });
    show(shown);
  }

  const headings = columns.map(column => {
    const sorter = el('button', {}, column.title);
    const heading = el('th', {scope: 'col', class: column.format ? 'number' : ''}, column.title &&
        sorter);

    sorter.onclick = () => sortBy(column, heading);
    return heading;
  });

  more.classList.add('more');
  show(first);
  return el('div', {},
      el('div', {class: 'scroller'}, el('table', {}, el('thead', {}, el('tr', {}, ...headings)),
          body)),
      !found.length && note('Nothing matches.'), more);
}

/** @param {string} key a table of the report */
function cutNote(key) {
  return report.cut.includes(key) &&
      note(...prose(`Only the first ${asCount(report[key].length)} rows are here; ` +
          '`taut report --all` prints all.'));
}
