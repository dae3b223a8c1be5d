use alloc::{boxed::Box, format, rc::Rc, string::String};
use core::cell::RefCell;

use super::*;
use crate::{
    fs::{self, Fat, FileSystem, Path, RamDisk},
    rt::Duration,
    screen::{Frame, Screen},
    testing::{Machine, mutants},
};

const COPY: &str = ".a.fs.unsaved";
const A_WHILE: Duration = Duration::from_secs(10);

/// A service: the record that the words below write and read.
type Record = RefCell<Vec<u8>>;

crate::words! {
    static WORDS: "test" {
        "freeze-bookmark" "( -- )" "Save the bookmark." => |vm| {
            record(vm).replace(freeze_bookmark(vm.host())?.unwrap());
            Ok(())
        },
        "thaw-bookmark" "( -- )" "Restore it." => |vm| {
            let bytes = record(vm).take();
            thaw_bookmark(vm.host_mut(), &bytes)
        },
    } async {
        "edit-a-while" "( -- )" "Edit a.fs, and then freeze the editor." => edit_a_while,
        "resume-editor" "( -- )" "Resume it." => resume_editor,
    }
}

fn record(vm: &Vm) -> Rc<Record> {
    vm.host().kernel().service().unwrap()
}

async fn edit_a_while(vm: &mut Vm) -> Result<(), Error> {
    let (kernel, record) = (vm.host().kernel().clone(), record(vm));
    let mut file = Document::named(vm.host(), b"a.fs")?;
    let editor = Editor::new(file.load(vm.host()).await?);
    let recovery = Recovery::new(&kernel, &file);
    let mut session = Session::new(vm, file, editor, recovery);
    kernel.timeout(A_WHILE, session.run(None)).await.ok();
    record.replace(session.freeze()?);
    Ok(())
}

async fn resume_editor(vm: &mut Vm) -> Result<(), Error> {
    let bytes = record(vm).take();
    resume(vm, &bytes, None).await
}

struct Bench {
    machine: Machine,
    screen: Rc<Screen>,
    record: Rc<Record>,
}

impl Bench {
    fn with_file(text: &str) -> Self {
        let (machine, record) = (Machine::new(), Rc::<Record>::default());
        let kernel = machine.kernel();
        fs::mount(kernel, Fat::new(kernel, RamDisk::formatted(32 << 20)));
        kernel.add_words(&WORDS);
        kernel.provide(record.clone());
        let screen = Screen::start(kernel);
        let bench = Self {
            machine,
            screen,
            record,
        };
        bench.put("a.fs", text);
        bench
    }

    fn keys(&self, keys: &str) -> String {
        let (screen, keys) = (self.screen.clone(), String::from(keys));
        self.machine
            .block_on(async move { screen.type_script(keys.as_bytes()).await });
        self.screen.text()
    }

    /// Gives the record, and what was on show.
    fn freeze_after(&self, keys: &str) -> (Vec<u8>, Box<Frame>) {
        self.keys(&format!("edit-a-while\n{keys}"));
        let frame = self.screen.frame();
        self.machine.run_for(2 * A_WHILE);
        (self.record.take(), frame)
    }

    fn run_on(&self, record: &[u8], word: &str) -> String {
        self.record.replace(record.into());
        self.keys(&format!("{word}\n"))
    }

    fn locate(&self, name: &str) -> (FileSystem, Path) {
        let files = FileSystem::of(self.machine.kernel()).unwrap();
        (files, Path::root().join(name).unwrap())
    }

    fn put(&self, name: &str, text: &str) {
        let ((files, path), text) = (self.locate(name), String::from(text));
        let saving = async move { files.save(&path, text.as_bytes()).await };
        self.machine.block_on(saving).unwrap();
    }

    fn get(&self, name: &str) -> Option<String> {
        let (files, path) = self.locate(name);
        let loaded = self
            .machine
            .block_on(async move { files.load(&path, usize::MAX).await });
        String::from_utf8(loaded.ok()?).ok()
    }
}

#[test]
fn a_resumed_editor_looks_the_same_and_goes_on() {
    let lines = String::from_iter((1..=60).map(|n| format!("line {n}\r\n")));
    let text = format!("\u{feff}{lines}");
    let keys = "\x03\x06e 40\n\x01one two\x1a\x1b[A\x1b[A\x02\x1b[C";
    let (record, frame) = Bench::with_file(&text).freeze_after(keys);
    check(&record).unwrap();

    let bench = Bench::with_file(&text);
    bench.run_on(&record, "resume-editor");
    assert_eq!(bench.screen.frame(), frame);
    assert!(bench.keys("\x19").contains("one twoline 40"));
    assert!(!bench.keys("\x1a\x1a\x1a").contains("(changed)"));
    bench.keys("\x14\x06\x06\n\n\x16\x13\x11");
    assert_eq!(
        bench.get("a.fs"),
        Some(text.replace("line 40", "lin\r\nline 1\r\ne 40"))
    );
}

#[test]
fn a_file_that_has_changed_meanwhile_is_noticed() {
    let (record, _) = Bench::with_file("old").freeze_after("x");
    let bench = Bench::with_file("other");
    assert!(bench.run_on(&record, "resume-editor").starts_with("xold"));
    assert!(bench.keys("\x13").contains("NOT SAVED"));
}

#[test]
fn only_its_own_recovery_file_is_taken_over() {
    let bench = Bench::with_file("old");
    bench.put(COPY, "another's");
    let (record, frame) = bench.freeze_after("x");
    let own = format!("{COPY}2");
    assert_eq!(bench.get(&own).unwrap(), "xold");
    bench.run_on(&record, "resume-editor");
    assert_eq!(bench.screen.frame(), frame);
    bench.keys("\x13\x11");
    assert_eq!(bench.get(&own), None);
    assert_eq!(bench.get(COPY).unwrap(), "another's");
}

#[test]
fn a_bookmark_keeps_its_line_and_what_was_discarded() {
    let original = Bench::with_file("a\nb");
    original.keys("edit a.fs\n\x1b[Bdropped\x11nfreeze-bookmark\n");
    let bench = Bench::with_file("a\nb");
    assert!(
        bench
            .run_on(&original.record.take(), "thaw-bookmark edit")
            .contains("line 2")
    );
    assert!(bench.keys("\x19").starts_with("a\ndroppedb"));
}

#[test]
fn whatever_is_accepted_can_be_used() {
    let (bench, mut accepted) = (Bench::with_file("\u{feff}é\r\nb\n界"), 0);
    let (record, _) = bench.freeze_after("\x18a \x1b[B\x7f\x16b\x1a\x1a\x06b\n\x02\x1b[D");
    for (index, bytes) in mutants(&record, 900).enumerate() {
        if check(&bytes).is_ok() {
            accepted += 1;
            bench.run_on(&bytes, "resume-editor");
            assert!(bench.screen.is_in_editor());
            bench.keys(["\x19\x19\x19", "\x18\x1b[A", "\x7f\x06\x06\n"][index % 3]);
            bench.keys("\x1a\x1a\x1a\x1a\x1a\x1a\x1a");
            bench.keys("\x19\x19\x16\x04x\x11n");
        }
    }
    assert!(accepted > 50, "{accepted}");

    bench.keys("freeze-bookmark\n");
    for bytes in mutants(&bench.record.take(), 60) {
        bench.run_on(&bytes, "thaw-bookmark edit");
        if bench.screen.is_in_editor() {
            bench.keys("\x19x\x11n");
        }
    }
}
