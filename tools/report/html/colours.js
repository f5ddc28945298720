// Light and dark, and the regions' colours. Strong colours hold the program up; pale ones are work.

/** @typedef {number[]} Colour red, green and blue */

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

/** Regions that share a colour get shades of it, the longest the plain one. */
function chooseRegionColours() {
  /** @type {Map<number, number>} */
  const uses = new Map();

  return report.legend.map((region, place) => {
    const use = uses.get(region.colour) ?? 0, shade = [0, -0.3, 0.35, -0.5][use % 4];
    const strength = region.sort === 'work' ? shade / 2 : shade;
    const colour = blend(colourOf(region.colour), colourOf(shade < 0 ? 0 : 0xffffff),
        Math.abs(strength));

    if (place === 0) return themeColour('work');
    if (region.sort === 'lifetime') return blend(themeColour('work'), colourOf(0x8877bb), 0.55);
    uses.set(region.colour, use + 1);
    return region.sort === 'work' ? blend(colour, themeColour('card'), isDark() ? 0.55 : 0.4) :
        colour;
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
