//! A whole program in machine form: its functions, its data and their names.

use super::names::SectionName;
use super::{Callee, Function, Name, Names};
use crate::isa::Isa;
use cranelift_entity::{PrimaryMap, entity_impl};
use sysyc_cores::FETCH_BYTES;
use sysyc_middle::ir::{Global, GlobalId};

/// A piece of [`Data`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct DataId(u32);
entity_impl!(DataId, "data");

/// Where the linker puts code or data, in the order in which they lie in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Section {
    Text,
    ReadOnly,
    /// Constants that hold addresses, which the loader may have to write.
    Relocated,
    Writable,
    /// Close to the global pointer, so that the linker shortens each access to one instruction.
    Small,
    Zero,
    ThreadData,
    ThreadZero,
    Named(SectionName),
}

impl Section {
    pub(crate) fn name(self, names: &Names) -> &str {
        match self {
            Section::Text => ".text",
            Section::ReadOnly => ".rodata",
            Section::Relocated => ".data.rel.ro",
            Section::Writable => ".data",
            Section::Small => ".sdata",
            Section::Zero => ".bss",
            Section::ThreadData => ".tdata",
            Section::ThreadZero => ".tbss",
            Section::Named(name) => &names.sections[name],
        }
    }
}

/// Global variables that lie at known distances from one symbol.
#[derive(Clone, Debug)]
pub(crate) struct Data {
    /// That of its variable, if it has just one.
    pub(crate) name: Name,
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
    pub(crate) id: GlobalId,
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

/// A program in machine form. [`Display`](std::fmt::Display) gives its machine IR as text, and
/// [`assembly`](Self::assembly) what the assembler reads.
#[derive(Clone)]
pub struct MachineModule {
    pub(crate) isa: Isa,
    pub(crate) is_for_venus: bool,
    /// Until they are given their final order, callees come before their callers, but for recursion.
    pub(crate) functions: Vec<Function>,
    pub(crate) data: PrimaryMap<DataId, Data>,
    pub(crate) names: Names,
}

impl MachineModule {
    /// Whether only an assembler can make an object of the module: it has inline assembly, or a function
    /// with a section or an alignment of its own.
    pub fn needs_assembler(&self) -> bool {
        self.functions.iter().any(|function: &Function| {
            let attributes = &self.names.function(function.id).attributes;
            let mut callees = function.calls.values().map(|it| it.callee);
            attributes.section.is_some()
                || attributes
                    .alignment
                    .is_some_and(|it| u64::from(it) > FETCH_BYTES)
                || callees.any(|it| matches!(it, Callee::Assembly(_)))
        })
    }

    /// The number of instructions.
    pub fn size(&self) -> usize {
        let blocks = self.functions.iter().flat_map(Function::iter);
        blocks.map(|(_, data)| data.insts.len()).sum()
    }
}
