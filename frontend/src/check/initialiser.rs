//! Flattens an initialiser by C's rules of brace elision.
//!
//! A list fills its object number by number. An inner list stands for the largest part of the
//! object that begins at the current position, and whatever it leaves out of that part is zero.
//! Only the elements that are written down are recorded, so a huge array costs nothing.

use sysyc_middle::ir::Span;

use super::{Checker, counted};
use crate::code::Code;
use crate::diagnostic::Diagnostic;
use crate::limits::with_stack;
use crate::syntax::ast::{ExprId, ExprKind, Init, InitId, Scalar};
use crate::typed::{Dimension, Elements, element_count};

/// Checks one element's expression.
type CheckElement<'e, 'c, 'a, T> = &'e mut dyn FnMut(&mut Checker<'c, 'a>, ExprId) -> Option<T>;

struct Flattener<'f, 'c, 'a, T> {
    checker: &'f mut Checker<'c, 'a>,
    check_element: CheckElement<'f, 'c, 'a, T>,
    base: Scalar,
    elements: Elements<T>,
    has_failed: bool,
}

impl<'c, 'a> Checker<'c, 'a> {
    /// The elements that `init` gives an object. A scalar gets exactly one.
    pub(super) fn initialiser<T>(
        &mut self,
        init: InitId,
        base: Scalar,
        dimensions: &[Dimension],
        check_element: CheckElement<'_, 'c, 'a, T>,
    ) -> Option<Elements<T>> {
        if let (Init::Expr(expr), [_, ..]) = (&self.ast.inits[init], dimensions) {
            self.expr(*expr, Code::ValueType);
            return self.fail(
                Diagnostic::new(
                    Code::MissingBraces,
                    "an array's initialiser must be a list in braces",
                )
                .label(self.ast.exprs[*expr].span, "this is a single value")
                .help("write `= {1, 2, 3}`, or `= {}` for all zeros"),
            );
        }
        let elements = Vec::new();
        let mut flattener = Flattener {
            checker: self,
            check_element,
            base,
            elements,
            has_failed: false,
        };
        flattener.object(init, 0, dimensions);
        (!flattener.has_failed).then_some(flattener.elements)
    }
}

impl<T> Flattener<'_, '_, '_, T> {
    /// Initialises the part with these dimensions that begins at flat index `start`.
    fn object(&mut self, init: InitId, start: u32, dimensions: &[Dimension]) {
        let ast = self.checker.ast;
        match &ast.inits[init] {
            Init::Expr(expr) => match (self.check_element)(self.checker, *expr) {
                Some(value) => self.elements.push((start, value)),
                None => self.has_failed = true,
            },
            Init::List(items, span) if dimensions.is_empty() => {
                self.braced_number(items, *span, start)
            }
            Init::List(items, span) => with_stack(|| self.list(items, *span, start, dimensions)),
        }
    }

    fn list(&mut self, items: &[InitId], span: Span, start: u32, dimensions: &[Dimension]) {
        let ast = self.checker.ast;
        let count = element_count(dimensions);
        let mut filled = 0;
        for &item in items {
            if filled == count {
                let opening = Span {
                    end: span.start + 1,
                    ..span
                };
                let room = format!(
                    "this list has room for {}",
                    counted(count as usize, "number")
                );
                let error = Diagnostic::new(Code::TooManyInitialisers, "too many initialisers")
                    .label(ast.init_span(item), "no room is left for this")
                    .label(opening, room);
                if let Init::Expr(surplus) = ast.inits[item] {
                    self.checker.expr(surplus, Code::ValueType);
                }
                return self.fail(error);
            }
            let part = match ast.inits[item] {
                Init::Expr(expr) => {
                    if self.base == Scalar::Int
                        && matches!(ast.exprs[expr].kind, ExprKind::Float(_))
                    {
                        let what = "a float in the initialiser of an `int` array";
                        self.checker
                            .diagnostics
                            .extension(ast.exprs[expr].span, what);
                    }
                    &[]
                }
                // Each stride divides the one before it, and the last is 1.
                Init::List(..) => {
                    &dimensions[dimensions.partition_point(|it| filled % it.stride != 0) + 1..]
                }
            };
            self.object(item, start + filled, part);
            filled += element_count(part);
        }
    }

    /// C allows one pair of braces around a single number.
    fn braced_number(&mut self, items: &[InitId], span: Span, index: u32) {
        match items {
            &[item] if matches!(self.checker.ast.inits[item], Init::Expr(_)) => {
                self.checker
                    .diagnostics
                    .extension(span, "braces around a single number");
                self.object(item, index, &[]);
            }
            _ => self.fail(
                Diagnostic::new(Code::MisfitBraces, "these braces do not fit")
                    .label(span, "exactly one number belongs here")
                    .help("a list initialises an array, or a row of one from the row's start"),
            ),
        }
    }

    fn fail(&mut self, error: Diagnostic) {
        self.checker.diagnostics.report(error);
        self.has_failed = true;
    }
}
