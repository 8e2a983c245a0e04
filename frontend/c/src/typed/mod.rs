//! A checked program: what the checker hands to the lowering.
//!
//! It is a much smaller language than C. Every conversion is explicit, a body is a list of labels,
//! jumps and expressions, and variable-length arrays, `va_arg` and most builtins are spelt out in
//! simpler terms. A program that exists is valid, so the lowering reports nothing.

mod expr;
mod image;

use cranelift_entity::{EntityRef, PrimaryMap, entity_impl};
use sysyc_middle::ir::{Inlining, Promise, Span};

pub(crate) use self::expr::{Entry, Expr, ExprId, ExprKind, Initialiser, float_bits};
pub(crate) use self::image::{Address, Image};
pub(crate) use crate::syntax::ast::{BinaryOp, Fixity, LogicalOp, Relation, Site};
use crate::token::Tokens;
use crate::types::{Type, Types};

/// A function, or an object that lasts for the whole program.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct SymbolId(u32);
entity_impl!(SymbolId);

/// An object that lasts for one call.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct LocalId(u32);
entity_impl!(LocalId);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct LabelId(u32);
entity_impl!(LabelId);

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct RegionId(u32);
entity_impl!(RegionId);

pub(crate) struct Program<'a> {
    pub(crate) tokens: &'a Tokens,
    pub(crate) types: Types,
    pub(crate) symbols: PrimaryMap<SymbolId, Symbol>,
    pub(crate) locals: PrimaryMap<LocalId, Local<'a>>,
    pub(crate) labels: PrimaryMap<LabelId, Label<'a>>,
    pub(crate) regions: PrimaryMap<RegionId, Region>,
    pub(crate) exprs: PrimaryMap<ExprId, Expr>,
}

impl Program<'_> {
    pub(crate) fn span(&self, site: Site) -> Span {
        self.tokens.tokens[site.index()].span
    }
}

pub(crate) struct Symbol {
    /// The linker's name for it, if it is public. Several symbols may have one, and one of them a definition.
    pub(crate) name: String,
    pub(crate) ty: Type,
    pub(crate) site: Site,
    /// Whether it has external linkage.
    pub(crate) is_public: bool,
    pub(crate) definition: Definition,
    pub(crate) properties: Properties,
}

#[derive(Default)]
pub(crate) struct Properties {
    pub(crate) is_read_only: bool,
    pub(crate) is_thread_local: bool,
    pub(crate) is_weak: bool,
    pub(crate) is_hidden: Option<bool>,
    pub(crate) is_used: bool,
    pub(crate) never_returns: bool,
    pub(crate) returns_twice: bool,
    pub(crate) has_no_effect: bool,
    pub(crate) reads_nothing: bool,
    pub(crate) allocates: bool,
    /// What it does, if it is one of the C library's and has its true type.
    pub(crate) conduct: Conduct,
    pub(crate) inlining: Option<Inlining>,
    pub(crate) alignment: Option<u64>,
    pub(crate) section: Option<String>,
    /// The sections that list this function, to be run before or after `main`.
    pub(crate) listed_in: Vec<String>,
}

/// What the C library guarantees of one of its functions.
#[derive(Clone, Copy, Default)]
pub(crate) struct Conduct {
    pub(crate) promises: &'static [Promise],
    /// Whether it writes nothing through its arguments.
    pub(crate) is_read_only: bool,
}

pub(crate) enum Definition {
    Elsewhere,
    Data(Image),
    Function(Function),
    /// A body that calls may use, of a function that is defined elsewhere.
    Inline(Function),
    /// Another name for a symbol that has data or is a function.
    Alias(SymbolId),
}

pub(crate) struct Function {
    /// The types in which the arguments arrive, and the locals that take them.
    pub(crate) parameters: Vec<(Type, LocalId)>,
    pub(crate) body: Vec<Statement>,
    /// The labels whose addresses are taken. The address of each is its place here, counted from 1.
    pub(crate) addressed_labels: Vec<LabelId>,
    /// Its name in the definition, which may be in another file than its first declaration.
    pub(crate) start: Site,
    pub(crate) end: Site,
}

pub(crate) struct Local<'a> {
    pub(crate) name: &'a str,
    pub(crate) ty: Type,
    pub(crate) alignment: u64,
    /// Whether its address, or that of a part of it, is ever taken.
    pub(crate) is_addressed: bool,
}

pub(crate) struct Label<'a> {
    pub(crate) name: &'a str,
    pub(crate) region: Option<RegionId>,
}

/// A stretch of a function that is entered only at its start, such as the scope of a variable-length array.
pub(crate) struct Region {
    pub(crate) parent: Option<RegionId>,
    /// What is evaluated on every way out.
    pub(crate) on_exit: Option<ExprId>,
}

/// The way out of the region `from` and those around it, up to but not out of `to`.
#[derive(Clone, Copy)]
pub(crate) struct Exit {
    pub(crate) from: Option<RegionId>,
    pub(crate) to: Option<RegionId>,
}

pub(crate) enum Statement {
    Evaluate(ExprId),
    Initialise(LocalId, Initialiser),
    Label(LabelId),
    Leave(Exit),
    /// A jump from within this region, to a label in it or around it.
    Jump(LabelId, Option<RegionId>, Site),
    /// To the first label if the integer is not zero.
    Branch(ExprId, LabelId, LabelId),
    /// The cases do not overlap, and the label is the default.
    Switch(ExprId, Vec<Case>, LabelId),
    ComputedJump(ExprId),
    Return(Option<ExprId>, Option<RegionId>, Site),
}

pub(crate) struct Case {
    pub(crate) first: i128,
    pub(crate) last: i128,
    pub(crate) label: LabelId,
}
