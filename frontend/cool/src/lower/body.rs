//! One function under construction, and the small steps that all parts of the lowering take in it.

use rustc_hash::FxHashMap;
use sysyc_middle::ir::{
    Block, Builder, Constant, FuncId, Function, GlobalId, Inst, InstData, Intrinsic, Odds,
    Predicate, Signature, Span, Type, Value,
};

use super::Lowering;
use super::dispatch::Routine;
use super::runtime::{Failure, Service};
use crate::typed::{self, ClassId, LocalId, MethodId};

pub(super) struct Body<'b, 'p> {
    pub(super) lowering: &'b mut Lowering<'p>,
    pub(super) id: FuncId,
    pub(super) builder: Builder<'b>,
    /// The `alloca` of each local, by its number.
    locals: FxHashMap<u32, Value>,
    span: Span,
}

impl<'b, 'p> Body<'b, 'p> {
    pub(super) fn new(
        lowering: &'b mut Lowering<'p>,
        id: FuncId,
        function: &'b mut Function,
    ) -> Self {
        let entry = function.entry();
        Body {
            lowering,
            id,
            builder: Builder::at_end(function, entry),
            locals: FxHashMap::default(),
            span: Span::default(),
        }
    }

    pub(super) fn define(mut self, routine: Routine) {
        let result = match routine {
            Routine::Entry => return self.entry(),
            Routine::Program => {
                self.evaluate(
                    self.lowering
                        .program
                        .start
                        .expect("the checker has found it"),
                    None,
                );
                None
            }
            Routine::New(class) => Some(self.make_object(class)),
            Routine::Initialise(class) => {
                self.initialise(class);
                None
            }
            Routine::Method(id) => Some(self.method(id)),
        };
        self.builder.ret(result);
    }

    fn entry(&mut self) {
        let options = self.lowering.options;
        let tables = [
            self.lowering.class_shapes(),
            self.lowering.class_names(),
            self.lowering.files(),
        ];
        let mut arguments = tables.map(|it| self.builder.global_address(it)).to_vec();
        arguments.push(
            self.builder
                .constant(i32::from(options.stress) | i32::from(options.statistics) << 1),
        );
        let (top, limit) = (
            self.service_result(Service::Start, &arguments),
            self.service_result(Service::StackLimit, &[]),
        );
        let place = self
            .builder
            .global_address(self.lowering.runtime.stack_limit);
        self.builder.store(limit, place);
        // The interpreter has no stack in memory, and gets no new one.
        let has_stack = self.compare_with_void(Predicate::Ne, top);
        self.when(has_stack, "own.stack", None, |it| {
            _ = it.intrinsic(Intrinsic::StackRestore, &[top], None)
        });
        self.call_routine(Routine::Program, &[]);
        self.call_service(Service::Exit, &[]);
        self.stop();
    }

    fn method(&mut self, id: MethodId) -> Value {
        let method = &self.lowering.program.methods[id];
        let params = self.builder.function().params().to_vec();
        self.builder.function_mut().name_value(params[0], "self");
        match method.body {
            typed::Body::Basic(basic) => self.basic_method(basic, &params),
            typed::Body::Written(body) => {
                self.at(method.span);
                (method.formals.iter().zip(&params[1..]))
                    .for_each(|(&local, &value)| self.bind(local, value));
                self.value(body, method.result.unwrap_or(ClassId::OBJECT))
            }
            typed::Body::Pending => unreachable!("every body has been checked"),
        }
    }

    /// Sets the source of what is added from now on.
    pub(super) fn at(&mut self, span: Span) {
        self.span = span;
        self.builder.at(span);
    }

    /// The line that is being lowered, as the runtime takes it.
    pub(super) fn site(&mut self) -> Value {
        self.builder
            .constant(self.lowering.source.line_index(self.span.start) as i32)
    }

    /// The first parameter, which in a method is `self`.
    pub(super) fn first_param(&self) -> Value {
        self.builder.function().params()[0]
    }

    pub(super) fn bind(&mut self, local: LocalId, value: Value) {
        let slot = self
            .builder
            .alloca(self.builder.function().type_of(value), 1);
        self.builder
            .function_mut()
            .name_value(slot, self.lowering.program.locals[local].name);
        self.builder.store(value, slot);
        self.locals.insert(local.as_u32(), slot);
    }

    pub(super) fn slot(&self, local: LocalId) -> Value {
        self.locals[&local.as_u32()]
    }

    pub(super) fn offset(&mut self, base: Value, bytes: impl Into<i64>) -> Value {
        match bytes.into() {
            0 => base,
            bytes => {
                let bytes = self.builder.constant(bytes);
                self.builder.ptr_add(base, bytes)
            }
        }
    }

    pub(super) fn address_in(&mut self, (global, bytes): (GlobalId, i64)) -> Value {
        let base = self.builder.global_address(global);
        self.offset(base, bytes)
    }

    pub(super) fn void(&mut self) -> Value {
        self.builder.constant(Constant::zero(Type::Ptr))
    }

    pub(super) fn compare_with_void(&mut self, predicate: Predicate, object: Value) -> Value {
        let void = self.void();
        self.builder.compare(predicate, object, void)
    }

    /// A new block, which follows the current one.
    pub(super) fn block(&mut self, name: &str) -> Block {
        let current = self.builder.block();
        self.builder.function_mut().add_block_after(current, name)
    }

    /// Does `work` if `condition` holds, which it does by these `odds`.
    pub(super) fn when(
        &mut self,
        condition: Value,
        name: &str,
        odds: Option<Odds>,
        work: impl FnOnce(&mut Self),
    ) {
        let (if_false, if_true) = (self.block(&format!("{name}.end")), self.block(name));
        self.builder.inst(InstData::Branch {
            condition,
            if_true,
            if_false,
            odds,
        });
        self.builder.switch_to(if_true);
        work(self);
        if self
            .builder
            .function()
            .terminator(self.builder.block())
            .is_none()
        {
            self.builder.jump(if_false);
        }
        self.builder.switch_to(if_false);
    }

    /// Goes on in `end`, where the `results` of the paths that lead there meet.
    pub(super) fn join(&mut self, end: Block, results: &[(Block, Value)]) -> Option<Value> {
        self.builder.switch_to(end);
        let ty = self.builder.function().type_of(results.first()?.1);
        Some(self.builder.phi(ty, results))
    }

    pub(super) fn call_function(&mut self, callee: FuncId, arguments: &[Value]) -> Inst {
        let result = self.lowering.module.declaration(callee).signature.result;
        self.builder.inst(InstData::Call {
            callee,
            result,
            arguments: arguments.into(),
        })
    }

    pub(super) fn intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        arguments: &[Value],
        result: Option<Type>,
    ) -> Inst {
        let params: Vec<Type> = arguments
            .iter()
            .map(|&it| self.builder.function().type_of(it))
            .collect();
        let callee = self
            .lowering
            .module
            .intrinsic(intrinsic, Signature::new(params, result));
        self.call_function(callee, arguments)
    }

    pub(super) fn result(&self, call: Inst) -> Value {
        self.builder
            .function()
            .result(call)
            .expect("the callee has a result")
    }

    pub(super) fn call_service(&mut self, service: Service, arguments: &[Value]) -> Inst {
        let callee = service.function(&mut self.lowering.module);
        self.call_function(callee, arguments)
    }

    /// The same, of a service that has a result.
    pub(super) fn service_result(&mut self, service: Service, arguments: &[Value]) -> Value {
        let call = self.call_service(service, arguments);
        self.result(call)
    }

    /// Ends the block by stopping the program. The message may name the class of a `tag`.
    pub(super) fn fail(&mut self, failure: Failure, tag: Option<Value>, site: Value) {
        let (failure, none) = (
            self.builder.constant(failure as i32),
            self.builder.constant(0),
        );
        self.call_service(Service::Fail, &[failure, tag.unwrap_or(none), site]);
        self.stop();
    }

    pub(super) fn fail_if(&mut self, condition: Value, failure: Failure) {
        let site = self.site();
        self.when(condition, "fail", Some(Odds::from_percent(0)), |it| {
            it.fail(failure, None, site)
        });
    }

    /// Ends a block whose end is never reached.
    pub(super) fn stop(&mut self) {
        self.intrinsic(Intrinsic::Unreachable, &[], None);
        let result = self.builder.function().result_type();
        let nothing = result.map(|ty| self.builder.constant(Constant::zero(ty)));
        self.builder.ret(nothing);
    }

    /// Goes on where control never comes, and gives a value of type `ty` for that.
    pub(super) fn go_on_nowhere(&mut self, ty: Type) -> Value {
        let nowhere = self.block("never");
        self.builder.switch_to(nowhere);
        self.builder.constant(Constant::zero(ty))
    }
}
