//! Checks a program by the rules of Cool's manual, and resolves its names.
//!
//! `classes` puts the classes into a tree, `features` gives each its attributes and methods, and `expression` then
//! types every body. What has been reported gets the type `Unknown`, which fits anywhere, so that one fault gives one error.

mod classes;
mod expression;
mod features;
mod members;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use sysyc_frontend::{Code, Diagnostic, Diagnostics};
use sysyc_middle::ir::Span;
use sysyc_middle::nearest_name;

use self::members::Members;
use crate::syntax::ast::{Ast, Name};
use crate::typed::{AttributeId, ClassId, LocalId, MethodId, Program};

const SELF: &str = "self";
const SELF_TYPE: &str = "SELF_TYPE";
/// Looking for a like name takes time in the size of the program, so only the first errors get one.
const MAX_SUGGESTIONS: usize = 20;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Type {
    Class(ClassId),
    /// `SELF_TYPE`
    LikeSelf,
    #[default]
    Unknown,
}

struct Checker<'c, 'a> {
    ast: &'c Ast<'a>,
    diagnostics: &'c mut Diagnostics,
    program: Program<'a>,
    classes: FxHashMap<&'a str, ClassId>,
    methods: Members<'a, MethodId>,
    attributes: Members<'a, AttributeId>,
    result_types: SecondaryMap<MethodId, Type>,
    attribute_types: SecondaryMap<AttributeId, Type>,
    local_types: SecondaryMap<LocalId, Type>,
    /// The class whose body is being checked.
    class: ClassId,
    /// The locals of each name that are in scope, the innermost last.
    scope: FxHashMap<&'a str, Vec<LocalId>>,
    suggestions: usize,
}

/// The result is `None` if any error has been reported, here or before.
pub(crate) fn check<'a>(ast: &Ast<'a>, diagnostics: &mut Diagnostics) -> Option<Program<'a>> {
    let mut checker = Checker {
        ast,
        diagnostics,
        program: Program::default(),
        classes: FxHashMap::default(),
        methods: Members::default(),
        attributes: Members::default(),
        result_types: SecondaryMap::new(),
        attribute_types: SecondaryMap::new(),
        local_types: SecondaryMap::new(),
        class: ClassId::OBJECT,
        scope: FxHashMap::default(),
        suggestions: 0,
    };
    // In a broken tree, all that a class should have inherited would be reported as missing.
    let written = checker.arrange_classes()?;
    for body in checker.declare_features(&written) {
        checker.check_body(body);
    }
    checker.find_start();
    (!checker.diagnostics.has_errors()).then_some(checker.program)
}

impl<'a> Checker<'_, 'a> {
    fn report(&mut self, error: Diagnostic) {
        self.diagnostics.report(error);
    }

    fn error(&mut self, span: Span, message: impl Into<String>) {
        self.report(Diagnostic::new(Code::CoolMeaning, message).label(span, "here"));
    }

    /// Reports that `name` is `what` was defined before, at `first`.
    fn report_twice(&mut self, what: &str, name: Name<'_>, first: Span) {
        let error = Diagnostic::new(
            Code::CoolMeaning,
            format!("{what} `{}` is defined twice", name.text),
        );
        self.report(
            error
                .label(name.span, "again here")
                .label(first, "first here"),
        );
    }

    /// Reports a name that is not known, and suggests one of those that `known` gives.
    fn report_unknown(
        &mut self,
        message: String,
        name: Name<'_>,
        known: impl Fn(&Self) -> Vec<&'a str>,
    ) {
        let mut error = Diagnostic::new(Code::CoolMeaning, message).label(name.span, "here");
        self.suggestions += 1;
        if self.suggestions <= MAX_SUGGESTIONS {
            let mut known = known(self);
            known.sort_unstable();
            error.help = nearest_name(name.text, known).map(|it| format!("did you mean `{it}`?"));
        }
        self.report(error);
    }

    fn named_type(&mut self, name: Name<'_>) -> Type {
        match self.classes.get(name.text) {
            Some(&class) => Type::Class(class),
            None if name.text == SELF_TYPE => Type::LikeSelf,
            None => {
                let message = format!("there is no class `{}`", name.text);
                self.report_unknown(message, name, |it| {
                    it.classes.keys().copied().chain([SELF_TYPE]).collect()
                });
                Type::Unknown
            }
        }
    }

    /// The same, in a `place` where `SELF_TYPE` may not stand.
    fn named_class(&mut self, name: Name<'_>, place: &str) -> Type {
        match self.named_type(name) {
            Type::LikeSelf => {
                self.error(name.span, format!("`SELF_TYPE` cannot be {place}"));
                Type::Unknown
            }
            ty => ty,
        }
    }

    /// The nearest class that every object of type `ty` has.
    fn bound(&self, ty: Type) -> ClassId {
        match ty {
            Type::Class(class) => class,
            Type::LikeSelf => self.class,
            Type::Unknown => ClassId::OBJECT,
        }
    }

    fn type_name(&self, ty: Type) -> &'a str {
        match ty {
            Type::LikeSelf => SELF_TYPE,
            _ => self.program.classes[self.bound(ty)].name,
        }
    }
}
