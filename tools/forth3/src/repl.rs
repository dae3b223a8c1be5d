//! The prompt: line editing, history and completion.

use std::{
    collections::BTreeSet,
    env,
    io::{self, IsTerminal},
    path::PathBuf,
};

use forth3::{Terminal, ThrowCode};
use rustyline::{
    Behavior, CompletionType, Config, Context, Editor, Helper,
    completion::{Completer, FilenameCompleter},
    error::ReadlineError,
    highlight::Highlighter,
    hint::Hinter,
    history::FileHistory,
    validate::Validator,
};

use crate::{
    complain, say,
    session::{End, Session},
};

const HISTORY_ENTRIES: usize = 10_000;

/// Runs lines until `bye` or the end of the input. An error ends only its own line.
pub(crate) fn run(session: &mut Session) -> io::Result<()> {
    if !io::stdin().is_terminal() {
        return run_piped(session);
    }
    let version = env!("CARGO_PKG_VERSION");
    session.console.screen.fresh_line();
    say(format_args!(
        "forth3 {version}. Try `help`, `words` and Tab. `bye` or Ctrl-D leaves.\n"
    ));
    let mut prompt = Prompt::new().map_err(io::Error::other)?;
    let result = prompt.converse(session);
    prompt.save_history();
    result
}

fn run_piped(session: &mut Session) -> io::Result<()> {
    while let Some(line) =
        pollster::block_on(session.console.read_line()).map_err(io::Error::other)?
    {
        if session.run_line(&line)? == End::Bye {
            break;
        }
    }
    Ok(())
}

struct Prompt {
    editor: Editor<Names, FileHistory>,
    history_file: Option<PathBuf>,
    /// What has been typed since the last `ok.` A definition is one entry of the history.
    entry: Vec<String>,
}

impl Prompt {
    fn new() -> rustyline::Result<Self> {
        // Standard output may be a file, and is the program's alone.
        let behavior = if io::stdout().is_terminal() {
            Behavior::Stdio
        } else {
            Behavior::PreferTerm
        };
        let config = Config::builder()
            .behavior(behavior)
            .completion_type(CompletionType::List)
            .max_history_size(HISTORY_ENTRIES)?;
        let editor = Editor::with_config(config.build())?;
        let history_file = match env::var_os("FORTH3_HISTORY") {
            Some(path) => (!path.is_empty()).then(|| path.into()),
            None => env::home_dir().map(|home| home.join(".forth3_history")),
        };
        let mut prompt = Self {
            history_file: None,
            entry: Vec::new(),
            editor,
        };
        if let Some(path) = history_file {
            match prompt.editor.load_history(&path) {
                // Saving would overwrite whatever the file is.
                Err(error) if path.exists() => {
                    complain(format_args!("cannot read {}: {error}", path.display()));
                }
                _ => prompt.history_file = Some(path),
            }
        }
        Ok(prompt)
    }

    fn converse(&mut self, session: &mut Session) -> io::Result<()> {
        loop {
            let Some(line) = session.console.pasted.pop_front() else {
                match self.read(session) {
                    Ok(text) => {
                        let lines = text.split('\n').map(String::from);
                        session.console.pasted.extend(lines);
                        self.entry.push(text);
                    }
                    Err(ReadlineError::Interrupted) => self.abandon_definition(session),
                    Err(ReadlineError::Eof) => return Ok(()),
                    Err(ReadlineError::Io(error)) if error.kind() == io::ErrorKind::InvalidData => {
                        complain("what was typed is not UTF-8");
                    }
                    Err(error) => return Err(io::Error::other(error)),
                }
                continue;
            };
            match session.run_line(line.as_bytes())? {
                End::Finished if !session.console.pasted.is_empty() => {}
                End::Finished if session.forth.is_defining() => session.console.screen.fresh_line(),
                End::Finished | End::Quit => {
                    session.console.screen.end_line("ok.");
                    self.remember();
                }
                End::Failed | End::Interrupted => {
                    // The rest of a paste relied on the line that failed.
                    session.console.pasted.clear();
                    self.remember();
                }
                End::Bye => {
                    session.console.screen.fresh_line();
                    return Ok(());
                }
            }
        }
    }

    fn read(&mut self, session: &mut Session) -> rustyline::Result<String> {
        session.console.leave_key_mode();
        let names = session.forth.names().map(String::from).collect();
        self.editor.set_helper(Some(Names(names)));
        let is_defining = session.forth.is_defining();
        self.editor.readline(if is_defining { "| " } else { "> " })
    }

    fn abandon_definition(&mut self, session: &mut Session) {
        if session.forth.is_defining() {
            session.forth.interrupt(ThrowCode::INTERRUPTED);
            session
                .console
                .screen
                .end_line("the definition was abandoned");
            self.remember();
        }
    }

    fn remember(&mut self) {
        let entry = std::mem::take(&mut self.entry).join("\n");
        // The history is in memory here, so this cannot fail.
        self.editor.add_history_entry(entry.trim_end()).ok();
    }

    fn save_history(&mut self) {
        self.remember();
        if let Some(path) = &self.history_file
            && let Err(error) = self.editor.append_history(path)
        {
            complain(format_args!("cannot save {}: {error}", path.display()));
        }
    }
}

/// Completes the names of words, or of files after a word that takes one.
struct Names(Vec<String>);

impl Completer for Names {
    type Candidate = String;

    fn complete(
        &self,
        line: &str,
        cursor: usize,
        _: &Context<'_>,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        let before = line[..cursor].trim_end_matches(|c: char| !c.is_ascii_whitespace());
        let typed = &line[before.len()..cursor];
        let previous = before.split_ascii_whitespace().next_back();
        if let Some("include" | "require") = previous.map(str::to_ascii_lowercase).as_deref() {
            let (start, paths) = FilenameCompleter::new().complete_path(typed, typed.len())?;
            let paths = paths.into_iter().map(|path| path.replacement);
            return Ok((before.len() + start, paths.collect()));
        }
        let starts_right = |name: &&String| {
            name.get(..typed.len())
                .is_some_and(|start| start.eq_ignore_ascii_case(typed))
        };
        let names = BTreeSet::from_iter(self.0.iter().filter(starts_right).cloned());
        Ok((before.len(), Vec::from_iter(names)))
    }
}

impl Hinter for Names {
    type Hint = String;
}

impl Highlighter for Names {}
impl Validator for Names {}
impl Helper for Names {}
