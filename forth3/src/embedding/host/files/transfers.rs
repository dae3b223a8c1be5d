//! The transfers that are made of several calls, for a host that does not make them its own way.

use super::{FileId, Files, OpenMode, requests::about};
use crate::{ThrowCode, error::Result, machine::without_line_ending};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// Fills `buffer`, or as much of it as the file can.
pub(super) async fn read(
    file: FileId,
    buffer: &mut [u8],
    files: &mut (impl Files + ?Sized),
) -> Result<usize> {
    let mut len = 0;
    while len < buffer.len() {
        match files.read(file, &mut buffer[len..]).await? {
            0 => break,
            read => len += read,
        }
    }
    Ok(len)
}

/// Reads a line, or as much as fits, and gives its length unless the file has ended.
pub(super) async fn read_line(
    file: FileId,
    buffer: &mut [u8],
    files: &mut (impl Files + ?Sized),
) -> Result<Option<usize>> {
    if buffer.is_empty() {
        return Ok((files.position(file).await? < files.size(file).await?).then_some(0));
    }
    let (mut len, mut ended) = (0, false);
    while len < buffer.len() && !ended {
        // A host may read all that it is offered and seek back, so it is offered little at first.
        let end = buffer.len().min(2 * len + 128);
        let read = files.read_line(file, &mut buffer[len..end]).await?;
        len = end.min(len + read);
        ended = read == 0 || buffer[len - 1] == b'\n';
        if buffer[..len].starts_with(BYTE_ORDER_MARK)
            && files.position(file).await.is_ok_and(|at| at == len as u64)
        {
            buffer.copy_within(BYTE_ORDER_MARK.len()..len, 0);
            len -= BYTE_ORDER_MARK.len();
        }
    }
    if !ended && buffer.ends_with(b"\r") {
        let mut next = [0];
        ended = files.read(file, &mut next).await? == 0 || next == *b"\n";
        if !ended {
            let past = files.position(file).await?;
            files.seek(file, past.saturating_sub(1)).await?;
        }
    }
    Ok(match len {
        0 => None,
        _ if ended => Some(without_line_ending(&buffer[..len]).len()),
        _ => Some(len),
    })
}

pub(super) async fn read_from(
    path: &str,
    offset: u64,
    buffer: &mut [u8],
    files: &mut (impl Files + ?Sized),
) -> Result {
    let file = files.open(path, OpenMode::READ).await;
    let file = file.map_err(|error| about(path, &error))?;
    let transfer = async {
        // Not every host can seek past the end.
        if offset < files.size(file).await? {
            files.seek(file, offset).await?;
            files.read_all(file, buffer).await?;
        }
        Ok(())
    };
    let read = transfer.await;
    files.close(file).await.ok();
    read
}

pub(super) async fn write_to(
    path: &str,
    offset: u64,
    bytes: &[u8],
    files: &mut (impl Files + ?Sized),
) -> Result {
    let mode = |create| OpenMode {
        read: true,
        write: true,
        create,
    };
    let file = match files.open(path, mode(false)).await {
        Err(error) if error.code() == ThrowCode::NO_SUCH_FILE => files.open(path, mode(true)).await,
        opened => opened,
    };
    let file = file.map_err(|error| about(path, &error))?;
    let transfer = async {
        if files.size(file).await? < offset {
            files.resize(file, offset).await?;
        }
        files.seek(file, offset).await?;
        files.write(file, bytes).await
    };
    let written = transfer.await;
    written.and(files.close(file).await)
}
