//! The checker: from the syntax tree to a typed [`Program`].
//!
//! It walks the tree once, in the order of the text, as C's scopes and types allow. Constants are
//! folded as nodes are built, so a constant expression is one whose node is a number.
//!
//! An error ends the statement or declarator that it is in, and the walk goes on with the next.
//! A name whose declaration failed is poisoned, so that its uses add no errors. Where C demands a
//! message and gcc only warns, as for an integer that is assigned to a pointer, so do we.

mod assembly;
mod attribute;
mod build;
mod builtin;
mod call;
mod constant;
mod conversion;
mod declaration;
mod declarator;
mod expression;
mod fold;
mod function;
mod initialiser;
mod jump;
mod linkage;
mod operator;
mod place;
mod query;
mod statement;
mod tagged;

use std::rc::Rc;

use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap};
use rustc_hash::{FxHashMap, FxHashSet};
use sysyc_frontend::{Code, Diagnostic, Diagnostics};

pub(crate) use self::builtin::is_builtin;
use self::function::Body;
use self::linkage::History;
use crate::options::LanguageOptions;
use crate::scopes::Scopes;
use crate::syntax::ast::{Ast, Name};
use crate::token::{Spelling, Tokens};
use crate::typed::*;
use crate::types::{Integer, LengthId, Type, Types};

/// Checks a unit. The result is `None` exactly if an error was reported.
pub(crate) fn check<'a>(
    ast: &Ast,
    tokens: &'a Tokens,
    options: &LanguageOptions,
    diagnostics: &mut Diagnostics,
) -> Option<Program<'a>> {
    let mut checker = Checker {
        ast,
        tokens,
        options,
        diagnostics,
        site: Site::new(0),
        types: Types::new(options.signed_char),
        symbols: PrimaryMap::new(),
        locals: PrimaryMap::new(),
        labels: PrimaryMap::new(),
        regions: PrimaryMap::new(),
        exprs: PrimaryMap::new(),
        names: Scopes::default(),
        tags: Scopes::default(),
        local_labels: Scopes::default(),
        open_tags: FxHashSet::default(),
        linked: FxHashMap::default(),
        histories: SecondaryMap::new(),
        strings: FxHashMap::default(),
        library: FxHashMap::default(),
        lengths: PrimaryMap::new(),
        pending_lengths: Vec::new(),
        bindings: Vec::new(),
        wants_constant: false,
        is_in_prototype: false,
        repeated_entries: 0,
        body: Body::default(),
    };
    for &(name, ty) in &ast.predefined_types {
        checker.names.declare(name, (Meaning::Type(ty), None));
    }
    for &declaration in &ast.top_level {
        checker.declaration(declaration);
    }
    checker.finish_symbols();
    (!checker.diagnostics.has_errors()).then_some(Program {
        tokens,
        types: checker.types,
        symbols: checker.symbols,
        locals: checker.locals,
        labels: checker.labels,
        regions: checker.regions,
        exprs: checker.exprs,
    })
}

/// Stands for an error that has been reported.
struct Reported;

type Checked<T> = Result<T, Reported>;

/// What an ordinary name stands for.
#[derive(Clone, Copy, PartialEq)]
enum Meaning {
    Local(LocalId),
    /// A variable-length array, which this local points to.
    Indirect(LocalId),
    Symbol(SymbolId),
    Type(Type),
    Enumerator(i128, Type),
    Poisoned,
}

/// A meaning, and where the program gave it.
type Binding = (Meaning, Option<Site>);

struct Checker<'c, 'a> {
    ast: &'c Ast,
    tokens: &'a Tokens,
    options: &'c LanguageOptions,
    diagnostics: &'c mut Diagnostics,
    /// The construct that is being checked, which new nodes and errors point at.
    site: Site,

    types: Types,
    symbols: PrimaryMap<SymbolId, Symbol>,
    locals: PrimaryMap<LocalId, Local<'a>>,
    labels: PrimaryMap<LabelId, Label<'a>>,
    regions: PrimaryMap<RegionId, Region>,
    exprs: PrimaryMap<ExprId, Expr>,

    names: Scopes<Binding>,
    tags: Scopes<(Type, Site)>,
    /// What `__label__` declares.
    local_labels: Scopes<LabelId>,
    /// The tagged types whose bodies have begun.
    open_tags: FxHashSet<Type>,
    /// The names that have linkage, even those that are not in scope.
    linked: FxHashMap<Spelling, SymbolId>,
    histories: SecondaryMap<SymbolId, History>,
    strings: FxHashMap<(Rc<[u8]>, Integer), SymbolId>,
    /// The functions of the C library that builtins have called.
    library: FxHashMap<String, SymbolId>,

    /// The local that holds each variable length.
    lengths: PrimaryMap<LengthId, LocalId>,
    /// The assignments to those locals which the types just read still need.
    pending_lengths: Vec<ExprId>,
    /// The values that `bind` has named, and `with_bindings` has yet to evaluate.
    bindings: Vec<ExprId>,
    /// Whether this is the initialiser of a static object, in which more is folded.
    wants_constant: bool,
    is_in_prototype: bool,
    /// How many entries the ranges in initialisers have added.
    repeated_entries: u64,
    body: Body<'a>,
}

impl<'a> Checker<'_, 'a> {
    fn text(&self, spelling: Spelling) -> &'a str {
        self.tokens.spellings.text(spelling)
    }

    /// The token that is being checked, such as an operator.
    fn token_text(&self) -> &'a str {
        self.text(self.tokens.tokens[self.site.index()].spelling)
    }

    /// A type in backquotes.
    fn show(&self, ty: Type) -> String {
        format!("`{}`", self.types.display(ty, &self.tokens.spellings))
    }

    fn at<T>(&mut self, site: Site, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.site, site);
        let checked = check(self);
        self.site = outer;
        checked
    }

    fn placed(&self, diagnostic: Diagnostic) -> Diagnostic {
        self.tokens.tokens[self.site.index()].label(diagnostic, "here")
    }

    fn warn(&mut self, message: impl Into<String>) {
        self.diagnostics
            .report(self.placed(Diagnostic::new(Code::CDoubt, message)));
    }

    fn fail<T>(&mut self, message: impl Into<String>) -> Checked<T> {
        self.fail_beside(message, None, "")
    }

    fn fail_at<T>(&mut self, site: Site, message: impl Into<String>) -> Checked<T> {
        self.at(site, |it| it.fail(message))
    }

    /// Fails, and points at a second place too if there is one.
    fn fail_beside<T>(
        &mut self,
        message: impl Into<String>,
        other: Option<Site>,
        note: &str,
    ) -> Checked<T> {
        let mut error = self.placed(Diagnostic::new(Code::CMeaning, message));
        if let Some(other) = other {
            error = error.label(self.tokens.tokens[other.index()].span, note);
        }
        self.diagnostics.report(error);
        Err(Reported)
    }

    fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        self.names.enter();
        self.tags.enter();
        self.local_labels.enter();
        let checked = check(self);
        self.local_labels.leave();
        self.tags.leave();
        self.names.leave();
        checked
    }

    /// Declares a name that this scope must not have yet.
    fn declare(&mut self, name: Name, meaning: Meaning) -> Checked<()> {
        match self.names.get_here(name.spelling) {
            Some((known, _)) if known == meaning => {}
            None | Some((Meaning::Poisoned, _) | (_, None)) => {
                self.names
                    .declare(name.spelling, (meaning, Some(name.site)));
            }
            Some((_, first)) => {
                let message = format!(
                    "`{}` is already declared in this scope",
                    self.text(name.spelling)
                );
                return self.at(name.site, |it| {
                    it.fail_beside(message, first, "first declared here")
                });
            }
        }
        Ok(())
    }

    fn poison(&mut self, name: Option<Name>) {
        if let Some(name) = name.filter(|it| self.names.get_here(it.spelling).is_none()) {
            self.names.declare(name.spelling, (Meaning::Poisoned, None));
        }
    }
}
