//! The builtin functions of GNU C.
//!
//! Nearly all are spelt out here in ordinary typed expressions. So they fold when their arguments
//! are constant, and the lowering knows nothing of them.

mod atomic;
mod conduct;
mod floating;
mod integer;
mod library;

use sysyc_middle::ir::Intrinsic;

use super::call::count_of_arguments;
use super::{Checked, Checker};
use crate::syntax::ast;
use crate::typed::*;
use crate::types::{MAX_NATURAL_ALIGNMENT, Type};

/// A builtin whose arguments are not simply values.
#[derive(Clone, Copy)]
enum Form {
    Choose,
    IsConstant,
    ObjectSize,
    VaStart,
    VaCopy,
    VaEnd,
}

#[derive(Clone, Copy)]
enum Builtin {
    Form(Form),
    Expect,
    /// Gives its first argument, as a pointer, or else nothing. The rest is advice.
    Advice(Type),
    Alloca,
    Stop(Intrinsic),
    Integer(integer::Operation),
    Floating(floating::Operation),
    Atomic(atomic::Operation),
}

/// A builtin, and the least and the most arguments that it takes.
fn lookup(name: &str) -> Option<(Builtin, usize, usize)> {
    if let Some((operation, count)) = atomic::lookup(name) {
        // A `__sync` builtin may list the variables that it protects.
        let most = if name.starts_with("__sync") {
            usize::MAX
        } else {
            count
        };
        return Some((Builtin::Atomic(operation), count, most));
    }
    let (builtin, count) = match name.strip_prefix("__builtin_")? {
        "choose_expr" => (Builtin::Form(Form::Choose), 3),
        "constant_p" => (Builtin::Form(Form::IsConstant), 1),
        "object_size" | "dynamic_object_size" => (Builtin::Form(Form::ObjectSize), 2),
        "va_start" => (Builtin::Form(Form::VaStart), 2),
        "va_copy" => (Builtin::Form(Form::VaCopy), 2),
        "va_end" => (Builtin::Form(Form::VaEnd), 1),
        "expect" => (Builtin::Expect, 2),
        "assume_aligned" => return Some((Builtin::Advice(Type::ADDRESS), 2, 3)),
        "prefetch" => return Some((Builtin::Advice(Type::VOID), 1, 3)),
        "alloca" => (Builtin::Alloca, 1),
        "trap" => (Builtin::Stop(Intrinsic::Trap), 0),
        "unreachable" => (Builtin::Stop(Intrinsic::Unreachable), 0),
        bare => (integer::lookup(bare).map(|(it, count)| (Builtin::Integer(it), count)))
            .or_else(|| floating::lookup(bare).map(|(it, count)| (Builtin::Floating(it), count)))?,
    };
    Some((builtin, count, count))
}

/// Whether a call of `name` needs no declaration, being the compiler's to make sense of.
pub(crate) fn is_builtin(name: &str) -> bool {
    lookup(name).is_some()
        || name
            .strip_prefix("__builtin_")
            .is_some_and(library::is_known)
}

impl Checker<'_, '_> {
    /// Checks a call of the undeclared `name`, if that is a builtin.
    pub(super) fn builtin(
        &mut self,
        name: &str,
        arguments: &[ast::ExprId],
    ) -> Option<Checked<ExprId>> {
        let Some((builtin, least, most)) = lookup(name) else {
            let callee = self.library_callee(name.strip_prefix("__builtin_")?)?;
            return Some(
                self.argument_values(arguments)
                    .and_then(|it| self.apply(callee, it)),
            );
        };
        if !(least..=most).contains(&arguments.len()) {
            let wanted = count_of_arguments(arguments.len().clamp(least, most));
            return Some(self.fail(format!("`{name}` takes {wanted}, not {}", arguments.len())));
        }
        Some(match builtin {
            Builtin::Form(form) => self.form(form, arguments),
            _ => self
                .argument_values(arguments)
                .and_then(|it| self.expand(builtin, &it)),
        })
    }

    fn expand(&mut self, builtin: Builtin, values: &[ExprId]) -> Checked<ExprId> {
        self.with_bindings(|it| match builtin {
            Builtin::Form(_) => unreachable!("a form has no values"),
            Builtin::Expect => {
                let (value, guess) = (
                    it.assigned(values[0], Type::LONG)?,
                    it.assigned(values[1], Type::LONG)?,
                );
                let guess = it.bind(guess);
                let guess = it.as_integer(guess);
                Ok(guess.map_or(value, |guess| {
                    it.node(ExprKind::Expect(value, guess != 0), Type::LONG)
                }))
            }
            Builtin::Advice(result) => {
                let pointer = values
                    .iter()
                    .map(|&value| it.bind(value))
                    .collect::<Vec<_>>()[0];
                if !it.is_word(it.type_of(pointer)) {
                    it.assigned(pointer, Type::ADDRESS)?;
                }
                Ok(it.convert(pointer, result))
            }
            Builtin::Alloca => {
                let size = it.assigned(values[0], Type::SIZE)?;
                it.stack_memory(size, MAX_NATURAL_ALIGNMENT)
            }
            Builtin::Stop(intrinsic) => {
                Ok(it.node(ExprKind::Intrinsic(intrinsic, Vec::new()), Type::VOID))
            }
            Builtin::Integer(operation) => it.integer_builtin(operation, values),
            Builtin::Floating(operation) => it.floating_builtin(operation, values),
            Builtin::Atomic(operation) => it.atomic_builtin(operation, values),
        })
    }

    fn form(&mut self, form: Form, arguments: &[ast::ExprId]) -> Checked<ExprId> {
        let stored = match form {
            Form::Choose => {
                let (condition, _) = self.integer_constant(arguments[0], "this condition")?;
                let (then, otherwise) = (
                    self.expression(arguments[1])?,
                    self.expression(arguments[2])?,
                );
                return Ok(if condition != 0 { then } else { otherwise });
            }
            Form::IsConstant => {
                let value = self.unevaluated(arguments[0])?;
                let is_string = matches!(self.exprs[value].kind, ExprKind::Symbol(id) if self.histories[id].is_string);
                return Ok(self.number(self.is_number(value) || is_string, Type::INT));
            }
            // The answer is always "not known": the greatest size, or for kinds 2 and 3 the least.
            Form::ObjectSize => {
                self.unevaluated(arguments[0])?;
                let (kind, _) = self.integer_constant(arguments[1], "the kind of size")?;
                return Ok(self.number(if kind & 2 == 0 { -1 } else { 0 }, Type::SIZE));
            }
            Form::VaStart if !self.body.is_variadic => {
                return self.fail("`va_start` is in a function without `...`");
            }
            Form::VaStart => {
                self.unevaluated(arguments[1])?;
                let list = self.argument_list(arguments[0])?;
                let start = self.node(
                    ExprKind::Intrinsic(Intrinsic::VaStart, Vec::new()),
                    Type::ADDRESS,
                );
                self.store(list, start)
            }
            Form::VaCopy => {
                let (list, source) = (self.argument_list(arguments[0])?, self.value(arguments[1])?);
                self.assignment(list, source)?
            }
            Form::VaEnd => self.value(arguments[0])?,
        };
        Ok(self.convert(stored, Type::VOID))
    }
}
