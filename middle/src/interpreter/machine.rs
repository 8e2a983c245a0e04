//! Executes instructions one at a time, on a stack of its own so that any recursion fits.

use super::parts::Divisions;
use super::symbols::Symbols;
use super::vector::{self, Lanes};
use super::{Fault, Host, Interpreter, Memory, Trap, intrinsics};
use crate::ir::{
    Block, Constant, Fact, FuncId, Function, Inst, InstData, Intrinsic, MAX_OBJECT_BYTES, Promise,
    Symbol, Type, UnaryOp, Value, eval,
};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use std::rc::Rc;
use std::time::Instant;

/// The steps between two looks at the clock.
const SLICE: u64 = 1 << 16;

/// The contents of a value.
#[derive(Clone, Copy)]
struct Cell {
    constant: Constant,
    /// For an address: a subscript on the way to it was outside its dimension.
    stray: bool,
}

impl From<Constant> for Cell {
    fn from(constant: Constant) -> Cell {
        Cell {
            constant,
            stray: false,
        }
    }
}

/// Where a function keeps its values, and what its frame starts as.
struct FrameLayout {
    slots: SecondaryMap<Value, u32>,
    initial: Vec<Cell>,
}

struct Frame<'m> {
    id: FuncId,
    function: &'m Function,
    layout: Rc<FrameLayout>,
    first_cell: usize,
    first_object: usize,
    /// Where the further arguments of a variadic function are.
    further: Option<Constant>,
    /// The instruction being executed; in a caller, the call.
    inst: Inst,
}

enum Step {
    Next,
    Enter(Block),
    Call(FuncId),
    Return(Option<Cell>),
}

pub(super) struct Machine<'m, 'h> {
    options: &'m Interpreter<'m>,
    host: &'h mut dyn Host,
    memory: Memory,
    symbols: Symbols,
    layouts: SecondaryMap<FuncId, Option<Rc<FrameLayout>>>,
    cells: Vec<Cell>,
    /// The lanes of each cell that holds a vector.
    vectors: FxHashMap<usize, Lanes>,
    /// Arguments or phi inputs on their way to their slots.
    in_transit: Vec<Cell>,
    callers: Vec<Frame<'m>>,
    divisions: Divisions,
}

impl<'m, 'h> Machine<'m, 'h> {
    pub(super) fn new(options: &'m Interpreter<'m>, host: &'h mut dyn Host) -> Result<Self, Fault> {
        if options
            .module
            .globals()
            .map(|(_, it)| it.size())
            .sum::<u64>()
            > options.max_bytes
        {
            return Err(Fault::MemoryLimit);
        }
        let mut memory = Memory::default();
        let symbols = Symbols::new(options.module, &mut memory)?;
        Ok(Machine {
            options,
            host,
            memory,
            symbols,
            layouts: SecondaryMap::new(),
            cells: Vec::new(),
            vectors: FxHashMap::default(),
            in_transit: Vec::new(),
            callers: Vec::new(),
            divisions: Divisions::default(),
        })
    }

    pub(super) fn run(
        mut self,
        id: FuncId,
        arguments: &[Constant],
    ) -> Result<Option<Constant>, Trap> {
        self.in_transit
            .extend(arguments.iter().copied().map(Cell::from));
        let mut frame = self.open_frame(id).map_err(|fault| Trap {
            fault,
            calls: Vec::new(),
        })?;
        self.run_from(&mut frame).map_err(|fault| {
            // Memory may have run out, so room is made for the calls, and they may still not fit.
            drop((self.memory, self.cells, self.vectors));
            let mut calls = Vec::new();
            let depth = 1 + self.callers.len();
            let kept = calls.try_reserve_exact(depth).map_or(1, |()| depth);
            let frames = std::iter::once(&frame).chain(self.callers.iter().rev());
            calls.extend(
                frames
                    .take(kept)
                    .map(|it| (it.id, it.function.span(it.inst))),
            );
            Trap { fault, calls }
        })
    }

    fn run_from(&mut self, frame: &mut Frame<'m>) -> Result<Option<Constant>, Fault> {
        let start = Instant::now();
        for step in 0..self.options.max_steps {
            if step % SLICE == SLICE - 1 && start.elapsed() > self.options.max_time {
                return Err(Fault::TimeLimit);
            }
            match self.execute(frame)? {
                Step::Next => frame.advance(),
                Step::Enter(block) => self.enter(frame, block)?,
                Step::Call(callee) => {
                    let callee = self.open_frame(callee)?;
                    self.callers.push(std::mem::replace(frame, callee));
                }
                Step::Return(result) => {
                    self.memory.truncate(frame.first_object);
                    if self.divisions.repeats(self.callers.len(), &mut self.memory) {
                        // The parameters are as they were, and all else is defined before it is used.
                        frame.inst = first_inst(frame.function, frame.function.entry());
                        continue;
                    }
                    self.cells.truncate(frame.first_cell);
                    let Some(caller) = self.callers.pop() else {
                        return Ok(result.map(|cell| cell.constant));
                    };
                    *frame = caller;
                    self.set_result(frame, result);
                    frame.advance();
                }
            }
        }
        Err(Fault::StepLimit)
    }

    fn execute(&mut self, frame: &Frame<'m>) -> Result<Step, Fault> {
        let cell = |value| self.cells[frame.slot(value)];
        let read = |value| cell(value).constant;
        let accessed = |address| match cell(address) {
            Cell { stray: true, .. } => Err(Fault::OutOfBounds),
            Cell { constant, .. } => Ok(constant),
        };
        let result: Cell = match *frame.function.data(frame.inst) {
            InstData::Binary { op, rhs, .. }
                if self.options.check_divisions && op.is_division() && read(rhs).is_zero() =>
            {
                return Err(Fault::DivisionByZero);
            }
            InstData::Binary { op, lhs, rhs } => eval::binary(op, read(lhs), read(rhs)).into(),
            InstData::Unary { op, to, operand } => eval::unary(op, to, read(operand)).into(),
            InstData::Compare {
                predicate,
                lhs,
                rhs,
            } => Constant::from(eval::compare(predicate, read(lhs), read(rhs))).into(),
            InstData::Select {
                condition,
                if_true,
                if_false,
            } => cell(if read(condition).is_zero() {
                if_false
            } else {
                if_true
            }),
            InstData::Alloca { element, count } => {
                let size = element.bytes() as usize * count as usize;
                self.check_room(size)?;
                self.memory
                    .add_local(size, self.options.check_reads)?
                    .into()
            }
            InstData::Load { ty, address } => self.memory.load(ty, accessed(address)?, 0)?.into(),
            InstData::Store { value, address } => {
                self.memory.store(read(value), accessed(address)?, 0)?;
                return Ok(Step::Next);
            }
            InstData::Clear { address, bytes } => {
                self.memory.fill(accessed(address)?, 0, bytes)?;
                return Ok(Step::Next);
            }
            InstData::Elem {
                base,
                index,
                stride,
                extent,
            } => {
                let index = read(index).signed();
                let offset = index * i64::from(stride);
                let mut address = displaced(cell(base), offset);
                let is_in_range = offset.unsigned_abs() <= MAX_OBJECT_BYTES
                    && extent.is_none_or(|it| (0..it.into()).contains(&index));
                let is_promised = frame.function.assumes(Fact::SubscriptsInRange)
                    || (extent.is_some() && frame.function.assumes(Fact::ExtentsHold));
                address.stray |= is_promised && !is_in_range;
                address
            }
            InstData::PtrAdd { base, offset } => displaced(cell(base), read(offset).signed()),
            InstData::Call {
                callee,
                ref arguments,
                ..
            } => {
                self.in_transit.extend(arguments.iter().map(|&it| cell(it)));
                return self.call(frame, callee);
            }
            InstData::Vector {
                op,
                result,
                ref operands,
            } => {
                let operands: Vec<Lanes> =
                    operands.iter().map(|&it| self.lanes(frame, it)).collect();
                let lanes = vector::execute(op, result, &operands, &mut self.memory)?;
                self.vectors.try_reserve(1).or(Err(Fault::OutOfMemory))?;
                self.vectors.extend(
                    frame
                        .function
                        .result(frame.inst)
                        .map(|it| (frame.slot(it), lanes)),
                );
                lanes[0].into()
            }
            InstData::Phi { .. } => return Ok(Step::Next),
            InstData::Jump { target } => return Ok(Step::Enter(target)),
            ref data @ (InstData::Branch {
                condition: value, ..
            }
            | InstData::Switch { value, .. }) => {
                return Ok(data.target_for(read(value)).map_or(Step::Next, Step::Enter));
            }
            InstData::Return { value } => return Ok(Step::Return(value.map(cell))),
        };
        self.set_result(frame, Some(result));
        Ok(Step::Next)
    }

    fn call(&mut self, frame: &Frame<'m>, callee: FuncId) -> Result<Step, Fault> {
        let declaration = self.options.module.declaration(callee);
        if !declaration.linkage.is_external() {
            return Ok(Step::Call(callee));
        }
        if declaration.intrinsic == Some(Intrinsic::Call) {
            let target = self
                .in_transit
                .remove(declaration.signature.params.len() - 1);
            return self.call_address(frame, target.constant);
        }
        if declaration.attributes.alias_of.is_some() {
            return self.call_address(frame, self.symbols.address(Symbol::Function(callee)));
        }
        let arguments: Vec<Constant> = self.in_transit.drain(..).map(|it| it.constant).collect();
        let result = match declaration.intrinsic {
            None | Some(Intrinsic::SystemCall)
                if !self.divisions.is_empty() && !declaration.promises(Promise::NoEffect) =>
            {
                return Err(Fault::Race);
            }
            Some(Intrinsic::Part) => match self.divisions.part_at(self.callers.len()) {
                Some(part) => Some(part.cast_signed().into()),
                None => {
                    let count = arguments[0].as_i32().max(0).cast_unsigned();
                    self.divisions.divide(self.callers.len(), count);
                    return Ok(Step::Return(None));
                }
            },
            None => (self.host).call(&declaration.name, &arguments, &mut self.memory)?,
            Some(Intrinsic::VaStart) => frame.further,
            Some(Intrinsic::StackAllocate) => {
                let size = arguments[0].unsigned().min(MAX_OBJECT_BYTES) as usize;
                self.check_room(size)?;
                Some(self.memory.add_local(size, self.options.check_reads)?)
            }
            Some(Intrinsic::Allocate) => {
                let size = arguments[0].unsigned().min(MAX_OBJECT_BYTES) as usize;
                self.check_room(size)?;
                Some(self.memory.add_lasting(size)?)
            }
            Some(Intrinsic::SystemCall) => {
                let name = Intrinsic::SystemCall.to_string();
                self.host.call(&name, &arguments, &mut self.memory)?
            }
            // A mark is a count of objects.
            Some(Intrinsic::StackSave) => {
                Some(Constant::new(Type::Ptr, self.memory.object_count() as i64))
            }
            Some(Intrinsic::StackRestore) => {
                let mark = arguments[0].unsigned() as usize;
                self.memory
                    .truncate(mark.clamp(frame.first_object, self.memory.object_count()));
                None
            }
            Some(other) => intrinsics::execute(
                other,
                declaration.signature.result,
                &arguments,
                &mut self.memory,
            )?,
        };
        if result.map(Constant::ty) != declaration.signature.result {
            let message = format!("`{}` is declared with the wrong result", declaration.name);
            return Err(Fault::Host(message));
        }
        self.set_result(frame, result.map(Cell::from));
        Ok(Step::Next)
    }

    fn call_address(&mut self, frame: &Frame<'m>, address: Constant) -> Result<Step, Fault> {
        let callee = self.symbols.function(address)?;
        let expected = frame
            .function
            .result(frame.inst)
            .map(|it| frame.function.type_of(it));
        if self.options.module.declaration(callee).signature.result != expected {
            return Err(Fault::Host("the function has another result".into()));
        }
        self.call(frame, callee)
    }

    /// Moves the arguments after the first `fixed` to memory, as the machine passes them.
    fn store_further(&mut self, fixed: usize) -> Result<Constant, Fault> {
        let further = self.in_transit.split_off(fixed.min(self.in_transit.len()));
        let area = self.memory.add_local(8 * further.len(), false)?;
        for (cell, slot) in further.into_iter().zip(0..) {
            let bits = match cell.constant.ty() {
                Type::F32 => eval::unary(UnaryOp::FloatExtend, Type::F64, cell.constant),
                _ => cell.constant,
            };
            self.memory.store(bits.signed().into(), area, 8 * slot)?;
        }
        Ok(area)
    }

    fn lanes(&self, frame: &Frame<'m>, value: Value) -> Lanes {
        match frame.function.type_of(value).is_vector() {
            true => self.vectors[&frame.slot(value)],
            false => vector::splat(self.cells[frame.slot(value)].constant),
        }
    }

    fn set_result(&mut self, frame: &Frame<'m>, cell: Option<Cell>) {
        if let Some((result, cell)) = frame.function.result(frame.inst).zip(cell) {
            self.cells[frame.slot(result)] = cell;
        }
    }

    /// Takes an edge. The phis read all their inputs before any is written.
    fn enter(&mut self, frame: &mut Frame<'m>, block: Block) -> Result<(), Fault> {
        let function = frame.function;
        let from = function.block_of(frame.inst);
        let mut vectors = Vec::new();
        for (phi, result) in function.phis(block) {
            let input = function.phi_input(phi, from);
            if function.type_of(input).is_vector() {
                vectors.push((frame.slot(result), self.lanes(frame, input)));
            }
            self.in_transit.push(self.cells[frame.slot(input)]);
        }
        self.vectors
            .try_reserve(vectors.len())
            .or(Err(Fault::OutOfMemory))?;
        self.vectors.extend(vectors);
        frame.inst = first_inst(function, block);
        for (cell, (_, result)) in self.in_transit.drain(..).zip(function.phis(block)) {
            self.cells[frame.slot(result)] = cell;
            frame.advance();
        }
        Ok(())
    }

    /// Starts a call with the arguments that are in transit.
    fn open_frame(&mut self, id: FuncId) -> Result<Frame<'m>, Fault> {
        let body = self.options.module.body(id);
        let function = body.ok_or_else(|| Fault::Host("the function has no body".into()))?;
        let first_object = self.memory.object_count();
        let is_variadic = self.options.module.declaration(id).signature.variadic;
        let further = is_variadic
            .then(|| self.store_further(function.params().len()))
            .transpose()?;
        let given = self.in_transit.iter().map(|cell| cell.constant.ty());
        if !given.eq(function.params().iter().map(|&it| function.type_of(it))) {
            return Err(Fault::Host("the function takes other arguments".into()));
        }
        let layout = self.layouts[id].get_or_insert_with(|| lay_out(function, &self.symbols));
        let frame = Frame {
            id,
            function,
            layout: layout.clone(),
            first_cell: self.cells.len(),
            first_object,
            further,
            inst: first_inst(function, function.entry()),
        };
        self.check_room(0)?;
        (self.cells.try_reserve(frame.layout.initial.len()))
            .and(self.callers.try_reserve(1))
            .or(Err(Fault::OutOfMemory))?;
        self.cells.extend_from_slice(&frame.layout.initial);
        for (cell, &param) in self.in_transit.drain(..).zip(function.params()) {
            self.cells[frame.slot(param)] = cell;
        }
        Ok(frame)
    }

    fn check_room(&self, more: usize) -> Result<(), Fault> {
        let stack = size_of_val(&self.cells[..]) + size_of_val(&self.callers[..]);
        let total = self.memory.bytes_in_use() + (stack + more) as u64;
        (total <= self.options.max_bytes)
            .then_some(())
            .ok_or(Fault::MemoryLimit)
    }
}

impl Frame<'_> {
    fn slot(&self, value: Value) -> usize {
        self.first_cell + self.layout.slots[value] as usize
    }

    fn advance(&mut self) {
        let next = self.function.next_inst(self.inst);
        self.inst = next.expect("a block ends with a terminator");
    }
}

fn first_inst(function: &Function, block: Block) -> Inst {
    function
        .first_inst(block)
        .expect("a block has a terminator")
}

fn displaced(base: Cell, offset: i64) -> Cell {
    Cell {
        constant: Constant::new(Type::Ptr, base.constant.signed().wrapping_add(offset)),
        stray: base.stray,
    }
}

/// Gives a slot to each value that is used. The others share slot 0.
fn lay_out(function: &Function, symbols: &Symbols) -> Rc<FrameLayout> {
    let blank = Constant::zero(Type::I32);
    let mut slots = SecondaryMap::new();
    let mut initial = vec![blank.into()];
    for value in function
        .values()
        .filter(|&it| !function.uses(it).is_empty())
    {
        slots[value] = initial.len() as u32;
        let address = function.as_symbol(value).map(|it| symbols.address(it));
        initial.push(
            function
                .as_constant(value)
                .or(address)
                .unwrap_or(blank)
                .into(),
        );
    }
    Rc::new(FrameLayout { slots, initial })
}
