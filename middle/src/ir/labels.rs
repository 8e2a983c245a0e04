//! Names for people to read: `x`, `x.1`, `while.body.2`, or a bare number.
//!
//! A label is a stem and a suffix that counts the uses of that stem. It is given once and never
//! renumbered, so two dumps of a function differ only where the function does. No two labels of
//! one table print alike. Labels never serve as identity.

use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;
use std::fmt;
use std::sync::Arc;

#[derive(Clone, Copy, PartialEq, Eq)]
struct Stem(u32);
entity_impl!(Stem);

/// The stem of the labels that are only a number.
const NO_STEM: Stem = Stem(0);

/// A name within one [`Labels`] table.
#[derive(Clone, Copy)]
pub(super) struct Label {
    stem: Stem,
    suffix: u32,
}

impl Label {
    /// The label of what is never printed by name, such as a constant.
    pub(super) const UNUSED: Label = Label {
        stem: NO_STEM,
        suffix: u32::MAX,
    };
}

#[derive(Clone)]
struct StemData {
    text: Arc<str>,
    next_suffix: u32,
}

/// One name space of labels.
#[derive(Clone)]
pub(super) struct Labels {
    stems: PrimaryMap<Stem, StemData>,
    by_text: FxHashMap<Arc<str>, Stem>,
}

impl Default for Labels {
    fn default() -> Labels {
        let mut stems = PrimaryMap::new();
        stems.push(StemData {
            text: Arc::default(),
            next_suffix: 0,
        });
        Labels {
            stems,
            by_text: FxHashMap::default(),
        }
    }
}

impl Labels {
    /// A new label that is only a number.
    pub(super) fn numbered(&mut self) -> Label {
        self.next(NO_STEM)
    }

    /// A new label that reads like `name`. Characters that IR text cannot hold become `_`.
    pub(super) fn like(&mut self, name: &str) -> Label {
        if !name.chars().all(is_name_character) {
            return self.like(&name.replace(|c| !is_name_character(c), "_"));
        }
        let stem = self.intern(split_suffix(name).map_or(name, |(stem, _)| stem));
        self.next(stem)
    }

    /// A new label with the stem of `label`.
    pub(super) fn sibling(&mut self, label: Label) -> Label {
        self.next(label.stem)
    }

    /// The label that prints as `name`. The caller sees to it that no other has that name.
    pub(super) fn exactly(&mut self, name: &str) -> Label {
        let (text, suffix) = split_suffix(name).unwrap_or((name, 0));
        let stem = self.intern(text);
        let next_suffix = &mut self.stems[stem].next_suffix;
        *next_suffix = (*next_suffix).max(suffix + 1);
        Label { stem, suffix }
    }

    /// The label without its suffix; empty if it is only a number.
    pub(super) fn stem(&self, label: Label) -> &str {
        &self.stems[label.stem].text
    }

    pub(super) fn display(&self, label: Label) -> impl fmt::Display {
        fmt::from_fn(move |out| match (self.stem(label), label.suffix) {
            ("", number) => write!(out, "{number}"),
            (stem, 0) => out.write_str(stem),
            (stem, suffix) => write!(out, "{stem}.{suffix}"),
        })
    }

    fn next(&mut self, stem: Stem) -> Label {
        let suffix = self.stems[stem].next_suffix;
        self.stems[stem].next_suffix += 1;
        Label { stem, suffix }
    }

    fn intern(&mut self, text: &str) -> Stem {
        if text.is_empty() {
            return NO_STEM;
        }
        if let Some(&stem) = self.by_text.get(text) {
            return stem;
        }
        // Printed bare, the stem `x.1` would read as the second `x`.
        let next_suffix = u32::from(split_suffix(text).is_some());
        let text: Arc<str> = text.into();
        let stem = self.stems.push(StemData {
            text: text.clone(),
            next_suffix,
        });
        self.by_text.insert(text, stem);
        stem
    }
}

/// Whether a name in IR text may hold `character`.
pub(super) fn is_name_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '.')
}

/// Splits a name that some stem and suffix print as.
fn split_suffix(name: &str) -> Option<(&str, u32)> {
    /// Longer numbers count as part of the stem, which leaves the counters room to grow.
    const MAX_DIGITS: usize = 9;
    let (stem, digits) = match name.rsplit_once('.') {
        Some(("", _)) => return None,
        Some(parts) => parts,
        None => ("", name),
    };
    let canonical = !digits.starts_with('0') || name == "0";
    let suffix = digits.parse().ok()?;
    (canonical && digits.len() <= MAX_DIGITS).then_some((stem, suffix))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_labels_print_alike() {
        let mut labels = Labels::default();
        let given = ["x.2", "7", "x.0", "x.1.1", "007", ".3"];
        let mut all: Vec<Label> = given.iter().map(|name| labels.exactly(name)).collect();
        let wanted = ["x", "x.1", "x.1.9", "x.0", "", "7", "a b"];
        all.extend(wanted.iter().map(|name| labels.like(name)));
        let printed: Vec<String> = all.iter().map(|&l| labels.display(l).to_string()).collect();
        assert_eq!(printed[..given.len()], given);
        assert_eq!(
            printed[given.len()..],
            ["x.3", "x.4", "x.1.2", "x.0.1", "8", "9", "a_b"]
        );
    }
}
