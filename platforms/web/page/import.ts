// Files that come from outside: dropped, chosen, or on a disk image. None replaces another unasked.

import { DISK_SIZE } from "../worker/protocol";
import type { Bytes } from "../worker/store";
import { button } from "./dom";
import { Machine } from "./machine";
import { attempt, notify, reasonFor } from "./notices";

/** Only a damaged image, whose folders hold each other, comes near this. */
const MOST_ENTRIES = 65_536;

/** The nearest name that FAT allows. */
export function diskName(name: string): string {
  return name.replace(/[\p{Cc}"*/:<>?\\|]|[. ]$|^ /gu, "_") || "program.fs";
}

/** Says whether the file kept its name. */
async function addAs(machine: Machine, path: string, contents: Bytes): Promise<boolean> {
  return (await machine.call("add", path, contents)) === path;
}

/** Copies all that is on an image, through a machine of its own. Gives the end of a report. */
async function addImage(machine: Machine, image: Blob): Promise<string> {
  const source = new Machine(image, {});
  const folders = [""];
  let [entries, added, renamed] = [0, 0, 0];
  try {
    await source.call("list", "/").catch((cause: unknown) => {
      throw new Error("it is no image of a FAT disk. To add it as a file, rename it", { cause });
    });
    for (const folder of folders) {
      for (const { name, size } of await source.call("list", `${folder}/`)) {
        const path = `${folder}/${name}`;
        if (++entries > MOST_ENTRIES) throw new Error("it has too many files");
        if (size === undefined) {
          await machine.call("makeFolder", path);
          folders.push(path);
        } else {
          if (size > DISK_SIZE) throw new Error(`${path} is larger than the disk`);
          if (!(await addAs(machine, path, await source.call("load", path)))) renamed++;
          added++;
        }
      }
    }
  } catch (error) {
    throw new Error(`${reasonFor(error)}${added ? `, after ${added} of its files` : ""}`, {
      cause: error,
    });
  } finally {
    source.discard();
  }
  const namesakes = renamed ? ` Those whose names were taken (${renamed}) end in a number.` : "";
  return `(files: ${added}).${namesakes}`;
}

export async function addFiles(machine: Machine, files: File[]): Promise<void> {
  const reports: string[] = [];
  const actions: HTMLElement[] = [];
  if (!files.length) return;
  notify("files", "Adding…");
  for (const file of files) {
    try {
      if (/\.img$/i.test(file.name)) {
        reports.push(`Added what is on ${file.name} ${await addImage(machine, file)}`);
        continue;
      }
      if (file.size > DISK_SIZE) throw new Error("it is larger than the disk");
      const contents = await file.arrayBuffer().catch(() => {
        throw new Error("it cannot be read. If it is a folder, add the files in it");
      });
      const name = diskName(file.name);
      const given = (await machine.call("add", name, new Uint8Array(contents))).slice(1);
      reports.push(given === file.name ? `Added ${given}.` : `Added ${file.name} as ${given}.`);
      if (given === name) continue;
      const replace = button(`Replace ${name} with it`, () =>
        attempt(`${name} was not replaced`, async () => {
          await machine.call("replace", name, given);
          replace.replaceWith(`Replaced ${name}.`);
        }),
      );
      actions.push(replace);
    } catch (error) {
      reports.push(`${file.name} was not added: ${reasonFor(error)}.`);
    }
  }
  notify("files", reports.join(" "), ...actions);
  machine.tell("lookForImage");
}
