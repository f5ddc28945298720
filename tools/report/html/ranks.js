// Figures rank by rank, and the clusters of ranks that behave alike.

/** @typedef {{name: string, values: number[], region?: number}} Layer a value for each rank */

/**
 * A bar for each rank, of the layers stacked. Where ranks must share a bar, it is their highest.
 * @param {string} title @param {Layer[]} layers @param {string} unit @param {number[]} blamed
 */
function rankChart(title, layers, unit, blamed = [], height = 120) {
  const totals = ranks.map((_, place) => sumOf(layers.map(layer => layer.values[place])));
  const mean = sumOf(totals) / ranks.length, marked = new Set(blamed),
    isPlain = layers.length === 1;
  const aside = faint();
  let box = {left: 0, top: 0, width: 0, height: 0};
  /**
   * The place of the rank that each bar shows.
   * @type {number[]}
   */
  let bars = [];

  /** @param {number} count */
  function chooseBars(count) {
    const chosen = Array(count).fill(-1);
    const weight = (/** @type {number} */ place) => isPlain ? totals[place] : ranks[place].useful;

    ranks.forEach((_, place) => {
      const bar = Math.floor(place * count / ranks.length);

      if (chosen[bar] < 0 || weight(place) > weight(chosen[bar])) chosen[bar] = place;
    });
    return chosen;
  }

  const canvas = chart(title, height, (pen, width) => {
    box = {left: 62, top: 8, width: Math.min(width - 72, 110 * ranks.length), height: height - 30};
    bars = chooseBars(Math.min(ranks.length, Math.floor(box.width / 2)));

    const yOf = paintValueAxis(pen, box, 0, mostOf(totals), unit), pitch = box.width / bars.length;
    const gap = pitch >= 5 ? Math.round(pitch / 5) : 0;

    bars.forEach((place, bar) => {
      const x = Math.round(box.left + bar * pitch),
        across = Math.round(box.left + (bar + 1) * pitch) - x;
      let below = 0;

      for (const {values, region} of layers) {
        const colour = region !== undefined ? asCss(regionColours[region]) :
            marked.has(ranks[place].rank) ? theme['alarm-bar'] : theme.bar;

        paintBox(pen, colour, x + (gap >> 1), yOf(below), across - gap,
            yOf(below + values[place]) - yOf(below));
        below += values[place];
      }
    });
    for (let x = 0; isPlain && x < box.width; x += 8) paintBox(pen, theme.ink, box.left + x,
        Math.round(yOf(mean)), 4, 1);
    paintText(pen, 'rank', 0, height - 10, 'left');
    eachRankTick(ranks.length, box.width, (place, x) =>
      paintText(pen, String(ranks[place].rank), box.left + x, height - 10, 'center'));
    aside.textContent = [
      isPlain && `dashes: the mean, ${asQuantity(mean, unit)}`,
      marked.size && 'orange: the ranks named',
      bars.length < ranks.length &&
          `a bar is the ${isPlain ? 'highest' : 'busiest'} of about ` +
          `${Math.ceil(ranks.length / bars.length)} ranks`,
    ].filter(Boolean).map(text => ` · ${text}`).join('');
  });

  return el('div', {}, el('h3', {}, title, aside), withTooltip(canvas, x => {
    const place = bars[Math.floor((x - box.left) / box.width * bars.length)];

    return place === undefined ? [] : [`rank ${ranks[place].rank} on ${ranks[place].node}`,
      ...layers.map(layer => `${layer.name}: ${asQuantity(layer.values[place], unit)}`)];
  }));
}

/** @param {string} name @param {number[]} values @param {string} unit @param {number[]} blamed */
function spreadChart(name, values, unit, blamed = [], height = 120) {
  return rankChart(`${name}, by rank`, [{name, values}], unit, blamed, height);
}

/**
 * The longest regions, and the rest as one.
 * @returns {Required<Layer>[]}
 */
function timeLayers() {
  const layers = report.columns.filter(column => column.table === 'regions')
      .map(({region, times}) =>
          ({name: labelOf(region), values: numbersOf(times), region}));
  const rest = layers.splice(7);
  const isWork = (/** @type {Required<Layer>} */ layer) =>
      report.legend[layer.region].sort === 'work';

  layers.sort((a, b) => Number(isWork(b)) - Number(isWork(a)));
  if (rest.length)
    layers.push({name: report.legend[1].name, region: 1,
      values: ranks.map((_, place) => sumOf(rest.map(layer => layer.values[place])))});
  return layers;
}

/**
 * The mean time of some ranks.
 * @param {Required<Layer>[]} layers @param {number[]} places
 */
function timeStack(layers, places) {
  const means = layers.map(({values}) => sumOf(places.map(place => values[place])) / places.length);
  const total = sumOf(means);

  return el('div', {class: 'stack'}, ...layers.map(({name, region}, i) => withTooltip(
      styled(tinted(el('i', {}), region), {width: asWidth(means[i] / total)}),
      () => [name, `${asTime(means[i])} a rank, ${asPercent(means[i] / total)}`])));
}

/** @param {Required<Layer>[]} layers */
function clusterTable(layers) {
  const rows = Array.from({length: report.by_rank.clusters}, (_, cluster) => {
    const places = ranks.flatMap((rank, place) => rank.cluster === cluster ? [place] : []);
    const members = places.map(place => ranks[place]);
    const nodes = [...new Set(members.map(rank => rank.node))];

    return {
      places,
      count: places.length,
      ranks: asRanges(members.map(rank => rank.rank)),
      nodes: report.by_rank.nodes.length < 2 ? '' : nodes.length > 2 ?
          counted(nodes.length, 'node') : nodes.join(', '),
      useful: sumOf(members.map(rank => rank.useful)) / places.length,
    };
  });

  return table(rows, [
    {title: 'Ranks', value: row => -row.places[0], cell: row => [row.ranks]},
    member('Count', 'count', asCount),
    member('On', 'nodes'),
    amount('Outside MPI', 'useful', asTime),
    {title: 'Mean time by region', value: row => row.useful, cell: row =>
        [timeStack(layers, row.places)]},
  ]);
}

/** @param {Required<Layer>[]} layers */
function ranksSection(layers) {
  if (ranks.length < 2 || !layers.length) return null;

  const view = el('div', {}), {clusters, widest_s: widest} = report.by_rank;
  const key = legend(layers.map(({region, name}) => [region, name]));
  const isCut = report.regions.some(row => !row.column) || report.cut.includes('regions');
  /** @type {[string, () => void][]} */
  const views = [['Time by region',
      () => fill(view, rankChart('Time by region and rank', layers, 'ns', [], 190), key,
      isCut && note('Only the longest regions are counted here.'))]];

  for (const [name, figure, unit] of /** @type {const} */ ([
    ['Waiting caused', 'caused', 'ns'], ['Peak memory', 'memory', 'bytes']]))
    if (ranks.some(rank => rank[figure]))
      views.push([name, () =>
          fill(view, spreadChart(name, ranks.map(rank => rank[figure]), unit, [], 190))]);
  return section('ranks', 'Ranks', '', controls(...choice(views)), view,
      el('h3', {}, clusters > 1 ? `${clusters} clusters of ranks that behave alike` :
          'All ranks behave alike'),
      clusterTable(layers),
      widest > 0 && note(`No rank differs from its cluster's mean by more than `,
          `${asSeconds(widest)}, moved from one region to another.`));
}
