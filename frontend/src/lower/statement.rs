//! Statements and their control flow.

use sysyc_middle::ir::Span;

use super::{Loop, Lowerer};
use crate::limits::with_stack;
use crate::typed::*;

impl Lowerer<'_, '_> {
    pub(super) fn statements(&mut self, list: &[StmtId]) {
        for &stmt in list {
            if !self.is_reachable {
                return;
            }
            with_stack(|| self.statement(&self.program.stmts[stmt]));
        }
    }

    fn statement(&mut self, &Stmt { ref kind, span }: &Stmt) {
        self.temporaries.release_all();
        let is_tensor = |expr| self.program.tensor(expr).is_some();
        match *kind {
            StmtKind::Assign(ref place, value) if is_tensor(value) => {
                let target = self.view(place, span);
                self.store_tensor(value, target);
            }
            StmtKind::Return(Some(value)) if is_tensor(value) => {
                self.store_tensor(value, self.result_view());
                self.leave(None, span);
            }
            StmtKind::Assign(ref place, value) => self.assign(place, value, span),
            StmtKind::Initialise(array, ref elements) => self.initialise(array, elements, span),
            StmtKind::Evaluate(expr) => {
                self.evaluate(expr);
            }
            StmtKind::If {
                ref arms,
                ref otherwise,
            } => self.if_statement(arms, otherwise),
            StmtKind::While {
                condition,
                ref body,
            } => self.while_statement(condition, body),
            StmtKind::Break => self.jump(self.innermost_loop().end, span),
            StmtKind::Continue => self.jump(self.innermost_loop().condition, span),
            StmtKind::Return(value) => {
                let value = value.map(|value| self.value(value));
                self.leave(value, span);
            }
        }
    }

    fn innermost_loop(&self) -> Loop {
        *self
            .loops
            .last()
            .expect("the checker allows `break` and `continue` only in loops")
    }

    fn assign(&mut self, place: &Place, value: ExprId, span: Span) {
        let address = self.address(place, span);
        let value = self.value(value);
        let function = self.builder.function_mut();
        if place.subscripts.is_empty() && function.def_inst(value).is_some() {
            function.name_value(value, self.program.variables[place.variable].name);
        }
        self.builder.at(span).store(value, address);
    }

    fn initialise(&mut self, array: VariableId, elements: &Elements<ExprId>, span: Span) {
        let count = element_count(&self.program.variables[array].dimensions);
        let base = self.base_address(array);
        let is_cleared = elements.len() < count as usize;
        if is_cleared {
            self.builder.at(span).clear(base, count * ELEMENT_BYTES);
        }
        for &(index, element) in elements {
            let Expr { ref kind, span, .. } = self.program.exprs[element];
            if is_cleared && matches!(kind, ExprKind::Constant(value) if value.is_zero()) {
                continue;
            }
            let value = self.value(element);
            let index = self.builder.constant(index.cast_signed());
            let address = self
                .builder
                .at(span)
                .elem(base, index, ELEMENT_BYTES, Some(count));
            self.builder.store(value, address);
        }
    }

    fn if_statement(&mut self, arms: &[(ExprId, Vec<StmtId>)], otherwise: &[StmtId]) {
        let end = self.add_block("if.end");
        let mut span = Span::default();
        for (index, (condition, body)) in arms.iter().enumerate() {
            if !self.is_reachable {
                break;
            }
            span = self.program.exprs[*condition].span;
            let then = self.add_block("if.then");
            let has_else = index + 1 < arms.len() || !otherwise.is_empty();
            let next = if has_else {
                self.add_block("if.else")
            } else {
                end
            };
            self.branch(*condition, then, next);
            self.enter(then);
            self.statements(body);
            self.jump(end, span);
            if has_else {
                self.enter(next);
            }
        }
        self.statements(otherwise);
        self.jump(end, span);
        self.enter(end);
    }

    fn while_statement(&mut self, test: ExprId, statements: &[StmtId]) {
        let span = self.program.exprs[test].span;
        let [condition, body, end] =
            ["while.cond", "while.body", "while.end"].map(|name| self.add_block(name));
        self.jump(condition, span);
        self.enter(condition);
        self.branch(test, body, end);
        self.enter(body);
        self.loops.push(Loop { condition, end });
        self.statements(statements);
        self.loops.pop();
        self.jump(condition, span);
        self.enter(end);
    }
}
