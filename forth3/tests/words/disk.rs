//! Files in memory. The tests of failing allocations use them too, so their own are `spared`.

use std::collections::BTreeMap;

use forth3::{Absent, Error, FileId, Files, OpenMode, ThrowCode};

use crate::spared;

pub(crate) struct OpenFile {
    path: String,
    mode: OpenMode,
    position: usize,
}

#[derive(Default)]
pub(crate) struct Disk {
    pub(crate) files: BTreeMap<String, Vec<u8>>,
    pub(crate) open: BTreeMap<i32, OpenFile>,
    /// The open files that the VM, and not the program, must close.
    pub(crate) sources: Vec<FileId>,
    pub(crate) is_full: bool,
    last_id: i32,
}

const FILE_LIMIT: u64 = 4 << 20;

fn full() -> Error {
    Error::new(ThrowCode::FILE_IO, "the disk is full")
}

impl Disk {
    fn file(&mut self, id: FileId) -> Result<(&mut OpenFile, &mut Vec<u8>), Error> {
        let file = self.open.get_mut(&id.0).ok_or(ThrowCode::FILE_IO)?;
        let bytes = self.files.get_mut(&file.path).ok_or(ThrowCode::FILE_IO)?;
        Ok((file, bytes))
    }
}

impl Files for Disk {
    async fn open(&mut self, path: &str, mode: OpenMode) -> Result<FileId, Error> {
        let (path, position) = (spared(|| path.trim_start_matches("./").to_owned()), 0);
        if mode.create {
            spared(|| self.files.insert(path.clone(), Vec::new()));
        }
        self.status(&path).await?;
        self.last_id += 1;
        let file = OpenFile {
            path,
            mode,
            position,
        };
        spared(|| self.open.insert(self.last_id, file));
        Ok(FileId(self.last_id))
    }

    async fn open_source(&mut self, path: &str) -> Result<FileId, Error> {
        let file = self.open(path, OpenMode::READ).await?;
        spared(|| self.sources.push(file));
        Ok(file)
    }

    async fn close(&mut self, file: FileId) -> Result<(), Error> {
        self.sources.retain(|&source| source != file);
        self.open.remove(&file.0).ok_or(ThrowCode::FILE_IO)?;
        Ok(())
    }

    /// It gives little at a time, as a pipe may.
    async fn read(&mut self, file: FileId, buffer: &mut [u8]) -> Result<usize, Error> {
        let (file, bytes) = self.file(file)?;
        let rest = bytes
            .get(file.position..)
            .filter(|_| file.mode.read)
            .ok_or(ThrowCode::FILE_IO)?;
        let len = rest.len().min(buffer.len()).min(100);
        buffer[..len].copy_from_slice(&rest[..len]);
        file.position += len;
        Ok(len)
    }

    async fn write(&mut self, file: FileId, data: &[u8]) -> Result<(), Error> {
        let is_full = self.is_full;
        let (file, bytes) = self.file(file)?;
        let end = file.position + data.len();
        if is_full || end as u64 > FILE_LIMIT {
            return Err(full());
        } else if !file.mode.write {
            return Err(ThrowCode::FILE_IO.into());
        }
        spared(|| bytes.resize(bytes.len().max(end), 0));
        bytes[file.position..end].copy_from_slice(data);
        file.position = end;
        Ok(())
    }

    async fn position(&mut self, file: FileId) -> Result<u64, Error> {
        Ok(self.file(file)?.0.position as u64)
    }

    /// It refuses to go past the end, as FAT does.
    async fn seek(&mut self, file: FileId, position: u64) -> Result<(), Error> {
        let (file, bytes) = self.file(file)?;
        if position > bytes.len() as u64 {
            return Err(ThrowCode::INVALID_FILE_POSITION.into());
        }
        file.position = position as usize;
        Ok(())
    }

    async fn size(&mut self, file: FileId) -> Result<u64, Error> {
        Ok(self.file(file)?.1.len() as u64)
    }

    async fn resize(&mut self, file: FileId, size: u64) -> Result<(), Error> {
        if self.is_full || size > FILE_LIMIT {
            return Err(full());
        }
        let (_, bytes) = self.file(file)?;
        spared(|| bytes.resize(size as usize, 0));
        Ok(())
    }

    async fn flush(&mut self, file: FileId) -> Result<(), Error> {
        self.file(file).map(drop)
    }

    async fn delete(&mut self, path: &str) -> Result<(), Error> {
        self.files.remove(path).ok_or(ThrowCode::NO_SUCH_FILE)?;
        Ok(())
    }

    async fn rename(&mut self, from: &str, to: &str) -> Result<(), Error> {
        let bytes = self.files.remove(from).ok_or(ThrowCode::NO_SUCH_FILE)?;
        spared(|| self.files.insert(to.into(), bytes));
        Ok(())
    }

    async fn canonical(&mut self, path: &str) -> Result<String, Error> {
        // The trait's own version, whose allocation may fail.
        Absent.canonical(path.trim_start_matches("./")).await
    }

    async fn status(&mut self, path: &str) -> Result<(), Error> {
        self.files.get(path).ok_or(ThrowCode::NO_SUCH_FILE)?;
        Ok(())
    }
}
