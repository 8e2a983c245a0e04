//! Global variables and their initial contents.

use super::{Constant, Type};

/// The largest size of one global or local object. Offsets within an object then fit in an
/// `i32` with room to spare, which analyses of subscripts rely on.
pub const MAX_OBJECT_BYTES: u64 = 2_000_000_000;

/// A variable that lasts for the whole program and is visible only within its module.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Global {
    /// Whether the program never writes it.
    pub constant: bool,
    /// Its size and initial value.
    pub contents: Contents,
}

/// The size and initial value of a [`Global`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Contents {
    /// A flat array; a scalar is an array of one.
    Elements {
        /// The type of each element.
        ty: Type,
        /// The number of elements.
        count: u32,
        /// The elements that are not zero, in increasing order of index.
        values: Vec<(u32, Constant)>,
    },
    /// Raw bytes, such as a string with its final zero.
    Bytes(Vec<u8>),
}

impl Global {
    /// A writable array of `count` elements: zero, but for those that `values` lists by index.
    pub fn variable(ty: Type, count: u32, mut values: Vec<(u32, Constant)>) -> Global {
        values.retain(|(_, value)| !value.is_zero());
        values.sort_by_key(|&(index, _)| index);
        Global {
            constant: false,
            contents: Contents::Elements { ty, count, values },
        }
    }

    /// Like [`variable`](Self::variable), but never written.
    pub fn constant(ty: Type, count: u32, values: Vec<(u32, Constant)>) -> Global {
        Global {
            constant: true,
            ..Global::variable(ty, count, values)
        }
    }

    /// Bytes that are never written. A C string includes its final zero.
    pub fn bytes(bytes: Vec<u8>) -> Global {
        Global {
            constant: true,
            contents: Contents::Bytes(bytes),
        }
    }

    /// The size in bytes.
    pub fn size(&self) -> u64 {
        match &self.contents {
            Contents::Elements { ty, count, .. } => u64::from(ty.bytes()) * u64::from(*count),
            Contents::Bytes(bytes) => bytes.len() as u64,
        }
    }

    /// The initial value at byte `offset`, if an element of type `wanted` starts there.
    pub fn initial_value(&self, wanted: Type, offset: i64) -> Option<Constant> {
        let Contents::Elements { ty, count, values } = &self.contents else {
            return None;
        };
        let width = i64::from(ty.bytes());
        let index = u32::try_from(offset / width).ok()?;
        if *ty != wanted || offset % width != 0 || index >= *count {
            return None;
        }
        let found = values.binary_search_by_key(&index, |&(index, _)| index);
        Some(found.map_or(Constant::zero(*ty), |at| values[at].1))
    }
}
