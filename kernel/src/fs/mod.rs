//! Files.
//!
//! ```text
//! task, words, boot            what Forth sees: file ids, `ls`, `boot.fs`
//!   FileSystem, File, Draft    shared by all tasks; safe to abandon mid-call
//!     Disk                     open files and their buffers
//!       Volume                 Fat, or a folder on the simulator's host
//!         BlockDevice          a platform's driver, or RamDisk
//! ```
//!
//! A platform with a disk calls `mount(&kernel, Fat::new(&kernel, device))`.

mod block;
mod boot;
mod contents;
mod disk;
mod error;
mod fat;
mod file;
mod listing;
mod path;
mod ram_disk;
mod room;
mod system;
mod task;
mod volume;
mod words;

/// For implementing [`Volume`].
pub use async_trait::async_trait;
pub use block::{BLOCK_SIZE, BlockDevice, DeviceError, MAX_TRANSFER, Medium};
pub(crate) use boot::allow_rescue;
pub use error::{Error, Result};
pub use fat::{Fat, format};
pub use file::{Draft, File};
pub use listing::{Entry, Listing};
pub use path::Path;
pub use ram_disk::RamDisk;
pub(crate) use room::make_sure_of;
pub use system::{FileSystem, mount};
pub(crate) use task::resolve;
pub use volume::{Access, Handle, Metadata, Opening, Space, Volume};
pub(crate) use words::parse_file_name;

/// The families of words that this module gives every shell.
pub(crate) static FAMILIES: &[&crate::Words] = &[&words::WORDS];

/// The most that FAT allows. It holds on the host too, so programs move freely.
const MAX_FILE_SIZE: u64 = u32::MAX as u64;
/// Files open at once, in all tasks together.
const MAX_OPEN_FILES: usize = 512;
