// The communication matrix.

/** From little to much; its lightness changes steadily, so it needs no colour vision. */
const RAMP = [0xfbe9a6, 0x86cdb5, 0x2f9ac0, 0x23509e, 0x141f52].map(value => colourOf(value));

/** @param {number} share */
function rampColour(share) {
  const at = (isDark() ? 0.8 * (1 - share) : share) * (RAMP.length - 1);
  const below = Math.min(Math.floor(at), RAMP.length - 2);

  return blend(RAMP[below], RAMP[below + 1], at - below);
}

function matrixSection() {
  if (!report.matrix) return null;

  const {side, block} = report.matrix, cells = recordsOf(report.matrix.cells, 2);
  const box = {left: 56, top: 36, width: 0, height: 0};
  let figure = 1, format = asBytes;

  /** @param {number} at */
  const ranksAt = at => block > 1 ?
      `ranks ${at * block}–${Math.min((at + 1) * block, report.ranks) - 1}` : `rank ${at}`;

  /** @param {Pen} pen @param {number} least @param {number} most */
  function paintScale(pen, least, most) {
    const x = box.left + box.width + 12;

    for (let y = 0; y < box.height; y++)
      paintBox(pen, asCss(rampColour(1 - y / box.height)), x, box.top + y, 10,
          1.5);
    for (const share of [0, 0.5, 1])
      paintText(pen, format(Math.ceil(least * (most / least) ** share - 1e-6)), x + 15,
          box.top + 6 + (1 - share) * (box.height - 12), 'left');
  }

  const canvas = chart('Messages from each rank to each other', side > 8 ? 420 : 300,
      (pen, width, height) => {
    const values = cells.map(cell => cell[figure]), most = mostOf(values) || 1;
    const least = values.reduce((low, value) => value ? Math.min(low, value) : low, most / 8);
    const count = Math.min(side * block, report.ranks);

    box.width = box.height = Math.max(Math.min(width - box.left - 100, height - box.top - 6), 40);
    paintBox(pen, theme.inset, box.left, box.top, box.width, box.height);
    paintPixels(pen, box, side, side, pixels => values.forEach((value, i) => {
      if (value) pixels[i] = asPixel(rampColour(Math.log(value / least) / Math.log(most / least)));
    }));
    for (let i = 1; i < side && side <= 48; i++) {
      paintBox(pen, theme.card, box.left + Math.round(i * box.width / side), box.top, 1,
          box.height);
      paintBox(pen, theme.card, box.left, box.top + Math.round(i * box.width / side), box.width, 1);
    }
    eachRankTick(count, box.width * count / (side * block), (rank, at) => {
      paintText(pen, String(rank), box.left + at, box.top - 9, 'center');
      paintText(pen, String(rank), box.left - 6, box.top + at, 'right');
    });
    paintScale(pen, least, most);
    paintText(pen, 'receiving rank', box.left + box.width / 2, 7, 'center');
    pen.rotate(-Math.PI / 2);
    paintText(pen, 'sending rank', -box.top - box.height / 2, 7, 'center');
  });

  withTooltip(canvas, (x, y) => {
    const [to, from] = [x - box.left, y - box.top].map(at => Math.floor(at / box.width * side));

    if (Math.min(from, to) < 0 || Math.max(from, to) >= side) return [];

    const [messages, bytes] = cells[from * side + to];

    return [`${ranksAt(from)} to ${ranksAt(to)}`, counted(messages, 'message'),
      messages ? `${asBytes(bytes)}, ${asBytes(bytes / messages)} each on average` : ''];
  });

  /** @param {number} chosen @param {(value: number) => string} how */
  const showing = (chosen, how) => () => {
    [figure, format] = [chosen, how];
    repaint(canvas);
  };
  const pairs = cells.flatMap(([messages, bytes], i) => messages ? [{i, messages, bytes}] : [])
      .sort((a, b) => b.bytes - a.bytes);

  return section('matrix', 'Messages',
      `${asCount(sumOf(pairs.map(each => each.messages)))} from rank to rank, ` +
          `${asBytes(sumOf(pairs.map(each => each.bytes)))} in all`,
      el('div', {class: 'pair even'},
          el('div', {}, controls(...choice([['Bytes', showing(1, asBytes)],
              ['Count', showing(0, asCount)]])), canvas),
          table(pairs, [
            {title: 'From', value: row => -row.i, cell: row => [ranksAt(Math.floor(row.i / side))]},
            {title: 'To', value: row => -(row.i % side), cell: row => [ranksAt(row.i % side)]},
            member('Messages', 'messages', asCount), member('Bytes', 'bytes', asBytes),
            {title: 'Mean size', value: row => row.bytes / row.messages, format: asBytes}],
                {first: side > 8 ? 12 : 8})),
      note('The scale is logarithmic. Collective and one-sided calls are not included. ',
          block > 1 && `A cell is the sum over ${block} senders and ${block} receivers.`));
}
