//! What each name means at the current point.
//!
//! One table holds the innermost binding of every name, and a log of what each binding hid
//! restores it when a scope closes. A look-up costs the same at any depth.

use cranelift_entity::SecondaryMap;
use sysyc_middle::ir::Span;
use sysyc_middle::nearest_name;

use super::Checker;
use crate::code::Code;
use crate::diagnostic::Diagnostic;

use crate::syntax::ast::{Ast, Item, Name, Symbol};
use crate::syntax::foreign;
use crate::typed::{Callee, VariableId};

#[derive(Clone, Copy)]
pub(super) enum Meaning {
    Variable(VariableId),
    Function(Callee),
    /// An error about this name was reported. Any use or new definition is accepted.
    Poisoned,
}

#[derive(Clone, Copy)]
struct Binding {
    meaning: Meaning,
    depth: usize,
}

#[derive(Default)]
pub(super) struct Scopes {
    bindings: SecondaryMap<Symbol, Option<Binding>>,
    hidden: Vec<(Symbol, Option<Binding>)>,
    /// The length of `hidden` when each open scope began.
    starts: Vec<usize>,
}

/// The scopes of a function whose check is interrupted by that of another.
pub(super) struct Suspended {
    bindings: Vec<(Symbol, Option<Binding>)>,
    starts: Vec<usize>,
}

impl Scopes {
    /// Sets aside every scope but the global one.
    pub(super) fn suspend(&mut self) -> Suspended {
        let starts = std::mem::take(&mut self.starts);
        let first = starts.first().copied().unwrap_or(self.hidden.len());
        let undone = self.hidden.drain(first..).rev().map(|(symbol, hidden)| {
            (
                symbol,
                std::mem::replace(&mut self.bindings[symbol], hidden),
            )
        });
        let bindings = undone.collect();
        Suspended { bindings, starts }
    }

    pub(super) fn resume(&mut self, suspended: Suspended) {
        for (symbol, binding) in suspended.bindings.into_iter().rev() {
            let hidden = std::mem::replace(&mut self.bindings[symbol], binding);
            self.hidden.push((symbol, hidden));
        }
        self.starts = suspended.starts;
    }

    pub(super) fn with_runtime(ast: &Ast<'_>) -> Self {
        let mut scopes = Self::default();
        for (symbol, &name) in &ast.names {
            if let Some(function) = ast
                .options
                .library
                .functions()
                .iter()
                .find(|function| function.name == name)
            {
                scopes.bind(symbol, Meaning::Function(Callee::Runtime(function)));
            }
        }
        scopes
    }

    pub(super) fn get(&self, symbol: Symbol) -> Option<Meaning> {
        self.bindings[symbol].map(|binding| binding.meaning)
    }

    pub(super) fn open(&mut self) {
        self.starts.push(self.hidden.len());
    }

    pub(super) fn close(&mut self) {
        let start = self.starts.pop().expect("a scope is open");
        for (symbol, binding) in self.hidden.drain(start..).rev() {
            self.bindings[symbol] = binding;
        }
    }

    /// Poisons those of `symbols` that the innermost scope does not define.
    pub(super) fn poison_all(&mut self, symbols: &[Symbol]) {
        for &symbol in symbols {
            if self.innermost(symbol).is_none() {
                self.poison(symbol);
            }
        }
    }

    pub(super) fn poison(&mut self, symbol: Symbol) {
        self.bind(symbol, Meaning::Poisoned);
    }

    fn innermost(&self, symbol: Symbol) -> Option<Meaning> {
        let binding = self.bindings[symbol].filter(|binding| binding.depth == self.starts.len());
        binding.map(|binding| binding.meaning)
    }

    fn bind(&mut self, symbol: Symbol, meaning: Meaning) {
        let hidden = self.bindings[symbol].replace(Binding {
            meaning,
            depth: self.starts.len(),
        });
        self.hidden.push((symbol, hidden));
    }
}

/// How an undefined name was used.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Usage {
    Value,
    Call,
}

impl Checker<'_, '_> {
    /// Defines a name in the innermost scope.
    pub(super) fn define(&mut self, name: Name, mut meaning: Meaning) {
        let text = self.ast.names[name.symbol];
        if let Some(earlier @ (Meaning::Variable(_) | Meaning::Function(_))) =
            self.scopes.innermost(name.symbol)
        {
            self.diagnostics
                .report(match self.definition_span(earlier) {
                    Some(span) => Diagnostic::new(
                        Code::Redefined,
                        format!("`{text}` is defined twice in one scope"),
                    )
                    .label(name.span, "defined again here")
                    .label(span, "first defined here"),
                    None => Diagnostic::new(
                        Code::Redefined,
                        format!("`{text}` is already a function of the runtime"),
                    )
                    .label(name.span, "defined again here")
                    .help("choose another name"),
                });
            // Later uses could mean either definition.
            meaning = Meaning::Poisoned;
        }
        self.scopes.bind(name.symbol, meaning);
    }

    /// What a name stands for, unless it is undefined or poisoned.
    pub(super) fn resolve(&mut self, name: Name, usage: Usage) -> Option<Meaning> {
        match self.scopes.get(name.symbol) {
            Some(Meaning::Poisoned) => None,
            Some(meaning) => Some(meaning),
            None => {
                // A keyword of C was reported with the syntax error that it caused.
                let is_reported =
                    self.has_holes && foreign::is_keyword(self.ast.names[name.symbol]);
                let is_new = self.function.undefined.insert(name.symbol);
                if is_new && !is_reported && !self.diagnostics.is_full() {
                    self.diagnostics.report(self.undefined(name, usage));
                }
                None
            }
        }
    }

    pub(super) fn definition_span(&self, meaning: Meaning) -> Option<Span> {
        match meaning {
            Meaning::Variable(id) => Some(self.program.variables[id].span),
            Meaning::Function(Callee::Defined(id)) => Some(self.program.functions[id].span),
            Meaning::Function(Callee::Runtime(_)) | Meaning::Poisoned => None,
        }
    }

    fn undefined(&self, name: Name, usage: Usage) -> Diagnostic {
        let text = self.ast.names[name.symbol];
        if let Some(error) = foreign::keyword(text, name.span) {
            return error;
        }
        let error = Diagnostic::new(Code::Undefined, format!("`{text}` is not defined"))
            .label(name.span, "not found in this scope");
        let mut locals = self
            .function
            .locals
            .iter()
            .map(|&local| &self.program.variables[local]);
        if let Some(local) = locals.rfind(|local| local.name == text) {
            error.label(local.span, "this one lasts only to the end of its block")
        } else if let Some(later) = self.global_definition(name.symbol) {
            error
                .label(later, "defined later")
                .help("move the definition above its first use")
        } else if let Some(help) = foreign::library_name(text) {
            error.help(help)
        } else if let Some(near) = nearest_name(text, self.visible_names(usage)) {
            error.help(format!("did you mean `{near}`?"))
        } else {
            error
        }
    }

    fn global_definition(&self, symbol: Symbol) -> Option<Span> {
        let span_of = |name: Name| (name.symbol == symbol).then_some(name.span);
        self.ast.items.iter().find_map(|item| match item {
            Item::Function(function) | Item::Prototype(function) => span_of(function.name),
            Item::Declaration(it) => it.definitions.iter().find_map(|it| span_of(it.name)),
            Item::Error(_) => None,
        })
    }

    fn visible_names(&self, usage: Usage) -> impl Iterator<Item = &str> {
        let defined = self.ast.names.iter().filter(move |&(symbol, _)| {
            matches!(
                (self.scopes.get(symbol), usage),
                (Some(Meaning::Variable(_)), Usage::Value)
                    | (Some(Meaning::Function(_)), Usage::Call)
            )
        });
        let runtime = self
            .ast
            .options
            .library
            .functions()
            .iter()
            .filter(move |_| usage == Usage::Call);
        defined
            .map(|(_, &name)| name)
            .chain(runtime.map(|function| function.name))
    }
}
