// page.js FILE [SCENARIO [ARGUMENT]]: uses a report.html as a person would, and prints as JSON what
// it showed. Fails if the browser complained, or the page asked for anything.
'use strict';
/* eslint-env browser */

const assert = require('assert');
const {Browser} = require('./browser.js');

const browser = new Browser();

/** @param {string} selector @returns {Promise<string[]>} */
const texts = selector => browser.run((/** @type {string} */ wanted) =>
  Array.from(document.querySelectorAll(wanted), each => each.textContent), selector);

/** @param {string} selector */
const text = async selector => (await texts(selector)).join('\n');

/**
 * Reaches a button as the Tab key would, and presses Enter.
 * @param {string} scope @param {string} label
 */
async function activate(scope, label) {
  await browser.run((/** @type {string} */ where, /** @type {string} */ wanted) =>
    Array.from(document.querySelectorAll(`${where} button`)).find(each =>
        each.textContent.includes(wanted)).focus(), scope, label);
  await browser.press('Enter');
}

/** @param {string} selector @param {string} words */
async function type(selector, words) {
  await browser.run((/** @type {string} */ wanted) => document.querySelector(wanted).select(),
      selector);
  await browser.run((/** @type {string} */ wanted) => document.querySelector(wanted).focus(),
      selector);
  await browser.send('Input.insertText', {text: words});
}

/** @param {string} selector @param {number} across @param {number} down */
async function tooltipAt(selector, across, down) {
  await browser.point(selector, across, down);
  return text('#tooltip:not([hidden]) div');
}

const ROWS = '.rows canvas';
const inView = () => text('#timeline [role=status]');
const regions = () => texts('#profile tbody tr:not(.detail) td:first-child');

/** Presses every button once, and opens all that opens. */
function pressEverything() {
  return browser.run(() => document.querySelectorAll('main button, input, summary').forEach(each =>
      each.click()));
}

async function useTimeline() {
  await activate('#timeline', 'Whole run');

  const views = [await inView()];

  for (const key of '+0') {
    await browser.press(key);
    views.push(await inView());
  }
  await browser.point(ROWS, 0.5, 0.5, 'mousePressed', 1);
  await browser.point(ROWS, 0.6, 0.5, 'mouseMoved', 1);
  await browser.point(ROWS, 0.6, 0.5, 'mouseReleased');
  views.push(await inView());
  assert.deepStrictEqual(views.map(view => view === views[0]), [true, false, true, false]);
  return views[0];
}

/** @type {Record<string, (argument: string) => Promise<object>>} */
const SCENARIOS = {
  // Of programs/report/showcase.c, on four ranks.
  async showcase(name) {
    const finding = await text('.claim'), clusters = await texts('#ranks tbody td:first-child');

    if (await text('.evidence')) await activate('#findings', 'gain up to');
    assert.strictEqual(await text('.evidence'), '');
    await activate('#findings', name);

    const evidence = await text('.evidence'), calls = new Set();

    await activate('.evidence', 'Open in the timeline');
    for (let across = 0.15; across < 0.95; across += 0.04)
      calls.add((await tooltipAt(ROWS, across, 0.97)).split('\n')[0]).add((await tooltipAt(ROWS,
          across, 0.03)).split('\n')[0]);

    const whole = await useTimeline();

    await activate('.evidence', 'Find in the profile');
    assert.deepStrictEqual(await regions(), [name]);

    const spread = await tooltipAt('#profile canvas', 0.08, 0.4);

    await type('#profile input', 'mpi_');
    await activate('#profile th', 'Calls');

    const byCalls = await regions();

    await activate('#flame', 'step');
    return {finding, evidence, clusters, whole, spread, byCalls, calls: [...calls],
      zoomed: await texts('.flame button:not(.dimmed)'), pairs: await texts('#matrix tbody tr'),
      curves: await texts('#curves h3'), metadata: await texts('#job details td')};
  },

  async binned() {
    const whole = await useTimeline();

    await activate('#timeline', 'Next stretch');
    return {whole, stretch: await inView(), limits: await text('#timeline .note'),
        call: await tooltipAt(ROWS, 0.5, 0.1)};
  },

  async plain() {
    return {regions: await regions(), clusters: await texts('#ranks tbody td:first-child'),
      remarks: await text('.remarks'), header: await text('header'),
      lastSeen: await text('#standstill')};
  },
};

/** @param {string} file */
async function main(file, scenario = 'plain', argument = '') {
  const background = () => browser.run(() => getComputedStyle(document.body).backgroundColor);
  const milliseconds = await browser.open(file, {scheme: 'dark'}), dark = await background();
  const sections = await browser.run(() => Array.from(document.querySelectorAll('section'),
      each => each.id));
  const facts = await SCENARIOS[scenario](argument);

  await activate('nav', 'Light');
  assert.notStrictEqual(await background(), dark);
  await pressEverything();
  assert.doesNotMatch(await text('main'), /NaN|undefined|Infinity|\[object/);
  assert.deepStrictEqual(await texts('main script, main img, canvas:not([aria-label])'), []);
  assert.ok(await browser.run(() => document.documentElement.scrollWidth <= innerWidth),
      'too wide');
  assert.deepStrictEqual(browser.complaints, []);
  console.log(JSON.stringify({milliseconds, sections, ...facts}));
}

main(...process.argv.slice(2)).catch(error => {
  console.error(error, browser.complaints);
  process.exitCode = 1;
}).finally(() => browser.close());
