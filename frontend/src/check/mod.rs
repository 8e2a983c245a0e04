//! Checks names and types, and builds the typed [`Program`].
//!
//! One walk over the syntax tree does it all, since a name must be defined before its use. A check
//! that fails reports once and gives `None`; whatever is built from a `None` is `None` in silence,
//! and a name whose definition failed is *poisoned*. So one fault gives one message.
//! Only a function with tensors in its header may be walked again (`instance`).

mod call;
mod control;
mod declaration;
mod expression;
mod function;
mod initialiser;
mod instance;
mod operation;
mod place;
mod prototype;
mod scope;
mod statement;
mod tensor;
mod tensor_constant;
mod uninitialised;
mod update;

use rustc_hash::{FxHashMap, FxHashSet};
use sysyc_middle::ir::Span;

use self::function::FunctionState;
use self::instance::Generic;
use self::prototype::Prototypes;
use self::scope::{Meaning, Scopes};
use crate::code::Code;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::syntax::ast::{Ast, Definition, Item};
use crate::typed::{Callee, FunctionId, Program, VariableId};

struct Checker<'c, 'a> {
    ast: &'c Ast<'a>,
    diagnostics: &'c mut Diagnostics,
    program: Program<'a>,
    scopes: Scopes,
    /// Whether earlier phases found errors, and so may have skipped text.
    has_holes: bool,
    function: FunctionState,
    syntax: expression::Allowed,
    /// The first operand that was not constant, since this was last cleared.
    first_non_constant: Option<Span>,
    /// The arrays that are assigned to, directly or by a callee.
    written_arrays: FxHashSet<VariableId>,
    generics: FxHashMap<FunctionId, Generic<'c>>,
    prototypes: Prototypes,
    /// The `static` locals, which all walks of a function share.
    statics: FxHashMap<*const Definition, VariableId>,
    /// The work that constant tensor expressions have taken.
    constant_operations: u64,
}

/// Checks a file. The result is `None` if this or an earlier phase reported an error.
pub fn check<'a>(ast: &Ast<'a>, diagnostics: &mut Diagnostics) -> Option<Program<'a>> {
    let mut checker = Checker {
        ast,
        has_holes: diagnostics.has_errors(),
        diagnostics,
        program: Program::default(),
        scopes: Scopes::with_runtime(ast),
        function: FunctionState::default(),
        syntax: expression::Allowed::default(),
        first_non_constant: None,
        written_arrays: FxHashSet::default(),
        generics: FxHashMap::default(),
        prototypes: Prototypes::default(),
        statics: FxHashMap::default(),
        constant_operations: 0,
    };
    for item in &ast.items {
        match item {
            Item::Declaration(declaration) => checker.declaration(declaration, None),
            Item::Function(function) => checker.function(function),
            Item::Prototype(function) => checker.prototype(function),
            Item::Error(names) => checker.scopes.poison_all(names),
        }
    }
    checker.require_bodies();
    checker.require_main();
    (!checker.diagnostics.has_errors()).then_some(checker.program)
}

impl Checker<'_, '_> {
    /// Reports an error, and gives the `None` that stands for it.
    fn fail<T>(&mut self, error: Diagnostic) -> Option<T> {
        self.diagnostics.report(error);
        None
    }

    fn require_main(&mut self) {
        let main = self.ast.names.iter().find(|&(_, &name)| name == "main");
        let error = match main.and_then(|(symbol, _)| self.scopes.get(symbol)) {
            Some(Meaning::Function(Callee::Defined(id)))
                if !self.program.functions[id].has_body =>
            {
                Diagnostic::new(Code::Main, "`main` has no body")
                    .label(self.program.functions[id].span, "only declared")
            }
            Some(Meaning::Function(_) | Meaning::Poisoned) => return,
            Some(Meaning::Variable(variable)) => {
                Diagnostic::new(Code::Main, "`main` must be a function").label(
                    self.program.variables[variable].span,
                    "defined as a variable",
                )
            }
            None => {
                let error = Diagnostic::new(Code::Main, "the program has no `main` function");
                let functions = &self.program.functions;
                let near = sysyc_middle::nearest_name("main", functions.values().map(|it| it.name));
                match functions
                    .values()
                    .find(|function| Some(function.name) == near)
                {
                    Some(function) => error.label(function.span, "did you mean `main`?"),
                    None => error.label(self.ast.end, "the file ends here"),
                }
            }
        };
        self.diagnostics
            .report(error.help("a program starts in `int main() { ... }`"));
    }
}

/// `count` and a noun that agrees with it.
fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
