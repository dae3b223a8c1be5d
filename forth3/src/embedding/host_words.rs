//! Words that the host writes in Rust.

use alloc::sync::Arc;
use core::fmt;

use super::{Forth, HostClosure, Phase, Setup, seal::Seal};
use crate::{
    AsyncId, Error, ThrowCode, WordDoc,
    dictionary::{Dictionary, NAME_LIMIT, Name, Role},
    machine::Machine,
};

type HostFn<T> = fn(&mut Forth<T>) -> Result<(), Error>;
/// A [`HostClosure`] whose shape has been forgotten.
type Shapeless<T> = dyn Fn(&mut Forth<T>) -> Result<(), Error> + Send + Sync;

/// A host word with its help, for a static table.
pub struct Builtin<T> {
    doc: WordDoc,
    run: HostFn<T>,
}

impl<T> Builtin<T> {
    /// Declares a word: its name, its stack effect, one line of help, and what it does.
    pub const fn new(
        name: &'static str,
        effect: &'static str,
        help: &'static str,
        run: fn(&mut Forth<T>) -> Result<(), Error>,
    ) -> Self {
        Self {
            doc: WordDoc::new(name, effect, help),
            run,
        }
    }

    /// The word's name and help.
    pub const fn doc(&self) -> &WordDoc {
        &self.doc
    }
}

impl<T> fmt::Debug for Builtin<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Builtin").field(&self.doc.name).finish()
    }
}

pub(super) enum HostWord<T> {
    Plain(HostFn<T>),
    Typed(Arc<Shapeless<T>>),
}

impl<T> HostWord<T> {
    fn typed<Shape: 'static>(closure: impl HostClosure<T, Shape>) -> Self {
        Self::Typed(Arc::new(move |forth| closure.run_on(forth, Seal)))
    }
}

impl<T> Clone for HostWord<T> {
    fn clone(&self) -> Self {
        match self {
            Self::Plain(run) => Self::Plain(*run),
            Self::Typed(closure) => Self::Typed(Arc::clone(closure)),
        }
    }
}

/// Adding words. A new word hides any older one of the same name, and a program cannot forget a
/// host's word or any that is older. None can be added while a definition is open.
impl<T> Forth<T> {
    /// Adds a word that calls a Rust closure, whose signature gives the stack effect.
    ///
    /// The closure takes up to eight [`FromStack`](crate::FromStack) arguments, the last from the
    /// top of the stack, and returns anything that is [`ToStack`](crate::ToStack). Before them it
    /// may take the host context as `&mut T`, or the whole VM as `&mut Forth<T>`. Forks share the
    /// closure, so what changes belongs in the context.
    ///
    /// ```
    /// use forth3::{Config, Forth};
    ///
    /// let mut forth = Forth::new(Vec::new(), Config::default())?;
    /// forth.register("hypot", f64::hypot)?;
    /// forth.register("shout", |text: String| text.to_uppercase())?;
    /// forth.register("log", |log: &mut Vec<String>, line: String| log.push(line))?;
    ///
    /// forth.eval(r#"s" hello" shout log  3e 4e hypot"#)?;
    /// assert_eq!(forth.host(), &["HELLO"]);
    /// assert_eq!(forth.float_stack(), [5.0]);
    /// # Ok::<(), forth3::Error>(())
    /// ```
    pub fn register<Shape: 'static>(
        &mut self,
        name: &str,
        closure: impl HostClosure<T, Shape>,
    ) -> Result<(), Error> {
        self.add_named(name, HostWord::typed(closure))
    }

    /// As [`Forth::register`], with a stack effect and a line of text for `help`.
    ///
    /// ```
    /// use forth3::{Config, Forth, WordDoc};
    ///
    /// static ODD: WordDoc = WordDoc::new("odd?", "( n -- flag )", "Whether a number is odd.");
    ///
    /// let mut forth = Forth::new((), Config::default())?;
    /// forth.register_with_help(&ODD, |n: i32| n % 2 != 0)?;
    /// forth.eval("help odd?")?;
    /// assert!(String::from_utf8_lossy(forth.output().as_bytes()).contains(ODD.help));
    /// # Ok::<(), forth3::Error>(())
    /// ```
    pub fn register_with_help<Shape: 'static>(
        &mut self,
        doc: &'static WordDoc,
        closure: impl HostClosure<T, Shape>,
    ) -> Result<(), Error> {
        self.check_new_name(doc.name)?;
        let word = HostWord::typed(closure);
        triomphe::Arc::make_mut(&mut self.setup).add(&mut self.machine, Name::Declared(doc), word)
    }

    /// Adds a word that works the stacks for itself.
    ///
    /// ```
    /// use forth3::{Config, Error, Forth};
    ///
    /// fn print_hex(forth: &mut Forth<()>) -> Result<(), Error> {
    ///     let n = forth.pop()?;
    ///     write!(forth.output(), "{n:#x} ")
    /// }
    ///
    /// let mut forth = Forth::new((), Config::default())?;
    /// forth.add_builtin(".", print_hex)?;
    /// forth.eval("255 .")?;
    /// assert_eq!(forth.output().as_bytes(), b"0xff ");
    /// # Ok::<(), Error>(())
    /// ```
    pub fn add_builtin(
        &mut self,
        name: &str,
        run: fn(&mut Forth<T>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.add_named(name, HostWord::Plain(run))
    }

    /// Adds a family of words, which `help` lists under `topic`.
    pub fn add_builtins(
        &mut self,
        topic: &'static str,
        words: &'static [Builtin<T>],
    ) -> Result<(), Error> {
        for word in words {
            self.check_new_name(word.doc.name)?;
        }
        let setup = triomphe::Arc::make_mut(&mut self.setup);
        self.machine.add_topic(topic, |machine| {
            words.iter().try_for_each(|word| {
                setup.add(
                    machine,
                    Name::Declared(&word.doc),
                    HostWord::Plain(word.run),
                )
            })
        })
    }

    /// Adds a family of words that stop the VM with [`Stop::Async`](crate::Stop::Async). Gives the
    /// id of the first; the others follow in order.
    pub fn add_async_builtins(
        &mut self,
        topic: &'static str,
        words: &'static [WordDoc],
    ) -> Result<AsyncId, Error> {
        for word in words {
            self.check_new_name(word.name)?;
        }
        let first = self.setup.async_words;
        triomphe::Arc::make_mut(&mut self.setup).async_words += words.len() as u32;
        self.machine.add_topic(topic, |machine| {
            let mut words = words.iter().zip(first..);
            words.try_for_each(|(doc, id)| {
                machine.add_host_word(Name::Declared(doc), Role::Async(id))
            })
        })?;
        Ok(AsyncId(first))
    }

    /// Marks a word whose name means something else in other Forths. It works as before, but
    /// `find`, `[defined]` and their kin do not report it, so a portable program that asks for the
    /// customary word goes on to define its own.
    ///
    /// ```
    /// let mut forth = forth3::Forth::new((), Default::default())?;
    /// forth.register("random", || 4)?;
    /// forth.mark_homonym("random")?;
    /// forth.eval("random  [defined] random")?;
    /// assert_eq!(forth.stack(), [4, 0]);
    /// # Ok::<(), forth3::Error>(())
    /// ```
    pub fn mark_homonym(&mut self, name: &str) -> Result<(), Error> {
        let unknown = || Dictionary::unknown(name.as_bytes());
        let word = self.machine.find(name.as_bytes()).ok_or_else(unknown)?;
        self.machine.edit_dictionary()?[word].homonym = true;
        Ok(())
    }

    fn add_named(&mut self, name: &str, word: HostWord<T>) -> Result<(), Error> {
        self.check_new_name(name)?;
        let name = Name::stored(self.machine.store_text(name.as_bytes())?);
        triomphe::Arc::make_mut(&mut self.setup).add(&mut self.machine, name, word)
    }

    fn check_new_name(&self, name: &str) -> Result<(), Error> {
        if self.is_defining() {
            return Err(ThrowCode::COMPILER_NESTING.into());
        }
        if !(1..=NAME_LIMIT).contains(&name.len()) || name.bytes().any(|byte| byte <= b' ') {
            let rule = "a name has 1 to 255 bytes and no blanks, unlike ";
            return Err(Error::naming(
                ThrowCode::INVALID_ARGUMENT,
                rule,
                name.as_bytes(),
            ));
        }
        Ok(())
    }

    pub(super) fn run_host_word(&mut self, index: u32) -> Result<(), Error> {
        self.phase = Phase::InWord;
        let word = self.setup.words.get(index as usize);
        match word.ok_or_else(Dictionary::invalid_xt)?.clone() {
            HostWord::Plain(run) => run(self),
            HostWord::Typed(closure) => closure(self),
        }
    }
}

impl<T> Setup<T> {
    fn add(&mut self, machine: &mut Machine, name: Name, word: HostWord<T>) -> Result<(), Error> {
        let role = Role::Host(self.words.len() as u32);
        self.words.push(word);
        machine.add_host_word(name, role)
    }
}
