//! Files as people save them, and disks that fail.

use crate::rig::Rig;

#[test]
fn source_reads_the_same_however_it_was_saved() {
    let clean = "#!/usr/bin/env forth3\n: show ( n --\n) . ; \\ note\n1 show source nip show\nchar x parse ab\nnip show\n";
    for saved in [
        clean.into(),
        clean.replace('\n', "\r\n"),
        clean.replace(" show", "\tSHOW"),
        format!("\u{feff}{clean}"),
        clean.trim_end().into(),
    ] {
        let mut rig = Rig::new();
        rig.save("a file.fs", &saved);
        assert_eq!(rig.run("include \"a file.fs\""), "1 22 2 ", "{saved:?}");
    }
    let mut rig = Rig::new();
    rig.save("long.fs", format!("0 {} .", "1+ ".repeat(50_000)));
    assert_eq!(rig.run("include long.fs"), "50000 ");
    rig.save("wide.fs", b"\xff\xfe1\0");
    assert!(rig.fail("include wide.fs").to_string().contains("UTF-16"));
}

#[test]
fn read_line_gives_the_same_lines_at_any_buffer_size() {
    let lines = ["one", "", "a\rb", &"x".repeat(300), "last"];
    for (start, ending, end) in [
        ("", "\n", "\n"),
        ("", "\r\n", "\r\n"),
        ("\u{feff}", "\r\n", ""),
    ] {
        let mut rig = Rig::new();
        rig.save("f", format!("{start}{}{end}", lines.join(ending)));
        rig.run(
            ": show {: size | file open :} s\" f\" r/o open-file throw to file
               begin pad size file read-line throw while
                 pad over type  size = dup to open 0= if '|' emit then
               repeat drop  open if '|' emit then ;",
        );
        for size in [3, 4, 5, 127, 128, 299, 300, 301, 302, 1000] {
            assert_eq!(
                rig.run(&format!("{size} show")),
                lines.join("|") + "|",
                "{size} {ending:?}"
            );
        }
    }
}

#[test]
fn included_tries_beside_the_including_file_first() {
    let mut rig = Rig::new();
    rig.save("lib/main.fs", "include both.fs  include top.fs");
    rig.save("lib/both.fs", "1 .");
    rig.save("both.fs", "2 .");
    rig.save("top.fs", "3 .");
    assert_eq!(rig.run("include lib/main.fs  include both.fs"), "1 3 2 ");
}

#[test]
fn require_loads_again_only_what_failed_or_was_forgotten() {
    let mut rig = Rig::new();
    rig.save("a.fs", "require a.fs  1 . oops");
    rig.fail("require a.fs");
    rig.save("a.fs", "require a.fs  1 .");
    assert_eq!(rig.run("marker m  require a.fs  require a.fs"), "1 ");
    assert_eq!(rig.run("marker n  n  require a.fs"), "");
    assert_eq!(rig.run("m  require a.fs"), "1 ");
}

#[test]
fn a_block_that_cannot_be_written_is_kept() {
    let mut rig = Rig::new();
    rig.disk.is_full = true;
    let report = rig.fail("'x' 2 block c! update flush");
    assert_eq!(
        (report.code().0, &*report.error().to_string()),
        (-34, "cannot write the block: the disk is full")
    );
    rig.disk.is_full = false;
    rig.run("flush");
    let file = &rig.disk.files["blocks.fb"];
    assert_eq!(
        (file.len(), file[2048], rig.disk.open.len()),
        (3072, b'x', 0)
    );
}

#[test]
fn require_tells_many_files_apart_across_markers() {
    let mut rig = Rig::new();
    for number in 0..300 {
        rig.save(&number.to_string(), "1+");
    }
    rig.run(": some ( end start -- loaded ) 0 -rot do i 0 <# #s #> required loop . ;");
    assert_eq!(rig.run("100 0 some  marker m  200 0 some"), "100 100 ");
    assert_eq!(
        rig.run("m  300 150 some  300 0 some  300 0 some"),
        "150 50 0 "
    );
}
