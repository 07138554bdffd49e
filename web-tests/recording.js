/** Describes recordings with known contents. Times are in seconds from the start of the chunk. */
import { scripted } from "./harness.js";

const nanos = (seconds) => Math.round(seconds * 1e9);

export class Recording {
  lines = [];
  tids = new Map();

  /** Starts a chunk of the JVM "Main", with samples of 10 ms and counters that are read each second. */
  chunk(seconds, { pid = 7, start = 0 } = {}) {
    this.lines.push(["chunk", pid, nanos(start), nanos(seconds)]);
    return this;
  }

  /** Chooses whose events follow. Threads get tids from 101 on. `virtual` is a name and an id. */
  on(thread, { virtual = ["", 0], tag = "", trace = "", span = trace && "1".padStart(16, "0") } = {}) {
    if (!this.tids.has(thread)) this.tids.set(thread, 101 + this.tids.size);
    this.lines.push(["thread", thread, this.tids.get(thread)], ["virtual", ...virtual], ["context", tag, trace, span]);
    return this;
  }

  /** Frames go from root to leaf, as in "a/Shop.run|a/Shop.pay@10". */
  run(stack, from, to) {
    this.lines.push(["stack", stack]);
    for (let at = nanos(from + 0.005); at < nanos(to); at += 1e7) this.lines.push(["run", at, 1e7]);
    return this;
  }

  wait(stack, from, to, state = "sleeping") {
    this.lines.push(["stack", stack], ["wait", nanos(from), nanos(to - from), state]);
    return this;
  }

  /** Chooses what the waits that follow are for. */
  io(call = "", descriptor = "", target = "") {
    this.lines.push(["io", call, descriptor, target]);
    return this;
  }

  /** A reading for each second, on two CPUs. Its times are in ms. One period of 100 ms is throttled for each 100 ms. */
  load(from, to, { process, idle, quota = 0, throttled = 0 }) {
    for (let at = from; at < to; at++) this.lines.push(["load", nanos(at), process, idle, quota, throttled]);
    return this;
  }

  scope(from, to) {
    this.lines.push(["scope", nanos(from), nanos(to - from)]);
    return this;
  }

  pause(from, to) {
    this.lines.push(["pause", nanos(from), nanos(to - from)]);
    return this;
  }

  /** The threads have stopped at `reached`. */
  safepoint(from, reached, to, operation) {
    this.lines.push(["safepoint", nanos(reached), nanos(to - reached), operation, nanos(reached - from)]);
    return this;
  }

  /** A collection that is one pause. */
  collection(from, to, cause, before, after) {
    this.lines.push(["collection", nanos(from), nanos(to - from), cause, before, after]);
    return this.pause(from, to);
  }

  /** `readings` maps each time at which the counter had changed to its value. */
  counter(name, kind, readings) {
    for (const [at, value] of Object.entries(readings).sort((a, b) => a[0] - b[0])) {
      this.lines.push(["counter", nanos(at), value, name, "events", kind]);
    }
    return this;
  }

  alloc(stack, at, type, bytes) {
    this.lines.push(["stack", stack], ["alloc", nanos(at), bytes, type]);
    return this;
  }

  live(stack, at, type, bytes, age) {
    this.lines.push(["stack", stack], ["live", nanos(at), bytes, type, nanos(age)]);
    return this;
  }

  lock(stack, from, to, type) {
    this.lines.push(["stack", stack], ["lock", nanos(from), nanos(to - from), type]);
    return this;
  }

  /** Returns the file's name. */
  write() {
    return scripted(this.lines);
  }
}

/** A trace id that ends in that number. */
export function traceId(number) {
  return number.toString(16).padStart(32, "0");
}
