//! What the manual names exists, and its tables agree with the code.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use forth3::{Config, ThrowCode};
use pulldown_cmark::{Event, Parser, Tag};

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn read(file: impl AsRef<Path>) -> String {
    fs::read_to_string(root().join(file)).unwrap()
}

/// The files at or below a path that have this extension.
fn files(path: impl AsRef<Path>, extension: &str) -> Vec<PathBuf> {
    let path = root().join(path);
    match fs::read_dir(&path) {
        Ok(folder) => (folder.flat_map(|entry| files(entry.unwrap().path(), extension))).collect(),
        Err(_) => Vec::from_iter((path.extension() == Some(extension.as_ref())).then_some(path)),
    }
}

fn text_of(path: &str, extension: &str) -> String {
    files(path, extension).iter().map(read).collect()
}

/// As GitHub makes them from the headings.
fn anchors(page: &str) -> Vec<String> {
    let headings = page.lines().filter_map(|line| line.strip_prefix('#'));
    let anchor = |heading: &str| {
        let mut anchor = heading.trim_start_matches(['#', ' ']).replace(' ', "-");
        anchor.retain(|c| c.is_alphanumeric() || "-_".contains(c));
        anchor.to_lowercase()
    };
    headings.map(anchor).collect()
}

fn link_works(page: &Path, link: &str) -> bool {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let target = match file {
        "" => page.to_owned(),
        _ => page.with_file_name(file),
    };
    link.contains("://")
        || target.exists() && (anchor.is_empty() || anchors(&read(target)).contains(&anchor.into()))
}

/// False for a recipe that is not there, or a path into one of our top folders that leads nowhere.
fn name_exists(code: &str, recipes: &str) -> bool {
    if let Some(command) = code.strip_prefix("just ") {
        let name = command.split(' ').next();
        let mut heads = recipes.lines().map(|line| line.split([' ', ':']).next());
        return command.starts_with('-') || heads.any(|head| head == name);
    }
    code.split(' ').all(|path| {
        let top = path.split_once('/').map(|(top, _)| top);
        let is_ours =
            top.is_some_and(|top| !["", "target"].contains(&top) && root().join(top).is_dir());
        !is_ours || root().join(path).exists()
    })
}

#[test]
fn every_link_path_and_recipe_exists() {
    let recipes = text_of("just", "just");
    let mut missing = Vec::new();
    for page in [files("README.md", "md"), files("docs", "md")].concat() {
        for event in Parser::new(&read(&page)) {
            let name = match event {
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. })
                    if !link_works(&page, &dest_url) =>
                {
                    dest_url
                }
                Event::Code(code) if !name_exists(&code, &recipes) => code,
                _ => continue,
            };
            missing.push(format!("{}: {name}", page.file_name().unwrap().display()));
        }
    }
    assert!(missing.is_empty(), "{missing:#?}");
}

/// The manifest of each member of the workspace.
fn manifests() -> Vec<PathBuf> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["metadata", "--no-deps", "--offline", "--format-version=1"]);
    let output = cargo.current_dir(root()).output().unwrap();
    assert!(output.status.success(), "{}", output.stderr.escape_ascii());
    let json = String::from_utf8(output.stdout).unwrap();
    let paths = json.split("\"manifest_path\":\"").skip(1);
    Vec::from_iter(paths.map(|rest| rest.split_once('"').unwrap().0.into()))
}

#[test]
fn every_published_crate_has_a_readme_a_description_keywords_and_categories() {
    let (mut published, mut missing) = (0, Vec::new());
    for manifest in manifests() {
        let text = read(&manifest);
        let (_, package) = text.split_once("[package]").unwrap();
        let package = package.split("\n[").next().unwrap();
        let value = |key: &str| Some(package.split_once(&format!("\n{key} = "))?.1);
        if value("publish").is_some_and(|rest| rest.starts_with("false")) {
            continue;
        }
        published += 1;
        let readme = fs::read_to_string(manifest.with_file_name("README.md"));
        if readme.unwrap_or_default().trim().is_empty() {
            missing.push(format!("{}: README.md", manifest.display()));
        }
        for key in ["description", "keywords", "categories"] {
            if value(key).is_none_or(|rest| rest.starts_with("\"\"") || rest.starts_with("[]")) {
                missing.push(format!("{}: {key}", manifest.display()));
            }
        }
    }
    assert!(published > 0);
    assert!(missing.is_empty(), "{missing:#?}");
}

/// The cells of each row of the table that starts with `header`.
fn table(page: &str, header: &str) -> Vec<Vec<String>> {
    let page = read(page);
    let (_, rest) = page.split_once(header).expect(header);
    let rows = rest
        .lines()
        .skip(2)
        .map_while(|line| line.strip_prefix("| "));
    rows.map(|row| row.split(" | ").map(String::from).collect())
        .collect()
}

#[test]
fn the_throw_codes_are_those_of_the_vm_the_kernel_and_the_platforms() {
    let rows = table("docs/language.md", "| Code | When |");
    let listed = rows.iter().flat_map(|row| row[0].split(", "));
    let listed: BTreeSet<i32> = listed.map(|code| code.parse().unwrap()).collect();
    let source = text_of("kernel/src", "rs") + &text_of("platforms", "rs");
    let spelt = source
        .split("ThrowCode(")
        .filter_map(|rest| rest.split_once(')')?.0.parse().ok());
    let described = (-4095..0).filter(|&code| ThrowCode(code).description().is_some());
    assert_eq!(listed, described.chain(spelt).collect());
}

#[test]
fn the_task_states_and_disk_messages_are_the_kernels() {
    let source = text_of("kernel/src", "rs");
    let states = table("docs/tasks.md", "| State |");
    for row in [states, table("docs/files.md", "| Message |")].concat() {
        for text in row[0].split(", ").map(|text| text.trim_matches('`')) {
            let starts_a_string = |end| source.contains(&format!("\"{text}{end}"));
            assert!(starts_a_string('"') || starts_a_string(':'), "{text}");
        }
    }
}

#[test]
fn the_limits_of_both_configs_are_as_listed() {
    let figure = |cell: &str| {
        let (digits, unit) = cell.split_once(' ').unwrap_or((cell, ""));
        let power = ["", "KiB", "MiB"]
            .iter()
            .position(|&name| name == unit)
            .unwrap();
        Some(digits.replace(',', "").parse::<u64>().ok()? << (10 * power))
    };
    let rows = table("docs/limits.md", "| `Config` field |");
    for (column, config) in [(2, Config::default()), (3, Config::strict())] {
        let listed = rows
            .iter()
            .map(|row| (row[0].trim_matches('`'), figure(&row[column])));
        let actual = [
            ("memory", Some(config.memory as u64)),
            ("data_stack", Some(config.data_stack.into())),
            ("return_stack", Some(config.return_stack.into())),
            ("float_stack", Some(config.float_stack.into())),
            ("handles", Some(config.handles.into())),
            ("callbacks", Some(config.callbacks.into())),
            ("fuel", config.fuel.map(|fuel| fuel.0)),
            ("output", config.output.map(|bytes| bytes as u64)),
        ];
        assert_eq!(Vec::from_iter(listed), actual);
    }
}

#[test]
fn the_beepys_words_are_as_declared() {
    let source = read("platforms/board/src/words/mod.rs") + &read("platforms/riscv/src/words.rs");
    assert_declared(&table("docs/beepy.md", "| Word | Stack |"), &source);
}

#[test]
fn the_stand_ins_words_are_as_declared() {
    let source = read("platforms/board/src/stand_in/words.rs");
    assert_declared(&table("docs/simulator.md", "| Word | Stack |"), &source);
}

fn assert_declared(rows: &[Vec<String>], source: &str) {
    let names = rows.iter().flat_map(|row| row[0].split(", "));
    assert_eq!(names.count(), source.matches("\" \"( ").count());
    for row in rows {
        for (name, effect) in row[0].split(", ").zip(row[1].split(", ").cycle()) {
            let declaration = format!("\"{}\" \"{effect}\"", name.trim_matches('`'));
            assert!(source.contains(&declaration), "{declaration}");
        }
    }
}

#[test]
fn the_beepys_key_chart_is_its_drivers() {
    let page = read("docs/beepy.md");
    let layout = read("platforms/beepy/drivers/src/keyboard/layout.rs");
    for (layer, constant) in [("Alt", "ALT"), ("Sym", "SYM")] {
        let declaration = format!("{constant}: &[u8; 26] = br##\"");
        let symbols = layout.split_once(&declaration).unwrap().1.as_bytes();
        let cell = |letter: u8| match symbols[usize::from(letter - b'A')] {
            b' ' => " |".to_owned(),
            b'`' => " `` ` `` |".to_owned(),
            b'|' => " `\\|` |".to_owned(),
            symbol => format!(" `{}` |", char::from(symbol)),
        };
        for keys in ["QWERTYUIOP", "ASDFGHJKL", "ZXCVBNM"] {
            let cells: String = keys.bytes().map(cell).collect();
            let is_blank = !cells.contains('`');
            assert!(
                is_blank || page.contains(&format!("| {layer} |{cells}")),
                "{cells}"
            );
        }
    }
}
