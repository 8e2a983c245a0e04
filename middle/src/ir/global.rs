//! Global variables and their initial contents.

use super::{Attributes, Constant, Symbol, Type};

/// The largest size of one global or local object. Offsets within an object then fit in an
/// `i32` with room to spare, which analyses of subscripts rely on.
pub const MAX_OBJECT_BYTES: u64 = 2_000_000_000;

/// A variable that lasts for the whole program.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Global {
    /// Whether the program never writes it.
    pub constant: bool,
    /// Its size and initial value.
    pub contents: Contents,
    /// Whether other modules can name it.
    pub exported: bool,
    /// Whether each thread has its own. Code then reaches it only through
    /// [`Intrinsic::ThreadLocal`](super::Intrinsic::ThreadLocal).
    pub thread_local: bool,
    /// What else the linker is told.
    pub attributes: Attributes,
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
    /// An aggregate, which is zero outside its pieces.
    Data {
        /// Its size in bytes.
        size: u32,
        /// Each piece with its offset, in increasing order. They do not overlap.
        pieces: Vec<(u32, Piece)>,
    },
    /// It is defined elsewhere, and may be any object that has escaped.
    Outside,
}

/// A part of the initial value of an aggregate.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Piece {
    /// These bytes.
    Bytes(Vec<u8>),
    /// The address of a symbol, plus a number of bytes. A global thereby escapes.
    Address(Symbol, i64),
}

impl Piece {
    /// Its size in bytes.
    pub fn size(&self) -> u64 {
        match self {
            Piece::Bytes(bytes) => bytes.len() as u64,
            Piece::Address(..) => Type::Ptr.bytes().into(),
        }
    }
}

impl Global {
    /// A writable variable that only its module can name.
    pub fn new(contents: Contents) -> Global {
        Global {
            constant: false,
            contents,
            exported: false,
            thread_local: false,
            attributes: Attributes::default(),
        }
    }

    /// A writable array of `count` elements: zero, but for those that `values` lists by index.
    pub fn variable(ty: Type, count: u32, mut values: Vec<(u32, Constant)>) -> Global {
        values.retain(|(_, value)| !value.is_zero());
        values.sort_by_key(|&(index, _)| index);
        Global::new(Contents::Elements { ty, count, values })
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
            ..Global::new(Contents::Bytes(bytes))
        }
    }

    /// The size in bytes, or 0 if it is defined elsewhere.
    pub fn size(&self) -> u64 {
        match &self.contents {
            Contents::Elements { ty, count, .. } => u64::from(ty.bytes()) * u64::from(*count),
            Contents::Bytes(bytes) => bytes.len() as u64,
            Contents::Data { size, .. } => (*size).into(),
            Contents::Outside => 0,
        }
    }

    /// Whether it is defined outside the module.
    pub fn is_outside(&self) -> bool {
        self.contents == Contents::Outside
    }

    /// Whether the linker knows it by its name.
    pub fn is_linked(&self) -> bool {
        self.exported || self.is_outside()
    }

    /// The symbols whose addresses it starts with.
    pub fn references(&self) -> impl Iterator<Item = Symbol> {
        let pieces = match &self.contents {
            Contents::Data { pieces, .. } => &pieces[..],
            _ => &[],
        };
        pieces.iter().filter_map(|(_, piece)| match *piece {
            Piece::Address(symbol, _) => Some(symbol),
            Piece::Bytes(_) => None,
        })
    }

    /// The initial value at byte `offset`, if an element of type `wanted` starts there, or the
    /// bytes of such a number.
    pub fn initial_value(&self, wanted: Type, offset: i64) -> Option<Constant> {
        let Contents::Elements { ty, count, values } = &self.contents else {
            let start = u64::try_from(offset).ok().filter(|_| wanted != Type::Ptr)?;
            let mut places = (start..start + u64::from(wanted.bytes())).rev();
            let bits = places.try_fold(0, |bits, at| Some(bits << 8 | i64::from(self.byte(at)?)));
            return Some(Constant::new(wanted, bits?));
        };
        let width = i64::from(ty.bytes());
        let index = u32::try_from(offset / width).ok()?;
        if *ty != wanted || offset % width != 0 || index >= *count {
            return None;
        }
        let found = values.binary_search_by_key(&index, |&(index, _)| index);
        Some(found.map_or(Constant::zero(*ty), |at| values[at].1))
    }

    /// The symbol whose own address is the initial value at byte `offset`.
    pub fn initial_address(&self, offset: i64) -> Option<Symbol> {
        let Contents::Data { pieces, .. } = &self.contents else {
            return None;
        };
        let found = pieces
            .binary_search_by_key(&offset, |it| it.0.into())
            .ok()?;
        match pieces[found].1 {
            Piece::Address(symbol, 0) => Some(symbol),
            _ => None,
        }
    }

    /// One byte of a string or an aggregate, unless it is part of an address.
    fn byte(&self, at: u64) -> Option<u8> {
        match &self.contents {
            Contents::Bytes(bytes) => bytes.get(at as usize).copied(),
            Contents::Data { size, pieces } if at < (*size).into() => {
                let before = &pieces[..pieces.partition_point(|it| u64::from(it.0) <= at)];
                match before
                    .last()
                    .filter(|it| at < u64::from(it.0) + it.1.size())
                {
                    Some((start, Piece::Bytes(bytes))) => {
                        Some(bytes[at as usize - *start as usize])
                    }
                    Some((_, Piece::Address(..))) => None,
                    None => Some(0),
                }
            }
            _ => None,
        }
    }
}
