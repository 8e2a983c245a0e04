//! Lowers expressions.
//!
//! Each is told as which class its value is wanted, if at all. That is passed down into branches, so a
//! number is boxed only where an `Object` is really needed.

use sysyc_frontend::limits::with_stack;
use sysyc_middle::ir::{self, Block, Predicate, Span, Type, Value};

use super::body::Body;
use super::data::Literal;
use super::runtime::{Failure, Service};
use super::type_of;
use crate::typed::{BinaryOp, ClassId, Expr, ExprId, ExprKind, LocalId, UnaryOp, Variable};

/// The paths of an `if` or a `case`.
struct Branches {
    wanted: Option<ClassId>,
    end: Block,
    results: Vec<(Block, Value)>,
}

impl Body<'_, '_> {
    pub(super) fn value(&mut self, id: ExprId, class: ClassId) -> Value {
        self.evaluate(id, Some(class)).expect("a value is wanted")
    }

    /// Gives a value exactly if one is `wanted`.
    pub(super) fn evaluate(&mut self, id: ExprId, wanted: Option<ClassId>) -> Option<Value> {
        with_stack(|| self.evaluate_here(id, wanted))
    }

    fn evaluate_here(&mut self, id: ExprId, wanted: Option<ClassId>) -> Option<Value> {
        let program = self.lowering.program;
        let Expr {
            ref kind,
            mut class,
            span,
        } = program.exprs[id];
        self.at(span);
        let value = match *kind {
            ExprKind::Block(ref items) => {
                let (&last, others) = items.split_last()?;
                others.iter().for_each(|&it| _ = self.evaluate(it, None));
                return self.evaluate(last, wanted);
            }
            ExprKind::Let(ref bindings, body) => {
                for &(local, value) in bindings {
                    let class = program.locals[local].class;
                    let value = value
                        .map(|it| self.value(it, class))
                        .unwrap_or_else(|| self.default(class));
                    self.bind(local, value);
                }
                return self.evaluate(body, wanted);
            }
            ExprKind::If {
                condition,
                then,
                otherwise,
            } => return self.if_(condition, [then, otherwise], wanted),
            ExprKind::Case(value, ref branches) => return self.case(value, branches, span, wanted),
            ExprKind::While { condition, body } => self.while_(condition, body),
            ExprKind::Int(number) => self.builder.constant(number),
            ExprKind::Bool(truth) => self.builder.constant(i32::from(truth)),
            ExprKind::String(ref bytes) => self.literal(Literal::String(bytes)),
            ExprKind::SelfObject => self.first_param(),
            ExprKind::Read(Variable::Local(local)) => {
                self.builder.load(type_of(class), self.slot(local))
            }
            ExprKind::Read(Variable::Attribute(attribute)) => self.read(attribute),
            ExprKind::Assign(variable, value) => {
                let value = self.value(value, class);
                self.at(span);
                self.assign(variable, value, class);
                value
            }
            ExprKind::Call {
                receiver,
                method,
                is_static,
                ref arguments,
            } => {
                let (result, held_as) =
                    self.call_method(receiver, method, is_static, arguments, span);
                class = held_as;
                result
            }
            ExprKind::New => self.new_object(class),
            ExprKind::NewLikeSelf => self.new_like_self(class),
            ExprKind::Unary(UnaryOp::Negate, operand) => {
                let (zero, operand) = (self.builder.constant(0), self.value(operand, class));
                self.at(span);
                self.builder.binary(ir::BinaryOp::Sub, zero, operand)
            }
            ExprKind::Binary(op, operands) if class == ClassId::INT => {
                self.arithmetic(op, operands, span)
            }
            ExprKind::Unary(..) | ExprKind::Binary(..) => {
                let truth = self.condition(id);
                self.builder.unary(ir::UnaryOp::ZExt, Type::I32, truth)
            }
            ExprKind::Error => unreachable!("the program has been refused"),
        };
        Some(self.convert(value, class, wanted?))
    }

    fn assign(&mut self, variable: Variable, value: Value, class: ClassId) {
        match variable {
            Variable::Local(local) => {
                let value = self.convert(value, class, self.lowering.program.locals[local].class);
                self.builder.store(value, self.slot(local));
            }
            Variable::Attribute(attribute) => {
                let value = self.convert(
                    value,
                    class,
                    self.lowering.program.attributes[attribute].class,
                );
                self.write(attribute, value);
            }
        }
    }

    fn operands(&mut self, operands: [ExprId; 2], class: ClassId, span: Span) -> [Value; 2] {
        let values = operands.map(|it| self.value(it, class));
        self.at(span);
        values
    }

    fn arithmetic(&mut self, op: BinaryOp, operands: [ExprId; 2], span: Span) -> Value {
        let [left, right] = self.operands(operands, ClassId::INT, span);
        let op = match op {
            BinaryOp::Add => ir::BinaryOp::Add,
            BinaryOp::Subtract => ir::BinaryOp::Sub,
            BinaryOp::Multiply => ir::BinaryOp::Mul,
            _ => ir::BinaryOp::SDiv,
        };
        if op == ir::BinaryOp::SDiv
            && self
                .builder
                .function()
                .as_integer(right)
                .is_none_or(|it| it == 0)
        {
            let is_zero = self.builder.compare_with(Predicate::Eq, right, 0);
            self.fail_if(is_zero, Failure::DivisionByZero);
        }
        self.builder.binary(op, left, right)
    }

    /// A `Bool` as an `i1`.
    fn condition(&mut self, id: ExprId) -> Value {
        let Expr { ref kind, span, .. } = self.lowering.program.exprs[id];
        match *kind {
            ExprKind::Unary(UnaryOp::Not, operand) => {
                let truth = with_stack(|| self.condition(operand));
                self.builder.binary_with(ir::BinaryOp::Xor, truth, 1)
            }
            ExprKind::Unary(UnaryOp::IsVoid, operand)
                if self.lowering.program.exprs[operand].class.is_value() =>
            {
                self.evaluate(operand, None);
                self.builder.constant(false)
            }
            ExprKind::Unary(UnaryOp::IsVoid, operand) => {
                let object = self.value(operand, ClassId::OBJECT);
                self.compare_with_void(Predicate::Eq, object)
            }
            ExprKind::Binary(BinaryOp::Equal, operands) => self.equality(operands, span),
            ExprKind::Binary(op, operands) => {
                let [left, right] = self.operands(operands, ClassId::INT, span);
                self.builder.compare(
                    if op == BinaryOp::Less {
                        Predicate::Slt
                    } else {
                        Predicate::Sle
                    },
                    left,
                    right,
                )
            }
            _ => {
                let truth = self.value(id, ClassId::BOOL);
                self.builder.compare_with(Predicate::Ne, truth, 0)
            }
        }
    }

    fn equality(&mut self, operands: [ExprId; 2], span: Span) -> Value {
        let [first, second] = operands.map(|it| &self.lowering.program.exprs[it]);
        let [left, right] = self.operands(operands, first.class, span);
        let is_same = self.builder.compare(Predicate::Eq, left, right);
        // There is one copy of each short string.
        let is_short = |it: &Expr| matches!(&it.kind, ExprKind::String(bytes) if bytes.len() <= 1);
        let may_be_copies =
            matches!(first.class, ClassId::STRING | ClassId::OBJECT) && first.class == second.class;
        if !may_be_copies || is_short(first) || is_short(second) {
            return is_same;
        }
        let (end, differ) = (self.block("equal.end"), self.block("equal.contents"));
        let same = (self.builder.block(), self.builder.constant(true));
        self.builder.branch(is_same, end, differ);
        self.builder.switch_to(differ);
        let answer = self.service_result(Service::Equal, &[left, right]);
        let is_equal = self.builder.compare_with(Predicate::Ne, answer, 0);
        self.builder.jump(end);
        self.join(end, &[same, (differ, is_equal)])
            .expect("there are two results")
    }

    fn while_(&mut self, condition: ExprId, body: ExprId) -> Value {
        let [end, inside, test] = ["while.end", "while.body", "while"].map(|it| self.block(it));
        self.builder.jump(test);
        self.builder.switch_to(test);
        let goes_on = self.condition(condition);
        self.builder.branch(goes_on, inside, end);
        self.builder.switch_to(inside);
        self.evaluate(body, None);
        self.builder.jump(test);
        self.builder.switch_to(end);
        self.void()
    }

    /// Lowers one of several branches in the current block.
    fn branch(&mut self, body: ExprId, branches: &mut Branches) {
        let result = self.evaluate(body, branches.wanted);
        branches
            .results
            .extend(result.map(|it| (self.builder.block(), it)));
        self.builder.jump(branches.end);
    }

    fn if_(
        &mut self,
        condition: ExprId,
        sides: [ExprId; 2],
        wanted: Option<ClassId>,
    ) -> Option<Value> {
        let condition = self.condition(condition);
        let [end, otherwise, then] = ["if.end", "if.else", "if.then"].map(|it| self.block(it));
        self.builder.branch(condition, then, otherwise);
        let mut branches = Branches {
            wanted,
            end,
            results: Vec::new(),
        };
        for (block, side) in [then, otherwise].into_iter().zip(sides) {
            self.builder.switch_to(block);
            self.branch(side, &mut branches);
        }
        self.join(end, &branches.results)
    }

    fn case(
        &mut self,
        value: ExprId,
        written: &[(LocalId, ExprId)],
        span: Span,
        wanted: Option<ClassId>,
    ) -> Option<Value> {
        let program = self.lowering.program;
        let object = self.object(value, span, Failure::CaseOnVoid);
        let (tag, possible) = (
            self.tag(object),
            self.lowering
                .layout
                .tags(program, program.exprs[value].class),
        );
        let mut branches = Branches {
            wanted,
            end: self.block("case.end"),
            results: Vec::new(),
        };
        // A class has a higher number than its ancestors, so the first branch that fits is the nearest.
        let mut ordered = written.to_vec();
        ordered.sort_by_key(|it| std::cmp::Reverse(program.locals[it.0].class));
        for (local, body) in ordered {
            let class = program.locals[local].class;
            let tags = self.lowering.layout.tags(program, class);
            self.at(span);
            let fits = if tags.start <= possible.start && possible.end <= tags.end {
                self.builder.constant(true)
            } else if tags.len() == 1 {
                self.builder
                    .compare_with(Predicate::Eq, tag, tags.start.into())
            } else {
                let position = self
                    .builder
                    .binary_with(ir::BinaryOp::Sub, tag, tags.start.into());
                self.builder
                    .compare_with(Predicate::Ult, position, tags.len() as i64)
            };
            self.when(fits, "case", None, |it| {
                let value = it.convert(object, ClassId::OBJECT, class);
                it.bind(local, value);
                it.branch(body, &mut branches);
            });
        }
        self.at(span);
        let site = self.site();
        self.fail(Failure::NoBranch, Some(tag), site);
        self.join(branches.end, &branches.results)
    }
}
