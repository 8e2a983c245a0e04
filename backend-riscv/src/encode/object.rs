//! Writes an ELF object that the linker may relax, as it may that of an assembler.

use super::text::Layout;
use super::unit::{Item, Label, LabelData, LabelKind, Unit};
use crate::isa::Isa;
use crate::mir::{Format, Inst, MachineModule, Names, Opcode, Section};
use crate::target::encoding::{auipc, max_padding, word};
use cranelift_entity::{EntitySet, SecondaryMap};
use object::write::{Object, Relocation, SectionId, Symbol, SymbolId, SymbolSection};
use object::{
    Architecture, BinaryFormat, Endianness, FileFlags, RelocationFlags, SectionFlags, SectionKind,
    SymbolFlags, SymbolKind, SymbolScope, elf,
};
use std::collections::BTreeMap;

impl MachineModule {
    /// The program as a relocatable ELF object, with the instructions that the GNU assembler makes
    /// of its [assembly](Self::assembly).
    ///
    /// # Panics
    /// If it [needs an assembler](Self::needs_assembler).
    pub fn object(&self) -> Vec<u8> {
        self.object_with_notes(&[])
    }

    /// The same [object](Self::object) with further sections, each a name and its contents, which the
    /// linker leaves out of what it makes.
    ///
    /// # Panics
    /// If it [needs an assembler](Self::needs_assembler).
    pub fn object_with_notes(&self, notes: &[(&str, &[u8])]) -> Vec<u8> {
        assert!(!self.needs_assembler(), "the module needs an assembler");
        let mut unit = Unit::new(self);
        let layout = Layout::relocatable(&mut unit);
        let text = layout.bytes(&unit, |_, inst, _| {
            [auipc(inst.rs1, 0), word(&Inst { imm: 0, ..inst })]
        });
        let section = unit.section(Section::Text);
        (section.bytes, section.size) = (text, section.size.next_multiple_of(section.alignment));

        let mut writer = Writer::new(&mut unit, &self.names);
        writer.add_attributes();
        let start = writer.add_mapping_symbol();
        for (index, (item, _)) in unit.items.iter().enumerate() {
            writer.relocate_code(item, start, layout.0[index], layout.size(index));
        }
        for (&section, data) in &unit.sections {
            for &(offset, label, addend) in &data.addresses {
                let symbol = writer.symbol_of(label);
                let kind = if self.isa.is_rv32() {
                    elf::R_RISCV_32
                } else {
                    elf::R_RISCV_64
                };
                writer.relocate(section, offset, kind, symbol, addend);
            }
        }
        for &(name, contents) in notes {
            let id = writer
                .object
                .add_section(Vec::new(), name.into(), SectionKind::Other);
            let (section, sh_flags) = (writer.object.section_mut(id), elf::SHF_EXCLUDE.into());
            section.flags = SectionFlags::Elf { sh_flags };
            section.set_data(contents.to_vec(), 1);
        }
        writer.object.write().expect("the object is well formed")
    }
}

struct Writer {
    object: Object<'static>,
    isa: Isa,
    sections: BTreeMap<Section, SectionId>,
    symbols: SecondaryMap<Label, Option<SymbolId>>,
}

/// What an ELF header says of the machine.
pub(super) fn flags(isa: Isa) -> u32 {
    let floats = match isa.float_bytes() {
        0 => elf::EF_RISCV_FLOAT_ABI_SOFT,
        4 => elf::EF_RISCV_FLOAT_ABI_SINGLE,
        _ => elf::EF_RISCV_FLOAT_ABI_DOUBLE,
    };
    floats | if isa.c { elf::EF_RISCV_RVC } else { 0 }
}

impl Writer {
    fn new(unit: &mut Unit, names: &Names) -> Writer {
        let architecture = if unit.isa.is_rv32() {
            Architecture::Riscv32
        } else {
            Architecture::Riscv64
        };
        let mut object = Object::new(BinaryFormat::Elf, architecture, Endianness::Little);

        object.flags = FileFlags::Elf {
            os_abi: elf::ELFOSABI_NONE,
            abi_version: 0,
            e_flags: flags(unit.isa),
        };
        let mut sections = BTreeMap::new();
        for (&section, data) in &mut unit.sections {
            let name = section.name(names);
            let kind = section_kind(section, name);
            let id = object.add_section(Vec::new(), name.into(), kind);
            if let SectionKind::Elf(_) = kind {
                let sh_flags = (elf::SHF_ALLOC | elf::SHF_WRITE).into();
                object.section_mut(id).flags = SectionFlags::Elf { sh_flags };
            }
            if kind.is_bss() {
                object.append_section_bss(id, data.size, data.alignment);
            } else {
                data.bytes.resize(data.size as usize, 0);
                object.set_section_data(id, std::mem::take(&mut data.bytes), data.alignment);
            }
            sections.insert(section, id);
        }
        object.add_section(Vec::new(), ".note.GNU-stack".into(), SectionKind::Other);
        // The linker goes through all the symbols each time that it shortens the code.
        let (named, mut symbols) = (named_labels(unit), SecondaryMap::new());
        for (id, label) in &unit.labels {
            let is_needed = label.kind != LabelKind::Place || named.contains(id);
            symbols[id] = is_needed.then(|| object.add_symbol(symbol(label, &sections)));
        }
        Writer {
            symbols,
            isa: unit.isa,
            object,
            sections,
        }
    }

    fn symbol_of(&self, label: Label) -> SymbolId {
        self.symbols[label].expect("a label that is named has a symbol")
    }

    /// Says that code starts here, and with which extensions. Once objects are linked, a disassembler
    /// would otherwise read ours as it read the one before.
    fn add_mapping_symbol(&mut self) -> SymbolId {
        self.add_place(format!("$x{}", self.isa.versioned_name()), 0)
    }

    fn add_place(&mut self, name: String, offset: u64) -> SymbolId {
        let label = LabelData {
            section: Some(Section::Text),
            offset,
            ..LabelData::place(name)
        };
        self.object.add_symbol(symbol(&label, &self.sections))
    }

    /// Names the extensions, by which a linker checks the code.
    fn add_attributes(&mut self) {
        const FILE_TAG: u8 = 1;
        const ARCHITECTURE_TAG: u8 = 5;
        let architecture = self.isa.versioned_name() + "\0";
        let length = |bytes: usize| (bytes as u32).to_le_bytes();
        let file = [
            &[FILE_TAG],
            &length(architecture.len() + 6)[..],
            &[ARCHITECTURE_TAG],
            architecture.as_bytes(),
        ]
        .concat();
        let contents = [b"A", &length(file.len() + 10)[..], b"riscv\0", &file].concat();
        let kind = SectionKind::Elf(elf::SHT_RISCV_ATTRIBUTES);
        let section = self
            .object
            .add_section(Vec::new(), ".riscv.attributes".into(), kind);
        self.object.set_section_data(section, contents, 1);
    }

    /// A relocation that needs no symbol names `text`, a label. With the section's own symbol, `ld -r`
    /// would add the section's new offset to the number of bytes of an alignment.
    fn relocate_code(&mut self, item: &Item, text: SymbolId, offset: u64, size: u64) {
        match *item {
            Item::Define(_) | Item::End(_) | Item::Plain(_) => {}
            Item::Align => {
                self.relocate(
                    Section::Text,
                    offset,
                    elf::R_RISCV_ALIGN,
                    text,
                    max_padding(self.isa) as i64,
                );
            }
            Item::Near(inst, target) => {
                let kind = match (inst.op.is_branch(), size) {
                    (true, 2) => elf::R_RISCV_RVC_BRANCH,
                    (true, _) => elf::R_RISCV_BRANCH,
                    (false, 2) => elf::R_RISCV_RVC_JUMP,
                    (false, _) => elf::R_RISCV_JAL,
                };
                self.relocate(Section::Text, offset, kind, self.symbol_of(target), 0);
            }
            Item::Far(inst, target) => {
                let target = self.symbol_of(target);
                let low = match inst.op.format() {
                    Format::Control => return self.relax(offset, elf::R_RISCV_CALL_PLT, target, 0),
                    Format::Store(..) => elf::R_RISCV_PCREL_LO12_S,
                    _ => elf::R_RISCV_PCREL_LO12_I,
                };
                // The low half names the place of the high half.
                let high = self.add_place(format!(".Lhigh{offset}"), offset);
                match inst.op {
                    Opcode::LaGot => {
                        self.relocate(Section::Text, offset, elf::R_RISCV_GOT_HI20, target, 0)
                    }
                    Opcode::LaTlsIe => {
                        self.relocate(Section::Text, offset, elf::R_RISCV_TLS_GOT_HI20, target, 0)
                    }
                    Opcode::LaTlsGd => {
                        self.relocate(Section::Text, offset, elf::R_RISCV_TLS_GD_HI20, target, 0)
                    }
                    _ => self.relax(offset, elf::R_RISCV_PCREL_HI20, target, inst.imm),
                }
                self.relax(offset + 4, low, high, 0);
            }
        }
    }

    /// Relocates an instruction that the linker may shorten or drop.
    fn relax(&mut self, offset: u64, kind: u32, symbol: SymbolId, addend: i64) {
        self.relocate(Section::Text, offset, kind, symbol, addend);
        self.relocate(Section::Text, offset, elf::R_RISCV_RELAX, symbol, 0);
    }

    fn relocate(
        &mut self,
        section: Section,
        offset: u64,
        r_type: u32,
        symbol: SymbolId,
        addend: i64,
    ) {
        let relocation = Relocation {
            offset,
            symbol,
            addend,
            flags: RelocationFlags::Elf { r_type },
        };
        let outcome = self
            .object
            .add_relocation(self.sections[&section], relocation);
        outcome.expect("ELF takes any relocation");
    }
}

/// The labels that some instruction or some data names.
fn named_labels(unit: &Unit) -> EntitySet<Label> {
    let in_code = unit.items.iter().filter_map(|(item, _)| match *item {
        Item::Near(_, label) | Item::Far(_, label) => Some(label),
        Item::Define(_) | Item::End(_) | Item::Align | Item::Plain(_) => None,
    });
    let in_data = unit.sections.values().flat_map(|it| &it.addresses);
    let mut named = EntitySet::new();
    named.extend(in_code.chain(in_data.map(|it| it.1)));
    named
}

fn section_kind(section: Section, name: &str) -> SectionKind {
    // As to an assembler, a prefix of its name tells the kind of a section that the loader runs through.
    let is = |prefix| {
        name.strip_prefix(prefix)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    };
    match section {
        Section::Text => SectionKind::Text,
        Section::ReadOnly => SectionKind::ReadOnlyData,
        Section::Zero => SectionKind::UninitializedData,
        Section::ThreadData => SectionKind::Tls,
        Section::ThreadZero => SectionKind::UninitializedTls,
        Section::Named(_) if is(".init_array") => SectionKind::Elf(elf::SHT_INIT_ARRAY),
        Section::Named(_) if is(".fini_array") => SectionKind::Elf(elf::SHT_FINI_ARRAY),
        Section::Named(_) if is(".preinit_array") => SectionKind::Elf(elf::SHT_PREINIT_ARRAY),
        Section::Relocated | Section::Writable | Section::Small | Section::Named(_) => {
            SectionKind::Data
        }
    }
}

fn symbol(label: &LabelData, sections: &BTreeMap<Section, SectionId>) -> Symbol {
    let name = &label.name;
    let kind = match label.kind {
        LabelKind::Place => SymbolKind::Label,
        LabelKind::Function => SymbolKind::Text,
        LabelKind::Variable if name.is_thread_local => SymbolKind::Tls,
        LabelKind::Variable => SymbolKind::Data,
    };
    let scope = match (name.is_linked, name.attributes.hidden) {
        (false, _) => SymbolScope::Compilation,
        (true, true) => SymbolScope::Linkage,
        (true, false) => SymbolScope::Dynamic,
    };
    let section = label.section.map(|it| sections[&it]);
    Symbol {
        name: label.symbol().into_bytes(),
        value: label.offset,
        size: label.size,
        kind,
        scope,
        weak: name.attributes.weak,
        section: section.map_or(SymbolSection::Undefined, SymbolSection::Section),
        flags: SymbolFlags::None,
    }
}
