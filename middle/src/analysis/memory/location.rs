//! The bytes that an access touches: a root address, an offset from it, and a size.
//!
//! The offset is a polynomial modulo 2³². That loses nothing: two accesses from one root are in
//! one object, which is under 2³¹ bytes, so they meet exactly if their offsets meet modulo 2³².

use super::Origins;
use crate::analysis::values::{Polynomial, gcd};
use crate::ir::{Block, Function, InstData, Value};

/// What one load, store or clear touches.
#[derive(Clone, Debug)]
pub struct Location {
    /// The first address on the way back that is not an `elem` or a `ptradd`.
    pub(crate) root: Value,
    pub(crate) origins: Origins,
    pub(crate) offset: Polynomial,
    pub(crate) size: u32,
    shape: Shape,
}

/// What the subscripts say about the true offset, whatever their values.
#[derive(Clone, Copy, Debug)]
struct Shape {
    /// The offset is `least` plus a multiple of `modulus`.
    least: i64,
    modulus: u32,
    /// The most that is added to `least`, if every subscript has an extent.
    spread: Option<i64>,
}

impl Shape {
    const UNKNOWN: Shape = Shape {
        least: 0,
        modulus: 1,
        spread: None,
    };
}

impl Location {
    /// The `size` bytes at `address`.
    pub fn new(function: &Function, address: Value, size: u32) -> Location {
        let mut offset = Polynomial::default();
        let mut shape = Shape {
            least: 0,
            modulus: 0,
            spread: Some(0),
        };
        let mut root = address;
        loop {
            let (base, index, stride, extent) = match function.def_data(root) {
                Some(&InstData::Elem {
                    base,
                    index,
                    stride,
                    extent,
                }) => (base, index, stride, extent),
                Some(&InstData::PtrAdd { base, offset }) => (base, offset, 1, None),
                _ => break,
            };
            offset.add_scaled(&Polynomial::of(function, index), stride as i32);
            match function
                .as_integer(index)
                .and_then(|it| i32::try_from(it).ok())
            {
                Some(index) => shape.least += i64::from(index.wrapping_mul(stride as i32)),
                None => {
                    let reach = extent.map(|it| i64::from(it - 1) * i64::from(stride));
                    shape.modulus = gcd(shape.modulus, stride);
                    shape.spread = shape.spread.zip(reach).map(|(a, b)| a + b);
                }
            }
            root = base;
        }
        Location {
            root,
            origins: Origins::of(function, root),
            offset,
            size,
            shape,
        }
    }

    /// Whether every byte of `other` is known to be one of these.
    pub(crate) fn covers(&self, other: &Location) -> bool {
        let distance = other
            .offset
            .distance_from(&self.offset)
            .filter(|_| self.root == other.root);
        distance.is_some_and(|it| it >= 0 && it as u32 + other.size <= self.size)
    }

    /// Whether two locations with one root are known not to meet.
    pub(super) fn is_apart_from(&self, other: &Location) -> bool {
        // `other` starts at `distance` plus a multiple of `modulus` after `self`.
        let misses = |distance: i64, modulus: i64| {
            let after = distance.rem_euclid(modulus);
            after >= self.size.into() && modulus - after >= other.size.into()
        };
        if let Some(distance) = other.offset.distance_from(&self.offset) {
            return misses(distance.into(), 1 << 32);
        }
        let (a, b) = (self.shape, other.shape);
        let ends_before = |first: Shape, size: u32, second: Shape| {
            let spread = first.spread.filter(|_| second.spread.is_some());
            spread.is_some_and(|spread| first.least + spread + i64::from(size) <= second.least)
        };
        let terms = self.offset.terms().chain(other.offset.terms());
        let zeros = terms.map(|(_, by)| by.trailing_zeros()).min().unwrap_or(0);
        let constants = other
            .offset
            .constant_term()
            .wrapping_sub(self.offset.constant_term());
        misses(constants.into(), 1 << zeros)
            || misses(b.least - a.least, gcd(a.modulus, b.modulus).max(1).into())
            || ends_before(a, self.size, b)
            || ends_before(b, other.size, a)
    }

    /// Whether some part of the address is computed in `block`.
    pub(crate) fn depends_on(&self, function: &Function, block: Block) -> bool {
        let mut parts = self.offset.atoms().chain([self.root]);
        parts.any(|part| function.def_block(part) == Some(block))
    }

    /// The same bytes, in terms of the values at the end of `from`, a predecessor of `block`.
    pub(crate) fn before(
        &self,
        function: &Function,
        block: Block,
        from: Block,
    ) -> Option<Location> {
        let earlier = |value| match function.def_inst(value) {
            Some(inst) if function.def_block(value) == Some(block) => {
                (function.data(inst).is_phi()).then(|| function.phi_input(inst, from))
            }
            _ => Some(value),
        };
        let offset = self
            .offset
            .substitute(|atom| Some(Polynomial::of(function, earlier(atom)?)))?;
        let mut location = Location::new(function, earlier(self.root)?, self.size);
        location.shape = if location.root == self.root && location.offset == Polynomial::default() {
            self.shape
        } else {
            Shape::UNKNOWN
        };
        location.offset.add_scaled(&offset, 1);
        Some(location)
    }
}
