//! Where in its object an address lies: what a pass must know to access it on a path that did not.

use crate::analysis::{KnownBits, Polynomial, Range};
use crate::ir::{Function, Global, Module, Value};

/// Splits `address` into a base and the constant number of bytes that it adds to that.
pub fn constant_offset(function: &Function, mut address: Value) -> (Value, i64) {
    let mut total = 0i64;
    for step in function.displacements(address) {
        let Some(index) = function.as_integer(step.index) else {
            break;
        };
        total = total.wrapping_add(index.wrapping_mul(step.stride.into()));
        address = step.base;
    }
    (address, total)
}

/// Whether reading `size` bytes at `address` is well defined, given the range of each index.
pub fn is_dereferenceable(
    function: &Function,
    module: &Module,
    (mut address, size): (Value, u32),
    mut range_of: impl FnMut(Value) -> Range,
) -> bool {
    let mut end = u64::from(size);
    for step in function.displacements(address) {
        let constant = function
            .as_integer(step.index)
            .map(|it| Range::between(it, it));
        let range = constant.unwrap_or_else(|| range_of(step.index));
        if range.is_empty()
            || range.min() < 0
            || step.extent.is_some_and(|it| range.max() >= it.into())
        {
            return false;
        }
        end = end.saturating_add((range.max() as u64).saturating_mul(step.stride.into()));
        address = step.base;
    }
    object_size(function, module, address).is_some_and(|size| end <= size)
}

/// The size of the local, or the global that is defined here, which starts at `address`.
pub fn object_size(function: &Function, module: &Module, address: Value) -> Option<u64> {
    let global = function.as_global(address).map(|id| module.global(id));
    (global.filter(|it| !it.is_outside()).map(Global::size)).or(function.as_alloca(address))
}

/// Whether `address` is an `elem` or a `ptradd` that may add something other than a multiple of 4.
pub fn may_split_words(function: &Function, address: Value) -> bool {
    let step = function.as_displacement(address);
    step.filter(|it| !it.stride.is_multiple_of(4))
        .is_some_and(|step| {
            let bytes = Polynomial::of(function, step.index).scaled(step.stride.into());
            let is_multiple =
                |&it: &Value| KnownBits::by_definition(function, it).known_in(3) == Some(0);
            let mut terms = bytes.terms();
            bytes.constant_term() % 4 != 0
                || terms.any(|(atoms, by)| by % 4 != 0 && !atoms.iter().any(is_multiple))
        })
}
