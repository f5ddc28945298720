// Light and dark, and the regions' colours. Strong colours hold the program up; pale ones are work.

/** @typedef {number[]} Colour red, green and blue */

const WORK_COLOURS = [0x44bb99, 0x77aadd, 0xff99b0, 0xbbcc33, 0x77ddee, 0xbb9977, 0xcc88ee,
    0x668877];

/** The style sheet's colours, for the canvases. */
const theme = {card: '', inset: '', rule: '', ink: '', faint: '', bar: '', 'alarm-bar': '',
    alarm: '', work: ''};

/**
 * By place in the legend.
 * @type {Colour[]}
 */
let regionColours = [];

/** @param {number} value */
const colourOf = value => [value >> 16, value >> 8 & 0xff, value & 0xff];

/** @param {keyof typeof theme} name */
const themeColour = name => colourOf(parseInt(theme[name].slice(1), 16));

/** @param {Colour} from @param {Colour} to @param {number} share */
const blend = (from, to, share) =>
    from.map((value, i) => Math.round(value + (to[i] - value) * share));

/** @param {Colour} colour */
const asCss = colour => `rgb(${colour})`;

/** @param {Colour} colour */
const inkOn = ([red, green, blue]) => 0.3 * red + 0.59 * green + 0.11 * blue > 128 ? '#111' :
    '#fff';

const isDark = () => document.documentElement.dataset.theme === 'dark';

/**
 * A region's colour in every viewer, or a quiet one if it is neither work nor waiting.
 * @param {Region} region
 */
function groupColour({sort, colour}) {
  if (sort === 'idle') return blend(themeColour('card'), colourOf(0xf0e442), isDark() ? 0.12 :
      0.22);
  return sort === 'lifetime' ? blend(themeColour('work'), colourOf(0x8877bb), 0.55) :
      colourOf(colour);
}

/** The legend begins with the longest regions, so those differ the most. */
function chooseRegionColours() {
  const shades = isDark() ? [0, 0.4, -0.3, 0.65] : [0, -0.35, 0.35, -0.55];
  /** @type {Map<number, number>} */
  const uses = new Map();
  let works = 0;

  return report.legend.map((region, place) => {
    if (place < 2) return blend(themeColour('work'), themeColour('faint'), 0.4 * place);
    if (region.sort === 'work')
      return blend(colourOf(WORK_COLOURS[works++ % WORK_COLOURS.length]), themeColour('card'),
          isDark() ? 0.55 : 0.45);
    if (region.sort !== 'holdup' && region.sort !== 'io') return groupColour(region);

    const use = uses.get(region.colour) ?? 0, shade = shades[use % shades.length];

    uses.set(region.colour, use + 1);
    return blend(groupColour(region), colourOf(shade < 0 ? 0 : 0xffffff), Math.abs(shade));
  });
}

/** @param {boolean} dark */
function setTheme(dark) {
  document.documentElement.dataset.theme = dark ? 'dark' : 'light';

  const style = getComputedStyle(document.documentElement);

  for (const name of /** @type {(keyof typeof theme)[]} */ (Object.keys(theme)))
    theme[name] = style.getPropertyValue(`--${name}`).trim();
  regionColours = chooseRegionColours();
  for (const element of Array.from(document.querySelectorAll('[data-region]')))
    if (element instanceof HTMLElement) tinted(element, Number(element.dataset.region));
  for (const canvas of Array.from(document.querySelectorAll('canvas'))) repaint(canvas);
}

/** @template {HTMLElement} Tinted @param {Tinted} element @param {number} region */
function tinted(element, region) {
  const colour = regionColours[region];

  element.dataset.region = String(region);
  return styled(element, {background: asCss(colour), color: inkOn(colour)});
}

/** @param {number} region */
function swatch(region) {
  return region >= 0 && tinted(el('i', {class: 'swatch'}), region);
}

/** @param {[number, string][]} entries a region, and what to call it */
function legend(entries) {
  return el('div', {class: 'legend'},
      ...entries.map(([region, name]) => el('span', {title: name}, swatch(region), name)));
}
