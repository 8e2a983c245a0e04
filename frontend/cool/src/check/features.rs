//! Declares the attributes and methods of each class, parents first, and finds where the program starts.

use rustc_hash::FxHashMap;
use sysyc_frontend::{Code, Diagnostic};
use sysyc_middle::ir::Span;

use super::{Checker, SELF, Type};
use crate::syntax::ast::{self, Feature, Name};
use crate::typed::{
    Attribute, AttributeId, Basic, Body, ClassId, Expr, ExprKind, Local, LocalId, Method, MethodId,
};

/// A method with its class, its name, its parameters and its result, where `None` is `SELF_TYPE`.
type BasicMethod = (
    Basic,
    ClassId,
    &'static str,
    &'static [ClassId],
    Option<ClassId>,
);

const BASIC_METHODS: [BasicMethod; 10] = {
    use ClassId as C;
    [
        (Basic::Abort, C::OBJECT, "abort", &[], Some(C::OBJECT)),
        (
            Basic::TypeName,
            C::OBJECT,
            "type_name",
            &[],
            Some(C::STRING),
        ),
        (Basic::Copy, C::OBJECT, "copy", &[], None),
        (Basic::Length, C::STRING, "length", &[], Some(C::INT)),
        (
            Basic::Concat,
            C::STRING,
            "concat",
            &[C::STRING],
            Some(C::STRING),
        ),
        (
            Basic::Substr,
            C::STRING,
            "substr",
            &[C::INT, C::INT],
            Some(C::STRING),
        ),
        (Basic::OutString, C::IO, "out_string", &[C::STRING], None),
        (Basic::OutInt, C::IO, "out_int", &[C::INT], None),
        (Basic::InString, C::IO, "in_string", &[], Some(C::STRING)),
        (Basic::InInt, C::IO, "in_int", &[], Some(C::INT)),
    ]
};

/// An expression that can be checked once every feature is declared.
pub(super) enum Unchecked {
    Method(MethodId, ast::ExprId, Span),
    Attribute(ClassId, AttributeId, ast::ExprId, Span),
}

impl<'a> Checker<'_, 'a> {
    pub(super) fn declare_features(
        &mut self,
        written: &[(ClassId, &ast::Class<'a>)],
    ) -> Vec<Unchecked> {
        for (basic, class, text, formals, result) in BASIC_METHODS {
            self.class = class;
            let formals = formals
                .iter()
                .map(|&it| self.add_local("argument", Type::Class(it)))
                .collect();
            let name = Name {
                text,
                span: Span::default(),
            };
            let id = self.add_method(name, formals, result.map_or(Type::LikeSelf, Type::Class));
            self.program.methods[id].body = Body::Basic(basic);
        }
        let mut bodies = Vec::new();
        for &(id, class) in written {
            self.class = id;
            let mut attributes: FxHashMap<&str, Span> = FxHashMap::default();
            for feature in &class.features {
                bodies.extend(match feature {
                    Feature::Method(method) => Some(self.declare_method(method)),
                    Feature::Attribute(binding) => {
                        let name = binding.declared.name;
                        self.declare_attribute(binding, attributes.insert(name.text, name.span))
                    }
                });
            }
        }
        bodies
    }

    /// `twin` is where the same class has defined the name before.
    fn declare_attribute(
        &mut self,
        binding: &ast::Binding<'a>,
        twin: Option<Span>,
    ) -> Option<Unchecked> {
        let (name, ty) = (binding.declared.name, self.named_type(binding.declared.ty));
        let attribute = Attribute {
            name: name.text,
            class: self.bound(ty),
            value: None,
        };
        let id = self.program.attributes.push(attribute);
        self.attribute_types[id] = ty;
        if let Some(first) = twin {
            self.report_twice("the attribute", name, first);
        } else if self.attributes.find(name.text, self.class).is_some() {
            self.error(
                name.span,
                format!(
                    "the attribute `{}` is inherited, and cannot be defined again",
                    name.text
                ),
            );
        } else if self.refuse_self(name, "an attribute") {
            self.attributes
                .define(name.text, self.program.family(self.class), id);
            self.program.classes[self.class].attributes.push(id);
        }
        Some(Unchecked::Attribute(
            self.class,
            id,
            binding.value?,
            binding.declared.ty.span,
        ))
    }

    fn declare_method(&mut self, method: &ast::Method<'a>) -> Unchecked {
        let mut seen: FxHashMap<&str, Span> = FxHashMap::default();
        let mut formals = Vec::new();
        for formal in &method.formals {
            self.refuse_self(formal.name, "a parameter");
            if let Some(first) = seen.insert(formal.name.text, formal.name.span) {
                self.report_twice("the parameter", formal.name, first);
            }
            let ty = self.named_class(formal.ty, "the type of a parameter");
            formals.push(self.add_local(formal.name.text, ty));
        }
        let result = self.named_type(method.result);
        Unchecked::Method(
            self.add_method(method.name, formals, result),
            method.body,
            method.result.span,
        )
    }

    fn add_method(&mut self, name: Name<'a>, formals: Vec<LocalId>, result: Type) -> MethodId {
        let (id, earlier) = (
            self.program.methods.next_key(),
            self.methods.find(name.text, self.class),
        );
        let root = earlier.map_or(id, |it| self.program.methods[it].root);
        self.result_types[id] = result;
        self.program.methods.push(Method {
            name: name.text,
            span: name.span,
            owner: self.class,
            formals,
            result: (result != Type::LikeSelf).then(|| self.bound(result)),
            root,
            overriders: Vec::new(),
            body: Body::Pending,
        });
        if let Some(earlier) = earlier {
            let Method { owner, span, .. } = self.program.methods[earlier];
            if owner == self.class {
                self.report_twice("the method", name, span);
                return id;
            }
            self.check_override(id, earlier);
            self.program.methods[root].overriders.push(id);
        }
        self.methods
            .define(name.text, self.program.family(self.class), id);
        id
    }

    fn check_override(&mut self, id: MethodId, inherited: MethodId) {
        let types = |id: MethodId| -> Vec<Type> {
            let formals = self.program.methods[id]
                .formals
                .iter()
                .map(|&it| self.local_types[it]);
            formals.chain([self.result_types[id]]).collect()
        };
        let (own, theirs) = (types(id), types(inherited));
        if own != theirs && !own.iter().chain(&theirs).any(|&it| it == Type::Unknown) {
            let Method { name, span, .. } = self.program.methods[id];
            let message = format!("`{name}` must keep the types of the method that it overrides");
            let error = Diagnostic::new(Code::CoolMeaning, message).label(span, "this has others");
            self.report(error.help(format!("it inherits `{}`", self.signature(inherited))));
        }
    }

    /// `Class.name(Type, Type) : Type`
    pub(super) fn signature(&self, id: MethodId) -> String {
        let method = &self.program.methods[id];
        let formals: Vec<&str> = method
            .formals
            .iter()
            .map(|&it| self.type_name(self.local_types[it]))
            .collect();
        let (owner, result) = (
            self.program.classes[method.owner].name,
            self.type_name(self.result_types[id]),
        );
        format!("{owner}.{}({}) : {result}", method.name, formals.join(", "))
    }

    pub(super) fn add_local(&mut self, name: &'a str, ty: Type) -> LocalId {
        let id = self.program.locals.push(Local {
            name,
            class: self.bound(ty),
        });
        self.local_types[id] = ty;
        id
    }

    /// Reports `name` if it is `self`, and says whether it is any other.
    pub(super) fn refuse_self(&mut self, name: Name<'_>, what: &str) -> bool {
        if name.text == SELF {
            self.error(name.span, format!("`self` cannot be the name of {what}"));
        }
        name.text != SELF
    }

    pub(super) fn check_body(&mut self, body: Unchecked) {
        match body {
            Unchecked::Method(id, body, declared_at) => {
                let method = &self.program.methods[id];
                let formals = method.formals.clone();
                self.class = method.owner;
                formals.iter().for_each(|&it| self.enter(it));
                let body = self.expect(body, self.result_types[id], declared_at);
                formals.iter().for_each(|&it| self.leave(it));
                self.program.methods[id].body = Body::Written(body);
            }
            Unchecked::Attribute(class, id, value, declared_at) => {
                self.class = class;
                self.program.attributes[id].value =
                    Some(self.expect(value, self.attribute_types[id], declared_at));
            }
        }
    }

    pub(super) fn find_start(&mut self) {
        let help = "a program starts with `(new Main).main()`";
        let Some(&class) = self.classes.get("Main") else {
            let error = Diagnostic::new(Code::CoolMeaning, "there is no class `Main`");
            return self.report(
                error
                    .label(Span { start: 0, end: 1 }, "in this program")
                    .help(help),
            );
        };
        let span = self.program.classes[class].span;
        let Some(method) = self.methods.find("main", class) else {
            return self.report(
                Diagnostic::new(Code::CoolMeaning, "`Main` has no method `main`")
                    .label(span, "here")
                    .help(help),
            );
        };
        let Method {
            ref formals,
            span: defined_at,
            result,
            ..
        } = self.program.methods[method];
        if !formals.is_empty() {
            let error = Diagnostic::new(Code::CoolMeaning, "`main` cannot have parameters");
            return self.report(error.label(defined_at, "here").help(help));
        }
        self.program.classes[class].is_made = true;
        let receiver = self.program.exprs.push(Expr {
            kind: ExprKind::New,
            class,
            span,
        });
        let kind = ExprKind::Call {
            receiver,
            method,
            is_static: true,
            arguments: Vec::new(),
        };
        self.program.start = Some(self.program.exprs.push(Expr {
            kind,
            class: result.unwrap_or(class),
            span,
        }));
    }
}
