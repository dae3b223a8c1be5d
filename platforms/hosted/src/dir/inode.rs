//! What Unix knows of a file apart from its name. Other hosts tell less.

pub(super) use host::*;

#[cfg(unix)]
mod host {
    use std::{io, os::unix::fs::fchown};

    use cap_std::fs::{
        File, Metadata, MetadataExt, OpenOptions, OpenOptionsExt, Permissions, PermissionsExt,
    };

    pub(in crate::dir) fn identity(found: &Metadata) -> Option<u128> {
        Some(u128::from(found.dev()) << 64 | u128::from(found.ino()))
    }

    pub(in crate::dir) fn has_other_names(found: &Metadata) -> bool {
        !found.is_dir() && found.nlink() > 1
    }

    /// Only its owner may open a file that is made with these options.
    pub(in crate::dir) fn make_private(options: &mut OpenOptions) {
        options.mode(0o600);
    }

    pub(in crate::dir) fn copy_owner(from: &Metadata, to: &File) -> io::Result<()> {
        let now = to.metadata()?;
        if (now.uid(), now.gid()) == (from.uid(), from.gid()) {
            return Ok(());
        }
        fchown(to, Some(from.uid()), Some(from.gid()))
    }

    /// Only for its owner.
    pub(in crate::dir) fn allow_writing(permissions: &mut Permissions) {
        permissions.set_mode(permissions.mode() | 0o200);
    }
}

#[cfg(not(unix))]
mod host {
    use std::io;

    use cap_std::fs::{File, Metadata, OpenOptions, Permissions};

    pub(in crate::dir) fn identity(_: &Metadata) -> Option<u128> {
        None
    }

    pub(in crate::dir) fn has_other_names(_: &Metadata) -> bool {
        false
    }

    pub(in crate::dir) fn make_private(_: &mut OpenOptions) {}

    pub(in crate::dir) fn copy_owner(_: &Metadata, _: &File) -> io::Result<()> {
        Ok(())
    }

    pub(in crate::dir) fn allow_writing(permissions: &mut Permissions) {
        permissions.set_readonly(false);
    }
}
