// What was run, and how it was measured.

function pageHeader() {
  const isPartial = report.status === 'partial';
  /** @param {string} name @param {string} value */
  const fact = (name, value, isBad = false) =>
    el('div', {}, el('dt', {}, name), el('dd', {class: isBad ? 'low' : ''}, value));
  const parallel = report.thread_efficiency?.hybrid ?? report.efficiency?.parallel;

  return el('header', {},
      el('div', {}, el('h1', {}, report.program, report.step && faint(` · step ${report.step}`)),
          el('code', {title: report.command}, report.command)),
      el('dl', {}, fact('Elapsed', asSeconds(report.elapsed_s)),
          fact('Ranks', asCount(report.ranks)),
          fact('Nodes', asCount(report.by_rank.nodes.length)),
          parallel !== undefined && fact('Efficiency', `${Math.round(100 * parallel)}%`,
              parallel < ACCEPTABLE),
          fact('Status', report.status, isPartial)));
}

function remarksList() {
  return report.remarks.length > 0 && el('ul', {class: 'remarks', 'aria-label': 'Remarks'},
      ...report.remarks.map(remark =>
          el('li', {}, ...prose(remark[0].toUpperCase() + remark.slice(1)))));
}

function jobFacts() {
  const {trace, by_rank: {nodes}} = report;

  return [
    ['Command', report.command],
    ['Started', report.started_unix_s ?
        new Date(report.started_unix_s * 1000).toString().replace(/ \(.*/, '') : ''],
    ['Step', report.step],
    ['Template', report.template],
    ['Nodes', nodes.slice(0, 16).join(', ') +
        (nodes.length > 16 ? ` and ${asCount(nodes.length - 16)} more` : '')],
    ['Trace', trace?.calls &&
        `${counted(trace.calls, 'call')}; ` +
        `${asCount(trace.paired)} of ${counted(trace.messages, 'message')} paired`],
    ['Clocks', trace?.stretched &&
        `${counted(trace.stretched, 'receive')} seemed to end before their sends, ` +
        `and were stretched by up to ${asSeconds(trace.longest_stretch_s)}`],
    ...(trace?.files ?? []).map((/** @type {Row} */ file) => [`Format ${file.format}`,
        [file.file, file.left_out].filter(Boolean).join(': ')]),
  ].filter(([, value]) => value).map(([key, value]) => ({key, value}));
}

function jobSection() {
  /** @type {Column} */
  const values = {
    title: 'Value',
    value: row => row.values[0]?.[1] ?? '',
    cell: row => row.values.map((/** @type {string[]} */ [who, value]) => el('div', {}, value,
        (row.varies || row.values.length > 1) && faint(` · ${who}`, row.varies &&
            '; others differ'))),
  };

  return section('job', 'Job', '',
      table(jobFacts(), [member('Item', 'key'), member('Value', 'value')], {first: 20}),
      report.settings && el('details', {}, el('summary', {}, 'Settings'),
          el('pre', {}, report.settings)),
      report.metadata.length > 0 && el('details', {}, el('summary', {}, 'Metadata'),
          table(report.metadata, [member('Key', 'key'), values], {first: 60})));
}
