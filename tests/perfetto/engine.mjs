// Runs Perfetto's trace processor, which is built as a web worker, on a file of requests.
// Usage: node engine.mjs DIRECTORY_OF_THE_WORKER REQUESTS REPLIES
import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createContext, runInContext } from "node:vm";

const [directory, requests, replies] = process.argv.slice(2);

class XMLHttpRequest {
  open(_method, name) {
    this.response = readFileSync(join(directory, name));
  }
  send() {}
}

const worker = { XMLHttpRequest, Uint8Array, URL, TextDecoder, console, crypto, performance, setTimeout };
Object.assign(worker, { self: worker, WorkerGlobalScope: class {}, location: { href: "" } });
runInContext(readFileSync(join(directory, "engine_bundle.js"), "utf8"), createContext(worker));

const port = { postMessage: (bytes) => appendFileSync(replies, bytes) };
worker.onmessage({ data: port });
setTimeout(() => port.onmessage({ data: readFileSync(requests) }));
