//! Finds the method or the attribute of a name that a class has or inherits.
//!
//! No class keeps a table of all that it inherits, which would be quadratic in a deep tree. Each name has a list of the places
//! in the numbering of the classes at which its meaning changes, and a search finds the last before a class.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::typed::ClassId;

pub(super) struct Members<'a, Id> {
    by_name: FxHashMap<&'a str, Meanings<Id>>,
}

struct Meanings<Id> {
    /// From each class on, in increasing order.
    changes: Vec<(u32, Option<Id>)>,
    /// The definitions whose families have not ended before the latest, the innermost last, each with that end.
    open: Vec<(u32, Id)>,
}

impl<Id> Default for Members<'_, Id> {
    fn default() -> Self {
        Members {
            by_name: FxHashMap::default(),
        }
    }
}

impl<'a, Id: Copy> Members<'a, Id> {
    /// Defines `name` for a `family` of classes. Those must come in the order of their first classes.
    pub(super) fn define(&mut self, name: &'a str, family: Range<u32>, id: Id) {
        let empty = || Meanings {
            changes: Vec::new(),
            open: Vec::new(),
        };
        let Meanings { changes, open } = self.by_name.entry(name).or_insert_with(empty);
        while let Some((end, _)) = open.pop_if(|it| it.0 <= family.start) {
            changes.push((end, open.last().map(|it| it.1)));
        }
        changes.push((family.start, Some(id)));
        open.push((family.end, id));
    }

    pub(super) fn find(&self, name: &str, class: ClassId) -> Option<Id> {
        let (Meanings { changes, open }, class) = (self.by_name.get(name)?, class.as_u32());
        match changes.partition_point(|it| it.0 <= class) {
            passed if passed == changes.len() => open[..open.partition_point(|it| it.0 > class)]
                .last()
                .map(|it| it.1),
            passed => changes[..passed].last()?.1,
        }
    }

    /// All the names that `class` has, in any order.
    pub(super) fn names(&self, class: ClassId) -> Vec<&'a str> {
        self.by_name
            .keys()
            .copied()
            .filter(|it| self.find(it, class).is_some())
            .collect()
    }
}
