//! Vector instructions. A scalar operand is folded wherever RVV has a form that takes one.

use super::Selector;
use crate::mir::{
    Inst, Opcode, Operands, Reg, RegClass, Room, Second, Setting, Symbol, VirtualVector, Width,
};
use crate::target::class_of;
use sysyc_middle::ir::{self, BinaryOp, Predicate, Reduction, Type, UnaryOp, Value, VectorOp};

impl Selector<'_> {
    /// Selects `op`, and gives the register of its result if that is a number.
    pub(super) fn vector(
        &mut self,
        op: VectorOp,
        result: Option<Value>,
        operands: &[Value],
    ) -> Reg {
        if let (VectorOp::Length, Some(length)) = (op, result) {
            return self.set_length(length, operands[0]);
        }
        let (length, width) = (operands[0], self.width_for(op, result, operands));
        self.require(length, width);
        let mask = op.mask_position().and_then(|at| operands.get(at)).copied();
        let ty = result.map(|it| self.source.type_of(it));
        let room = ty.map_or(Room::Single, room_for);

        let vector = match (op, &operands[1..]) {
            (VectorOp::Splat, &[number]) => self.whole(number),
            (VectorOp::Index, _) => {
                self.define_vector(Inst::new(Opcode::Vid), room, Operands::NONE)
            }
            (VectorOp::Not, &[mask]) => self.on_vectors(Opcode::Vmnand, Room::Single, [mask; 2]),
            (VectorOp::Binary(op), &[a, b]) if ty == Some(Type::VI1) => {
                self.on_vectors(mask_opcode(op), Room::Single, [a, b])
            }
            (VectorOp::Binary(op), &[a, b]) => self.vector_binary(opcodes(op), room, [a, b]),
            (VectorOp::Lanewise(reduction), &[a, b]) => {
                let op = extreme_opcode(reduction);
                self.vector_binary((op, Some(op)), room, [a, b])
            }
            (VectorOp::Slide, &[vector, distance]) => {
                self.vector_binary((Opcode::Vslidedown, None), room, [vector, distance])
            }
            (VectorOp::First, &[vector]) => {
                let lanes = self.whole(vector);
                return self.first_lane(lanes, self.source.type_of(vector).lane());
            }
            (VectorOp::Compare(predicate), &[a, b]) => self.vector_compare(predicate, a, b),
            (VectorOp::Unary(UnaryOp::FNeg), &[a]) => {
                self.on_vectors(Opcode::Vfsgnjn, room, [a; 2])
            }
            (VectorOp::Unary(op), &[a]) if let Some(to) = ty => {
                self.convert_lanes(length, op, a, Width::of(to))
            }
            (VectorOp::Select, &[mask, if_true, if_false]) => {
                let first = Some(self.whole(if_false));
                // Between two vectors, the integer form serves floats too.
                let op = match self.source.type_of(if_true) {
                    Type::F32 | Type::F64 => Opcode::Vfmerge,
                    _ => Opcode::Vmerge,
                };
                let (inst, second) = self.second(op, if_true);
                let mask = Some(self.predicate(mask));
                self.define_vector(
                    inst,
                    room,
                    Operands {
                        first,
                        second,
                        mask,
                        result: None,
                    },
                )
            }
            (VectorOp::Load, &[address, places, ..]) if let Some(ty) = ty => {
                let (inst, operands) = self.vector_access(
                    [Opcode::Vle, Opcode::Vlse, Opcode::Vluxei],
                    ty,
                    address,
                    places,
                    mask,
                );
                self.define_vector(inst, room, operands)
            }
            (VectorOp::Store, &[address, places, value, ..]) => {
                let result = Some(self.whole(value));
                let (inst, operands) = self.vector_access(
                    [Opcode::Vse, Opcode::Vsse, Opcode::Vsoxei],
                    self.source.type_of(value),
                    address,
                    places,
                    mask,
                );
                self.emit_vector(inst, Operands { result, ..operands });
                return Reg::ZERO;
            }
            (VectorOp::Reduce(reduction), &[start, lanes, ..]) => {
                return self.reduce(reduction, start, lanes, mask);
            }
            _ => unreachable!("no rule selects `vector {op}`"),
        };
        self.strips.vectors.extend(result.map(|it| (it, vector)));
        Reg::ZERO
    }

    /// The width that must be set for `op` and for spreading its numbers, if any must.
    fn width_for(&self, op: VectorOp, result: Option<Value>, operands: &[Value]) -> Option<Width> {
        let is_vector = |at: usize| self.source.type_of(operands[at]).is_vector();
        let lanes = match op {
            // An access names its own width, unless that is taken by its offsets.
            VectorOp::Load => result.filter(|_| is_vector(2)),
            VectorOp::Store => (is_vector(2) || !is_vector(3)).then(|| operands[3]),
            // A conversion sets the width of each of its steps.
            VectorOp::Unary(op) if op != UnaryOp::FNeg && is_vector(1) => None,
            VectorOp::Compare(_) | VectorOp::Unary(_) => Some(operands[1]),
            _ => result,
        };
        let ty = lanes.map(|it| self.source.type_of(it));
        ty.filter(|&it| it != Type::VI1).map(Width::of)
    }

    fn set_length(&mut self, length: Value, wanted: Value) -> Reg {
        let (wanted, result) = (self.reg(wanted), self.function.new_reg(RegClass::Int));
        self.strips.forget_length();
        let width = self.strips.enter(length, None);
        self.emit_setting(result, wanted, width.expect("no length was set"));
        result
    }

    pub(super) fn require(&mut self, length: Value, width: Option<Width>) {
        if let Some(width) = self.strips.enter(length, width) {
            let length = self.reg(length);
            self.emit_setting(Reg::ZERO, length, width);
        }
    }

    /// The allocator fills in the size of groups.
    fn emit_setting(&mut self, result: Reg, length: Reg, width: Width) {
        let setting = Setting { width, scale: 0 }.code();
        self.emit_vector(
            Inst::immediate(Opcode::Vsetvli, result, length, setting),
            Operands::NONE,
        );
    }

    /// `reversed` is the same operation with its operands swapped, for a scalar on the left.
    fn vector_binary(
        &mut self,
        (op, reversed): (Opcode, Option<Opcode>),
        room: Room,
        [a, b]: [Value; 2],
    ) -> VirtualVector {
        let is_vector = |it| self.source.type_of(it).is_vector();
        let (op, a, b) = match reversed {
            Some(reversed) if !is_vector(a) && is_vector(b) => (reversed, b, a),
            _ => (op, a, b),
        };
        let first = Some(self.whole(a));
        let (inst, second) = self.second(op, b);
        self.define_vector(
            inst,
            room,
            Operands {
                first,
                second,
                ..Operands::NONE
            },
        )
    }

    fn vector_compare(&mut self, predicate: Predicate, a: Value, b: Value) -> VirtualVector {
        use {Opcode::*, Predicate::*};
        let is_vector = |it| self.source.type_of(it).is_vector();
        let op = match predicate {
            _ if !is_vector(a) && is_vector(b) => {
                return self.vector_compare(predicate.swapped(), b, a);
            }
            Eq => Vmseq,
            Ne => Vmsne,
            Predicate::Slt => Vmslt,
            Sle => Vmsle,
            Ult => Vmsltu,
            Ule => Vmsleu,
            FEq => Vmfeq,
            FNe => Vmfne,
            FLt => Vmflt,
            FLe => Vmfle,
            // Only a scalar can stand on the right of these.
            Sgt if !is_vector(b) => Vmsgt,
            Ugt if !is_vector(b) => Vmsgtu,
            FGt if !is_vector(b) => Vmfgt,
            FGe if !is_vector(b) => Vmfge,
            _ if is_vector(b) => return self.vector_compare(predicate.swapped(), b, a),
            Sge => return self.on_vectors(Vmsle, Room::Single, [b, a]),
            _ => return self.on_vectors(Vmsleu, Room::Single, [b, a]),
        };
        self.vector_binary((op, None), Room::Single, [a, b])
    }

    fn vector_access(
        &mut self,
        [adjacent, strided, indexed]: [Opcode; 3],
        ty: Type,
        address: Value,
        places: Value,
        mask: Option<Value>,
    ) -> (Inst, Operands<VirtualVector>) {
        let (op, stride, first) = match self.source.type_of(places) {
            Type::VI32 => (indexed, Reg::ZERO, Some(self.whole(places))),
            _ if self.number(places) == Some(ty.bytes().into()) => (adjacent, Reg::ZERO, None),
            _ => (strided, self.reg(places), None),
        };
        let (address, mask) = (self.reg(address), mask.map(|it| self.predicate(it)));
        (
            Inst {
                imm: Width::of(ty).code(),
                ..Inst::binary(op, Reg::ZERO, address, stride)
            },
            Operands {
                first,
                mask,
                ..Operands::NONE
            },
        )
    }

    fn reduce(
        &mut self,
        reduction: Reduction,
        start: Value,
        lanes: Value,
        mask: Option<Value>,
    ) -> Reg {
        let ty = self.source.type_of(start);
        let enter = if ty.is_float() {
            Opcode::VfmvSF
        } else {
            Opcode::VmvSX
        };
        let (first, start) = (Some(self.whole(lanes)), self.reg(start));
        let start = self.define_vector(
            Inst::unary(enter, Reg::ZERO, start),
            Room::Single,
            Operands {
                second: Second::Scalar,
                ..Operands::NONE
            },
        );
        let mask = mask.map(|it| self.predicate(it));
        let total = self.define_vector(
            Inst::new(reduction_opcode(reduction)),
            Room::Single,
            Operands {
                first,
                second: Second::Vector(start),
                mask,
                result: None,
            },
        );
        self.first_lane(total, ty)
    }

    fn first_lane(&mut self, vector: VirtualVector, ty: Type) -> Reg {
        let leave = if ty.is_float() {
            Opcode::VfmvFS
        } else {
            Opcode::VmvXS
        };
        let result = self.function.new_reg(class_of(ty));
        self.emit_vector(
            Inst::new(leave).with_result(result),
            Operands {
                first: Some(vector),
                ..Operands::NONE
            },
        );
        result
    }

    fn on_vectors(&mut self, op: Opcode, room: Room, operands: [Value; 2]) -> VirtualVector {
        let [first, second] = operands.map(|it| self.whole(it));
        self.define_vector(
            Inst::new(op),
            room,
            Operands {
                first: Some(first),
                second: Second::Vector(second),
                ..Operands::NONE
            },
        )
    }

    /// `op` with `value` as its last operand, in the cheapest form that it takes.
    fn second(&mut self, op: Opcode, value: Value) -> (Inst, Second<VirtualVector>) {
        use Opcode::*;
        let immediates = match op {
            Vsll | Vsrl | Vsra | Vslidedown => 0..32,
            Vadd | Vrsub | Vand | Vor | Vxor | Vmerge | Vmv | Vmseq | Vmsne | Vmsle | Vmsleu
            | Vmsgt | Vmsgtu => -16..16,
            _ => 0..0,
        };
        match self.number(value) {
            _ if self.source.type_of(value).is_vector() => {
                (Inst::new(op), Second::Vector(self.whole(value)))
            }
            Some(number) if immediates.contains(&number) => (
                Inst::immediate(op, Reg::ZERO, Reg::ZERO, number),
                Second::Immediate,
            ),
            _ => (Inst::unary(op, Reg::ZERO, self.reg(value)), Second::Scalar),
        }
    }

    /// The vector that `value` is, or a new one that has it in every lane.
    pub(super) fn whole(&mut self, value: Value) -> VirtualVector {
        let ty = self.source.type_of(value);
        let op = match ty {
            _ if ty.is_vector() => return self.strips.vectors[&value],
            Type::F32 | Type::F64 => Opcode::Vfmv,
            _ => Opcode::Vmv,
        };
        let (inst, second) = self.second(op, value);
        self.define_vector(
            inst,
            room_for(ty),
            Operands {
                second,
                ..Operands::NONE
            },
        )
    }

    /// A copy of `mask` that will be in `v0`.
    fn predicate(&mut self, mask: Value) -> VirtualVector {
        if let Some((_, _, copy)) = self
            .strips
            .last_predicate
            .filter(|it| (it.0, it.1) == (self.current, mask))
        {
            return copy;
        }
        let source = self.whole(mask);
        let copy = self
            .function
            .vectors
            .push((self.strips.strip_of(mask), Room::Predicate));
        self.copy_vector(copy, source);
        self.strips.last_predicate = Some((self.current, mask, copy));
        copy
    }

    /// A phi is a copy of a vector of its own, to which each predecessor copies its input. The
    /// allocator merges what it can.
    pub(super) fn vector_phi(&mut self, phi: Value) -> Reg {
        let entrance = self.entrance(phi);
        let result = self.function.vectors.push(self.function.vectors[entrance]);
        self.copy_vector(result, entrance);
        self.strips.vectors.insert(phi, result);
        Reg::ZERO
    }

    pub(super) fn pass_vectors(&mut self, from: ir::Block) {
        let phis = self
            .source
            .successors(from)
            .iter()
            .flat_map(|&it| self.source.phis(it));
        for (phi, result) in phis.filter(|it| self.source.type_of(it.1).is_vector()) {
            let (entrance, input) = (
                self.entrance(result),
                self.whole(self.source.phi_input(phi, from)),
            );
            self.copy_vector(entrance, input);
        }
    }

    fn entrance(&mut self, phi: Value) -> VirtualVector {
        let room = room_for(self.source.type_of(phi));
        let needs = (self.strips.strip_of(phi), room);
        *self
            .strips
            .entrances
            .entry(phi)
            .or_insert_with(|| self.function.vectors.push(needs))
    }

    fn copy_vector(&mut self, to: VirtualVector, from: VirtualVector) {
        let operands = Operands {
            result: Some(to),
            first: Some(from),
            second: Second::Immediate,
            mask: None,
        };
        let id = self
            .function
            .vector_operands
            .push((self.function.vectors[to].0, operands));
        self.emit(Inst {
            symbol: Symbol::VirtualVectors(id),
            ..Inst::new(Opcode::Vcopy)
        });
    }

    pub(super) fn define_vector(
        &mut self,
        inst: Inst,
        room: Room,
        operands: Operands<VirtualVector>,
    ) -> VirtualVector {
        let result = self.function.vectors.push((self.strips.current(), room));
        self.emit_vector(
            inst,
            Operands {
                result: Some(result),
                ..operands
            },
        );
        result
    }

    pub(super) fn emit_vector(&mut self, inst: Inst, operands: Operands<VirtualVector>) {
        let id = self
            .function
            .vector_operands
            .push((self.strips.current(), operands));
        self.emit(Inst {
            symbol: Symbol::VirtualVectors(id),
            ..inst
        });
    }
}

fn room_for(ty: Type) -> Room {
    match ty {
        Type::VI1 => Room::Single,
        _ => Room::Group(Width::of(ty)),
    }
}

fn extreme_opcode(reduction: Reduction) -> Opcode {
    match reduction {
        Reduction::Min => Opcode::Vmin,
        Reduction::Max => Opcode::Vmax,
        Reduction::UnsignedMin => Opcode::Vminu,
        Reduction::UnsignedMax => Opcode::Vmaxu,
        Reduction::FloatMin => Opcode::Vfmin,
        Reduction::FloatMax => Opcode::Vfmax,
        _ => unreachable!("no rule selects `vector lane{reduction}`"),
    }
}

fn reduction_opcode(reduction: Reduction) -> Opcode {
    match reduction {
        Reduction::Sum => Opcode::Vredsum,
        Reduction::OrderedSum => Opcode::Vfredosum,
        Reduction::Min => Opcode::Vredmin,
        Reduction::Max => Opcode::Vredmax,
        Reduction::UnsignedMin => Opcode::Vredminu,
        Reduction::UnsignedMax => Opcode::Vredmaxu,
        Reduction::FloatMin => Opcode::Vfredmin,
        Reduction::FloatMax => Opcode::Vfredmax,
        Reduction::And => Opcode::Vredand,
        Reduction::Or => Opcode::Vredor,
        Reduction::Xor => Opcode::Vredxor,
        _ => unreachable!("no rule selects `vector {reduction}`"),
    }
}

fn mask_opcode(op: BinaryOp) -> Opcode {
    match op {
        BinaryOp::And => Opcode::Vmand,
        BinaryOp::Or => Opcode::Vmor,
        _ => Opcode::Vmxor,
    }
}

/// The opcode of `op`, and the one that takes its operands the other way round.
fn opcodes(op: BinaryOp) -> (Opcode, Option<Opcode>) {
    use {BinaryOp::*, Opcode as V};
    let symmetric = |opcode| (opcode, Some(opcode));
    match op {
        Add => symmetric(V::Vadd),
        Mul => symmetric(V::Vmul),
        MulHigh => symmetric(V::Vmulh),
        And => symmetric(V::Vand),
        Or => symmetric(V::Vor),
        Xor => symmetric(V::Vxor),
        FAdd => symmetric(V::Vfadd),
        FMul => symmetric(V::Vfmul),
        Sub => (V::Vsub, Some(V::Vrsub)),
        FSub => (V::Vfsub, Some(V::Vfrsub)),
        FDiv => (V::Vfdiv, Some(V::Vfrdiv)),
        SDiv => (V::Vdiv, None),
        SRem => (V::Vrem, None),
        UDiv => (V::Vdivu, None),
        URem => (V::Vremu, None),
        Shl => (V::Vsll, None),
        LShr => (V::Vsrl, None),
        AShr => (V::Vsra, None),
        _ => unreachable!("no rule selects `vector {op}`"),
    }
}
