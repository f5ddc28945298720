// The first screen: the findings with their evidence, and the efficiencies.

const ACCEPTABLE = 0.8;

/**
 * Marking every rank would tell nothing.
 * @param {Finding} finding
 */
const blamedBy = finding => finding.ranks.length < ranks.length ? finding.ranks : [];

/** @param {Finding} finding */
function findingSpread(finding) {
  const {kind, region} = finding, blamed = blamedBy(finding);
  const columns = report.columns.filter(column => report.legend[column.region].name === region);
  const own = columns.filter(column => column.table === columns[0].table);

  if (ranks.length < 2) return null;
  if (kind === 'memory') return spreadChart('Peak memory', ranks.map(rank => rank.memory), 'bytes',
      blamed);
  if (!own.length) return spreadChart('Time outside MPI', ranks.map(rank => rank.useful), 'ns',
      blamed, 100);

  const times = own.map(column => numbersOf(column.times));

  return spreadChart(`${own[0].table === 'regions' ? 'Time' : 'Sampled time'} in ${region}`,
      ranks.map((_, place) => sumOf(times.map(each => each[place]))), 'ns', blamed, 100);
}

/**
 * @param {Finding} finding @param {Viewer | null} viewer @param {(query: string) => void} search
 */
function evidence(finding, viewer, search) {
  const scene = viewer && finding.kind !== 'memory' ? sceneOf(finding) : null;
  const {region} = finding;

  return el('div', {class: 'evidence'},
      el('p', {}, ...prose(finding.evidence)),
      el('p', {}, el('b', {}, 'Next step: '), ...prose(finding.advice)),
      findingSpread(finding),
      scene && excerpt(scene),
      controls(
          scene && button('Open in the timeline', () => viewer?.show(scene)),
          region && button('Find in the profile', () => search(region))));
}

/** @param {Viewer | null} viewer @param {(query: string) => void} search */
function findingsSection(viewer, search) {
  const elapsed = report.elapsed_s, share = report.overhead_s / (elapsed || 1);
  const cards = report.findings.map(finding => {
    const opener = el('button', {class: 'opener', 'aria-expanded': 'false'},
        el('span', {class: 'gain'}, ...finding.gain_s ?
          ['gain up to', el('b', {}, asSeconds(finding.gain_s)),
              `${Math.round(100 * finding.gain_s / elapsed)}% of the run`] :
          [el('b', {}, 'Risk')]),
        el('span', {class: 'claim'}, ...prose(finding.text)));
    const card = el('div', {class: 'finding'}, opener);

    opener.onclick = () => select(opener.getAttribute('aria-expanded') === 'true' ? null : finding);
    return {finding, opener, card};
  });

  /** @param {Finding | null} chosen */
  function select(chosen) {
    for (const {finding, opener, card} of cards) {
      opener.setAttribute('aria-expanded', String(finding === chosen));
      card.querySelector('.evidence')?.remove();
      if (finding === chosen) card.append(evidence(finding, viewer, search));
    }
    viewer?.mark(chosen ? blamedBy(chosen) : []);
  }

  // The evidence would push a third finding off a laptop's screen.
  if (cards.length && cards.length <= 2) select(report.findings[0]);
  return section('findings', 'Findings', cards.length > 1 ?
      'by the time to be gained; the gains may overlap' : '',
      ...cards.map(({card}) => card),
      !cards.length && el('p', {class: 'healthy'}, el('b', {}, 'None. '),
          'In the work that was recorded, nothing that Taut looks for costs a tenth of the run ' +
          'and 50 ms.'),
      !cards.length && hottest(),
      !report.is_imported &&
          note(`Taut's own overhead is estimated at ${asSeconds(report.overhead_s)} a rank ` +
          `(${share < 0.001 ? 'under 0.1%' : asPercent(share)}).`));
}

/** What a healthy run's user looks at next. */
function hottest() {
  const isSampled = report.hot_functions.length > 0;
  const rows = (isSampled ? report.hot_functions : report.regions).slice(0, 6);

  return rows.length > 0 && el('div', {},
      el('h3', {}, isSampled ? 'Hottest functions' : 'Longest regions',
          isSampled && faint(' · estimated from samples')),
      table(rows, [regionColumn(isSampled ? 'Function' : 'Region', isSampled ? 'function' :
          'region'),
        member('A rank', 'mean_s', asSeconds),
        ...shareColumns('Of the run', row => row.mean_s / (report.elapsed_s || 1))]));
}

/**
 * @param {string} name @param {number | null} value @param {string} meaning @param {Child[]} parts
 */
function factor(name, value, meaning, ...parts) {
  return value !== null && el('li', {},
      el('div', {class: value < ACCEPTABLE ? 'factor low' : 'factor'},
          el('b', {}, name), meter(value), el('b', {}, asPercent(value)), faint(meaning)),
      parts.some(Boolean) && el('ul', {}, ...parts));
}

/** @param {Efficiency} efficiency */
function rankFactors({parallel, load_balance: balance, communication, serialisation, transfer,
    span_s: span}) {
  const moving = (1 - (transfer ?? 1)) * span, lost = (1 - communication) * span;

  return factor('Parallel', parallel,
      `A rank works outside MPI for ${asSeconds(parallel * span)} of ${asSeconds(span)}.`,
      factor('Load balance', balance,
          `The busiest rank works for ${asSeconds(communication * span)}.`),
      factor('Communication', communication,
          `Even that rank is not working for ${asSeconds(lost)}.`,
          factor('Serialisation', serialisation,
              `${asSeconds(Math.max(lost - moving, 0))} of that is waiting for other ranks.`),
          factor('Transfer', transfer, `${asSeconds(moving)} would go if messages took no time.`)));
}

/** @param {Required<Layer>[]} layers */
function efficiencySection(layers) {
  const {efficiency, thread_efficiency: team} = report;
  const ofRanks = efficiency && rankFactors(efficiency);
  const ofThreads = team && factor('Threads', team.threads,
      `A rank has ${asQuantity(team.mean_threads, 'threads')}.`,
      factor('Serial', team.serial, 'Lost while one thread works alone.'),
      factor('Regions', team.regions, 'Lost while threads idle inside parallel regions.'));
  const tree = team && ofRanks ?
    factor('Hybrid', team.hybrid, 'The share of all threads\' time that is work.', ofRanks,
        ofThreads) :
    ofRanks || ofThreads;
  const total = sumOf(layers.map(layer => sumOf(layer.values))) || 1;

  if (!tree && !layers.length) return null;
  return section('efficiency', tree ? 'Efficiency' : 'Time', efficiency ?
      'from MPI_Init to MPI_Finalize' : '',
      tree && el('ul', {class: 'factors'}, tree),
      tree && note('Each is the product of those under it. Orange is below 80%.'),
      traceCoverage('Serialisation and transfer'),
      el('h3', {}, 'Where the time goes', faint(' · the whole run, all threads')),
      timeStack(layers, ranks.map((_, place) => place)),
      legend(layers.filter(({values}) =>
          sumOf(values) >= total / 200).map(({region, name, values}) =>
        [region, `${Math.round(100 * sumOf(values) / total)}% ${name}`])));
}

function phasesSection() {
  return report.phases.length > 0 && section('phases', 'Phases', 'the efficiencies of each',
      table(report.phases, [member('Phase', 'phase'), member('Time', 'span_s', asSeconds),
        ...shareColumns('Parallel', row => row.parallel),
        member('Load balance', 'load_balance', asPercent),
        member('Communication', 'communication', asPercent),
        member('Serialisation', 'serialisation', asPercent),
        member('Transfer', 'transfer', asPercent),
        {title: 'Threads', format: asPercent,
          value: row => row.thread_efficiency?.threads ?? null},
      ], {first: 6}), cutNote('phases'));
}
