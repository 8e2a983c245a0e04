//! Declarations of types and objects (C17 6.7).

use sysyc_frontend::limits::MAX_OBJECT_BYTES;
use sysyc_middle::ir::Intrinsic;

use super::attribute::Attributes;
use super::{Checked, Checker, Meaning};
use crate::syntax::ast::{self, Base, Declaration, Declared, Name, Specifiers, Storage};
use crate::typed::*;
use crate::types::{MAX_NATURAL_ALIGNMENT, Type};

/// One name that is declared, with all that is said of it.
pub(super) struct Entity<'d> {
    pub(super) name: Name,
    pub(super) ty: Type,
    pub(super) specifiers: &'d Specifiers,
    pub(super) attributes: Attributes,
    pub(super) link_name: Option<&'d str>,
}

impl Checker<'_, '_> {
    pub(super) fn declaration(&mut self, id: ast::DeclarationId) {
        // Errors have been reported, and end nothing larger than the declaration.
        let _ = match &self.ast.declarations[id] {
            Declaration::List(specifiers, list) => self.declaration_list(specifiers, list),
            Declaration::Function(definition) => {
                let checked = self.at(definition.declarator.site, |it| {
                    it.function_definition(definition)
                });
                checked.inspect_err(|_| self.poison(definition.declarator.name))
            }
            Declaration::StaticAssert(condition, message) => {
                self.static_assertion(*condition, message)
            }
        };
    }

    fn static_assertion(
        &mut self,
        condition: ast::ExprId,
        message: &Option<String>,
    ) -> Checked<()> {
        if self.integer_constant(condition, "a static assertion")?.0 != 0 {
            return Ok(());
        }
        let message = message
            .as_ref()
            .map_or(String::new(), |it| format!(": {}", it.escape_debug()));
        self.fail_at(
            self.ast.exprs[condition].site,
            format!("this static assertion fails{message}"),
        )
    }

    fn declaration_list(&mut self, specifiers: &Specifiers, list: &[Declared]) -> Checked<()> {
        match (&specifiers.base, list) {
            // `struct s;` hides an outer `struct s`.
            (Base::Record(kind, tagged), []) if tagged.body.is_none() => {
                return self
                    .at(tagged.site, |it| it.tag(Some(*kind), tagged.tag, true))
                    .map(drop);
            }
            (Base::Inferred, [declared]) if declared.declarator.derivations.is_empty() => {
                if let Some(&ast::Initialiser::Expr(value)) =
                    declared.initialiser.map(|it| &self.ast.initialisers[it])
                {
                    let checked = self.at(declared.declarator.site, |it| {
                        it.inferred(specifiers, declared, value)
                    });
                    return checked.inspect_err(|_| self.poison(declared.declarator.name));
                }
            }
            _ => {}
        }
        let base = self.placing_lengths(|it| it.base_type(specifiers)).ok();
        for declared in list {
            let site = declared.declarator.site;
            let checked = base.and_then(|base| {
                self.at(site, |it| it.declared(base, specifiers, declared))
                    .ok()
            });
            if checked.is_none() {
                self.poison(declared.declarator.name);
            }
        }
        Ok(())
    }

    /// Reads a type, and computes its variable lengths here.
    fn placing_lengths<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let (checked, lengths) = self.collecting_lengths(check);
        self.body
            .statements
            .extend(lengths.into_iter().map(Statement::Evaluate));
        checked
    }

    fn entity<'d>(
        &mut self,
        base: Type,
        specifiers: &'d Specifiers,
        declared: &'d Declared,
    ) -> Checked<Entity<'d>> {
        let (ty, attributes) =
            self.placing_lengths(|it| it.declared_type(base, specifiers, &declared.declarator))?;
        if self.types.is_variably_modified(ty) {
            self.enter_region("the scope of a variable-length array", None);
        }
        let name = declared.declarator.name.expect("the parser demands a name");
        Ok(Entity {
            name,
            ty,
            specifiers,
            attributes,
            link_name: declared.link_name.as_deref(),
        })
    }

    fn inferred(
        &mut self,
        specifiers: &Specifiers,
        declared: &Declared,
        value: ast::ExprId,
    ) -> Checked<()> {
        let value = self.value(value)?;
        let ty = self.type_of(value).qualified(specifiers.qualifiers);
        if !self.is_automatic(specifiers) {
            // The value is a constant, so that checking it again does no harm.
            return self.declared(ty, specifiers, declared);
        }
        let entity = self.entity(ty, specifiers, declared)?;
        let local = self.declare_local(&entity)?;
        self.reserve_frame(local)?;
        self.initialise_whole(local, value);
        self.add_cleanup(&entity)
    }

    fn is_automatic(&self, specifiers: &Specifiers) -> bool {
        !self.names.is_at_file_scope()
            && matches!(
                specifiers.storage,
                None | Some(Storage::Auto | Storage::Register)
            )
    }

    fn declared(
        &mut self,
        base: Type,
        specifiers: &Specifiers,
        declared: &Declared,
    ) -> Checked<()> {
        let entity = self.entity(base, specifiers, declared)?;
        let (is_type, is_function) = (
            specifiers.storage == Some(Storage::Typedef),
            self.types.is_function(entity.ty),
        );
        if (is_type || is_function) && declared.initialiser.is_some() {
            return self.fail("only an object can have an initialiser");
        }
        if is_type {
            return self.type_definition(&entity);
        }
        if is_function {
            return self.declare_function(entity).map(drop);
        }
        if self.is_automatic(specifiers) {
            return self.automatic_object(&entity, declared.initialiser);
        }
        let is_extern = specifiers.storage == Some(Storage::Extern);
        let id = if self.names.is_at_file_scope() || is_extern {
            if !self.names.is_at_file_scope() && declared.initialiser.is_some() {
                return self
                    .fail("in a function, an `extern` declaration cannot have an initialiser");
            }
            self.declare_linked(entity)?
        } else {
            self.declare_static_local(entity)?
        };
        match declared.initialiser {
            Some(initialiser) => self.define_object(id, initialiser),
            None if is_extern => Ok(()),
            None if self.names.is_at_file_scope() => {
                self.histories[id].is_tentative = true;
                Ok(())
            }
            None => self.define_as_zero(id),
        }
    }

    fn type_definition(&mut self, entity: &Entity<'_>) -> Checked<()> {
        let ty = entity
            .attributes
            .packing
            .at_least
            .map_or(entity.ty, |it| entity.ty.aligned(it));
        match self.names.get_here(entity.name.spelling) {
            Some((Meaning::Type(known), _))
                if known.is(ty) && known.qualifiers == ty.qualifiers =>
            {
                Ok(())
            }
            _ => self.declare(entity.name, Meaning::Type(ty)),
        }
    }

    fn declare_local(&mut self, entity: &Entity<'_>) -> Checked<LocalId> {
        if entity.specifiers.is_thread_local {
            return self
                .fail("in a function, a thread-local variable must be `static` or `extern`");
        }
        let id = self.add_local(self.text(entity.name.spelling), entity.ty);
        let local = &mut self.locals[id];
        local.alignment = local
            .alignment
            .max(entity.attributes.packing.at_least.unwrap_or(1));
        if entity.specifiers.storage == Some(Storage::Register) {
            self.body
                .registers
                .insert(id, entity.link_name.map(str::to_owned));
        }
        self.declare(entity.name, Meaning::Local(id))?;
        Ok(id)
    }

    fn automatic_object(
        &mut self,
        entity: &Entity<'_>,
        initialiser: Option<ast::InitialiserId>,
    ) -> Checked<()> {
        if self.types.has_variable_size(entity.ty) && initialiser.is_none() {
            self.variable_length_array(entity)?;
            return self.add_cleanup(entity);
        }
        let id = self.declare_local(entity)?;
        if let Some(initialiser) = initialiser {
            let (ty, initialiser) = self.automatic_initialiser(entity.ty, initialiser)?;
            self.locals[id].ty = ty;
            self.emit(Statement::Initialise(id, initialiser));
        }
        self.reserve_frame(id)?;
        self.add_cleanup(entity)
    }

    /// Counts a local object towards the size of its function's frame.
    pub(super) fn reserve_frame(&mut self, id: LocalId) -> Checked<()> {
        let Local { ty, alignment, .. } = self.locals[id];
        self.body.frame_bytes += self.object_size(ty)? + alignment - 1;
        if self.body.frame_bytes > MAX_OBJECT_BYTES {
            self.body.frame_bytes = 0;
            return self.fail(format!(
                "the locals of a function may have {MAX_OBJECT_BYTES} bytes in all"
            ));
        }
        Ok(())
    }

    /// Allocates an array on the stack, until its scope is left.
    fn variable_length_array(&mut self, entity: &Entity<'_>) -> Checked<()> {
        let mark = self.node(
            ExprKind::Intrinsic(Intrinsic::StackSave, Vec::new()),
            Type::ADDRESS,
        );
        let mark = self.keep("stack", mark);
        let size = self.size_of(entity.ty)?;
        let alignment = self
            .types
            .alignment(entity.ty)
            .max(entity.attributes.packing.at_least.unwrap_or(1));
        let memory = self.stack_memory(size, alignment)?;
        let pointer = self.types.pointer_to(entity.ty);
        let memory = self.convert(memory, pointer);
        let pointer = self.keep(self.text(entity.name.spelling), memory);
        let mark = self.local_value(mark);
        let release = self.node(
            ExprKind::Intrinsic(Intrinsic::StackRestore, vec![mark]),
            Type::VOID,
        );
        self.enter_region("the scope of a variable-length array", Some(release));
        self.declare(entity.name, Meaning::Indirect(pointer))
    }

    pub(super) fn stack_memory(&mut self, mut size: ExprId, alignment: u64) -> Checked<ExprId> {
        let is_natural = alignment <= MAX_NATURAL_ALIGNMENT;
        if !is_natural {
            size = self.binary_with(BinaryOp::Add, size, alignment);
        }
        let memory = self.node(
            ExprKind::Intrinsic(Intrinsic::StackAllocate, vec![size]),
            Type::ADDRESS,
        );
        if is_natural {
            return Ok(memory);
        }
        self.with_bindings(|it| {
            let memory = it.bind(memory);
            Ok(it.aligned_up(memory, alignment))
        })
    }

    fn add_cleanup(&mut self, entity: &Entity<'_>) -> Checked<()> {
        if let Some(function) = entity.attributes.cleanup {
            let (function, object) = (self.value(function)?, self.name(entity.name.spelling)?);
            let address = self.address(object);
            let call = self.apply(function, vec![address])?;
            self.enter_region("the scope of a variable with a `cleanup`", Some(call));
        }
        Ok(())
    }
}
