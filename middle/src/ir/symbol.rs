//! The functions and globals of a module, as the linker sees them.

use super::keywords::keyword_enum;
use super::{FuncId, GlobalId};

/// What a name in a module stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    /// A function.
    Function(FuncId),
    /// A global variable.
    Global(GlobalId),
}

keyword_enum! {
    /// What a program asks of the calls of one of its functions. It is only advice.
    pub enum Inlining {
        /// Leave them.
        Never = "never",
        /// Inline them more readily than others.
        Wanted = "wanted",
        /// Inline them whatever the size.
        Always = "always",
    }
}

/// What the linker and the passes are told of a function or a global.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Attributes {
    /// Of an outside symbol: it may be missing, and its address is then null. Of an alias: another
    /// definition may take its place.
    pub weak: bool,
    /// It is not visible beyond the executable or the shared library that holds it.
    pub hidden: bool,
    /// It stays though nothing names it, and outside code may use it.
    pub used: bool,
    /// A power of two that its address is a multiple of. Without it, a global is aligned for any scalar
    /// that fits in it.
    pub alignment: Option<u32>,
    /// The section that holds it, if not the usual one.
    pub section: Option<String>,
    /// Of an outside symbol: this module exports it, as another name for that definition. Passes
    /// still assume nothing of it, so a weak definition is an alias of a private one.
    pub alias_of: Option<Symbol>,
    /// Of a function that is defined here: whether to inline it.
    pub inlining: Option<Inlining>,
    /// Of a function that is defined here: how often a profile saw it entered, before any call was
    /// inlined. It is only advice.
    pub entry_count: Option<u64>,
}
