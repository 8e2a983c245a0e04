//! What an instruction does, apart from where it stands.
//!
//! [`InstData`] is plain data: it can be matched, hashed and compared. Its operands are numbered
//! in the order of its fields, which is how use lists refer to them.

use super::{BinaryOp, Block, Constant, FuncId, Predicate, Type, UnaryOp, Value, VectorOp};
use smallvec::SmallVec;

/// The operands of a call or a phi.
pub type ValueList = SmallVec<[Value; 4]>;

/// An operation and its operands.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum InstData {
    /// Arithmetic on two values of one type.
    Binary {
        /// The operator.
        op: BinaryOp,
        /// The left operand.
        lhs: Value,
        /// The right operand.
        rhs: Value,
    },
    /// A negation or conversion.
    Unary {
        /// The operator.
        op: UnaryOp,
        /// The type of the result.
        to: Type,
        /// The value to negate or convert.
        operand: Value,
    },
    /// A comparison, giving an `i1`.
    Compare {
        /// The relation tested.
        predicate: Predicate,
        /// The left operand.
        lhs: Value,
        /// The right operand.
        rhs: Value,
    },
    /// A choice between two values that are both already computed.
    Select {
        /// An `i1`.
        condition: Value,
        /// The result if the condition holds.
        if_true: Value,
        /// The result if it does not.
        if_false: Value,
    },
    /// Memory that lasts until the function returns and starts with any contents. It stands only
    /// in the entry block.
    Alloca {
        /// The type of each element.
        element: Type,
        /// The number of elements.
        count: u32,
    },
    /// Reads memory.
    Load {
        /// The type read.
        ty: Type,
        /// Where from.
        address: Value,
    },
    /// Writes memory.
    Store {
        /// What is written.
        value: Value,
        /// Where to.
        address: Value,
    },
    /// Sets a range of memory to zero.
    Clear {
        /// The start of the range.
        address: Value,
        /// Its length, a multiple of 4.
        bytes: u32,
    },
    /// One subscript: the address `base + index * stride`. Computing it is always harmless. With
    /// [`Fact::SubscriptsInRange`](super::Fact::SubscriptsInRange), an access through it tells more.
    Elem {
        /// The address of element 0.
        base: Value,
        /// A signed `i32`.
        index: Value,
        /// The size of an element in bytes.
        stride: u32,
        /// The number of elements, if the subscript is confined to a known dimension.
        extent: Option<u32>,
    },
    /// The address `base + offset`, wrapping. Subscripts become this once loops are optimised.
    /// An access through it stays in the object that `base` was derived from.
    PtrAdd {
        /// An address.
        base: Value,
        /// An `i64` count of bytes.
        offset: Value,
    },
    /// A direct call.
    Call {
        /// The function called.
        callee: FuncId,
        /// The callee's result type.
        result: Option<Type>,
        /// The arguments.
        arguments: ValueList,
    },
    /// An operation on vectors. It depends on the machine's length, so it is never moved or merged.
    Vector {
        /// What it does.
        op: VectorOp,
        /// The type of its result.
        result: Option<Type>,
        /// The length, and then those that `op` lists.
        operands: ValueList,
    },
    /// The value that depends on which predecessor ran. Phis come first in their block.
    Phi {
        /// The type of the result and of each input.
        ty: Type,
        /// One value for each of [`Function::predecessors`](super::Function::predecessors), in
        /// that order.
        inputs: ValueList,
    },
    /// Goes on in another block.
    Jump {
        /// The next block.
        target: Block,
    },
    /// Goes on in one of two different blocks.
    Branch {
        /// An `i1`.
        condition: Value,
        /// The next block if the condition holds.
        if_true: Block,
        /// The next block if it does not.
        if_false: Block,
        /// How often the condition holds, if something better than a guess is known.
        odds: Option<Odds>,
    },
    /// Goes on in the block listed for a value.
    Switch {
        /// An `i32`.
        value: Value,
        /// The next block if no case matches.
        default: Block,
        /// Each value with its block, in increasing order of value.
        cases: Vec<(i32, Block)>,
    },
    /// Leaves the function.
    Return {
        /// The result, unless the function has none.
        value: Option<Value>,
    },
}

/// How often a branch's condition holds. It guides optimisation and never changes meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Odds {
    percent: u8,
    miss_percent: Option<u8>,
}

impl Odds {
    /// Odds of `percent` in a hundred; more than 100 counts as 100.
    pub const fn from_percent(percent: u8) -> Odds {
        Odds {
            percent: if percent > 100 { 100 } else { percent },
            miss_percent: None,
        }
    }

    /// The same odds, of a branch that was seen to be mispredicted `percent` times in a hundred.
    pub fn with_miss_percent(self, percent: u8) -> Odds {
        Odds {
            miss_percent: Some(percent.min(100)),
            ..self
        }
    }

    /// The odds as a percentage.
    pub fn percent(self) -> u8 {
        self.percent
    }

    /// How often the branch is mispredicted. It is known only if the odds were measured.
    pub fn miss_percent(self) -> Option<u8> {
        self.miss_percent
    }

    /// The odds of the opposite condition.
    pub fn opposite(self) -> Odds {
        Odds {
            percent: 100 - self.percent,
            ..self
        }
    }
}

/// The operand at `$position`, shared or mutable as `$data` is, so that the order of operands is
/// written once.
macro_rules! operand_at {
    ($data:expr, $position:expr, $get:ident, $as_option:ident) => {
        match ($data, $position) {
            (
                Self::Call {
                    arguments: list, ..
                }
                | Self::Vector { operands: list, .. }
                | Self::Phi { inputs: list, .. },
                position,
            ) => list.$get(position),
            (Self::Return { value }, 0) => value.$as_option(),
            (
                Self::Binary { lhs: operand, .. }
                | Self::Unary { operand, .. }
                | Self::Compare { lhs: operand, .. }
                | Self::Select {
                    condition: operand, ..
                }
                | Self::Load {
                    address: operand, ..
                }
                | Self::Store { value: operand, .. }
                | Self::Clear {
                    address: operand, ..
                }
                | Self::Elem { base: operand, .. }
                | Self::PtrAdd { base: operand, .. }
                | Self::Branch {
                    condition: operand, ..
                }
                | Self::Switch { value: operand, .. },
                0,
            )
            | (
                Self::Binary { rhs: operand, .. }
                | Self::Compare { rhs: operand, .. }
                | Self::Select {
                    if_true: operand, ..
                }
                | Self::Store {
                    address: operand, ..
                }
                | Self::Elem { index: operand, .. }
                | Self::PtrAdd {
                    offset: operand, ..
                },
                1,
            )
            | (
                Self::Select {
                    if_false: operand, ..
                },
                2,
            ) => Some(operand),
            _ => None,
        }
    };
}

impl InstData {
    /// A two-way branch about whose odds nothing is known.
    pub fn branch(condition: Value, if_true: Block, if_false: Block) -> InstData {
        InstData::Branch {
            condition,
            if_true,
            if_false,
            odds: None,
        }
    }

    /// The operand at `position`, if there are that many.
    pub fn operand(&self, position: usize) -> Option<Value> {
        operand_at!(self, position, get, as_ref).copied()
    }

    pub(super) fn operand_mut(&mut self, position: usize) -> Option<&mut Value> {
        operand_at!(self, position, get_mut, as_mut)
    }

    /// The values that the instruction reads, in order.
    pub fn operands(&self) -> impl Iterator<Item = Value> {
        (0..).map_while(|position| self.operand(position))
    }

    /// Replaces each operand by what `map` makes of it.
    pub fn map_operands(&mut self, mut map: impl FnMut(Value) -> Value) {
        let mut position = 0;
        while let Some(operand) = self.operand_mut(position) {
            *operand = map(*operand);
            position += 1;
        }
    }

    /// The blocks that a terminator names, in order. A switch may name one several times.
    pub fn targets(&self) -> SmallVec<[Block; 2]> {
        match self {
            Self::Jump { target } => SmallVec::from_slice(&[*target]),
            Self::Branch {
                if_true, if_false, ..
            } => SmallVec::from_buf([*if_true, *if_false]),
            Self::Switch { default, cases, .. } => std::iter::once(*default)
                .chain(cases.iter().map(|&(_, target)| target))
                .collect(),
            _ => SmallVec::new(),
        }
    }

    /// The block that a branch or a switch goes to when its operand is `chosen`.
    pub fn target_for(&self, chosen: Constant) -> Option<Block> {
        match *self {
            Self::Branch {
                if_true, if_false, ..
            } => Some(if chosen.is_zero() { if_false } else { if_true }),
            Self::Switch {
                default, ref cases, ..
            } => {
                let found = cases.binary_search_by_key(&chosen.as_i32(), |&(case, _)| case);
                Some(found.map_or(default, |at| cases[at].1))
            }
            _ => None,
        }
    }

    /// Replaces each block that a terminator names by what `map` makes of it.
    pub fn map_targets(&mut self, mut map: impl FnMut(Block) -> Block) {
        match self {
            Self::Jump { target } => *target = map(*target),
            Self::Branch {
                if_true, if_false, ..
            } => (*if_true, *if_false) = (map(*if_true), map(*if_false)),
            Self::Switch { default, cases, .. } => {
                *default = map(*default);
                for (_, target) in cases {
                    *target = map(*target);
                }
            }
            _ => {}
        }
    }

    /// Whether the instruction is a phi.
    pub fn is_phi(&self) -> bool {
        matches!(self, Self::Phi { .. })
    }

    /// The same operation with its two operands exchanged, if there is one.
    pub fn commuted(&self) -> Option<InstData> {
        let mut commuted = self.clone();
        match &mut commuted {
            InstData::Binary { op, lhs, rhs } if op.is_commutative() => std::mem::swap(lhs, rhs),
            InstData::Compare {
                predicate,
                lhs,
                rhs,
            } => (*predicate, *lhs, *rhs) = (predicate.swapped(), *rhs, *lhs),
            _ => return None,
        }
        Some(commuted)
    }

    /// Whether the instruction works on vectors.
    pub fn is_vector(&self) -> bool {
        matches!(self, Self::Vector { .. })
    }

    /// The type of the result, given the types of the operands.
    pub(super) fn result_type(&self, type_of: impl Fn(Value) -> Type) -> Option<Type> {
        match *self {
            Self::Binary { lhs: like, .. } | Self::Select { if_true: like, .. } => {
                Some(type_of(like))
            }
            Self::Unary { to: ty, .. } | Self::Load { ty, .. } | Self::Phi { ty, .. } => Some(ty),
            Self::Compare { .. } => Some(Type::I1),
            Self::Alloca { .. } | Self::Elem { .. } | Self::PtrAdd { .. } => Some(Type::Ptr),
            Self::Call { result, .. } | Self::Vector { result, .. } => result,
            Self::Store { .. }
            | Self::Clear { .. }
            | Self::Jump { .. }
            | Self::Branch { .. }
            | Self::Switch { .. }
            | Self::Return { .. } => None,
        }
    }
}
