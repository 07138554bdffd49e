/** Each export is read by its format's own tools, and must hold the same stacks as the collapsed output. */
import Ajv from "ajv";
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { describe, test } from "node:test";
import { pathToFileURL } from "node:url";
import { launch } from "./browser.js";
import { collapse, convert, known, ODD, recordMixedLoad, run, sumByStack } from "./harness.js";

const SPEEDSCOPE = new URL("../node_modules/speedscope/dist/release/", import.meta.url).pathname;
const TRACE = "0af7651916cd43dd8448eb211c80319c";
const QUERY_SPAN = "00f067aa0ba902b7";
const python = process.env.SAMPLER_OTLP_PYTHON;
const real = recordMixedLoad("mixed-load.jfr");
const cases = [
  [real, "--view", "wall", "--by", "thread", "--unit", "ns"],
  [known("before"), known("after"), "--unit", "samples", "--reverse"],
  [known("foreign"), "--view", "alloc", "--unit", "bytes"],
];

function pprof(path, ...flags) {
  return run("go", "tool", "pprof", "-symbolize=none", ...flags, path);
}

describe("pprof", () => {
  for (const flags of cases) {
    test(flags.join(" "), () => {
      const [, samples, locations] = pprof(convert(".pb.gz", ...flags), "-raw").split(/^(?:Samples:|Locations|Mappings)$/m);
      const names = new Map([...locations.matchAll(/^ +(\d+): 0x0 (?:M=\d+ )?(.*) \S*:\d+(?::\d+)? s=0.*$/gm)]
        .map(([, id, name]) => [id, name]));
      const column = samples.trim().split("\n")[0].split(" ").findIndex((type) => type.endsWith("[dflt]"));
      const pairs = [...samples.matchAll(/^ *([\d ]+): ([\d ]+)$/gm)].map(([, values, ids]) =>
        [ids.trim().split(" ").map((id) => names.get(id)).reverse(), Number(values.trim().split(/ +/)[column])]);
      assert.deepEqual(sumByStack(pairs), collapse(...flags));
    });
  }

  test("has lines, labels and the duration", () => {
    const path = convert(".pb.gz", known("before"));
    const top = pprof(path, "-top", "-lines", "-tagfocus=thread.name=main", "-tagfocus=vm=c1");
    assert.match(top, /Type: cpu\n.*\nDuration: 10s, Total samples = 20000ms/);
    assert.match(top, /250ms .* a\.Shop\.pay :11\n/);
    assert.ok(pprof(path, "-tags").includes(ODD));
  });

  test("has the percentiles of timed calls as comments", () => {
    assert.match(pprof(convert(".pb.gz", known("timed")), "-top"),
      /^Timed a\.Shop\.pay: calls 505, total 1\.10 s, p50 1\.01 ms, p90 1\.01 ms, p99 1\.01 ms, max 120 ms$/m);
  });

  test("has tags, traces and spans as labels", () => {
    const path = convert(".pb.gz", known("tagged"));
    for (const [label, time] of [["tag=search", "3s"], [`trace_id=${TRACE}`, "6s"], [`span_id=${QUERY_SPAN}`, "2s"]]) {
      assert.match(pprof(path, "-top", `-tagfocus=${label}`), new RegExp(`accounting for ${time},`));
    }
  });
});

describe("speedscope", () => {
  const validate = new Ajv({ strict: false }).compile(JSON.parse(readFileSync(`${SPEEDSCOPE}file-format-schema.json`)));
  for (const flags of cases) {
    test(flags.join(" "), () => {
      const file = JSON.parse(readFileSync(convert(".speedscope.json", ...flags)));
      assert.ok(validate(file), JSON.stringify(validate.errors));
      const [{ samples, weights, endValue }] = file.profiles;
      assert.deepEqual(sumByStack(samples.map((stack, i) => [stack.map((frame) => file.shared.frames[frame].name), weights[i]])),
        collapse(...flags));
      assert.equal(endValue, weights.reduce((a, b) => a + b));
    });
  }

  test("its own page opens the file", async (t) => {
    const browser = await launch("Chromium");
    t.after(() => browser.close());
    const page = await browser.newPage({ offline: true });
    await page.goto(pathToFileURL(`${SPEEDSCOPE}index.html`).href);
    await page.setInputFiles("input[type=file]", convert(".speedscope.json", known("before")));
    await page.getByText("Sandwich").click();
    assert.match(await page.locator("tr", { hasText: "a.Shop.pay" }).innerText(), /4\.00s \(20%\)\s+1\.00s \(5\.0%\)/);
  });
});

describe("OTLP", () => {
  const skip = !existsSync(python) && "SAMPLER_OTLP_PYTHON does not name a Python with opentelemetry-proto";

  /** Fails if the file has a field that the schema lacks. */
  function read(path) {
    return JSON.parse(run(python, "-c", `import sys
from google.protobuf.json_format import MessageToJson
from opentelemetry.proto.collector.profiles.v1development.profiles_service_pb2 import ExportProfilesServiceRequest
request = ExportProfilesServiceRequest.FromString(open(sys.argv[1], "rb").read())
size = request.ByteSize()
request.DiscardUnknownFields()
assert request.ByteSize() == size
print(MessageToJson(request))`, path));
  }

  for (const flags of cases) {
    test(flags.join(" "), { skip }, () => {
      const { resourceProfiles, dictionary } = read(convert(".otlp", ...flags));
      const name = (index) => dictionary.stringTable[
        dictionary.functionTable[dictionary.locationTable[index].lines[0].functionIndex].nameStrindex];
      const pairs = resourceProfiles.flatMap(({ scopeProfiles }) => scopeProfiles[0].profiles[0].samples)
        .map(({ stackIndex, values }) =>
          [dictionary.stackTable[stackIndex].locationIndices.map(name).reverse(), Number(values[0])]);
      assert.deepEqual(sumByStack(pairs), collapse(...flags));
      assert.deepEqual(Object.values(dictionary).map(([first]) => first), [{}, {}, {}, {}, "", {}, {}]);
    });
  }

  test("has a resource for each JVM, and attributes", { skip }, () => {
    const { resourceProfiles, dictionary } = read(convert(".otlp", known("before"), known("after")));
    const pids = resourceProfiles.map(({ resource }) => resource.attributes.find(({ key }) => key === "process.pid").value);
    assert.deepEqual(pids, [{ intValue: "7" }, { intValue: "8" }]);
    const { sampleType, durationNano, period } = resourceProfiles[0].scopeProfiles[0].profiles[0];
    assert.deepEqual([sampleType.typeStrindex, sampleType.unitStrindex].map((i) => dictionary.stringTable[i]),
      ["cpu", "nanoseconds"]);
    assert.deepEqual([durationNano, period], ["10000000000", "10000000"]);
    assert.ok(dictionary.attributeTable.some(({ keyStrindex, value }) =>
      dictionary.stringTable[keyStrindex] === "thread.name" && value.stringValue === ODD));
  });

  test("has tags as attributes, and spans as links", { skip }, () => {
    const { resourceProfiles, dictionary } = read(convert(".otlp", known("tagged")));
    const hex = (base64 = "") => Buffer.from(base64, "base64").toString("hex");
    const { samples } = resourceProfiles[0].scopeProfiles[0].profiles[0];
    const found = samples.map(({ attributeIndices, linkIndex = 0, values }) => {
      const tag = attributeIndices.map((index) => dictionary.attributeTable[index])
        .find(({ keyStrindex }) => dictionary.stringTable[keyStrindex] === "tag");
      const { traceId, spanId } = dictionary.linkTable[linkIndex];
      return [tag?.value.stringValue, hex(traceId), hex(spanId), values[0] / 1e9].join();
    });
    assert.deepEqual(found.sort(),
      [",,,3", `checkout,${TRACE},b7ad6b7169203331,4`, `query,${TRACE},${QUERY_SPAN},2`, "search,,,3"]);
  });
});
