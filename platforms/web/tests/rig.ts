// A real Chromium, and the plainest of servers: at a sub-path, with no type for WebAssembly.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { inspect } from "node:util";
import type { Page } from "playwright-core";

const SUB_PATH = "/some/where/";
const PATIENCE = 30_000;
/** A name for this computer that a browser does not trust, as it would not one on a home network. */
export const PLAIN_HOST = "plain.test";

export function setting(name: string): string {
  const value = process.env[name];
  assert(value, `${name} is not set: use the recipe`);
  return value;
}

export const LAUNCH = {
  executablePath:
    process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
  args: [`--host-resolver-rules=MAP ${PLAIN_HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1`],
};

/** Serves the site for as long as the process lasts, and gives its address. */
export async function serve(): Promise<string> {
  const server = createServer((request, response) => {
    const path = new URL(request.url ?? "", "http://site").pathname;
    const name = path.startsWith(SUB_PATH) ? path.slice(SUB_PATH.length) || "index.html" : "";
    if (name.endsWith(".html")) response.setHeader("Content-Type", "text/html");
    readFile(join(setting("SITE"), name)).then(
      (contents) => response.end(contents),
      () => response.writeHead(404).end(),
    );
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}${SUB_PATH}`;
}

const scratchRoot = mkdtempSync(join(tmpdir(), "holdall-web-"));
process.on("exit", () => rmSync(scratchRoot, { recursive: true, force: true }));

/** A new folder that goes when the process ends. */
export function scratch(): string {
  return mkdtempSync(`${scratchRoot}/`);
}

/** What the simulator prints as it runs `code` on a disk. */
export function simulate(image: string, code: string): string {
  const flags = ["--headless", "--disk", image, "-e", code];
  return execFileSync(setting("HOLDALL"), flags, { encoding: "utf8" });
}

/** Asks until the answer is as wanted, and gives that answer. */
export async function until<T>(ask: () => Promise<T>, wanted: (answer: T) => boolean): Promise<T> {
  const deadline = Date.now() + PATIENCE;
  for (;;) {
    const answer = await ask();
    if (wanted(answer)) return answer;
    assert(
      Date.now() < deadline,
      `waited in vain for ${String(wanted)}, with:\n${inspect(answer)}`,
    );
    await sleep(15);
  }
}

function matches(text: string, wanted: string | RegExp): boolean {
  return typeof wanted === "string" ? text.includes(wanted) : wanted.test(text);
}

/** A person at the page. */
export class Visitor {
  constructor(readonly page: Page) {}

  async open(address: string): Promise<this> {
    await this.page.goto(address);
    await this.shows(/^>$/m);
    return this;
  }

  async reload(): Promise<void> {
    await this.page.reload();
    await this.shows(/^>$/m);
  }

  /** Makes leaving the page a power cut, as a crash is. The page takes no more keys. */
  async preventHibernation(): Promise<void> {
    await this.page.evaluate(() => {
      Worker.prototype.postMessage = () => undefined;
      // Nor does it wait.
      let time = 0;
      performance.now = () => (time += 1000);
    });
  }

  async text(selector = "#screen-text"): Promise<string> {
    return (await this.page.textContent(selector)) ?? "";
  }

  async shows(wanted: string | RegExp, selector?: string): Promise<string> {
    const ask = () => this.text(selector);
    return until(ask, (text) => matches(text, wanted)).catch((cause: unknown) => {
      throw new Error(`not shown: ${String(wanted)}`, { cause });
    });
  }

  isTold(wanted: string | RegExp): Promise<string> {
    return this.shows(wanted, "#notices");
  }

  async press(...keys: string[]): Promise<void> {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  async type(text: string): Promise<void> {
    await this.page.keyboard.type(text);
  }

  /** Whether the browser would ask before the page closes. */
  wouldAsk(): Promise<boolean> {
    return this.page.evaluate(
      () => !dispatchEvent(new Event("beforeunload", { cancelable: true })),
    );
  }

  async copy(text: string): Promise<void> {
    await this.page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
    await this.page.evaluate((copied) => navigator.clipboard.writeText(copied), text);
  }

  /** Runs a line on a clear screen, and gives what it printed before the next prompt. */
  async run(line: string): Promise<string> {
    await this.page.focus("#typing");
    await this.press("Control+l");
    await this.shows(/^>$/);
    await this.page.keyboard.insertText(line);
    await this.press("Enter");
    const rows = (await this.shows(/\n>$/)).split("\n");
    return rows.slice(Math.floor((line.length + 2) / 50) + 1, -1).join("\n");
  }

  async click(name: string): Promise<void> {
    await this.page.getByRole("button", { name, exact: true }).click();
  }

  async download(name: string): Promise<string> {
    await this.click("Files");
    const [download] = await Promise.all([this.page.waitForEvent("download"), this.click(name)]);
    return download.path();
  }

  /** Adds a file through the panel's chooser. */
  async add(name: string, contents: string | Buffer): Promise<void> {
    const file = { name, mimeType: "text/plain", buffer: Buffer.from(contents) };
    await this.page.setInputFiles("#file-chooser", file);
    await this.isTold(name);
  }

  /** Types a file in the editor, and asks for it to be saved. */
  async save(name: string, text: string): Promise<void> {
    await this.page.focus("#typing");
    await this.type(`edit ${name}\n${text}`);
    await this.press("Control+s");
  }

  /** How many pixels of a row are black, and where the first is. */
  ink(row: number): Promise<{ count: number; first: number }> {
    return this.page.$eval(
      "canvas",
      (canvas, y) => {
        const pixels = canvas.getContext("2d")?.getImageData(0, y, 400, 1).data ?? [];
        const reds = Array.from(pixels).filter((_, index) => index % 4 === 0);
        return {
          count: reds.filter((red) => red < 128).length,
          first: reds.findIndex((red) => red < 128),
        };
      },
      row,
    );
  }
}
