//! The functions and variables of a module, as the assembler and the linker see them.
//!
//! What the linker does not know by name gets a local symbol of the form `sy$name`. No name in the IR
//! holds a `$`, so none of these is a register, a directive or a symbol of another object file.
//! What is `used` keeps its name, since inline assembly may mention it.

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use sysyc_middle::ir::{Attributes, FuncId, GlobalId, Symbol};

/// A section that the program names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct SectionName(u32);
entity_impl!(SectionName);

/// One function or variable.
#[derive(Clone, Debug, Default)]
pub(crate) struct Name {
    /// As in the IR.
    pub(crate) text: String,
    /// Whether other objects know it by that name.
    pub(crate) is_linked: bool,
    /// Whether this module has its code or its contents.
    pub(crate) is_defined: bool,
    /// Whether the name is sure to stand for this module's definition, once all is linked and loaded.
    pub(crate) binds_locally: bool,
    pub(crate) is_thread_local: bool,
    pub(crate) attributes: Attributes,
}

impl Name {
    /// What comes before [`text`](Self::text) in its symbol.
    pub(crate) fn prefix(&self) -> &'static str {
        let is_word = (self.text).starts_with(|it: char| it.is_ascii_alphabetic() || it == '_');
        match self.is_linked || (self.attributes.used && is_word) {
            true => "",
            false => "sy$",
        }
    }
}

/// What the parts of a module are called.
#[derive(Clone, Default)]
pub(crate) struct Names {
    pub(crate) functions: SecondaryMap<FuncId, Option<Name>>,
    pub(crate) globals: SecondaryMap<GlobalId, Option<Name>>,
    pub(crate) sections: PrimaryMap<SectionName, String>,
    /// The text of each piece of inline assembly.
    pub(crate) assembly: SecondaryMap<FuncId, String>,
}

impl Names {
    pub(crate) fn of(&self, symbol: Symbol) -> &Name {
        let entry = match symbol {
            Symbol::Function(id) => &self.functions[id],
            Symbol::Global(id) => &self.globals[id],
        };
        entry.as_ref().expect("all that is mentioned is declared")
    }

    pub(crate) fn function(&self, id: FuncId) -> &Name {
        self.of(Symbol::Function(id))
    }

    /// The symbols that the module does not define, which its aliases are among.
    pub(crate) fn outside(&self) -> impl Iterator<Item = (Symbol, &Name)> {
        let functions = (self.functions.iter()).map(|(id, name)| (Symbol::Function(id), name));
        let globals = (self.globals.iter()).map(|(id, name)| (Symbol::Global(id), name));
        (functions.chain(globals))
            .filter_map(|(symbol, name)| Some((symbol, name.as_ref().filter(|it| !it.is_defined)?)))
    }
}
