//! Calls of methods, and `new`.

use sysyc_middle::ir::{BinaryOp, Inst, Intrinsic, Predicate, Span, Type, Value};

use super::basic::takes_site;
use super::body::Body;
use super::dispatch::{Routine, Selector, Target};
use super::layout::WORD_BYTES;
use super::recursion::Call;
use super::runtime::Failure;
use super::type_of;
use crate::typed::{ClassId, ExprId, ExprKind, MethodId};

impl Body<'_, '_> {
    /// Gives the result, and the class as which it is held.
    pub(super) fn call_method(
        &mut self,
        receiver: ExprId,
        id: MethodId,
        is_static: bool,
        arguments: &[ExprId],
        span: Span,
    ) -> (Value, ClassId) {
        let program = self.lowering.program;
        let method = &program.methods[id];
        // The arguments come before the receiver.
        let typed = arguments.iter().zip(&method.formals);
        let mut values: Vec<Value> = typed
            .map(|(&it, &formal)| self.value(it, program.locals[formal].class))
            .collect();
        values.insert(0, self.object(receiver, span, Failure::DispatchOnVoid));
        values.extend(takes_site(program, id).then(|| self.site()));
        let class = method.result.unwrap_or(ClassId::OBJECT);
        if is_static {
            let call = self.call_routine(Routine::Method(id), &values);
            return (self.result(call), class);
        }
        let selector = Selector::Method(method.root);
        (
            self.dispatch(
                selector,
                (values[0], program.exprs[receiver].class),
                &values,
                type_of(class),
            ),
            class,
        )
    }

    /// The value of `id` as an object. If it is void, the program stops at `span`.
    pub(super) fn object(&mut self, id: ExprId, span: Span, failure: Failure) -> Value {
        let (expr, object) = (
            &self.lowering.program.exprs[id],
            self.value(id, ClassId::OBJECT),
        );
        self.at(span);
        if !expr.class.is_value()
            && !matches!(
                expr.kind,
                ExprKind::SelfObject | ExprKind::New | ExprKind::NewLikeSelf
            )
        {
            let is_void = self.compare_with_void(Predicate::Eq, object);
            self.fail_if(is_void, failure);
        }
        object
    }

    pub(super) fn new_object(&mut self, class: ClassId) -> Value {
        if class.is_value() {
            return self.default(class);
        }
        let site = self.site();
        let call = self.call_routine(Routine::New(class), &[site]);
        self.result(call)
    }

    /// `new SELF_TYPE`, where `self` conforms to `class`.
    pub(super) fn new_like_self(&mut self, class: ClassId) -> Value {
        let site = self.site();
        self.dispatch(
            Selector::New,
            (self.first_param(), class),
            &[site],
            Type::Ptr,
        )
    }

    pub(super) fn call_routine(&mut self, routine: Routine, arguments: &[Value]) -> Inst {
        let callee = self.lowering.function(routine);
        let inst = self.call_function(callee, arguments);
        self.note_call(inst, Target::Function(callee))
    }

    fn note_call(&mut self, inst: Inst, target: Target) -> Inst {
        self.lowering.calls.push(Call {
            caller: self.id,
            inst,
            target,
        });
        inst
    }

    fn dispatch(
        &mut self,
        selector: Selector,
        (object, class): (Value, ClassId),
        arguments: &[Value],
        result: Type,
    ) -> Value {
        // No object has such a class, so the test for void has failed.
        let Some(target) = self.lowering.target(selector, class) else {
            self.stop();
            return self.go_on_nowhere(result);
        };
        let inst = match target {
            Target::Function(callee) => self.call_function(callee, arguments),
            Target::Table(..) => {
                let (table, start) = self.lowering.dispatch_table(selector, class);
                let entries = self.address_in((table, start as i64 * i64::from(WORD_BYTES)));
                let (tags, tag) = (
                    self.lowering.layout.tags(self.lowering.program, class),
                    self.tag(object),
                );
                let index = self
                    .builder
                    .binary_with(BinaryOp::Sub, tag, tags.start.into());
                let entry =
                    self.builder
                        .elem(entries, index, WORD_BYTES, Some(tags.end - tags.start));
                let address = self.builder.load(Type::Ptr, entry);
                self.intrinsic(
                    Intrinsic::Call,
                    &[arguments, &[address]].concat(),
                    Some(result),
                )
            }
        };
        self.note_call(inst, target);
        self.result(inst)
    }
}
