//! The walk over expressions, for a value or a place.

use sysyc_frontend::limits::{MAX_OBJECT_BYTES, with_stack};
use sysyc_middle::ir::{self, Intrinsic, Signature, UnaryOp, Value};

use super::access::Place;
use super::{Lowerer, Operand, Shape, shape};
use crate::typed::*;
use crate::types::Type;

impl Lowerer<'_, '_> {
    pub(super) fn value(&mut self, id: ExprId) -> Operand {
        with_stack(|| self.value_of_kind(id))
    }

    pub(super) fn scalar(&mut self, id: ExprId) -> Value {
        self.value(id).scalar()
    }

    /// Evaluates an operand, and then goes on at `site`.
    pub(super) fn operand(&mut self, id: ExprId, site: Site) -> Operand {
        let value = self.value(id);
        self.at(site);
        value
    }

    fn value_of_kind(&mut self, id: ExprId) -> Operand {
        let &Expr { ref kind, ty, site } = &self.program.exprs[id];
        self.at(site);
        match *kind {
            ExprKind::Local(_)
            | ExprKind::Symbol(_)
            | ExprKind::Dereference(_)
            | ExprKind::Member(..)
            | ExprKind::Literal(..) => unreachable!("the checker reads each place"),
            ExprKind::Integer(value) => self.constant(value as u128, ty),
            ExprKind::Float(value) => self.constant(
                float_bits(value, self.types.float(ty).expect("it is a float")),
                ty,
            ),
            ExprKind::Load(place) => {
                let place = self.place(place);
                self.read(place)
            }
            ExprKind::Address(place) => Operand::Scalar(self.place(place).address),
            ExprKind::Convert(from) => {
                let value = self.operand(from, site);
                self.convert(value, self.type_of(from), ty)
            }
            ExprKind::Reinterpret(from) => {
                match (self.operand(from, site), shape(self.types, ty)) {
                    (Operand::Scalar(value), Shape::Scalar(to)) => {
                        Operand::Scalar(self.builder.unary(UnaryOp::FloatBits, to, value))
                    }
                    (pair, _) => pair,
                }
            }
            ExprKind::Bits(op, value) => {
                let value = self.scalar(value);
                self.at(site);
                Operand::Scalar(self.builder.unary(op, self.ir_type(value), value))
            }
            ExprKind::Negate(value) => {
                let value = self.operand(value, site);
                self.negate(value, ty)
            }
            ExprKind::Binary(BinaryOp::Compare(_), ..) => {
                let holds = self.truth(id);
                Operand::Scalar(self.builder.unary(UnaryOp::ZExt, ir::Type::I32, holds))
            }
            ExprKind::Binary(op, left, right) => {
                let (left, right) = (self.value(left), self.operand(right, site));
                self.binary(op, left, right, ty)
            }
            ExprKind::Offset(pointer, index, stride) => {
                let (pointer, index) = (self.scalar(pointer), self.operand(index, site).scalar());
                Operand::Scalar(self.offset(pointer, index, stride))
            }
            ExprKind::Logical(..) => self.choose(id, ty, |it, holds| it.constant(holds.into(), ty)),
            ExprKind::Conditional(condition, then, otherwise) => {
                self.choose(condition, ty, |it, holds| {
                    it.value(if holds { then } else { otherwise })
                })
            }
            ExprKind::Comma(first, then) => {
                self.value(first);
                self.value(then)
            }
            ExprKind::Let(bound, body) => {
                let value = self.value(bound);
                let value = self.snapshot(value, self.type_of(bound));
                self.bound.insert(bound, value);
                self.value(body)
            }
            ExprKind::Bound(bound) => self.bound[&bound],
            ExprKind::Assign(place, value) => {
                // As in gcc, the value comes first. The address then need not outlive a call in it.
                let (value, place) = (self.value(value), self.place(place));
                self.at(site);
                self.write(place, value)
            }
            ExprKind::Update(target, new, fixity) => self.update(target, new, fixity),
            ExprKind::CompareSwap(place, expected, new) => {
                let (place, expected, new) = (
                    self.place(place),
                    self.value(expected),
                    self.operand(new, site),
                );
                self.atomic_compare_swap(place, expected, new)
            }
            ExprKind::Call(callee, ref arguments) => self.call(callee, arguments, site),
            ExprKind::Intrinsic(intrinsic, ref arguments) => {
                self.intrinsic_call(intrinsic, arguments, ty, site)
            }
            ExprKind::Assembly(ref text, address) => {
                let address = address.map(|it| self.scalar(it));
                self.assembly(text, address.as_slice());
                Operand::Void
            }
            ExprKind::Expect(value, _) => self.value(value),
            ExprKind::Statements(ref statements, value, exit) => {
                self.statements(statements);
                let value = value.map_or(Operand::Void, |it| self.value(it));
                let value = self.snapshot(value, ty);
                self.leave(exit);
                value
            }
        }
    }

    /// The scalar of type `ty` that is stored as `bits`.
    pub(super) fn constant(&mut self, bits: u128, ty: Type) -> Operand {
        match shape(self.types, ty) {
            Shape::Scalar(ir::Type::Ptr) if bits != 0 => {
                let bits = self.long(bits as i64);
                Operand::Scalar(self.builder.unary(UnaryOp::IntToPtr, ir::Type::Ptr, bits))
            }
            Shape::Scalar(held) => Operand::Scalar(self.integer(held, bits as i64)),
            _ => Operand::Pair(self.long(bits as i64), self.long((bits >> 64) as i64)),
        }
    }

    pub(super) fn place(&mut self, id: ExprId) -> Place {
        let &Expr { ref kind, ty, site } = &self.program.exprs[id];
        let place = match *kind {
            ExprKind::Local(local) => self.home(local),
            ExprKind::Literal(local, ref initialiser) => {
                with_stack(|| self.initialise(local, initialiser))
            }
            ExprKind::Symbol(symbol) => {
                let target = self.symbols.address(symbol);
                let mut address = self.builder.function_mut().address_of(target);
                if matches!(target, ir::Symbol::Global(it) if self.symbols.module.global(it).thread_local)
                {
                    address =
                        self.intrinsic_value(Intrinsic::ThreadLocal, ir::Type::Ptr, &[address]);
                }
                Place::new(address, ty)
            }
            ExprKind::Dereference(pointer) => Place::new(self.scalar(pointer), ty),
            ExprKind::Member(whole, offset, bits) => {
                let whole = self.place(whole).address;
                let mut member = Place::new(self.displace(whole, offset), ty);
                member.bits = bits;
                member
            }
            _ => match self.value(id) {
                Operand::Memory(address) => Place::new(address, ty),
                _ => unreachable!("only an aggregate has members"),
            },
        };
        self.at(site);
        place
    }

    fn update(&mut self, target: ExprId, new: ExprId, fixity: Fixity) -> Operand {
        let place = self.place(target);
        if place.is_atomic() {
            return self.atomic_update(place, target, new, fixity);
        }
        let old = self.read(place);
        self.bound.insert(target, old);
        let new = self.value(new);
        let new = self.write(place, new);
        if fixity == Fixity::Postfix { old } else { new }
    }

    fn offset(&mut self, pointer: Value, index: Value, stride: u64) -> Value {
        if let Some(index) = self.builder.function().as_integer(index) {
            return self.displace(pointer, (index as u64).wrapping_mul(stride));
        }
        if self.ir_type(index) == ir::Type::I32 && (1..=MAX_OBJECT_BYTES).contains(&stride) {
            return self.builder.elem(pointer, index, stride as u32, None);
        }
        let mut bytes = self.resize(index, ir::Type::I64, true);
        if stride != 1 {
            bytes = self
                .builder
                .binary_with(ir::BinaryOp::Mul, bytes, stride as i64);
        }
        self.builder.ptr_add(pointer, bytes)
    }

    fn intrinsic_call(
        &mut self,
        intrinsic: Intrinsic,
        arguments: &[ExprId],
        ty: Type,
        site: Site,
    ) -> Operand {
        let arguments: Vec<Value> = arguments
            .iter()
            .map(|&it| self.operand(it, site).scalar())
            .collect();
        if let Shape::Scalar(result) = shape(self.types, ty) {
            return Operand::Scalar(self.intrinsic_value(intrinsic, result, &arguments));
        }
        self.intrinsic(intrinsic, None, &arguments);
        if matches!(intrinsic, Intrinsic::Trap | Intrinsic::Unreachable) {
            self.return_anything();
            self.enter_nowhere();
        }
        Operand::Void
    }

    pub(super) fn assembly(&mut self, text: &str, addresses: &[Value]) {
        let signature = Signature::new(vec![ir::Type::Ptr; addresses.len()], None);
        let callee = self.symbols.module.assembly(text, signature);
        self.builder.call(callee, None, addresses);
    }
}
