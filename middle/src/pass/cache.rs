//! The analyses of one function that have been computed, and what each is valid for.
//!
//! An analysis is kept with the revision of the function that it was computed from, and is
//! recomputed when asked for at another. So a pass never says what it preserved, and cannot say it
//! wrongly.

use crate::analysis::{Dominators, Frequencies, Loops, Nests, Ranges};
use crate::ir::{Block, Revision};
use std::rc::Rc;

pub(super) type Cached<T> = Option<(Revision, Rc<T>)>;

pub(super) fn cached<T>(
    slot: &mut Cached<T>,
    revision: Revision,
    compute: impl FnOnce() -> T,
) -> Rc<T> {
    slot.take_if(|(at, _)| *at != revision);
    slot.get_or_insert_with(|| (revision, compute().into()))
        .1
        .clone()
}

#[derive(Clone, Default)]
pub(super) struct FunctionCache {
    pub(super) dominators: Cached<Dominators<Block>>,
    pub(super) loops: Cached<Loops<Block>>,
    pub(super) frequencies: Cached<Frequencies>,
    pub(super) ranges: Cached<Ranges>,
    pub(super) shallow_ranges: Cached<Ranges>,
    pub(super) nests: Cached<Nests>,
}

/// The part of a [`FunctionCache`] that holds no shared pointer, and so can go to another thread.
#[derive(Default)]
pub(super) struct Parcel {
    dominators: Option<(Revision, Dominators<Block>)>,
    loops: Option<(Revision, Loops<Block>)>,
    frequencies: Option<(Revision, Frequencies)>,
}

impl From<FunctionCache> for Parcel {
    fn from(mut cache: FunctionCache) -> Parcel {
        fn owned<T>(slot: Cached<T>) -> Option<(Revision, T)> {
            slot.and_then(|(at, it)| Some((at, Rc::into_inner(it)?)))
        }
        let kept = (
            cache.dominators.take(),
            cache.loops.take(),
            cache.frequencies.take(),
        );
        // The rest points at these.
        drop(cache);
        Parcel {
            dominators: owned(kept.0),
            loops: owned(kept.1),
            frequencies: owned(kept.2),
        }
    }
}

impl From<Parcel> for FunctionCache {
    fn from(parcel: Parcel) -> FunctionCache {
        fn shared<T>(slot: Option<(Revision, T)>) -> Cached<T> {
            slot.map(|(at, it)| (at, Rc::new(it)))
        }
        FunctionCache {
            dominators: shared(parcel.dominators),
            loops: shared(parcel.loops),
            frequencies: shared(parcel.frequencies),
            ..FunctionCache::default()
        }
    }
}
