//! Mends a running program with the words of a file that a copy of it has just loaded.
//!
//! Each old word keeps its place and its token, and takes the code of the new word of its name. All that
//! calls it is compiled again, and the running words move to that code.

mod data;
mod pairing;
mod partners;
mod recompiling;
mod running;

use alloc::vec::Vec;

use data::Fate;
use pairing::Pairs;
use recompiling::Recompiler;
use running::Running;

use super::Machine;
use crate::{
    dictionary::WordId,
    error::{Error, Result, ThrowCode},
    memory::Variable,
    quota::Quota,
};

/// How many words a file has changed, and how many it has added.
#[derive(Default)]
pub(crate) struct Mended {
    pub(crate) changed: usize,
    pub(crate) added: usize,
    /// The tables that are not as the file has them.
    pub(crate) kept: Vec<WordId>,
    /// The words whose data is in a new place.
    pub(crate) moved: Vec<WordId>,
}

impl Mended {
    fn note(&mut self, word: WordId, fate: Fate) -> Result {
        let list = match fate {
            Fate::Kept => return Ok(()),
            Fate::KeptUnlike => &mut self.kept,
            Fate::Moved | Fate::Replaced => &mut self.moved,
        };
        Ok(Quota::unlimited().push(list, word)?)
    }
}

impl Machine {
    /// An idle copy for the file to be loaded into. This machine must not run until it has been mended.
    pub(crate) fn copy_for_mending(&mut self) -> Result<Self> {
        self.reach_safe_point()?;
        if self.settings.diagnostics.is_none() || self.callbacks > 0 || !self.definitions.is_empty()
        {
            let message = "it is in the middle of a definition or a callback";
            return Err(Error::new(ThrowCode::UNSUPPORTED, message));
        }
        let (memory, quota) = self.copy_memory()?;
        let mut copy = self.fork(memory, quota);
        (copy.engine, copy.settings.head_start) = (None, 0);
        copy.memory.set(Variable::Base, 10);
        copy.memory.clear_scratch();
        copy.edit_dictionary()?.facts.being_mended = self.dictionary.len();
        Ok(copy)
    }

    /// Whether the word of Rust's that is due has this name.
    pub(crate) fn is_running(&self, name: &str) -> bool {
        self.builtin_before(self.pc)
            .is_some_and(|word| self.dictionary.name(word) == name.as_bytes())
    }

    /// Gives up all that is running, and goes on at the next line of the innermost file, or of the outermost.
    pub(crate) fn skip_line(&mut self, of_outermost: bool) -> Result {
        let files = self
            .sources
            .iter()
            .take_while(|source| source.is_file_like())
            .count();
        let files = if of_outermost { files.min(1) } else { files };
        self.drop_all_but_sources(files);
        self.data.clear();
        self.floats.clear();
        // An outer file loses the rest of the line that included the next.
        (0..files).try_for_each(|_| self.call_builtin("(interpret-lines)"))
    }

    /// If it fails or is dropped, nothing has changed.
    pub(crate) async fn mend(
        &mut self,
        mut loaded: Self,
        give_way: &impl AsyncFn(),
    ) -> Result<Mended> {
        let pairs = Pairs::find(self, &mut loaded)?;
        let mut running = Running::of(self)?;
        let mut recompiler = Recompiler::new(&mut loaded, &pairs)?;
        running.plan(&mut recompiler)?;
        let changed = recompiler.run(give_way).await?;
        let stack = running.moved(self, &loaded.dictionary, &changed)?;

        let first_own_word = self.dictionary.first_own_word();
        let dictionary = loaded.edit_dictionary()?;
        dictionary.set_first_own_word(first_own_word);
        dictionary.facts.being_mended = 0;
        if !pairs.has_new_data {
            dictionary.drop_data_of(WordId::at(pairs.first_new), self.memory.here());
        }
        // So no machine code that was made from the old words seems to fit.
        dictionary.facts.revocations = dictionary.facts.revocations.wrapping_add(1);
        self.memory
            .prepare_for_additions(&loaded.memory, &mut self.quota)?;

        loaded.dictionary.succeed(&self.dictionary);
        self.dictionary = loaded.dictionary;
        self.memory
            .take_additions(loaded.memory, pairs.has_new_data);
        stack.put_in(self);
        self.recount();
        Ok(pairs.summary)
    }
}
