//! The reads or the writes of a whole region, such as a loop, arranged to be asked about often.
//!
//! Accesses are grouped by object, so a question about one array does not look at the others. A
//! group that grows too large stands for its whole object, which bounds the time of a question.

use super::{Alias, Aliasing, Location, Origin, Origins};
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// The most different locations that a group tells apart.
const MAX_GROUP: usize = 64;

#[derive(Default)]
pub(crate) struct AccessSet {
    /// Accesses known to be to one global or local.
    by_object: FxHashMap<Origin, Vec<Rc<Location>>>,
    /// Accesses through parameters, or to one of several objects.
    others: Vec<Rc<Location>>,
    /// Objects of which any part may be accessed.
    whole: Origins,
    /// The objects of all accesses.
    all: Origins,
}

impl AccessSet {
    pub(crate) fn add(&mut self, location: Rc<Location>) {
        self.all.extend(location.origins.iter());
        let group = match object_of(&location) {
            Some(object) => self.by_object.entry(object).or_default(),
            None => &mut self.others,
        };
        if group.iter().any(|it| Rc::ptr_eq(it, &location)) {
            return;
        }
        if group.len() < MAX_GROUP {
            group.push(location);
        } else {
            self.whole.extend(location.origins.iter());
        }
    }

    pub(crate) fn add_whole(&mut self, objects: &Origins) {
        self.all.extend(objects.iter());
        self.whole.extend(objects.iter());
    }

    /// Whether any access may be to one of `objects`.
    pub(crate) fn may_touch(&self, aliasing: &Aliasing, objects: &Origins) -> bool {
        aliasing.may_share(&self.all, objects)
    }

    /// `No` if no access meets `location`, and `Must` if all that meet it are exactly it.
    pub(crate) fn relation(&self, aliasing: &Aliasing, location: &Location) -> Alias {
        if !self.may_touch(aliasing, &location.origins) {
            return Alias::No;
        }
        let own = object_of(location).map(|object| self.by_object.get(&object));
        let crowded = own.is_none() && self.by_object.len() > MAX_GROUP;
        if crowded || aliasing.may_share(&self.whole, &location.origins) {
            return Alias::May;
        }
        let groups: Vec<&Vec<Rc<Location>>> = match own {
            Some(group) => group.into_iter().collect(),
            None => self.by_object.values().collect(),
        };
        let mut relation = Alias::No;
        for other in groups.into_iter().flatten().chain(&self.others) {
            match aliasing.alias(other, location) {
                Alias::No => {}
                Alias::May => return Alias::May,
                Alias::Must => relation = Alias::Must,
            }
        }
        relation
    }
}

fn object_of(location: &Location) -> Option<Origin> {
    (location.origins.only()).filter(|it| matches!(it, Origin::Global(_) | Origin::Local(_)))
}
