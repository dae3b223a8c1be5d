//! Messages that name a device that cannot be used, and what to do about it.

use std::{
    io::{self, ErrorKind},
    path::Path,
};

/// What to do about one kind of device.
#[derive(Clone, Copy)]
pub(crate) struct Cure {
    pub(crate) if_missing: &'static str,
    pub(crate) if_denied: &'static str,
}

impl Cure {
    pub(crate) fn explain(self, device: impl AsRef<Path>, error: &io::Error) -> String {
        let device = device.as_ref().display();
        let has_no_driver = matches!(error.raw_os_error(), Some(libc::ENODEV | libc::ENXIO));
        if error.kind() == ErrorKind::NotFound || has_no_driver {
            format!("{device} is missing. {}", self.if_missing)
        } else if error.kind() == ErrorKind::PermissionDenied {
            format!("{device}: permission denied. {}", self.if_denied)
        } else {
            format!("{device}: {error}")
        }
    }
}
