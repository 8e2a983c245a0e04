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
        match op {
            VectorOp::Length => {
                let wanted = self.operands[0].1.clone();
                let fits = self.step(format!("icmp ult i64 {wanted}, {LANES}"));
                format!("select i1 {fits}, i64 {wanted}, i64 {LANES}")
            }
            VectorOp::Splat => format!("freeze {}", self.typed(1)),
            VectorOp::Index => format!("freeze {result} {}", counting("i32")),
            VectorOp::Binary(op @ (SDiv | SRem | UDiv | URem)) => {
                self.needed.insert(helpers::division(op, Type::I32));
                self.by_lanes(&format!("@total${op}.i32"))
            }
            VectorOp::Binary(MulHigh) => {
                let wide = format!("<{LANES} x i64>");
                let [a, b] = [1, 2]
                    .map(|at| self.typed(at))
                    .map(|it| self.step(format!("sext {it} to {wide}")));
                let product = self.step(format!("mul {wide} {a}, {b}"));
                let high = self.step(format!("ashr {wide} {product}, {}", repeated("i64 32")));
                format!("trunc {wide} {high} to {result}")
            }
            VectorOp::Binary(op @ (Shl | LShr | AShr)) => {
                let amounts = self.typed(2);
                let amounts = self.step(format!("and {amounts}, {}", repeated("i32 31")));
                format!("{op} {}, {amounts}", self.typed(1))
            }
            VectorOp::Binary(op) if op.is_float() => {
                let operation = format!("{op} {}, {}", self.typed(1), self.vector(2));
                let raw = self.step(operation);
                let is_nan = self.step(format!("fcmp uno {result} {raw}, {raw}"));
                let nans = repeated(&format!("float {}", helpers::NAN));
                format!("select <{LANES} x i1> {is_nan}, {result} {nans}, {result} {raw}")
            }
            VectorOp::Binary(op) => format!("{op} {}, {}", self.typed(1), self.vector(2)),
            VectorOp::Unary(UnaryOp::FloatToInt) => {
                self.needed.insert(helpers::float_to_integer(
                    UnaryOp::FloatToInt,
                    Type::F32,
                    Type::I32,
                ));
                self.by_lanes("@total$fptosi.i32.f32")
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
            VectorOp::Reduce(reduction) => self.reduce(reduction, result),
        }
    }

    fn reduce(&mut self, reduction: Reduction, ty: &str) -> String {
        let mut so_far = self.operands[1].1.clone();
        let (active, vector) = (self.active(VectorOp::Reduce(reduction)), self.typed(2));
        for lane in 0..LANES {
            let [is_active, next] =
                [&active, &vector].map(|it| self.step(format!("extractelement {it}, i32 {lane}")));
            let combined = match reduction {
                Reduction::Sum => format!("add {ty} {so_far}, {next}"),
                Reduction::OrderedSum => {
                    let (sum, operation) =
                        (self.next_name(), format!("fadd {ty} {so_far}, {next}"));
                    self.lines
                        .push(helpers::canonical(&sum, ty, &operation).trim_end().into());
                    format!("freeze {ty} {sum}")
                }
                _ => self.intrinsic(
                    ty,
                    &format!("s{reduction}.i32"),
                    &[format!("{ty} {so_far}"), format!("{ty} {next}")],
                ),
            };
            let combined = self.step(combined);
            so_far = self.step(format!(
                "select i1 {is_active}, {ty} {combined}, {ty} {so_far}"
            ));
        }
        format!("freeze {ty} {so_far}")
    }

    /// Calls `helper`, which gives an `i32`, on each lane of the operands.
    fn by_lanes(&mut self, helper: &str) -> String {
        let operands: Vec<_> = (1..self.operands.len())
            .map(|at| (type_name(self.operands[at].0.lane()), self.typed(at)))
            .collect();
        let mut result = format!("<{LANES} x i32> zeroinitializer");
        for lane in 0..LANES {
            let arguments: Vec<String> = operands
                .iter()
                .map(|(ty, it)| {
                    format!(
                        "{ty} {}",
                        self.step(format!("extractelement {it}, i32 {lane}"))
                    )
                })
                .collect();
            let value = self.step(format!("call i32 {helper}({})", arguments.join(", ")));
            result = format!(
                "<{LANES} x i32> {}",
                self.step(format!("insertelement {result}, i32 {value}, i32 {lane}"))
            );
        }
        format!("freeze {result}")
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
