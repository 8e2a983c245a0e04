//! A symbol table for nested scopes.
//!
//! Each name has its innermost meaning in a table, so a look-up takes constant time at any depth.
//! A log of what was hidden restores the table when a scope ends.

use cranelift_entity::SecondaryMap;

use crate::token::Spelling;

/// A meaning, with the depth of the scope that gave it.
type Entry<T> = Option<(T, usize)>;

pub(crate) struct Scopes<T: Copy> {
    innermost: SecondaryMap<Spelling, Entry<T>>,
    hidden: Vec<(Spelling, Entry<T>)>,
    /// For each open scope but the file's, the length of `hidden` when it began.
    starts: Vec<usize>,
}

impl<T: Copy> Default for Scopes<T> {
    fn default() -> Self {
        Self {
            innermost: SecondaryMap::new(),
            hidden: Vec::new(),
            starts: Vec::new(),
        }
    }
}

impl<T: Copy> Scopes<T> {
    pub(crate) fn enter(&mut self) {
        self.starts.push(self.hidden.len());
    }

    pub(crate) fn leave(&mut self) {
        let start = self.starts.pop().expect("the file's scope is never left");
        for (name, entry) in self.hidden.drain(start..).rev() {
            self.innermost[name] = entry;
        }
    }

    pub(crate) fn is_at_file_scope(&self) -> bool {
        self.starts.is_empty()
    }

    pub(crate) fn declare(&mut self, name: Spelling, meaning: T) {
        let hidden = self.innermost[name].replace((meaning, self.starts.len()));
        self.hidden.push((name, hidden));
    }

    pub(crate) fn get(&self, name: Spelling) -> Option<T> {
        self.innermost[name].map(|(meaning, _)| meaning)
    }

    /// The meaning of `name`, if the innermost scope itself gave it.
    pub(crate) fn get_here(&self, name: Spelling) -> Option<T> {
        let (meaning, depth) = self.innermost[name]?;
        (depth == self.starts.len()).then_some(meaning)
    }

    /// What the innermost scope declares.
    pub(crate) fn declared_here(&self) -> Vec<(Spelling, T)> {
        let names = &self.hidden[self.starts.last().map_or(0, |&it| it)..];
        (names.iter())
            .filter_map(|&(name, _)| Some((name, self.get(name)?)))
            .collect()
    }
}
