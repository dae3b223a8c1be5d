// Runs the kernel away from the page, which it therefore cannot freeze.

import start, { Machine, type Host } from "../generated/kernel";
import { Disk } from "./disk";
import type { Call, Events, Report } from "./protocol";
import { Database, imageStore, type Bytes } from "./store";

/** A longer timeout would fire at once. */
const LONGEST_TIMEOUT = 2 ** 31 - 1;

const report = (message: Report) => postMessage(message);

function teller<Name extends keyof Events>(event: Name) {
  return (...values: Parameters<Events[Name]>) => report({ event, values });
}

let disk: Disk;
let machine: Machine;
/** A new machine keeps what is typed until it has been switched on. */
let power: "new" | "on" | "off" = "new";
/** A machine that had yet to boot when the page was hidden waits for it to be shown. */
let isPutOff = false;
let isHidden = false;
let isSuspended = false;
let lastVisit: Promise<unknown> = Promise.resolve();
let isAwake = false;
/** What is typed or pasted waits for this. */
let lastPaste: Promise<unknown> = Promise.resolve();
let alarm: number | undefined;
let restart: number | undefined;

// A message, unlike a timeout, is never held back, and other messages get in between.
const { port1: doorbell, port2: bell } = new MessageChannel();

const host: Host = {
  wake() {
    if (!isAwake) doorbell.postMessage(null);
    isAwake = true;
  },
  showScreen: teller("showScreen"),
  showWork: teller("showWork"),
  showLights: teller("showLights"),
  switchOff(restartAfter) {
    // Not from inside the machine's own call.
    queueMicrotask(() => {
      power = "off";
      replaceMachine();
      teller("showPower")(false, restartAfter);
      if (restartAfter !== undefined) restart = self.setTimeout(calls.switchOn, restartAfter);
    });
  },
};

function runTurn(): void {
  clearTimeout(alarm);
  const wait = machine.run();
  isAwake = false;
  if (wait === 0) host.wake();
  else if (wait)
    alarm = self.setTimeout(() => host.wake(), Math.min(Math.ceil(wait), LONGEST_TIMEOUT));
}
bell.onmessage = runTurn;

function replaceMachine(): void {
  const old = machine;
  old.halt();
  // Once the calls that were waiting for it have been told.
  setTimeout(() => old.free());
  machine = new Machine(host, disk);
  isSuspended = false;
}

/** Makes the machine new again, as a power cut and a fresh page would. */
function reset(): void {
  replaceMachine();
  power = "new";
}

async function lookForImage(): Promise<void> {
  const isRunning = () => power === "on" && !isSuspended && !machine.hasYetToBoot();
  if (isRunning() && disk.isWritable && (await machine.hasImage()) && isRunning()) {
    teller("noteImage")();
  }
}

/** A machine that can be saved is saved and halted for as long as its page is hidden. */
async function followPage(): Promise<void> {
  if (!isHidden) {
    if (isPutOff) calls.switchOn();
    if (!isSuspended) return;
    await machine.wake();
    isSuspended = false;
    await lookForImage();
  } else if (power === "on" && !isSuspended && disk.isLasting) {
    if (machine.hasYetToBoot()) {
      reset();
      isPutOff = true;
      return;
    }
    isSuspended = true;
    await machine.suspend().catch((error: unknown) => {
      isSuspended = false;
      if (power === "on") teller("noteUnsaved")(error instanceof Error ? error.message : "");
    });
  }
}

function inTurn(work: () => Promise<void>): Promise<void> {
  const done = lastVisit.then(work);
  lastVisit = done.catch(() => undefined);
  return done;
}

const calls = {
  /** Makes a machine that is switched off, on the visitor's own disk, a temporary one or an image. */
  build: async (kernel: WebAssembly.Module, medium: "own" | "temporary" | Blob) => {
    const tell = teller("noteDisk");
    if (medium instanceof Blob) disk = new Disk(imageStore(medium), tell, medium.size);
    else disk = new Disk(medium === "own" ? new Database() : undefined, tell);
    await Promise.all([start({ module_or_path: kernel }), disk.prepare()]);
    machine = new Machine(host, disk);
  },
  switchOn: (program?: string) => {
    if (power === "on") return;
    clearTimeout(restart);
    isPutOff = isHidden && disk.isLasting;
    if (isPutOff) return;
    power = "on";
    // A tab that cannot remove the image would be a second copy of the first tab's machine.
    machine.start(program, disk.isWritable);
    teller("showPower")(true);
    host.wake();
  },
  /** Gives up the running machine for the one whose image is on the disk. */
  resume: async () => {
    await machine.flush();
    reset();
    calls.switchOn();
  },
  lookForImage: () => inTurn(lookForImage),
  /** Settles when the machine has been saved or woken. */
  setHidden: (isNowHidden: boolean) => {
    // So a tab that was handed the disk while hidden does not save over the one that had it.
    if (isHidden === isNowHidden) return lastVisit;
    isHidden = isNowHidden;
    return inTurn(followPage);
  },
  press: async (place: string, key: string, shift: boolean, alt: boolean, ctrl: boolean) => {
    // Ctrl-C is what ends a paste that nothing reads.
    if (!(ctrl && key === "c")) await lastPaste;
    if (power !== "off") machine.press(place, key, shift, alt, ctrl);
    else if (key === "Enter") calls.switchOn();
    host.wake();
  },
  release: async (place?: string) => {
    await lastPaste;
    machine.release(place);
    host.wake();
  },
  setButton: (isDown: boolean) => machine.setButton(isDown),
  paste: (text: string, needsPrompt: boolean) => {
    if (power === "off") calls.switchOn();
    const pasted = lastPaste.then(() => machine.paste(text, needsPrompt));
    lastPaste = pasted.catch(() => undefined);
    return pasted;
  },
  setDoubtful: async (isDoubtful: boolean) => {
    machine.setDoubtful(isDoubtful);
    host.wake();
    if (isDoubtful) await machine.flush();
  },
  setWritable: async (isWritable: boolean) => {
    await machine.flush();
    disk.setWritable(isWritable);
    await inTurn(lookForImage);
  },
  leaveStore: () => disk.leaveStore(),
  image: async () => {
    await machine.flush();
    // Mounts the disk, and so formats a new one and notices what another tab has done.
    await machine.list("/").catch(() => undefined);
    return disk.image();
  },
  list: async (folder: string) =>
    (await machine.list(folder)).map((entry) => {
      const { name, size } = entry;
      entry.free();
      return { name, size };
    }),
  load: async (path: string) => (await machine.load(path)) as Bytes,
  add: (path: string, contents: Bytes) => machine.add(path, contents),
  replace: (path: string, from: string) => machine.replace(path, from),
  makeFolder: (path: string) => machine.makeFolder(path),
};

export type Calls = typeof calls;

let built: Promise<unknown> | undefined;

onmessage = async ({ data: { id, name, values } }: MessageEvent<Call>) => {
  const call = calls[name as keyof Calls] as (...values: unknown[]) => unknown;
  const result = Promise.resolve(built).then(() => call(...values));
  built ??= result;
  try {
    report({ id, result: await result });
  } catch (error) {
    if (error instanceof WebAssembly.RuntimeError) reportError(error);
    report({ id, error: error instanceof Error ? error.message : String(error) });
  }
};
