// Elements. Text only ever becomes text nodes, so a program's names cannot become markup.

/** @typedef {Node | string | null | undefined | false} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Record<string, string>} attributes @param {Child[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function el(tag, attributes, ...children) {
  const element = document.createElement(tag);

  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return fill(element, ...children);
}

/** @template {Element} Parent @param {Parent} parent @param {Child[]} children */
function fill(parent, ...children) {
  parent.replaceChildren(.../** @type {(Node | string)[]} */ (children.filter(Boolean)));
  return parent;
}

/**
 * @template {HTMLElement} Styled
 * @param {Styled} element @param {Partial<CSSStyleDeclaration>} style
 */
function styled(element, style) {
  Object.assign(element.style, style);
  return element;
}

/** @param {Child[]} children */
const note = (...children) => el('p', {class: 'note'}, ...children);

/** @param {Child[]} children */
const faint = (...children) => el('span', {class: 'faint'}, ...children);

/** @param {Child[]} children */
const controls = (...children) => el('div', {class: 'controls'}, ...children);

/**
 * A sentence with `code` in it.
 * @param {string} text
 */
function prose(text) {
  const pieces = text.split('`');

  return pieces.length % 2 ? pieces.map((piece, i) => i % 2 ? el('code', {}, piece) : piece) :
      [text];
}

/**
 * A program's name, which may wrap between its words: after "::" or "_", and before a capital.
 * @param {string} name
 */
function breakable(name) {
  return (name.match(/[A-Z]*[^A-Z_:]*[_:]*/g) ?? []).filter(Boolean).flatMap((word, i) =>
    i ? [el('wbr', {}), word] : [word]);
}

/** @param {string} id @param {string} title @param {string} aside @param {Child[]} children */
function section(id, title, aside, ...children) {
  return el('section', {id, 'data-title': title}, el('h2', {}, title, ' ', faint(aside)),
      ...children);
}

/**
 * Where there is room.
 * @param {Child[][]} stacks
 */
function sideBySide(...stacks) {
  return el('div', {class: 'pair'},
      ...stacks.map(stack => stack.some(Boolean) && el('div', {class: 'pile'}, ...stack)));
}

/** @param {string} text @param {() => void} action */
function button(text, action) {
  return Object.assign(el('button', {class: 'button'}, text), {onclick: action});
}

/** @param {string} text @param {boolean} isOn @param {(isOn: boolean) => void} action */
function checkbox(text, isOn, action) {
  const input = Object.assign(el('input', {type: 'checkbox'}), {checked: isOn});

  input.onchange = () => action(input.checked);
  return el('label', {}, input, ` ${text}`);
}

/** @param {string} label @param {(lowerCase: string) => void} action */
function searchBox(label, action) {
  const input = el('input', {type: 'search', class: 'far', placeholder: label,
      'aria-label': label});

  input.oninput = () => action(input.value.trim().toLowerCase());
  return input;
}

/**
 * Buttons of which one is pressed; the first, now.
 * @param {[string, () => void][]} choices
 */
function choice(choices) {
  const buttons = choices.map(([text, action], chosen) => button(text, () => {
    buttons.forEach((each, i) => each.setAttribute('aria-pressed', String(i === chosen)));
    action();
  }));

  buttons[0]?.click();
  return buttons.length > 1 ? buttons : [];
}

/** @param {number} share */
const asWidth = share => `${100 * clamp(share || 0, 0, 1)}%`;

/** @param {number} share */
function meter(share) {
  return el('span', {class: 'meter'}, styled(el('i', {}), {width: asWidth(share)}));
}

/**
 * The first line is the title; none hides it.
 * @param {number} x @param {number} y @param {string[]} lines
 */
function showTooltip(x, y, lines) {
  const tip = /** @type {HTMLElement} */ (document.getElementById('tooltip'));

  fill(tip, ...lines.filter(Boolean).map(line => el('div', {}, line))).hidden = !lines.length;

  const left = x + tip.offsetWidth + 34 > innerWidth ? x - tip.offsetWidth - 14 : x + 14;
  const top = y + tip.offsetHeight + 20 > innerHeight ? y - tip.offsetHeight - 10 : y + 16;

  styled(tip, {left: `${Math.max(left, 0)}px`, top: `${Math.max(top, 0)}px`});
}

const hideTooltip = () => showTooltip(0, 0, []);

/**
 * @template {HTMLElement} Described
 * @param {Described} element @param {(x: number, y: number) => string[]} describe
 */
function withTooltip(element, describe) {
  element.addEventListener('pointermove', event => {
    const box = element.getBoundingClientRect();

    showTooltip(event.clientX, event.clientY,
        event.buttons ? [] : describe(event.clientX - box.left, event.clientY - box.top));
  });
  element.addEventListener('focus', () => {
    const box = element.getBoundingClientRect();

    if (element instanceof HTMLButtonElement) showTooltip(box.left, box.bottom, describe(0, 0));
  });
  element.addEventListener('pointerleave', hideTooltip);
  element.addEventListener('blur', hideTooltip);
  return element;
}
