// Messages above the screen. Each stays until it is closed, or another on its topic comes.

import { button, byId, make } from "./dom";

type Topic = "machine" | "link" | "storage" | "tabs" | "files" | "image";

const shown = new Map<Topic, Element>();

export function withdraw(topic: Topic): void {
  shown.get(topic)?.remove();
}

export function notify(topic: Topic, text: string, ...actions: HTMLElement[]): void {
  const close = button("×", () => withdraw(topic));
  close.ariaLabel = "Close this message";
  const notice = make("div", make("p", text), ...actions, close);
  notice.className = "notice";
  withdraw(topic);
  shown.set(topic, notice);
  byId("notices").append(notice);
}

export function reasonFor(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Runs something that the user has asked for, and says so if it fails. */
export async function attempt(failure: string, action: () => Promise<unknown>): Promise<void> {
  try {
    await action();
  } catch (error) {
    notify("files", `${failure}: ${reasonFor(error)}.`);
  }
}
