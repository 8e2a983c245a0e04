//! Numbers and conditions. None depends on where an object lies.

use sysyc_middle::ir::{Constant, Predicate, Type};

use super::generator::{Generator, INPUTS};
use super::scope::Lifetime;

pub(super) const NUMBERS: [Type; 5] = [Type::I32, Type::I32, Type::I32, Type::I64, Type::F32];
pub(super) const ON_POINTERS: [Predicate; 6] = [
    Predicate::Eq,
    Predicate::Ne,
    Predicate::Ult,
    Predicate::Ule,
    Predicate::Ugt,
    Predicate::Uge,
];

/// The number `value` wrapped to the integer type `ty`.
pub(super) fn wrapped(ty: Type, value: i64) -> i64 {
    Constant::new(ty, value).signed()
}

impl Generator {
    pub(super) fn predicate(&mut self) -> Predicate {
        let on_integers = Predicate::ALL.iter().filter(|it| !it.is_float());
        self.pick(&on_integers.copied().collect::<Vec<_>>())
    }

    pub(super) fn literal(&mut self, ty: Type) -> String {
        let value = match self.rng.u8(..4) {
            _ if ty == Type::F32 => return format!("{}.25", self.rng.i32(-9..99)),
            0 => self.rng.i64(..),
            1 => self.rng.i64(-1..=1),
            _ => self.rng.i64(-9..99),
        };
        wrapped(ty, value).to_string()
    }

    /// The integer `value`, which the compiler mostly cannot know.
    pub(super) fn known(&mut self, ty: Type, value: i64) -> String {
        if self.chance(30) {
            return wrapped(ty, value).to_string();
        }
        let equal = self.style.inputs.iter().position(|&it| it == value);
        let at = equal.unwrap_or_else(|| self.rng.usize(..INPUTS));
        let mut input = format!("%k{at}");
        // A mask that changes nothing tells the compiler a range.
        if (0..16).contains(&self.style.inputs[at]) && self.chance(30) {
            input = self.define(format_args!("and i32 {input}, 15"));
        }
        if ty == Type::I64 {
            input = self.define(format_args!("sext i32 {input} to i64"));
        }
        self.plus(ty, input, value.wrapping_sub(self.style.inputs[at]))
    }

    pub(super) fn plus(&mut self, ty: Type, operand: String, amount: i64) -> String {
        match (wrapped(ty, amount), operand.parse::<i64>()) {
            (0, _) => operand,
            (_, Ok(literal)) => wrapped(ty, literal.wrapping_add(amount)).to_string(),
            (amount, Err(_)) => self.define(format_args!("add {ty} {operand}, {amount}")),
        }
    }

    /// Converts between any types of number. Little is lost on the way to `i32`.
    pub(super) fn convert(&mut self, from: Type, operand: String, to: Type) -> String {
        if from == to {
            return operand;
        }
        let word = match from {
            Type::F32 => self.define(format_args!("bitcast f32 {operand} to i32")),
            Type::I64 => {
                let high = self.define(format_args!("lshr i64 {operand}, 29"));
                let both = self.define(format_args!("add i64 {operand}, {high}"));
                self.define(format_args!("trunc i64 {both} to i32"))
            }
            _ => operand,
        };
        let operation = match to {
            Type::F32 => "sitofp",
            Type::I64 => self.pick(&["sext", "zext"]),
            _ => return word,
        };
        self.define(format_args!("{operation} i32 {word} to {to}"))
    }

    pub(super) fn number(&mut self, ty: Type) -> String {
        let left = self.leaf(ty);
        if self.chance(55) {
            return left;
        }
        let right = self.leaf(ty);
        self.combine(ty, &left, &right)
    }

    pub(super) fn combine(&mut self, ty: Type, left: &str, right: &str) -> String {
        let operation = match ty {
            Type::F32 => self.pick(&["fadd", "fsub", "fmul"]),
            _ if self.chance(15) => self.pick(&["and", "or", "shl", "ashr", "sdiv", "urem"]),
            _ => self.pick(&["add", "add", "sub", "mul", "xor"]),
        };
        self.define(format_args!("{operation} {ty} {left}, {right}"))
    }

    fn leaf(&mut self, ty: Type) -> String {
        let (from, operand) = match self.rng.u8(..10) {
            0..3 => return self.literal(ty),
            3..7 => {
                let numbers = self.scope.numbers.clone();
                self.pick_recent(&numbers).expect("the inputs are in scope")
            }
            _ => self.load(),
        };
        self.convert(from, operand, ty)
    }

    pub(super) fn load(&mut self) -> (Type, String) {
        let (ty, address) = self.place();
        (ty, self.define(format_args!("load {ty}, {address}")))
    }

    pub(super) fn condition(&mut self) -> String {
        let (predicate, ty, left, right) = match self.rng.u8(..10) {
            0 | 1 if !self.scope.is_plain => {
                let [left, right] = [(); 2].map(|()| self.window(Lifetime::Own).operand);
                (
                    self.pick(&[Predicate::Eq, Predicate::Ne]),
                    Type::Ptr,
                    left,
                    right,
                )
            }
            2 if !self.scope.is_plain => {
                let [left, right] = self.two_in_one_object();
                (self.pick(&ON_POINTERS), Type::Ptr, left, right)
            }
            3..6 => {
                let (number, bit) = (self.leaf(Type::I32), 1 << self.rng.u8(..3));
                let bit = self.define(format_args!("and i32 {number}, {bit}"));
                (
                    self.pick(&[Predicate::Eq, Predicate::Ne]),
                    Type::I32,
                    bit,
                    "0".to_owned(),
                )
            }
            _ => {
                let ty = self.pick(&[Type::I32, Type::I32, Type::I64]);
                (self.predicate(), ty, self.leaf(ty), self.leaf(ty))
            }
        };
        self.define(format_args!("icmp {predicate} {ty} {left}, {right}"))
    }

    /// The distance between two addresses in one object, as an `i64`.
    pub(super) fn distance(&mut self, addresses: [String; 2]) -> String {
        let [to, from] = addresses.map(|it| self.define(format_args!("ptrtoint ptr {it} to i64")));
        self.define(format_args!("sub i64 {to}, {from}"))
    }

    /// Makes a number count towards the output.
    pub(super) fn observe(&mut self, ty: Type, operand: String) {
        let word = self.convert(ty, operand, Type::I32);
        let sum = self.define("load i32, %sum");
        let scaled = self.define(format_args!("mul i32 {sum}, 31"));
        let sum = self.define(format_args!("add i32 {scaled}, {word}"));
        self.inst(format_args!("store i32 {sum}, %sum"));
    }
}
