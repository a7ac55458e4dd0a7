// @ts-check
/* global WebAssembly */
// The program of a thread that runs scripts. Node loads it as it is, from the sources and from dist/ alike.
import releaseSync from '@jitl/quickjs-wasmfile-release-sync';
import { Buffer } from 'node:buffer';
import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { getPriority, setPriority } from 'node:os';
import { performance } from 'node:perf_hooks';
import { parentPort, workerData } from 'node:worker_threads';
import { newQuickJSWASMModuleFromVariant, newVariant } from 'quickjs-emscripten-core';

/** @import { QuickJSContext, QuickJSHandle } from 'quickjs-emscripten-core' */
/** @import { ScriptFault } from '@/policy/script' */
/** @import { Batch, CallResult, ScriptInput, ScriptOutput, ThreadData } from './protocol' */

/**
 * Every call gets a context that nothing has run in. To make one takes 0.5 ms, so one is made, and before each call
 * QuickJS's memory is put back as it then was, which takes a twentieth of that. So no handle needs to be freed.
 * @typedef {{ offset: number, bytes: Uint8Array }} Stretch
 * @typedef {Record<'begin' | 'run' | 'describe', QuickJSHandle>} Prelude
 * @typedef {Prelude & { memory: WebAssembly.Memory, context: QuickJSContext, image: Stretch[] }} Sandbox
 */

const { batchMs, lowPriority, memoryBytes, mostOutputLength, running } = /** @type {ThreadData} */ (workerData);

const PAGE_BYTES = 64 * 1024;
// The least that this build of QuickJS starts with. Pages that it has not touched cost nothing.
const FIRST_BYTES = 16 * 1024 * 1024;
const STACK_BYTES = 256 * 1024;
const FILE = 'script.js';

const SCHEDULER_FILE = '/proc/thread-self/schedstat';
const timeFile = existsSync(SCHEDULER_FILE) ? realpathSync(SCHEDULER_FILE) : null;
// Only where the processor's time can be counted: by the wall, a thread that yields would fail scripts that are quick.
if (lowPriority && timeFile) setPriority(Math.max(getPriority(), 10));

const usedMs = () => (timeFile ? parseInt(readFileSync(timeFile, 'latin1')) / 1e6 : performance.now());

// While JSON is parsed or written, an integer that a double would round is a string that starts with this.
const MARK = randomUUID();
const MARKED = new RegExp(`"${MARK}(-?\\d+)"`, 'g');
const LONG_DIGITS = /\d{16}/;
const LONG_INTEGER = /^-?\d{16,}$/;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

// Runs before a script does. A script can spoil all of this for itself, so no answer is trusted.
const PRELUDE = `(() => {
  const { parse, stringify } = JSON, { keys } = Object, mark = '${MARK}';
  let marked = false;
  Object.defineProperty(BigInt.prototype, 'toJSON', { value() { marked = true; return mark + this; } });
  JSON.stringify = (...given) => {
    const text = stringify(...given);
    return marked && text ? text.replace(${MARKED}, '$1') : text;
  };
  const withMarks = (text) => text.replace(${STRING_OR_NUMBER}, (token) =>
    ${LONG_INTEGER}.test(token) && !Number.isSafeInteger(Number(token)) ? '"' + mark + token + '"' : token);
  const revive = (_, value) => typeof value === 'string' && value.startsWith(mark) ? BigInt(value.slice(mark.length)) : value;
  // Or the usual deep copy, through JSON, would round what it has just written whole.
  JSON.parse = (text, reviver) => {
    if (!${LONG_DIGITS}.test(text)) return parse(text, reviver);
    parse(text); // Marks would move a mistake's place, or hide it.
    return parse(withMarks(String(text)), function (name, value) {
      const whole = revive(name, value);
      return typeof reviver === 'function' ? reviver.call(this, name, whole) : whole;
    });
  };
  const silent = () => {};
  Object.defineProperty(globalThis, 'console', { value: { log: silent, info: silent, warn: silent, error: silent, debug: silent } });
  const kindOf = (value) => value == null ? String(value) : value instanceof Promise ? 'a promise' : Array.isArray(value) ? 'an array' : 'a ' + typeof value;

  // Its own generator is part of the memory that is put back, and would give every call the same numbers.
  function begin(seed) {
    let [a, b, c, d] = [seed >>> 0, seed / 2 ** 32 >>> 0, 0x9e3779b9, 0];
    const next = () => {
      const sum = (a + b + d++) >>> 0;
      [a, b, c] = [b ^ (b >>> 9), (c + (c << 3)) | 0, (((c << 21) | (c >>> 11)) + sum) | 0];
      return sum;
    };
    Math.random = () => {
      while (d < 12) next();
      return ((next() >>> 11) * 2 ** 32 + next()) / 2 ** 53;
    };
  }
  function run(head, payload, hasMarks) {
    if (typeof handler !== 'function') return '';
    if (handler[Symbol.toStringTag] === 'AsyncFunction') throw new TypeError('handler cannot be async');
    if (head === undefined) return '{}\\n';
    const webhook = parse(head);
    webhook.payload = hasMarks ? parse(payload, revive) : parse(payload);
    const made = handler(webhook);
    if (made === null || kindOf(made) !== 'a object') return stringify({ returned: kindOf(made) }) + '\\n';
    const { method, url, headers, cancel } = made;
    const text = stringify({ method, url, headers, cancel }) + '\\n' + (cancel === true ? '' : stringify(made.payload) ?? '');
    return text.length > ${2 * mostOutputLength} ? '{"tooLarge":true}\\n' : text;
  }
  function describe(error) {
    const text = error instanceof Error || typeof error !== 'object' ? String(error) : JSON.stringify(error);
    return stringify([String(text).slice(0, 20000), String(error?.stack).slice(0, 2000)]);
  }
  return { begin, run, describe };
})()`;

const wasmModule = await WebAssembly.compile(
  readFileSync(createRequire(import.meta.url).resolve('@jitl/quickjs-wasmfile-release-sync/wasm')),
);

/** When the running call was first seen, by the wall and by the processor. Most end before QuickJS first asks. */
let seen = /** @type {{ at: number, usedMs: number } | null} */ (null);
let overran = false;
let limitMs = Infinity;

function mustStop() {
  if (!seen) seen = { at: performance.now(), usedMs: usedMs() };
  else if (performance.now() - seen.at > limitMs && usedMs() - seen.usedMs > limitMs) overran = true;
  return overran;
}

/**
 * All of the memory that is in use: static data, then after the stack, which is idle between calls, the heap.
 * @param {WebAssembly.Memory} memory @returns {Stretch[]}
 */
function imageOf(memory) {
  const [all, blank] = [Buffer.from(memory.buffer), Buffer.alloc(PAGE_BYTES)];
  /** @type {{ offset: number, end: number }[]} */
  const used = [];
  for (let offset = 0; offset < all.length; offset += PAGE_BYTES) {
    if (blank.equals(all.subarray(offset, offset + PAGE_BYTES))) continue;
    const [last, end] = [used.at(-1), offset + PAGE_BYTES];
    if (last && offset - last.end < STACK_BYTES) last.end = end;
    else used.push({ offset, end });
  }
  // Static data ends in variables that are still zero.
  if (used[0]) used[0].end += PAGE_BYTES;
  return used.map(({ offset, end }) => ({ offset, bytes: Uint8Array.from(all.subarray(offset, end)) }));
}

/** @returns {Promise<Sandbox>} */
async function newSandbox() {
  // QuickJS's own limit does not count every allocation.
  const memory = new WebAssembly.Memory({ initial: FIRST_BYTES / PAGE_BYTES, maximum: memoryBytes / PAGE_BYTES });
  const variant = newVariant(releaseSync, { wasmModule, wasmMemory: memory });
  const runtime = (await newQuickJSWASMModuleFromVariant(variant)).newRuntime();
  runtime.setMaxStackSize(STACK_BYTES);
  const context = runtime.newContext();
  const prelude = context.unwrapResult(context.evalCode(PRELUDE, 'prelude.js', { type: 'global' }));
  const handleOf = (/** @type {keyof Prelude} */ name) => context.getProp(prelude, name);
  const handles = { begin: handleOf('begin'), run: handleOf('run'), describe: handleOf('describe') };
  runtime.setInterruptHandler(mustStop);
  return { ...handles, memory, context, image: imageOf(memory) };
}

/** @param {Sandbox} sandbox @param {QuickJSHandle} error @param {'syntax' | 'threw'} fault @returns {ScriptFault} */
function faultOf({ memory, context, describe }, error, fault) {
  if (overran) return { fault: 'time', message: '', line: null };
  const described = context.callFunction(describe, context.undefined, error);
  const [message = '', stack = ''] = described.error ? [] : JSON.parse(context.getString(described.value));
  // With no room left for an error, QuickJS throws null.
  const full = memory.buffer.byteLength > memoryBytes / 2 && (message === 'null' || message === '');
  if (full || message === 'InternalError: out of memory') return { fault: 'memory', message: '', line: null };
  return { fault, message: String(message), line: Number(/script\.js:(\d+)/.exec(String(stack))?.[1]) || null };
}

/** @param {string} payload */
function withMarks(payload) {
  if (!LONG_DIGITS.test(payload)) return payload;
  return payload.replace(STRING_OR_NUMBER, (token) =>
    LONG_INTEGER.test(token) && !Number.isSafeInteger(Number(token)) ? `"${MARK}${token}"` : token,
  );
}

/** @param {Sandbox} sandbox @param {string} code @param {ScriptInput | null} input @returns {ScriptOutput | ScriptFault} */
function callIn(sandbox, code, input) {
  const { memory, image, context, begin, run } = sandbox;
  const all = new Uint8Array(memory.buffer);
  for (const { offset, bytes } of image) all.set(bytes, offset);
  context.callFunction(begin, context.undefined, context.newNumber(Math.floor(Math.random() * 2 ** 53)));
  const declared = context.evalCode(code, FILE, { type: 'global' });
  if (declared.error) {
    const parses = overran || !context.evalCode(code, FILE, { type: 'global', compileOnly: true }).error;
    return faultOf(sandbox, declared.error, parses ? 'threw' : 'syntax');
  }

  const payload = input ? withMarks(input.payload) : '';
  const hasMarks = input !== null && payload.length !== input.payload.length;
  const texts = input ? [context.newString(input.head), context.newString(payload)] : [];
  const result = context.callFunction(run, context.undefined, hasMarks ? [...texts, context.true] : texts);
  if (result.error) return faultOf(sandbox, result.error, 'threw');
  const output = context.getString(result.value);
  if (output === '') return { fault: 'no-handler', message: '', line: null };
  const cut = output.indexOf('\n');
  const made = output.slice(cut + 1);
  const same = made === payload || (input !== null && made === JSON.stringify(JSON.parse(payload)));
  return { head: output.slice(0, cut).replaceAll(MARK, ''), payload: same ? null : made.replace(MARKED, '$1') };
}

/** The thread's time, as last read. */
let readMs = 0;

/** Of a call that took this long by the wall, which also counts the time for which others had the core. @param {number} wallMs */
function ownTimeOf(wallMs) {
  if (wallMs < batchMs) return wallMs;
  const before = readMs;
  readMs = usedMs();
  return Math.min(wallMs, readMs - before);
}

let kept = /** @type {Sandbox | null} */ (null);

/** @param {string} code @param {ScriptInput | null} input @returns {Promise<CallResult>} */
async function call(code, input) {
  const sandbox = kept ?? (await newSandbox());
  const startedAt = performance.now();
  [kept, seen, overran] = [null, null, false];
  /** @type {ScriptOutput | ScriptFault} */
  let result;
  try {
    result = callIn(sandbox, code, input);
    // Memory never shrinks, so one that has grown is given up.
    if (sandbox.memory.buffer.byteLength === FIRST_BYTES) kept = sandbox;
  } catch (error) {
    // QuickJS was cut off in mid-step, as when no memory is left for the text of a result.
    const deep = error instanceof RangeError && error.message.includes('call stack');
    result = deep
      ? { fault: 'threw', message: 'InternalError: stack overflow', line: null }
      : { fault: overran ? 'time' : 'memory', message: '', line: null };
  }
  return Object.assign(result, { tookMs: ownTimeOf(performance.now() - startedAt) });
}

/** @param {Batch} batch */
async function runBatch({ codes, calls }) {
  const endsAt = performance.now() + batchMs;
  readMs = usedMs();
  const results = [];
  for (const [place, given] of calls.entries()) {
    limitMs = given.limitMs;
    Atomics.store(running, 0, place);
    results.push(await call(codes[given.code] ?? '', given.input));
    if (performance.now() > endsAt) break;
  }
  Atomics.store(running, 0, -1);
  parentPort?.postMessage(results);
}

// WebAssembly is compiled as it is first used, which no endpoint's script should be charged for.
const sample = 'function handler(webhook) { return webhook; }';
await call(sample, { head: '{}', payload: '{"id":12345678901234567890,"items":[1.5,"a"]}' });
parentPort?.on('message', runBatch);
parentPort?.postMessage({ timeFile });
