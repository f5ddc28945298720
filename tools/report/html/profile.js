// The profile's tables.

/** @param {string} title @param {string} key @returns {Column} */
function regionColumn(title, key) {
  return {title, value: row => row[key],
    cell: row => [swatch(regionNamed(row[key])), ...breakable(row[key] ?? '')]};
}

/**
 * A rank's time in each row, and how it spreads over the ranks.
 * @param {Row[]} rows @returns {Column[]}
 */
function spreadColumns(rows) {
  const most = mostOf(rows.map(row => row.max_s)) || 1;
  const isShared = ranks.length > 1;

  /** @type {Column} */
  const bar = {
    title: isShared ? 'Spread over ranks' : '',
    value: row => row.max_s - row.mean_s,
    cell: row => [el('span', {class: 'meter range'},
        styled(el('i', {}), {width: asWidth(row.mean_s / most)}),
        isShared && styled(el('i', {class: 'whisker'}),
            {left: asWidth(row.min_s / most), width: asWidth((row.max_s - row.min_s) / most)}))],
  };

  return !isShared ? [member('Time', 'mean_s', asSeconds), bar] : [
    member('Mean', 'mean_s', asSeconds), bar, member('Min', 'min_s', asSeconds),
    member('Max', 'max_s', asSeconds), member('At rank', 'max_rank', String)];
}

/** @typedef {{key: string, title: string, columns: Column[], remark: string}} Tab */

/** @returns {Tab[]} */
function spreadTabs() {
  const calls = amount('Calls', 'calls', asCount), samples = member('Samples', 'calls', asCount);
  const exact = 'Times are a rank\'s, over all its threads, without the regions inside. ' +
      'Calls and bytes are of all ranks.';
  const sampled = 'Estimated from samples of processor time, outside MPI and waits.';
  const region = regionColumn('Region', 'region'),
    inFunction = regionColumn('Function', 'function');
  const moved = (out = 'Sent', back = 'Received') =>
    [calls, amount(out, 'sent_bytes', asBytes), amount(back, 'received_bytes', asBytes)];
  /**
   * @type {(key: string, title: string, names: Column[], after: Column[], remark?: string) => Tab}
   */
  const tab = (key, title, names, after, remark = exact) =>
    ({key, title, columns: [...names, ...spreadColumns(report[key]), ...after], remark});
  /** @param {Row} row */
  const isRegion = row => row.region !== report.legend[0].name;

  return [
    tab('regions', 'Regions', [region], [
      {title: 'Inclusive', format: asSeconds, value: row => isRegion(row) &&
          row.mean_inclusive_s > row.mean_s ? row.mean_inclusive_s : null},
      {...calls, value: row => isRegion(row) ? row.calls : null}, ...moved().slice(1),
      amount('Not timed', 'untimed_calls', asCount)]),
    tab('hot_functions', 'Hot functions', [inFunction,
      {title: 'Inside', value: row => row.inside === report.legend[0].name ? '' : row.inside}],
          [samples], sampled),
    tab('hot_lines', 'Hot lines', [inFunction, {title: 'Line', value: asPlace}], [samples],
        sampled),
    tab('sites', 'Call sites', [region,
        {title: 'Called from', value: row => `${row.function} ${asPlace(row)}`}], moved()),
    tab('devices', 'Devices', [region], moved('To device', 'To host')),
    tab('categories', 'Categories', [member('Category', 'category')], moved()),
    tab('files', 'Files', [member('File', 'file')], moved('Written', 'Read')),
    tab('communicators', 'Communicators',
        [member('Communicator', 'communicator'), amount('Ranks', 'ranks', asCount)], moved()),
    tab('sizes', 'Message sizes', [member('From', 'min_bytes', asBytes)], moved()),
  ];
}

/** @returns {Tab[]} */
function quantityTabs() {
  /** @param {string} part @returns {Column[]} */
  const counters = part => Object.keys(report.counters[0]?.[part] ?? {}).map(name =>
    ({title: name, value: row => row[part][name], format: value => asQuantity(value, '')}));
  /** @param {string} title @returns {Column} */
  const reading = title => ({...member(title, title.toLowerCase(), String),
    cell: row => [isBlank(row[title.toLowerCase()]) ? '' : asQuantity(row[title.toLowerCase()],
        row.unit)]});

  return [
    {key: 'counters', title: 'Counters', remark: 'Of all ranks, in each region itself.',
      columns: [regionColumn('Region', 'region'), member('Time', 'time_s', asSeconds),
          ...counters('totals'), ...counters('ratios')]},
    {key: 'heap', title: 'Heap', remark: 'Of all ranks, by call site.',
      columns: [member('Function', 'function'), {title: 'Line', value: asPlace},
          member('Allocations', 'allocations', asCount),
        member('Allocated', 'bytes', asBytes), member('Not freed', 'leaked_bytes', asBytes)]},
    {key: 'readings', title: 'Readings', remark: 'Over all readings of all ranks.',
      columns: [member('Quantity', 'quantity'), member('Readings', 'readings', asCount),
        ...['Mean', 'Min', 'Max'].map(reading), member('At rank', 'max_rank', String)]},
  ];
}

/** @param {Row} row */
function rowSpread({column}) {
  return column && ranks.length > 1 ? () => spreadChart(report.legend[column.region].name,
      numbersOf(column.times), 'ns') : undefined;
}

function profileSection() {
  const tabs = [...spreadTabs(), ...quantityTabs()].filter(tab => report[tab.key].length);
  const view = el('div', {}), input = searchBox('Search the profile', text => show(current, text));
  let current = tabs[0], query = '';

  /** @param {Tab} tab @param {string} text */
  function show(tab, text) {
    [current, query] = [tab, text];
    fill(view, table(report[tab.key], tab.columns, {query, detail: rowSpread}), cutNote(tab.key),
        note(tab.remark, ranks.length > 1 && report[tab.key][0].column &&
            ' Select a name to see each rank\'s time.'));
  }

  const buttons = choice(tabs.map(tab => [tab.title, () => show(tab, query)]));
  const element = tabs.length > 0 && section('profile', 'Profile', '', controls(...buttons, input),
      view);

  /** @param {string} name of a region or a function */
  function search(name) {
    const at = Math.max(tabs.findIndex(tab => report[tab.key].some(
        (/** @type {Row} */ row) => (row.region ?? row.function) === name)), 0);

    buttons[at]?.click();
    input.value = name;
    show(tabs[at], name.toLowerCase());
    /** @type {HTMLElement | null} */ (view.querySelector('.opener'))?.click();
    document.getElementById('profile')?.scrollIntoView();
    input.focus({preventScroll: true});
  }

  return {element, search};
}
