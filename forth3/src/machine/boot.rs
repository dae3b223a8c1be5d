//! Builds a new machine's dictionary from the static tables.

use alloc::vec::Vec;

use super::{Machine, SearchOrder, Settings, outer::Token, source::Origin};
use crate::{
    Config, ThrowCode, WordSet,
    compiler::op::Op,
    declare::{Declaration, Implementation},
    dictionary::{Dictionary, Name, Role, TopicRange, Word, WordId, WordList},
    error::Result,
    memory::Memory,
    quota::{Quota, Shared},
    word_sets::CORE,
};

impl Machine {
    pub(crate) fn new(config: &Config) -> Result<Self> {
        let sets = || Self::word_sets(config.word_sets).flat_map(|set| set.topics);
        let mut quota = Quota::new(config.memory);
        let built_in = sets().map(|topic| topic.words.len()).sum();
        let dictionary = Dictionary::new(built_in, config.reserved_definitions, &mut quota)?;
        let memory = Memory::new(&mut quota)?;
        // The margins of a stack are counted in 32 bits too.
        let limits = [config.data_stack, config.float_stack, config.return_stack]
            .map(|items| items.min(1 << 28));
        let dictionary = Shared::new(dictionary)?;
        let mut machine = Self::assemble(dictionary, memory, quota, Settings::of(config), limits);

        machine.order.set(&[WordList::INTERNAL, WordList::FORTH])?;
        machine.settings.keep_source = false;
        machine.push_source(Origin::Typed, Vec::new())?;
        for topic in sets() {
            machine.add_topic(topic.name, |machine| {
                topic
                    .words
                    .iter()
                    .try_for_each(|word| machine.install(word))
            })?;
        }
        let guarded = machine.dictionary.builtin("(guarded)")?;
        machine.edit_dictionary()?.guarded = guarded;
        machine.pop_source();
        machine.order = SearchOrder::default();
        machine.settings.keep_source = config.keep_source;
        machine.shrink();
        machine.quota.work = 0;
        Ok(machine)
    }

    /// The core, then the chosen sets, each after those that it needs and each only once.
    pub(crate) fn word_sets(
        chosen: &'static [&'static WordSet],
    ) -> impl Iterator<Item = &'static WordSet> {
        let all = move || {
            let with_needs = chosen.iter().flat_map(|set| set.needs.iter().chain([set]));
            [&CORE].into_iter().chain(with_needs.copied())
        };
        let is_first = move |&(at, set): &(_, &WordSet)| {
            !all().take(at).any(|earlier| core::ptr::eq(earlier, set))
        };
        all().enumerate().filter(is_first).map(|(_, set)| set)
    }

    /// Files the words that `add` adds under a topic.
    pub(crate) fn add_topic(
        &mut self,
        name: &'static str,
        add: impl FnOnce(&mut Self) -> Result,
    ) -> Result {
        let first = self.dictionary.len();
        add(self)?;
        let dictionary = self.dictionary.edit(&mut self.quota)?;
        let topic = TopicRange {
            name,
            words: first..dictionary.len(),
        };
        Ok(self.quota.push(&mut dictionary.topics, topic)?)
    }

    /// Adds a word that runs Rust code. No program can forget it, or any older word.
    pub(crate) fn add_rust_word(&mut self, word: Word) -> Result {
        let id = self
            .dictionary
            .edit(&mut self.quota)?
            .add_permanent(word, &mut self.quota)?;
        self.set_ops(id, &[Op::Builtin(id)])
    }

    fn install(&mut self, Declaration { doc, behaviour }: &'static Declaration) -> Result {
        let list = if behaviour.internal {
            WordList::INTERNAL
        } else {
            WordList::FORTH
        };
        let mut word = Word::new(Name::Declared(doc), Role::Builtin(behaviour), list);
        (word.immediate, word.compile_only) = (behaviour.immediate, behaviour.compile_only);
        let add = |machine: &mut Self, word| {
            machine
                .dictionary
                .edit(&mut machine.quota)?
                .add_permanent(word, &mut machine.quota)
        };
        match behaviour.implementation {
            Implementation::Ops(ops) => {
                let id = add(self, word)?;
                self.set_ops(id, ops)
            }
            Implementation::Forth(source) => {
                word.hidden = true;
                let id = add(self, word)?;
                self.compile_source(id, source)
            }
            Implementation::VaryingR(_) => {
                let id = add(self, word)?;
                self.set_ops(id, &[Op::VaryingR, Op::Builtin(id)])
            }
            _ => self.add_rust_word(word),
        }
    }

    /// The text interpreter is itself written in Forth, so this stands in for it.
    fn compile_source(&mut self, id: WordId, source: &str) -> Result {
        self.set_line(source.as_bytes())?;
        self.open_definition(id)?;
        loop {
            match self.interpret_token()? {
                Token::EndOfLine => break,
                Token::Handled => {}
                Token::Execute(word) => match self.dictionary[word].role {
                    Role::Builtin(behaviour) if let Some(routine) = behaviour.routine() => {
                        routine(self)?
                    }
                    _ => return Err(ThrowCode::UNSUPPORTED.into()),
                },
            }
        }
        self.close_definition()?;
        self.edit_dictionary()?[id].hidden = false;
        Ok(())
    }
}
