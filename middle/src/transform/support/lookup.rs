//! Reads of a constant table at an index that is not known.

use crate::analysis::constant_offset;
use crate::ir::{BinaryOp, Function, Global, GlobalId, InstData, Module, Type, Value};

/// A load from `start + index * stride` in a global.
#[derive(Clone, PartialEq)]
pub(crate) struct Lookup {
    pub(crate) table: GlobalId,
    start: i64,
    stride: i64,
    /// How many indices there are from zero, if the subscript is known to keep to them.
    extent: Option<u32>,
    pub(crate) ty: Type,
}

impl Lookup {
    /// How `value` is looked up, and by which index. The load has run, so the low 32 bits of that tell the entry.
    pub(crate) fn of(function: &Function, value: Value) -> Option<(Lookup, Value)> {
        let &InstData::Load { ty, address } = function.def_data(value)? else {
            return None;
        };
        let (address, outer) = constant_offset(function, address);
        let step = function.as_displacement(address)?;
        let (index, scale) = function
            .as_binary_with(BinaryOp::Mul, step.index)
            .filter(|_| function.type_of(step.index) == Type::I64)
            .unwrap_or((step.index, 1));
        let stride = scale.checked_mul(step.stride.into())?;
        // A product by a small power of two that wraps still has the index in its low bits.
        (stride.count_ones() == 1 && (1..=i64::from(i32::MAX)).contains(&stride)).then_some(())?;
        let (base, inner) = constant_offset(function, step.base);
        let lookup = Lookup {
            table: function.as_global(base)?,
            start: i32::try_from(outer.checked_add(inner)?).ok()?.into(),
            stride,
            extent: function.as_subscript(address).and_then(|it| it.extent),
            ty,
        };
        Some((lookup, index))
    }

    /// The table, and each index that can occur with the offset that it leads to. There are at most `most`.
    pub(crate) fn places<'m>(
        &self,
        module: &'m Module,
        most: u64,
    ) -> Option<(&'m Global, Vec<(i32, i64)>)> {
        let table = Some(module.global(self.table)).filter(|it| it.constant && !it.is_outside())?;
        let room = table.size() as i64 - i64::from(self.ty.bytes()) - self.start;
        let (mut first, mut last) = (
            -self.start.div_euclid(self.stride),
            room.div_euclid(self.stride),
        );
        if let Some(extent) = self.extent {
            (first, last) = (first.max(0), last.min(i64::from(extent) - 1));
        }
        (last - first < most as i64).then_some(())?;
        let place =
            |index: i64| Some((i32::try_from(index).ok()?, self.start + index * self.stride));
        Some((table, (first..=last).map(place).collect::<Option<_>>()?))
    }
}
