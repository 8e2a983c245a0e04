//! Instruction selection: from IR to machine IR in SSA form.
//!
//! Blocks are visited in reverse postorder, so operands are selected before their users. Each IR
//! instruction gets code that computes its value, whether or not a user will fold it; what every
//! user folded is then dead, and is swept away at the end.
//!
//! In a register an `i32` is always sign-extended, an `i1` is 0 or 1, and an `i8` or `i16` has any bits
//! above its own. Each constant is defined once, in the entry block; a later pass finds it a better place.

mod address;
mod arithmetic;
mod bits;
mod calls;
mod compare;
mod control;
mod conversions;
mod float_select;
mod globals;
mod intrinsics;
mod memory;
mod parameters;
mod regions;
mod select;
mod strips;
mod switch;
mod symbols;
mod vector;
mod vector_conversion;

use crate::Options;
use crate::mir::{
    Block, Form, Function, Inst, MachineModule, Opcode, Reg, RegClass, Slot, SlotKind,
};
use crate::optimize::remove_dead_code;
use crate::target::{abi, class_of, rv32};
use address::Address;
use compare::Truth;
use control::Destination;
use cranelift_entity::{EntitySet, SecondaryMap};
use globals::GlobalLayout;
use regions::ObjectRegions;
use rustc_hash::FxHashMap;
use strips::Strips;
use symbols::Library;
use sysyc_middle::analysis::{Dominators, Frequencies, Loops, ProgramFacts};
use sysyc_middle::ir::{self, Constant, FuncId, InstData, Module, Span, Type, Value, ValueDef};

/// What selection knows of the whole program.
pub(crate) struct Program<'a> {
    module: &'a Module,
    options: &'a Options,
    globals: GlobalLayout,
    library: Library,
    /// Only the scheduler asks which accesses may meet, so there are none without optimisation.
    facts: Option<ProgramFacts>,
}

impl<'a> Program<'a> {
    /// Studies `module`, and gives `machine` its data and the names of its functions.
    pub(crate) fn new(
        module: &'a Module,
        options: &'a Options,
        machine: &mut MachineModule,
    ) -> Program<'a> {
        machine.names = symbols::names(module, options);
        let library = Library::declare(module, &mut machine.names);
        Program {
            module,
            options,
            globals: GlobalLayout::new(module, machine),
            library,
            facts: options.optimize.then(|| ProgramFacts::new(module)),
        }
    }

    /// Selects the instructions of one function.
    pub(crate) fn select(&self, id: FuncId, source: &ir::Function) -> Function {
        let dominators = Dominators::new(source);
        let loops = Loops::new(source, &dominators);
        let frequencies = Frequencies::new(source, &dominators, &loops);
        let order = dominators.reverse_postorder();
        let mut function = Function::new(id, abi::CALLER_SAVED);
        function.isa = self.options.isa;
        let mut blocks = SecondaryMap::new();
        for block in source.blocks().filter(|&it| dominators.is_reachable(it)) {
            let selected = function.add_block(frequencies.block(block));
            function.blocks[selected].origin = Some(source.block_name(block).to_string().into());
            blocks[block] = Some(selected);
        }
        let selector = Selector {
            program: self,
            regions: (self.facts.as_ref()).map_or_else(ObjectRegions::default, |facts| {
                ObjectRegions::new(self.module, facts, id, source)
            }),
            source,
            loops: &loops,
            frequencies: &frequencies,
            current: function.entry(),
            source_block: source.entry(),
            span: Span::default(),
            function,
            blocks,
            regs: SecondaryMap::with_capacity(source.values().len()),
            truths: FxHashMap::default(),
            addresses: FxHashMap::default(),
            only_accessed: address::only_accessed(source, order),
            recomputed: EntitySet::new(),
            constant_regs: FxHashMap::default(),
            constants: Vec::new(),
            unfilled_edges: Vec::new(),
            outgoing: None,
            room_for_arguments: None,
            further_arguments: None,
            zero_extended: EntitySet::new(),
            strips: Strips::new(source, order),
        };
        let mut function = selector.run(order);
        // A switch leaves out the targets that cannot happen.
        function.remove_unreachable_blocks();
        function
    }
}

/// The functions that have a body, each after those it calls unless they call it in turn.
pub(crate) fn callees_first(module: &Module) -> Vec<(FuncId, &ir::Function)> {
    let mut seen = EntitySet::new();
    let mut order = Vec::new();
    let mut stack: Vec<_> = module.bodies().map(|(id, _)| (id, false)).collect();
    stack.reverse();
    while let Some((id, is_expanded)) = stack.pop() {
        let Some(body) = module.body(id) else {
            continue;
        };
        if is_expanded {
            order.push((id, body));
        } else if seen.insert(id) {
            stack.push((id, true));
            stack.extend(
                body.all_insts()
                    .filter_map(|it| Some((body.data(it).callee()?, false))),
            );
        }
    }
    order
}

/// The state of selection in one function.
struct Selector<'a> {
    program: &'a Program<'a>,
    regions: ObjectRegions,
    source: &'a ir::Function,
    loops: &'a Loops<ir::Block>,
    frequencies: &'a Frequencies,
    function: Function,
    /// Where instructions are being added. One IR block may become several.
    current: Block,
    source_block: ir::Block,
    span: Span,
    blocks: SecondaryMap<ir::Block, Option<Block>>,
    regs: SecondaryMap<Value, Reg>,
    truths: FxHashMap<Value, Truth>,
    addresses: FxHashMap<Value, Address>,
    /// The pointers that no instruction needs in a register of their own.
    only_accessed: EntitySet<Value>,
    /// Those that are computed at each use.
    recomputed: EntitySet<Value>,
    constant_regs: FxHashMap<Inst, Reg>,
    constants: Vec<Inst>,
    unfilled_edges: Vec<control::UnfilledEdge>,
    outgoing: Option<Slot>,
    /// The most that `outgoing` can grow to, once an allocation has asked.
    room_for_arguments: Option<u64>,
    /// Where the further arguments of a variadic function start.
    further_arguments: Option<Address>,
    /// The loads of an `i8` or an `i16` that fill their register with zeros, and not with the sign.
    zero_extended: EntitySet<Value>,
    strips: Strips,
}

impl Selector<'_> {
    fn run(mut self, order: &[ir::Block]) -> Function {
        let entry = self.current;
        self.receive_parameters();
        let after_parameters = self.function.blocks[entry].insts.len();
        for &block in order {
            self.source_block = block;
            self.current = self.block(block);
            self.strips.start_block(block);
            for inst in self.source.insts(block) {
                self.span = self.source.span(inst);
                self.select_inst(inst);
            }
        }
        self.fill_edges();
        let entry_insts = &mut self.function.blocks[entry].insts;
        entry_insts.splice(after_parameters..after_parameters, self.constants);
        self.function.strips = self.strips.settings;
        self.function.form = Form::Ssa;
        remove_dead_code(&mut self.function);
        self.function
    }

    fn select_inst(&mut self, inst: ir::Inst) {
        let data = self.source.data(inst);
        match data {
            _ if self.strips.is_empty() => {}
            InstData::Call { .. } => self.strips.forget_length(),
            _ if data.is_terminator() => self.pass_vectors(self.source_block),
            _ => {}
        }
        if let Some(result) = self.source.result(inst) {
            self.regs[result] = self.select_value(result, data);
            return;
        }
        match *data {
            InstData::Store { value, address } => {
                self.store(value, address, self.regions.of(address))
            }
            InstData::Clear { address, bytes } => self.clear(address, bytes.into()),
            InstData::Call {
                callee,
                ref arguments,
                ..
            } => {
                self.call(callee, arguments, None);
            }
            InstData::Vector {
                op, ref operands, ..
            } => _ = self.vector(op, None, operands),
            InstData::Jump { target } => self.jump(Destination::Source(target)),
            InstData::Branch {
                condition,
                if_true,
                if_false,
                ..
            } => self.branch(condition, if_true, if_false),
            InstData::Switch {
                value,
                default,
                ref cases,
            } => self.switch(value, default, cases),
            InstData::Return { .. }
                if (self.source.previous_inst(inst))
                    .is_some_and(|it| self.program.module.is_unreachable(self.source, it)) =>
            {
                self.emit(Inst::new(Opcode::Stop))
            }
            InstData::Return { value } => self.ret(value),
            _ => unreachable!("no rule selects {data:?}"),
        }
    }

    /// Selects an instruction that has a result, and gives the register that holds it.
    fn select_value(&mut self, result: Value, data: &InstData) -> Reg {
        let ty = self.source.type_of(result);
        match *data {
            InstData::Binary { op, lhs, rhs } if ty == Type::I1 => {
                let truth = self.logic(op, lhs, rhs);
                self.define_truth(result, truth)
            }
            InstData::Binary { op, lhs, rhs } => self.binary(op, lhs, rhs),
            InstData::Unary { op, operand, .. } => self.unary(op, operand, ty),
            InstData::Compare {
                predicate,
                lhs,
                rhs,
            } => {
                let truth = self.compare(result, predicate, lhs, rhs);
                self.define_truth(result, truth)
            }
            InstData::Select {
                condition,
                if_true,
                if_false,
            } => self.select(condition, if_true, if_false),
            InstData::Alloca { element, count } => {
                let bytes = u64::from(element.bytes()) * u64::from(count);
                let slot = self.function.slots.push(SlotKind::Object(bytes));
                self.define_address(result, Address::of_slot(slot))
            }
            InstData::Load { address, .. } => self.load(result, address, self.regions.of(address)),
            InstData::Elem {
                base,
                index,
                stride,
                ..
            } => self.elem(result, base, index, stride.into()),
            InstData::PtrAdd { base, offset } => self.ptr_add(result, base, offset),
            InstData::Call {
                callee,
                ref arguments,
                ..
            } => self.call(callee, arguments, Some(result)),
            InstData::Vector {
                op, ref operands, ..
            } => self.vector(op, Some(result), operands),
            InstData::Phi { .. } if ty.is_vector() => self.vector_phi(result),
            InstData::Phi { .. } => self.add_phi(self.current, class_of(ty)),
            _ => unreachable!("no rule selects {data:?}"),
        }
    }

    fn block(&self, block: ir::Block) -> Block {
        self.blocks[block].expect("the block is reachable")
    }

    /// The register that holds `value`.
    fn reg(&mut self, value: Value) -> Reg {
        match self.source.def(value) {
            ValueDef::Constant(constant) => self.constant(constant),
            ValueDef::Global(_) | ValueDef::Function(_) => self.address_reg(self.address(value)),
            _ if self.recomputed.contains(value) => self.address_reg(self.address(value)),
            _ => self.regs[value],
        }
    }

    /// The number that `value` is, if it is an integer constant or the null pointer.
    fn number(&self, value: Value) -> Option<i64> {
        let constant = self.source.as_constant(value)?;
        (!constant.ty().is_float()).then(|| constant.signed())
    }

    fn constant(&mut self, constant: Constant) -> Reg {
        let op = match constant.ty() {
            Type::F32 => Opcode::Fli,
            Type::F64 => Opcode::FliD,
            _ => return self.integer(constant.signed()),
        };
        let inst = Inst::immediate(op, Reg::ZERO, Reg::ZERO, constant.signed());
        self.constant_reg(inst, RegClass::Float)
    }

    /// The bits of a register.
    fn xlen(&self) -> u32 {
        self.program.options.isa.xlen()
    }

    fn integer(&mut self, value: i64) -> Reg {
        let value = if self.xlen() == 32 {
            i64::from(value as i32)
        } else {
            value
        };
        match value {
            0 => Reg::ZERO,
            _ => self.constant_reg(Inst::li(Reg::ZERO, value), RegClass::Int),
        }
    }

    fn constant_reg(&mut self, computation: Inst, class: RegClass) -> Reg {
        *self.constant_regs.entry(computation).or_insert_with(|| {
            let reg = self.function.new_reg(class);
            self.constants.push(computation.with_result(reg));
            reg
        })
    }

    fn emit(&mut self, inst: Inst) {
        let insts = &mut self.function.blocks[self.current].insts;
        insts.push(rv32::fitted(inst, self.program.options.isa).at(self.span));
    }

    /// Emits `inst` with a new register for its result.
    fn define(&mut self, inst: Inst) -> Reg {
        let result = self.function.new_reg(inst.op.format().result_class());
        self.emit(inst.with_result(result));
        result
    }

    fn emit_binary(&mut self, op: Opcode, rs1: Reg, rs2: Reg) -> Reg {
        self.define(Inst::binary(op, Reg::ZERO, rs1, rs2))
    }

    fn emit_unary(&mut self, op: Opcode, rs1: Reg) -> Reg {
        self.define(Inst::unary(op, Reg::ZERO, rs1))
    }

    fn emit_immediate(&mut self, op: Opcode, rs1: Reg, imm: i64) -> Reg {
        self.define(Inst::immediate(op, Reg::ZERO, rs1, imm))
    }
}
