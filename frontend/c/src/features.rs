//! What `__has_attribute` and `__has_builtin` answer.

/// Whether `__attribute__((name))` is obeyed, or is a hint that is safe to pass over.
pub(crate) fn has_attribute(name: &str) -> bool {
    let bare = name.strip_prefix("__").and_then(|it| it.strip_suffix("__"));
    matches!(
        bare.unwrap_or(name),
        "aligned" | "fallthrough" | "format" | "noreturn" | "packed" | "unused"
    )
}

/// Whether `name` is a builtin function.
pub(crate) fn has_builtin(name: &str) -> bool {
    matches!(
        name,
        "__builtin_expect" | "__builtin_offsetof" | "__builtin_trap" | "__builtin_unreachable"
    )
}
