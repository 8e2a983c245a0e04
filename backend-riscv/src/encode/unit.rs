//! A module as an assembler sees it: a list of instructions, sections of data, and labels.

use crate::emit::Local;
use crate::isa::Isa;
use crate::mir::{
    self, Block, DataId, Function, Inst, MachineModule, Member, Opcode, Reg, RegClass, Symbol,
};
use crate::target::abi::TAIL_CALL_SCRATCH;
use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;
use sysyc_middle::ir::{Contents, FuncId, Global, Linkage, Span};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Label(u32);
entity_impl!(Label, "label");

/// The sections, in the order in which they lie in memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Section {
    Text,
    ReadOnly,
    Tables,
    Writable,
    Small,
    Zero,
}

impl Section {
    pub(super) const ALL: [Section; 6] = {
        use Section::*;
        [Text, ReadOnly, Tables, Writable, Small, Zero]
    };
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum LabelKind {
    Place,
    Variable,
    Function(Linkage),
}

pub(super) struct LabelData {
    pub(super) name: String,
    pub(super) kind: LabelKind,
    /// `None` if another object defines it.
    pub(super) section: Option<Section>,
    /// In code, these are known once it is [laid out](super::text).
    pub(super) offset: u64,
    pub(super) size: u64,
}

pub(super) enum Item {
    Define(Label),
    /// The end of the function that starts at this label.
    End(Label),
    /// Padding up to the next fetch packet.
    Align,
    Plain(Inst),
    /// A branch or a jump.
    Near(Inst, Label),
    /// An `auipc` into `rs1`, and an instruction that uses it to reach `imm` bytes past the label.
    Far(Inst, Label),
}

#[derive(Clone, Default)]
pub(super) struct SectionData {
    pub(super) size: u64,
    pub(super) alignment: u64,
    /// What it starts with; the rest is zero.
    pub(super) bytes: Vec<u8>,
}

/// What a label stands for. Blocks and tables belong to a function.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Function(FuncId),
    Data(DataId),
    Block(FuncId, Block),
    Table(FuncId, Symbol),
}

#[derive(Default)]
pub(super) struct Unit {
    pub(super) isa: Isa,
    pub(super) items: Vec<(Item, Span)>,
    pub(super) labels: PrimaryMap<Label, LabelData>,
    /// By [`Section`].
    pub(super) sections: [SectionData; 6],
    /// The words of [`Section::Tables`].
    pub(super) table_entries: Vec<Label>,
    known: FxHashMap<Key, Label>,
}

impl Unit {
    pub(super) fn new(module: &MachineModule) -> Unit {
        let mut unit = Unit {
            isa: module.isa,
            ..Unit::default()
        };
        for (id, data) in &module.data {
            unit.add_data(id, data);
        }
        for function in &module.functions {
            unit.add_function(module, function);
        }
        unit.sections[Section::Tables as usize] = SectionData {
            size: 8 * unit.table_entries.len() as u64,
            alignment: 8,
            bytes: Vec::new(),
        };
        unit
    }

    pub(super) fn add_label(
        &mut self,
        name: String,
        kind: LabelKind,
        place: Option<(Section, u64)>,
    ) -> Label {
        self.labels.push(LabelData {
            name,
            kind,
            section: place.map(|(section, _)| section),
            offset: place.map_or(0, |(_, offset)| offset),
            size: 0,
        })
    }

    fn label(&mut self, key: Key, add: impl FnOnce(&mut Unit) -> Label) -> Label {
        if let Some(&label) = self.known.get(&key) {
            return label;
        }
        let label = add(self);
        self.known.insert(key, label);
        label
    }

    fn place_label(&mut self, key: Key) -> Label {
        self.label(key, |unit| {
            unit.add_label(format!(".L{}", unit.labels.len()), LabelKind::Place, None)
        })
    }

    fn function_label(&mut self, module: &MachineModule, id: FuncId) -> Label {
        self.label(Key::Function(id), |unit| {
            let (name, linkage) = module.names.function(id);
            let symbol = match linkage {
                Linkage::Internal => Local(name).to_string(),
                _ => name.clone(),
            };
            unit.add_label(symbol, LabelKind::Function(*linkage), None)
        })
    }

    fn add_data(&mut self, id: DataId, data: &mir::Data) {
        let section = match data.section {
            mir::Section::Small => Section::Small,
            mir::Section::ReadOnly => Section::ReadOnly,
            mir::Section::Writable => Section::Writable,
            mir::Section::Zero => Section::Zero,
        };
        let start = self.sections[section as usize]
            .size
            .next_multiple_of(data.alignment);
        let add = |unit: &mut Unit, name: &str, offset| {
            unit.add_label(
                Local(name).to_string(),
                LabelKind::Variable,
                Some((section, offset)),
            )
        };
        let label = add(self, &data.name, start);
        self.known.insert(Key::Data(id), label);
        self.labels[label].size = data.size();
        for Member {
            name,
            offset,
            global,
        } in &data.members
        {
            let label = if *name == data.name {
                label
            } else {
                add(self, name, start + offset)
            };
            self.labels[label].size = global.size();
            self.sections[section as usize].write(start + offset, global);
        }
        let contents = &mut self.sections[section as usize];
        contents.size = start + data.size() + data.padding;
        contents.alignment = contents.alignment.max(data.alignment);
    }

    fn add_function(&mut self, module: &MachineModule, function: &Function) {
        let start = self.function_label(module, function.id);
        let nowhere = Span::default();
        self.items
            .extend([(Item::Align, nowhere), (Item::Define(start), nowhere)]);
        for (position, (block, data)) in function.iter().enumerate() {
            if data.aligned {
                self.items.push((Item::Align, nowhere));
            }
            let label = self.place_label(Key::Block(function.id, block));
            self.items.push((Item::Define(label), nowhere));
            for inst in data.body() {
                let item = self.item(module, function, inst);
                self.items.push((item, inst.span));
            }
            self.add_terminator(
                module,
                function,
                block,
                function.order.get(position + 1).copied(),
            );
        }
        self.items.push((Item::End(start), nowhere));
    }

    fn add_terminator(
        &mut self,
        module: &MachineModule,
        function: &Function,
        block: Block,
        next: Option<Block>,
    ) {
        let data = &function.blocks[block];
        let terminator = data.terminator();
        let target = |unit: &mut Unit, edge: usize| {
            unit.place_label(Key::Block(function.id, data.edges[edge].target))
        };
        let jump = |unit: &mut Unit, edge: usize| {
            let is_needed = next != Some(data.edges[edge].target);
            is_needed.then(|| Item::Near(Inst::new(Opcode::Jump), target(unit, edge)))
        };
        let items = match terminator.op {
            Opcode::Jump => [jump(self, 0), None],
            Opcode::FarJump => {
                let jump = Inst::unary(Opcode::FarJump, Reg::ZERO, Reg::SCRATCH);
                [Some(Item::Far(jump, target(self, 0))), None]
            }
            op if op.is_branch() => [
                Some(Item::Near(*terminator, target(self, 0))),
                jump(self, 1),
            ],
            _ => [Some(self.item(module, function, terminator)), None],
        };
        self.items.extend(
            items
                .into_iter()
                .flatten()
                .map(|item| (item, terminator.span)),
        );

        // Blocks that share a table have the same edges, so any one of them tells its contents.
        if let Symbol::Table(table) = terminator.symbol {
            let label = self.place_label(Key::Table(function.id, terminator.symbol));
            if self.labels[label]
                .section
                .replace(Section::Tables)
                .is_none()
            {
                self.labels[label].offset = 8 * self.table_entries.len() as u64;
                for &edge in &function.tables[table] {
                    let entry = target(self, edge as usize);
                    self.table_entries.push(entry);
                }
            }
        }
    }

    fn item(&mut self, module: &MachineModule, function: &Function, inst: &Inst) -> Item {
        let label = match inst.symbol {
            Symbol::Data(data) => self.known[&Key::Data(data)],
            Symbol::Table(_) if inst.op == Opcode::La => {
                self.place_label(Key::Table(function.id, inst.symbol))
            }
            Symbol::Call(call) => self.function_label(module, function.calls[call].callee),
            _ => return Item::Plain(*inst),
        };
        let (rd, rs1) = match inst.op {
            Opcode::Call => (Reg::RA, Reg::RA),
            Opcode::TailCall => (Reg::ZERO, TAIL_CALL_SCRATCH),
            op if op.is_store() || inst.rd.class() == RegClass::Float => (inst.rd, Reg::SCRATCH),
            _ => (inst.rd, inst.rd),
        };
        Item::Far(Inst { rd, rs1, ..*inst }, label)
    }
}

impl SectionData {
    fn write(&mut self, offset: u64, global: &Global) {
        match &global.contents {
            Contents::Elements { ty, values, .. } => {
                let width = ty.bytes() as usize;
                for &(index, value) in values {
                    let bytes = value.signed().to_le_bytes();
                    self.append(offset + u64::from(index) * width as u64, &bytes[..width]);
                }
            }
            Contents::Bytes(bytes) => self.append(offset, bytes),
            _ => unreachable!("the back end knows every kind of contents"),
        }
    }

    /// Puts `bytes` at `offset`, which is not before the end of the others.
    fn append(&mut self, offset: u64, bytes: &[u8]) {
        self.bytes.resize(offset as usize, 0);
        self.bytes.extend_from_slice(bytes);
    }
}
