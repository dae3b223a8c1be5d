//! What the linker has made.

use std::{env, fs, ops::Range};

use object::{Object, ObjectSymbol, elf::PT_LOAD, read::elf::ElfFile32};

pub(crate) fn path() -> String {
    env::var("FIRMWARE").expect("run this with `just test-board`")
}

pub(crate) struct Layout {
    pub(crate) flash: u64,
    pub(crate) stack: Range<u64>,
    pub(crate) statics: Range<u64>,
    pub(crate) heap: Range<u64>,
}

pub(crate) fn layout() -> Layout {
    let image = fs::read(path()).unwrap();
    let elf: ElfFile32 = ElfFile32::parse(&*image).unwrap();
    let address = |name| elf.symbol_by_name(name).expect(name).address();
    let segments = elf.elf_program_headers().iter();
    let loaded = segments.filter(|segment| segment.p_type.get(elf.endian()) == PT_LOAD);
    Layout {
        flash: (loaded.map(|segment| u64::from(segment.p_filesz.get(elf.endian())))).sum(),
        stack: address("_stack_end")..address("_stack_start"),
        statics: address("__sdata")..address("__sheap"),
        heap: address("__sheap")..address("_heap_end"),
    }
}

#[test]
fn stack_statics_and_heap_are_96_kib_together() {
    let Layout {
        flash,
        stack,
        statics,
        heap,
    } = layout();
    assert_eq!(stack.end, statics.start);
    assert_eq!(heap.end - stack.start, 96 << 10);
    let [stack, statics, heap] = [stack, statics, heap].map(|part| part.end - part.start);
    println!("flash: {flash} bytes; RAM: {stack} of stack, {statics} of statics, {heap} of heap");
}
