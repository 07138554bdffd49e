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
 * @property {number} tickNanos
 * @property {number} ticks How long the recordings last.
 * @property {number} nodeCount
 * @property {number} rowCount
 * @property {number} sampleCount
 * @property {boolean} hasTimes False if some samples are sums, which have no place on the timeline.
 * @property {number} nativeActivities
 * @property {{view: string, reverse: boolean, lines: boolean, by: string[]}} start
 * @property {View[]} views
 * @property {(string | null)[]} methods
 * @property {(string | number)[]} frames The method, line, file and kind of each.
 * @property {number[]} calls The method, entries, back-edges and CPU time of each overload that was counted.
 * @property {{name: string, version: string, pid: string, recordedNanos: number, isBefore: boolean}[]} jvms
 * @property {{name: string, id: number, jvm: number}[]} threads
 * @property {Record<number, string>} tags The names of the application's tags and of VM tags, by number.
 * @property {{start: number, nanos: number, thread: string, tag: string, ids: string}[]} scopes
 * @property {number[]} pauses Pairs of a start in ticks and a length in nanoseconds.
 * @property {{name: string, kind: string, unit: string, jvm: number, points: number[]}[]} counters
 * @property {number} counterTicks The period of the counters.
 * @property {string[]} states
 * @property {string} notes
 * @property {string} selected
 * @property {string} settings
 * @property {string} healthText
 * @property {Record<string, number>} health
 * @property {{normalize: string, before: string, after: string}} [diff]
 *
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
 * Rows come in the order of their nodes.
 * @param {Varints} input
 * @param {Description} about
 */
function readRows(input, about) {
  const size = about.nodeCount + 1;
  const count = about.rowCount;
  const nodes = { parent: new Int32Array(size), frame: new Int32Array(size), end: new Int32Array(size).fill(size) };
  const rows = {
    node: new Int32Array(count), thread: new Int32Array(count), vm: new Int32Array(count), tag: new Int32Array(count),
    activity: new Uint8Array(count), state: new Uint8Array(count), weight: new Float64Array(count),
  };
  for (let row = 0, node = 0, depth = 0, next = 1; row < count; row++) {
    for (const shared = input.next(); depth > shared; depth--, node = nodes.parent[node]) nodes.end[node] = next;
    for (let added = input.next(); added > 0; added--, depth++, node = next++) {
      nodes.parent[next] = node;
      nodes.frame[next] = input.next();
    }
    rows.node[row] = node;
    rows.thread[row] = input.next();
    rows.vm[row] = input.next();
    rows.tag[row] = input.next();
    const both = input.next();
    rows.activity[row] = both / about.states.length;
    rows.state[row] = both % about.states.length;
    rows.weight[row] = input.next();
  }
  return { nodes, rows };
}

/**
 * @param {Varints} input
 * @param {number} count
 */
function readSamples(input, count) {
  const powers = Array.from({ length: 16 }, (_, power) => 10 ** power);
  const samples = {
    row: new Int32Array(count), start: new Float64Array(count),
    span: new Float32Array(count), weight: new Float64Array(count),
  };
  for (let i = 0, start = 0; i < count; i++) {
    samples.row[i] = input.next();
    const step = input.next();
    start += step % 2 ? -(step + 1) / 2 : step / 2;
    samples.start[i] = start;
    samples.span[i] = input.next();
    const weight = input.next();
    samples.weight[i] = (weight >> 4) * powers[weight & 15];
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

export async function load() {
  const [numbers, description] = await Promise.all([unpack("numbers"), unpack("description")]);
  /** @type {[ArrayBuffer, Description]} */
  const [bytes, about] = await Promise.all([numbers.arrayBuffer(), description.json()]);
  const input = new Varints(new Uint8Array(bytes));
  return {
    about,
    methods: about.methods.map((name) => name ?? ""),
    frames: readFrames(about),
    ...readRows(input, about),
    samples: readSamples(input, about.sampleCount),
  };
}
