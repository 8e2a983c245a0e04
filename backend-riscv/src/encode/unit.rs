//! A module as an assembler sees it: a list of instructions, sections of data, and labels.

use crate::isa::Isa;
use crate::layout::near_calls::NearCalls;
use crate::mir::{
    Block, Callee, Data, DataId, Function, Inst, MachineModule, Name, Opcode, Reg, RegClass,
    Section, Symbol,
};
use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use sysyc_middle::ir::{self, Contents, FuncId, Global, Piece, Span};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Label(u32);
entity_impl!(Label, "label");

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum LabelKind {
    #[default]
    Place,
    Variable,
    Function,
}

#[derive(Default)]
pub(super) struct LabelData {
    pub(super) name: Name,
    pub(super) kind: LabelKind,
    /// `None` if another object defines it.
    pub(super) section: Option<Section>,
    /// In code and of an alias, these are known once the code is [laid out](super::text).
    pub(super) offset: u64,
    pub(super) size: u64,
}

impl LabelData {
    /// A label that is no symbol of the program.
    pub(super) fn place(text: String) -> LabelData {
        let name = Name {
            text,
            is_defined: true,
            ..Name::default()
        };
        LabelData {
            name,
            ..LabelData::default()
        }
    }

    pub(super) fn symbol(&self) -> String {
        let prefix = if self.kind == LabelKind::Place {
            ""
        } else {
            self.name.prefix()
        };
        format!("{prefix}{}", self.name.text)
    }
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
    /// The words that hold an address: the offset of each, with its label and the bytes past that.
    pub(super) addresses: Vec<(u64, Label, i64)>,
}

/// What a label stands for. Blocks and tables belong to a function.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Symbol(ir::Symbol),
    Pool(DataId),
    Block(FuncId, Block),
    Table(FuncId, Symbol),
}

#[derive(Default)]
pub(super) struct Unit {
    pub(super) isa: Isa,
    pub(super) items: Vec<(Item, Span)>,
    pub(super) labels: PrimaryMap<Label, LabelData>,
    pub(super) sections: BTreeMap<Section, SectionData>,
    /// Each alias, with what it stands for.
    pub(super) aliases: Vec<(Label, Label)>,
    known: FxHashMap<Key, Label>,
}

impl Unit {
    pub(super) fn new(module: &MachineModule) -> Unit {
        let mut unit = Unit {
            isa: module.isa,
            ..Unit::default()
        };
        let near_calls = NearCalls::new(module);
        for function in &module.functions {
            unit.add_function(module, function, &near_calls);
        }
        for (id, data) in &module.data {
            unit.add_data(module, id, data);
        }
        for (symbol, name) in module.names.outside() {
            if let Some(target) = name.attributes.alias_of {
                let [alias, target] = [symbol, target].map(|it| unit.symbol_label(module, it));
                unit.aliases.push((alias, target));
            }
        }
        unit
    }

    pub(super) fn section(&mut self, section: Section) -> &mut SectionData {
        self.sections.entry(section).or_default()
    }

    fn label(&mut self, key: Key, new: impl FnOnce(usize) -> LabelData) -> Label {
        let labels = &mut self.labels;
        *self
            .known
            .entry(key)
            .or_insert_with(|| labels.push(new(labels.len())))
    }

    fn place_label(&mut self, key: Key) -> Label {
        self.label(key, |number| LabelData::place(format!(".L{number}")))
    }

    fn symbol_label(&mut self, module: &MachineModule, symbol: ir::Symbol) -> Label {
        self.label(Key::Symbol(symbol), |_| LabelData {
            name: module.names.of(symbol).clone(),
            kind: match symbol {
                ir::Symbol::Function(_) => LabelKind::Function,
                ir::Symbol::Global(_) => LabelKind::Variable,
            },
            ..LabelData::default()
        })
    }

    fn data_label(&mut self, module: &MachineModule, id: DataId) -> Label {
        let data = &module.data[id];
        if data.section != Section::Small {
            return self.symbol_label(module, ir::Symbol::Global(data.members[0].id));
        }
        self.label(Key::Pool(id), |_| LabelData {
            name: data.name.clone(),
            kind: LabelKind::Variable,
            ..LabelData::default()
        })
    }

    fn add_data(&mut self, module: &MachineModule, id: DataId, data: &Data) {
        let start = self
            .section(data.section)
            .reserve(data.size() + data.padding, data.alignment);
        let define = |unit: &mut Unit, label: Label, offset, size| {
            let label = &mut unit.labels[label];
            (label.section, label.offset, label.size) = (Some(data.section), offset, size);
        };
        let whole = self.data_label(module, id);
        define(self, whole, start, data.size());
        for member in &data.members {
            let label = self.symbol_label(module, ir::Symbol::Global(member.id));
            define(self, label, start + member.offset, member.global.size());
            self.write(module, data.section, start + member.offset, &member.global);
        }
    }

    fn write(&mut self, module: &MachineModule, section: Section, start: u64, global: &Global) {
        match &global.contents {
            Contents::Elements { ty, values, .. } => {
                let (width, section) = (ty.bytes() as usize, self.section(section));
                for &(index, value) in values {
                    let bytes = value.signed().to_le_bytes();
                    section.append(start + u64::from(index) * width as u64, &bytes[..width]);
                }
            }
            Contents::Data { pieces, .. } => {
                for (offset, piece) in pieces {
                    let offset = start + u64::from(*offset);
                    match *piece {
                        Piece::Bytes(ref bytes) => self.section(section).append(offset, bytes),
                        Piece::Address(target, addend) => {
                            let label = self.symbol_label(module, target);
                            self.append_address(section, offset, label, addend);
                        }
                        _ => unreachable!("the back end knows every kind of piece"),
                    }
                }
            }
            Contents::Bytes(bytes) => self.section(section).append(start, bytes),
            _ => unreachable!("the back end knows every kind of contents"),
        }
    }

    fn append_address(&mut self, section: Section, offset: u64, label: Label, addend: i64) {
        let (width, section) = (self.isa.word_bytes() as usize, self.section(section));
        section.append(offset, &[0; 8][..width]);
        section.addresses.push((offset, label, addend));
    }

    fn add_function(
        &mut self,
        module: &MachineModule,
        function: &Function,
        near_calls: &NearCalls,
    ) {
        let start = self.symbol_label(module, ir::Symbol::Function(function.id));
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
                let Some(callee) = near_calls.callee(function, inst) else {
                    self.add_inst(module, function, inst);
                    continue;
                };
                let target = self.symbol_label(module, ir::Symbol::Function(callee));
                let jump = Inst::unary(Opcode::Jump, Reg::RA, Reg::ZERO);
                self.items.push((Item::Near(jump, target), inst.span));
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
            _ => {
                self.add_inst(module, function, terminator);
                [None, None]
            }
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
                .replace(Section::Relocated)
                .is_none()
            {
                let (edges, width) = (&function.tables[table], self.isa.word_bytes());
                let start = self
                    .section(Section::Relocated)
                    .reserve(width * edges.len() as u64, 8);
                self.labels[label].offset = start;
                for (offset, &edge) in (start..).step_by(width as usize).zip(edges) {
                    let entry = target(self, edge as usize);
                    self.append_address(Section::Relocated, offset, entry, 0);
                }
            }
        }
    }

    fn add_inst(&mut self, module: &MachineModule, function: &Function, inst: &Inst) {
        let callee = function.call_site(inst).map(|it| it.callee);
        if let Some(parts) = callee.and_then(|it| it.expansion(inst.op)) {
            return self.add_expansion(&parts, inst.span);
        }
        let item = self.item(module, function, inst);
        self.items.push((item, inst.span));
    }

    /// A branch among `parts` passes only instructions of four bytes.
    fn add_expansion(&mut self, parts: &[Inst], span: Span) {
        let has_branch = parts.iter().any(|it| it.op.is_branch());
        let new_label = |_| {
            self.labels
                .push(LabelData::place(format!(".L{}", self.labels.len())))
        };
        let labels: Vec<Label> = parts.iter().filter(|_| has_branch).map(new_label).collect();
        for (index, &part) in parts.iter().enumerate() {
            self.items.extend(
                labels
                    .get(index)
                    .map(|&it| (Item::Define(it), Span::default())),
            );
            let item = match part.op.is_branch() {
                true => Item::Near(
                    part,
                    labels[index.wrapping_add_signed(part.imm as isize / 4)],
                ),
                false => Item::Plain(part),
            };
            self.items.push((item, span));
        }
    }

    fn item(&mut self, module: &MachineModule, function: &Function, inst: &Inst) -> Item {
        let label = match inst.symbol {
            Symbol::Data(data) => self.data_label(module, data),
            Symbol::Linked(symbol) => self.symbol_label(module, symbol),
            Symbol::Table(_) if inst.op == Opcode::La => {
                self.place_label(Key::Table(function.id, inst.symbol))
            }
            Symbol::Call(call) => match function.calls[call].callee {
                Callee::Function(id) => self.symbol_label(module, ir::Symbol::Function(id)),
                _ => panic!("inline assembly needs an assembler"),
            },
            _ => return Item::Plain(*inst),
        };
        let (rd, rs1) = match inst.op {
            Opcode::Call => (Reg::RA, Reg::RA),
            Opcode::TailCall => (Reg::ZERO, Reg::TARGET),
            op if op.is_store() || inst.rd.class() == RegClass::Float => (inst.rd, Reg::SCRATCH),
            _ => (inst.rd, inst.rd),
        };
        Item::Far(Inst { rd, rs1, ..*inst }, label)
    }
}

impl SectionData {
    /// Adds `bytes` at the end, and gives their offset.
    fn reserve(&mut self, bytes: u64, alignment: u64) -> u64 {
        let start = self.size.next_multiple_of(alignment);
        (self.size, self.alignment) = (start + bytes, self.alignment.max(alignment));
        start
    }

    /// Puts `bytes` at `offset`, which is not before the end of the others.
    fn append(&mut self, offset: u64, bytes: &[u8]) {
        self.bytes.resize(offset as usize, 0);
        self.bytes.extend_from_slice(bytes);
    }
}
