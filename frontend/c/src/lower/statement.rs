//! Statements: labels become blocks, and jumps become terminators.

use sysyc_middle::ir::{self, Block, InstData, Intrinsic, Value};

use super::Lowerer;
use crate::typed::*;
use crate::types::Type;

/// A range of more cases than this is tested by comparisons, and not listed.
const MAX_LISTED_RANGE: i128 = 256;

impl Lowerer<'_, '_> {
    pub(super) fn statements(&mut self, statements: &[Statement]) {
        for statement in statements {
            match *statement {
                Statement::Evaluate(expr) => _ = self.value(expr),
                Statement::Initialise(local, ref initialiser) => {
                    self.initialise(local, initialiser);
                }
                Statement::Leave(exit) => self.leave(exit),
                Statement::Label(label) => {
                    let block = self.block(label);
                    self.builder.jump(block);
                    self.enter(block);
                }
                Statement::Jump(label, from, site) => {
                    self.leave(Exit {
                        from,
                        to: self.program.labels[label].region,
                    });
                    self.at(site);
                    let block = self.block(label);
                    self.builder.jump(block);
                }
                Statement::Branch(condition, then, otherwise) => {
                    let targets = [then, otherwise].map(|it| self.block(it));
                    self.branch(condition, targets, None);
                }
                Statement::Switch(value, ref cases, default) => self.switch(value, cases, default),
                Statement::ComputedJump(target) => self.computed_jump(target),
                Statement::Return(value, from, site) => {
                    let (value, exit) = (value.map(|it| self.value(it)), Exit { from, to: None });
                    self.at(site);
                    match value {
                        Some(value) => self.return_value(value, exit),
                        None => {
                            self.leave(exit);
                            self.return_anything();
                        }
                    }
                }
            }
            if self
                .builder
                .function()
                .terminator(self.builder.block())
                .is_some()
            {
                self.enter_nowhere();
            }
        }
    }

    fn block(&mut self, label: LabelId) -> Block {
        let name = self.program.labels[label].name;
        *self
            .blocks
            .entry(label)
            .or_insert_with(|| self.builder.function_mut().add_block(name))
    }

    pub(super) fn leave(&mut self, exit: Exit) {
        let mut current = exit.from;
        while let Some(region) = current.filter(|&it| Some(it) != exit.to) {
            let Region { parent, on_exit } = self.program.regions[region];
            if let Some(action) = on_exit {
                self.value(action);
            }
            current = parent;
        }
    }

    /// The IR's `switch` takes an `i32`. The cases that it cannot list are tested first, one by one.
    fn switch(&mut self, expr: ExprId, cases: &[Case], default: LabelId) {
        // Programs count on this even without optimisation, and name missing functions in the other cases.
        if let ExprKind::Integer(value) = self.program.exprs[expr].kind {
            let chosen = cases
                .iter()
                .find(|it| (it.first..=it.last).contains(&value));
            let block = self.block(chosen.map_or(default, |it| it.label));
            self.builder.jump(block);
            return;
        }
        let (value, ty, default) = (self.value(expr), self.type_of(expr), self.block(default));
        let is_wide = self.size(ty) > 4;
        let mut listed = Vec::new();
        for &Case { first, last, label } in cases {
            let target = self.block(label);
            let fits = |it| !is_wide || i32::try_from(it).is_ok();
            if fits(first) && fits(last) && last - first < MAX_LISTED_RANGE {
                listed.extend((first..=last).map(|it| (it as i32, target)));
                continue;
            }
            let [start, span] =
                [first, last.wrapping_sub(first)].map(|it| self.constant(it as u128, ty));
            let distance = self.binary(BinaryOp::Subtract, value, start, ty);
            let unsigned = self
                .types
                .integer(ty)
                .map_or(ty, |it| Type::integer(it.unsigned()));
            let is_within = self.compare(Relation::LessEqual, distance, span, unsigned);
            self.divert(is_within, target);
        }
        let low = self.convert(value, ty, Type::INT);
        if is_wide {
            let extended = self.convert(low, Type::INT, ty);
            let is_large = self.compare(Relation::NotEqual, extended, value, ty);
            self.divert(is_large, default);
        }
        listed.sort_unstable_by_key(|&(value, _)| value);
        self.builder.inst(InstData::Switch {
            value: low.scalar(),
            default,
            cases: listed,
        });
    }

    /// Goes to `target` if `condition` holds, and else on.
    fn divert(&mut self, condition: Value, target: Block) {
        let next = self.add_block("switch.next");
        self.builder.branch(condition, target, next);
        self.enter(next);
    }

    /// All go through one `switch`, so the edges are as many as jumps plus labels, and not their product.
    fn computed_jump(&mut self, target: ExprId) {
        let number = self.scalar(target);
        let span = self.program.span(self.program.exprs[target].site);
        let function = self.builder.function_mut();
        let (dispatch, phi) = *self.dispatch.get_or_insert_with(|| {
            let block = function.add_block("dispatch");
            (block, function.add_phi(block, ir::Type::I32, span).0)
        });
        self.builder.jump(dispatch);
        let from = self.builder.block();
        self.builder.function_mut().set_phi_input(phi, from, number);
    }

    /// Ends the last block, and that of the computed jumps.
    pub(super) fn finish_body(&mut self) {
        self.return_anything();
        let Some((dispatch, phi)) = self.dispatch else {
            return;
        };
        self.enter(dispatch);
        let value = self
            .builder
            .function()
            .result(phi)
            .expect("a phi has a result");
        let cases = (1..)
            .zip(&self.source.addressed_labels)
            .map(|(number, &it)| (number, self.block(it)))
            .collect();
        let default = self.add_block("dispatch.none");
        self.builder.inst(InstData::Switch {
            value,
            default,
            cases,
        });
        self.enter(default);
        self.intrinsic(Intrinsic::Unreachable, None, &[]);
        self.return_anything();
    }
}
