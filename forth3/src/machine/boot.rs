//! Builds a new machine's dictionary from the static tables.

use alloc::vec::Vec;

use super::{
    Declaration, Implementation, Lexicon, Machine, Origin, SearchOrder, Settings, Topic,
    outer::Token,
};
use crate::{
    ThrowCode,
    dictionary::{Name, Op, Role, TopicRange, Word, WordId, WordList},
    error::Result,
    memory::Memory,
    quota::Quota,
};

impl Machine {
    /// A machine with the words of `topics`, and room for `spare` definitions. `depths` are the
    /// limits of the data, float and return stacks.
    pub(crate) fn new<Topics: Iterator<Item = &'static &'static Topic>>(
        topics: impl Fn() -> Topics,
        spare: u16,
        depths: [u32; 3],
        mut quota: Quota,
        settings: Settings,
    ) -> Result<Self> {
        let built_in = topics().map(|topic| topic.words.len()).sum();
        let lexicon = Lexicon::new(built_in, spare, &mut quota)?;
        let memory = Memory::new(&mut quota)?;
        // The margins of a stack are counted in 32 bits too.
        let depths = depths.map(|items| items.min(1 << 28));
        let mut machine = Self::assemble(lexicon, memory, quota, settings, depths);

        machine.order.set(&[WordList::INTERNAL, WordList::FORTH])?;
        machine.settings.keep_source = false;
        machine.push_source(Origin::Typed, Vec::new())?;
        for Topic { name, words } in topics() {
            machine.add_topic(name, |machine| {
                words.iter().try_for_each(|word| machine.install(word))
            })?;
        }
        let guarded = machine.dictionary.builtin("(guarded)")?;
        machine.edit_dictionary()?.guarded = guarded;
        machine.pop_source();
        machine.order = SearchOrder::default();
        machine.settings.keep_source = settings.keep_source;
        machine.shrink();
        machine.quota.work = 0;
        Ok(machine)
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

    /// Adds a word of the host's. No program can forget it, or any older word.
    pub(crate) fn add_host_word(&mut self, name: Name, role: Role) -> Result {
        let word = Word::new(name, role, WordList::FORTH);
        let dictionary = self.dictionary.edit(&mut self.quota)?;
        let id = dictionary.add_permanent(word, &mut self.quota)?;
        self.set_ops(id, &[Op::Builtin(id)])
    }

    fn install(&mut self, declaration: &'static Declaration) -> Result {
        let lexicon = self.dictionary.edit(&mut self.quota)?;
        let id = lexicon.add_builtin(declaration, &mut self.quota)?;
        match declaration.behaviour.implementation {
            Implementation::Ops(ops) => self.set_ops(id, ops),
            Implementation::Forth(source) => self.compile_source(id, source),
            Implementation::VaryingR(_) => self.set_ops(id, &[Op::VaryingR, Op::Builtin(id)]),
            _ => self.set_ops(id, &[Op::Builtin(id)]),
        }
    }

    /// The text interpreter is itself written in Forth, so this stands in for it.
    fn compile_source(&mut self, id: WordId, source: &str) -> Result {
        self.edit_dictionary()?[id].hidden = true;
        self.set_line(source.as_bytes())?;
        self.open_definition(id)?;
        loop {
            match self.interpret_token()? {
                Token::EndOfLine => break,
                Token::Handled => {}
                Token::Execute(word) => {
                    let routine = self.dictionary.routine(word.index());
                    routine.ok_or(ThrowCode::UNSUPPORTED)?(self)?
                }
            }
        }
        self.close_definition()?;
        self.edit_dictionary()?[id].hidden = false;
        Ok(())
    }
}
