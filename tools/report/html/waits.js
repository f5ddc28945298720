// Who waited for whom, and the critical path.

/** @type {Record<string, string>} */
const WAIT_NAMES = {all_to_all: 'all-to-all', openmp_barrier: 'OpenMP barrier'};

/** @param {string} key */
const waitName = key => WAIT_NAMES[key] ?? key.replace(/_/g, ' ');

/** @param {string} subject */
function traceCoverage(subject) {
  return report.analysed && report.analysed.part !== 'all' &&
      note(`${subject} rest on the trace, which covers ${report.analysed.part}.`);
}

/** @param {Row} wait */
function lateCall(wait) {
  const site = wait.cause_site === wait.site && wait.site ? 'the same call' : wait.cause_site;
  const scope = wait.cause_region === report.legend[0].name ? '' : ` in ${wait.cause_region}`;

  return (site ? `late to ${site}` : '') + scope;
}

function waitsSection() {
  if (!report.waits.length) return null;

  const states = Object.entries(report.waits_s).filter(([, time]) => time > 0).sort((a, b) =>
      b[1] - a[1]);
  const total = sumOf(states.map(([, time]) => time));

  return section('waits', 'Waits', `${asSeconds(total)}, summed over ranks`,
      table(report.waits, [
        {title: 'Waiting in', value: row => row.region, cell: row =>
            [row.region, el('small', {}, row.site)]},
        {title: 'For', value: row => row.cause_ranks, cell: row =>
            [row.cause_ranks, el('small', {}, lateCall(row))]},
        {title: 'State', value: row => waitName(row.state).replace(/ /g, '\u00a0').replace(/-/g,
            '\u2011')},
        member('Count', 'count', asCount),
        member('Time', 'time_s', asSeconds),
        shareColumns('', row => row.time_s / total)[1],
      ], {first: 5}),
      note('By state: ',
          states.map(([key, time]) => `${waitName(key)} ${asSeconds(time)}`).join(', '), '.'),
      traceCoverage('Waits'));
}

/** @param {Row[]} shares @param {string} title */
function pathTable(shares, title) {
  const key = title.toLowerCase(), length = report.critical_path?.length_s || 1;

  return table(shares, [
    regionColumn(title, key),
    member('Time', 'time_s', asSeconds),
    {title: 'Share', value: row => row.time_s / length, format: asPercent},
    {title: 'Above mean', format: asSeconds,
      value: row => row.time_s > row.mean_s && row[key] !== '(not traced)'
        ? row.time_s - row.mean_s : null},
  ], {first: report.critical_path?.functions.length ? 5 : 10});
}

function pathSection() {
  const path = report.critical_path;

  return path && report.waits.length > 0 && section('path', 'Critical path',
      `the ${asSeconds(path.length_s)} that set the run's length`,
      pathTable(path.regions, 'Region'),
      path.functions.length > 0 && el('div', {},
          el('h3', {}, 'Outside MPI', faint(' · estimated from samples')),
          pathTable(path.functions, 'Function')),
      note('Time above a rank\'s mean is what better balance could gain.'));
}

function standstillSection() {
  const {standstill} = report;

  return standstill && section('standstill', 'Last seen', 'where the ranks were when the run ended',
      standstill.verdict && el('p', {class: 'low'}, el('b', {}, standstill.verdict)),
      table(standstill.groups, [member('Ranks', 'ranks'), member('Where', 'place'),
        amount('For up to', 'time_s', asSeconds)]));
}
