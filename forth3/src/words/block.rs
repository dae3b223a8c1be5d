//! The Block words. Block `u` is the 1,024 bytes at offset `u * 1024` of one file, which is open
//! only during a transfer.

use alloc::vec::Vec;

use super::{
    allocation::MEMORY,
    environment::PRESENT,
    file::{FILE, operate},
};
use crate::{
    ThrowCode, WordSet,
    dictionary::Op::Literal,
    error::{Printable, Result},
    machine::{BLOCK_LINE, Machine, Operation, Origin, forth, ops, rust},
    memory::{BlockBuffer, Buffer, Span, Variable},
};

/// The standard's Block words, on a file. This set brings [`FILE`] and [`MEMORY`] with it.
pub static BLOCK: WordSet = WordSet {
    needs: &[&MEMORY, &FILE],
    environment: &[("block", PRESENT), ("block-ext", PRESENT)],
    ..WordSet::new("block", &[&WORDS])
};

const BLOCK_LEN: usize = 1024;
const BUFFERS: u8 = 8;
const BLOCK_LIMIT: u32 = 1 << 20;
const DEFAULT_FILE: &[u8] = b"blocks.fb";

crate::words! { static WORDS: "blocks" {
    "blk" "( -- addr )" "A variable: the block that is being interpreted, or zero." => ops(&[Literal(Variable::Blk.address() as i32)]),
    "scr" "( -- addr )" "A variable: the block that was listed last." => ops(&[Literal(Variable::Scr.address() as i32)]),
    "(block-file)" "( -- addr len )" "" => rust(file_name).internal(),
    "(use)" "( addr len -- )" "" => rust(set_file_name).internal(),
    "(held)" "( u -- addr | 0 )" "" => rust(held).internal(),
    "(spare)" "( -- addr | 0 )" "" => rust(spare).internal(),
    "(assign)" "( u -- )" "" => rust(assign).internal(),
    "(updated)" "( -- addr u true | false )" "" => rust(first_updated).internal(),
    "(saved)" "( -- )" "" => rust(saved).internal(),
    "(block-fault)" "( ior code -- )" "" => rust(fault).internal(),
    "(read-from)" "( addr len offset path len -- ior )" "" => rust(|machine| operate(machine, Operation::ReadFrom)).internal(),
    "(write-to)" "( addr len offset path len -- ior )" "" => rust(|machine| operate(machine, Operation::WriteTo)).internal(),
    "(read-block)" "( addr u -- ior )" "" => forth("over 1024 bl fill  1024 tuck * (block-file) (read-from)  dup -38 <> and").internal(),
    "(write-block)" "( addr u -- ior )" "" => forth("1024 tuck * (block-file) (write-to)").internal(),
    "update" "( -- )" "Mark the block that was used last as changed." => rust(update),
    "save-buffers" "( -- )" "Write every changed block to the file." => forth("begin (updated) while (write-block) -34 (block-fault) (saved) repeat"),
    "empty-buffers" "( -- )" "Forget every block in memory, without writing any." => rust(empty),
    "flush" "( -- )" "Write every changed block, then forget them all." => forth("save-buffers empty-buffers"),
    "(free-buffer)" "( -- addr )" "" => forth("begin (spare) ?dup 0= while save-buffers repeat").internal(),
    "buffer" "( u -- addr )" "A buffer for block u, which is not read from the file." => forth("dup (held) ?dup if nip else (free-buffer) swap (assign) then"),
    "block" "( u -- addr )" "A buffer that holds the 1,024 bytes of block u." => forth("dup (held) ?dup if nip else (free-buffer) 2dup swap (read-block) -33 (block-fault) swap (assign) then"),
    "open-blocks" "( addr len -- )" "Flush, then keep blocks in this file instead of blocks.fb." => forth("flush (use)"),
    "use" "( \"path\" -- )" "As open-blocks, with the path after it." => forth("(path) open-blocks"),

    "(begin-block)" "( u -- )" "" => rust(begin).internal(),
    "(block-line)" "( u addr -- )" "" => rust(set_line).internal(),
    "(list)" "( addr -- )" "" => rust(list).internal(),
    "(refill-block)" "( u -- true )" "" => forth("dup block (block-line) true").internal(),
    "load" "( i*x u -- j*x )" "Interpret a block." => forth("dup block over (begin-block) (block-line) (interpret-line)"),
    "thru" "( i*x first last -- j*x )" "Load each block in turn." => forth("1+ over max swap ?do i load loop"),
    "-->" "( -- )" "Carry on interpreting at the next block." => forth("refill drop").immediate(),
    "list" "( u -- )" "Show a block as 16 lines." => forth("dup block swap scr ! (list)"),
}}

fn file_name(machine: &mut Machine) -> Result {
    if machine.memory.buffer(Buffer::BlockFile).is_empty() {
        machine.fill(Buffer::BlockFile, DEFAULT_FILE)?;
    }
    let len = machine.memory.buffer(Buffer::BlockFile).len();
    machine.push_span(Span::new(Buffer::BlockFile.address(), len))
}

fn set_file_name(machine: &mut Machine) -> Result {
    let name = machine.pop_span()?;
    machine.burn_bytes(name.len as usize);
    machine
        .fill(Buffer::BlockFile, &machine.copy_of(name)?)
        .map(drop)
}

fn buffers(machine: &mut Machine) -> Result<&mut [BlockBuffer]> {
    while machine.memory.buffer(Buffer::Blocks).len() < usize::from(BUFFERS) * BLOCK_LEN {
        let len = machine.memory.buffer(Buffer::Blocks).len();
        machine
            .memory
            .fill(Buffer::Blocks, len, &[b' '; BLOCK_LEN], &mut machine.quota)?;
    }
    let buffers = &mut machine.memory.edit_annex(&mut machine.quota)?.block_buffers;
    for place in buffers.len() as u8..BUFFERS {
        machine.quota.push(
            buffers,
            BlockBuffer {
                place,
                block: None,
                updated: false,
            },
        )?;
    }
    Ok(buffers)
}

fn address(buffer: BlockBuffer) -> i32 {
    Buffer::Blocks.address() as i32 + i32::from(buffer.place) * BLOCK_LEN as i32
}

fn held(machine: &mut Machine) -> Result {
    let block = machine.pop()? as u32;
    if block >= BLOCK_LIMIT {
        return Err(ThrowCode::INVALID_BLOCK.into());
    }
    let buffers = buffers(machine)?;
    let Some(at) = buffers
        .iter()
        .position(|buffer| buffer.block == Some(block))
    else {
        return machine.push(0);
    };
    buffers[..=at].rotate_right(1);
    let found = address(buffers[0]);
    machine.push(found)
}

/// Makes the least recently used buffer the current one, with no block, unless it must be saved.
fn spare(machine: &mut Machine) -> Result {
    let buffers = buffers(machine)?;
    if buffers.last().is_some_and(|buffer| buffer.updated) {
        return machine.push(0);
    }
    buffers.rotate_right(1);
    buffers[0].block = None;
    let found = address(buffers[0]);
    machine.push(found)
}

fn assign(machine: &mut Machine) -> Result {
    let block = machine.pop()? as u32;
    buffers(machine)?[0].block = Some(block);
    Ok(())
}

fn update(machine: &mut Machine) -> Result {
    let current = &mut buffers(machine)?[0];
    current.updated = current.block.is_some();
    Ok(())
}

fn updated(machine: &mut Machine) -> Result<Option<&mut BlockBuffer>> {
    let changed = machine
        .annex()?
        .block_buffers
        .iter_mut()
        .filter(|buffer| buffer.updated);
    Ok(changed.min_by_key(|buffer| buffer.block))
}

fn first_updated(machine: &mut Machine) -> Result {
    match updated(machine)? {
        Some(
            &mut buffer @ BlockBuffer {
                block: Some(block), ..
            },
        ) => machine.push_cells(&[address(buffer), block as i32, -1]),
        _ => machine.push(0),
    }
}

fn saved(machine: &mut Machine) -> Result {
    if let Some(buffer) = updated(machine)? {
        buffer.updated = false;
    }
    Ok(())
}

fn empty(machine: &mut Machine) -> Result {
    machine.annex()?.block_buffers.clear();
    Ok(())
}

/// Throws `code`, with the cause that the file word gave, unless `ior` is zero.
fn fault(machine: &mut Machine) -> Result {
    let [ior, code] = machine.pop_cells()?.map(ThrowCode);
    if ior.0 == 0 {
        return Ok(());
    }
    let cause = machine.recall_error(ior);
    Err(crate::Error::formatted(
        code,
        format_args!("{code}: {cause}"),
    ))
}

fn begin(machine: &mut Machine) -> Result {
    if machine.pop()? == 0 {
        return Err(ThrowCode::INVALID_BLOCK.into());
    }
    machine.push_source(Origin::Block, Vec::new())
}

/// The input buffer is a copy, so the block's own buffer may be reused while it is interpreted.
fn set_line(machine: &mut Machine) -> Result {
    let [block, address] = machine.pop_cells()?;
    let text: [u8; BLOCK_LEN] = machine.load(address as u32)?;
    machine.set_line(&text)?;
    let source = machine.source()?;
    let number = u64::from(block as u32);
    (source.line_offset, source.next_offset) = (number, number + 1);
    machine.memory.set(Variable::Blk, block);
    Ok(())
}

fn list(machine: &mut Machine) -> Result {
    let address = machine.pop()?;
    let text = machine
        .load::<BLOCK_LEN>(address as u32)?
        .map(|byte| byte.max(b' '));
    let block = machine.memory.get(Variable::Scr);
    writeln!(machine, "\nBlock {block}")?;
    for (number, line) in text.chunks(BLOCK_LINE as usize).enumerate() {
        let line = line.trim_ascii_end();
        writeln!(
            machine,
            "{number:2}{}{}",
            if line.is_empty() { "" } else { " " },
            Printable(line)
        )?;
    }
    Ok(())
}
