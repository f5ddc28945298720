#!/usr/bin/env node
// Load a trace into Perfetto's WebAssembly trace processor and print SQL results, tab-separated.
// usage: node tp-query.js DIR TRACE SQL...    (DIR holds engine_bundle.js and trace_processor.wasm)
// Exits 1 on a load or SQL error. Written for the v47 bundle.
const fs = require('fs'), vm = require('vm');
const [dir, trace, ...queries] = process.argv.slice(2);

// Optimising the processor takes longer than running it on the tests' small traces.
if (fs.statSync(trace).size < 1 << 21) require('v8').setFlagsFromString('--liftoff-only');

function varint(n) {
  const out = [];
  for (; n > 127; n = Math.floor(n / 128)) out.push(n % 128 + 128);
  return Buffer.from([...out, n]);
}
const nested = (field, body) => Buffer.concat([varint(field * 8 + 2), varint(body.length), body]);
function readVarint(buf, pos) {
  for (let value = 0n, shift = 0n; ; shift += 7n) {
    const byte = buf[pos.i++];
    value |= BigInt(byte & 127) << shift;
    if (byte < 128) return value;
  }
}
// Every length-delimited occurrence of a field in a message.
function all(buf, field) {
  const found = [], pos = {i: 0};
  while (pos.i < buf.length) {
    const key = Number(readVarint(buf, pos)), type = key & 7;
    if (type === 0) { readVarint(buf, pos); continue; }
    const size = type === 2 ? Number(readVarint(buf, pos)) : type === 1 ? 8 : 4;
    if (key >> 3 === field) found.push(buf.subarray(pos.i, pos.i + size));
    pos.i += size;
  }
  return found;
}
function failOn(errors) {
  for (const e of errors) if (e.length) { console.error(e.toString()); process.exit(1); }
}

// The bundle expects to be a web worker: give it the few globals it touches.
Object.assign(globalThis, {
  self: globalThis, importScripts() {}, location: {href: 'file:///'},
  XMLHttpRequest: class {
    open() {}
    send() { this.response = new Uint8Array(fs.readFileSync(dir + '/trace_processor.wasm')).buffer; }
  },
});
console.warn = () => {};
vm.runInThisContext(fs.readFileSync(dir + '/engine_bundle.js', 'utf8'));

let replies;
const port = {postMessage: data => replies.push(Buffer.from(data))};
// Methods: 1 append trace data, 2 end of data, 3 query.
function call(method, args, resultField) {
  replies = [];
  port.onmessage({data: new Uint8Array(nested(1, Buffer.concat([varint(2 * 8), varint(method), args])))});
  const results = all(Buffer.concat(replies), 1).flatMap(reply => all(reply, resultField));
  failOn(results.flatMap(result => all(result, 2)));
  return results;
}

setImmediate(() => {
  self.onmessage({data: port});
  const data = fs.readFileSync(trace), chunk = 1 << 24;
  for (let at = 0; at < data.length; at += chunk) call(1, nested(101, data.subarray(at, at + chunk)), 201);
  call(2, Buffer.alloc(0), 212);
  for (const sql of queries) {
    const results = call(3, nested(103, nested(1, Buffer.from(sql))), 203);
    const width = all(results[0], 1).length;
    let row = [];
    for (const batch of results.flatMap(result => all(result, 3))) {
      const [types, ints, doubles, text] = [1, 2, 3, 5].map(field => Buffer.concat(all(batch, field)));
      const strings = text.toString().split('\0'), pos = {i: 0};
      let d = 0, s = 0;
      for (const type of types) {
        row.push(type === 2 ? BigInt.asIntN(64, readVarint(ints, pos))
               : type === 3 ? doubles.readDoubleLE(8 * d++)
               : type === 4 ? strings[s++] : 'NULL');
        if (row.length === width) { console.log(row.join('\t')); row = []; }
      }
    }
  }
});
