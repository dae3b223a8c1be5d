//! Keeps the machine saved and halted while its page is hidden, as it may never be shown again.

use std::hash::{DefaultHasher, Hasher};

use futures_channel::oneshot;
use holdall_kernel::{
    Kernel,
    forth3::Error,
    fs::{FileSystem, Path},
};
use wasm_bindgen::prelude::*;

use crate::machine::Machine;

const IMAGE: &str = "/hibernate.img";

/// A suspended machine's job, which waits for one and answers with the other.
pub(crate) struct Absence {
    end: oneshot::Sender<()>,
    ended: oneshot::Receiver<()>,
}

#[wasm_bindgen]
impl Machine {
    /// Whether it could be thrown away with nothing lost.
    #[wasm_bindgen(js_name = hasYetToBoot)]
    pub fn has_yet_to_boot(&self) -> bool {
        self.kernel.has_yet_to_boot()
    }

    /// Writes the image, and halts every task until `wake`.
    pub async fn suspend(&self) -> Result<(), JsError> {
        let (save, saved) = oneshot::channel::<Result<(), Error>>();
        let ((end, is_to_end), (has_ended, ended)) = (oneshot::channel(), oneshot::channel());
        self.absence.set(Some(Absence { end, ended }));
        let kernel = self.kernel.clone();
        self.kernel.spawn("absence", async move {
            let suspended = match kernel.suspend().await {
                Ok(suspended) => suspended,
                Err(error) => return drop(save.send(Err(error))),
            };
            _ = save.send(Ok(()));
            let ours = fingerprint(&kernel).await;
            _ = is_to_end.await;
            // Another tab may have left its own image since, or have the disk still.
            if fingerprint(&kernel).await == ours {
                _ = suspended.wake().await;
            }
            _ = has_ended.send(());
        });
        let saved = self.job(saved).await?;
        saved?.map_err(|error| JsError::new(&error.to_string()))
    }

    /// Removes the image, and lets the tasks go on.
    pub async fn wake(&self) -> Result<(), JsError> {
        if let Some(Absence { end, ended }) = self.absence.take() {
            _ = end.send(());
            _ = self.job(ended).await?;
        }
        Ok(())
    }

    #[wasm_bindgen(js_name = hasImage)]
    pub async fn has_image(&self) -> bool {
        let look = async |files: FileSystem, path| files.metadata(&path).await;
        self.at(IMAGE.into(), look).await.is_ok()
    }
}

async fn fingerprint(kernel: &Kernel) -> Option<u64> {
    let (files, path) = (FileSystem::of(kernel).ok()?, Path::root().join(IMAGE).ok()?);
    let mut hasher = DefaultHasher::new();
    hasher.write(&files.load(&path, usize::MAX).await.ok()?);
    Some(hasher.finish())
}
