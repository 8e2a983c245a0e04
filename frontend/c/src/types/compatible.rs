//! When two types are compatible, and the composite type that says what both do (C17 6.2.7).

use super::{FunctionType, Length, Type, TypeKind, Types};
use sysyc_frontend::limits::with_stack;

impl Types {
    pub(crate) fn compatible(&mut self, left: Type, right: Type) -> bool {
        self.composite(left, right).is_some()
    }

    /// The composite of two types, if they are compatible.
    pub(crate) fn composite(&mut self, left: Type, right: Type) -> Option<Type> {
        if left.qualifiers != right.qualifiers {
            return None;
        }
        if left.is(right) {
            return Some(left);
        }
        let composite = with_stack(
            || match (self.kind(left).clone(), self.kind(right).clone()) {
                (TypeKind::Enum(id), TypeKind::Integer(integer))
                | (TypeKind::Integer(integer), TypeKind::Enum(id)) => {
                    (self.enums[id].integer == Some(integer)).then_some(left)
                }
                (TypeKind::Pointer(left), TypeKind::Pointer(right)) => {
                    let pointee = self.composite(left, right)?;
                    Some(self.pointer_to(pointee))
                }
                (TypeKind::Array(left, left_length), TypeKind::Array(right, right_length)) => {
                    let length = composite_length(left_length, right_length)?;
                    let element = self.composite(left, right)?;
                    Some(self.array_of(element, length))
                }
                (TypeKind::Function(left), TypeKind::Function(right)) => {
                    self.composite_function(&left, &right)
                }
                _ => None,
            },
        )?;
        Some(composite.qualified(left.qualifiers))
    }

    fn composite_function(&mut self, left: &FunctionType, right: &FunctionType) -> Option<Type> {
        let result = self.composite(left.result, right.result)?;
        let mut function = if left.has_prototype { left } else { right }.clone();
        function.result = result;
        if left.has_prototype && right.has_prototype {
            let shape = |it: &FunctionType| (it.parameters.len(), it.is_variadic);
            if shape(left) != shape(right) {
                return None;
            }
            for (parameter, &other) in function.parameters.iter_mut().zip(&right.parameters) {
                *parameter = self.composite(*parameter, other)?;
            }
        } else {
            // A call without the prototype must pass what the prototype expects.
            let survives = |&it: &Type| self.size(self.promoted_argument(it)) == self.size(it);
            if function.is_variadic || !function.parameters.iter().all(survives) {
                return None;
            }
        }
        Some(self.function_of(function))
    }
}

fn composite_length(left: Length, right: Length) -> Option<Length> {
    match (left, right) {
        (Length::Fixed(one), Length::Fixed(other)) if one != other => None,
        (_, Length::Fixed(_)) | (Length::Unknown, _) => Some(right),
        _ => Some(left),
    }
}
