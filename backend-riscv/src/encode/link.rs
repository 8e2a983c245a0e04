//! Links a module by itself, for the simulator or into an executable file.
//!
//! The code is what GNU ld would leave, so that it is timed as it would run: a near call is one
//! jump, small data is reached from the global pointer, and padding is no longer than it must be.

use super::image::{Image, PAGE_BYTES};
use super::text::Layout;
use super::unit::{Item, Label, LabelData, LabelKind, Unit};
use crate::mir::{Format, Inst, MachineModule, Opcode, Reg, Section, fits_immediate, split_offset};
use crate::target::FETCH_BYTES;
use crate::target::encoding::{auipc, word};
use cranelift_entity::PrimaryMap;
use std::collections::BTreeMap;
use std::fmt;
use sysyc_middle::ir::Span;
use sysyc_simulator::{Access, Program};

const FIRST_ADDRESS: u64 = 0x1_0000;

/// Where the global pointer points, within the small data.
const GLOBAL_POINTER_OFFSET: i64 = 2048;
const JUMP_REACH: u64 = 1 << 20;
const GP: Reg = Reg::physical(3);
const A7: Reg = Reg::physical(17);
const EXIT_GROUP: i64 = 94;

/// A module that is ready to be simulated.
pub struct Executable {
    program: Program,
    /// The address from which each span holds, in increasing order.
    spans: Vec<(u64, Span)>,
    image: Image,
    /// Whether a function is left to the host.
    is_incomplete: bool,
}

impl Executable {
    /// The bytes of a static ELF executable, unless the module calls a function that it does not define.
    pub fn file(&self) -> Option<Vec<u8>> {
        (!self.is_incomplete).then(|| self.image.file())
    }

    /// The program. Each function that the module only declares is left to the host.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// The source of the instruction at `address`. One that has none, as in a prologue, counts with
    /// a neighbour in its function.
    pub fn span_at(&self, address: u64) -> Span {
        let after = self.spans.partition_point(|&(start, _)| start <= address);
        self.spans[..after]
            .last()
            .map_or(Span::default(), |&(_, span)| span)
    }
}

/// Why a module cannot be run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LinkError(&'static str);

impl fmt::Display for LinkError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.0)
    }
}

impl std::error::Error for LinkError {}

impl MachineModule {
    /// Whether the module has code for a function of this name.
    pub fn defines(&self, function: &str) -> bool {
        self.functions
            .iter()
            .any(|it| self.names.function(it.id).text == function)
    }

    /// Links the module into a program that calls `main` and exits with its result.
    pub fn executable(&self) -> Result<Executable, LinkError> {
        if self.needs_assembler() {
            return Err(LinkError("the program needs an assembler"));
        }
        let mut unit = Unit::new(self);
        resolve(&mut unit)?;
        let externals = add_stubs(&mut unit);
        let start = add_start(&mut unit)?;
        let layout = relax(&mut unit);
        let (mut end, mut last_access) = (FIRST_ADDRESS, Access::Execute);
        let mut bases = BTreeMap::new();
        for (&section, data) in &unit.sections {
            let starts_page =
                std::mem::replace(&mut last_access, access(section)) != access(section);
            let least = if starts_page { PAGE_BYTES } else { 1 };
            let base = end.next_multiple_of(data.alignment.max(least));
            bases.insert(section, base);
            end = base + data.size;
        }
        let addresses = unit
            .labels
            .values()
            .map(|it| it.section.map_or(0, |section| bases[&section]) + it.offset);
        let addresses: PrimaryMap<Label, u64> = addresses.collect();
        let address = |label: Label| addresses[label];

        let mut reaches = true;
        let text = layout.bytes(&unit, |index, inst, target| {
            let distance = address(target).wrapping_sub(FIRST_ADDRESS + layout.0[index]);
            let (high, imm) = split_offset(distance.cast_signed() + inst.imm);
            reaches &= i32::try_from(high).is_ok();
            [auipc(inst.rs1, high), word(&Inst { imm, ..inst })]
        });
        if !reaches {
            return Err(LinkError(
                "the program's data is too large for its code to reach",
            ));
        }

        let mut program = Program::new(address(start));
        if self.isa.is_rv32() {
            program.run_as_rv32();
        }
        if self.is_for_venus {
            program.run_as_venus();
        }
        let mut image = Image {
            isa: self.isa,
            entry: address(start),
            segments: Vec::new(),
            functions: Vec::new(),
        };
        for (id, label) in &unit.labels {
            if label.kind == LabelKind::Function
                && label.name.attributes.alias_of.is_none()
                && label.section.is_some()
            {
                let addresses = address(id)..address(id) + label.size;
                program.add_function(&label.symbol(), addresses.clone());
                image.functions.push((label.name.text.clone(), addresses));
            }
        }
        for &label in &externals {
            program.leave_to_host(&unit.labels[label].name.text);
        }
        let spans = spans(&unit, &layout);
        unit.section(Section::Text).bytes = text;
        for (section, mut data) in unit.sections {
            for (offset, label, addend) in data.addresses {
                let word = address(label).wrapping_add_signed(addend).to_le_bytes();
                let word = &word[..self.isa.word_bytes() as usize];
                data.bytes[offset as usize..][..word.len()].copy_from_slice(word);
            }
            let base = bases[&section];
            let addresses = base..base + data.size.max(data.bytes.len() as u64);
            image.add(addresses.clone(), &data.bytes, access(section));
            program.add_segment(addresses, data.bytes, access(section));
        }
        Ok(Executable {
            program,
            spans,
            image,
            is_incomplete: !externals.is_empty(),
        })
    }
}

fn access(section: Section) -> Access {
    match section {
        Section::Text => Access::Execute,
        Section::ReadOnly | Section::Relocated => Access::Read,
        _ => Access::Write,
    }
}

/// With no other module to link, every address is known, and a weak symbol from outside is missing.
fn resolve(unit: &mut Unit) -> Result<(), LinkError> {
    for label in unit.labels.values() {
        if label.name.is_thread_local {
            return Err(LinkError("thread-local variables need the C library"));
        } else if label.kind == LabelKind::Variable && is_elsewhere(label) {
            return Err(LinkError("a variable is defined outside the program"));
        }
    }
    for (item, _) in &mut unit.items {
        if let Item::Far(inst, _) = item
            && inst.op == Opcode::LaGot
        {
            inst.op = Opcode::La;
        }
    }
    Ok(())
}

/// Whether some other module must define `label`.
fn is_elsewhere(label: &LabelData) -> bool {
    let attributes = &label.name.attributes;
    label.name.is_linked
        && !label.name.is_defined
        && !attributes.weak
        && attributes.alias_of.is_none()
}

fn add_items(unit: &mut Unit, items: impl IntoIterator<Item = Item>) {
    unit.items
        .extend(items.into_iter().map(|item| (item, Span::default())));
}

/// Gives each external function an address, and returns their labels.
fn add_stubs(unit: &mut Unit) -> Vec<Label> {
    let labels = unit.labels.iter().filter(|(_, it)| is_elsewhere(it));
    let labels: Vec<Label> = labels.map(|(label, _)| label).collect();
    for &label in &labels {
        add_items(
            unit,
            [
                Item::Define(label),
                Item::Plain(Inst::new(Opcode::Ret)),
                Item::End(label),
            ],
        );
    }
    labels
}

/// Adds the code at which the program starts.
fn add_start(unit: &mut Unit) -> Result<Label, LinkError> {
    let mut labels = unit.labels.iter();
    let main = labels.find(|(_, it)| {
        it.symbol() == "main" && it.kind == LabelKind::Function && it.name.is_defined
    });
    let (main, _) = main.ok_or(LinkError("there is no `main` to run"))?;
    unit.section(Section::Small);
    let small = unit.labels.push(LabelData {
        section: Some(Section::Small),
        ..LabelData::default()
    });
    let start = unit.labels.push(LabelData::default());
    let items = [
        Item::Define(start),
        Item::Far(
            Inst::immediate(Opcode::La, GP, GP, GLOBAL_POINTER_OFFSET),
            small,
        ),
        Item::Far(Inst::unary(Opcode::Call, Reg::RA, Reg::RA), main),
        Item::Plain(Inst::li(A7, EXIT_GROUP)),
        Item::Plain(Inst::new(Opcode::Ecall)),
    ];
    add_items(unit, items);
    Ok(start)
}

/// Shortens what the linker would. Nothing grows, so what reached before still does.
fn relax(unit: &mut Unit) -> Layout {
    let long = Layout::relocatable(unit);
    let mut sizes: Vec<Option<u64>> = Vec::new();
    for (index, (item, _)) in unit.items.iter_mut().enumerate() {
        let mut size = Some(long.size(index));
        let is_near = |it: Label| {
            let it = &unit.labels[it];
            it.section.is_some() && it.offset.abs_diff(long.0[index]) < JUMP_REACH
        };
        match *item {
            Item::Align => size = None,
            Item::Far(inst, target) if inst.op.format() == Format::Control && is_near(target) => {
                *item = Item::Near(Inst::unary(Opcode::Jump, inst.rd, Reg::ZERO), target);
                size = Some(4);
            }
            Item::Far(inst, target) if inst.rd != GP => {
                let target = &unit.labels[target];
                let imm = target.offset.cast_signed() + inst.imm - GLOBAL_POINTER_OFFSET;
                if target.section == Some(Section::Small) && fits_immediate(imm) {
                    (*item, size) = (
                        Item::Plain(Inst {
                            rs1: GP,
                            imm,
                            ..inst
                        }),
                        Some(4),
                    );
                }
            }
            _ => {}
        }
        sizes.push(size);
    }
    Layout::place(unit, |index, offset| {
        sizes[index].unwrap_or(offset.next_multiple_of(FETCH_BYTES) - offset)
    })
}

fn spans(unit: &Unit, layout: &Layout) -> Vec<(u64, Span)> {
    let mut spans = Vec::new();
    // The first span of a function holds from its start.
    let mut function_start = Some(0);
    for ((item, span), &offset) in unit.items.iter().zip(&layout.0) {
        if span.is_known() {
            spans.push((
                FIRST_ADDRESS + function_start.take().unwrap_or(offset),
                *span,
            ));
        } else if matches!(item, Item::End(_)) {
            spans.push((FIRST_ADDRESS + offset, Span::default()));
            function_start = Some(offset);
        }
    }
    spans
}
