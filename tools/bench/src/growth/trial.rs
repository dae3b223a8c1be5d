//! The trials, which declare themselves in the Forth files of `growth/`.

use std::{fs, path::PathBuf};

use anyhow::{Context, Result, ensure};

use crate::{own_file, program::read};

#[derive(Clone, Copy)]
pub(super) enum Disk {
    Fat,
    Folder,
}

pub(super) struct Trial {
    pub(super) name: String,
    pub(super) file: PathBuf,
    /// It takes a count.
    pub(super) word: String,
    /// The smaller of the two counts.
    pub(super) size: u32,
    pub(super) disk: Disk,
}

/// The trials with any of `filters` in their names, or all if there are none.
pub(super) fn select(filters: &[String]) -> Result<Vec<Trial>> {
    let entries = fs::read_dir(own_file("growth"))?.map(|entry| Ok(entry?.path()));
    let mut files = entries.collect::<Result<Vec<_>>>()?;
    files.sort();
    let mut trials = Vec::new();
    for file in files {
        trials.extend(declared_in(file)?);
    }
    for filter in filters {
        let matches = |trial: &Trial| trial.name.contains(filter);
        ensure!(trials.iter().any(matches), "no trial matches {filter:?}");
    }
    trials.retain(|trial| filters.is_empty() || filters.iter().any(|it| trial.name.contains(it)));
    Ok(trials)
}

fn declared_in(file: PathBuf) -> Result<Vec<Trial>> {
    let source = read(&file)?;
    let tokens: Vec<_> = source.split_whitespace().collect();
    let stem = file.file_stem().unwrap_or_default().to_string_lossy();
    let groups: &[_] = match &*stem {
        "files" => &[("fat", Disk::Fat), ("folder", Disk::Folder)],
        group => &[(group, Disk::Folder)],
    };
    let mut trials = Vec::new();
    for &(group, disk) in groups {
        for [size, _, word] in tokens.array_windows().filter(|it| it[1] == "trial:") {
            trials.push(Trial {
                name: format!("{group}/{word}"),
                file: file.clone(),
                word: (*word).into(),
                size: size.parse().with_context(|| format!("{word}'s size"))?,
                disk,
            });
        }
    }
    ensure!(!trials.is_empty(), "{} has no trial", file.display());
    Ok(trials)
}
