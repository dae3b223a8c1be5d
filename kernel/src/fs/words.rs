//! `ls`, `cp` and their kin, which take their names from the line.

use alloc::{format, string::String, vec, vec::Vec};

use forth3::{Error, ThrowCode};

use super::{
    Access, Entry, FileSystem, MAX_TRANSFER, Metadata, Path,
    listing::ENTRIES_PER_TURN,
    path::{Ending, MAX_PATH},
    task::{OPEN_FILE_COST, about, file_system},
    working_folder::{remove, rename, resolve, set_working_folder, working_folder},
};
use crate::task::words::print_line;
use crate::{
    io::Mode,
    rt::{make_sure_of, yield_now},
    task::{Charge, Kind, State, Task, Vm},
};

crate::words! {
    pub(crate) static WORDS: "disk" {
    } async {
        "ls" "( \"[-a]\" \"[name]\" -- )" "List a folder, or the working folder, with sizes. -a adds hidden files." => ls,
        "cd" "( \"[folder]\" -- )" "Change this task's working folder, or go to the top." => cd,
        "pwd" "( -- )" "Show the working folder." => pwd,
        "cat" "( \"file\" -- )" "Show a file." => cat,
        "cp" "( \"from\" \"to\" -- )" "Copy a file to a name, or into a folder." => cp,
        "mv" "( \"from\" \"to\" -- )" "Rename a file or folder, or move it into a folder." => mv,
        "rm" "( \"name\" -- )" "Remove a file or an empty folder." => rm,
        "mkdir" "( \"folder\" -- )" "Make a folder." => mkdir,
        "chmod" "( \"+w|-w\" \"name\" -- )" "Make a file writable with +w, or read-only with -w." => chmod,
        "df" "( -- )" "Show how full the disk is." => df,
    } homonyms ["cp"]
}

/// The next name on the line, which is in double quotes if it has spaces.
pub(crate) fn parse_file_name(vm: &mut Vm) -> Result<Option<Vec<u8>>, Error> {
    /// A line may be megabytes long, so no more is copied than it takes to be refused.
    fn clipped(name: &[u8]) -> &[u8] {
        &name[..name.len().min(MAX_PATH + 1)]
    }
    let word = vm.parse_name()?;
    Ok(match word {
        [] | b"\\" => {
            vm.parse(b'\n')?;
            None
        }
        [b'"', name @ .., b'"'] => Some(clipped(name).to_vec()),
        [b'"', start @ ..] => {
            let mut name = [clipped(start), b" "].concat();
            name.extend(clipped(vm.parse(b'"')?));
            Some(name)
        }
        name => Some(clipped(name).to_vec()),
    })
}

fn optional_path(vm: &mut Vm) -> Result<Option<Path>, Error> {
    let Some(name) = parse_file_name(vm)? else {
        return Ok(None);
    };
    Ok(Some(resolve(vm.host(), name)?))
}

fn path(vm: &mut Vm) -> Result<Path, Error> {
    let missing = || Error::new(ThrowCode::MISSING_NAME, "a file or folder name is missing");
    optional_path(vm)?.ok_or_else(missing)
}

/// The name for a command that changes the disk. A line that is about to fail at the next word
/// has surely been misread, so it fails before any harm is done.
fn one_path(vm: &mut Vm, command: &str) -> Result<Path, Error> {
    let path = path(vm)?;
    vm.refuse_stray_token(
        command,
        "takes one name, and a name with blanks goes in quotes",
    )?;
    Ok(path)
}

/// As [`one_path`].
fn two_paths(vm: &mut Vm, command: &str) -> Result<(Path, Path), Error> {
    let paths = (path(vm)?, path(vm)?);
    vm.refuse_stray_token(
        command,
        "takes two names, and a name with blanks goes in quotes",
    )?;
    Ok(paths)
}

/// The disk, for a task that is about to wait for it.
fn disk(vm: &Vm) -> Result<FileSystem, Error> {
    vm.host().set_state(State::File);
    Ok(file_system(vm.host())?)
}

async fn ls(vm: &mut Vm) -> Result<(), Error> {
    let mut name = parse_file_name(vm)?;
    let shows_hidden = name.as_deref() == Some(b"-a");
    if shows_hidden {
        name = parse_file_name(vm)?;
    }
    let path = resolve(vm.host(), name.as_deref().unwrap_or(b"."))?;
    let files = disk(vm)?;
    let metadata = files.metadata(&path).await.map_err(about(&path))?;
    let entries = match (metadata, path.split()) {
        (Metadata::File { .. }, Some((_, name))) => vec![Entry::new(name.into(), metadata)],
        _ => files.list(&path).await.map_err(about(&path))?,
    };
    // There may be thousands of children, each waiting to print its list.
    let is_child = vm.host().record.kind == Kind::Child;
    let charge = || vm.host().charge(entries.iter().map(Entry::footprint).sum());
    let _charge = is_child.then(charge).transpose()?;
    for (turn, entry) in (1..).zip(entries) {
        if turn % ENTRIES_PER_TURN == 0 {
            yield_now().await;
        }
        if entry.is_hidden() && !shows_hidden && metadata == Metadata::Folder {
            continue;
        }
        // Another machine chose the name, and it must not steer the terminal.
        let name = entry.name.replace(char::is_control, "?");
        let line = match entry.metadata {
            Metadata::File { size } => format!("{size:>10} {name}"),
            Metadata::Folder => format!("{:>10} {name}/", ""),
        };
        print_line(vm.host_mut(), line).await;
    }
    Ok(())
}

async fn cd(vm: &mut Vm) -> Result<(), Error> {
    let folder = optional_path(vm)?.unwrap_or_default();
    // The way back to the top is open even when the disk has gone.
    if folder != Path::root() {
        let metadata = disk(vm)?.metadata(&folder).await;
        if metadata.map_err(about(&folder))? != Metadata::Folder {
            return Err(about(&folder)(super::Error::NotFolder));
        }
    }
    set_working_folder(vm.host_mut(), folder);
    Ok(())
}

async fn pwd(vm: &mut Vm) -> Result<(), Error> {
    let folder = working_folder(vm.host());
    print_line(vm.host_mut(), folder).await;
    Ok(())
}

/// A buffer, and the charge for it and for the files on either side.
fn transfer_buffer(task: &Task) -> Result<(Vec<u8>, Charge), Error> {
    let charge = task.charge(MAX_TRANSFER + 2 * OPEN_FILE_COST)?;
    make_sure_of(MAX_TRANSFER).map_err(super::Error::from)?;
    Ok((vec![0; MAX_TRANSFER], charge))
}

async fn cat(vm: &mut Vm) -> Result<(), Error> {
    let path = path(vm)?;
    let failed = about(&path);
    let (mut buffer, _charge) = transfer_buffer(vm.host())?;
    let file = disk(vm)?.open(&path, Access::Read).await.map_err(&failed)?;
    let task = vm.host_mut();
    while let len @ 1.. = file.read(&mut buffer).await.map_err(&failed)? {
        task.print(&buffer[..len]).await;
    }
    // A pipe gets the file's bytes and no others.
    if task.tty().mode() == Mode::Terminal && task.tty().column() > 0 {
        task.print(b"\n").await;
    }
    Ok(())
}

/// Where `from` goes when it is sent to `to`, which may be a folder.
async fn destination(files: &FileSystem, from: &Path, to: &Path) -> Result<Path, Error> {
    match (files.metadata(to).await, from.split()) {
        (Ok(Metadata::Folder), Some((_, name))) => to.join(name).map_err(about(to)),
        _ => Ok(to.clone()),
    }
}

async fn cp(vm: &mut Vm) -> Result<(), Error> {
    let (from, to) = two_paths(vm, "cp")?;
    let files = disk(vm)?;
    let (mut buffer, _charge) = transfer_buffer(vm.host())?;
    let source = files.open(&from, Access::Read).await;
    let source = source.map_err(about(&from))?;
    let to = destination(&files, &from, &to).await?;
    if to.ending() != Ending::Name && files.metadata(&to).await == Err(super::Error::NotFound) {
        return Err(about(&to)(super::Error::NoFolder));
    }
    let mut draft = files.draft(&to).await.map_err(about(&to))?;
    while let len @ 1.. = source.read(&mut buffer).await.map_err(about(&from))? {
        draft.write(&buffer[..len]).await.map_err(about(&to))?;
    }
    drop(source);
    draft.commit().await.map_err(about(&to))
}

async fn mv(vm: &mut Vm) -> Result<(), Error> {
    let (from, to) = two_paths(vm, "mv")?;
    let files = disk(vm)?;
    // On FAT, `mv games Games` names one folder twice.
    let to = if files.canonical(&from) == files.canonical(&to) {
        to
    } else {
        destination(&files, &from, &to).await?
    };
    let moved = rename(vm.host_mut(), &files, &from, &to).await;
    moved.map_err(about(format_args!("{from} to {to}")))
}

async fn rm(vm: &mut Vm) -> Result<(), Error> {
    let path = one_path(vm, "rm")?;
    let removed = remove(vm.host(), &disk(vm)?, &path).await;
    removed.map_err(about(&path))
}

async fn chmod(vm: &mut Vm) -> Result<(), Error> {
    let read_only = match vm.parse_name()? {
        b"+w" => false,
        b"-w" => true,
        _ => {
            let usage = "chmod takes +w or -w, and then a name";
            return Err(Error::new(ThrowCode::MISSING_NAME, usage));
        }
    };
    let path = one_path(vm, "chmod")?;
    let marked = disk(vm)?.set_read_only(&path, read_only).await;
    marked.map_err(about(&path))
}

async fn mkdir(vm: &mut Vm) -> Result<(), Error> {
    let path = one_path(vm, "mkdir")?;
    disk(vm)?.make_folder(&path).await.map_err(about(&path))
}

async fn df(vm: &mut Vm) -> Result<(), Error> {
    let space = disk(vm)?.space().await?;
    let used = space.total.saturating_sub(space.free);
    let [used, total, free] = [used, space.total, space.free].map(rounded);
    let line = format!("{used} of {total} used, {free} free");
    print_line(vm.host_mut(), line).await;
    Ok(())
}

/// A number of bytes, in the largest unit that leaves two digits.
fn rounded(bytes: u64) -> String {
    let units = [(30, "G"), (20, "M"), (10, "K")];
    let unit = units.into_iter().find(|(bits, _)| bytes >> bits >= 10);
    let (bits, letter) = unit.unwrap_or((0, ""));
    format!("{}{letter}", bytes >> bits)
}
