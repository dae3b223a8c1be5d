//! Saving a paused VM as bytes, and carrying on from those in another process.

use alloc::vec::Vec;
use core::any::Any;

use embassy_futures::block_on;

use super::{
    Forth, NOT_IN_WORD, Phase,
    handles::{Objects, Shared},
};
use crate::{
    Error, ThrowCode,
    image::{self, Bytes, Kind, ListWriter, Memo, damaged, records},
    machine::{
        Next,
        frozen::{Freezer, Lacking, Thawer},
    },
    pointer::try_box,
    quota::Quota,
};

/// Freezing and thawing. An image outlives a change of engine, of processor and of release.
impl<T> Forth<T> {
    /// The bytes from which [`Forth::thaw`] carries on: definitions, memory, stacks, pending output, and
    /// the job as far as it has come. This VM can carry on too.
    ///
    /// Call it between jobs, or after any stop of [`Forth::run`]. A word that has stopped the VM to
    /// wait, and has not been finished, is run again after the thaw. The image has nothing of the
    /// host's: not its context, nor what its [`FileId`](crate::FileId)s stand for.
    ///
    /// It fails if the program holds a handle, which [`Forth::freeze_with`] is for, inside a callback,
    /// and in a VM that is [terse](crate::Config::terse).
    ///
    /// ```
    /// use forth3::{Config, Forth, Fuel, Stop};
    ///
    /// let prepare = || {
    ///     let mut forth = Forth::new((), Config::strict())?;
    ///     forth.register("square", |n: i32| n * n).map(|()| forth)
    /// };
    /// let mut first = prepare()?;
    /// first.begin_line(": sum 0 1000 0 do i square + loop ;  sum")?;
    /// assert!(matches!(first.run(&mut Fuel(1500)), Stop::OutOfFuel));
    /// let image = first.freeze()?;
    ///
    /// let mut second = prepare()?;
    /// second.thaw(&image)?;
    /// second.finish()?;
    /// assert_eq!(second.stack(), [332_833_500]);
    /// # Ok::<(), forth3::Error>(())
    /// ```
    pub fn freeze(&mut self) -> Result<Vec<u8>, Error> {
        let message = "the program holds a handle, so it needs freeze_with";
        self.freeze_with(|_| Err(Error::new(ThrowCode::UNSUPPORTED, message)))
    }

    /// As [`Forth::freeze`]. `save` is given each object that the program [holds](Forth::hold), once,
    /// and gives bytes for [`Forth::thaw_with`]. If it gives `None`, the object stays behind, and its
    /// handles throw when they are next used.
    ///
    /// ```
    /// use forth3::{Config, Forth};
    /// use std::sync::Arc;
    ///
    /// let prepare = || {
    ///     let mut forth = Forth::new((), Config::strict())?;
    ///     forth.register("note", |text: String| Arc::new(text))?;
    ///     forth.register("length", |note: Arc<String>| note.len() as u32).map(|()| forth)
    /// };
    /// let mut first = prepare()?;
    /// first.eval(r#"s" milk" note constant shopping"#)?;
    /// let image = first.freeze_with(|it| Ok(it.downcast_ref().map(|note: &String| note.clone().into())))?;
    ///
    /// let mut second = prepare()?;
    /// second.thaw_with(&image, |bytes| Ok(Arc::new(String::from_utf8_lossy(bytes).into_owned())))?;
    /// second.eval("shopping length")?;
    /// assert_eq!(second.stack(), [4]);
    /// # Ok::<(), forth3::Error>(())
    /// ```
    pub fn freeze_with(
        &mut self,
        mut save: impl FnMut(&(dyn Any + Send + Sync)) -> Result<Option<Vec<u8>>, Error>,
    ) -> Result<Vec<u8>, Error> {
        let (mut objects, mut handles) = (ListWriter::default(), ListWriter::default());
        let (mut places, mut count) = (Memo::default(), 0_u32..);
        let bag = self.objects.as_ref().map(|it| &it.bag);
        for (handle, object) in bag.into_iter().flat_map(|bag| bag.iter()) {
            let write = || {
                let written = save(&**object)?.map(|bytes| objects.push(&Bytes(&bytes)));
                Ok(written.transpose()?.and_then(|()| count.next()))
            };
            if let Some(place) = places.get_or((Shared::as_ptr(object).addr(), 0), write)? {
                handles.push(&(handle, place))?;
            }
        }
        let next_handle = bag.map(|bag| bag.next_handle());
        let (mut freezer, again_from) = (Freezer::for_one(), self.again_from(false));
        let vm = freezer.add(&mut self.machine, again_from)?;
        let whole = records::Whole {
            common: Bytes(&freezer.finish()?),
            vm: Bytes(&vm),
            objects: objects.list(),
            handles: handles.list(),
            next_handle,
        };
        image::seal(Kind::Vm, &whole)
    }

    /// Puts a frozen VM's definitions, memory and job in the place of this one's. Carry the job on with
    /// [`Forth::run`] or [`Forth::finish`]. If this fails, nothing has changed.
    ///
    /// This VM keeps its host context, limits and engine. It must have every word that the frozen one's
    /// host had added, in any order, and the word sets that the program uses. A word that is missing is
    /// an error that names it.
    ///
    /// An image is untrusted input. All of it is checked, and is charged to this VM's memory limit. Words
    /// that either VM has [revoked](Forth::revoke) stay so. An image is refused if it would run one that
    /// this VM has revoked, other than by calling a definition that this VM has too. So if you trust an
    /// image, thaw it first and revoke afterwards.
    ///
    /// ```
    /// use forth3::{Config, Forth};
    ///
    /// let mut first = Forth::new((), Config::strict())?;
    /// first.register("beep", || ())?;
    /// let error = Forth::new((), Config::strict())?.thaw(&first.freeze()?).unwrap_err();
    /// assert_eq!(error.to_string(), "the image needs a word that is missing: beep");
    /// # Ok::<(), forth3::Error>(())
    /// ```
    pub fn thaw(&mut self, image: &[u8]) -> Result<(), Error> {
        let message = "the program holds a handle, so it needs thaw_with";
        self.thaw_with(image, |_| Err(Error::new(ThrowCode::UNSUPPORTED, message)))
    }

    /// As [`Forth::thaw`]. `restore` makes each object again from what [`Forth::freeze_with`] was
    /// given for it, and must check that, as it comes from the image.
    pub fn thaw_with(
        &mut self,
        image: &[u8],
        restore: impl FnMut(&[u8]) -> Result<Shared, Error>,
    ) -> Result<(), Error> {
        if self.machine.callbacks > 0
            || self.fuel_ceiling > 0
            || self.phase == Phase::InWord && !self.is_word_due
        {
            return Err(Error::new(
                ThrowCode::UNSUPPORTED,
                "a VM cannot thaw an image inside one of its words",
            ));
        }
        let whole: records::Whole = image::open(Kind::Vm, image)?;
        let (template, limit) = (&self.machine, self.machine.quota.limit);
        let mut thawer = block_on(Thawer::new(
            whole.common.0,
            template,
            Lacking::Refuse,
            &mut Quota::new(limit),
        ))?;
        let machine = thawer.thaw_like(whole.vm.0, template)?;
        self.objects = self.thaw_objects(&whole, restore)?;
        let mut engine = core::mem::replace(&mut self.machine, machine).engine;
        engine.iter_mut().for_each(|engine| engine.0.discard());
        self.set_engine(engine);
        self.take_up_thawed_job();
        Ok(())
    }

    fn thaw_objects(
        &self,
        whole: &records::Whole,
        mut restore: impl FnMut(&[u8]) -> Result<Shared, Error>,
    ) -> Result<Option<alloc::boxed::Box<Objects>>, Error> {
        let Some(next_handle) = whole.next_handle else {
            return Ok(None);
        };
        let (count, limit) = (whole.handles.iter().count(), self.setup.handles);
        if count.max(whole.objects.iter().count()) > limit as usize {
            let message = format_args!("a program may hold at most {limit} handles");
            return Err(Error::formatted(ThrowCode::OUT_OF_MEMORY, message));
        }
        let (mut objects, mut restored) = (try_box(Objects::new())?, Vec::new());
        for bytes in whole.objects.iter() {
            Quota::unlimited().push(&mut restored, restore(bytes?.0)?)?;
        }
        for held in whole.handles.iter() {
            let (handle, place) = held?;
            let object = restored
                .get(place as usize)
                .filter(|_| !objects.bag.contains(handle));
            objects.bag.restore(
                handle,
                Some(object.ok_or_else(|| damaged("a handle"))?.clone()),
            )?;
        }
        objects.count = count as u32;
        objects.bag.skip_to(next_handle);
        Ok(Some(objects))
    }

    /// Runs on as far as freezing would, and says whether it was there already. This is for a host that
    /// must see the output and the stops of that before it freezes.
    #[doc(hidden)]
    pub fn reach_safe_point(&mut self) -> Result<bool, Error> {
        self.machine.reach_safe_point()
    }

    /// Where the data stack's top was, if the word that has just been run is to be run again.
    pub(super) fn again_from(&self, is_waiting: bool) -> Option<usize> {
        let is_due = self.phase == Phase::InWord && self.is_word_due;
        (is_due || is_waiting).then_some(self.top_at_word as usize)
    }

    pub(super) fn take_up_thawed_job(&mut self) {
        self.phase = if self.machine.next == Next::Idle {
            Phase::Free
        } else {
            Phase::Paused
        };
        (self.top_at_word, self.is_word_due) = (0, false);
        (self.fuel_at_stop, self.fuel_given) = (NOT_IN_WORD, 0);
    }
}
