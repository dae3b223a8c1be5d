//! What the page does with the machine's files.

use holdall_kernel::fs::{self, Error, FileSystem, Metadata, Path};
use wasm_bindgen::prelude::*;

use crate::machine::Machine;

/// How many numbered names are tried for a file whose own is taken.
const MOST_NAMESAKES: u32 = 1000;

/// One thing in a folder.
#[wasm_bindgen(getter_with_clone)]
pub struct Entry {
    #[wasm_bindgen(readonly)]
    pub name: String,
    /// A folder has none.
    #[wasm_bindgen(readonly)]
    pub size: Option<f64>,
}

#[wasm_bindgen]
impl Machine {
    pub async fn list(&self, folder: String) -> Result<Vec<Entry>, JsError> {
        let entries = self.at(folder, async |files, folder| files.list(&folder).await);
        let entry = |entry: fs::Entry| Entry {
            name: entry.name,
            size: match entry.metadata {
                Metadata::File { size } => Some(size as f64),
                _ => None,
            },
        };
        Ok(entries.await?.into_iter().map(entry).collect())
    }

    pub async fn load(&self, path: String) -> Result<Vec<u8>, JsError> {
        let load = async |files: FileSystem, path| files.load(&path, usize::MAX).await;
        self.at(path, load).await
    }

    /// Saves a file without replacing another, and gives the path that has these contents now.
    pub async fn add(&self, path: String, contents: Vec<u8>) -> Result<String, JsError> {
        let add = async move |files, path| add(&files, &path, &contents).await;
        Ok(self.at(path, add).await?.to_string())
    }

    /// Puts the file at `from` in place of another. Like any save, it leaves one or the other whole.
    pub async fn replace(&self, path: String, from: String) -> Result<(), JsError> {
        self.at(path, async move |files, path| {
            let from = Path::root().join(from)?;
            let contents = files.load(&from, usize::MAX).await?;
            files.save(&path, &contents).await?;
            files.remove(&from).await
        })
        .await
    }

    #[wasm_bindgen(js_name = makeFolder)]
    pub async fn make_folder(&self, path: String) -> Result<(), JsError> {
        self.at(path, async |files, path| {
            match files.metadata(&path).await {
                Ok(Metadata::Folder) => Ok(()),
                _ => files.make_folder(&path).await,
            }
        })
        .await
    }

    /// Puts on the disk all that has been written to files that are still open.
    pub async fn flush(&self) -> Result<(), JsError> {
        let flush = async |files: FileSystem, _| files.flush_all().await;
        self.at("/".into(), flush).await
    }
}

impl Machine {
    pub(crate) async fn at<T: 'static>(
        &self,
        path: String,
        work: impl AsyncFnOnce(FileSystem, Path) -> fs::Result<T> + 'static,
    ) -> Result<T, JsError> {
        let (files, path) = (FileSystem::of(&self.kernel)?, Path::root().join(path)?);
        Ok(self.job(async { work(files, path).await }).await??)
    }
}

async fn add(files: &FileSystem, wanted: &Path, contents: &[u8]) -> fs::Result<Path> {
    let (folder, name) = wanted.split().ok_or(Error::BadName)?;
    let dot = name.rfind('.').filter(|&dot| dot > 0);
    let (stem, extension) = name.split_at(dot.unwrap_or(name.len()));
    for number in 1..=MOST_NAMESAKES {
        let path = match number {
            1 => wanted.clone(),
            _ => folder.join(format!("{stem}-{number}{extension}"))?,
        };
        match files.metadata(&path).await {
            Err(Error::NotFound) => return files.save(&path, contents).await.map(|()| path),
            Err(error) => return Err(error),
            Ok(Metadata::File { size }) if size == contents.len() as u64 => {
                if files.load(&path, contents.len()).await? == contents {
                    return Ok(path);
                }
            }
            Ok(_) => {}
        }
    }
    Err(Error::Exists)
}
