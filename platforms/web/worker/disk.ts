// The machine's card. Writes stay in memory until a flush, which stores them all at once.

import type { Card } from "../generated/kernel";
import { DISK_SIZE, type DiskEvent } from "./protocol";
import { Outdated, PAGE_SIZE, type Bytes, type Pages, type Store } from "./store";

export class Disk implements Card {
  isWritable = true;
  isStale = false;
  /** Those not yet stored, which with no store is all of them. */
  #pages: Pages = new Map();
  #hasChanges = false;
  #isNew = false;
  #wasFormatted = false;
  #lastCall: Promise<unknown> = Promise.resolve();

  constructor(
    private store: Store | undefined,
    private readonly tell: (event: DiskEvent, reason?: string) => void,
    readonly size = DISK_SIZE,
  ) {}

  /** Whether what is written now would outlast the page. */
  get isLasting(): boolean {
    return this.store !== undefined && this.isWritable;
  }

  /** Finds out whether there is storage, and does without if there is none. */
  prepare(): Promise<void> {
    return this.#inTurn(async () => {
      await this.store?.open().catch((error: unknown) => {
        this.store = undefined;
        this.tell("unavailable", String(error));
      });
    });
  }

  setWritable(isWritable: boolean): void {
    if (this.store && this.isWritable !== isWritable) {
      [this.isWritable, this.isStale] = [isWritable, true];
    }
  }

  connect(): Promise<boolean> {
    return this.#inTurn(async () => {
      this.isStale = false;
      // As after a power cut, the kernel starts again from the last flush that succeeded.
      if (this.store) this.#pages.clear();
      this.#isNew = this.store ? await this.store.open() : !this.#pages.has(0);
      if (this.#isNew && this.#wasFormatted) this.tell("cleared");
      this.#wasFormatted = !this.#isNew;
      return this.#isNew;
    });
  }

  read(start: number, length: number): Promise<Bytes> {
    return this.#inTurn(async () => {
      const [first, last] = pagesOf(start, length);
      return join(await this.#view(first, last), first, last).subarray(
        start % PAGE_SIZE,
        (start % PAGE_SIZE) + length,
      );
    });
  }

  write(start: number, bytes: Uint8Array): Promise<void> {
    return this.#inTurn(async () => {
      const [first, last] = pagesOf(start, bytes.length);
      const isWhole = start % PAGE_SIZE === 0 && bytes.length % PAGE_SIZE === 0;
      const joined = join(
        isWhole || this.#isNew ? this.#pages : await this.#view(first, last),
        first,
        last,
      );
      joined.set(bytes, start % PAGE_SIZE);
      for (let at = 0; at < joined.length; at += PAGE_SIZE) {
        this.#pages.set(first + at / PAGE_SIZE, joined.slice(at, at + PAGE_SIZE));
      }
      this.#hasChanges = true;
    });
  }

  flush(): Promise<void> {
    return this.#inTurn(async () => {
      if (!this.#hasChanges) return;
      await this.store?.commit(this.#pages);
      if (this.store) this.#pages.clear();
      if (!this.#isNew) this.tell("changed");
      this.#hasChanges = this.#isNew = false;
      this.#wasFormatted = true;
    });
  }

  /** Carries on in memory, from what is stored. */
  leaveStore(): Promise<void> {
    return this.#inTurn(async () => {
      await this.store?.open();
      this.#pages = (await this.store?.read(0, Infinity)) ?? this.#pages;
      this.store = undefined;
      this.isWritable = this.isStale = true;
    });
  }

  /** The whole disk as of the last flush, or with no store as it is now. */
  image(): Promise<Blob> {
    return this.#inTurn(async () => {
      const pages = (await this.store?.read(0, Infinity)) ?? this.#pages;
      return new Blob([join(pages, 0, this.size / PAGE_SIZE - 1)]);
    });
  }

  async #view(first: number, last: number): Promise<Pages> {
    const indexes = Array.from({ length: last - first + 1 }, (_, offset) => first + offset);
    if (!this.store || indexes.every((index) => this.#pages.has(index))) return this.#pages;
    const pages = await this.store.read(first, last);
    for (const index of indexes) {
      const newer = this.#pages.get(index);
      if (newer) pages.set(index, newer);
    }
    return pages;
  }

  #inTurn<T>(call: () => Promise<T>): Promise<T> {
    const result = this.#lastCall.then(call);
    this.#lastCall = result.catch((error: unknown) => {
      const isFull = error instanceof DOMException && error.name === "QuotaExceededError";
      if (error instanceof Outdated) this.isStale = true;
      else this.tell(isFull ? "full" : "failed", String(error));
    });
    return result;
  }
}

function pagesOf(start: number, length: number): [first: number, last: number] {
  return [Math.floor(start / PAGE_SIZE), Math.floor((start + length - 1) / PAGE_SIZE)];
}

function join(pages: Pages, first: number, last: number): Bytes {
  const bytes = new Uint8Array((last - first + 1) * PAGE_SIZE);
  for (let index = first; index <= last; index++) {
    bytes.set(pages.get(index) ?? [], (index - first) * PAGE_SIZE);
  }
  return bytes;
}
