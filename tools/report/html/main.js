// Puts the page together. A section that has no data is null or false, and is left out.

/** @param {HTMLElement} main */
function navigation(main) {
  const sections = Array.from(main.querySelectorAll('section'))
      .filter(({id}) => id !== 'efficiency' && id !== 'path');

  return el('nav', {}, el('div', {}, el('b', {}, 'Taut'),
      ...sections.map(({id, dataset}) => el('a', {href: `#${id}`}, dataset.title)),
      button('Light / dark', () => setTheme(!isDark()))));
}

function showReport() {
  const prefersDark = matchMedia('(prefers-color-scheme: dark)');

  setTheme(prefersDark.matches);
  prefersDark.onchange = () => setTheme(prefersDark.matches);

  const viewer = timelineViewer(), profile = profileSection(), layers = timeLayers();
  const main = el('main', {},
      pageHeader(), remarksList(), standstillSection(),
      sideBySide([findingsSection(viewer, profile.search), waitsSection()],
          [efficiencySection(layers), pathSection()]),
      phasesSection(),
      viewer?.element, profile.element, flameSection(), ranksSection(layers), matrixSection(),
      curvesSection(), jobSection(), el('footer', {class: 'note'}, `Taut ${report.version}`));

  document.title = `${[report.program, report.step].join(' ')} · Taut`;
  document.getElementById('notice')?.replaceWith(navigation(main), main);
  document.getElementById(location.hash.slice(1))?.scrollIntoView();
  addEventListener('scroll', hideTooltip);
}

if ('DecompressionStream' in window) {
  const notice = fill(/** @type {HTMLElement} */ (document.getElementById('notice')), 'Loading…');

  loadReport().then(showReport).catch(error => {
    fill(notice, `This report cannot be shown (${error}). If the file is damaged, `,
        ...prose('`taut report --html` writes it again.'));
    throw error;
  });
}
