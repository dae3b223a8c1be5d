//! Keeps the manual's worked example true. Nothing is run as machine code, so any host will do.

extern crate std;

use std::{format, fs, string::String, sync::mpsc, vec, vec::Vec};

use forth3::{
    Config, Engine, Forth,
    code::{
        Kind,
        engine::{Backend, Pause, Vm},
    },
};

use super::riscv64::Assembler;
use crate::compiler::{Batch, Cpu, Earlier};

/// An engine that lists a word in each of its three forms, and then interprets it.
struct Lister(mpsc::Sender<[Vec<String>; 3]>);

impl Earlier for Lister {
    fn call_address(&self, _: u32) -> Option<usize> {
        None
    }

    fn has_tried(&self, _: u32) -> bool {
        false
    }
}

impl Backend for Lister {
    fn run(&mut self, vm: &mut Vm<'_>) -> Pause {
        let unit = vm.unit_at(vm.pc()).unwrap();
        // Which word was inlined is left out: its number changes with every new built-in.
        let operations = vm.operations(unit.word.unwrap()).unwrap().iter();
        let operations = operations.map(|op| format!("{op:?}").split("(WordId").take(1).collect());
        let operations = operations.filter(|op: &String| !op.starts_with("File("));
        let slot_code = unit.code.map(|pc| match vm.instr(pc).unwrap() {
            instr if instr.kind == Kind::Need => format!("Need {}", instr.imm),
            instr if instr.kind == Kind::Return => format!("Return {}", instr.shift()),
            instr => (instr.slots()).fold(format!("{:?}", instr.kind), |text, (slot, _)| {
                format!("{text} {}", slot.0)
            }),
        });

        let mut batch = Batch::<Assembler>::compile(vm, &[vm.pc()], self).unwrap();
        let mut bytes = vec![0; batch.cpu.code().len()];
        batch.cpu.code().link::<Assembler>(&mut bytes).unwrap();
        let decoder = riscv_isa::Decoder::from_le_bytes("RV64IM".parse().unwrap(), &bytes);
        let mut machine_code: Vec<_> = decoder.map(|instr| format!("{instr}")).collect();
        let first_return = machine_code
            .iter()
            .position(|text| text.starts_with("jalr"));
        machine_code.truncate(first_return.unwrap() + 1);

        let listings = [operations.collect(), slot_code.collect(), machine_code];
        self.0.send(listings).unwrap();
        vm.interpret(u32::MAX).unwrap()
    }

    fn fork(&self, _: bool) -> Engine {
        Engine::new(Self(self.0.clone()))
    }

    fn discard(&mut self) {}
}

#[test]
fn the_worked_example_is_what_the_compilers_make() {
    let page = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/architecture.md");
    let page = fs::read_to_string(page).unwrap();
    let (_, example) = page.split_once("## A worked example").unwrap();
    let mut blocks = example.split("```").skip(1).step_by(2);
    let mut next_block = || blocks.next().unwrap().split_once('\n').unwrap().1;

    let (mut forth, (sender, listings)) =
        (Forth::new((), Config::default()).unwrap(), mpsc::channel());
    forth.eval(next_block()).unwrap();
    forth.set_engine(Some(Engine::new(Lister(sender))));
    assert_eq!(forth.call::<i32>("hypot2", (3, 4)).unwrap(), 25);
    for made in listings.try_recv().unwrap() {
        let uncommented = next_block()
            .lines()
            .filter_map(|line| line.split(';').next());
        let shown: Vec<_> = uncommented.flat_map(str::split_whitespace).collect();
        assert_eq!(shown.join(" "), made.join(" "));
    }
}
