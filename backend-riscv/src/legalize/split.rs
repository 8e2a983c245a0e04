//! Replaces each `i64` of one function by two `i32`s.
//!
//! Blocks are visited in reverse postorder, so an operand has its halves before its user, but for the inputs of phis. An address keeps
//! its type and its eight bytes of memory, of which a register holds the low four.

use super::halves::{Halves, Pair, unsigned};
use cranelift_entity::SecondaryMap;
use sysyc_middle::analysis::reverse_postorder;
use sysyc_middle::ir::{
    BinaryOp, Builder, FuncId, Function, Inst, InstData, Intrinsic, Module, Predicate, Type,
    UnaryOp, Value,
};

const HALF_BYTES: i64 = 4;

/// Whether `function` has a division of 64 bits.
pub(super) fn divides(function: &Function) -> bool {
    function.all_insts().any(|it| matches!(*function.data(it), InstData::Binary { op, lhs, .. } if op.is_division() && function.type_of(lhs) == Type::I64))
}

pub(super) fn run(function: &mut Function, module: &Module, divide: Option<FuncId>) {
    function.remove_unreachable_blocks();
    let order = reverse_postorder(&*function);
    let insts: Vec<Inst> = function.insts_in(&order).collect();
    let (mut pairs, mut wide) = (function.value_map(), Vec::new());
    let mut operands_of_division = None;
    for inst in insts {
        let halves = Halves(Builder::before(function, inst));
        let mut splitter = Splitter {
            halves,
            module,
            pairs: &mut pairs,
            divide,
            operands_of_division: &mut operands_of_division,
        };
        match splitter
            .halves
            .0
            .function()
            .result(inst)
            .filter(|&it| splitter.is_wide(it))
        {
            Some(result) => {
                splitter.pairs[result] = Some(splitter.wide_result(inst));
                wide.push(inst);
            }
            None => splitter.narrow_result(inst),
        }
    }
    for &phi in wide
        .iter()
        .filter(|&&it| function.data(it).is_phi())
        .collect::<Vec<_>>()
    {
        let merged =
            pairs[function.result(phi).expect("a phi has a result")].expect("it has been split");
        for (from, input) in function.phi_inputs(phi).collect::<Vec<_>>() {
            let input = pair_of(&mut Halves(Builder::at_end(function, from)), &pairs, input);
            for (half, input) in [(merged.low, input.low), (merged.high, input.high)] {
                function.set_phi_input(function.def_inst(half).expect("it is a phi"), from, input);
            }
        }
    }
    let nothing = function.constant(0_i64);
    wide.into_iter()
        .for_each(|inst| function.replace_with_value(inst, nothing));
}

fn pair_of(
    halves: &mut Halves<'_>,
    pairs: &SecondaryMap<Value, Option<Pair>>,
    value: Value,
) -> Pair {
    match halves.0.function().as_integer(value) {
        Some(number) => halves.constant(number),
        None => pairs[value].expect("a definition comes before its uses"),
    }
}

struct Splitter<'a> {
    halves: Halves<'a>,
    module: &'a Module,
    pairs: &'a mut SecondaryMap<Value, Option<Pair>>,
    divide: Option<FuncId>,
    /// The local through which every division of the function passes its numbers.
    operands_of_division: &'a mut Option<Value>,
}

impl Splitter<'_> {
    fn type_of(&self, value: Value) -> Type {
        self.halves.0.function().type_of(value)
    }

    fn is_wide(&self, value: Value) -> bool {
        self.type_of(value) == Type::I64
    }

    fn pair(&mut self, value: Value) -> Pair {
        pair_of(&mut self.halves, self.pairs, value)
    }

    fn past(&mut self, address: Value, bytes: i64) -> Value {
        let bytes = self.halves.0.constant(bytes);
        self.halves.0.ptr_add(address, bytes)
    }

    fn load(&mut self, address: Value) -> Pair {
        let [low, high] =
            [address, self.past(address, HALF_BYTES)].map(|it| self.halves.0.load(Type::I32, it));
        Pair { low, high }
    }

    fn store(&mut self, pair: Pair, address: Value) {
        let second = self.past(address, HALF_BYTES);
        self.halves.0.store(pair.low, address);
        self.halves.0.store(pair.high, second);
    }

    /// The halves of the result of `inst`, which is removed later.
    fn wide_result(&mut self, inst: Inst) -> Pair {
        match self.halves.0.function().data(inst).clone() {
            InstData::Binary { op, lhs, rhs } => match (self.pair(lhs), self.pair(rhs)) {
                (a, b) if op.is_division() => self.division(op, a, b),
                (a, b) => self.halves.binary(op, a, b),
            },
            InstData::Unary { op, operand, .. } => self.unary(op, operand),
            InstData::Select {
                condition,
                if_true,
                if_false,
            } => {
                let (a, b) = (self.pair(if_true), self.pair(if_false));
                self.halves.select(condition, a, b)
            }
            InstData::Load { address, .. } => self.load(address),
            InstData::Phi { .. } => Pair {
                low: self.halves.0.phi(Type::I32, &[]),
                high: self.halves.0.phi(Type::I32, &[]),
            },
            InstData::Call {
                callee, arguments, ..
            } => {
                debug_assert_eq!(
                    self.module.declaration(callee).intrinsic,
                    Some(Intrinsic::SystemCall)
                );
                let words: Vec<Value> = arguments.iter().map(|&it| self.pair(it).low).collect();
                let answer = self.halves.0.call(callee, Some(Type::I32), &words);
                self.halves.signed(answer.expect("it has a result"))
            }
            other => unreachable!("{other:?} gives no `i64`"),
        }
    }

    fn unary(&mut self, op: UnaryOp, operand: Value) -> Pair {
        if !self.is_wide(operand) {
            let low = match self.type_of(operand) {
                Type::I32 => operand,
                _ => self.halves.0.unary(op, Type::I32, operand),
            };
            return if op == UnaryOp::SExt {
                self.halves.signed(low)
            } else {
                self.halves.unsigned(low)
            };
        }
        let pair = self.pair(operand);
        if op == UnaryOp::SwapBytes {
            let [high, low] =
                [pair.low, pair.high].map(|it| self.halves.0.unary(op, Type::I32, it));
            return Pair { low, high };
        }
        let count = self.halves.count_both(op, pair);
        self.halves.unsigned(count)
    }

    fn division(&mut self, op: BinaryOp, a: Pair, b: Pair) -> Pair {
        let is_signed = matches!(op, BinaryOp::SDiv | BinaryOp::SRem);
        let signs = [a, b].map(|it| {
            if is_signed {
                self.halves.with(BinaryOp::AShr, it.high, 31)
            } else {
                self.halves.number(0)
            }
        });
        let first = *self
            .operands_of_division
            .get_or_insert_with(|| self.halves.0.alloca(Type::I64, 2));
        let second = self.past(first, 2 * HALF_BYTES);
        for ((pair, sign), place) in [a, b].into_iter().zip(signs).zip([first, second]) {
            let size = self.halves.with_sign(pair, sign);
            self.store(size, place);
        }
        self.halves.0.call(
            self.divide.expect("it is added where anything divides"),
            None,
            &[first],
        );
        if matches!(op, BinaryOp::SRem | BinaryOp::URem) {
            let remainder = self.load(second);
            return self.halves.with_sign(remainder, signs[0]);
        }
        // Dividing by zero gives all ones, whatever the sign of the dividend.
        let (quotient, zero) = (self.load(first), self.halves.constant(0));
        let (by_zero, sign) = (
            self.halves.compare(Predicate::Eq, b, zero),
            self.halves.op(BinaryOp::Xor, signs[0], signs[1]),
        );
        let sign = self.halves.choose(by_zero, zero.low, sign);
        self.halves.with_sign(quotient, sign)
    }

    /// Rewrites an instruction that gives no `i64`, but may take one.
    fn narrow_result(&mut self, inst: Inst) {
        let mut data = self.halves.0.function().data(inst).clone();
        match data {
            InstData::Compare {
                predicate,
                lhs,
                rhs,
            } if self.is_wide(lhs) => {
                let (a, b) = (self.pair(lhs), self.pair(rhs));
                let truth = self.halves.compare(predicate, a, b);
                return self.replace(inst, truth);
            }
            // In the IR no address of an object is negative.
            InstData::Compare {
                ref mut predicate,
                lhs,
                ..
            } if self.type_of(lhs) == Type::Ptr => *predicate = unsigned(*predicate),
            InstData::Unary {
                op: UnaryOp::Trunc,
                to: Type::I32,
                operand,
            } => {
                let low = self.pair(operand).low;
                return self.replace(inst, low);
            }
            InstData::Unary {
                op: op @ (UnaryOp::LeadingZeros | UnaryOp::TrailingZeros),
                operand,
                ..
            } => {
                let count = self.halves.count(op, operand);
                return self.replace(inst, count);
            }
            InstData::Unary {
                operand: ref mut wide,
                ..
            }
            | InstData::PtrAdd {
                offset: ref mut wide,
                ..
            } if self.is_wide(*wide) => {
                *wide = self.pair(*wide).low;
            }
            InstData::Store { value, address } if self.is_wide(value) => {
                let pair = self.pair(value);
                self.store(pair, address);
                return self.halves.0.function_mut().remove_inst(inst);
            }
            InstData::Store { value, address } if self.type_of(value) == Type::Ptr => {
                let (zero, high) = (self.halves.number(0), self.past(address, HALF_BYTES));
                self.halves.0.store(zero, high);
                return;
            }
            InstData::Call {
                callee,
                ref mut arguments,
                ..
            } if self.module.declaration(callee).signature.variadic => {
                let further = arguments
                    .drain(self.module.declaration(callee).signature.params.len()..)
                    .collect::<Vec<_>>();
                let mut words = arguments
                    .iter()
                    .filter(|&&it| !self.type_of(it).is_float())
                    .count();
                for value in further {
                    let passed = self.further_argument(value, words);
                    words += passed.len();
                    arguments.extend(passed);
                }
            }
            _ => return,
        }
        self.halves.0.function_mut().replace_data(inst, data);
    }

    fn replace(&mut self, inst: Inst, value: Value) {
        self.halves.0.function_mut().replace_with_value(inst, value);
    }

    /// One of 64 bits, as a float then is, starts at an even one of the `words` that are passed.
    fn further_argument(&mut self, value: Value, words: usize) -> Vec<Value> {
        let pair = match self.type_of(value) {
            Type::F32 => self.halves.widened_float(value),
            Type::I64 => self.pair(value),
            _ => return vec![value],
        };
        let padding = (words % 2 == 1).then(|| self.halves.number(0));
        padding.into_iter().chain([pair.low, pair.high]).collect()
    }
}
