//! A disagreement between a definition and its comment, in words.

use alloc::string::String;
use core::fmt;

use super::{
    effect::{Depth, Effect},
    judge::Fault,
};

/// A definition that disagrees with its stack comment. It displays as one line.
pub struct Finding {
    /// The file that it is in, unless it was typed.
    pub file: Option<String>,
    /// The line of the branch, `exit` or loop at fault, or else the first of the definition.
    pub line: u32,
    pub(super) name: String,
    pub(super) comment: String,
    /// What the comment lists, so that the code's effect can be shown from the same depth.
    pub(super) inputs: Depth,
    pub(super) fault: Fault,
}

impl Finding {
    /// The word and both effects, with no place, for a narrow screen.
    pub fn brief(&self) -> impl fmt::Display {
        fmt::from_fn(|f| {
            let (name, comment) = (&self.name, &self.comment);
            match self.fault {
                Fault::Count(effect) => write!(f, "{name} does {}", self.padded(effect)),
                Fault::Branches { one, .. } => {
                    write!(f, "a branch of {name} does {}", self.padded(one))
                }
                Fault::Loop(by) => {
                    return write!(f, "a loop in {name} {comment} does {} a turn", turn(by));
                }
            }?;
            write!(f, ", not {comment}")
        })
    }

    fn padded(&self, mut effect: Effect) -> Effect {
        // A comment may count floats among its cells.
        let floats = effect.takes.floats.saturating_sub(self.inputs.floats);
        effect.takes = effect.takes.max(self.inputs - Depth::new(floats.max(0), 0));
        effect
    }
}

fn turn(net: Depth) -> Effect {
    let takes = Depth::ZERO - net.min(Depth::ZERO);
    Effect { takes, net }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(file) = &self.file {
            write!(f, "{file}:{}: ", self.line)?;
        }
        let (what, part, effect) = match self.fault {
            Fault::Count(effect) => ("wrong count", "the code", self.padded(effect)),
            Fault::Branches { one, .. } => ("branches disagree", "one path", self.padded(one)),
            Fault::Loop(by) if by.total() < 0 => ("a loop shrinks the stack", "a turn", turn(by)),
            Fault::Loop(by) => ("a loop grows the stack", "a turn", turn(by)),
        };
        let (name, comment) = (&self.name, &self.comment);
        write!(
            f,
            "{what} in {name}: the comment says {comment}, but {part} does {effect}"
        )?;
        match self.fault {
            Fault::Branches { another, .. } => write!(f, " and another {}", self.padded(another)),
            _ => Ok(()),
        }
    }
}

impl fmt::Display for Effect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let items = |count: i32, name: char| {
            fmt::from_fn(move |f| match count {
                ..=6 => (0..count).try_for_each(|_| write!(f, " {name}")),
                _ => write!(f, " {count}*{name}"),
            })
        };
        let (takes, leaves) = (self.takes, self.leaves());
        let has_floats = takes.floats != 0 || leaves.floats != 0;
        if !has_floats || takes.cells != 0 || leaves.cells != 0 {
            let (takes, leaves) = (items(takes.cells, 'x'), items(leaves.cells, 'x'));
            write!(f, "({takes} --{leaves} )")?;
            f.write_str(if has_floats { " " } else { "" })?;
        }
        if has_floats {
            let (takes, leaves) = (items(takes.floats, 'r'), items(leaves.floats, 'r'));
            write!(f, "( F:{takes} --{leaves} )")?;
        }
        Ok(())
    }
}
