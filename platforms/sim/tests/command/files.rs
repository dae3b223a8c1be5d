//! `--dir` and `--disk`, through the `holdall` command.

use std::{fs, path::Path};

use crate::Folder;

/// A folder for the machine, inside one that holds a file which it must not reach.
fn host() -> Folder {
    let host = Folder::with(&[("private.fs", ".( private)")]);
    fs::create_dir_all(host.path("top/inner")).unwrap();
    fs::write(host.path("top/hello.fs"), ".( hello)").unwrap();
    host
}

impl Folder {
    /// What the code prints, or its errors if it fails.
    fn evaluate(&self, [flag, disk]: [&str; 2], code: &str) -> Result<String, String> {
        let run = self.headless(&[flag, disk, "-e", code]);
        match run.status {
            0 => Ok(run.stdout),
            1 => Err(run.stderr),
            _ => panic!("{run:?}"),
        }
    }

    fn in_top(&self, code: &str) -> Result<String, String> {
        self.evaluate(["--dir", "top"], code)
    }

    fn on_image(&self, code: &str) -> Result<String, String> {
        self.evaluate(["--disk", "card.img"], code)
    }

    /// Tries every way of using a file and a folder, and checks that each is refused.
    fn assert_unreachable(&self, file: &str, folder: &str) {
        let attempts = [
            format!("cat {file}"),
            format!("include {file}"),
            format!("cp {file} copy"),
            format!("cp hello.fs {file}"),
            format!(r#"s" {file}" w/o create-file throw"#),
            format!(r#"s" {file}" r/w open-file throw"#),
            format!(r#"s" {file}" file-status throw"#),
            format!("ls {folder}"),
            format!("cd {folder}"),
            format!("mkdir {folder}/new"),
            format!("cp hello.fs {folder}/new"),
            format!("mv hello.fs {folder}/new"),
            format!("mv {folder}/private.fs taken"),
            format!("rm {folder}/private.fs"),
        ];
        for attempt in attempts {
            self.in_top(&attempt).expect_err(&attempt);
        }
        assert_eq!(names(self.0.path()), ["private.fs", "top"]);
        assert_eq!(fs::read(self.path("private.fs")).unwrap(), b".( private)");
    }
}

fn names(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    let mut names: Vec<_> = entries
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

#[test]
fn commands_change_the_hosts_folder() {
    let host = host();
    let code = "mkdir new  cp hello.fs new  mv new/hello.fs inner/hi.fs  rm new  rm hello.fs
        cd inner  include hi.fs  ls";
    assert_eq!(host.in_top(code).unwrap(), "hello\n         9 hi.fs\n");
    assert_eq!(names(&host.path("top")), ["inner"]);
}

#[test]
fn dot_dot_and_absolute_paths_stay_inside() {
    let host = host();
    host.assert_unreachable("../private.fs", "..");
    host.assert_unreachable("/inner/../../private.fs", "inner/../..");
    let outside = host.0.path().display().to_string();
    host.assert_unreachable(&format!("{outside}/private.fs"), &outside);
}

#[cfg(unix)]
mod links {
    use std::os::unix::{fs::symlink, net::UnixListener};

    use super::*;

    #[test]
    fn those_that_lead_outside_are_refused() {
        let host = host();
        let link =
            |target: &Path, name: &str| symlink(target, host.path("top").join(name)).unwrap();
        link("../private.fs".as_ref(), "relative");
        link("..".as_ref(), "up");
        host.assert_unreachable("relative", "up");
        link(&host.path("private.fs"), "absolute");
        link(host.0.path(), "there");
        host.assert_unreachable("absolute", "there");
        link("../relative".as_ref(), "inner/chain");
        link("../up".as_ref(), "inner/chain-up");
        host.assert_unreachable("inner/chain", "inner/chain-up");
        link("../missing".as_ref(), "dangling");
        link("loop".as_ref(), "loop");
        host.assert_unreachable("dangling", "loop");
        assert_eq!(host.in_top("ls").unwrap().matches("  0 ").count(), 6);
        host.in_top("rm relative  rm up").unwrap();
        assert_eq!(names(host.0.path()), ["private.fs", "top"]);
    }

    #[test]
    fn one_that_is_moved_to_point_outside_is_refused() {
        let host = host();
        symlink("../private.fs", host.path("top/inner/link")).unwrap();
        symlink("..", host.path("top/inner/up")).unwrap();
        host.in_top("mv inner/link /  mv inner/up /").unwrap();
        host.assert_unreachable("link", "up");
    }

    #[test]
    fn one_that_stays_inside_is_followed_and_kept() {
        let host = host();
        symlink("../hello.fs", host.path("top/inner/link")).unwrap();
        fs::write(host.path("top/new.fs"), ".( new)").unwrap();
        let code = "include inner/link  cp new.fs inner/link  include hello.fs";
        assert_eq!(host.in_top(code).unwrap(), "hellonew");
        assert!(host.path("top/inner/link").is_symlink());
    }

    #[test]
    fn a_special_file_is_not_opened() {
        let host = host();
        let _socket = UnixListener::bind(host.path("top/socket")).unwrap();
        let error = host.in_top("cat socket").unwrap_err();
        assert!(error.contains("not an ordinary file"), "{error}");
    }
}

#[test]
fn boot_fs_runs_from_a_named_folder_but_not_from_the_default_one() {
    let folder = Folder::with(&[("boot.fs", ".( boot ) : two 2 ; oops")]);
    let named = folder.evaluate(["--dir", "."], "two .");
    assert_eq!(named.unwrap().replace('\n', ""), "boot 2 ");
    let listing = folder.headless(&["-e", "ls"]).success();
    assert_eq!(listing.trim(), "24 boot.fs");
}

#[test]
fn a_new_image_is_formatted_and_keeps_a_file_that_was_left_open() {
    let host = host();
    let code = r#"s" boot.fs" w/o create-file throw  s" 6 7 * ." rot write-line throw"#;
    host.on_image(code).unwrap();
    let printed = host.on_image("ls").unwrap();
    assert_eq!(printed, "42 \n         8 boot.fs\n");
}

#[test]
fn an_existing_image_is_never_formatted() {
    let host = host();
    for contents in [vec![], vec![0; 1 << 20], b"a letter".repeat(1000)] {
        fs::write(host.path("card.img"), &contents).unwrap();
        let error = host.on_image("mkdir a").unwrap_err();
        assert!(error.contains("not FAT16 or FAT32"), "{error}");
        assert_eq!(fs::read(host.path("card.img")).unwrap(), contents);
    }
}

#[test]
fn tasks_that_share_a_file_lose_and_tear_nothing() {
    let host = host();
    let words = "../../kernel/tests/files/sharing.fs";
    let words = Path::new(env!("CARGO_MANIFEST_DIR")).join(words);
    fs::copy(words, host.path("top/sharing.fs")).unwrap();
    let printed = host.in_top("include sharing.fs  everything  .( done)");
    assert_eq!(printed.as_deref(), Ok("done"));
}
