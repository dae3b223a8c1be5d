//! The folder that a task's names start from, which stays under it as it removes and moves things.

use super::{Entry, Error, FileSystem, Metadata, Path, Result, path::Ending};
use crate::task::{Task, TaskLocal};

struct WorkingFolder(Path);

impl TaskLocal for WorkingFolder {
    fn inherit(&self) -> Option<Self> {
        // Children of a task at the top pay nothing.
        (self.0 != Path::root()).then(|| Self(self.0.clone()))
    }
}

pub(super) fn working_folder(task: &Task) -> Path {
    let folder = task.local::<WorkingFolder>();
    folder.map(|folder| folder.0.clone()).unwrap_or_default()
}

pub(super) fn set_working_folder(task: &mut Task, folder: Path) {
    task.set_local(WorkingFolder(folder));
}

/// What `name` means to a task.
pub(crate) fn resolve(task: &Task, name: impl AsRef<[u8]>) -> Result<Path> {
    working_folder(task).join(name)
}

fn refuse_dots(path: &Path) -> Result<()> {
    match path.ending() {
        Ending::Dots => Err(Error::Dots),
        Ending::Name | Ending::Slash => Ok(()),
    }
}

/// For `rm` and `delete-file`.
pub(super) async fn remove(task: &Task, files: &FileSystem, path: &Path) -> Result<()> {
    refuse_dots(path)?;
    if *path != Path::root()
        && files.canonical(path) == files.canonical(&working_folder(task))
        // Another task may have put a file in its place.
        && files.metadata(path).await? == Metadata::Folder
    {
        return Err(Error::WorkingFolder);
    }
    match files.remove(path).await {
        Err(Error::NotEmpty) => Err(match files.list(path).await {
            Ok(entries) if entries.iter().all(Entry::is_hidden) => Error::HoldsHidden,
            _ => Error::NotEmpty,
        }),
        removed => removed,
    }
}

/// For `mv` and `rename-file`. A task goes along with a folder that it is in.
pub(super) async fn rename(
    task: &mut Task,
    files: &FileSystem,
    from: &Path,
    to: &Path,
) -> Result<()> {
    refuse_dots(from)?;
    files.rename(from, to).await?;
    let here = working_folder(task);
    let [inner, outer] = [&here, from].map(|path| files.canonical(path));
    let rest = inner.strip_prefix(&outer);
    if rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/')) {
        let mut below = here.names().skip(from.names().count());
        // The move has been made, even if the way there is now too long to name.
        if let Ok(moved) = below.try_fold(to.clone(), |folder, name| folder.join(name)) {
            set_working_folder(task, moved);
        }
    }
    Ok(())
}
