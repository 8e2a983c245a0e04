//! Which vectors share a size of register group, and which length is set where.
//!
//! The length is state of the machine. It is known at the start of a block if every path leaves the
//! same one set, and a call forgets it. So `vsetvli` is emitted only where it may change something.
//! The width of lanes is state too. A strip that has several sets it anew in each block.

use crate::mir::{Block, Setting, Strip, VirtualVector, Width};
use cranelift_entity::{PrimaryMap, SecondaryMap};
use rustc_hash::FxHashMap;
use sysyc_middle::ir::{self, InstData, Value, VectorOp};

/// Groups have at most two to this power registers, and that many unless a length advises otherwise.
const LARGEST_SCALE: i64 = 3;

#[derive(Default)]
pub(super) struct Strips {
    /// The strip of each vector and of each length.
    strips: FxHashMap<Value, Strip>,
    at_start: SecondaryMap<ir::Block, Option<Value>>,
    /// The widest lanes of each strip, and the groups that are advised for them.
    pub(super) settings: PrimaryMap<Strip, Setting>,
    has_several_widths: SecondaryMap<Strip, bool>,
    length: Option<Value>,
    width: Option<Width>,
    pub(super) vectors: FxHashMap<Value, VirtualVector>,
    /// For each phi, the vector through which it gets its input.
    pub(super) entrances: FxHashMap<Value, VirtualVector>,
    /// The mask that was last copied for `v0`: where, which, and the copy.
    pub(super) last_predicate: Option<(Block, Value, VirtualVector)>,
}

impl Strips {
    /// `order` is the reverse postorder of `function`.
    pub(super) fn new(function: &ir::Function, order: &[ir::Block]) -> Strips {
        let mut this = Strips::default();
        let lengths: Vec<Value> = function
            .all_insts()
            .filter_map(|it| length_of(function, it))
            .collect();
        if !lengths.is_empty() {
            for length in lengths {
                let (width, scale) = (Width::E8, LARGEST_SCALE);
                if !this.strips.contains_key(&length) {
                    let strip = this.settings.push(Setting { width, scale });
                    this.spread(function, length, strip);
                }
            }
            this.find_settings(function);
            this.fix_travelling(function);
            this.find_lengths(function, order);
        }
        this
    }

    pub(super) fn is_empty(&self) -> bool {
        self.strips.is_empty()
    }

    /// Puts in `strip` all that is connected to `length` by vector instructions and phis.
    fn spread(&mut self, function: &ir::Function, length: Value, strip: Strip) {
        let mut stack = vec![length];
        while let Some(value) = stack.pop() {
            if self.strips.contains_key(&value) {
                continue;
            }
            self.strips.insert(value, strip);
            for inst in function.users(value).chain(function.def_inst(value)) {
                let values = function.data(inst).operands().chain(function.result(inst));
                match function.data(inst) {
                    InstData::Phi { .. } => stack.extend(values),
                    InstData::Vector { .. } => stack.extend(
                        values
                            .filter(|&it| function.type_of(it).is_vector())
                            .chain(length_of(function, inst)),
                    ),
                    _ => {}
                }
            }
        }
    }

    fn find_settings(&mut self, function: &ir::Function) {
        let mut first_widths: SecondaryMap<Strip, Option<Width>> = SecondaryMap::new();
        for inst in function.all_insts() {
            let Some(strip) = length_of(function, inst).map(|it| self.strip_of(it)) else {
                continue;
            };
            let setting = &mut self.settings[strip];
            for width in function.lane_types(inst).map(Width::of) {
                self.has_several_widths[strip] |=
                    *first_widths[strip].get_or_insert(width) != width;
                setting.width = setting.width.max(width);
            }
            if let InstData::Vector {
                op: VectorOp::Length,
                operands,
                ..
            } = function.data(inst)
                && let Some(advice @ 1..) = operands.get(1).and_then(|&it| function.as_integer(it))
            {
                setting.scale = setting.scale.min(advice.ilog2().into());
            }
        }
    }

    /// Gives the fewest lanes to each strip whose length may be that of another, as by way of a call or of memory.
    /// That many fit whatever the other's widths and groups are.
    fn fix_travelling(&mut self, function: &ir::Function) {
        let is_own = |it: &InstData| matches!(it, InstData::Phi { .. } | InstData::Vector { .. });
        let hands_on = |it| {
            matches!(
                function.data(it),
                InstData::Call { .. }
                    | InstData::Return { .. }
                    | InstData::Store { .. }
                    | InstData::Select { .. }
            )
        };
        for (&value, &strip) in &self.strips {
            // A constant is only what a phi holds before there is a length.
            let arrives = !function.def_data(value).is_some_and(is_own)
                && function.as_constant(value).is_none();
            if arrives || function.users(value).any(hands_on) {
                self.settings[strip] = Setting {
                    width: Width::E64,
                    scale: 0,
                };
                self.has_several_widths[strip] = true;
            }
        }
    }

    fn find_lengths(&mut self, function: &ir::Function, order: &[ir::Block]) {
        // A block that has not been visited yet does not count against its successors.
        let mut at_end: SecondaryMap<ir::Block, Option<Option<Value>>> = SecondaryMap::new();
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for &block in order {
                let mut incoming = function
                    .predecessors(block)
                    .iter()
                    .filter_map(|&it| at_end[it]);
                let first = incoming.next().flatten();
                let is_kept = at_end[block].is_none() || self.at_start[block] == first;
                self.at_start[block] = first.filter(|&it| {
                    is_kept
                        && incoming.all(|other| other == first)
                        && function.def_block(it) != Some(block)
                });
                let last = function
                    .insts(block)
                    .fold(self.at_start[block], |length, inst| {
                        after(function, inst, length)
                    });
                has_changed |= at_end[block].replace(last) != Some(last);
            }
        }
    }

    pub(super) fn start_block(&mut self, block: ir::Block) {
        self.length = self.at_start[block];
        let strip = self.length.map(|it| self.strip_of(it));
        self.width =
            (strip.filter(|&it| !self.has_several_widths[it])).map(|it| self.settings[it].width);
    }

    pub(super) fn forget_length(&mut self) {
        self.length = None;
    }

    /// Makes `length` the one that is set, with `width` if that matters. Gives the width to set,
    /// unless nothing changes.
    pub(super) fn enter(&mut self, length: Value, width: Option<Width>) -> Option<Width> {
        if self.length.replace(length) == Some(length) && (width.is_none() || width == self.width) {
            return None;
        }
        self.width = width.or(Some(self.settings[self.current()].width));
        self.width
    }

    pub(super) fn current(&self) -> Strip {
        self.strip_of(self.length.expect("a length is set"))
    }

    pub(super) fn strip_of(&self, value: Value) -> Strip {
        self.strips[&value]
    }
}

/// The length that `inst` leaves set, if it is a vector instruction.
fn length_of(function: &ir::Function, inst: ir::Inst) -> Option<Value> {
    match function.data(inst) {
        InstData::Vector {
            op: VectorOp::Length,
            ..
        } => function.result(inst),
        InstData::Vector { operands, .. } => operands.first().copied(),
        _ => None,
    }
}

fn after(function: &ir::Function, inst: ir::Inst, before: Option<Value>) -> Option<Value> {
    let is_call = matches!(function.data(inst), InstData::Call { .. });
    length_of(function, inst).or(before.filter(|_| !is_call))
}
