//! An address as a root and the subscripts that lead from there.
//!
//! This is the only place where an `elem` is taken for more than arithmetic. If subscripts stay in
//! range and objects are small, or extents hold, an access through them is less than 2³¹ bytes from its root, so its
//! offset can be reckoned in 32 bits. Without those facts an address has no subscripts.

use crate::analysis::Polynomial;
use crate::ir::{Function, Subscript, Value};
use smallvec::SmallVec;

/// An address, taken apart.
#[non_exhaustive]
pub struct Subscripts {
    /// The first address on the way back that is no subscript.
    pub root: Value,
    /// The last subscript comes first.
    pub steps: SmallVec<[Subscript; 3]>,
}

impl Subscripts {
    /// Those of `address`.
    pub fn of(function: &Function, address: Value) -> Subscripts {
        let (mut root, mut steps) = (address, SmallVec::new());
        for subscript in function.displacements(address) {
            if function.as_subscript(root).is_none() {
                break;
            }
            steps.push(subscript);
            root = subscript.base;
        }
        Subscripts { root, steps }
    }

    /// The distance from the root in bytes, given the polynomial of each index.
    pub fn offset(&self, polynomial: impl Fn(Value) -> Polynomial) -> Polynomial {
        let mut offset = Polynomial::default();
        for step in &self.steps {
            offset.add_scaled(&polynomial(step.index), step.stride.into());
        }
        offset
    }
}

/// Whether `address` is the first byte of its object, so that no offset from it is negative.
pub fn starts_object(function: &Function, address: Value) -> bool {
    function.as_global(address).is_some() || function.as_alloca(address).is_some()
}
