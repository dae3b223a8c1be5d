//! How a report is laid out for a person to read.

use core::fmt;

use super::{Frame, Location, Report};

/// How many frames a small screen gets.
const COMPACT_FRAMES: usize = 4;

impl Location {
    pub(crate) fn file_and_line(&self) -> Option<impl fmt::Display> {
        let (file, line) = (self.file.as_ref()?, self.line);
        Some(fmt::from_fn(move |f| write!(f, "{file}:{line}")))
    }

    /// The line, with its word marked.
    pub(crate) fn show(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [before, word, after] = &self.excerpt;
        let (indent, width) = (before.chars().count(), word.chars().count());
        if width == 0 {
            return Ok(());
        }
        let after = after.trim_end();
        write!(f, "\n  {before}{word}{after}\n  {:indent$}", "")?;
        write!(f, "{:^<width$}", "")
    }
}

impl Report {
    /// The same report in a few short lines, for a small screen.
    pub fn compact(&self) -> impl fmt::Display {
        fmt::from_fn(|f| {
            self.headline(f)?;
            self.details(f, "", self.backtrace(), COMPACT_FRAMES)
        })
    }

    /// The place to blame: in the innermost definition that has a file, unless the text interpreter
    /// was reading another from inside that, and found the fault by itself.
    #[doc(hidden)]
    pub fn culprit(&self) -> Option<&Location> {
        #[cfg(feature = "optimiser")]
        if let Some(trace) = self.trace() {
            let mut inner = self.backtrace().iter().take(trace.scene.inner_frames);
            let typed = trace.scene.excerpt.as_ref();
            let is_in_file = self.location().is_some_and(|at| at.file.is_some());
            let found = inner.find_map(|frame| frame.location.as_ref());
            return found.or(typed.filter(|_| !is_in_file)).or(self.location());
        }
        self.location()
    }

    fn headline(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(at) = self.culprit()
            && let Some(place) = at.file_and_line()
        {
            write!(f, "{place}:")?;
            if at.column > 0 {
                write!(f, "{}:", at.column)?;
            }
            f.write_str(" ")?;
        }
        write!(f, "{}", self.error())
    }

    fn details(
        &self,
        f: &mut fmt::Formatter<'_>,
        indent: &str,
        frames: &[Frame],
        most_frames: usize,
    ) -> fmt::Result {
        if let Some(name) = self.suggestion() {
            write!(f, "\n{indent}did you mean {name} ?")?;
        }
        #[cfg(feature = "optimiser")]
        if let Some(stacks) = self.trace().and_then(|trace| trace.scene.stacks.as_ref()) {
            stacks
                .lines()
                .try_for_each(|line| write!(f, "\n{indent}{line}"))?;
        }
        let mut ends_line = true;
        for (depth, frame) in frames.iter().enumerate() {
            let place = frame.location.as_ref().and_then(Location::file_and_line);
            let place = place.filter(|_| cfg!(feature = "optimiser"));
            match depth {
                0 => write!(f, "\n{indent}in {frame}")?,
                _ if depth == most_frames => return f.write_str(" <- ..."),
                _ if ends_line => write!(f, "\n{indent}from {frame}")?,
                _ => write!(f, " <- {frame}")?,
            }
            ends_line = place.is_some();
            place.map_or(Ok(()), |place| write!(f, " at {place}"))?;
        }
        Ok(())
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.headline(f)?;
        let culprit = self.culprit();
        culprit.map_or(Ok(()), |at| at.show(f))?;
        let frames = match (self.backtrace(), culprit) {
            // The mark has said it all.
            ([Frame { word, times: 1, .. }], Some(at))
                if word.eq_ignore_ascii_case(at.word()) && culprit == self.locations().first() =>
            {
                &[]
            }
            (frames, _) => frames,
        };
        self.details(f, "  ", frames, usize::MAX)?;
        for (at, depth) in self.locations().iter().zip(0..) {
            match at.file_and_line() {
                Some(place) if depth > 0 => write!(f, "\n  included from {place}")?,
                Some(place) if Some(at) != culprit => write!(f, "\n  from {place}")?,
                _ => {}
            }
        }
        Ok(())
    }
}
