//! What each instruction does besides computing its result, and what it does with an address.
//!
//! This is the only description of either. Neither `match` has an arm for "any other", so a new
//! instruction does not compile until it is described here.

use super::{FuncId, Function, Inst, InstData, Type, UnaryOp, Value, VectorOp};

/// What an instruction does besides computing its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Effect {
    /// Nothing, and the result depends on the operands alone.
    None,
    /// Nothing, but the result depends on where it stands, so it is never moved or merged.
    Pinned,
    /// It reads memory at this address.
    Reads(Value),
    /// It writes memory at this address.
    Writes(Value),
    /// Whatever this function does.
    Calls(FuncId),
    /// It ends its block.
    Control,
}

/// What an instruction does with an operand that is an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum AddressUse {
    /// It reads memory there.
    Read,
    /// It writes memory there.
    Write,
    /// Its result points into the same object.
    Derive,
    /// It looks at the address, but nothing can be accessed through its result.
    Inspect,
    /// It passes the address to this function.
    Argument(FuncId),
    /// It stores, returns or converts the address, which can then no longer be followed.
    Escape,
}

impl InstData {
    /// What the instruction does besides computing its result.
    pub fn effect(&self) -> Effect {
        use VectorOp as V;
        match *self {
            Self::Binary { .. } | Self::Unary { .. } | Self::Compare { .. } => Effect::None,
            Self::Select { .. } | Self::Elem { .. } | Self::PtrAdd { .. } => Effect::None,
            Self::Alloca { .. } | Self::Phi { .. } => Effect::Pinned,
            Self::Load { address, .. } => Effect::Reads(address),
            Self::Store { address, .. } | Self::Clear { address, .. } => Effect::Writes(address),
            Self::Call { callee, .. } => Effect::Calls(callee),
            Self::Vector { op, .. } => match op {
                V::Load => self.operand(1).map_or(Effect::Pinned, Effect::Reads),
                V::Store => self.operand(1).map_or(Effect::Pinned, Effect::Writes),
                V::Length | V::Splat | V::Index | V::Not | V::Select => Effect::Pinned,
                V::Binary(_) | V::Unary(_) | V::Compare(_) | V::Reduce(_) => Effect::Pinned,
                V::Lanewise(_) | V::Slide | V::First => Effect::Pinned,
            },
            Self::Jump { .. } | Self::Branch { .. } => Effect::Control,
            Self::Switch { .. } | Self::Return { .. } => Effect::Control,
        }
    }

    /// What the instruction does with its operand at `position`, which is an address.
    pub fn address_use(&self, position: usize) -> AddressUse {
        match *self {
            Self::Elem { .. } | Self::PtrAdd { .. } => AddressUse::Derive,
            Self::Select { .. } | Self::Phi { .. } => AddressUse::Derive,
            Self::Load { .. } => AddressUse::Read,
            Self::Store { .. } if position == 0 => AddressUse::Escape,
            Self::Store { .. } | Self::Clear { .. } => AddressUse::Write,
            Self::Vector {
                op: VectorOp::Load, ..
            } => AddressUse::Read,
            Self::Vector { .. } => AddressUse::Write,
            Self::Call { callee, .. } => AddressUse::Argument(callee),
            Self::Unary {
                op: UnaryOp::Misalignment,
                ..
            } => AddressUse::Inspect,
            Self::Unary { .. } | Self::Return { .. } => AddressUse::Escape,
            Self::Compare { .. } => AddressUse::Inspect,
            // These take no address.
            Self::Binary { .. } | Self::Alloca { .. } | Self::Jump { .. } => AddressUse::Inspect,
            Self::Branch { .. } | Self::Switch { .. } => AddressUse::Inspect,
        }
    }

    /// Whether the instruction ends a block.
    pub fn is_terminator(&self) -> bool {
        self.effect() == Effect::Control
    }

    /// Whether the result depends on the operands alone. Such an instruction cannot fail, so it
    /// may be merged, moved, speculated or dropped.
    pub fn is_pure(&self) -> bool {
        self.effect() == Effect::None
    }

    /// Whether the instruction may matter even when nothing uses its result.
    pub fn may_have_effect(&self) -> bool {
        self.is_terminator() || self.writes_or_calls()
    }

    /// Whether the instruction may change memory, or do anything else that outlasts it.
    pub fn writes_or_calls(&self) -> bool {
        matches!(self.effect(), Effect::Writes(_) | Effect::Calls(_))
    }

    /// The function that a call calls.
    pub fn callee(&self) -> Option<FuncId> {
        match self.effect() {
            Effect::Calls(callee) => Some(callee),
            _ => None,
        }
    }

    /// The address that a load, store or clear accesses.
    pub fn accessed_address(&self) -> Option<Value> {
        self.access()
            .filter(|_| !self.is_vector())
            .map(|(address, _)| address)
    }

    /// The address that a vector load or store starts from, and whether it writes.
    pub fn vector_access(&self) -> Option<(Value, bool)> {
        self.access().filter(|_| self.is_vector())
    }

    fn access(&self) -> Option<(Value, bool)> {
        match self.effect() {
            Effect::Reads(address) => Some((address, false)),
            Effect::Writes(address) => Some((address, true)),
            _ => None,
        }
    }
}

impl Function {
    /// The type of the one value that a load or a store moves.
    pub fn accessed_type(&self, inst: Inst) -> Option<Type> {
        match *self.data(inst) {
            InstData::Load { ty, .. } => Some(ty),
            InstData::Store { value, .. } => Some(self.type_of(value)),
            _ => None,
        }
    }

    /// How many bytes a load, store or clear accesses.
    pub fn accessed_bytes(&self, inst: Inst) -> Option<u32> {
        match *self.data(inst) {
            InstData::Clear { bytes, .. } => Some(bytes),
            _ => self.accessed_type(inst).map(Type::bytes),
        }
    }
}
