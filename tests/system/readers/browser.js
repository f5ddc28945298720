// Drives Debian's headless chromium through its debugging pipe.
'use strict';
/* eslint-env browser */

const {spawn} = require('child_process');
const fs = require('fs');
const os = require('os');
const path = require('path');
const {pathToFileURL} = require('url');

const FLAGS = ['--headless', '--no-sandbox', '--remote-debugging-pipe', '--disable-gpu',
  '--disable-dev-shm-usage', '--no-first-run', '--disable-background-networking',
  '--disable-component-update', '--disable-extensions', '--host-resolver-rules=MAP * ~NOTFOUND'];

class Browser {
  constructor() {
    this.profile = fs.mkdtempSync(path.join(os.tmpdir(), 'taut-browser-'));
    this.child = spawn('chromium', [...FLAGS, `--user-data-dir=${this.profile}`, 'about:blank'],
        {stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe'],
          env: {...process.env, HOME: this.profile}});
    this.exited = new Promise(resolve => this.child.on('exit', resolve));
    /** @type {Map<number, (reply: any) => void>} */
    this.pending = new Map();
    /**
     * Console messages, exceptions, dialogs and requests.
     * @type {string[]}
     */
    this.complaints = [];
    /** @type {string | undefined} */
    this.session = undefined;
    this.onLoad = () => {};

    let unread = '';

    this.child.stdio[4].setEncoding('utf8').on('data', (/** @type {string} */ text) => {
      const messages = (unread + text).split('\0');

      unread = messages.pop();
      messages.forEach(message => this.receive(JSON.parse(message)));
    });
  }

  /** @param {{id?: number, method?: string, params?: any}} message */
  receive(message) {
    const {id, method, params} = message;

    if (id) this.pending.get(id)(message);
    else if (method === 'Page.loadEventFired') this.onLoad();
    else if (/^(Runtime.(exceptionThrown|consoleAPICalled)|Log.entryAdded|Page.javascriptDialogOpening)/.test(method) ||
        method === 'Network.requestWillBeSent' && params.type !== 'Document')
      this.complaints.push(JSON.stringify(params).slice(0, 1000));
  }

  /** @param {string} method @param {object} params @returns {Promise<any>} */
  send(method, params = {}) {
    const id = this.pending.size + 1;

    this.child.stdio[3].write(`${JSON.stringify({id, method, params, sessionId: this.session})}\0`);
    return new Promise((resolve, reject) => this.pending.set(id, ({result, error}) =>
      error ? reject(new Error(`${method}: ${error.message}`)) : resolve(result)));
  }

  /**
   * Runs a function in the page, and lets it paint.
   * @param {Function} code @param {any[]} values
   */
  async run(code, ...values) {
    const {result, exceptionDetails} = await this.send('Runtime.evaluate', {
      expression: `Promise.resolve((${code})(...${JSON.stringify(values)})).then(value => new Promise(
          resolve => requestAnimationFrame(() => setTimeout(resolve, 0, value))))`,
      awaitPromise: true, returnByValue: true});

    if (exceptionDetails) throw new Error(exceptionDetails.exception.description);
    return result.value;
  }

  /**
   * Returns the milliseconds until the report was painted.
   * @param {string} file
   */
  async open(file, {width = 1366, height = 768, scheme = 'light'} = {}) {
    if (!this.session) {
      const {targetId} = await this.send('Target.createTarget', {url: 'about:blank'});

      this.session = (await this.send('Target.attachToTarget',
          {targetId, flatten: true})).sessionId;
      for (const domain of ['Page', 'Runtime', 'Log',
          'Network']) await this.send(`${domain}.enable`);
    }
    await this.send('Emulation.setDeviceMetricsOverride',
        {width, height, deviceScaleFactor: 1, mobile: false});
    await this.send('Emulation.setEmulatedMedia',
        {features: [{name: 'prefers-color-scheme', value: scheme}]});

    const loaded = new Promise(resolve => this.onLoad = resolve);

    await this.send('Page.navigate', {url: pathToFileURL(file).href});
    await loaded;
    while (await this.run(() => document.getElementById('notice')?.textContent) === 'Loading…');
    return this.run(() => performance.now());
  }

  /** @param {string} key */
  async press(key) {
    const text = key === 'Enter' ? '\r' : undefined;

    await this.send('Input.dispatchKeyEvent', {type: 'keyDown', key, text});
    await this.send('Input.dispatchKeyEvent', {type: 'keyUp', key});
  }

  /**
   * Moves the mouse over an element, to shares of its width and height.
   * @param {string} selector @param {number} across @param {number} down
   */
  async point(selector, across, down, type = 'mouseMoved', buttons = 0) {
    const box = await this.run((/** @type {string} */ wanted) => {
      document.querySelector(wanted).scrollIntoView({block: 'nearest'});
      return document.querySelector(wanted).getBoundingClientRect().toJSON();
    }, selector);

    await this.send('Input.dispatchMouseEvent', {type, buttons, clickCount: 1,
      button: buttons || type !== 'mouseMoved' ? 'left' : 'none',
      x: box.x + across * box.width, y: box.y + down * box.height});
  }

  /** @param {string} file */
  async screenshot(file) {
    fs.writeFileSync(file, (await this.send('Page.captureScreenshot')).data, 'base64');
  }

  async close() {
    this.session = undefined;
    this.send('Browser.close');
    await this.exited;
    fs.rmSync(this.profile, {recursive: true, force: true, maxRetries: 10});
  }
}

module.exports = {Browser};
