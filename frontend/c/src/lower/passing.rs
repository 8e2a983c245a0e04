//! The IR's signature for a function of C, and the cutting of values into its scalars.

use smallvec::{SmallVec, smallvec};
use sysyc_middle::ir::{self, Signature, Value};

use super::access::Place;
use super::{Lowerer, Operand, Shape, shape};
use crate::typed::{Definition, Symbol};
use crate::types::abi::{Class, Convention, Part, Passing};
use crate::types::{BitField, Type, Types, WORD_BYTES};

/// How one call passes its arguments and its result.
pub(super) struct Plan {
    pub(super) signature: Signature,
    pub(super) result: (Type, Passing),
    pub(super) arguments: Vec<(Type, Passing)>,
}

/// An integer takes a whole register, of which the convention leaves the upper bits undefined.
pub(super) fn part_type(part: Part) -> ir::Type {
    match (part.class, part.bytes) {
        (Class::Integer, _) => ir::Type::I64,
        (Class::Pointer, _) => ir::Type::Ptr,
        (Class::Float, 4) => ir::Type::F32,
        (Class::Float, _) => ir::Type::F64,
    }
}

fn scalar_types(types: &Types, ty: Type, passing: &Passing) -> SmallVec<[ir::Type; 3]> {
    match (passing, shape(types, ty)) {
        (Passing::Parts { is_padded, parts }, _) => {
            let padding = is_padded.then_some(ir::Type::I64);
            padding
                .into_iter()
                .chain(parts.iter().copied().map(part_type))
                .collect()
        }
        (Passing::Direct, Shape::Scalar(held)) => smallvec![held],
        _ => smallvec![ir::Type::Ptr],
    }
}

impl Plan {
    /// If the function is variadic, `named` says how many of the arguments have parameters.
    pub(super) fn new(
        types: &Types,
        result: Type,
        arguments: &[Type],
        named: Option<usize>,
    ) -> Self {
        let (mut convention, returned) = Convention::start(types, result);
        let mut signature = Signature::new([], None);
        signature.variadic = named.is_some();
        match (&returned, &scalar_types(types, result, &returned)[..]) {
            (Passing::Reference, _) => signature.params.push(ir::Type::Ptr),
            (_, &[first, second]) => {
                signature.params.push(ir::Type::Ptr);
                signature.result_pair = Some([(first, 0), (second, WORD_BYTES as u32)]);
            }
            (_, scalars) => signature.result = scalars.first().copied(),
        }
        let place = |(index, &ty): (usize, &Type)| {
            if named.is_some_and(|named| index >= named) {
                return (ty, convention.variadic(ty));
            }
            let passing = convention.named(ty);
            signature.params.extend(scalar_types(types, ty, &passing));
            (ty, passing)
        };
        let arguments = arguments.iter().enumerate().map(place).collect();
        Self {
            signature,
            result: (result, returned),
            arguments,
        }
    }

    pub(super) fn of_symbol(types: &Types, symbol: &Symbol) -> Self {
        let function = types.function(symbol.ty).expect("it is a function");
        let parameters = match &symbol.definition {
            Definition::Function(body) | Definition::Inline(body) => {
                body.parameters.iter().map(|it| it.0).collect()
            }
            _ => function.parameters.clone(),
        };
        Self::new(
            types,
            function.result,
            &parameters,
            function.is_variadic.then_some(parameters.len()),
        )
    }

    /// Whether the first parameter points to where the result goes.
    pub(super) fn has_result_address(&self) -> bool {
        matches!(self.result.1, Passing::Reference) || self.signature.result_pair.is_some()
    }
}

/// The bytes of an integer part, which may be any number up to a word.
fn bytes_of(part: Part) -> BitField {
    BitField {
        start: 0,
        width: 8 * part.bytes as u32,
        unit: None,
    }
}

impl Lowerer<'_, '_> {
    /// The scalars in which a value travels.
    pub(super) fn cut(
        &mut self,
        value: Operand,
        ty: Type,
        passing: &Passing,
    ) -> SmallVec<[Value; 3]> {
        let (is_padded, parts) = match passing {
            Passing::Direct => return smallvec![value.scalar()],
            Passing::Reference => {
                let copy = self.temporary(ty);
                self.write(Place::new(copy, ty), value);
                return smallvec![copy];
            }
            Passing::Parts { is_padded, parts } => (*is_padded, parts),
        };
        let mut scalars: SmallVec<_> = is_padded.then(|| self.long(0)).into_iter().collect();
        match value {
            Operand::Pair(low, high) => scalars.extend([low, high]),
            Operand::Memory(address) => scalars.extend(parts.iter().map(|&part| {
                let place = Place::new(self.displace(address, part.offset), ty);
                match part.class {
                    Class::Integer => self.read_bits(place, bytes_of(part), ir::Type::I64, true),
                    _ => self.load(part_type(part), place, 0),
                }
            })),
            Operand::Void | Operand::Scalar(_) => {}
        }
        scalars
    }

    /// The value that the next of `scalars` stand for. An aggregate is put together in new memory.
    pub(super) fn join(
        &mut self,
        scalars: &mut impl Iterator<Item = Value>,
        ty: Type,
        passing: &Passing,
    ) -> Operand {
        let mut next = || scalars.next().expect("the plan counted them");
        let parts = match passing {
            Passing::Direct => return Operand::Scalar(next()),
            Passing::Reference => return Operand::Memory(next()),
            Passing::Parts { is_padded, parts } => {
                is_padded.then(&mut next);
                parts
            }
        };
        let memory = match shape(self.types, ty) {
            Shape::Pair => return Operand::Pair(next(), next()),
            Shape::Memory => self.temporary(ty),
            Shape::Void | Shape::Scalar(_) => return Operand::Void,
        };
        for &part in parts {
            let place = Place::new(self.displace(memory, part.offset), ty);
            match part.class {
                Class::Integer => self.write_bits(place, bytes_of(part), next()),
                _ => self.store(next(), place, 0),
            }
        }
        Operand::Memory(memory)
    }
}
