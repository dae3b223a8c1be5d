//! A crate's layers are the `mod` lines of its `lib.rs`, and each uses only those before it.
//!
//! This reads tokens, so it sees inside macros and every `cfg`. Unit tests may use anything.

use std::{collections::HashMap, fs, path::Path};

use proc_macro2::{TokenStream, TokenTree};

/// Source as its tokens' texts, with the brackets among them.
fn tokens(source: TokenStream) -> Vec<String> {
    let mut all = Vec::new();
    for token in source {
        let TokenTree::Group(group) = token else {
            all.push(token.to_string());
            continue;
        };
        let mut inner = tokens(group.stream());
        if matches!(&all[..], [.., keyword, _] if keyword == "mod") {
            // In a module that has no file, the first `super` only leads back to this one.
            for at in 1..inner.len() {
                if inner[at] == "super" && inner[at - 1] != ":" {
                    inner[at] = "self".into();
                }
            }
        }
        all.extend([vec!["{".into()], inner, vec!["}".into()]].concat());
    }
    all
}

/// One file, less any `mod tests { .. }` at its end.
struct File {
    path: String,
    tokens: Vec<String>,
}

impl File {
    fn new(path: &str, source: &str) -> Self {
        let source = source.split("\nmod tests {").next().unwrap();
        let source = source.trim_end_matches("#[cfg(test)]");
        let (path, tokens) = (path.into(), tokens(source.parse().unwrap()));
        Self { path, tokens }
    }

    fn module(&self) -> Vec<&str> {
        let names = self.path.trim_end_matches(".rs").split('/');
        names
            .filter(|name| !["mod", "lib"].contains(name))
            .collect()
    }

    /// What follows each place where the tokens are `start`.
    fn after<'a>(&'a self, start: &[&str]) -> Vec<&'a [String]> {
        let places = self.tokens.windows(start.len()).enumerate();
        let found = places.filter(|(_, tokens)| *tokens == start);
        Vec::from_iter(found.map(|(at, _)| &self.tokens[at + start.len()..]))
    }

    fn has(&self, tokens: &[&str]) -> bool {
        !self.after(tokens).is_empty()
    }

    /// The names that it takes from the crate's root.
    fn imports(&self) -> Vec<&str> {
        let way_up = ["super", ":", ":"].repeat(self.module().len());
        let paths = [self.after(&["crate", ":", ":"]), self.after(&way_up)].concat();
        paths.into_iter().flat_map(heads).collect()
    }

    /// The methods that it adds to a type which `is_foreign`.
    fn extensions(&self, is_foreign: impl Fn(&str) -> bool) -> Vec<&str> {
        let mut methods = Vec::new();
        for rest in self.after(&["impl"]) {
            let (header, body) = rest.split_at(rest.iter().position(|t| t == "{").unwrap_or(0));
            let is_inherent = !header.iter().any(|token| token == "for");
            if is_inherent && header.iter().take(5).any(|name| is_foreign(name)) {
                let pairs = within(body).into_iter().filter(|rest| rest[0] == "fn");
                methods.extend(pairs.map(|rest| &*rest[1]));
            }
        }
        methods
    }
}

/// Each place directly inside the brackets that `tokens` start with, and all that follows it.
fn within(tokens: &[String]) -> Vec<&[String]> {
    let (mut depth, mut places) = (0, Vec::new());
    for (at, token) in tokens.iter().enumerate() {
        depth += i32::from(token == "{") - i32::from(token == "}");
        match depth {
            0 => break,
            1 => places.push(&tokens[at..]),
            _ => {}
        }
    }
    places
}

/// The first name of a path, or of each path in a `{ .. }`.
fn heads(path: &[String]) -> Vec<&str> {
    if path[0] != "{" {
        return vec![&path[0]];
    }
    let starts = within(path)
        .into_iter()
        .filter(|rest| ["{", ","].contains(&&*rest[0]));
    starts
        .map(|rest| &*rest[1])
        .filter(|&name| name != "}")
        .collect()
}

fn layers(root: &File) -> Vec<&str> {
    let declared = root
        .after(&["mod"])
        .into_iter()
        .filter(|rest| rest[1] == ";");
    declared.map(|rest| &*rest[0]).collect()
}

/// Each use of a later layer, by path or by calling a method that it adds to an earlier one's type.
fn faults(root: &File, files: &[File]) -> Vec<String> {
    let layers = layers(root);
    let named = |name: &str| layers.iter().position(|&layer| layer == name);
    let rank = |file: &File| named(file.module()[0]).expect(&file.path);
    let mut homes = HashMap::new();
    for file in files {
        for start in [&["macro_rules", "!"][..], &["struct"], &["fn"]] {
            for rest in file.after(start) {
                let home = homes.entry((start[0], &*rest[0])).or_insert(usize::MAX);
                *home = rank(file).min(*home);
            }
        }
    }
    let home_of = |kind, name: &str| homes.get(&(kind, name)).copied();
    let re_exported = |name: &str| {
        let has_name = |rest: &&[String]| rest.iter().take_while(|t| *t != ";").any(|t| t == name);
        let path = root.after(&["use"]).into_iter().find(has_name)?;
        Some(path.iter().take(4).find_map(|t| named(t)).unwrap_or(0))
    };
    let mut faults = Vec::new();
    for file in files {
        for name in file.imports() {
            let as_macro =
                home_of("macro_rules", name).filter(|_| !file.has(&["crate", ":", ":", name, ":"]));
            let home = as_macro.or(named(name)).or_else(|| re_exported(name));
            if home.is_none_or(|home| home > rank(file)) {
                faults.push(format!("{} uses {name}", file.path));
            }
        }
        let is_own = |name: &str| {
            let mut layer = files.iter().filter(|other| rank(other) == rank(file));
            layer.any(|other| other.has(&["struct", name]) || other.has(&["enum", name]))
        };
        let is_earlier = |name: &str| home_of("struct", name).is_some() && !is_own(name);
        for method in file.extensions(is_earlier) {
            let home = home_of("fn", method).unwrap();
            let callers = files
                .iter()
                .filter(|caller| rank(caller) < home && caller.has(&[".", method, "{"]));
            faults.extend(callers.map(|caller| format!("{} calls {method}", caller.path)));
        }
    }
    faults
}

fn read(source: &Path, path: &Path) -> Vec<File> {
    if let Ok(folder) = fs::read_dir(path) {
        return Vec::from_iter(folder.flat_map(|entry| read(source, &entry.unwrap().path())));
    }
    let name = path.strip_prefix(source).unwrap().to_str().unwrap();
    let is_code = name.ends_with(".rs") && !name.ends_with("tests.rs");
    Vec::from_iter(is_code.then(|| File::new(name, &fs::read_to_string(path).unwrap())))
}

#[test]
fn no_layer_uses_a_later_one_and_the_manual_draws_them() {
    let top = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let manual = fs::read_to_string(top.join("docs/architecture.md")).unwrap();
    for source in ["forth3/src", "forth3/native/src", "kernel/src"] {
        let mut files = read(&top.join(source), &top.join(source));
        let root = files.remove(files.iter().position(|f| f.path == "lib.rs").unwrap());
        assert_eq!(faults(&root, &files), [""; 0], "in {source}");
        let rows = manual.lines().skip_while(|&line| line != source).skip(1);
        let drawn = rows.map_while(|row| row.strip_prefix("  ")?.split(' ').next());
        assert_eq!(Vec::from_iter(drawn), layers(&root));
    }
}

#[test]
fn each_way_of_reaching_up_is_seen() {
    let root = File::new(
        "lib.rs",
        "mod low; pub mod high; pub use high::{A, B}; pub use low::L;",
    );
    let high = "macro_rules! m {} impl L { fn added(&self) {} }";
    let found = |low: &str| {
        let files = [
            ("low/mod.rs", "struct L;"),
            ("low/x.rs", low),
            ("high.rs", high),
        ];
        faults(&root, &files.map(|(path, source)| File::new(path, source)))
    };
    assert_eq!(
        found("use crate::{L, low::{A, high}}; use super::high;"),
        [""; 0]
    );
    for low in [
        "use crate::high::A;",
        "use crate::{low::{x, y}, B};",
        "use super::super::high;",
        "use crate::*;",
        "fn f() { vec![crate::A] }",
        "crate::m!();",
        "fn f(l: L) { l.added() }",
    ] {
        assert_eq!(found(low).len(), 1, "{low}");
    }
}
