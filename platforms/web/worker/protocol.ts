// What passes between the page and its worker. The calls that the page makes are in main.ts.

import type { Host } from "../generated/kernel";

/** As large as a new image of the simulator's. */
export const DISK_SIZE = 64 << 20;

export type DiskEvent = "changed" | "unavailable" | "cleared" | "full" | "failed";

/** What the worker tells the page unasked. */
export interface Events extends Pick<Host, "showScreen" | "showWork" | "showLights"> {
  showPower(isOn: boolean, restartAfter?: number): void;
  noteUnsaved(reason: string): void;
  /** The disk has an image that is not the running machine's. */
  noteImage(): void;
  noteDisk(event: DiskEvent, reason?: string): void;
}

export interface Call {
  id: number;
  name: string;
  values: unknown[];
}

export type Report =
  | { event: keyof Events; values: unknown[] }
  | { id: number; result: unknown }
  | { id: number; error: string };
