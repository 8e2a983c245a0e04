//! What the extended dialect adds to a program.
//!
//! Assignments within expressions go only where a statement could assign, so the ranges that
//! subscripts rely on still hold. They make the order of evaluation show without a call.

use super::Generator;
use super::scope::{Access, Scalar};
use crate::syntax::{ASSIGNMENTS, Function, Program, Statement, Type};

const CHARACTERS: [&str; 6] = ["'a'", "' '", "'0'", r"'\n'", r"'\0'", r"'\x7f'"];

impl Generator {
    /// Whether to use the dialect here. It draws no number for a strict program.
    pub(super) fn draws_extended(&mut self) -> bool {
        self.style.extended > 0 && self.chance(self.style.extended)
    }

    pub(super) fn extended_expression(&mut self, ty: Type, depth: u8) -> String {
        let any = self.any_type();
        match self.rng.u8(..12) {
            0..=3 if let Some(update) = self.update(ty, depth) => format!("({update})"),
            4 | 5 => {
                let other = if ty == Type::Float { any } else { ty };
                let (test, then) = (self.condition(depth), self.expression(other, depth));
                format!("({test} ? {then} : {})", self.expression(ty, depth))
            }
            6 if ty == Type::Int => format!("(~{})", self.expression(ty, depth)),
            7..=10 if ty == Type::Int => {
                let (left, operator) = (
                    self.expression(ty, depth),
                    self.pick(&["&", "|", "^", "<<", ">>"]),
                );
                let right = match self.rng.u8(..5) {
                    0 => self.pick(&CHARACTERS).to_owned(),
                    1 | 2 => self.literal(ty),
                    _ => self.expression(ty, depth),
                };
                format!("({left} {operator} {right})")
            }
            _ => format!("(({ty}){})", self.expression(any, depth)),
        }
    }

    /// An assignment, `++` or `--` that gives a value of this type.
    fn update(&mut self, ty: Type, depth: u8) -> Option<String> {
        let (place, step) = (self.place(ty)?, self.pick(&["++", "--"]));
        let (operators, from) = match self.rng.u8(..6) {
            0 => return Some(format!("{place}{step}")),
            1 => return Some(format!("{step}{place}")),
            2 | 3 if ty == Type::Int => (&ASSIGNMENTS[5..], ty),
            _ => (&ASSIGNMENTS[..5], self.any_type()),
        };
        let operator = self.pick(operators);
        Some(format!(
            "{place} {operator} {}",
            self.expression(from, depth)
        ))
    }

    pub(super) fn extended_statement(&mut self) -> bool {
        let ty = self.any_type();
        match self.rng.u8(..8) {
            0..=2 if self.affords(4 * self.side.unsigned_abs()) => self.extended_loop(),
            3 | 4 => self.switch(),
            5 => {
                let (name, value) = (self.name("s"), self.literal(ty));
                self.line(format!("static {ty} {name} = {value};"));
                let access = Access::Writable;
                self.frame.scope.scalars.push(Scalar { name, ty, access });
            }
            _ if let Some(update) = self.update(ty, 2) => self.line(update + ";"),
            _ => return false,
        }
        true
    }

    /// A `for` or a `do`. Its header counts, so `continue` needs no step of its own.
    fn extended_loop(&mut self) {
        let (i, mark) = (self.name("i"), self.mark());
        let (side, bound) = (self.side, self.upper_bound(self.side).text);
        let (start, end) = match self.rng.u8(..4) {
            0 => (
                format!("int {i} = 0; do"),
                format!("while (++{i} < {bound});"),
            ),
            1 => (
                format!("for (int {i} = ({bound}) - 1; {i} >= 0; --{i})"),
                String::new(),
            ),
            2 => (
                format!("for (int {i} = 0; {i} < {bound}; {i} += 2)"),
                String::new(),
            ),
            _ => (
                format!("for (int {i} = 0; {i} < {bound}; {i}++)"),
                String::new(),
            ),
        };
        self.frame.weight *= side.unsigned_abs();
        self.line(start);
        self.frame
            .scope
            .scalars
            .push(Scalar::within(i, 0, side - 1));
        self.frame.step = Some(String::new());
        self.block();
        self.line(end);
        self.restore(mark);
    }

    /// Labels that are dense or sparse, in any order, of which some fall through.
    fn switch(&mut self) {
        let (mark, value) = (self.mark(), self.value(Type::Int));
        // A step that leaves its loop would leave only the `switch`.
        self.frame.step.take_if(|it| it.contains("break"));
        let (count, spread) = (self.rng.i32(1..=7), self.pick(&[1, 1, 3, 1000]));
        self.line(format!("switch (({value}) % {count} * {spread}) {{"));
        let mut labels: Vec<String> = (-1..count)
            .map(|it| format!("case {}:", it * spread))
            .collect();
        labels.push("default:".to_owned());
        self.rng.shuffle(&mut labels);
        for label in &labels[self.rng.usize(..3)..] {
            self.line(label);
            if self.chance(80) {
                self.block();
            }
            if self.chance(65) {
                self.line("break;");
            }
        }
        self.line("}");
        self.restore(mark);
    }

    /// Leaves a prototype in the place of some functions, and defines those at the end.
    pub(super) fn defer_definitions(&mut self, program: &mut Program) {
        let mut deferred = Vec::new();
        for item in &mut program.items {
            if let Statement::Define(function) = item
                && self.draws_extended()
            {
                let prototype = Statement::Prototype(Function {
                    body: Vec::new(),
                    ..function.clone()
                });
                deferred.push(std::mem::replace(item, prototype));
            }
        }
        program.items.extend(deferred);
    }
}
