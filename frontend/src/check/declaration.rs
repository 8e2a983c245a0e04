//! Variables and constants: their dimensions, sizes and initial values.

use sysyc_middle::ir::{Constant, Span};

use super::Checker;
use super::scope::Meaning;
use crate::code::Code;
use crate::diagnostic::Diagnostic;
use crate::limits::MAX_OBJECT_BYTES;
use crate::syntax::ast::{self, Declaration, Definition, Init, Name, Scalar};
use crate::typed::*;

impl Checker<'_, '_> {
    /// Checks a declaration. A local one adds the statements that initialise it to `body`.
    pub(super) fn declaration(
        &mut self,
        declaration: &Declaration,
        mut body: Option<&mut Vec<StmtId>>,
    ) {
        for definition in &declaration.definitions {
            let Definition {
                name, dimensions, ..
            } = definition;
            let dimensions = match dimensions[..] {
                [] if declaration.is_tensor => {
                    self.fail(tensor_without_dimension(name.span, "[3]"))
                }
                _ => self.dimensions(name.span, dimensions),
            };
            let Some(dimensions) = dimensions else {
                self.define(*name, Meaning::Poisoned);
                continue;
            };
            match body.as_deref_mut() {
                Some(_) if declaration.is_static && !declaration.is_const => {
                    self.static_local(definition, declaration, dimensions)
                }
                Some(body) if !declaration.is_const => {
                    body.extend(self.local(definition, declaration, dimensions));
                }
                _ => {
                    self.global_or_constant(definition, declaration, dimensions);
                }
            }
        }
    }

    fn local(
        &mut self,
        definition: &Definition,
        declaration: &Declaration,
        dimensions: Vec<Dimension>,
    ) -> Option<StmtId> {
        let (name, base) = (definition.name, declaration.base);
        if passes_limit(&mut self.function.frame_bytes, &dimensions) {
            self.diagnostics
                .report(too_large("the locals of one function together", name.span));
        }
        // As in C, the name is in scope in its own initialiser.
        let variable = self.add_variable(
            name,
            base,
            declaration.is_tensor,
            dimensions.clone(),
            Storage::Local,
        );
        self.function.locals.push(variable);
        if dimensions.is_empty() {
            self.function.uninitialised.declare(variable);
        }

        let init = definition.init?;
        let span = name.span.to(self.ast.init_span(init));
        if let (&Init::Expr(value), true) = (&self.ast.inits[init], declaration.is_tensor) {
            let value = self.tensor_initialiser(name, base, &dimensions, value)?;
            let subscripts = Vec::new();
            let kind = StmtKind::Assign(
                Place {
                    variable,
                    subscripts,
                },
                value,
            );
            return Some(self.program.stmts.push(Stmt { kind, span }));
        }
        let elements = self.initialiser(init, base, &dimensions, &mut |checker, expr| {
            checker.converted(expr, base.ty(), Code::ValueType)
        });
        self.function.uninitialised.assign(variable, name.span);
        let kind = match elements?.as_slice() {
            &[(_, value)] if dimensions.is_empty() => StmtKind::Assign(
                Place {
                    variable,
                    subscripts: Vec::new(),
                },
                value,
            ),
            elements => StmtKind::Initialise(variable, elements.to_vec()),
        };
        Some(self.program.stmts.push(Stmt { kind, span }))
    }

    /// A global that only its block can name.
    fn static_local(
        &mut self,
        definition: &Definition,
        declaration: &Declaration,
        dimensions: Vec<Dimension>,
    ) {
        let key = std::ptr::from_ref(definition);
        if let Some(&variable) = self.statics.get(&key) {
            return self.define(definition.name, Meaning::Variable(variable));
        }
        // It stays even if this walk is thrown away.
        let constant_bytes = self.function.constant_bytes;
        if let Some(variable) = self.global_or_constant(definition, declaration, dimensions) {
            self.program.variables[variable].owner =
                self.function.id.map(|it| self.program.functions[it].name);
            self.statics.insert(key, variable);
        }
        self.function.constant_bytes = constant_bytes;
    }

    fn global_or_constant(
        &mut self,
        definition: &Definition,
        declaration: &Declaration,
        dimensions: Vec<Dimension>,
    ) -> Option<VariableId> {
        let (name, base) = (definition.name, declaration.base);
        self.function.constant_bytes += bytes_of(&dimensions);
        if passes_limit(&mut self.program.global_bytes, &dimensions) {
            self.diagnostics
                .report(too_large("all globals and constants together", name.span));
        }
        let what = if declaration.is_const {
            "the value of a `const`"
        } else if declaration.is_static {
            "the initial value of a `static`"
        } else {
            "the initial value of a global"
        };
        let elements = match definition.init {
            Some(init)
                if declaration.is_tensor
                    && let Init::Expr(value) = self.ast.inits[init] =>
            {
                let value = self.tensor_initialiser(name, base, &dimensions, value);
                value.and_then(|value| self.constant_tensor(value, what))
            }
            Some(init) => self.initialiser(init, base, &dimensions, &mut |checker, expr| {
                checker.constant(expr, what, |checker| {
                    checker.converted(expr, base.ty(), Code::ValueType)
                })
            }),
            None if declaration.is_const => self.fail(
                Diagnostic::new(
                    Code::MissingValue,
                    format!(
                        "the constant `{}` has no value",
                        self.ast.names[name.symbol]
                    ),
                )
                .label(name.span, "needs an initialiser")
                .help("write it as in `const int N = 10;`"),
            ),
            None => Some(Vec::new()),
        };
        let storage = match (declaration.is_const, elements) {
            (true, Some(elements)) => Storage::Constant(elements),
            (true, None) => {
                self.define(name, Meaning::Poisoned);
                return None;
            }
            (false, elements) => Storage::Global(elements.unwrap_or_default()),
        };
        Some(self.add_variable(name, base, declaration.is_tensor, dimensions, storage))
    }

    pub(super) fn add_variable(
        &mut self,
        name: Name,
        base: Scalar,
        is_tensor: bool,
        dimensions: Vec<Dimension>,
        storage: Storage,
    ) -> VariableId {
        let variable = Variable {
            name: self.ast.names[name.symbol],
            span: name.span,
            base,
            is_tensor,
            dimensions,
            storage,
            owner: None,
        };
        let id = self.program.variables.push(variable);
        self.define(name, Meaning::Variable(id));
        id
    }

    /// Evaluates the extents of an array, and works out its strides.
    pub(super) fn dimensions(
        &mut self,
        span: Span,
        extents: &[ast::ExprId],
    ) -> Option<Vec<Dimension>> {
        let extents: Vec<Option<u32>> = extents.iter().map(|&extent| self.extent(extent)).collect();
        let mut dimensions = Vec::with_capacity(extents.len());
        let mut stride = 1;
        for extent in extents.into_iter().rev() {
            dimensions.push(Dimension { extent, stride });
            let count = u64::from(stride) * u64::from(extent?);
            if count * u64::from(ELEMENT_BYTES) > MAX_OBJECT_BYTES {
                return self.fail(too_large("one array", span));
            }
            stride = count as u32;
        }
        dimensions.reverse();
        Some(dimensions)
    }

    fn extent(&mut self, expr: ast::ExprId) -> Option<u32> {
        let what = "a dimension";
        let value = self
            .constant(expr, what, |checker| {
                checker.integer(expr, what, Code::Dimension)
            })?
            .as_i32();
        if value <= 0 {
            let error = Diagnostic::new(Code::Dimension, "a dimension must be positive");
            return self.fail(error.label(self.ast.exprs[expr].span, format!("this is {value}")));
        }
        Some(value.cast_unsigned())
    }

    /// The value of what `check` makes of `expr`, which must be constant.
    pub(super) fn constant(
        &mut self,
        expr: ast::ExprId,
        what: &str,
        check: impl FnOnce(&mut Self) -> Option<ExprId>,
    ) -> Option<Constant> {
        self.first_non_constant = None;
        let value = check(self)?;
        self.as_constant(value).or_else(|| {
            let span = self.first_non_constant.unwrap_or(self.ast.exprs[expr].span);
            self.fail(not_constant(what, span))
        })
    }
}

fn bytes_of(dimensions: &[Dimension]) -> u64 {
    u64::from(element_count(dimensions) * ELEMENT_BYTES)
}

/// Adds an object to a total, and tells whether it is the one that takes that past the limit.
fn passes_limit(total_bytes: &mut u64, dimensions: &[Dimension]) -> bool {
    let was_within = *total_bytes <= MAX_OBJECT_BYTES;
    *total_bytes += bytes_of(dimensions);
    was_within && *total_bytes > MAX_OBJECT_BYTES
}

pub(super) fn not_constant(what: &str, span: Span) -> Diagnostic {
    Diagnostic::new(
        Code::NotConstant,
        format!("{what} must be a constant expression"),
    )
    .label(span, "this is not constant")
    .help("a constant expression is made of numbers, operators and `const` names")
}

pub(super) fn tensor_without_dimension(span: Span, example: &str) -> Diagnostic {
    Diagnostic::new(Code::Dimension, "a tensor needs at least one dimension")
        .label(span, "this has none")
        .help(format!("write it as in `tensor int a{example}`"))
}

pub(super) fn too_large(what: &str, span: Span) -> Diagnostic {
    let message =
        format!("this passes the limit on object size, {MAX_OBJECT_BYTES} bytes for {what}");
    Diagnostic::new(Code::Limit, message).label(span, "too large")
}
