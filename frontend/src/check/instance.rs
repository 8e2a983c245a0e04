//! Checks a function once for each shape that it is called with.
//!
//! A definition is first walked with the first extents of its parameters open. If that walk needs
//! none of them, it is the function. Otherwise the definition is *generic*: the walk has found the
//! faults that need no whole shape, and each new combination of extents at a call makes an *instance*.
//!
//! A walk passes in silence over a recursive call whose shape no `return` has given yet, and is
//! repeated once one has. No prototype has tensors, so a shape depends on no cycle of calls but one among
//! the instances of one definition, and those are settled together.

use rustc_hash::FxHashMap;
use sysyc_middle::ir::Span;

use super::Checker;
use crate::code::Code;
use crate::diagnostic::Diagnostic;
use crate::limits::MAX_INSTANCES;
use crate::syntax::ast;
use crate::typed::*;

/// What a walk lacked, so that it left statements out.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Gaps {
    /// The first extent of a tensor parameter.
    pub(super) first_extent: bool,
    /// The shape that a call returns.
    pub(super) result_shape: bool,
}

/// One function that is made from a definition.
pub(super) struct Instance {
    pub(super) id: FunctionId,
    pub(super) definition: FunctionId,
    /// For each parameter that is a tensor, its argument's, if that is known.
    pub(super) first_extents: Vec<Option<u32>>,
}

/// A definition that needs the first extents of its parameters.
pub(super) struct Generic<'c> {
    syntax: &'c ast::Function,
    instances: FxHashMap<Vec<Option<u32>>, FunctionId>,
    /// The instances that have not been walked yet.
    waiting: Vec<Instance>,
    /// An error was reported, which another instance would only repeat.
    has_failed: bool,
}

impl<'c> Checker<'c, '_> {
    /// Checks a definition where it stands.
    pub(super) fn definition(&mut self, syntax: &'c ast::Function, id: FunctionId) {
        let errors = self.diagnostics.error_count();
        let open = Instance {
            id,
            definition: id,
            first_extents: Vec::new(),
        };
        if self.settle(syntax, open).first_extent {
            self.program.functions[id].is_generic = true;
            let generic = Generic {
                syntax,
                instances: FxHashMap::default(),
                waiting: Vec::new(),
                has_failed: self.diagnostics.error_count() > errors,
            };
            self.generics.insert(id, generic);
        }
    }

    /// The function that a call of `definition` with these checked arguments reaches.
    pub(super) fn instance(
        &mut self,
        definition: FunctionId,
        arguments: &[ExprId],
        call: Span,
    ) -> Option<FunctionId> {
        let is_recursive = self.function.definition == Some(definition);
        self.function.footprint.is_recursive |= is_recursive;
        if !self.generics.contains_key(&definition) {
            return Some(definition);
        }
        let first_extents = self.first_extents(definition, arguments)?;
        let generic = self.generics.get(&definition).filter(|it| !it.has_failed)?;
        if let Some(&id) = generic.instances.get(&first_extents) {
            return Some(id);
        }
        let (syntax, name) = (generic.syntax, self.program.functions[definition].name);
        if generic.instances.len() == MAX_INSTANCES {
            self.generics.get_mut(&definition)?.has_failed = true;
            let message =
                format!("`{name}` passes the limit on shapes, {MAX_INSTANCES} for one function");
            return self.fail(
                Diagnostic::new(Code::Limit, message).label(call, "called with one more here"),
            );
        }

        let id = self.add_function(syntax);
        let generic = self.generics.get_mut(&definition)?;
        generic.instances.insert(first_extents.clone(), id);
        let instance = Instance {
            id,
            definition,
            first_extents,
        };
        if is_recursive {
            generic.waiting.push(instance);
            return Some(id);
        }

        let errors = self.diagnostics.error_count();
        let scopes = self.scopes.suspend();
        let caller = (
            std::mem::take(&mut self.function),
            std::mem::take(&mut self.syntax),
            self.first_non_constant,
        );
        self.settle(syntax, instance);
        (self.function, self.syntax, self.first_non_constant) = caller;
        self.scopes.resume(scopes);
        if self.diagnostics.error_count() > errors {
            let context = format!("`{name}` is checked for the shapes of this call");
            self.diagnostics.label_errors_after(errors, call, &context);
            self.generics.get_mut(&definition)?.has_failed = true;
            return None;
        }
        Some(id)
    }

    fn first_extents(
        &mut self,
        definition: FunctionId,
        arguments: &[ExprId],
    ) -> Option<Vec<Option<u32>>> {
        let mut extents = Vec::with_capacity(arguments.len());
        for (&param, &argument) in self.program.functions[definition]
            .params
            .iter()
            .zip(arguments)
        {
            extents.push(match &self.program.exprs[argument].kind {
                _ if !self.program.variables[param].is_tensor => None,
                ExprKind::Tensor(tensor) => Some(tensor.0.extents[0]),
                ExprKind::Address(place) if self.is_open(place) => {
                    self.function.gaps.first_extent = true;
                    return None;
                }
                ExprKind::Address(place) => self.first_extent(place),
                _ => None,
            });
        }
        Some(extents)
    }

    /// Whether this is a whole tensor parameter, in the walk that leaves their extents open.
    pub(super) fn is_open(&self, place: &Place) -> bool {
        self.function.id == self.function.definition
            && self.program.variables[place.variable].is_tensor
            && self.first_extent(place).is_none()
    }

    /// The first extent of a place that is an array, if it is known.
    pub(super) fn first_extent(&self, place: &Place) -> Option<u32> {
        let declared = self.dimensions_of(place).first()?.extent;
        declared.or_else(|| self.function.first_extents.get(&place.variable).copied())
    }

    /// Walks an instance, and those that its recursion calls for, until no walk lacks a shape.
    fn settle(&mut self, syntax: &ast::Function, first: Instance) -> Gaps {
        let errors = self.diagnostics.error_count();
        let definition = first.definition;
        let mut unsettled = vec![first];
        while !unsettled.is_empty() {
            let mut has_learnt = false;
            for instance in std::mem::take(&mut unsettled) {
                let lacked_shape = self.lacks_shape(instance.id);
                let gaps = self.walk(syntax, &instance);
                if gaps.first_extent || self.diagnostics.error_count() > errors {
                    return gaps;
                }
                has_learnt |= lacked_shape && !self.lacks_shape(instance.id);
                if gaps.result_shape || self.lacks_shape(instance.id) {
                    unsettled.push(instance);
                }
                if let Some(generic) = self.generics.get_mut(&definition) {
                    has_learnt |= !generic.waiting.is_empty();
                    unsettled.append(&mut generic.waiting);
                }
            }
            if !has_learnt {
                break;
            }
        }
        // After an error elsewhere, a `return` may have been passed over in silence.
        if !unsettled.is_empty() && !self.diagnostics.has_errors() {
            let name = self.program.functions[definition].name;
            self.diagnostics.report(
                Diagnostic::new(Code::UnknownShape, format!("the shape that `{name}` returns is unknown"))
                    .label(syntax.name.span, "no `return` gives it")
                    .help("it needs a `return` of a tensor whose shape does not depend on a recursive call"),
            );
        }
        Gaps::default()
    }

    fn lacks_shape(&self, id: FunctionId) -> bool {
        matches!(self.program.functions[id].result, Returns::Tensor(_, None))
    }
}
