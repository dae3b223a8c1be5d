//! Carries out what words ask of the host's files.

use alloc::string::String;

use super::{FileId, Files, OpenMode, sources};
use crate::{
    Error, FileRequest, ThrowCode,
    error::{Printable, Result},
    machine::{FileCall, Machine, Operation},
    words::{BINARY_BIT, READ_BIT, WRITE_BIT},
};

const PATH_LIMIT: u32 = 4096;

impl FileRequest {
    pub(crate) async fn serve(self, machine: &mut Machine, files: &mut impl Files) -> Result {
        match self.0 {
            FileCall::Include | FileCall::Require => {
                let again = matches!(self.0, FileCall::Include);
                match sources::include(machine, again, files).await? {
                    _ if again => Ok(()),
                    begun => machine.push_flag(begun),
                }
            }
            FileCall::Refill(file) => sources::refill(machine, file, files).await,
            FileCall::Reread(file) => {
                files.seek(file, machine.source()?.next_offset).await?;
                sources::refill(machine, file, files).await
            }
            FileCall::Discard(file) => {
                // Nothing was written to it, and the program may have closed it already.
                files.close(file).await.ok();
                Ok(())
            }
            FileCall::Operate(operation) => {
                let outcome = operation.perform(machine, files).await?;
                let results = *outcome.as_ref().unwrap_or(&[0; 2]);
                machine.push_cells(&results[..operation.results()])?;
                machine.push_ior(outcome.map(drop))
            }
        }
    }
}

/// What the host answered: up to two cells, or an error that becomes an `ior`.
type Outcome = Result<[i32; 2]>;

fn nothing(result: Result) -> Outcome {
    result.map(|()| [0; 2])
}

fn double(result: Result<u64>) -> Outcome {
    result.map(|n| [n as i32, (n >> 32) as i32])
}

impl Operation {
    /// How many cells the word leaves under its `ior`.
    fn results(self) -> usize {
        match self {
            Self::Open | Self::Create | Self::Read | Self::Status => 1,
            Self::ReadLine | Self::Position | Self::Size => 2,
            _ => 0,
        }
    }

    /// A fault in the arguments is thrown, and is the outer error.
    async fn perform(self, machine: &mut Machine, files: &mut impl Files) -> Result<Outcome> {
        if let Self::Open | Self::Create | Self::Delete | Self::Rename | Self::Status = self {
            return self.perform_on_path(machine, files).await;
        }
        if let Self::ReadFrom | Self::WriteTo = self {
            return self.transfer_by_path(machine, files).await;
        }
        let file = FileId(machine.pop()?);
        Ok(match self {
            Self::Close => nothing(files.close(file).await),
            Self::Flush => nothing(files.flush(file).await),
            Self::Position => double(files.position(file).await),
            Self::Size => double(files.size(file).await),
            Self::Seek => nothing(files.seek(file, machine.pop_double()? as u64).await),
            Self::Resize => nothing(files.resize(file, machine.pop_double()? as u64).await),
            Self::Write | Self::WriteLine => {
                let bytes = machine.pop_span()?;
                machine.burn_bytes(bytes.len as usize);
                let bytes = machine.view(bytes)?;
                nothing(match self {
                    Self::Write => files.write(file, bytes).await,
                    _ => files.write_line(file, bytes).await,
                })
            }
            _ => {
                let buffer = machine.pop_span()?;
                let buffer = machine.edit(buffer)?;
                let read = match self {
                    Self::Read => files.read_all(file, buffer).await.map(Some),
                    _ => files.next_line(file, buffer).await,
                };
                if let Ok(Some(len)) = read {
                    machine.burn_bytes(len);
                }
                read.map(|len| len.map_or([0; 2], |len| [len as i32, -1]))
            }
        })
    }

    async fn transfer_by_path(
        self,
        machine: &mut Machine,
        files: &mut impl Files,
    ) -> Result<Outcome> {
        let (path, offset) = (pop_path(machine)?, u64::from(machine.pop()? as u32));
        let bytes = machine.pop_span()?;
        machine.burn_bytes(bytes.len as usize);
        Ok(nothing(match (self, path) {
            (_, Err(error)) => Err(error),
            (Self::ReadFrom, Ok(path)) => {
                files.read_from(&path, offset, machine.edit(bytes)?).await
            }
            (_, Ok(path)) => files.write_to(&path, offset, machine.view(bytes)?).await,
        }))
    }

    async fn perform_on_path(
        self,
        machine: &mut Machine,
        files: &mut impl Files,
    ) -> Result<Outcome> {
        let access = if let Self::Open | Self::Create = self {
            machine.pop()?
        } else {
            0
        };
        let new_path = if let Self::Rename = self {
            pop_path(machine)?
        } else {
            Ok(String::new())
        };
        let (path, new_path) = match (pop_path(machine)?, new_path) {
            (Ok(path), Ok(new_path)) => (path, new_path),
            (Err(error), _) | (_, Err(error)) => return Ok(Err(error)),
        };
        let outcome = match self {
            Self::Delete => nothing(files.delete(&path).await),
            Self::Rename => nothing(files.rename(&path, &new_path).await),
            Self::Status => nothing(files.status(&path).await),
            _ => match OpenMode::of(access, matches!(self, Self::Create)) {
                Ok(mode) => files.open(&path, mode).await.map(|file| [file.0, 0]),
                Err(error) => Err(error),
            },
        };
        Ok(outcome.map_err(|error| about(&path, &error)))
    }
}

impl OpenMode {
    fn of(access: i32, create: bool) -> Result<Self> {
        if !(1..=READ_BIT | WRITE_BIT).contains(&(access & !BINARY_BIT)) {
            return Err(Error::new(
                ThrowCode::INVALID_ARGUMENT,
                "the access method must be r/o, w/o or r/w",
            ));
        }
        Ok(Self {
            read: access & READ_BIT != 0,
            write: access & WRITE_BIT != 0,
            create,
        })
    }
}

/// Pops `( addr len )`. The inner error is for text that cannot name a file.
pub(super) fn pop_path(machine: &mut Machine) -> Result<Result<String>> {
    let name = machine.pop_span()?;
    if name.len > PATH_LIMIT {
        return Ok(Err(Error::new(
            ThrowCode::NAME_TOO_LONG,
            "a path may have at most 4,096 bytes",
        )));
    }
    Ok(String::from_utf8(machine.copy_of(name)?)
        .map_err(|_| Error::new(ThrowCode::NO_SUCH_FILE, "the path is not UTF-8")))
}

/// Says which file an error is about.
pub(super) fn about(path: &str, error: &Error) -> Error {
    Error::formatted(
        error.code(),
        format_args!("{}: {error}", Printable(path.as_bytes())),
    )
}
