//! What a statement may use, and what is known of each thing that makes its use safe.

use sysyc_middle::ir::Type;

/// How long the object behind a pointer lasts at least, seen from the running function.
/// The longest comes first.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Lifetime {
    /// To the end of the program.
    Static,
    /// Until after this call has returned.
    #[default]
    Caller,
    /// Until this call returns.
    Own,
}

/// How an object is treated. A pass is tempted only where most objects are well behaved.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Exposure {
    /// Accessed directly, and by whole elements.
    Private,
    /// Accessed directly, at times at any byte and with any type.
    Punned,
    /// Its address goes anywhere, too.
    Shared,
}

/// The address of memory that holds numbers, all of them written.
#[derive(Clone)]
pub(super) struct Pointer {
    pub(super) operand: String,
    /// How many bytes from here on are sure to be in the object. An element always fits.
    pub(super) room: i64,
    pub(super) element: Type,
    /// The elements in a row, if this is the start of a matrix.
    pub(super) columns: Option<i64>,
    pub(super) lifetime: Lifetime,
    pub(super) exposure: Exposure,
}

impl Pointer {
    pub(super) fn count(&self) -> i64 {
        self.room / bytes(self.element)
    }
}

/// The address of memory that holds a window: a pointer with the room that the program has agreed on.
#[derive(Clone)]
pub(super) struct Slot {
    pub(super) operand: String,
    /// Whatever is stored here lasts this long.
    pub(super) holds: Lifetime,
}

/// An integer that is at most `span` past `least`, in wrapping arithmetic.
#[derive(Clone)]
pub(super) struct Index {
    pub(super) operand: String,
    pub(super) ty: Type,
    pub(super) least: i64,
    pub(super) span: i64,
}

#[derive(Clone, Default)]
pub(super) struct Scope {
    pub(super) pointers: Vec<Pointer>,
    /// The pointers that most accesses use, so that accesses meet.
    pub(super) focus: Vec<Pointer>,
    pub(super) slots: Vec<Slot>,
    pub(super) indices: Vec<Index>,
    pub(super) numbers: Vec<(Type, String)>,
    /// The blocks that a statement may leave for. None has a phi.
    pub(super) exits: Vec<String>,
    /// How long the pointers that are now on loan last.
    pub(super) lent: Lifetime,
    /// How often a statement here runs in one call, at most.
    pub(super) weight: i64,
    /// How many compound statements are open.
    pub(super) depth: u32,
    /// Whether pointers come only from this scope, as the passes on nests and recursions need.
    pub(super) is_plain: bool,
}

pub(super) fn bytes(ty: Type) -> i64 {
    ty.bytes().into()
}
