//! The bytes that an access touches: a root address, an offset from it, and a size.
//!
//! Two accesses from one root are in one object. If that is known to be under 2³¹ bytes, they meet
//! exactly if their offsets meet modulo 2³², where `i32` subscripts can be expanded. In a larger
//! object that holds of [subscripts](Function::as_subscript) from one base, which is then the root. Otherwise
//! the offset is a polynomial of 64 bits.

use crate::analysis::{PointsTo, Polynomial, gcd};
use crate::ir::{Block, Fact, Function, Type, Value};

/// What one load, store or clear touches.
#[derive(Clone, Debug)]
pub struct Location {
    /// The address that its [displacements](Function::displacements) start from.
    pub root: Value,
    /// What that may point into.
    pub objects: PointsTo,
    /// The bytes from there.
    pub offset: Polynomial,
    /// How many bytes are touched.
    pub size: u32,
    /// The type whose width the offset needs, for equal offsets to mean equal addresses.
    offset_type: Type,
    shape: Option<Shape>,
}

/// What the subscripts say about the true offset, whatever their values.
#[derive(Clone, Copy, Debug)]
struct Shape {
    /// The offset is `least` plus a multiple of `modulus`.
    least: i64,
    modulus: u64,
    /// The most that is added to `least`, if every subscript has an extent.
    spread: Option<i64>,
}

impl Location {
    /// The `size` bytes at `address`.
    pub fn new(function: &Function, address: Value, size: u32) -> Location {
        let objects = PointsTo::of(function, address);
        let is_small = function.assumes(Fact::SmallObjects) || objects.is_identified();
        let has_window = !is_small && function.as_subscript(address).is_some();
        let offset_type = if is_small || has_window {
            Type::I32
        } else {
            Type::I64
        };
        let (mut root, mut offset) = (address, Polynomial::default());
        let mut shape = Shape {
            least: 0,
            modulus: 0,
            spread: Some(0),
        };
        for step in function.displacements(address) {
            if has_window && function.as_subscript(root).is_none() {
                break;
            }
            let stride = i64::from(step.stride);
            offset.add_scaled(
                &Polynomial::modulo(function, step.index, offset_type, &|_| true),
                stride,
            );
            let bytes = function
                .as_integer(step.index)
                .and_then(|it| i32::try_from(it.checked_mul(stride)?).ok());
            match (bytes, function.as_subscript(root)) {
                (Some(bytes), _) => shape.least += i64::from(bytes),
                (None, Some(_)) => {
                    let reach = step.extent.map(|it| i64::from(it - 1) * stride);
                    shape.modulus = gcd(shape.modulus, step.stride.into());
                    shape.spread = shape.spread.zip(reach).map(|(a, b)| a + b);
                }
                (None, None) => (shape.modulus, shape.spread) = (1, None),
            }
            root = step.base;
        }
        Location {
            root,
            objects,
            offset,
            size,
            offset_type,
            shape: Some(shape),
        }
    }

    /// How many bytes after this one `other` starts, if that is known.
    pub fn distance_to(&self, other: &Location) -> Option<i64> {
        let needed = self.offset_type.bits().max(other.offset_type.bits());
        let is_exact = |it: &Location| it.offset.bits() >= needed;
        (self.root == other.root && is_exact(self) && is_exact(other)).then_some(())?;
        other.offset.distance_from(&self.offset)
    }

    /// Whether every byte of `other` is known to be one of these.
    pub fn covers(&self, other: &Location) -> bool {
        let room = i64::from(self.size) - i64::from(other.size);
        self.distance_to(other)
            .is_some_and(|it| (0..=room).contains(&it))
    }

    /// Whether two locations with one root are known not to meet.
    pub(super) fn is_apart_from(&self, other: &Location) -> bool {
        // `other` starts at `distance` plus a multiple of `modulus` after `self`.
        let misses = |distance: i64, modulus: i64| {
            let after = distance.rem_euclid(modulus);
            after >= self.size.into() && modulus - after >= other.size.into()
        };
        if let Some(distance) = other.offset.distance_from(&self.offset) {
            return misses(distance, 1 << 32);
        }
        let terms = self.offset.terms().chain(other.offset.terms());
        let zeros = terms.fold(32, |zeros, (_, by)| zeros.min(by.trailing_zeros()));
        let constants = other
            .offset
            .constant_term()
            .wrapping_sub(self.offset.constant_term());
        let ends_before = |first: Shape, size: u32, second: Shape| {
            let spread = first.spread.filter(|_| second.spread.is_some());
            spread.is_some_and(|spread| first.least + spread + i64::from(size) <= second.least)
        };
        misses(constants, 1 << zeros)
            || self.shape.zip(other.shape).is_some_and(|(a, b)| {
                misses(b.least - a.least, gcd(a.modulus, b.modulus).max(1) as i64)
                    || ends_before(a, self.size, b)
                    || ends_before(b, other.size, a)
            })
    }

    /// Whether some part of the address is computed in `block`.
    pub fn depends_on(&self, function: &Function, block: Block) -> bool {
        let mut parts = self.offset.atoms().chain([self.root]);
        parts.any(|part| function.def_block(part) == Some(block))
    }

    /// The same bytes, in terms of the values at the end of `from`, a predecessor of `block`.
    pub fn before(&self, function: &Function, block: Block, from: Block) -> Option<Location> {
        let earlier = |value| function.value_on_edge(value, from, block);
        let mut location = match earlier(self.root)? {
            root if root == self.root => Location {
                offset: Polynomial::default(),
                ..self.clone()
            },
            root => Location::new(function, root, self.size),
        };
        // An offset of 64 bits may lead out of the window of a subscript.
        let is_narrowed = location.offset_type.bits() < self.offset_type.bits();
        (!is_narrowed || location.objects.is_identified()).then_some(())?;
        let offset = self.offset.substitute(|atom| {
            Some(Polynomial::modulo(
                function,
                earlier(atom)?,
                self.offset_type,
                &|_| true,
            ))
        })?;
        let is_same_root = location.root == self.root && location.offset == Polynomial::default();
        location.shape = self.shape.filter(|_| is_same_root);
        location.offset.add_scaled(&offset, 1);
        Some(location)
    }
}
