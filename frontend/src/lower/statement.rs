//! Statements and their control flow.

use sysyc_middle::ir::{Block, InstData, Span};

use super::Lowerer;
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
            StmtKind::Loop(ref it) => self.loop_statement(it),
            StmtKind::Switch(value, ref sections) => self.switch(value, sections),
            StmtKind::Break => self.jump(innermost(&self.breaks), span),
            StmtKind::Continue => self.jump(innermost(&self.continues), span),
            StmtKind::Return(value) => {
                let value = value.map(|value| self.value(value));
                self.leave(value, span);
            }
        }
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
        let mut is_still_clear = elements.len() < count as usize;
        if is_still_clear {
            self.builder.at(span).clear(base, count * ELEMENT_BYTES);
        }
        for &(index, element) in elements {
            let Expr { ref kind, span, .. } = self.program.exprs[element];
            match kind {
                ExprKind::Constant(value) if is_still_clear && value.is_zero() => continue,
                ExprKind::Constant(_) => {}
                // Any other element may write to the array.
                _ => is_still_clear = false,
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

    fn loop_statement(&mut self, source: &Loop) {
        let span = self.program.exprs[source.condition].span;
        let [condition, body, end] =
            ["while.cond", "while.body", "while.end"].map(|name| self.add_block(name));
        let step = (!source.step.is_empty()).then(|| self.add_block("while.step"));
        if source.is_tested_first {
            self.jump(condition, span);
            self.enter(condition);
            self.branch(source.condition, body, end);
        } else {
            self.jump(body, span);
        }
        self.enter(body);
        self.breaks.push(end);
        self.continues.push(step.unwrap_or(condition));
        self.statements(&source.body);
        self.breaks.pop();
        self.continues.pop();
        if let Some(step) = step {
            self.jump(step, span);
            self.enter(step);
            self.statements(&source.step);
        }
        self.jump(condition, span);
        if !source.is_tested_first {
            self.enter(condition);
            if self.is_reachable {
                self.branch(source.condition, body, end);
            }
        }
        self.enter(end);
    }

    fn switch(&mut self, value: ExprId, sections: &[(Option<i32>, Vec<StmtId>)]) {
        let (span, value) = (self.program.exprs[value].span, self.value(value));
        let end = self.add_block("switch.end");
        let blocks: Vec<Block> = sections
            .iter()
            .map(|_| self.add_block("switch.case"))
            .collect();
        let (mut default, mut cases) = (end, Vec::new());
        for (&(label, _), &block) in sections.iter().zip(&blocks) {
            match label {
                Some(label) => cases.push((label, block)),
                None => default = block,
            }
        }
        cases.sort_unstable_by_key(|&(label, _)| label);
        if cases.is_empty() {
            self.jump(default, span);
        } else {
            self.builder.at(span).inst(InstData::Switch {
                value,
                default,
                cases,
            });
            self.is_reachable = false;
        }
        self.breaks.push(end);
        for ((_, statements), block) in sections.iter().zip(blocks) {
            self.jump(block, span);
            self.enter(block);
            self.statements(statements);
        }
        self.breaks.pop();
        self.jump(end, span);
        self.enter(end);
    }
}

fn innermost(targets: &[Block]) -> Block {
    *targets
        .last()
        .expect("the checker refuses a jump with nothing to leave")
}
