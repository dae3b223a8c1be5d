//! What may come next on a shell's line, for the Tab key.

use alloc::{format, string::String, vec::Vec};

use crate::{
    fs::{self, FileSystem},
    rt::make_sure_of,
    task::Vm,
};

/// The words that parse one file name.
const TAKE_A_FILE: [&str; 10] = [
    "cat", "cd", "cp", "edit", "include", "ls", "mkdir", "mv", "require", "rm",
];
/// And those that parse a second.
const TAKE_TWO_FILES: [&str; 2] = ["cp", "mv"];

/// A service, by which a higher layer says what some of its words parse.
pub(crate) struct Choices {
    pub(crate) after: &'static [&'static str],
    pub(crate) names: fn() -> Vec<String>,
}

/// Names that may stand in place of the last word of `line`. They need not all begin like it.
pub(crate) async fn suggest(vm: &Vm, line: &str) -> Vec<String> {
    let mut words = line.rsplit(' ');
    let start = words.next().unwrap_or_default();
    let mut earlier = words.filter(|word| !word.is_empty());
    let (previous, before_that) = (earlier.next(), earlier.next());
    if is_among(previous, &TAKE_A_FILE) || is_among(before_that, &TAKE_TWO_FILES) {
        files(vm, start).await.unwrap_or_default()
    } else if let Some(choices) = vm.host().kernel().service::<Choices>()
        && is_among(previous, choices.after)
    {
        (choices.names)()
    } else if start.is_empty() {
        Vec::new()
    } else {
        let names = vm.names().filter(|name| super::line::begins(name, start));
        names.map(String::from).collect()
    }
}

fn is_among(word: Option<&str>, names: &[&str]) -> bool {
    word.is_some_and(|word| names.iter().any(|name| name.eq_ignore_ascii_case(word)))
}

/// All that is in the folder that `start` has reached. A folder's name ends in a slash.
async fn files(vm: &Vm, start: &str) -> Option<Vec<String>> {
    let route = &start[..start.rfind('/').map_or(0, |slash| slash + 1)];
    let folder = fs::resolve(vm.host(), format!("{route}.")).ok()?;
    let files = FileSystem::of(vm.host().kernel()).ok()?;
    let mut entries = files.list(&folder).await.ok()?;
    entries.retain(|entry| !entry.name.contains(|c: char| c == ' ' || c.is_control()));
    let sizes = entries
        .iter()
        .map(|entry| size_of::<String>() + 2 * (route.len() + entry.name.len()));
    make_sure_of(sizes.sum()).ok()?;
    let name = |entry: fs::Entry| {
        let slash = if entry.metadata == fs::Metadata::Folder {
            "/"
        } else {
            ""
        };
        format!("{route}{}{slash}", entry.name)
    };
    Some(entries.into_iter().map(name).collect())
}
