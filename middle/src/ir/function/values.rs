//! Values, their names, and the operands that use them.
//!
//! Each use is recorded on both sides: the value lists the operand, and the operand remembers its
//! place in that list. Adding or removing a use therefore takes constant time.

use super::{Function, ValueNode};
use crate::ir::labels::Label;
use crate::ir::{
    BinaryOp, Constant, Fact, FuncId, GlobalId, Inst, InstData, Predicate, Symbol, Type, Value,
    VectorOp,
};
use cranelift_entity::EntityRef;
use smallvec::SmallVec;
use std::fmt;

/// Where a value comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ValueDef {
    /// The result of an instruction.
    Inst(Inst),
    /// The parameter at this position.
    Param(usize),
    /// A constant.
    Constant(Constant),
    /// The address of a global variable.
    Global(GlobalId),
    /// A phi input that has yet to be given. The verifier rejects it.
    Pending(Type),
    /// The address of a function.
    Function(FuncId),
}

/// One operand of one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Use {
    pub(super) inst: Inst,
    position: u32,
}

/// The address `base + index * stride`: an `elem`, or a `ptradd` with a stride of 1.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Subscript {
    /// The address of element 0.
    pub base: Value,
    /// A signed integer.
    pub index: Value,
    /// The size of an element in bytes.
    pub stride: u32,
    /// The number of elements, if that is given.
    pub extent: Option<u32>,
}

impl Use {
    /// The instruction that reads the value.
    pub fn inst(self) -> Inst {
        self.inst
    }

    /// Which of its operands does.
    pub fn position(self) -> usize {
        self.position as usize
    }
}

impl Function {
    /// The value of a constant. Equal constants are the same value.
    pub fn constant(&mut self, constant: impl Into<Constant>) -> Value {
        let constant = constant.into();
        self.leaf(ValueDef::Constant(constant), constant.ty())
    }

    /// The constant of type `ty` made of the low bits of `bits`.
    pub fn integer(&mut self, ty: Type, bits: i64) -> Value {
        self.constant(Constant::new(ty, bits))
    }

    /// The address of a global variable.
    pub fn global_address(&mut self, global: GlobalId) -> Value {
        self.leaf(ValueDef::Global(global), Type::Ptr)
    }

    /// The address of a function that is not internal.
    pub fn function_address(&mut self, id: FuncId) -> Value {
        self.leaf(ValueDef::Function(id), Type::Ptr)
    }

    /// The address of a global or a function.
    pub fn address_of(&mut self, symbol: Symbol) -> Value {
        match symbol {
            Symbol::Function(id) => self.function_address(id),
            Symbol::Global(id) => self.global_address(id),
        }
    }

    /// The global or the function that `value` is the address of.
    pub fn as_symbol(&self, value: Value) -> Option<Symbol> {
        match self.def(value) {
            ValueDef::Function(id) => Some(Symbol::Function(id)),
            ValueDef::Global(id) => Some(Symbol::Global(id)),
            _ => None,
        }
    }

    /// The type of `value`.
    pub fn type_of(&self, value: Value) -> Type {
        self.values[value].ty
    }

    /// Where `value` comes from.
    pub fn def(&self, value: Value) -> ValueDef {
        self.values[value].def
    }

    /// The instruction that defines `value`, if one does.
    pub fn def_inst(&self, value: Value) -> Option<Inst> {
        match self.def(value) {
            ValueDef::Inst(inst) => Some(inst),
            _ => None,
        }
    }

    /// What the instruction that defines `value` does, if one does.
    pub fn def_data(&self, value: Value) -> Option<&InstData> {
        self.def_inst(value).map(|inst| self.data(inst))
    }

    /// The constant that `value` is, if it is one.
    pub fn as_constant(&self, value: Value) -> Option<Constant> {
        match self.def(value) {
            ValueDef::Constant(constant) => Some(constant),
            _ => None,
        }
    }

    /// The signed number that `value` is, if it is an integer constant.
    pub fn as_integer(&self, value: Value) -> Option<i64> {
        let constant = self.as_constant(value)?;
        constant.ty().is_integer().then_some(constant.signed())
    }

    /// The operator and the operands of `value`, if it is the result of binary arithmetic.
    pub fn as_binary(&self, value: Value) -> Option<(BinaryOp, Value, Value)> {
        match *self.def_data(value)? {
            InstData::Binary { op, lhs, rhs } => Some((op, lhs, rhs)),
            _ => None,
        }
    }

    /// The predicate and the operands of `value`, if it is the result of a comparison.
    pub fn as_compare(&self, value: Value) -> Option<(Predicate, Value, Value)> {
        match *self.def_data(value)? {
            InstData::Compare {
                predicate,
                lhs,
                rhs,
            } => Some((predicate, lhs, rhs)),
            _ => None,
        }
    }

    /// The size in bytes of the local that `value` is the `alloca` of.
    pub fn as_alloca(&self, value: Value) -> Option<u64> {
        match *self.def_data(value)? {
            InstData::Alloca { element, count } => {
                Some(u64::from(element.bytes()) * u64::from(count))
            }
            _ => None,
        }
    }

    /// The global that `value` is the address of.
    pub fn as_global(&self, value: Value) -> Option<GlobalId> {
        match self.def(value) {
            ValueDef::Global(id) => Some(id),
            _ => None,
        }
    }

    /// The `x` and `c` of a value that is `x op c`, for an integer constant `c`.
    pub fn as_binary_with(&self, op: BinaryOp, value: Value) -> Option<(Value, i64)> {
        let (_, lhs, rhs) = self.as_binary(value).filter(|it| it.0 == op)?;
        Some((lhs, self.as_integer(rhs)?))
    }

    /// Whether `value` is `base` plus a constant.
    pub fn is_step_from(&self, value: Value, base: Value) -> bool {
        self.as_binary_with(BinaryOp::Add, value)
            .is_some_and(|it| it.0 == base)
    }

    /// Whether `value` is the result of a phi.
    pub fn is_phi(&self, value: Value) -> bool {
        self.def_data(value).is_some_and(InstData::is_phi)
    }

    /// The parts of an `elem` or a `ptradd`. They are only arithmetic, and promise nothing.
    pub fn as_displacement(&self, address: Value) -> Option<Subscript> {
        let (base, index, stride, extent) = match *self.def_data(address)? {
            InstData::Elem {
                base,
                index,
                stride,
                extent,
            } => (base, index, stride, extent),
            InstData::PtrAdd { base, offset } => (base, offset, 1, None),
            _ => return None,
        };
        Some(Subscript {
            base,
            index,
            stride,
            extent,
        })
    }

    /// The parts of an `elem`, if the module's facts keep it within its extent, and less than 2³¹
    /// bytes from its base, wherever memory is accessed through it.
    pub fn as_subscript(&self, address: Value) -> Option<Subscript> {
        let is_confined = self.assumes(Fact::SubscriptsInRange) && self.assumes(Fact::SmallObjects);
        self.as_displacement(address).filter(|it| match it.extent {
            Some(_) => is_confined || self.assumes(Fact::ExtentsHold),
            None => is_confined && self.type_of(it.index) == Type::I32,
        })
    }

    /// The [displacement](Self::as_displacement) that gives `address`, then that of its base, and so on.
    /// A very long chain is cut off, so that the time for each access is bounded.
    pub fn displacements(&self, address: Value) -> impl Iterator<Item = Subscript> {
        const MAX_CHAIN: usize = 128;
        let first = self.as_displacement(address);
        std::iter::successors(first, |it| self.as_displacement(it.base)).take(MAX_CHAIN)
    }

    /// The types of the numbers that a vector instruction has in its lanes, those of its result first.
    pub fn lane_types(&self, inst: Inst) -> impl Iterator<Item = Type> {
        let (op, result, operands) = match self.data(inst) {
            InstData::Vector {
                op,
                result,
                operands,
            } => (*op, *result, &operands[..]),
            _ => (VectorOp::Length, None, &[][..]),
        };
        let has_lanes = move |&(at, ty): &(usize, Type)| match (op, at) {
            (_, 0) | (VectorOp::Load | VectorOp::Store, 1) => false,
            (VectorOp::Load | VectorOp::Store | VectorOp::Slide, 2) => ty.is_vector(),
            _ => true,
        };
        let operands = operands.iter().map(|&it| self.type_of(it)).enumerate();
        // A store's own lanes come before its offsets.
        (result
            .into_iter()
            .chain(operands.rev().filter(has_lanes).map(|it| it.1)))
        .map(Type::lane)
        .filter(move |&it| op != VectorOp::Length && it != Type::I1)
    }

    /// The operands that name `value`, in no particular order.
    pub fn uses(&self, value: Value) -> &[Use] {
        &self.values[value].uses
    }

    /// The instructions that read `value`, each once for every operand that names it.
    pub fn users(&self, value: Value) -> impl Iterator<Item = Inst> {
        self.uses(value).iter().map(|operand| operand.inst)
    }

    /// Every value in order of creation, with the results of some removed instructions.
    pub fn values(&self) -> impl ExactSizeIterator<Item = Value> + use<> {
        self.values.keys()
    }

    /// The values made since there were `count`.
    pub fn values_from(&self, count: usize) -> impl DoubleEndedIterator<Item = Value> + use<> {
        (count..self.values.len()).map(Value::new)
    }

    /// Makes the operand of `inst` at `position` read `value`.
    pub fn set_operand(&mut self, inst: Inst, position: usize, value: Value) {
        let old = self.data(inst).operand(position);
        let old = old.expect("the instruction has such an operand");
        if old == value {
            return;
        }
        self.drop_use(old, self.insts[inst].use_slots[position]);
        let slot = self.record_use(value, inst, position);
        let node = &mut self.insts[inst];
        node.use_slots[position] = slot;
        if let Some(operand) = node.data.operand_mut(position) {
            *operand = value;
        }
        self.note_edit();
    }

    /// Makes each of `operands` read `value`.
    pub fn set_uses(&mut self, operands: &[Use], value: Value) {
        operands
            .iter()
            .for_each(|it| self.set_operand(it.inst, it.position(), value));
    }

    /// Makes a load, store or clear access `address`.
    pub fn set_accessed_address(&mut self, inst: Inst, address: Value) {
        let is_store = matches!(self.data(inst), InstData::Store { .. });
        self.set_operand(inst, usize::from(is_store), address);
    }

    /// Makes every operand that reads `old` read `new`.
    pub fn replace_uses(&mut self, old: Value, new: Value) {
        while old != new
            && let Some(&operand) = self.uses(old).last()
        {
            self.set_operand(operand.inst, operand.position(), new);
        }
    }

    /// Removes `inst`, and makes its users read `value` in place of its result.
    pub fn replace_with_value(&mut self, inst: Inst, value: Value) {
        if let Some(result) = self.result(inst) {
            self.replace_uses(result, value);
        }
        self.remove_inst(inst);
    }

    /// Changes what `inst` does. It keeps its place and its result, whose type must stay the
    /// same. Terminators change through [`set_terminator`](Self::set_terminator).
    pub fn replace_data(&mut self, inst: Inst, data: InstData) {
        debug_assert_eq!(self.data(inst).targets(), data.targets());
        self.swap_data(inst, data);
    }

    /// The name of `value` in IR text, without the `%`.
    pub fn value_name(&self, value: Value) -> impl fmt::Display {
        self.value_labels.display(self.values[value].label)
    }

    /// The name that `value` was given, without its suffix; empty if it has only a number.
    pub fn value_stem(&self, value: Value) -> &str {
        self.value_labels.stem(self.values[value].label)
    }

    /// Names a result or parameter in dumps. A suffix is added if the name is taken.
    pub fn name_value(&mut self, value: Value, name: &str) {
        if matches!(self.def(value), ValueDef::Inst(_) | ValueDef::Param(_)) {
            self.values[value].label = self.value_labels.like(name);
        }
    }

    /// Names the result `value` after `model`, unless `value` has a name or `model` has none.
    pub fn name_value_after(&mut self, value: Value, model: Value) {
        let wants_name = self.def_inst(value).is_some() && self.value_stem(value).is_empty();
        if wants_name && !self.value_stem(model).is_empty() {
            self.values[value].label = self.value_labels.sibling(self.values[model].label);
        }
    }

    /// Gives `value` exactly this name, which the caller knows to be free.
    pub(in crate::ir) fn restore_value_name(&mut self, value: Value, name: &str) {
        self.values[value].label = self.value_labels.exactly(name);
    }

    /// Whether the operand of `inst` at `position` is in the use list of the value it names.
    pub(in crate::ir) fn use_is_recorded(&self, inst: Inst, position: usize) -> bool {
        let value = self.data(inst).operand(position);
        let slot = self.insts[inst].use_slots.get(position);
        value.zip(slot).is_some_and(|(value, &slot)| {
            let recorded = self.uses(value).get(slot as usize);
            recorded.is_some_and(|it| it.inst == inst && it.position() == position)
        })
    }

    /// The stand-in for an operand of type `ty` that will be given later.
    pub(crate) fn pending(&mut self, ty: Type) -> Value {
        self.leaf(ValueDef::Pending(ty), ty)
    }

    fn leaf(&mut self, def: ValueDef, ty: Type) -> Value {
        *self.leaves.entry(def).or_insert_with(|| {
            self.values.push(ValueNode {
                def,
                ty,
                label: Label::UNUSED,
                uses: SmallVec::new(),
            })
        })
    }

    pub(super) fn new_value(&mut self, def: ValueDef, ty: Type) -> Value {
        self.values.push(ValueNode {
            def,
            ty,
            label: self.value_labels.numbered(),
            uses: SmallVec::new(),
        })
    }

    pub(super) fn swap_data(&mut self, inst: Inst, data: InstData) {
        if *self.data(inst) != data {
            self.drop_uses_by(inst);
            self.insts[inst].data = data;
            self.record_uses_by(inst);
            self.note_edit();
        }
    }

    pub(super) fn record_uses_by(&mut self, inst: Inst) {
        let mut position = 0;
        while let Some(value) = self.data(inst).operand(position) {
            let slot = self.record_use(value, inst, position);
            self.insts[inst].use_slots.push(slot);
            position += 1;
        }
    }

    pub(super) fn drop_uses_by(&mut self, inst: Inst) {
        while !self.insts[inst].use_slots.is_empty() {
            self.drop_last_use_by(inst);
        }
    }

    pub(super) fn drop_last_use_by(&mut self, inst: Inst) {
        let position = self.insts[inst].use_slots.len() - 1;
        if let Some(value) = self.data(inst).operand(position) {
            self.drop_use(value, self.insts[inst].use_slots[position]);
        }
        self.insts[inst].use_slots.pop();
    }

    /// Appends to the use list of `value`, and returns the place taken.
    pub(super) fn record_use(&mut self, value: Value, inst: Inst, position: usize) -> u32 {
        let uses = &mut self.values[value].uses;
        let position = position as u32;
        uses.push(Use { inst, position });
        uses.len() as u32 - 1
    }

    fn drop_use(&mut self, value: Value, slot: u32) {
        let uses = &mut self.values[value].uses;
        uses.swap_remove(slot as usize);
        if let Some(moved) = uses.get(slot as usize) {
            self.insts[moved.inst].use_slots[moved.position()] = slot;
        }
    }
}
