//! A cursor that adds instructions to a function, one method for each kind.
//!
//! The builder adds exactly what it is asked for. Folding is left to the passes.

use super::{
    BinaryOp, Block, Constant, FuncId, Function, GlobalId, Inst, InstData, Position, Predicate,
    Span, Type, UnaryOp, Value,
};

/// Adds instructions at one place in a function, each after the last.
pub struct Builder<'f> {
    function: &'f mut Function,
    position: Position,
    span: Span,
}

impl<'f> Builder<'f> {
    /// Builds at `position`. New instructions get the span of the instruction that follows.
    pub fn new(function: &'f mut Function, position: Position) -> Builder<'f> {
        let span = match position {
            Position::Before(inst) => function.span(inst),
            Position::End(block) => function.terminator_span(block),
        };
        Builder {
            function,
            position,
            span,
        }
    }

    /// Builds at the end of `block`, before its terminator if it has one.
    pub fn at_end(function: &'f mut Function, block: Block) -> Builder<'f> {
        Builder::new(function, Position::End(block))
    }

    /// Builds directly before `inst`.
    pub fn before(function: &'f mut Function, inst: Inst) -> Builder<'f> {
        Builder::new(function, Position::Before(inst))
    }

    /// The function being built.
    pub fn function(&self) -> &Function {
        self.function
    }

    /// The function being built, for edits that are not at the cursor.
    pub fn function_mut(&mut self) -> &mut Function {
        self.function
    }

    /// The block that the cursor is in.
    pub fn block(&self) -> Block {
        match self.position {
            Position::Before(inst) => self.function.block_of(inst),
            Position::End(block) => block,
        }
    }

    /// Moves the cursor to the end of `block`.
    pub fn switch_to(&mut self, block: Block) {
        self.position = Position::End(block);
    }

    /// Sets the span of the instructions added from now on.
    pub fn at(&mut self, span: Span) -> &mut Self {
        self.span = span;
        self
    }

    /// The value of a constant.
    pub fn constant(&mut self, constant: impl Into<Constant>) -> Value {
        self.function.constant(constant)
    }

    /// The address of a global variable.
    pub fn global_address(&mut self, global: GlobalId) -> Value {
        self.function.global_address(global)
    }

    /// Adds any instruction. A terminator replaces that of the current block.
    pub fn inst(&mut self, data: InstData) -> Inst {
        if data.is_terminator() {
            self.switch_to(self.block());
            self.function.set_terminator(self.block(), data, self.span)
        } else {
            self.function.insert(self.position, data, self.span)
        }
    }

    /// Adds an instruction that has a result, and returns that.
    pub fn value(&mut self, data: InstData) -> Value {
        let inst = self.inst(data);
        let result = self.function.result(inst);
        result.expect("the instruction has a result")
    }

    /// Adds an [`InstData::Binary`].
    pub fn binary(&mut self, op: BinaryOp, lhs: Value, rhs: Value) -> Value {
        self.value(InstData::Binary { op, lhs, rhs })
    }

    /// Adds an [`InstData::Binary`] whose right operand is an integer constant.
    pub fn binary_with(&mut self, op: BinaryOp, lhs: Value, rhs: i64) -> Value {
        let rhs = self.function.integer(self.function.type_of(lhs), rhs);
        self.binary(op, lhs, rhs)
    }

    /// Adds the sum of an integer or an address, and an integer.
    pub fn add(&mut self, lhs: Value, rhs: Value) -> Value {
        match self.function.type_of(lhs) {
            Type::Ptr => self.ptr_add(lhs, rhs),
            _ => self.binary(BinaryOp::Add, lhs, rhs),
        }
    }

    /// Adds the conjunction of `conditions`, unless there are none.
    pub fn all(&mut self, conditions: impl IntoIterator<Item = Value>) -> Option<Value> {
        conditions
            .into_iter()
            .reduce(|a, b| self.binary(BinaryOp::And, a, b))
    }

    /// Adds an [`InstData::Unary`].
    pub fn unary(&mut self, op: UnaryOp, to: Type, operand: Value) -> Value {
        self.value(InstData::Unary { op, to, operand })
    }

    /// Adds an [`InstData::Compare`].
    pub fn compare(&mut self, predicate: Predicate, lhs: Value, rhs: Value) -> Value {
        self.value(InstData::Compare {
            predicate,
            lhs,
            rhs,
        })
    }

    /// Adds an [`InstData::Compare`] whose right operand is an integer constant.
    pub fn compare_with(&mut self, predicate: Predicate, lhs: Value, rhs: i64) -> Value {
        let rhs = self.function.integer(self.function.type_of(lhs), rhs);
        self.compare(predicate, lhs, rhs)
    }

    /// Adds an [`InstData::Select`].
    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.value(InstData::Select {
            condition,
            if_true,
            if_false,
        })
    }

    /// Adds an [`InstData::Alloca`] to the entry block, wherever the cursor is.
    pub fn alloca(&mut self, element: Type, count: u32) -> Value {
        let entry = self.function.entry();
        let first = self.function.first_inst(entry);
        let start = first.map_or(Position::End(entry), Position::Before);
        let data = InstData::Alloca { element, count };
        Builder::new(self.function, start).at(self.span).value(data)
    }

    /// Adds an [`InstData::Load`].
    pub fn load(&mut self, ty: Type, address: Value) -> Value {
        self.value(InstData::Load { ty, address })
    }

    /// Adds an [`InstData::Store`].
    pub fn store(&mut self, value: Value, address: Value) -> Inst {
        self.inst(InstData::Store { value, address })
    }

    /// Adds an [`InstData::Clear`].
    pub fn clear(&mut self, address: Value, bytes: u32) -> Inst {
        self.inst(InstData::Clear { address, bytes })
    }

    /// Adds an [`InstData::Elem`].
    pub fn elem(&mut self, base: Value, index: Value, stride: u32, extent: Option<u32>) -> Value {
        self.value(InstData::Elem {
            base,
            index,
            stride,
            extent,
        })
    }

    /// Adds an [`InstData::PtrAdd`].
    pub fn ptr_add(&mut self, base: Value, offset: Value) -> Value {
        self.value(InstData::PtrAdd { base, offset })
    }

    /// Adds an [`InstData::Call`] of a function whose result has type `result`.
    pub fn call(
        &mut self,
        callee: FuncId,
        result: Option<Type>,
        arguments: &[Value],
    ) -> Option<Value> {
        let inst = self.inst(InstData::Call {
            callee,
            result,
            arguments: arguments.into(),
        });
        self.function.result(inst)
    }

    /// Adds a phi at the start of the current block. Each block in `inputs` must already go
    /// there; the inputs from any others stay pending.
    pub fn phi(&mut self, ty: Type, inputs: &[(Block, Value)]) -> Value {
        let (phi, result) = self.function.add_phi(self.block(), ty, self.span);
        for &(predecessor, value) in inputs {
            self.function.set_phi_input(phi, predecessor, value);
        }
        result
    }

    /// Ends the current block with an [`InstData::Jump`].
    pub fn jump(&mut self, target: Block) -> Inst {
        self.inst(InstData::Jump { target })
    }

    /// Ends the current block with an [`InstData::Branch`].
    pub fn branch(&mut self, condition: Value, if_true: Block, if_false: Block) -> Inst {
        self.inst(InstData::branch(condition, if_true, if_false))
    }

    /// Ends the current block with an [`InstData::Return`].
    pub fn ret(&mut self, value: Option<Value>) -> Inst {
        self.inst(InstData::Return { value })
    }
}
