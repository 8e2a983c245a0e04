//! Calls, and the further arguments of a variadic function.

use super::{Checked, Checker, Meaning};
use crate::options::Standard;
use crate::syntax::ast::{self, Name};
use crate::typed::*;
use crate::types::{FunctionType, MAX_NATURAL_ALIGNMENT, Type, WORD_BYTES};

impl Checker<'_, '_> {
    pub(super) fn call(
        &mut self,
        callee: ast::ExprId,
        arguments: &[ast::ExprId],
    ) -> Checked<ExprId> {
        if let ast::ExprKind::Name(spelling) = self.ast.exprs[callee].kind
            && self.names.get(spelling).is_none()
        {
            if let Some(expanded) = self.builtin(self.text(spelling), arguments) {
                return expanded;
            }
            self.declare_implicitly(Name {
                spelling,
                site: self.site,
            })?;
        }
        let callee = self.value(callee);
        let arguments = self.argument_values(arguments)?;
        self.apply(callee?, arguments)
    }

    pub(super) fn argument_values(&mut self, arguments: &[ast::ExprId]) -> Checked<Vec<ExprId>> {
        // An error in one does not hide those in the others.
        let values: Vec<_> = arguments.iter().map(|&it| self.value(it)).collect();
        values.into_iter().collect()
    }

    fn declare_implicitly(&mut self, name: Name) -> Checked<()> {
        let text = self.text(name.spelling);
        if ["__builtin_", "__sync_", "__atomic_"]
            .iter()
            .any(|it| text.starts_with(it))
        {
            return self.fail(format!("the builtin `{text}` is not supported"));
        }
        if let Some(&id) = self.linked.get(&name.spelling) {
            return self.declare(name, Meaning::Symbol(id));
        }
        if self.options.standard > Standard::C89 {
            self.warn(format!("`{text}` is called without a declaration"));
        }
        let known = self
            .library_type(text)
            .filter(|_| self.is_reserved_for_library(text));
        let ty =
            known.unwrap_or_else(|| self.types.function_of(FunctionType::unchecked(Type::INT)));
        let id = self.link(name, ty, Some(ast::Storage::Extern))?;
        self.histories[id].is_implicit = true;
        Ok(())
    }

    /// Calls the value `callee`.
    pub(super) fn apply(&mut self, callee: ExprId, mut arguments: Vec<ExprId>) -> Checked<ExprId> {
        let ty = self.type_of(callee);
        let Some(function) = self
            .types
            .pointee(ty)
            .and_then(|it| self.types.function(it))
            .cloned()
        else {
            return self.fail(format!(
                "only a function can be called, not {}",
                self.show(ty)
            ));
        };
        let symbol = self.called_symbol(callee);
        let (wanted, given) = (function.parameters.len(), arguments.len());
        if function.has_prototype && (given < wanted || (given > wanted && !function.is_variadic)) {
            let least = if function.is_variadic {
                "at least "
            } else {
                ""
            };
            let message = format!(
                "this function takes {least}{}, not {given}",
                count_of_arguments(wanted)
            );
            let declared = symbol
                .map(|it| self.symbols[it].site)
                .filter(|&it| it != self.site);
            return self.fail_beside(message, declared, "declared here");
        }
        if !function.result.is_void() {
            self.require_accessible(function.result)?;
        }
        for (index, argument) in arguments.iter_mut().enumerate() {
            *argument = self.argument(*argument, function.parameters.get(index).copied())?;
        }
        if let Some(expanded) = symbol.and_then(|it| self.expand_library_call(it, &arguments)) {
            return expanded;
        }
        Ok(self.node(ExprKind::Call(callee, arguments), function.result))
    }

    fn called_symbol(&self, callee: ExprId) -> Option<SymbolId> {
        let ExprKind::Address(function) = self.exprs[callee].kind else {
            return None;
        };
        match self.exprs[function].kind {
            ExprKind::Symbol(id) => Some(id),
            _ => None,
        }
    }

    fn argument(&mut self, value: ExprId, parameter: Option<Type>) -> Checked<ExprId> {
        let ty = self.type_of(value);
        let Some(parameter) = parameter else {
            if ty.is_void() {
                return self.fail_at(self.exprs[value].site, "an argument cannot be `void`");
            }
            return Ok(self.convert(value, self.types.promoted_argument(ty)));
        };
        if self
            .types
            .record(parameter)
            .is_some_and(|it| it.is_transparent)
        {
            for member in self.union_members(parameter) {
                let fits = match (self.types.pointee(member.ty), self.types.pointee(ty)) {
                    (Some(target), Some(source)) => self.may_point_alike(source, target),
                    (Some(_), None) => self.is_null_pointer(value),
                    _ => self.types.compatible(member.ty.unqualified(), ty),
                };
                if fits {
                    return Ok(self.union_of(parameter, member, value));
                }
            }
        }
        self.assigned(value, parameter)
    }

    /// An operand that must be a `va_list`.
    pub(super) fn argument_list(&mut self, expr: ast::ExprId) -> Checked<ExprId> {
        let list = self.expression(expr)?;
        let ty = self.type_of(list);
        if !ty.is(Type::ADDRESS) {
            return self.fail(format!("expected a `va_list`, found {}", self.show(ty)));
        }
        self.require_modifiable(list)?;
        Ok(list)
    }

    /// `va_arg`. The list points into slots of one word, and a large argument is passed by its address.
    pub(super) fn next_argument(&mut self, list: ast::ExprId, ty: Type) -> Checked<ExprId> {
        let list = self.argument_list(list)?;
        let Some(size) = self.types.size(ty).filter(|_| !self.types.is_array(ty)) else {
            return self.fail(format!(
                "an argument cannot have the type {}",
                self.show(ty)
            ));
        };
        self.require_accessible(ty)?;
        let passed = self.types.promoted_argument(ty.unqualified());
        let is_indirect = size > 2 * WORD_BYTES;
        let bytes = if is_indirect {
            WORD_BYTES
        } else {
            size.next_multiple_of(WORD_BYTES)
        };
        let bytes = self.number(bytes, Type::LONG);
        let end = self.update(list, Fixity::Prefix, |it, mut next| {
            if it.types.is_aligned_pair(ty) {
                next = it.aligned_up(next, MAX_NATURAL_ALIGNMENT);
            }
            it.offset(BinaryOp::Add, next, bytes)
        })?;
        let mut address = self.offset(BinaryOp::Subtract, end, bytes)?;
        if is_indirect {
            let slot = self.object_at(address, Type::ADDRESS);
            address = self.load(slot);
        }
        let argument = self.object_at(address, passed);
        let argument = self.load(argument);
        Ok(self.convert(argument, ty))
    }

    /// The first multiple of `alignment` at or after a bound pointer.
    pub(super) fn aligned_up(&mut self, pointer: ExprId, alignment: u64) -> ExprId {
        let bits = self.convert(pointer, Type::LONG);
        let negated = self.node(ExprKind::Negate(bits), Type::LONG);
        let padding = self.binary_with(BinaryOp::And, negated, alignment - 1);
        self.node(ExprKind::Offset(pointer, padding, 1), self.type_of(pointer))
    }
}

pub(super) fn count_of_arguments(count: usize) -> String {
    format!("{count} argument{}", if count == 1 { "" } else { "s" })
}
