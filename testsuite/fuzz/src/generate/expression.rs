//! Random expressions. Each is parenthesised or atomic, so it can stand anywhere.

use super::Generator;
use super::scope::Access;
use crate::syntax::Type;

pub(super) const COMPARISONS: [&str; 6] = ["<", "<=", ">", ">=", "==", "!="];

/// How many recent expressions are kept to be said again.
const REMEMBERED: usize = 6;

#[rustfmt::skip]
const FLOATS: [&str; 12] =
    ["0.0", "1.0", "2.0", "0.5", "-1.0", "0.1", "3.25", "-7.75", "4.0", "100.0", "0.003", "-0.25"];
#[rustfmt::skip]
const EXTREME_FLOATS: [&str; 8] =
    ["-0.0", "0.0", "1e-40", "3e38", "-3e38", "2147483648.0", "-2147483904.0", "16777217.0"];

impl Generator {
    /// Mostly small; otherwise at the edge of what an `int` or an instruction holds.
    pub(super) fn number(&mut self) -> i32 {
        if !self.chance(self.style.extremes) {
            return match self.rng.u8(..8) {
                0 => self.rng.i32(-100..=300),
                1 => 1 << self.rng.u8(..10),
                2 => self.rng.i32(0..=1),
                _ => self.rng.i32(-3..=9),
            };
        }
        let (power, any) = (1 << self.rng.u8(..32), self.rng.i32(..));
        let edge = self.pick(&[i32::MIN, i32::MIN, i32::MAX, 2048, power, power, any]);
        edge.wrapping_mul(self.pick(&[1, 1, -1]))
            .wrapping_add(self.pick(&[0, 0, 0, 1, -1, -2]))
    }

    pub(super) fn divisor(&mut self) -> i32 {
        let size = match self.rng.u8(..8) {
            0 => return self.number(),
            1 => 1 << self.rng.u8(1..31),
            2 | 3 => 1 << self.rng.u8(1..6),
            4 => self.pick(&[100, 641, 1000, 65_521, 998_244_353, 1_000_000_007]),
            _ => self.rng.i32(2..=20),
        };
        if self.chance(15) { -size } else { size }
    }

    pub(super) fn literal(&mut self, ty: Type) -> String {
        match ty {
            Type::Int => self.number().to_string(),
            Type::Float if self.chance(self.style.extremes) => self.pick(&EXTREME_FLOATS).into(),
            Type::Float => self.pick(&FLOATS).into(),
        }
    }

    /// A variable if there is one, and else a literal.
    pub(super) fn scalar(&mut self, ty: Type) -> String {
        let scalars = self.frame.scope.scalars.iter().filter(|it| it.ty == ty);
        let names = scalars.map(|it| it.name.clone()).collect();
        self.pick_recent(names).unwrap_or_else(|| self.literal(ty))
    }

    pub(super) fn leaf(&mut self, ty: Type) -> String {
        match self.rng.u8(..10) {
            0 => self.literal(ty),
            1..=3 if let Some(array) = self.array(|it| it.ty == ty) => self.subscripted(&array, 0),
            4 if ty == Type::Float => {
                let number = self.leaf(Type::Int);
                format!("({number} * {})", self.literal(ty))
            }
            _ => self.scalar(ty),
        }
    }

    /// Something to assign to.
    pub(super) fn place(&mut self, ty: Type) -> Option<String> {
        if self.chance(45)
            && let Some(array) = self.array(|it| it.ty == ty && it.access == Access::Writable)
        {
            return Some(self.subscripted(&array, 0));
        }
        let scalars = self.frame.scope.scalars.iter();
        let writable = scalars.filter(|it| it.ty == ty && it.access == Access::Writable);
        self.pick_recent(writable.map(|it| it.name.clone()).collect())
    }

    /// An expression of the usual depth.
    pub(super) fn value(&mut self, ty: Type) -> String {
        let depth = self.pick(&[0, 1, 1, 2, 2, 3]);
        self.expression(ty, depth)
    }

    pub(super) fn expression(&mut self, ty: Type, depth: u8) -> String {
        if self.chance(self.style.calls)
            && depth > 0
            && let Some(call) = self.call_giving(Some(ty))
        {
            return call;
        }
        if depth == 0 || self.chance(10) {
            return self.leaf(ty);
        }
        if self.draws_extended() {
            return self.extended_expression(ty, depth - 1);
        }
        if ty == Type::Float {
            return self.float_operation(depth - 1);
        }
        // Saying something again, perhaps after its operands changed, tempts every kind of reuse.
        let recent = &self.frame.recent;
        let recent = &recent[recent.len().saturating_sub(REMEMBERED)..];
        if let Some(again) = self.rng.choice(recent).cloned()
            && self.chance(12)
        {
            return again;
        }
        let text = self.int_operation(depth - 1);
        self.remember(text)
    }

    /// A call is not remembered, since its cost was charged only once.
    fn remember(&mut self, text: String) -> String {
        if !self.callees.iter().any(|it| text.contains(&it.name)) {
            self.frame.recent.push(text.clone());
        }
        text
    }

    fn int_operation(&mut self, depth: u8) -> String {
        let left = self.expression(Type::Int, depth);
        let (operator, right) = match self.rng.u8(..20) {
            0 => return format!("({}{left})", self.pick(&["-", "-", "!"])),
            1 | 2 => return self.test(depth),
            3..=6 => (self.pick(&["/", "%"]), self.divisor().to_string()),
            7 => (self.pick(&["/", "%"]), self.expression(Type::Int, depth)),
            8..=11 => (self.pick(&["+", "-", "*", "*"]), self.literal(Type::Int)),
            _ => (
                self.pick(&["+", "+", "-", "*"]),
                self.expression(Type::Int, depth),
            ),
        };
        match self.chance(8) {
            true => format!("({right} {operator} {left})"),
            false => format!("({left} {operator} {right})"),
        }
    }

    fn float_operation(&mut self, depth: u8) -> String {
        let left = self.expression(Type::Float, depth);
        let right = match self.rng.u8(..12) {
            0 => return format!("(-{left})"),
            // A zero of either sign, or NaN.
            1 if self.chance(self.style.extremes) => {
                format!("({} / {left})", self.leaf(Type::Float))
            }
            2 | 3 => self.expression(Type::Int, depth),
            4..=6 => self.literal(Type::Float),
            _ => self.expression(Type::Float, depth),
        };
        let operator = self.pick(&["+", "+", "-", "-", "*", "*", "/"]);
        match self.chance(25) {
            true => format!("({right} {operator} {left})"),
            false => format!("({left} {operator} {right})"),
        }
    }

    /// An expression that is 0 or 1, and has a fair chance of each.
    pub(super) fn test(&mut self, depth: u8) -> String {
        let comparison = self.pick(&COMPARISONS);
        let text = match self.rng.u8(..12) {
            0 | 1 if depth > 0 => {
                let (left, right) = (self.condition(depth - 1), self.condition(depth - 1));
                format!("({left} {} {right})", self.pick(&["&&", "||"]))
            }
            2 if depth > 0 => format!("(!{})", self.condition(depth - 1)),
            3..=5 if let Some(known) = self.ranged(|_, _| true) => {
                let any = self.rng.i32(known.min..=known.max);
                let bound = self.pick(&[any, any, known.min, known.max, known.max + 1]);
                format!("({} {comparison} {bound})", known.text)
            }
            6 | 7 => {
                let (value, modulus) = (
                    self.expression(Type::Int, depth),
                    self.pick(&[2, 2, 3, 4, 8]),
                );
                format!(
                    "({value} % {modulus} {comparison} {})",
                    self.pick(&[0, 0, 1, 1, -1, 2])
                )
            }
            _ => {
                let ty = self.any_type();
                let left = self.expression(ty, depth);
                let right = if self.chance(40) {
                    self.literal(ty)
                } else {
                    self.leaf(ty)
                };
                format!("({left} {comparison} {right})")
            }
        };
        self.remember(text)
    }

    /// Anything that `if` takes.
    pub(super) fn condition(&mut self, depth: u8) -> String {
        let ty = self.any_type();
        match self.rng.u8(..10) {
            0 => self.expression(ty, depth),
            1 if let Some(again) = self.pick_recent(self.frame.recent.clone()) => again,
            _ => self.test(depth),
        }
    }
}
