//! Names that can only be folders, and the folder that a task is in.

use hadris_fat::FatKind;
use holdall_kernel::fs::Error;

use crate::rig::{Rig, assert_says, path, small_card};

fn rig() -> Rig {
    let rig = Rig::new(&small_card(FatKind::Fat16));
    rig.save("a.fs", b"1 .").unwrap();
    rig.save("b.fs", b"2 .").unwrap();
    rig.make_folder("games").unwrap();
    rig.make_folder("games/old").unwrap();
    rig
}

#[test]
fn a_name_that_means_a_folder_never_makes_or_reaches_a_file() {
    let rig = rig();
    let shell = rig.machine.shell();
    rig.slot.writes.take();
    for ending in ["/", "//", "/.", "/./", "/x/.."] {
        let refusal = match ending.contains('.') {
            true => ["cannot be removed or moved"; 2],
            false => ["no such file", "not a folder"],
        };
        for (line, if_missing, if_file) in [
            ("mv a.fs NAME", "no such folder", "not a folder"),
            ("cp a.fs NAME", "no such folder", "not a folder"),
            ("mv NAME games", refusal[0], refusal[1]),
            ("cp NAME games", "no such file", "not a folder"),
            ("rm NAME", refusal[0], refusal[1]),
            ("cat NAME", "no such file", "not a folder"),
            ("ls NAME", "no such file", "not a folder"),
            ("chmod -w NAME", "no such file", "not a folder"),
            ("include NAME", "no such file", "not a folder"),
            (
                r#"s" NAME" w/o create-file throw"#,
                "a folder's name",
                "not a folder",
            ),
            (
                r#"s" NAME" r/w open-file throw"#,
                "no such file",
                "not a folder",
            ),
            (
                r#"s" NAME" file-status throw"#,
                "no such file",
                "not a folder",
            ),
            (r#"s" NAME" delete-file throw"#, refusal[0], refusal[1]),
            (
                r#"s" a.fs" s" NAME" rename-file throw"#,
                "no such folder",
                "not a folder",
            ),
        ] {
            for (name, message) in [("backup", if_missing), ("b.fs", if_file)] {
                let line = line.replace("NAME", &format!("{name}{ending}"));
                let printed = shell.run(&line);
                assert!(
                    printed.contains(message) && !printed.contains("ok."),
                    "{line}: {printed}"
                );
            }
        }
    }
    assert_eq!(rig.save("backup/", b""), Err(Error::NamesFolder));
    assert_eq!(rig.save("games/", b""), Err(Error::IsFolder));
    assert_says(&shell.run("mv a.fs a.fs/"), "not a folder");
    assert_says(&shell.run("mv games new/."), "no such folder");
    assert!(rig.slot.writes.borrow().is_empty());
}

#[test]
fn a_folder_may_always_be_written_with_a_slash() {
    let rig = rig();
    let line = "mkdir new/  cp a.fs new/  mv b.fs new/.  mv new/ newer/  rm games/old/  cd newer/";
    assert_eq!(rig.machine.shell().run(line), "ok.\n");
    assert_eq!(rig.names("newer/").unwrap(), ["a.fs", "b.fs"]);
    assert_eq!(rig.names("games/.").unwrap(), [""; 0]);
    assert_eq!(path("games/"), path("games"));
}

#[test]
fn a_file_that_is_sent_to_itself_is_kept() {
    let rig = rig();
    let line = "cp a.fs a.fs  cp a.fs .  cp a.fs A.FS  mv a.fs .  mv a.fs a.fs  mv a.fs ./A.fs";
    assert_eq!(rig.machine.shell().run(line), "ok.\n");
    assert_eq!(rig.names("/").unwrap(), ["A.fs", "b.fs", "games"]);
    assert_eq!(rig.load("a.fs").unwrap(), b"1 .");
}

#[test]
fn the_working_folder_is_not_removed_by_any_name() {
    let rig = rig();
    let shell = rig.machine.shell();
    shell.run("cd games/old");
    rig.slot.writes.take();
    let dots = ". and .. cannot be removed or moved";
    for (line, message) in [
        ("rm .", dots),
        ("rm ./", dots),
        ("rm ..", dots),
        ("rm ../old/.", dots),
        ("mv . /x", dots),
        ("mv .. /x", dots),
        (r#"s" ." delete-file throw"#, dots),
        (r#"s" ." s" /x" rename-file throw"#, dots),
        ("rm ../old", "cd out of it"),
        ("rm /GAMES/OLD/", "cd out of it"),
        (r#"s" /games/old" delete-file throw"#, "cd out of it"),
        (r#"rm """#, "not allowed"),
        (r#"mv /a.fs """#, "not allowed"),
        (r#"s" " delete-file throw"#, "not allowed"),
    ] {
        assert_says(&shell.run(line), message);
    }
    assert!(rig.slot.writes.borrow().is_empty());
    assert_eq!(shell.run("cd ..  rm old"), "ok.\n");
}

#[test]
fn a_task_goes_along_with_a_folder_that_it_moves() {
    let rig = rig();
    let shell = rig.machine.shell();
    shell.run("mkdir game  cd games/old");
    assert_eq!(shell.run("mv /game /other  pwd"), "/games/old\nok.\n");
    assert_eq!(
        shell.run("mv /GAMES /other  pwd"),
        "/other/GAMES/old\nok.\n"
    );
    let line = r#"s" ../old" s" /new/" rename-file throw  pwd"#;
    assert_eq!(shell.run(line), "/new\nok.\n");
}

#[test]
fn the_working_folder_is_known_by_its_short_name() {
    let rig = rig();
    let shell = rig.machine.shell();
    shell.run(r#"mkdir "long folder"  cd "long folder""#);
    assert_says(&shell.run("rm /LONGFO~1"), "cd out of it");
    shell.run("cd /LONGFO~1");
    assert_says(&shell.run(r#"rm "/long folder""#), "cd out of it");
    let line = r#"mkdir in  cd in  mv "/long folder" /games  pwd"#;
    assert_eq!(shell.run(line), "/games/long folder/in\nok.\n");
    assert_eq!(shell.run("rm /games/old  rm /a.fs"), "ok.\n");
}
