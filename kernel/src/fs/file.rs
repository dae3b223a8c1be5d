//! Open files.

use alloc::{rc::Rc, vec::Vec};
use core::cell::Cell;

use maitake_sync::MutexGuard;

use super::{
    Access, Error, FileSystem, Handle, MAX_FILE_SIZE, MAX_TRANSFER, Opening, Result,
    contents::{Change, Contents},
    disk::Until,
};

/// Zeros added in one step. Others get the disk between steps, and a task that
/// asked for gigabytes by mistake can be stopped.
const GROWTH_STEP: u64 = 256 * 1024;

/// An open file. Dropping it flushes and closes it in the background.
///
/// Calls on one file, through any of its handles, happen one after another. A
/// call that fails or is dropped half-way leaves the position and the size as
/// they were, though a write may have replaced some bytes.
///
/// In a job, where `disk` is the [`FileSystem`]:
///
/// ```
/// use holdall_kernel::fs::{Access, Path};
///
/// # #[cfg(feature = "fat")] {
/// # use holdall_kernel::fs::{self, Fat, FileSystem, RamDisk};
/// # let machine = holdall_kernel::testing::Machine::new();
/// # let kernel = machine.kernel();
/// # fs::mount(kernel, Fat::new(kernel, RamDisk::formatted(1 << 20)));
/// # let disk = FileSystem::of(kernel).unwrap();
/// # machine.block_on(async move {
/// let file = disk.create(&Path::root().join("log")?, Access::ReadWrite).await?;
/// file.write(b"one two").await?;
/// file.seek(4).await?;
///
/// let mut buffer = [0; 16];
/// let count = file.read(&mut buffer).await?;
/// assert_eq!(&buffer[..count], b"two");
/// file.close().await?;
/// # Ok::<(), fs::Error>(())
/// # }).unwrap();
/// # }
/// ```
pub struct File {
    files: FileSystem,
    handle: Handle,
    contents: Rc<Contents>,
    access: Access,
    /// It was not even created, so a flush need not wait for the disk.
    only_reads: bool,
    pub(super) position: Cell<u64>,
}

impl File {
    pub(super) fn new(
        files: FileSystem,
        handle: Handle,
        contents: Rc<Contents>,
        how: Opening,
        access: Access,
    ) -> Self {
        Self {
            files,
            handle,
            contents,
            access,
            only_reads: how == Opening::Existing(Access::Read),
            position: Cell::new(0),
        }
    }

    pub(super) fn access(&self) -> Access {
        self.access
    }

    /// Fills `buf`, or as much of it as is left, and says how much that was.
    pub async fn read(&self, buf: &mut [u8]) -> Result<usize> {
        self.read_until(buf, Until::EndOfFile).await
    }

    pub(super) async fn read_until(&self, buf: &mut [u8], until: Until) -> Result<usize> {
        let mut reading = self.reading().await?;
        let len = reading.read(buf, until).await?;
        reading.finish();
        Ok(len)
    }

    pub(super) async fn reading(&self) -> Result<Reading<'_>> {
        Ok(Reading {
            _lock: self.lock().await?,
            file: self,
            position: self.position.get(),
        })
    }

    /// Writes all of `data`. Small writes are gathered, so a failure may only
    /// show in a later call; [`File::flush`] and [`File::close`] always show it.
    pub async fn write(&self, data: &[u8]) -> Result<()> {
        self.write_joined(data, &[]).await
    }

    /// Writes `data` and its `ending` as one.
    pub(super) async fn write_joined(&self, data: &[u8], ending: &[u8]) -> Result<()> {
        self.check_writable()?;
        if data.is_empty() && ending.is_empty() {
            return Ok(());
        }
        let _lock = self.lock().await?;
        let written = self.write_locked(data, ending).await;
        self.all_or_nothing(written).await
    }

    /// Where the next read or write starts.
    pub async fn position(&self) -> Result<u64> {
        let _lock = self.lock().await?;
        Ok(self.position.get())
    }

    /// Sets where the next read or write starts, which may be past the end.
    pub async fn seek(&self, position: u64) -> Result<()> {
        let _lock = self.lock().await?;
        self.position.set(position);
        Ok(())
    }

    /// The length in bytes.
    pub async fn size(&self) -> Result<u64> {
        let _lock = self.lock().await?;
        self.measure().await
    }

    /// Cuts the file, or adds zeros. If they do not fit, none is added.
    pub async fn resize(&self, size: u64) -> Result<()> {
        self.check_writable()?;
        if size > MAX_FILE_SIZE {
            return Err(Error::TooLarge);
        }
        let _lock = self.lock().await?;
        let size_before = self.measure().await?;
        if size <= size_before {
            return self.set_size(size).await;
        }
        let grown = self.begin_change(size_before, size).await;
        let grown = grown.map(|()| self.contents.unfinished.set(None));
        self.all_or_nothing(grown).await
    }

    /// For a file that is being created, whatever its access.
    pub(super) async fn empty(&self) -> Result<()> {
        let _lock = self.lock().await?;
        self.set_size(0).await
    }

    /// Returns once everything written is on the disk.
    pub async fn flush(&self) -> Result<()> {
        if self.only_reads {
            return Ok(());
        }
        let (_lock, handle) = (self.lock().await?, self.handle);
        self.files
            .step(async move |disk| disk.flush(handle).await)
            .await
    }

    /// Flushes and closes the file.
    pub async fn close(self) -> Result<()> {
        self.flush().await
    }

    fn check_writable(&self) -> Result<()> {
        match self.access {
            Access::Read => Err(Error::NotWritable),
            Access::Write | Access::ReadWrite => Ok(()),
        }
    }

    async fn lock(&self) -> Result<MutexGuard<'_, ()>> {
        let lock = self.contents.lock.lock().await;
        self.take_back().await?;
        Ok(lock)
    }

    async fn take_back(&self) -> Result<()> {
        let Some(change) = self.contents.unfinished.get() else {
            return Ok(());
        };
        self.contents.least_size.set(change.size_before);
        let (turn, contents) = (self.files.turn(0).await?, Rc::clone(&self.contents));
        turn.run(async move |disk| disk.take_back(&contents).await)
            .await;
        Ok(())
    }

    async fn all_or_nothing(&self, outcome: Result<()>) -> Result<()> {
        // If there is no memory for it now, the next call does it.
        self.take_back().await.ok();
        outcome
    }

    async fn write_locked(&self, data: &[u8], ending: &[u8]) -> Result<()> {
        let (handle, contents) = (self.handle, &self.contents);
        let (start, len) = (self.position.get(), data.len() + ending.len());
        let end = start.saturating_add(len as u64);
        if end > MAX_FILE_SIZE {
            return Err(Error::TooLarge);
        }
        let is_one_step = len <= MAX_TRANSFER && start <= contents.least_size.get();
        if !is_one_step {
            self.begin_change(self.measure().await?, start).await?;
        }
        let change = contents.unfinished.get();
        for from in (0..len).step_by(MAX_TRANSFER) {
            let to = len.min(from + MAX_TRANSFER);
            let turn = self.files.turn(to - from).await?;
            let (at, piece) = (start + from as u64, piece_of([data, ending], from, to));
            if to == len {
                // The last step is now sure to be taken, whatever becomes of this task.
                contents.unfinished.set(None);
                self.position.set(end);
            }
            let step = turn.run(async move |disk| match is_one_step {
                true => disk.gather(handle, at, piece).await,
                false => disk.write(handle, at, piece).await,
            });
            step.await.inspect_err(|_| {
                contents.unfinished.set(change);
                self.position.set(start);
            })?;
        }
        contents.least_size.update(|size| size.max(end));
        Ok(())
    }

    /// Notes the size to go back to, and adds zeros up to `wanted`.
    async fn begin_change(&self, size_before: u64, wanted: u64) -> Result<()> {
        self.contents.unfinished.set(Some(Change {
            handle: self.handle,
            size_before,
        }));
        let mut size = size_before;
        while size < wanted {
            size = wanted.min(size + GROWTH_STEP);
            self.set_size(size).await?;
        }
        Ok(())
    }

    async fn measure(&self) -> Result<u64> {
        let handle = self.handle;
        let step = self.files.step(async move |disk| disk.size(handle).await);
        let size = step.await?;
        self.contents.least_size.set(size);
        Ok(size)
    }

    async fn set_size(&self, size: u64) -> Result<()> {
        let (handle, least_size) = (self.handle, &self.contents.least_size);
        least_size.update(|least| least.min(size));
        self.files
            .step(async move |disk| disk.resize(handle, size).await)
            .await?;
        least_size.set(size);
        Ok(())
    }
}

/// Bytes `from..to` of two parts laid end to end.
fn piece_of([first, second]: [&[u8]; 2], from: usize, to: usize) -> Vec<u8> {
    let split = first.len();
    let first = &first[from.min(split)..to.min(split)];
    [
        first,
        &second[from.max(split) - split..to.max(split) - split],
    ]
    .concat()
}

/// Reads with nothing between them. They move the file's position only at
/// [`Reading::finish`], so a reader that is stopped takes nothing from the others.
pub(super) struct Reading<'a> {
    _lock: MutexGuard<'a, ()>,
    file: &'a File,
    pub(super) position: u64,
}

impl Reading<'_> {
    pub(super) async fn read(&mut self, buf: &mut [u8], until: Until) -> Result<usize> {
        if self.file.access == Access::Write {
            return Err(Error::NotReadable);
        }
        let handle = self.file.handle;
        let mut filled = 0;
        while filled < buf.len() {
            let (at, len) = (self.position, MAX_TRANSFER.min(buf.len() - filled));
            let turn = self.file.files.turn(len).await?;
            let step = turn.run(async move |disk| disk.read(handle, at, len, until).await);
            let data = step.await?;
            buf[filled..][..data.len()].copy_from_slice(&data);
            filled += data.len();
            self.position += data.len() as u64;
            if data.is_empty() || until == Until::EndOfLine && data.ends_with(b"\n") {
                break;
            }
        }
        Ok(filled)
    }

    pub(super) async fn size(&self) -> Result<u64> {
        self.file.measure().await
    }

    pub(super) fn finish(self) {
        self.file.position.set(self.position);
    }
}

impl Drop for File {
    fn drop(&mut self) {
        self.files.close_soon(self.handle);
    }
}

/// New contents for a file. Dropping a draft leaves the file as it was.
///
/// In a job, where `disk` is the [`FileSystem`]:
///
/// ```
/// use holdall_kernel::fs::Path;
///
/// # #[cfg(feature = "fat")] {
/// # use holdall_kernel::fs::{self, Fat, FileSystem, RamDisk};
/// # let machine = holdall_kernel::testing::Machine::new();
/// # let kernel = machine.kernel();
/// # fs::mount(kernel, Fat::new(kernel, RamDisk::formatted(1 << 20)));
/// # let disk = FileSystem::of(kernel).unwrap();
/// # machine.block_on(async move {
/// let path = Path::root().join("score")?;
/// disk.save(&path, b"old").await?;
///
/// let mut draft = disk.draft(&path).await?;
/// draft.write(b"new").await?;
/// assert_eq!(disk.load(&path, 16).await?, b"old");
/// draft.commit().await?;
/// assert_eq!(disk.load(&path, 16).await?, b"new");
/// # Ok::<(), fs::Error>(())
/// # }).unwrap();
/// # }
/// ```
#[must_use = "a draft changes nothing until it is committed"]
pub struct Draft {
    file: File,
    /// Why a piece is missing, if one is.
    failure: Option<Error>,
}

impl Draft {
    pub(super) fn new(file: File) -> Self {
        Self {
            file,
            failure: None,
        }
    }

    /// Adds `data` to the end.
    pub async fn write(&mut self, data: &[u8]) -> Result<()> {
        // A piece is also missing if this is dropped half-way.
        let earlier = self.failure.replace(Error::Io);
        let written = self.file.write(data).await;
        self.failure = written.err().or(earlier);
        written
    }

    /// Replaces the file with the draft, unless a write has failed. After a
    /// power cut the file holds all of one or all of the other.
    pub async fn commit(self) -> Result<()> {
        let Self { file, failure } = self;
        failure.map_or(Ok(()), Err)?;
        let handle = file.handle;
        file.files
            .step(async move |disk| disk.commit(handle).await)
            .await
    }
}
