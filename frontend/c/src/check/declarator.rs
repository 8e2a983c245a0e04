//! The types that specifiers and declarators spell.
//!
//! The length of a variable-length array is kept in a hidden local. Reading such a type leaves the
//! assignment to that local pending, for the declaration or the expression around it to place.

use sysyc_frontend::limits::{MAX_NESTING, MAX_OBJECT_BYTES, with_stack};

use super::{Binding, Checked, Checker, Meaning, Reported};
use crate::options::Standard;
use crate::syntax::ast::{
    self, Base, Bound, Declarator, Derivation, Parameters, Specifiers, Storage,
};
use crate::token::Spelling;
use crate::typed::*;
use crate::types::{FunctionType, Length, Qualifiers, Type};

/// What a list of parameters declares, which the body of a definition takes over.
#[derive(Default)]
pub(super) struct Prototype {
    pub(super) parameters: Vec<LocalId>,
    pub(super) names: Vec<(Spelling, Binding)>,
    pub(super) tags: Vec<(Spelling, (Type, Site))>,
    pub(super) lengths: Vec<ExprId>,
}

impl Checker<'_, '_> {
    /// Also gives the assignments to variable lengths that `check` left pending.
    pub(super) fn collecting_lengths<T>(
        &mut self,
        check: impl FnOnce(&mut Self) -> T,
    ) -> (T, Vec<ExprId>) {
        let start = self.pending_lengths.len();
        let checked = check(self);
        (checked, self.pending_lengths.split_off(start))
    }

    pub(super) fn type_name(&mut self, id: ast::TypeNameId) -> Checked<Type> {
        let ast::TypeName {
            specifiers,
            declarator,
        } = &self.ast.type_names[id];
        let base = self.base_type(specifiers)?;
        let (ty, attributes) = self.declared_type(base, specifiers, declarator)?;
        Ok(attributes.packing.at_least.map_or(ty, |it| ty.aligned(it)))
    }

    pub(super) fn base_type(&mut self, specifiers: &Specifiers) -> Checked<Type> {
        with_stack(|| {
            self.at(specifiers.site, |it| {
                let ty = it.unqualified_base(&specifiers.base)?;
                it.qualify(ty, specifiers.qualifiers)
            })
        })
    }

    fn unqualified_base(&mut self, base: &Base) -> Checked<Type> {
        match base {
            Base::Implicit => {
                if self.options.standard > Standard::C89 {
                    self.warn("no type is given, so it is `int`");
                }
                Ok(Type::INT)
            }
            Base::Inferred => self.fail("`__auto_type` needs one plain name and an expression"),
            Base::Basic(ty) => Ok(*ty),
            Base::Named(name) => match self.names.get(name.spelling) {
                Some((Meaning::Type(ty), _)) => Ok(ty),
                Some((Meaning::Poisoned, _)) => Err(Reported),
                _ => self.fail(format!(
                    "`{}` is not the name of a type",
                    self.text(name.spelling)
                )),
            },
            Base::Record(kind, tagged) => self.record(*kind, tagged),
            Base::Enum(tagged) => self.enumeration(tagged),
            Base::OfType(name) => self.type_name(*name),
            Base::OfExpr(expr) => {
                let operand = self.typed_operand(*expr)?;
                let ty = self.type_of(operand);
                if self.types.is_variably_modified(ty) {
                    let evaluated = self.value_of(operand)?;
                    self.pending_lengths.push(evaluated);
                }
                Ok(ty)
            }
        }
    }

    fn qualify(&mut self, ty: Type, qualifiers: Qualifiers) -> Checked<Type> {
        if qualifiers.contains(Qualifiers::RESTRICT)
            && !self.types.is_pointer(self.types.innermost(ty))
        {
            return self.fail(format!(
                "only a pointer can be `restrict`, not {}",
                self.show(ty)
            ));
        }
        let is_function = self.types.is_function(ty);
        if qualifiers.contains(Qualifiers::ATOMIC) && (is_function || self.types.is_array(ty)) {
            return self.fail(format!("{} cannot be `_Atomic`", self.show(ty)));
        }
        Ok(if is_function {
            ty
        } else {
            ty.qualified(qualifiers)
        })
    }

    /// The type that a declarator gives its name, and its attributes.
    pub(super) fn declared_type(
        &mut self,
        base: Type,
        specifiers: &Specifiers,
        declarator: &Declarator,
    ) -> Checked<(Type, super::attribute::Attributes)> {
        self.at(declarator.site, |it| {
            let (ty, _) = it.derive(base, declarator)?;
            let attributes = it.attributes(&[&specifiers.attributes, &declarator.attributes])?;
            Ok((it.attributed(ty, &attributes)?, attributes))
        })
    }

    /// Applies a declarator to `ty`. The prototype is that of the list which is nearest to the name.
    pub(super) fn derive(
        &mut self,
        mut ty: Type,
        declarator: &Declarator,
    ) -> Checked<(Type, Prototype)> {
        let mut prototype = Prototype::default();
        for derivation in &declarator.derivations {
            ty = match derivation {
                Derivation::Pointer(qualifiers) => self.types.pointer_to(ty).qualified(*qualifiers),
                Derivation::Array(bound, _) => {
                    let length = self.length(*bound)?;
                    self.array_type(ty, length)?
                }
                Derivation::Function(parameters) => {
                    with_stack(|| self.function_type(ty, parameters, &mut prototype))?
                }
            };
            if self.types.parts(ty) > MAX_NESTING {
                return self.fail(format!("this type has more than {MAX_NESTING} parts"));
            }
        }
        Ok((ty, prototype))
    }

    fn length(&mut self, bound: Bound) -> Checked<Length> {
        let value = match bound {
            Bound::Absent => return Ok(Length::Unknown),
            Bound::Unspecified if self.is_in_prototype => None,
            Bound::Unspecified => return self.fail("`[*]` is allowed only among parameters"),
            Bound::Given(expr) => Some(self.value(expr)?),
        };
        if let Some(value) = value {
            let (ty, site) = (self.type_of(value), self.exprs[value].site);
            if !self.types.is_integer(ty) {
                return self.fail_at(
                    site,
                    format!("a length must be an integer, not {}", self.show(ty)),
                );
            }
            match self.as_integer(value) {
                Some(..0) => return self.fail_at(site, "the length of an array is negative"),
                Some(count) => return Ok(Length::Fixed(count.try_into().unwrap_or(u64::MAX))),
                None if self.names.is_at_file_scope() => {
                    return self.fail_at(site, "outside a function, a length must be constant");
                }
                None => {}
            }
        }
        let local = self.add_local("length", Type::SIZE);
        if let Some(value) = value {
            let place = self.local(local);
            let assignment = self.store(place, value);
            self.pending_lengths.push(assignment);
        }
        Ok(Length::Variable(self.lengths.push(local)))
    }

    pub(super) fn array_type(&mut self, element: Type, length: Length) -> Checked<Type> {
        if !self.types.is_complete(element) {
            let why = if self.types.is_function(element) {
                "a function"
            } else {
                "incomplete"
            };
            return self.fail(format!(
                "an array cannot hold {}, which is {why}",
                self.show(element)
            ));
        }
        let ty = self.types.array_of(element, length);
        if self.types.size(ty).is_some_and(|it| it > i64::MAX as u64) {
            return self.fail("this array is larger than the address space");
        }
        Ok(ty)
    }

    /// Checks that an object of this type can be defined, and gives its size.
    pub(super) fn object_size(&mut self, ty: Type) -> Checked<u64> {
        match self.types.size(ty) {
            Some(size @ ..=MAX_OBJECT_BYTES) => Ok(size),
            Some(size) => self.fail(format!(
                "an object may have {MAX_OBJECT_BYTES} bytes, not {size}"
            )),
            None if self.types.has_variable_size(ty) => {
                self.fail("this object must have a constant size")
            }
            None => self.fail(format!(
                "an object cannot have the incomplete type {}",
                self.show(ty)
            )),
        }
    }

    fn function_type(
        &mut self,
        result: Type,
        parameters: &Parameters,
        prototype: &mut Prototype,
    ) -> Checked<Type> {
        if self.types.is_array(result) || self.types.is_function(result) {
            return self.fail(format!("a function cannot return {}", self.show(result)));
        }
        let mut function = FunctionType::unchecked(result.unqualified());
        *prototype = Prototype::default();
        if let Parameters::Prototype { list, is_variadic } = parameters {
            *prototype = self.scoped(|it| it.prototype(list, *is_variadic))?;
            let types = prototype
                .parameters
                .iter()
                .map(|&it| self.locals[it].ty.unqualified());
            function.parameters = types.collect();
            (function.is_variadic, function.has_prototype) = (*is_variadic, true);
        }
        Ok(self.types.function_of(function))
    }

    fn prototype(&mut self, list: &[ast::TypeNameId], is_variadic: bool) -> Checked<Prototype> {
        let was_in_prototype = std::mem::replace(&mut self.is_in_prototype, true);
        let (parameters, lengths) = self.collecting_lengths(|it| {
            let mut parameters = Vec::new();
            for &id in list {
                let ast::TypeName {
                    specifiers,
                    declarator,
                } = &it.ast.type_names[id];
                let base = it.base_type(specifiers)?;
                let is_bare = declarator.name.is_none() && declarator.derivations.is_empty();
                let says_none = base == Type::VOID && is_bare && list.len() == 1 && !is_variadic;
                if !says_none {
                    parameters.push(it.parameter(base, specifiers, declarator)?);
                }
            }
            Ok(parameters)
        });
        self.is_in_prototype = was_in_prototype;
        let (names, tags) = (self.names.declared_here(), self.tags.declared_here());
        Ok(Prototype {
            parameters: parameters?,
            names,
            tags,
            lengths,
        })
    }

    pub(super) fn parameter(
        &mut self,
        base: Type,
        specifiers: &Specifiers,
        declarator: &Declarator,
    ) -> Checked<LocalId> {
        if specifiers.is_thread_local
            || specifiers.storage.is_some_and(|it| it != Storage::Register)
        {
            return self.fail_at(
                specifiers.site,
                "a parameter can have no storage class but `register`",
            );
        }
        let (mut ty, _) = self.declared_type(base, specifiers, declarator)?;
        if let Some((element, _)) = self.types.element(ty) {
            ty = self.types.pointer_to(element);
            if let Some(Derivation::Array(_, qualifiers)) = declarator.derivations.last() {
                ty = ty.qualified(*qualifiers);
            }
        } else if self.types.is_function(ty) {
            ty = self.types.pointer_to(ty);
        } else if ty.is_void() {
            return self.fail_at(declarator.site, "a parameter cannot be `void`");
        }
        let local = self.add_local(
            declarator
                .name
                .map_or("unnamed", |it| self.text(it.spelling)),
            ty,
        );
        if let Some(name) = declarator.name {
            self.declare(name, Meaning::Local(local))?;
        }
        Ok(local)
    }
}
