//! Opening a card image or a card, with what that takes on each system.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind};
use std::path::Path;

use anyhow::{Error, Result, anyhow, bail, ensure};

const LOCKED: &str = "it is write-protected; look at its lock switch";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Medium {
    File,
    Device,
}

/// Opens `path` for reading and writing, if there is anything there.
pub(crate) fn open(path: &Path) -> Result<Option<(File, Medium)>> {
    let metadata = match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            ensure!(
                path.parent() != Some(Path::new("/dev")),
                "there is no such device; is the card in its reader?"
            );
            return Ok(None);
        }
        metadata => metadata?,
    };
    let mut options = File::options();
    options.read(true).write(true);
    let medium = if metadata.is_file() {
        Medium::File
    } else if is_device(&metadata) {
        #[cfg(target_os = "linux")]
        claim_whole_disk(&metadata, &mut options)?;
        Medium::Device
    } else {
        bail!("it is neither a file nor a block device");
    };
    let file = options.open(path).map_err(|error| explain(error, path))?;
    Ok(Some((file, medium)))
}

/// Adds the cure, if `path` is a device that could not be opened.
pub(crate) fn explain(error: io::Error, path: &Path) -> Error {
    match error.kind() {
        _ if !fs::metadata(path).is_ok_and(|metadata| is_device(&metadata)) => error.into(),
        ErrorKind::PermissionDenied => anyhow!(
            "{error}. If this is the card, `sudo chown $USER {}` lets you use it",
            path.display()
        ),
        ErrorKind::ResourceBusy => anyhow!("it is in use; unmount its partitions first"),
        ErrorKind::ReadOnlyFilesystem => anyhow!(LOCKED),
        _ => error.into(),
    }
}

/// Linux lets some read-only devices be opened for writing, and refuses only the writes.
pub(crate) fn explain_write(error: io::Error) -> Error {
    match error.kind() {
        ErrorKind::PermissionDenied => anyhow!(LOCKED),
        _ => error.into(),
    }
}

/// Whether two names lead to one file.
#[cfg(unix)]
pub(crate) fn is_same(one: &Path, other: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    let identity = |path| fs::metadata(path).map(|file| (file.dev(), file.ino()));
    matches!((identity(one), identity(other)), (Ok(one), Ok(other)) if one == other)
}

#[cfg(not(unix))]
pub(crate) fn is_same(one: &Path, other: &Path) -> bool {
    matches!((one.canonicalize(), other.canonicalize()), (Ok(one), Ok(other)) if one == other)
}

#[cfg(unix)]
fn is_device(metadata: &Metadata) -> bool {
    std::os::unix::fs::FileTypeExt::is_block_device(&metadata.file_type())
}

#[cfg(not(unix))]
fn is_device(_: &Metadata) -> bool {
    false
}

/// Refuses a partition, and has the open fail if any part of the disk is mounted.
#[cfg(target_os = "linux")]
fn claim_whole_disk(metadata: &Metadata, options: &mut fs::OpenOptions) -> Result<()> {
    use rustix::fs::{OFlags, major, minor};
    use std::os::unix::fs::{MetadataExt, OpenOptionsExt};

    let (major, minor) = (major(metadata.rdev()), minor(metadata.rdev()));
    ensure!(
        !Path::new(&format!("/sys/dev/block/{major}:{minor}/partition")).exists(),
        "it is a partition; name the whole card, such as /dev/sdb or /dev/mmcblk0"
    );
    options.custom_flags(OFlags::EXCL.bits().cast_signed());
    Ok(())
}
