//! Expressions, as values and as branches.
//!
//! A long chain such as `a + b + c + ...` or `a && b && c && ...` leans to the left, so both walks
//! descend along left operands in a loop, and recurse only into right ones.

use smallvec::SmallVec;
use sysyc_middle::ir::{BinaryOp, Block, Global, Span, Type, Value, ValueList};

use super::{Home, Lowerer};
use crate::limits::with_stack;
use crate::syntax::ast::Logical;
use crate::typed::*;

impl Lowerer<'_, '_> {
    pub(super) fn value(&mut self, expr: ExprId) -> Value {
        self.evaluate(expr)
            .expect("the checker refuses a `void` call as a value")
    }

    /// Computes an expression, from left to right. Only a `void` call gives no value.
    pub(super) fn evaluate(&mut self, mut expr: ExprId) -> Option<Value> {
        let exprs = &self.program.exprs;
        let mut pending = SmallVec::<[&Expr; 8]>::new();
        while let ExprKind::Unary(_, left)
        | ExprKind::Binary(_, left, _)
        | ExprKind::Compare(_, left, _)
        | ExprKind::Not(left) = exprs[expr].kind
        {
            pending.push(&exprs[expr]);
            expr = left;
        }
        with_stack(|| {
            let first = self.operand(expr)?;
            Some(
                pending
                    .iter()
                    .rfold(first, |left, operation| self.apply(operation, left)),
            )
        })
    }

    fn operand(&mut self, id: ExprId) -> Option<Value> {
        let Expr { ref kind, ty, span } = self.program.exprs[id];
        Some(match *kind {
            ExprKind::Constant(constant) => self.builder.constant(constant),
            ExprKind::String(ref text) => {
                let bytes = [text.as_slice(), &[0]].concat();
                let global = self
                    .symbols
                    .module
                    .add_global("format", Global::bytes(bytes));
                self.builder.global_address(global)
            }
            ExprKind::Address(ref place) => self.address(place, span),
            ExprKind::Load(ref place) => {
                let address = self.address(place, span);
                self.builder.at(span).load(ty?, address)
            }
            ExprKind::Call(..) => return self.call(id, None),
            ExprKind::Tensor(_) => self.in_temporary(id).address,
            ExprKind::Logical(op, lhs, rhs) => self.logical_value(op, lhs, rhs, span),
            ExprKind::Choice(operands) => self.choice(operands, ty?, span),
            ExprKind::Update(ref update) => self.update(update, ty?, span),
            ExprKind::Previous => self.previous.pop().expect("an update has read its place"),
            _ => unreachable!("an operator is applied to its left operand"),
        })
    }

    fn choice(&mut self, [test, then, otherwise]: [ExprId; 3], ty: Type, span: Span) -> Value {
        let [if_true, if_false, end] =
            ["choice.then", "choice.else", "choice.end"].map(|name| self.add_block(name));
        self.branch(test, if_true, if_false);
        let mut inputs = Vec::new();
        for (block, arm) in [(if_true, then), (if_false, otherwise)] {
            self.enter(block);
            if self.is_reachable {
                let value = self.value(arm);
                inputs.push((self.builder.block(), value));
                self.jump(end, span);
            }
        }
        self.enter(end);
        self.builder.at(span).phi(ty, &inputs)
    }

    fn update(&mut self, update: &Update, ty: Type, span: Span) -> Value {
        let address = self.address(&update.place, span);
        let old =
            (update.kind != UpdateKind::Plain).then(|| self.builder.at(span).load(ty, address));
        self.previous.extend(old);
        let new = self.value(update.value);
        self.builder.at(span).store(new, address);
        old.filter(|_| update.kind == UpdateKind::Postfix)
            .unwrap_or(new)
    }

    /// Makes a call. A function that returns a tensor is told where to put it.
    pub(super) fn call(&mut self, call: ExprId, result: Option<Value>) -> Option<Value> {
        let Expr {
            kind: ExprKind::Call(callee, ref arguments),
            ty,
            span,
        } = self.program.exprs[call]
        else {
            unreachable!("only a call is called");
        };
        let mut arguments: ValueList = arguments.iter().map(|&it| self.value(it)).collect();
        arguments.extend(result);
        let callee = self.symbols.callee(callee);
        self.builder.at(span).call(callee, ty, &arguments)
    }

    /// Finishes an operation whose left operand is computed.
    fn apply(&mut self, &Expr { ref kind, ty, span }: &Expr, left: Value) -> Value {
        match *kind {
            ExprKind::Unary(op, _) => {
                self.builder
                    .at(span)
                    .unary(op, ty.expect("an operator has a result"), left)
            }
            ExprKind::Not(_) => self.builder.at(span).binary_with(BinaryOp::Xor, left, 1),
            ExprKind::Binary(op, _, right) => {
                let right = self.value(right);
                self.builder.at(span).binary(op, left, right)
            }
            ExprKind::Compare(predicate, _, right) => {
                let right = self.value(right);
                self.builder.at(span).compare(predicate, left, right)
            }
            _ => unreachable!("only an operator has a left operand"),
        }
    }

    pub(super) fn base_address(&mut self, variable: VariableId) -> Value {
        match self
            .symbols
            .home(variable, &self.program.variables[variable])
        {
            Home::Global(global) => self.builder.global_address(global),
            Home::Address(address) => address,
        }
    }

    pub(super) fn address(&mut self, place: &Place, span: Span) -> Value {
        let mut address = self.base_address(place.variable);
        let dimensions = &self.program.variables[place.variable].dimensions;
        for (&subscript, dimension) in place.subscripts.iter().zip(dimensions) {
            let index = self.value(subscript);
            let stride = dimension.stride * ELEMENT_BYTES;
            address = self
                .builder
                .at(span)
                .elem(address, index, stride, dimension.extent);
        }
        address
    }

    /// Ends the open block so that control goes to `if_true` exactly when the test holds.
    pub(super) fn branch(&mut self, mut test: ExprId, mut if_true: Block, mut if_false: Block) {
        // Each right operand still to be tested, with its own block and its two targets.
        let mut pending = SmallVec::<[(Block, ExprId, Block, Block); 4]>::new();
        loop {
            match self.program.exprs[test].kind {
                ExprKind::Not(operand) => (test, if_true, if_false) = (operand, if_false, if_true),
                ExprKind::Logical(op, lhs, rhs) => {
                    let block = self.add_right_side(op);
                    pending.push((block, rhs, if_true, if_false));
                    test = lhs;
                    match op {
                        Logical::And => if_true = block,
                        Logical::Or => if_false = block,
                    }
                }
                _ => break,
            }
        }

        let Expr { ref kind, span, .. } = self.program.exprs[test];
        if let ExprKind::Constant(holds) = kind {
            self.jump(if holds.is_zero() { if_false } else { if_true }, span);
        } else {
            let holds = self.value(test);
            self.builder.at(span).branch(holds, if_true, if_false);
            self.is_reachable = false;
        }
        for (block, test, if_true, if_false) in pending.into_iter().rev() {
            self.enter(block);
            if self.is_reachable {
                with_stack(|| self.branch(test, if_true, if_false));
            }
        }
    }

    /// The value of `&&` or `||`: that of `rhs`, unless `lhs` has already decided it.
    fn logical_value(&mut self, op: Logical, lhs: ExprId, rhs: ExprId, span: Span) -> Value {
        let right_side = self.add_right_side(op);
        let end = self.add_block(if op == Logical::And {
            "and.end"
        } else {
            "or.end"
        });
        match op {
            Logical::And => self.branch(lhs, right_side, end),
            Logical::Or => self.branch(lhs, end, right_side),
        }
        let decided = self.builder.constant(op == Logical::Or);
        let early_exits = self.builder.function().predecessors(end).iter();
        let mut inputs: Vec<_> = early_exits.map(|&block| (block, decided)).collect();

        self.enter(right_side);
        if self.is_reachable {
            let value = self.value(rhs);
            inputs.push((self.builder.block(), value));
            self.jump(end, span);
        }
        self.enter(end);
        self.builder.at(span).phi(Type::I1, &inputs)
    }

    fn add_right_side(&mut self, op: Logical) -> Block {
        self.add_block(if op == Logical::And {
            "and.rhs"
        } else {
            "or.rhs"
        })
    }
}
