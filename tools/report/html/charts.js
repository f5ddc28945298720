// Canvases and their axes.

/** @typedef {CanvasRenderingContext2D} Pen */
/** @typedef {{left: number, top: number, width: number, height: number}} Box */
/** @typedef {{from: number, until: number}} Span */

/** @type {WeakMap<Element, (pen: Pen, width: number, height: number) => void>} */
const painters = new WeakMap();
const resizing = new ResizeObserver(entries =>
  entries.forEach(entry => repaint(/** @type {HTMLCanvasElement} */ (entry.target))));

/** @param {HTMLCanvasElement} canvas */
function repaint(canvas) {
  const width = canvas.clientWidth, height = canvas.clientHeight, pen = canvas.getContext('2d');

  if (!pen || width < 160 || !height) return;
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  pen.scale(canvas.width / width, canvas.height / height);
  pen.font = `11.5px ${getComputedStyle(canvas).fontFamily}`;
  pen.textBaseline = 'middle';
  painters.get(canvas)?.(pen, width, height);
}

/**
 * A canvas that is painted whenever its size or the theme changes.
 * @param {string} label @param {number} height
 * @param {(pen: Pen, width: number, height: number) => void} paint
 */
function chart(label, height, paint) {
  const canvas = styled(el('canvas', {role: 'img', 'aria-label': label}), {height: `${height}px`});

  painters.set(canvas, paint);
  resizing.observe(canvas);
  return canvas;
}

/**
 * @param {Pen} pen @param {string} colour
 * @param {number} x @param {number} y @param {number} width @param {number} height
 */
function paintBox(pen, colour, x, y, width, height) {
  pen.fillStyle = colour;
  pen.fillRect(x, y, width, height);
}

/**
 * @param {Pen} pen @param {string} text @param {number} x @param {number} y
 * @param {CanvasTextAlign} align
 */
function paintText(pen, text, x, y, align, colour = theme.faint) {
  pen.fillStyle = colour;
  pen.textAlign = align;
  pen.fillText(text, x, y);
}

/** @param {Pen} pen @param {string} text @param {number} width */
function fitted(pen, text, width) {
  const needed = pen.measureText(text).width;

  return needed <= width ? text :
      `${text.slice(0, Math.max(text.length * width / needed - 2, 1))}…`;
}

/**
 * A round distance between ticks.
 * @param {number} least @param {boolean} isBinary
 */
function tickStep(least, isBinary = false) {
  const power = 10 ** Math.floor(Math.log10(least));

  if (isBinary) return 2 ** Math.max(Math.ceil(Math.log2(least)), 0);
  return power * ([1, 2, 5].find(factor => factor * power >= least) ?? 10);
}

/**
 * Paints the grid and its labels, and returns the height on the canvas of a value.
 * @param {Pen} pen @param {Box} box @param {number} least @param {number} most @param {string} unit
 * @returns {(value: number) => number}
 */
function paintValueAxis(pen, box, least, most, unit, suffix = '') {
  const range = most - least || 1;
  const step = tickStep(range / Math.max(box.height / 20, 2), unit === 'bytes');
  const yOf = (/** @type {number} */ value) => box.top + box.height * (1 - (value - least) / range);

  for (let tick = Math.ceil(least / step); tick * step <= least + range; tick++) {
    const y = Math.round(yOf(tick * step));
    const text = asQuantity(tick * step, unit).replace(/\.0+ |(\.\d)0 /, '$1 ');

    paintBox(pen, theme.rule, box.left, y, box.width, 1);
    paintText(pen, tick ? fitted(pen, text + suffix, box.left - 6) : '0', box.left - 6, y, 'right');
  }
  return yOf;
}

/**
 * Under the box.
 * @param {Pen} pen @param {Box} box @param {Span} span
 */
function paintTimeAxis(pen, box, {from, until}) {
  const step = Math.max(tickStep((until - from) * 90 / box.width), 1), y = box.top + box.height;

  paintText(pen, 'time', 0, y + 13, 'left');
  for (let tick = Math.ceil(from / step); tick * step <= until; tick++) {
    const x = box.left + Math.round((tick * step - from) / (until - from) * box.width);
    const text = asMoment(tick * step, step), half = pen.measureText(text).width / 2;

    paintBox(pen, theme.faint, x, y, 1, 4);
    if (x + half <= box.left + box.width + 8) paintText(pen, text, x, y + 13, 'center');
  }
}

/**
 * Calls `paint` for round ranks among `count` places that share `length` pixels.
 * @param {number} count @param {number} length @param {(place: number, at: number) => void} paint
 */
function eachRankTick(count, length, paint) {
  const step = Math.max(tickStep(count * (14 + 8 * String(count).length) / length), 1);

  for (let place = 0; place < count; place += step) paint(place, (place + 0.5) * length / count);
}

/**
 * Paints pixels through a buffer, which is quicker than many small boxes.
 * @param {Pen} pen @param {Box} box @param {number} width @param {number} height in the buffer
 * @param {(pixels: Uint32Array) => void} paint
 */
function paintPixels(pen, box, width, height, paint) {
  const image = new ImageData(width, height);
  const buffer = Object.assign(el('canvas', {}), {width, height});

  paint(new Uint32Array(image.data.buffer));
  buffer.getContext('2d')?.putImageData(image, 0, 0);
  pen.imageSmoothingEnabled = false;
  pen.drawImage(buffer, box.left, box.top, box.width, box.height);
}

/** @param {Colour} colour */
const asPixel = colour => new Uint32Array(Uint8Array.of(...colour, 255).buffer)[0];

/** @returns {Span} */
const wholeRun = () => ({from: 0, until: Math.max(report.elapsed_s * 1e9, 1)});
