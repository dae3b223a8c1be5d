//! A task's view of the disk: the open files in its bag, and the standard words' calls.

use alloc::{
    format,
    rc::Rc,
    string::{String, ToString},
};
use core::{cell::RefCell, fmt};

use forth3::{Error, FileId, Files, OpenMode, ThrowCode};

use super::{
    Access, File, FileSystem, Path,
    disk::{BUFFER_SIZE, Until},
    file::Reading,
    working_folder::{remove, rename, resolve},
};
use crate::task::{Charge, Kind, Object, Task, TaskId};

/// What an open file counts for in a quota: its buffer and its bookkeeping.
pub(super) const OPEN_FILE_COST: usize = BUFFER_SIZE + 1024;
/// Finding a name, or making a long one, costs more than most requests.
const OPENING_FUEL: usize = 400;
/// Children cannot take these, so a shell can still read files after one has
/// opened all that it could.
const FILES_KEPT_FOR_SHELLS: usize = 64;

pub(crate) fn file_system(task: &Task) -> super::Result<FileSystem> {
    let files = FileSystem::of(task.kernel())?;
    Ok(match task.record.kind {
        Kind::Shell => files,
        Kind::Child | Kind::Guest => files.sparing(FILES_KEPT_FOR_SHELLS),
    })
}

/// What a file id stands for. Tasks that share one share its position.
struct HeldFile {
    path: Path,
    /// The task that is including it. Children forked meanwhile would never
    /// close their handles, so it closes for all when that task is done.
    includer: Option<TaskId>,
    open: RefCell<Option<(Rc<File>, Charge)>>,
}

impl Object for HeldFile {
    const KIND: &'static str = "file";

    fn describe(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let state = match self.open.borrow().as_ref().map(|(file, _)| file.access()) {
            Some(Access::Read) => "r/o",
            Some(Access::Write) => "w/o",
            Some(Access::ReadWrite) => "r/w",
            None => "closed",
        };
        write!(f, "{}, {state}", self.path)
    }
}

/// What an image has of a file that a task holds.
#[cfg(feature = "freeze")]
pub(crate) struct FrozenFile {
    pub(crate) path: Path,
    pub(crate) includer: Option<TaskId>,
    /// With its position, unless it is closed.
    pub(crate) access: Option<(Access, u64)>,
}

#[cfg(feature = "freeze")]
impl FrozenFile {
    pub(crate) fn of(object: &dyn core::any::Any) -> Option<Self> {
        let held = object.downcast_ref::<HeldFile>()?;
        let access = held
            .open
            .borrow()
            .as_ref()
            .map(|(file, _)| (file.access(), file.position.get()));
        Some(Self {
            path: held.path.clone(),
            includer: held.includer,
            access,
        })
    }

    /// If it can no longer be opened, it is closed.
    pub(crate) async fn thaw(self, payer: &Task) -> Result<Rc<impl Object + use<>>, Error> {
        let (mut open, charge) = (None, payer.charge(OPEN_FILE_COST)?);
        if let (Some((access, position)), Ok(files)) = (self.access, file_system(payer))
            && let Ok(file) = files.open(&self.path, access).await
        {
            file.position.set(position);
            open = Some((Rc::new(file), charge));
        }
        Ok(Rc::new(HeldFile {
            path: self.path,
            includer: self.includer,
            open: RefCell::new(open),
        }))
    }
}

fn file(task: &Task, id: FileId) -> Result<Rc<File>, Error> {
    let held = task.object::<HeldFile>(id.0)?;
    let open = held.open.borrow();
    let closed = || {
        Error::new(
            ThrowCode::INVALID_HANDLE,
            format!("{} is closed", held.path),
        )
    };
    Ok(Rc::clone(&open.as_ref().ok_or_else(closed)?.0))
}

async fn open(
    task: &mut Task,
    name: &str,
    mode: OpenMode,
    includer: Option<TaskId>,
) -> Result<FileId, Error> {
    let (files, path) = locate(task, name)?;
    task.spend(OPENING_FUEL);
    // Before the file is emptied, so that a refusal loses nothing.
    let charge = task.charge(OPEN_FILE_COST)?;
    let access = match (mode.read, mode.write) {
        (_, false) => Access::Read,
        (false, true) => Access::Write,
        (true, true) => Access::ReadWrite,
    };
    let file = if mode.create {
        files.create(&path, access).await?
    } else {
        files.open(&path, access).await?
    };
    Ok(FileId(task.bag.insert(Rc::new(HeldFile {
        path,
        includer,
        open: RefCell::new(Some((Rc::new(file), charge))),
    }))))
}

fn locate(task: &Task, name: &str) -> super::Result<(FileSystem, Path)> {
    Ok((file_system(task)?, resolve(task, name)?))
}

impl Files for Task {
    async fn open(&mut self, path: &str, mode: OpenMode) -> Result<FileId, Error> {
        open(self, path, mode, None).await
    }

    async fn open_source(&mut self, path: &str) -> Result<FileId, Error> {
        open(self, path, OpenMode::READ, Some(self.id())).await
    }

    async fn close(&mut self, id: FileId) -> Result<(), Error> {
        let file = file(self, id);
        let held = self.release::<HeldFile>(id.0)?;
        if held.includer == Some(self.id()) {
            held.open.take();
        }
        Ok(file?.flush().await?)
    }

    async fn read(&mut self, id: FileId, buffer: &mut [u8]) -> Result<usize, Error> {
        self.read_all(id, buffer).await
    }

    async fn read_line(&mut self, id: FileId, buffer: &mut [u8]) -> Result<usize, Error> {
        Ok(file(self, id)?.read_until(buffer, Until::EndOfLine).await?)
    }

    async fn read_all(&mut self, id: FileId, buffer: &mut [u8]) -> Result<usize, Error> {
        Ok(file(self, id)?.read_until(buffer, Until::EndOfFile).await?)
    }

    async fn next_line(&mut self, id: FileId, buffer: &mut [u8]) -> Result<Option<usize>, Error> {
        let file = file(self, id)?;
        let mut reading = file.reading().await?;
        let len = reading.next_line(id, buffer).await?;
        reading.finish();
        Ok(len)
    }

    async fn write_line(&mut self, id: FileId, bytes: &[u8]) -> Result<(), Error> {
        Ok(file(self, id)?.write_joined(bytes, b"\n").await?)
    }

    async fn read_from(&mut self, path: &str, offset: u64, buffer: &mut [u8]) -> Result<(), Error> {
        let (files, path) = locate(self, path).map_err(about(path))?;
        let _charge = self.charge(OPEN_FILE_COST)?;
        let file = files.open(&path, Access::Read).await;
        let file = file.map_err(about(&path))?;
        file.seek(offset).await?;
        Ok(file.read(buffer).await.map(drop)?)
    }

    async fn write_to(&mut self, path: &str, offset: u64, bytes: &[u8]) -> Result<(), Error> {
        let (files, path) = locate(self, path).map_err(about(path))?;
        let _charge = self.charge(OPEN_FILE_COST)?;
        let file = files.open_or_create(&path).await.map_err(about(&path))?;
        file.seek(offset).await?;
        file.write(bytes).await?;
        Ok(file.close().await?)
    }

    async fn write(&mut self, id: FileId, bytes: &[u8]) -> Result<(), Error> {
        Ok(file(self, id)?.write(bytes).await?)
    }

    async fn position(&mut self, id: FileId) -> Result<u64, Error> {
        Ok(file(self, id)?.position().await?)
    }

    async fn seek(&mut self, id: FileId, position: u64) -> Result<(), Error> {
        Ok(file(self, id)?.seek(position).await?)
    }

    async fn size(&mut self, id: FileId) -> Result<u64, Error> {
        Ok(file(self, id)?.size().await?)
    }

    async fn resize(&mut self, id: FileId, size: u64) -> Result<(), Error> {
        Ok(file(self, id)?.resize(size).await?)
    }

    async fn flush(&mut self, id: FileId) -> Result<(), Error> {
        Ok(file(self, id)?.flush().await?)
    }

    async fn delete(&mut self, path: &str) -> Result<(), Error> {
        let (files, path) = locate(self, path)?;
        Ok(remove(self, &files, &path).await?)
    }

    async fn rename(&mut self, from: &str, to: &str) -> Result<(), Error> {
        let (files, from) = locate(self, from)?;
        let to = resolve(self, to)?;
        Ok(rename(self, &files, &from, &to).await?)
    }

    async fn canonical(&mut self, path: &str) -> Result<String, Error> {
        let (files, path) = locate(self, path)?;
        Ok(files.canonical(&path))
    }

    async fn status(&mut self, path: &str) -> Result<(), Error> {
        let (files, path) = locate(self, path)?;
        Ok(files.metadata(&path).await.map(drop)?)
    }
}

/// The calls that the VM makes a line out of, on a file that no one else can move meanwhile.
impl Files for Reading<'_> {
    async fn read(&mut self, _: FileId, buffer: &mut [u8]) -> Result<usize, Error> {
        Ok(self.read(buffer, Until::EndOfFile).await?)
    }

    async fn read_line(&mut self, _: FileId, buffer: &mut [u8]) -> Result<usize, Error> {
        Ok(self.read(buffer, Until::EndOfLine).await?)
    }

    async fn position(&mut self, _: FileId) -> Result<u64, Error> {
        Ok(self.position)
    }

    async fn seek(&mut self, _: FileId, position: u64) -> Result<(), Error> {
        self.position = position;
        Ok(())
    }

    async fn size(&mut self, _: FileId) -> Result<u64, Error> {
        Ok(Reading::size(self).await?)
    }
}

/// Says what an error is about.
pub(crate) fn about(subject: impl fmt::Display) -> impl Fn(super::Error) -> Error {
    move |error| Error::new(Error::from(error).code(), format!("{subject}: {error}"))
}

impl From<super::Error> for Error {
    fn from(error: super::Error) -> Self {
        use super::Error::{NoFolder, NoMemory, NotFolder, NotFound, Outside};
        let code = match error {
            NotFound | NoFolder | NotFolder | Outside => ThrowCode::NO_SUCH_FILE,
            NoMemory => ThrowCode::OUT_OF_MEMORY,
            _ => ThrowCode::FILE_IO,
        };
        Self::new(code, error.to_string())
    }
}
