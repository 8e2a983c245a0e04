//! Vector instructions as LLVM's, on vectors of four lanes.
//!
//! The length becomes a mask for the operations that must not touch the other lanes. What LLVM
//! leaves undefined for some operands is done lane by lane, by the helpers that numbers use.

use super::{helpers, type_name};
use crate::ir::{BinaryOp, Reduction, Type, UnaryOp, VectorOp};
use std::collections::BTreeSet;

/// A stride or an offset may be any number of bytes.
const ANY_ALIGNMENT: &str = "i32 1";

const LANES: usize = 4;

/// Writes one instruction. Each operand comes as its type and its text.
pub(super) struct Lowering<'a> {
    /// Starts the name of each value that is made on the way.
    pub(super) stem: String,
    pub(super) operands: Vec<(Type, String)>,
    pub(super) needed: &'a mut BTreeSet<String>,
    pub(super) lines: Vec<String>,
}

impl Lowering<'_> {
    /// The right side of the last line. `ty` is the type of the result.
    pub(super) fn lower(&mut self, op: VectorOp, ty: Option<Type>) -> String {
        use BinaryOp::*;
        let ty = ty.unwrap_or_else(|| self.operands[3].0.vector().unwrap_or(Type::VI32));
        let (result, suffix) = (type_name(ty), format!("v{LANES}{}", ty.lane()));
        let (lane, bits) = (ty.lane(), ty.bits());
        match op {
            VectorOp::Length => {
                let wanted = self.operands[0].1.clone();
                let fits = self.step(format!("icmp ult i64 {wanted}, {LANES}"));
                format!("select i1 {fits}, i64 {wanted}, i64 {LANES}")
            }
            VectorOp::Splat => format!("freeze {}", self.typed(1)),
            VectorOp::Index => format!("freeze {result} {}", counting(type_name(lane))),
            VectorOp::First => format!("extractelement {}, i32 0", self.typed(1)),
            VectorOp::Slide => {
                let (vector, distance) = (self.typed(1), self.operands[2].1.clone());
                self.lane_by_lane(ty, |this, at| {
                    let from = this.step(format!("add i64 {distance}, {at}"));
                    let from = this.step(format!("urem i64 {from}, {LANES}"));
                    this.step(format!("extractelement {vector}, i64 {from}"))
                })
            }
            VectorOp::Lanewise(reduction) => {
                let operands = [1, 2].map(|at| self.typed(at));
                self.lane_by_lane(ty, |this, at| {
                    let [a, b] = operands
                        .each_ref()
                        .map(|it| this.step(format!("extractelement {it}, i32 {at}")));
                    this.combine(reduction, lane, &a, &b)
                })
            }
            VectorOp::Binary(op @ (SDiv | SRem | UDiv | URem)) => {
                self.needed.insert(helpers::division(op, lane));
                self.by_helper(ty, &format!("@total${op}.{lane}"))
            }
            VectorOp::Binary(MulHigh) => {
                let double = format!("i{}", 2 * bits);
                let wide = format!("<{LANES} x {double}>");
                let [a, b] = [1, 2]
                    .map(|at| self.typed(at))
                    .map(|it| self.step(format!("sext {it} to {wide}")));
                let product = self.step(format!("mul {wide} {a}, {b}"));
                let half = repeated(&format!("{double} {bits}"));
                let high = self.step(format!("ashr {wide} {product}, {half}"));
                format!("trunc {wide} {high} to {result}")
            }
            VectorOp::Binary(op @ (Shl | LShr | AShr)) => {
                let amounts = self.typed(2);
                let most = repeated(&format!("{lane} {}", bits - 1));
                let amounts = self.step(format!("and {amounts}, {most}"));
                format!("{op} {}, {amounts}", self.typed(1))
            }
            VectorOp::Binary(op) if op.is_float() => {
                let operation = format!("{op} {}, {}", self.typed(1), self.vector(2));
                self.canonical(ty, operation)
            }
            VectorOp::Binary(op) => format!("{op} {}, {}", self.typed(1), self.vector(2)),
            VectorOp::Unary(op @ (UnaryOp::FloatToInt | UnaryOp::FloatToUnsigned)) => {
                let from = self.operands[1].0.lane();
                self.needed
                    .insert(helpers::float_to_integer(op, from, lane));
                self.by_helper(ty, &format!("@total${op}.{lane}.{from}"))
            }
            VectorOp::Unary(op @ (UnaryOp::FloatExtend | UnaryOp::FloatTruncate)) => {
                let operation = format!("{op} {} to {result}", self.typed(1));
                self.canonical(ty, operation)
            }
            VectorOp::Unary(UnaryOp::FNeg) => format!("fneg {}", self.typed(1)),
            VectorOp::Unary(op) => format!("{op} {} to {result}", self.typed(1)),
            VectorOp::Not => format!("xor {}, {}", self.typed(1), repeated("i1 true")),
            VectorOp::Compare(predicate) => {
                let kind = if predicate.is_float() { "fcmp" } else { "icmp" };
                format!("{kind} {predicate} {}, {}", self.typed(1), self.vector(2))
            }
            VectorOp::Select => format!(
                "select {}, {}, {}",
                self.typed(1),
                self.typed(2),
                self.typed(3)
            ),
            VectorOp::Load => {
                let arguments = [
                    self.addresses(),
                    ANY_ALIGNMENT.into(),
                    self.active(op),
                    format!("{result} zeroinitializer"),
                ];
                let loaded = self.intrinsic(
                    result,
                    &format!("masked.gather.{suffix}.v{LANES}p0"),
                    &arguments,
                );
                format!("freeze {result} {}", self.step(loaded))
            }
            VectorOp::Store => {
                let arguments = [
                    self.typed(3),
                    self.addresses(),
                    ANY_ALIGNMENT.into(),
                    self.active(op),
                ];
                self.intrinsic(
                    "void",
                    &format!("masked.scatter.{suffix}.v{LANES}p0"),
                    &arguments,
                )
            }
            VectorOp::Reduce(reduction) => self.reduce(reduction, ty),
        }
    }

    /// The result of `operation`, with the canonical NaN in place of any other.
    fn canonical(&mut self, ty: Type, operation: String) -> String {
        let (raw, result) = (self.step(operation), type_name(ty));
        let is_nan = self.step(format!("fcmp uno {result} {raw}, {raw}"));
        let nans = repeated(&format!("{} {}", type_name(ty.lane()), helpers::NAN));
        format!("select <{LANES} x i1> {is_nan}, {result} {nans}, {result} {raw}")
    }

    fn reduce(&mut self, reduction: Reduction, ty: Type) -> String {
        let (mut so_far, name) = (self.operands[1].1.clone(), type_name(ty));
        let (active, vector) = (self.active(VectorOp::Reduce(reduction)), self.typed(2));
        for lane in 0..LANES {
            let [is_active, next] =
                [&active, &vector].map(|it| self.step(format!("extractelement {it}, i32 {lane}")));
            let combined = self.combine(reduction, ty, &so_far, &next);
            so_far = self.step(format!(
                "select i1 {is_active}, {name} {combined}, {name} {so_far}"
            ));
        }
        format!("freeze {name} {so_far}")
    }

    /// Joins two numbers of type `ty`.
    fn combine(&mut self, reduction: Reduction, ty: Type, a: &str, b: &str) -> String {
        let name = type_name(ty);
        let operation = match reduction.operator() {
            Some(op) => format!("{op} {name} {a}, {b}"),
            None => {
                let takes_second = self.is_beyond(reduction, ty, b, a);
                format!("select i1 {takes_second}, {name} {b}, {name} {a}")
            }
        };
        if !ty.is_float() {
            return self.step(operation);
        }
        let result = self.next_name();
        self.lines.push(
            helpers::canonical(&result, name, &operation)
                .trim_end()
                .into(),
        );
        result
    }

    /// Whether a minimum or a maximum prefers `a` to `b`.
    fn is_beyond(&mut self, reduction: Reduction, ty: Type, a: &str, b: &str) -> String {
        let (order, of_zeros) = match reduction {
            Reduction::Min => ("icmp slt", None),
            Reduction::Max => ("icmp sgt", None),
            Reduction::UnsignedMin => ("icmp ult", None),
            Reduction::UnsignedMax => ("icmp ugt", None),
            Reduction::FloatMin => ("fcmp olt", Some("slt")),
            _ => ("fcmp ogt", Some("sge")),
        };
        let (name, bits) = (type_name(ty), ty.bits());
        let is_beyond = self.step(format!("{order} {name} {a}, {b}"));
        let Some(sign) = of_zeros else {
            return is_beyond;
        };
        let raw = self.step(format!("bitcast {name} {a} to i{bits}"));
        let has_sign = self.step(format!("icmp {sign} i{bits} {raw}, 0"));
        let are_equal = self.step(format!("fcmp oeq {name} {a}, {b}"));
        let is_ahead = self.step(format!(
            "select i1 {are_equal}, i1 {has_sign}, i1 {is_beyond}"
        ));
        let is_alone = self.step(format!("fcmp uno {name} {b}, {b}"));
        self.step(format!("or i1 {is_ahead}, {is_alone}"))
    }

    /// Calls `helper` on each lane of the operands.
    fn by_helper(&mut self, ty: Type, helper: &str) -> String {
        let operands: Vec<_> = (1..self.operands.len())
            .map(|at| (type_name(self.operands[at].0.lane()), self.typed(at)))
            .collect();
        self.lane_by_lane(ty, |this, lane| {
            let argument = |(ty, it): &(&str, String)| {
                format!(
                    "{ty} {}",
                    this.step(format!("extractelement {it}, i32 {lane}"))
                )
            };
            let arguments: Vec<String> = operands.iter().map(argument).collect();
            this.step(format!(
                "call {} {helper}({})",
                ty.lane(),
                arguments.join(", ")
            ))
        })
    }

    /// The vector of type `ty` that has what `number` gives for each lane.
    fn lane_by_lane(&mut self, ty: Type, number: impl Fn(&mut Self, usize) -> String) -> String {
        let (vector, lane) = (type_name(ty), type_name(ty.lane()));
        let mut result = String::from("zeroinitializer");
        for at in 0..LANES {
            let value = number(self, at);
            result = self.step(format!(
                "insertelement {vector} {result}, {lane} {value}, i32 {at}"
            ));
        }
        format!("freeze {vector} {result}")
    }

    /// Each of `arguments` is a type, a space and a value without one, or a vector constant.
    fn intrinsic(&mut self, result: &str, name: &str, arguments: &[String]) -> String {
        let types: Vec<&str> = arguments
            .iter()
            .map(|it| &it[..it.find('>').map_or(it.find(' ').unwrap_or(0), |at| at + 1)])
            .collect();
        self.needed.insert(format!(
            "declare {result} @llvm.{name}({})\n",
            types.join(", ")
        ));
        format!("call {result} @llvm.{name}({})", arguments.join(", "))
    }

    fn addresses(&mut self) -> String {
        let offsets = match self.operands[2].0 {
            Type::I64 => format!("mul {}, {}", self.typed(2), counting("i64")),
            _ => format!("zext {} to <{LANES} x i64>", self.typed(2)),
        };
        let (offsets, base) = (self.step(offsets), self.operands[1].1.clone());
        format!(
            "<{LANES} x ptr> {}",
            self.step(format!(
                "getelementptr i8, ptr {base}, <{LANES} x i64> {offsets}"
            ))
        )
    }

    /// The lanes that are within the length, and not masked off.
    fn active(&mut self, op: VectorOp) -> String {
        let length = self.typed(0);
        let mut active = self.step(format!("icmp ugt {length}, {}", counting("i64")));
        if let Some(at) = op.mask_position().filter(|&at| at < self.operands.len()) {
            let mask = self.typed(at);
            active = self.step(format!("and {mask}, {active}"));
        }
        format!("<{LANES} x i1> {active}")
    }

    fn typed(&mut self, at: usize) -> String {
        format!(
            "<{LANES} x {}> {}",
            type_name(self.operands[at].0.lane()),
            self.vector(at)
        )
    }

    fn vector(&mut self, at: usize) -> String {
        let (ty, text) = self.operands[at].clone();
        if ty.is_vector() {
            return text;
        }
        let (lane, ty) = (type_name(ty), format!("<{LANES} x {}>", type_name(ty)));
        let first = self.step(format!(
            "insertelement {ty} zeroinitializer, {lane} {text}, i32 0"
        ));
        self.step(format!(
            "shufflevector {ty} {first}, {ty} zeroinitializer, <{LANES} x i32> zeroinitializer"
        ))
    }

    fn next_name(&self) -> String {
        format!("{}${}", self.stem, self.lines.len())
    }

    fn step(&mut self, operation: String) -> String {
        let name = self.next_name();
        self.lines.push(format!("{name} = {operation}"));
        name
    }
}

fn counting(ty: &str) -> String {
    format!(
        "<{}>",
        (0..LANES)
            .map(|lane| format!("{ty} {lane}"))
            .collect::<Vec<_>>()
            .join(", ")
    )
}

fn repeated(element: &str) -> String {
    format!("<{}>", [element; LANES].join(", "))
}
