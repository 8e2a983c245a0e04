//! What `__has_attribute` and `__has_builtin` answer. Both read the tables that the compiler goes by.

pub(crate) use crate::syntax::has_attribute;

/// The builtins that take a type, and so are keywords.
const SPECIAL_FORMS: [&str; 3] = [
    "__builtin_offsetof",
    "__builtin_types_compatible_p",
    "__builtin_va_arg",
];

/// Whether `name` is a builtin function.
pub(crate) fn has_builtin(name: &str) -> bool {
    SPECIAL_FORMS.contains(&name) || crate::check::is_builtin(name)
}
