//! Where in its object an address lies: what a pass must know to access it on a path that did not.

use crate::analysis::Range;
use crate::ir::{Function, InstData, Module, Value, ValueDef};

/// Splits `address` into a base and the constant number of bytes that it adds to that.
pub(crate) fn constant_offset(function: &Function, mut address: Value) -> (Value, i64) {
    let mut total = 0i64;
    loop {
        let (base, index, stride) = match function.def_data(address) {
            Some(&InstData::Elem {
                base,
                index,
                stride,
                ..
            }) => (base, index, stride),
            Some(&InstData::PtrAdd { base, offset }) => (base, offset, 1),
            _ => return (address, total),
        };
        let Some(index) = function.as_integer(index) else {
            return (address, total);
        };
        total = total.wrapping_add(index.wrapping_mul(stride.into()));
        address = base;
    }
}

/// Whether reading `size` bytes at `address` is well defined, given the range of each subscript.
pub(crate) fn is_dereferenceable(
    function: &Function,
    module: &Module,
    (mut address, size): (Value, u32),
    mut range_of: impl FnMut(Value) -> Range,
) -> bool {
    let mut end = u64::from(size);
    loop {
        let (base, reach) = match (function.def(address), function.def_data(address)) {
            (ValueDef::Global(id), _) => return end <= module.global(id).size(),
            (_, Some(&InstData::Alloca { element, count })) => {
                return end <= u64::from(element.bytes()) * u64::from(count);
            }
            (
                _,
                Some(&InstData::Elem {
                    base,
                    index,
                    stride,
                    extent,
                }),
            ) => {
                let range = match function.as_integer(index) {
                    Some(index) => Range::new(index, index),
                    None => range_of(index),
                };
                let inside = range.min() >= 0 && extent.is_none_or(|it| range.max() < it.into());
                (
                    base,
                    (inside && !range.is_empty()).then(|| range.max() * i64::from(stride)),
                )
            }
            (_, Some(&InstData::PtrAdd { base, offset })) => (base, function.as_integer(offset)),
            _ => return false,
        };
        let Some(Ok(reach)) = reach.map(u64::try_from) else {
            return false;
        };
        end = end.saturating_add(reach);
        address = base;
    }
}
