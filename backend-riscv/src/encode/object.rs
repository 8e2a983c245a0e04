//! Writes an ELF object that the linker may relax, as it may that of an assembler.

use super::text::Layout;
use super::unit::{Item, LabelData, LabelKind, Section, Unit};
use crate::isa::Isa;
use crate::mir::{Format, Inst, MachineModule};
use crate::target::encoding::{auipc, max_padding, word};
use object::write::{Object, Relocation, SectionId, Symbol, SymbolId, SymbolSection};
use object::{
    Architecture, BinaryFormat, Endianness, FileFlags, RelocationFlags, SectionKind, SymbolFlags,
    SymbolKind, SymbolScope, elf,
};
use sysyc_middle::ir::Linkage;

impl MachineModule {
    /// The program as a relocatable ELF object, with the instructions that the GNU assembler makes
    /// of its [assembly](Self::assembly).
    pub fn object(&self) -> Vec<u8> {
        let mut unit = Unit::new(self);
        let layout = Layout::relocatable(&mut unit);
        let text = layout.bytes(&unit, |_, inst, _| {
            [auipc(inst.rs1, 0), word(&Inst { imm: 0, ..inst })]
        });
        let section = &mut unit.sections[Section::Text as usize];
        (section.bytes, section.size) = (text, section.size.next_multiple_of(section.alignment));

        let mut writer = Writer::new(&mut unit);
        writer.add_attributes();
        writer.add_mapping_symbol();
        for (index, (item, _)) in unit.items.iter().enumerate() {
            writer.relocate_code(item, layout.0[index], layout.size(index));
        }
        for (offset, entry) in (0..).step_by(8).zip(&unit.table_entries) {
            let symbol = writer.symbols[entry.as_u32() as usize];
            writer.relocate(Section::Tables, offset, elf::R_RISCV_64, symbol, 0);
        }
        writer.object.write().expect("the object is well formed")
    }
}

struct Writer {
    object: Object<'static>,
    isa: Isa,
    sections: [SectionId; 6],
    /// By label.
    symbols: Vec<SymbolId>,
}

impl Writer {
    fn new(unit: &mut Unit) -> Writer {
        let mut object = Object::new(BinaryFormat::Elf, Architecture::Riscv64, Endianness::Little);
        let compressed = if unit.isa.c { elf::EF_RISCV_RVC } else { 0 };
        object.flags = FileFlags::Elf {
            os_abi: elf::ELFOSABI_NONE,
            abi_version: 0,
            e_flags: compressed | elf::EF_RISCV_FLOAT_ABI_DOUBLE,
        };
        let sections = Section::ALL.map(|section| {
            let (name, kind) = match section {
                Section::Text => (".text", SectionKind::Text),
                Section::ReadOnly => (".rodata", SectionKind::ReadOnlyData),
                Section::Tables => (".data.rel.ro", SectionKind::Data),
                Section::Writable => (".data", SectionKind::Data),
                Section::Small => (".sdata", SectionKind::Data),
                Section::Zero => (".bss", SectionKind::UninitializedData),
            };
            let id = object.add_section(Vec::new(), name.into(), kind);
            let mut data = std::mem::take(&mut unit.sections[section as usize]);
            if section == Section::Zero {
                object.append_section_bss(id, data.size, data.alignment.max(1));
            } else {
                data.bytes.resize(data.size as usize, 0);
                object.set_section_data(id, data.bytes, data.alignment.max(1));
            }
            id
        });
        object.add_section(Vec::new(), ".note.GNU-stack".into(), SectionKind::Other);
        let symbols = unit
            .labels
            .values()
            .map(|label| object.add_symbol(symbol(label, &sections)));
        Writer {
            symbols: symbols.collect(),
            isa: unit.isa,
            object,
            sections,
        }
    }

    /// Says that code starts here, and with which extensions. Once objects are linked, a disassembler
    /// would otherwise read ours as it read the one before.
    fn add_mapping_symbol(&mut self) {
        self.add_place(format!("$x{}", self.isa.versioned_name()), 0);
    }

    fn add_place(&mut self, name: String, offset: u64) -> SymbolId {
        let label = LabelData {
            name,
            kind: LabelKind::Place,
            section: Some(Section::Text),
            offset,
            size: 0,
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

    fn relocate_code(&mut self, item: &Item, offset: u64, size: u64) {
        let text = self
            .object
            .section_symbol(self.sections[Section::Text as usize]);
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
                self.relocate(
                    Section::Text,
                    offset,
                    kind,
                    self.symbols[target.as_u32() as usize],
                    0,
                );
            }
            Item::Far(inst, target) => {
                let target = self.symbols[target.as_u32() as usize];
                let low = match inst.op.format() {
                    Format::Control => return self.relax(offset, elf::R_RISCV_CALL_PLT, target, 0),
                    Format::Store(..) => elf::R_RISCV_PCREL_LO12_S,
                    _ => elf::R_RISCV_PCREL_LO12_I,
                };
                // The low half names the place of the high half.
                let high = self.add_place(format!(".Lhigh{offset}"), offset);
                self.relax(offset, elf::R_RISCV_PCREL_HI20, target, inst.imm);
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
            .add_relocation(self.sections[section as usize], relocation);
        outcome.expect("ELF takes any relocation");
    }
}

fn symbol(label: &LabelData, sections: &[SectionId; 6]) -> Symbol {
    let (kind, scope) = match label.kind {
        LabelKind::Place => (SymbolKind::Label, SymbolScope::Compilation),
        LabelKind::Variable => (SymbolKind::Data, SymbolScope::Compilation),
        LabelKind::Function(Linkage::Internal) => (SymbolKind::Text, SymbolScope::Compilation),
        LabelKind::Function(_) => (SymbolKind::Text, SymbolScope::Dynamic),
    };
    let section = label.section.map(|it| sections[it as usize]);
    Symbol {
        name: label.name.clone().into_bytes(),
        value: label.offset,
        size: label.size,
        kind,
        scope,
        weak: false,
        section: section.map_or(SymbolSection::Undefined, SymbolSection::Section),
        flags: SymbolFlags::None,
    }
}
