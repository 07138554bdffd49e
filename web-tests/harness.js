/** Recordings and the tool, for the tests. ./build.sh test sets the variables. */
import { execFileSync } from "node:child_process";
import { mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const { SAMPLER_BUILD: build, SAMPLER_WORK: work, SAMPLER_JAVA: java } = process.env;
const folder = mkdtempSync(join(work, "web-"));

/** The name that known.c gives a thread and a function, as the tool shows it. */
export const ODD = "</script><img src=x onerror=document.title='hit'>;\"\\??[31m🔥?";

export function run(program, ...words) {
  return execFileSync(program, words, { cwd: folder, encoding: "utf8", maxBuffer: 1 << 30, stdio: "pipe" });
}

export function tool(...words) {
  return run(join(build, "bin/sampler"), ...words);
}

export function inFolder(name) {
  return join(folder, name);
}

/** Writes one of the recordings that native-tests/cli/known.c describes, and returns its name. */
export function known(variant) {
  writeFileSync(inFolder(`${variant}.jfr`), execFileSync(join(build, "bin/known_recording"), [variant]));
  return `${variant}.jfr`;
}

/** Compiles a program that is given as text, samples it with `sampler run`, and returns the recording's name. */
export function recordProgram(name, source, options, ...jvmOptions) {
  const jar = join(build, "lib/sampler.jar");
  writeFileSync(inFolder(`${name}.java`), source);
  run(`${java}c`, "-cp", jar, `${name}.java`);
  tool("run", options, "-o", `${name}.jfr`, "--", java, ...jvmOptions, "-cp", `${jar}:.`, name);
  return `${name}.jfr`;
}

/** Samples a real JVM with `sampler run`, and writes the result to `output`. */
export function recordMixedLoad(output, options = "interval=4ms,wait=10ms") {
  const programs = join(work, "programs");
  tool("run", options, "-o", output, "--", java, "-cp", programs, `-Djava.library.path=${programs}`,
    "MixedLoad", "6");
  return output;
}

let outputs = 0;

/** Writes the recording that native-tests/cli/scripted.c makes of the lines, and returns its name. */
export function scripted(lines) {
  const name = `${outputs++}.jfr`;
  const input = lines.map((words) => `${words.join("\t")}\n`).join("");
  writeFileSync(inFolder(name), execFileSync(join(build, "bin/scripted_recording"), { input, maxBuffer: 1 << 30 }));
  return name;
}

/** Runs `convert`, or `diff` if that is the first word, and returns the output's path. */
export function convert(ending, ...words) {
  const path = inFolder(`${outputs++}${ending}`);
  tool(...words[0] === "diff" ? [] : ["convert"], ...words, "-o", path);
  return path;
}

/** Adds up pairs of frames and a value by collapsed stack. */
export function sumByStack(pairs) {
  const sums = {};
  for (const [frames, value] of pairs) {
    const stack = frames.map((frame) => frame.replaceAll(";", ":")).join(";");
    sums[stack] = (sums[stack] ?? 0) + value;
  }
  return sums;
}

export function collapse(...words) {
  return sumByStack(tool("convert", ...words, "--format", "collapsed", "-o", "-").split("\n").filter(Boolean)
    .map((line) => [line.slice(0, line.lastIndexOf(" ")).split(";"), Number(line.slice(line.lastIndexOf(" ")))]));
}
