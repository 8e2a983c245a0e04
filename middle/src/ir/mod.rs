//! The intermediate representation: modules, functions, instructions and values.
//!
//! A [`Module`] holds [`Global`]s and functions. A [`Function`] is a graph of [`Block`]s, each a
//! list of [`Inst`]s that starts with its phis and ends with one terminator. An instruction's
//! [`InstData`] says what it does to which [`Value`]s. New code is added with a [`Builder`], and
//! all other edits are methods of [`Function`].
//!
//! There is no undefined value and no poison, and arithmetic is total ([`eval`]). The only
//! undefined behaviour is an access outside an object, and breaking a [`Fact`] or a [`Promise`] that
//! the module states.

mod builder;
mod effects;
mod entities;
mod error;
pub mod eval;
mod facts;
mod function;
mod global;
mod instruction;
mod intrinsic;
mod keywords;
mod labels;
mod link;
mod module;
mod operators;
mod symbol;
mod text;
mod types;
mod vector;
mod verify;

pub use builder::Builder;
pub use effects::{AddressUse, Effect};
pub use entities::{Block, FuncId, GlobalId, Inst, Span, Value};
pub use error::IrError;
pub use facts::{Fact, Promise};
pub use function::{
    Branch, CaseCounts, CompareBranch, Function, Position, Revision, Subscript, Use, ValueDef,
};
pub use global::{Contents, Global, MAX_OBJECT_BYTES, Piece};
pub use instruction::{InstData, Odds, ValueList};
pub use intrinsic::Intrinsic;
pub use link::{is_entered_only_by_main, link};
pub use module::{Declaration, Linkage, Module};
pub use operators::{BinaryOp, Predicate, UnaryOp};
pub use symbol::{Attributes, Inlining, Symbol};
pub use text::parse;
pub(crate) use text::quoted;
pub use types::{Constant, Signature, Type};
pub use vector::{MAX_LIVE_VECTORS, Reduction, VectorOp};
pub use verify::{verify, verify_function};
