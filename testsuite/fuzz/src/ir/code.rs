//! IR text as a tree of groups of lines, and the shrinking of it.
//!
//! The generator writes a group so that leaving it out, or leaving only the groups inside it, gives
//! text that is still well defined or that the parser or the reference refuses.

use std::fmt;

#[derive(Clone, Default, PartialEq)]
pub(super) struct Code(Vec<Piece>);

#[derive(Clone, PartialEq)]
enum Piece {
    Line(String),
    Group(Code),
}

impl Code {
    pub(super) fn line(&mut self, line: String) {
        self.0.push(Piece::Line(line));
    }

    pub(super) fn group(&mut self, group: Code) {
        self.0.push(Piece::Group(group));
    }

    /// Adds a group of one line.
    pub(super) fn optional(&mut self, line: String) {
        self.group(Code(vec![Piece::Line(line)]));
    }

    pub(super) fn append(&mut self, other: Code) {
        self.0.extend(other.0);
    }

    /// Tries once to drop and to unwrap each group, and keeps the edits after which it `is_interesting`.
    pub(super) fn reduce(&mut self, mut is_interesting: impl FnMut(&Code) -> bool) {
        self.reduce_within(&mut Vec::new(), &mut is_interesting);
    }

    /// Works from the end, so that uses go before their definitions.
    fn reduce_within(
        &mut self,
        path: &mut Vec<usize>,
        is_interesting: &mut impl FnMut(&Code) -> bool,
    ) {
        for at in (0..self.within(path).0.len()).rev() {
            let Piece::Group(Code(pieces)) = &self.within(path).0[at] else {
                continue;
            };
            let inner = pieces.iter().filter(|it| matches!(it, Piece::Group(_)));
            let inner: Vec<Piece> = inner.cloned().collect();
            let replacements = [Some(Vec::new()), Some(inner).filter(|it| !it.is_empty())];
            let smaller = replacements.into_iter().flatten().find_map(|pieces| {
                let mut smaller = self.clone();
                smaller.within(path).0.splice(at..=at, pieces);
                is_interesting(&smaller).then_some(smaller)
            });
            if let Some(smaller) = smaller {
                *self = smaller;
            } else {
                path.push(at);
                self.reduce_within(path, is_interesting);
                path.pop();
            }
        }
    }

    fn within(&mut self, path: &[usize]) -> &mut Code {
        path.iter().fold(self, |code, &at| match &mut code.0[at] {
            Piece::Group(group) => group,
            Piece::Line(_) => unreachable!("a path leads through groups"),
        })
    }
}

impl fmt::Display for Code {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|piece| match piece {
            Piece::Line(line) => writeln!(out, "{line}"),
            Piece::Group(group) => group.fmt(out),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shrinking_frees_a_needed_group_from_those_around_it() {
        let (mut outer, mut code) = (Code::default(), Code::default());
        outer.line("around".into());
        outer.optional("needed".into());
        outer.optional("idle".into());
        code.line("fixed".into());
        code.group(outer);
        for _ in 0..2 {
            code.reduce(|it| it.to_string().contains("needed"));
        }
        assert_eq!(code.to_string(), "fixed\nneeded\n");
    }
}
