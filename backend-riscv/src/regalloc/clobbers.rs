//! Tells each call which registers its callee really changes.
//!
//! That is known of the functions that come earlier in the module, where callees stand before their
//! callers but for recursion. On several threads a caller waits for just those, so it learns the same
//! as on one.

use crate::mir::{Callee, Function, RegSet};
use cranelift_entity::SecondaryMap;
use std::sync::OnceLock;
use sysyc_middle::ir::FuncId;

#[derive(Clone, Default)]
struct Entry {
    /// Its place in the module, if it is defined there.
    position: Option<usize>,
    /// The length of the longest chain of earlier functions that it calls.
    height: u32,
    /// It is set once the function has its registers, to `None` if callers must assume the worst.
    clobbers: OnceLock<Option<RegSet>>,
}

pub(crate) struct Clobbers(SecondaryMap<FuncId, Entry>);

impl Clobbers {
    pub(crate) fn new(functions: &[Function]) -> Clobbers {
        let mut entries: SecondaryMap<FuncId, Entry> = SecondaryMap::new();
        for (position, function) in functions.iter().enumerate() {
            let heights = function.calls.values().map(|site| match site.callee {
                Callee::Function(callee) => entries[callee].height + 1,
                _ => 0,
            });
            entries[function.id].height = heights.max().unwrap_or(0);
            entries[function.id].position = Some(position);
        }
        Clobbers(entries)
    }

    /// It is greater than that of each function that `id` waits for.
    pub(crate) fn height(&self, id: FuncId) -> u32 {
        self.0[id].height
    }

    /// Narrows what the calls in `function` change, once each earlier callee has been [settled](Self::settle).
    pub(crate) fn narrow_calls(&self, function: &mut Function) {
        let own = self.0[function.id].position;
        for site in function.calls.values_mut() {
            if let Callee::Function(callee) = site.callee
                && let Entry {
                    position: position @ Some(_),
                    clobbers,
                    ..
                } = &self.0[callee]
                && *position < own
            {
                site.clobbers = clobbers.wait().unwrap_or(site.clobbers);
            }
        }
    }

    /// Lets the callers of `id` go on. Only the first word on a function counts.
    pub(crate) fn settle(&self, id: FuncId, clobbers: Option<RegSet>) {
        self.0[id].clobbers.get_or_init(|| clobbers);
    }
}
