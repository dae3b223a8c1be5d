// The page's handle on a kernel in a worker.

import type { Calls } from "../worker/main";
import type { Call, Events, Report } from "../worker/protocol";
import type { Bytes } from "../worker/store";
import { button, byId } from "./dom";
import { notify } from "./notices";

/** Fetches a file of the site, or unpacks one that is inside the page. */
export async function load(address: string): Promise<Bytes> {
  let response = await fetch(address);
  if (!response.ok) throw new Error(`${address} gave status ${response.status}`);
  if (address.startsWith("data:")) {
    response = new Response(response.body?.pipeThrough(new DecompressionStream("gzip")));
  }
  return new Uint8Array(await response.arrayBuffer());
}

// Not compiled as it streams, for which the server would have to know the file's type.
const kernel = load(document.body.dataset.kernel ?? "").then((bytes) => WebAssembly.compile(bytes));
const script = new Blob([byId("worker").textContent], { type: "text/javascript" });

const GONE = "the machine has stopped";

export class Machine {
  readonly ready: Promise<void>;
  readonly #worker = new Worker(URL.createObjectURL(script));
  readonly #waiting = new Map<number, [(result: never) => void, (error: Error) => void]>();
  #lastId = 0;
  #isDiscarded = false;
  #isReady = false;

  constructor(medium: Parameters<Calls["build"]>[1], listeners: Partial<Events>) {
    this.#worker.onmessage = ({ data }: MessageEvent<Report>) => {
      if ("event" in data) {
        (listeners[data.event] as ((...values: unknown[]) => void) | undefined)?.(...data.values);
        return;
      }
      const [resolve, reject] = this.#waiting.get(data.id) ?? [];
      this.#waiting.delete(data.id);
      if ("error" in data) reject?.(new Error(data.error));
      else resolve?.(data.result as never);
    };
    this.#worker.onerror = ({ message }) => {
      this.discard();
      const restart = button("Start again", () => location.reload());
      notify("machine", `Holdall has crashed (${message}). Stored files are safe.`, restart);
    };
    this.ready = kernel.then((module) => this.#send("build", [module, medium]));
  }

  async call<Name extends keyof Calls>(
    name: Name,
    ...values: Parameters<Calls[Name]>
  ): Promise<Awaited<ReturnType<Calls[Name]>>> {
    // From then on it is sent at once, as a page that is going has no later.
    if (!this.#isReady) await this.ready;
    this.#isReady = true;
    return this.#send(name, values);
  }

  /** A call that fails only if the machine has gone, which has been said already. */
  tell<Name extends keyof Calls>(name: Name, ...values: Parameters<Calls[Name]>): void {
    this.call(name, ...values).catch(() => undefined);
  }

  discard(): void {
    this.#worker.terminate();
    this.#isDiscarded = true;
    for (const [, reject] of this.#waiting.values()) reject(new Error(GONE));
  }

  #send(name: keyof Calls, values: unknown[]): Promise<never> {
    if (this.#isDiscarded) return Promise.reject(new Error(GONE));
    const call: Call = { id: ++this.#lastId, name, values };
    this.#worker.postMessage(call);
    return new Promise((...settlers) => this.#waiting.set(call.id, settlers));
  }
}
