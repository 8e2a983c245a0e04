//! A whole program in machine form: its functions, its data and their names.

use super::Function;
use crate::isa::Isa;
use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use sysyc_middle::ir::{FuncId, Global, Linkage};

/// A piece of [`Data`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct DataId(u32);
entity_impl!(DataId, "data");

/// Where the linker puts a piece of data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Section {
    /// Close to the global pointer, so that the linker shortens each access to one instruction.
    Small,
    ReadOnly,
    Writable,
    Zero,
}

/// Global variables that lie at known distances from one symbol.
#[derive(Clone, Debug)]
pub(crate) struct Data {
    pub(crate) name: String,
    pub(crate) section: Section,
    /// A power of two.
    pub(crate) alignment: u64,
    /// The bytes that are left unused after the last variable.
    pub(crate) padding: u64,
    /// In increasing order of offset.
    pub(crate) members: Vec<Member>,
}

/// One variable in a piece of [`Data`].
#[derive(Clone, Debug)]
pub(crate) struct Member {
    pub(crate) name: String,
    pub(crate) offset: u64,
    pub(crate) global: Global,
}

impl Data {
    /// The bytes up to the end of the last variable.
    pub(crate) fn size(&self) -> u64 {
        let last = self.members.last();
        last.map_or(0, |it| it.offset + it.global.size())
    }
}

/// What the parts of a module are called.
#[derive(Clone, Default)]
pub(crate) struct Names {
    /// The name and linkage of each function, defined or not.
    pub(crate) functions: SecondaryMap<FuncId, Option<(String, Linkage)>>,
}

impl Names {
    pub(crate) fn function(&self, id: FuncId) -> &(String, Linkage) {
        let entry = self.functions[id].as_ref();
        entry.expect("every function that is mentioned is declared")
    }
}

/// A program in machine form. [`Display`](std::fmt::Display) gives its machine IR as text, and
/// [`assembly`](Self::assembly) what the assembler reads.
#[derive(Clone)]
pub struct MachineModule {
    pub(crate) isa: Isa,
    /// Callees come before their callers, but for recursion.
    pub(crate) functions: Vec<Function>,
    pub(crate) data: PrimaryMap<DataId, Data>,
    pub(crate) names: Names,
}

impl MachineModule {
    /// The number of instructions.
    pub fn size(&self) -> usize {
        let blocks = self.functions.iter().flat_map(Function::iter);
        blocks.map(|(_, data)| data.insts.len()).sum()
    }
}
