//! Says among a definition's operations which file, line and word of the source each comes from.

use super::{BLOCK_LINE, Machine, Origin};
use crate::{
    compiler::{Local, Marks},
    dictionary::{NAME_LIMIT, Note, Op, WordId},
    error::{Result, try_string},
};

impl Machine {
    /// What the side table says of a word before its operations.
    pub(super) fn preface<'a>(
        &self,
        word: WordId,
        locals: &'a [Local],
    ) -> impl Iterator<Item = Note<'a>> + use<'a> {
        let is_kept = self.settings.keep_source;
        let definition = self.definitions.last();
        let definition = definition.filter(|it| it.word == word && is_kept);
        let owner = definition.map(|it| it.named).filter(|&it| it != word);
        let indent = definition.map(|it| it.began.column.saturating_sub(1));
        let locals = locals.iter().map(move |local| {
            let len = if is_kept { NAME_LIMIT } else { 0 };
            Note::Local(local.shape, &local.name[..local.name.len().min(len)])
        });
        let indent = indent.filter(|&indent| indent > 0).map(Note::Indent);
        owner
            .map(Note::Owner)
            .into_iter()
            .chain(indent)
            .chain(locals)
    }

    /// The marks that say where the text interpreter is, less what `marks` has said already.
    pub(super) fn mark_line(&mut self, marks: &mut Marks) -> Result<[Option<Op>; 2]> {
        let source = self.sources.iter().rfind(|source| source.has_lines());
        let Some(source) = source.filter(|_| self.settings.diagnostics.is_some()) else {
            return Ok([None; 2]);
        };
        let (block, line) = match source.origin {
            Origin::Block => (
                Some(try_string(&format_args!("block {}", source.line_offset))?),
                source.word_start / BLOCK_LINE + 1,
            ),
            _ => (None, source.line_number),
        };
        let name = block.as_deref().map(str::as_bytes).or(source.name());
        let place = Some((source.serial, line));
        let Some(name) = name.filter(|_| block.is_some() || marks.line != place) else {
            return Ok([None; 2]);
        };
        let dictionary = self.dictionary.edit(&mut self.quota)?;
        let file = dictionary.store_file(name, &source.identity, &mut self.quota)?;
        let is_new_file = marks.file.replace(file) != Some(file);
        let is_new_line = core::mem::replace(&mut marks.line, place) != place;
        Ok([
            is_new_file.then_some(Op::File(file)),
            is_new_line.then_some(Op::Line(line)),
        ])
    }

    /// Adds to the open definition the marks of what comes next, with its word if `has_token`.
    pub(super) fn mark(&mut self, has_token: bool) -> Result {
        let Some(definition) = self.definitions.last() else {
            return Ok(());
        };
        let mut marks = definition.marks;
        let source = self.sources.get(definition.source_depth.wrapping_sub(1));
        let is_kept = has_token && self.settings.keep_source && self.settings.diagnostics.is_some();
        let token = source.filter(|_| is_kept).map(|source| {
            definition.text.len() as u32 + source.word_start.saturating_sub(definition.text_from)
        });
        let token = token.filter(|&token| marks.token.replace(token) != Some(token));
        let [file, line] = self.mark_line(&mut marks)?;
        let (definition, quota) = self.growing_definition()?;
        for op in [file, line, token.map(Op::Token)].into_iter().flatten() {
            quota.push(&mut definition.body.ops, op)?;
            marks.count += 1;
        }
        definition.marks = marks;
        Ok(())
    }
}
