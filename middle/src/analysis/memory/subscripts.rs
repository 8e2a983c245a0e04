//! An address as a root and the subscripts that lead from there.

use crate::analysis::Polynomial;
use crate::ir::{Function, InstData, Value, ValueDef};
use smallvec::SmallVec;

/// The fields of one `elem`.
#[derive(Clone, Copy)]
pub(crate) struct Subscript {
    pub(crate) index: Value,
    pub(crate) stride: u32,
    pub(crate) extent: Option<u32>,
}

pub(crate) struct Subscripts {
    /// The first address on the way back that is not an `elem`.
    pub(crate) root: Value,
    /// The last subscript comes first.
    pub(crate) steps: SmallVec<[Subscript; 3]>,
}

impl Subscripts {
    pub(crate) fn of(function: &Function, address: Value) -> Subscripts {
        let mut found = Subscripts {
            root: address,
            steps: SmallVec::new(),
        };
        while let Some(&InstData::Elem {
            base,
            index,
            stride,
            extent,
        }) = function.def_data(found.root)
        {
            found.steps.push(Subscript {
                index,
                stride,
                extent,
            });
            found.root = base;
        }
        found
    }

    /// The distance from the root in bytes, given the polynomial of each index.
    pub(crate) fn offset(&self, polynomial: impl Fn(Value) -> Polynomial) -> Polynomial {
        let mut offset = Polynomial::default();
        self.steps
            .iter()
            .for_each(|it| offset.add_scaled(&polynomial(it.index), it.stride as i32));
        offset
    }
}

/// Whether `address` is the first byte of its object, so that no offset from it is negative.
pub(crate) fn starts_object(function: &Function, address: Value) -> bool {
    matches!(function.def(address), ValueDef::Global(_))
        || matches!(function.def_data(address), Some(InstData::Alloca { .. }))
}
