// A machine together with where its files are, which the user is never left to guess.

import type { DiskEvent, Events } from "../worker/protocol";
import { button, byId } from "./dom";
import { Machine } from "./machine";
import { attempt, notify, withdraw } from "./notices";
import { Tabs } from "./tabs";

const STORED =
  "Your files are stored in this browser, and go if you clear its data for this site. " +
  "Download the disk now and then.";
const TEMPORARY =
  "These files last only until this page closes. Download any that you want to keep.";

function noteUnsaved(reason: string): void {
  notify("image", `What is running will not outlast this page (${reason}).`);
}

export class Storage {
  readonly machine: Machine;
  /** Settles when it is known whether this tab may write. */
  readonly ready: Promise<unknown>;
  /** Whether a temporary disk has changed since it was last downloaded. */
  hasLooseFiles = false;
  /** Whether a link's program is yet to reach this disk. */
  hasUnkeptProgram = false;
  isWriter = true;
  #isTemporary = false;
  #hasAskedToPersist = false;
  #roleChange: Promise<unknown> = Promise.resolve();
  readonly #tabs?: Tabs;

  /** With a temporary disk, the visitor's own is not so much as opened. */
  constructor(
    medium: "own" | "temporary",
    listeners: Omit<Events, `note${string}`>,
    private readonly noteChange: () => void,
  ) {
    const noteDisk: Events["noteDisk"] = (...news) => this.#noteDisk(...news);
    const noteImage = () => this.#noteImage();
    this.machine = new Machine(medium, { ...listeners, noteDisk, noteImage, noteUnsaved });
    if (medium === "own") this.#tabs = new Tabs((isWriter) => this.#noteRole(isWriter));
    this.#setTemporary(medium === "temporary");
    this.ready = Promise.all([this.machine.ready, this.#tabs?.heard]).then(() => this.#roleChange);
  }

  get isTemporary(): boolean {
    return this.#isTemporary;
  }

  /** Makes this the tab that may change the files. */
  async takeOver(): Promise<void> {
    this.#tabs?.takeOver();
    await this.#roleChange;
  }

  #setTemporary(isTemporary: boolean): void {
    this.#isTemporary = isTemporary;
    byId("whereabouts").textContent = isTemporary ? TEMPORARY : STORED;
    if (isTemporary) withdraw("tabs");
  }

  #noteRole(isWriter: boolean): void {
    this.isWriter = isWriter;
    this.#roleChange = this.machine
      .call("setWritable", isWriter)
      .then(this.noteChange, this.noteChange);
    withdraw("tabs");
    withdraw("image");
    if (isWriter || this.#isTemporary) return;
    const text = "Holdall is open in another tab, so here your files can be read but not changed.";
    notify(
      "tabs",
      text,
      button("Work in this tab", () => this.takeOver()),
    );
  }

  #noteImage(): void {
    const text =
      "The disk holds another machine, which has hibernated. Leaving this page replaces it.";
    const resume = () => attempt("It was not resumed", () => this.machine.call("resume"));
    notify("image", text, button("Resume it instead of this one", resume));
  }

  #noteDisk(event: DiskEvent, reason = ""): void {
    const leave = () =>
      attempt("The stored files cannot be read", async () => {
        await this.machine.call("leaveStore");
        this.#setTemporary(true);
        notify("storage", `Nothing more is being stored. ${TEMPORARY}`);
      });
    const offer = (cause: string, remedy: string) => {
      const text = `${cause}, so a change was not stored. ${remedy}`;
      notify("storage", text, button("Carry on without storing", leave));
    };
    if (event === "changed") {
      this.hasLooseFiles = this.#isTemporary;
      if (!this.#isTemporary) this.#noteStored();
      this.noteChange();
    } else if (event === "unavailable") {
      this.#setTemporary(true);
      notify(
        "storage",
        `This browser's storage is switched off or cannot be used (${reason}). ${TEMPORARY}`,
      );
    } else if (event === "cleared") {
      const remedy = "If you have downloaded the disk, drop it on the page.";
      notify(
        "storage",
        `This site's data has been cleared, and the stored files with it. ${remedy}`,
      );
    } else if (event === "full") {
      offer(
        "This browser's storage is full",
        "Earlier files are safe. Free some space on this device, and save again.",
      );
    } else {
      offer(`This browser's storage failed (${reason})`, "Try again.");
    }
  }

  #noteStored(): void {
    if (this.#hasAskedToPersist || !isSecureContext) return;
    this.#hasAskedToPersist = true;
    // A refusal only means that the browser may clear the site when the device is short of space.
    navigator.storage.persist().catch(() => undefined);
  }
}
