//! The reads or the writes of a whole region, such as a loop, arranged to be asked about often.
//!
//! Accesses are grouped by object, so a question about one array does not look at the others. A
//! group that grows too large stands for its whole object, which bounds the time of a question.

use super::{Alias, Aliasing, Location};
use crate::analysis::{Object, PointsTo};
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// The most different locations that a group tells apart.
const MAX_GROUP: usize = 64;

/// A set of locations and whole objects.
#[derive(Default)]
pub struct AccessSet {
    /// Accesses known to be to one global or local.
    by_object: FxHashMap<Object, Vec<Rc<Location>>>,
    /// Accesses through parameters, or to one of several objects.
    others: Vec<Rc<Location>>,
    /// Objects of which any part may be accessed.
    whole: PointsTo,
    /// The objects of all accesses.
    all: PointsTo,
}

impl AccessSet {
    /// Adds one location.
    pub fn add(&mut self, location: Rc<Location>) {
        self.all.extend(location.objects.iter());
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
            self.whole.extend(location.objects.iter());
        }
    }

    /// Adds every part of `objects`.
    pub fn add_whole(&mut self, objects: &PointsTo) {
        self.all.extend(objects.iter());
        self.whole.extend(objects.iter());
    }

    /// Whether any access may be to one of `objects`.
    pub fn may_touch(&self, aliasing: &Aliasing, objects: &PointsTo) -> bool {
        aliasing.may_share(&self.all, objects)
    }

    /// `No` if no access meets `location`, and `Must` if all that meet it are exactly it.
    pub fn relation(&self, aliasing: &Aliasing, location: &Location) -> Alias {
        if !self.may_touch(aliasing, &location.objects) {
            return Alias::No;
        }
        let has_one_name = |it: &Object| !aliasing.program().may_have_aliases(*it);
        let own = object_of(location)
            .filter(has_one_name)
            .map(|object| self.by_object.get(&object));
        let crowded = own.is_none() && self.by_object.len() > MAX_GROUP;
        if crowded || aliasing.may_share(&self.whole, &location.objects) {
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

fn object_of(location: &Location) -> Option<Object> {
    let only = location
        .objects
        .iter()
        .next()
        .filter(|_| location.objects.iter().len() == 1);
    only.filter(|it| matches!(it, Object::Global(_)) || it.is_made_here())
}
