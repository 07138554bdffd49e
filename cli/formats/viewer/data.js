/** Unpacks the page's data, which cli/formats/html writes. */
import { byId } from "viewer/dom.js";

/**
 * @typedef {object} View
 * @property {string} name
 * @property {string} title
 * @property {string} help
 * @property {number} activities A mask with one bit for each activity.
 * @property {"ns" | "bytes" | "samples"} unit
 * @property {number} perSample The weight of one sample, if the unit is "samples".
 * @property {string} notes A line for each warning.
 *
 * @typedef {object} Description
 * @property {string} version
 * @property {string} startText Empty if no file says when it was recorded.
 * @property {number} startMillis
 * @property {string} zone The time zone of `startText`.
 * @property {number} zoneSeconds Its offset from UTC.
 * @property {number} tickNanos
 * @property {number} ticks How long the recordings last.
 * @property {number} nodeCount
 * @property {number} rowCount
 * @property {number} sampleCount
 * @property {boolean} hasTimes False if some samples are sums, which have no place on the timeline.
 * @property {number} nativeActivities
 * @property {{view: string, reverse: boolean, lines: boolean, idle: boolean, by: string[]}} start
 * @property {View[]} views
 * @property {(string | null)[]} methods
 * @property {(string | number)[]} frames The method, line, file and kind of each.
 * @property {number[]} calls The method, entries, back-edges and CPU time of each overload that was counted.
 * @property {TimedMethod[]} latency
 * @property {{name: string, version: string, pid: string, recordedNanos: number, isBefore: boolean}[]} jvms
 * @property {(string | number)[]} threads The name, id, JVM and pool of each.
 * @property {(string | number)[]} sites The label, method (or -1) and line of each.
 * @property {Finding[]} [findings] A diff has none.
 * @property {string} [findingsObstacle]
 * @property {Record<number, string>} tags The names of the application's tags and of VM tags, by number.
 * @property {(string | number)[]} scopes See readScopes.
 * @property {string[]} traces The ids of the traces that have a slow scope. The first is empty, for none.
 * @property {number[]} pauses See readPeriods.
 * @property {(number | string)[]} safepoints See readSafepoints.
 * @property {(number | string)[]} collections See readCollections.
 * @property {number[]} countedTimes Likewise: when counters were recorded.
 * @property {Counter[]} counters
 * @property {number} counterTicks The period of the counters.
 * @property {{jvm: number, readings: number[]}[]} cpuLoads See load.js.
 * @property {([string, string] | null)[]} ioWaits The system call and the target, by a row's `io`. Either may be empty.
 * @property {string[]} states
 * @property {string} notes
 * @property {string} selected
 * @property {Overview[]} overviews One; or in a diff, those of BEFORE and AFTER.
 * @property {Diff} [diff]
 *
 * @typedef {{text: string, view: string, path: unknown[], pathText: string, command: string, siteNumber: number}} Finding
 * @typedef {{settings: string, healthText: string, health: Record<string, number>}} Overview
 * @typedef {{name: string, kind: string, unit: string, jvm: number, points: number[]}} Counter
 *
 * @typedef {object} TimedMethod One that was never timed has only a name and a remark.
 * @property {string} method
 * @property {number} [calls]
 * @property {number} [thrown]
 * @property {number} [totalNanos]
 * @property {number} [p50Nanos]
 * @property {number} [p90Nanos]
 * @property {number} [p99Nanos]
 * @property {number} [maxNanos]
 * @property {number[][]} [histogram] Pairs of a duration and a number of calls.
 * @property {string} [remark]
 *
 * @typedef {object} Diff
 * @property {"share" | "duration" | "none"} normalize
 * @property {string} before
 * @property {string} after
 * @property {number[][]} variances For BEFORE and AFTER, the relative variance of each activity's total.
 *
 * @typedef {ReturnType<typeof readThreads>[number]} Thread
 * @typedef {ReturnType<typeof readScopes>[number]} Scope
 * @typedef {ReturnType<typeof readPeriods>[number]} Period
 * @typedef {ReturnType<typeof readSafepoints>[number]} Safepoint
 * @typedef {ReturnType<typeof readSamples>} Samples
 * @typedef {Awaited<ReturnType<typeof load>>} Data
 */

/** The kinds of frames, with their names in the legend. Each has a colour in style.css. */
export const KINDS = [
  ["compiled", "Compiled"], ["c1", "C1"], ["interpreted", "Interpreted"], ["inlined", "Inlined"],
  ["native", "Native"], ["jvm", "JVM"], ["kernel", "Kernel"], ["class", "Class"], ["marker", "Other"],
];

/** @param {string} id */
async function unpack(id) {
  const text = atob(byId(id).textContent ?? "");
  byId(id).remove();
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")));
}

class Varints {
  at = 0;

  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.bytes = bytes;
  }

  next() {
    let byte = this.bytes[this.at++];
    let number = byte & 127;
    for (let scale = 128; byte > 127; scale *= 128) {
      byte = this.bytes[this.at++];
      number += (byte & 127) * scale;
    }
    return number;
  }
}

/**
 * The call tree is in preorder, with the root at 0: a node's subtree is the nodes from it up to its `end`.
 * Rows come in the order of their nodes. A row's `thread` is the virtual thread, if one was mounted; `carrier` is
 * then the platform thread, and otherwise -1.
 * @param {Varints} input
 * @param {Description} about
 */
function readRows(input, about) {
  const size = about.nodeCount + 1;
  const count = about.rowCount;
  const nodes = { parent: new Int32Array(size), frame: new Int32Array(size), end: new Int32Array(size).fill(size) };
  const rows = {
    node: new Int32Array(count), thread: new Int32Array(count), carrier: new Int32Array(count),
    vm: new Int32Array(count), tag: new Int32Array(count), site: new Int32Array(count), isIdle: new Uint8Array(count),
    io: new Int32Array(count), lock: new Int32Array(count),
    activity: new Uint8Array(count), state: new Uint8Array(count), weight: new Float64Array(count),
  };
  for (let row = 0, node = 0, depth = 0, next = 1; row < count; row++) {
    for (const shared = input.next(); depth > shared; depth--, node = nodes.parent[node]) nodes.end[node] = next;
    for (let added = input.next(); added > 0; added--, depth++, node = next++) {
      nodes.parent[next] = node;
      nodes.frame[next] = input.next();
    }
    rows.node[row] = node;
    const platform = input.next();
    const mounted = input.next();
    rows.thread[row] = mounted ? mounted - 1 : platform;
    rows.carrier[row] = mounted ? platform : -1;
    rows.vm[row] = input.next();
    rows.tag[row] = input.next();
    rows.io[row] = input.next();
    rows.lock[row] = input.next();
    const both = input.next();
    rows.activity[row] = both / about.states.length;
    rows.state[row] = both % about.states.length;
    const site = input.next();
    rows.site[row] = site / 2;
    rows.isIdle[row] = site % 2;
    rows.weight[row] = input.next();
  }
  return { nodes, rows };
}

/**
 * @param {Varints} input
 * @param {Description} about
 */
function readSamples(input, { sampleCount: count, traces }) {
  const hasTraces = traces.length > 1;
  const powers = Array.from({ length: 16 }, (_, power) => 10 ** power);
  const samples = {
    row: new Int32Array(count), start: new Float64Array(count),
    span: new Float32Array(count), weight: new Float64Array(count), trace: new Int32Array(hasTraces ? count : 0),
  };
  for (let i = 0, start = 0; i < count; i++) {
    samples.row[i] = input.next();
    const step = input.next();
    start += step % 2 ? -(step + 1) / 2 : step / 2;
    samples.start[i] = start;
    samples.span[i] = input.next();
    const weight = input.next();
    samples.weight[i] = (weight >> 4) * powers[weight & 15];
    if (hasTraces) samples.trace[i] = input.next();
  }
  return samples;
}

/**
 * A frame's `lineKey` is the first frame that has the same method, file and line.
 * @param {Description} about
 */
function readFrames(about) {
  const count = about.frames.length / 4;
  const frames = {
    method: new Int32Array(count), lineKey: new Int32Array(count), kind: new Uint8Array(count),
    line: /** @type {string[]} */ (new Array(count)),
  };
  const kinds = new Map(KINDS.map(([key], index) => [key, index]));
  const places = new Map();
  for (let frame = 0; frame < count; frame++) {
    const [method, line, file, kind] = about.frames.slice(4 * frame, 4 * frame + 4);
    const key = `${method} ${line} ${file}`;
    if (!places.has(key)) places.set(key, frame);
    frames.method[frame] = Number(method);
    frames.lineKey[frame] = places.get(key);
    frames.kind[frame] = kinds.get(String(kind)) ?? 0;
    frames.line[frame] = line ? `${file}:${line}` : "";
  }
  return frames;
}

/**
 * Splits a flat array into records of that many values.
 * @template Value
 * @param {Value[]} values
 * @param {number} size
 */
export function records(values, size) {
  return Array.from({ length: values.length / size }, (_, i) => values.slice(size * i, size * (i + 1)));
}

/**
 * The slow scopes, longest first. Threads are as in a row, and `from` and `to` in ticks.
 * @param {Description} about
 */
function readScopes({ scopes, tickNanos }) {
  return records(scopes, 9).map((values) => {
    const [from, nanos, count, platform, mounted, tag, trace] = values.map(Number);
    const [thread, carrier] = mounted ? [mounted - 1, platform] : [platform, -1];
    const [span, method] = values.slice(7).map(String);
    return { from, to: from + nanos / tickNanos, nanos, count, thread, carrier, tag, trace, span, method };
  }).sort((a, b) => b.nanos - a.nanos);
}

/**
 * Periods in the life of a JVM, in the order of time. `from` and `to` are in ticks.
 * @param {number[]} values
 * @param {Description} about
 */
function readPeriods(values, { tickNanos }) {
  return records(values, 3).map(([jvm, from, nanos]) => ({ jvm, from, to: from + nanos / tickNanos, nanos }))
    .sort((a, b) => a.from - b.from);
}

/**
 * A period of a JVM, and the three values that follow it: a name and two numbers.
 * @param {(number | string)[]} values
 * @param {Description} about
 */
function readNamedPeriods(values, { tickNanos }) {
  return records(values, 6).map((record) => {
    const [jvm, from, nanos, , first, second] = record.map(Number);
    return { period: { jvm, from, to: from + nanos / tickNanos, nanos }, name: String(record[3]), first, second };
  });
}

/**
 * One can be the sum of `count` short safepoints, or with a count of 0 a later part of a long one.
 * @param {Description} about
 */
function readSafepoints(about) {
  return readNamedPeriods(about.safepoints, about)
    .map(({ period, name, first, second }) => ({ ...period, operation: name, count: first, reachNanos: second }));
}

/**
 * The bytes in use before and after are 0 if unknown.
 * @param {Description} about
 */
function readCollections(about) {
  return readNamedPeriods(about.collections, about)
    .map(({ period, name, first, second }) => ({ ...period, cause: name, before: first, after: second }));
}

/**
 * @param {Description} about
 * @param {{thread: Int32Array, carrier: Int32Array}} rows
 * @param {Scope[]} scopes
 */
function readThreads(about, rows, scopes) {
  const threads = records(about.threads, 4).map(([name, id, jvm, pool]) =>
    ({ name: String(name), id: Number(id), jvm: Number(jvm), pool: String(pool), isVirtual: false }));
  rows.carrier.forEach((carrier, row) => threads[rows.thread[row]].isVirtual ||= carrier >= 0);
  for (const { thread, carrier } of scopes) threads[thread].isVirtual ||= carrier >= 0;
  return threads;
}

export async function load() {
  const [numbers, description] = await Promise.all([unpack("numbers"), unpack("description")]);
  /** @type {[ArrayBuffer, Description]} */
  const [bytes, about] = await Promise.all([numbers.arrayBuffer(), description.json()]);
  const input = new Varints(new Uint8Array(bytes));
  const { nodes, rows } = readRows(input, about);
  const scopes = readScopes(about);
  return {
    about, nodes, rows, scopes,
    samples: readSamples(input, about),
    methods: about.methods.map((name) => name ?? ""),
    frames: readFrames(about),
    threads: readThreads(about, rows, scopes),
    sites: records(about.sites, 3).map(([label, method, line]) => ({ label: String(label), method: Number(method), line })),
    pauses: readPeriods(about.pauses, about),
    safepoints: readSafepoints(about),
    collections: readCollections(about),
    countedTimes: readPeriods(about.countedTimes, about),
  };
}
