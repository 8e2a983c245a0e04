//! Variables and their subscripts, read or assigned.

use sysyc_middle::ir::{Constant, Span, Type};

use super::scope::{Meaning, Usage};
use super::{Checker, counted};
use crate::code::Code;
use crate::diagnostic::Diagnostic;
use crate::syntax::ast::{self, Name, Scalar};
use crate::typed::*;

impl Checker<'_, '_> {
    /// The value of a place: a number, or the address of an array.
    pub(super) fn read(
        &mut self,
        name: Name,
        subscripts: &[ast::ExprId],
        span: Span,
        code: Code,
    ) -> Option<ExprId> {
        let place = self.place(name, subscripts, code)?;
        if !self.dimensions_of(&place).is_empty() {
            return Some(self.add(ExprKind::Address(place), Type::Ptr, span));
        }
        if let Some(value) = self.constant_element(&place) {
            return Some(self.add_constant(value, span));
        }
        self.first_non_constant.get_or_insert(span);
        self.function.uninitialised.read(place.variable, span);
        let ty = self.program.variables[place.variable].base.ty();
        Some(self.add(ExprKind::Load(place), ty, span))
    }

    /// The left side of an assignment.
    pub(super) fn assignable(&mut self, mut target: ast::ExprId) -> Option<Place> {
        // A macro puts its arguments in parentheses.
        while let ast::ExprKind::Parenthesised(inner) = self.ast.exprs[target].kind
            && self.ast.options.is_extended()
        {
            target = inner;
        }
        let ast::Expr { ref kind, span } = self.ast.exprs[target];
        let place = match kind {
            ast::ExprKind::Place(name, subscripts) => {
                self.place(*name, subscripts, Code::ValueType)?
            }
            ast::ExprKind::Error => return None,
            _ => {
                let error = Diagnostic::new(
                    Code::NotAssignable,
                    "only a variable or an array element can be assigned to",
                );
                return self.fail(error.label(span, "this is neither"));
            }
        };
        let variable = &self.program.variables[place.variable];
        let error = if matches!(variable.storage, Storage::Constant(_)) {
            Diagnostic::new(
                Code::AssignedConstant,
                format!("cannot assign to the constant `{}`", variable.name),
            )
            .label(span, "assigned here")
            .label(variable.span, "defined as `const`")
        } else if !variable.is_tensor && !self.dimensions_of(&place).is_empty() {
            Diagnostic::new(Code::AssignedArray, "cannot assign to a whole array")
                .label(span, format!("this is {}", self.describe_place(&place)))
                .help("assign its elements one by one, in a loop")
        } else {
            if !variable.dimensions.is_empty() {
                self.note_write(place.variable);
            }
            return Some(place);
        };
        self.fail(error)
    }

    pub(super) fn note_write(&mut self, array: VariableId) {
        self.written_arrays.insert(array);
        let is_local = matches!(self.program.variables[array].storage, Storage::Local);
        self.function.footprint.writes_arrays |= !is_local;
    }

    /// The dimensions that a place has no subscripts for.
    pub(super) fn dimensions_of(&self, place: &Place) -> &[Dimension] {
        &self.program.variables[place.variable].dimensions[place.subscripts.len()..]
    }

    pub(super) fn describe_place(&self, place: &Place) -> String {
        let variable = &self.program.variables[place.variable];
        let mut dimensions = self.dimensions_of(place).to_vec();
        if let Some(first) = dimensions.first_mut() {
            first.extent = self.first_extent(place);
        }
        let array = describe(variable.base, &dimensions);
        match variable.is_tensor {
            true => array.replacen('`', "`tensor ", 1),
            false => array,
        }
    }

    pub(super) fn array_as_number(&self, place: &Place, span: Span, code: Code) -> Diagnostic {
        let Variable {
            name,
            dimensions,
            is_tensor,
            ..
        } = &self.program.variables[place.variable];
        let what = if *is_tensor { "a tensor" } else { "an array" };
        Diagnostic::new(code, format!("{what} cannot be used as a number"))
            .label(span, format!("this is {}", self.describe_place(place)))
            .help(format!(
                "an element of `{name}` takes {}",
                counted(dimensions.len(), "subscript")
            ))
    }

    fn place(&mut self, name: Name, subscripts: &[ast::ExprId], code: Code) -> Option<Place> {
        let meaning = self.resolve(name, Usage::Value);
        let indices: Vec<_> = self.bracketed(|it| {
            subscripts
                .iter()
                .map(|&index| it.integer(index, "a subscript", Code::Subscript))
                .collect()
        });
        let text = self.ast.names[name.symbol];
        let Meaning::Variable(variable) = meaning? else {
            let code = if subscripts.is_empty() {
                code
            } else {
                Code::NotArray
            };
            let error = Diagnostic::new(code, format!("`{text}` is a function, not a variable"));
            return self.fail(
                error
                    .label(name.span, "used as a variable")
                    .help(format!("to call it, write `{text}(...)`")),
            );
        };

        let Variable {
            dimensions,
            base,
            span,
            storage,
            ..
        } = &self.program.variables[variable];
        if !dimensions.is_empty() && matches!(storage, Storage::Global(_)) {
            self.function.footprint.globals.insert(variable);
        }
        if let Some(&extra) = subscripts.get(dimensions.len()) {
            let message = match dimensions.len() {
                0 => format!("`{text}` is not an array"),
                rank => format!(
                    "too many subscripts: `{text}` has {}",
                    counted(rank, "dimension")
                ),
            };
            let error = Diagnostic::new(Code::NotArray, message)
                .label(self.ast.exprs[extra].span, "one subscript too many")
                .label(*span, format!("defined as {}", describe(*base, dimensions)));
            return self.fail(error);
        }
        let place = Place {
            variable,
            subscripts: indices.into_iter().collect::<Option<_>>()?,
        };
        self.warn_of_range(&place);
        Some(place)
    }

    fn warn_of_range(&mut self, place: &Place) {
        let variable = &self.program.variables[place.variable];
        for (&subscript, dimension) in place.subscripts.iter().zip(&variable.dimensions) {
            if let (Some(index), Some(extent)) = (self.as_constant(subscript), dimension.extent)
                && index.unsigned() >= extent.into()
            {
                self.diagnostics.report(
                    Diagnostic::new(
                        Code::OutOfRange,
                        format!("subscript {index} is out of range"),
                    )
                    .label(
                        self.program.exprs[subscript].span,
                        format!("must be from 0 to {}", extent - 1),
                    )
                    .label(
                        variable.span,
                        format!(
                            "defined as {}",
                            describe(variable.base, &variable.dimensions)
                        ),
                    ),
                );
            }
        }
    }

    /// The value of a `const`, or of an element of one whose subscripts are constant and in range.
    fn constant_element(&self, place: &Place) -> Option<Constant> {
        let (elements, flat) = self.constant_part(place)?;
        let zero = Constant::zero(self.program.variables[place.variable].base.ty());
        let found = elements.binary_search_by_key(&flat, |&(index, _)| index);
        Some(found.map_or(zero, |at| elements[at].1))
    }

    /// The elements of a `const`, and the flat index at which a constant place in it starts.
    pub(super) fn constant_part(&self, place: &Place) -> Option<(&Elements<Constant>, u32)> {
        let variable = &self.program.variables[place.variable];
        let Storage::Constant(elements) = &variable.storage else {
            return None;
        };
        let mut flat = 0;
        for (&subscript, dimension) in place.subscripts.iter().zip(&variable.dimensions) {
            let index = self.as_constant(subscript)?.as_i32().cast_unsigned();
            if index >= dimension.extent? {
                return None;
            }
            flat += index * dimension.stride;
        }
        Some((elements, flat))
    }
}

/// A type as messages show it, such as "`int[][3]`".
pub(super) fn describe(base: Scalar, dimensions: &[Dimension]) -> String {
    let brackets = dimensions.iter().map(|dimension| match dimension.extent {
        Some(extent) => format!("[{extent}]"),
        None => "[]".to_owned(),
    });
    format!("`{base}{}`", brackets.collect::<String>())
}
