//! Files that are read-only, and files that are hidden.

use hadris_fat::FatKind;
use holdall_kernel::fs::Error;

use crate::rig::{Rig, assert_says, faults, path, small_card};

fn rig_with(names: &[&str]) -> Rig {
    let rig = Rig::new(&small_card(FatKind::Fat16));
    rig.make_folder("in").unwrap();
    for name in names {
        rig.save(name, name.as_bytes()).unwrap();
    }
    rig
}

#[test]
fn a_read_only_file_is_kept_until_its_mark_is_cleared() {
    for line in [
        "rm keep",
        "mv other KEEP",
        "mv in/keep .",
        "cp other keep",
        r#"s" keep" delete-file throw"#,
        r#"s" other" s" keep" rename-file throw"#,
        r#"s" keep" r/o create-file throw close-file throw"#,
        r#"s" keep" w/o open-file throw close-file throw"#,
    ] {
        let first = rig_with(&["keep", "other", "in/keep"]);
        assert_eq!(first.machine.shell().run("chmod -w keep"), "ok.\n");
        let rig = Rig::new(&first.slot.card());
        let shell = rig.machine.shell();
        assert_says(&shell.run(line), "read-only: chmod +w");
        assert_eq!(rig.save("keep", b""), Err(Error::ReadOnly));
        assert!(rig.slot.writes.borrow().is_empty(), "{line}");
        assert_eq!(shell.run(&format!("chmod +w keep  {line}")), "ok.\n");
        assert_eq!(faults(&rig.slot.card()), []);
    }
}

#[test]
fn a_read_only_file_can_be_copied_and_takes_its_mark_where_it_is_moved() {
    let rig = rig_with(&["keep"]);
    let shell = rig.machine.shell();
    let line = "chmod -w keep  cp keep copy  rm copy  mv keep Keep  mv keep in";
    assert_eq!(shell.run(line), "ok.\n");
    assert_says(&shell.run("rm in/keep"), "read-only");
    assert_says(&shell.run("chmod 644 in/keep"), "+w or -w");
}

#[test]
fn a_save_spares_what_was_marked_meanwhile_and_a_marked_file_with_a_drafts_name() {
    let rig = rig_with(&["keep", "~SAVE0.TMP"]);
    let shell = rig.machine.shell();
    shell.run("chmod -w ~SAVE0.TMP");
    let draft = rig.run(async |files| files.draft(&path("keep")).await.unwrap());
    shell.run("chmod -w keep");
    assert_eq!(
        rig.run(async |_| draft.commit().await),
        Err(Error::ReadOnly)
    );
    for name in ["keep", "~SAVE0.TMP"] {
        assert_eq!(rig.load(name).unwrap(), name.as_bytes());
    }
}

#[test]
fn hidden_files_are_listed_only_when_asked_for() {
    let rig = rig_with(&["a", "._a", "in/.b"]);
    let shell = rig.machine.shell();
    let plain = "         1 a\n           in/\nok.\n";
    assert_eq!(shell.run("ls"), plain);
    assert_eq!(shell.run("ls -a"), format!("         3 ._a\n{plain}"));
    assert_eq!(shell.run("ls in"), "ok.\n");
    for line in ["ls -a in", "ls in/.b"] {
        assert_eq!(shell.run(line), "         5 .b\nok.\n");
    }
    for line in ["rm in", r#"s" in" delete-file throw"#] {
        assert_says(&shell.run(line), "not empty: ls -a shows its hidden files");
    }
    assert!(!shell.run("cp a in  rm in").contains("hidden"));
}
