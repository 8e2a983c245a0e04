//! Both sides of a call: making one, receiving the parameters, and returning.

use sysyc_middle::ir::{self, Constant, Intrinsic, Value};

use super::access::Place;
use super::passing::Plan;
use super::{Lowerer, Operand};
use crate::typed::*;
use crate::types::abi::Passing;
use crate::types::{Type, WORD_BYTES};

enum Callee {
    Symbol(ir::Symbol),
    Address(Value),
}

impl Lowerer<'_, '_> {
    pub(super) fn call(&mut self, callee: ExprId, arguments: &[ExprId], site: Site) -> Operand {
        let exprs = &self.program.exprs;
        let function = self
            .types
            .pointee(exprs[callee].ty)
            .and_then(|it| self.types.function(it));
        let function = function.expect("only functions are called");
        let types: Vec<Type> = arguments.iter().map(|&it| exprs[it].ty).collect();
        let named = function.is_variadic.then_some(function.parameters.len());
        let plan = Plan::new(self.types, function.result, &types, named);
        let symbol = match exprs[callee].kind {
            ExprKind::Address(place) => match exprs[place].kind {
                ExprKind::Symbol(id) => Some(id),
                _ => None,
            },
            _ => None,
        };
        let callee = match symbol {
            Some(id) => Callee::Symbol(self.symbols.callee(id, &plan.signature)),
            None => Callee::Address(self.scalar(callee)),
        };
        let mut scalars = Vec::new();
        for (&argument, (ty, passing)) in arguments.iter().zip(&plan.arguments) {
            let value = self.value(argument);
            scalars.extend(self.cut(value, *ty, passing));
        }
        self.at(site);
        let result = self.invoke(callee, &plan, scalars);
        if symbol.is_some_and(|it| self.program.symbols[it].properties.never_returns) {
            self.intrinsic(Intrinsic::Unreachable, None, &[]);
            self.return_anything();
            self.enter_nowhere();
        }
        result
    }

    /// Calls a function of libgcc or libatomic.
    pub(super) fn call_helper(
        &mut self,
        name: &str,
        result: Type,
        arguments: &[(Operand, Type)],
    ) -> Operand {
        let types: Vec<Type> = arguments.iter().map(|it| it.1).collect();
        let plan = Plan::new(self.types, result, &types, None);
        let scalars = arguments.iter().zip(&plan.arguments);
        let scalars = scalars
            .flat_map(|(&(value, ty), (_, passing))| self.cut(value, ty, passing))
            .collect();
        let callee = Callee::Symbol(self.symbols.helper(name, &plan.signature));
        self.invoke(callee, &plan, scalars)
    }

    fn invoke(&mut self, callee: Callee, plan: &Plan, mut scalars: Vec<Value>) -> Operand {
        let ((ty, passing), signature) = (&plan.result, &plan.signature);
        let room = plan
            .has_result_address()
            .then(|| match signature.result_pair {
                Some(_) => self.words(2 * WORD_BYTES),
                None => self.temporary(*ty),
            });
        scalars.splice(0..0, room);
        let target = match callee {
            Callee::Symbol(ir::Symbol::Function(id))
                if self.symbols.module.declaration(id).signature == *signature =>
            {
                id
            }
            // Where the types are not those of the declaration, the call goes by the address too.
            _ => {
                let address = match callee {
                    Callee::Symbol(symbol) => self
                        .builder
                        .function_mut()
                        .address_of(self.symbols.expose(symbol)),
                    Callee::Address(address) => address,
                };
                scalars.insert(signature.params.len(), address);
                let mut signature = signature.clone();
                signature.params.push(ir::Type::Ptr);
                self.symbols.module.intrinsic(Intrinsic::Call, signature)
            }
        };
        let result = self.builder.call(target, signature.result, &scalars);
        let returned: Vec<Value> = match (room, signature.result_pair) {
            (Some(room), Some(pair)) => pair
                .map(|(part, at)| self.load(part, Place::new(room, *ty), at.into()))
                .into(),
            _ => room.or(result).into_iter().collect(),
        };
        self.join(&mut returned.into_iter(), *ty, passing)
    }

    pub(super) fn receive_parameters(&mut self) {
        let params = self.builder.function().params().to_vec();
        let mut scalars = params
            .into_iter()
            .skip(self.plan.has_result_address().into());
        for (&(_, id), (passed, passing)) in self.source.parameters.iter().zip(&self.plan.arguments)
        {
            let local = &self.program.locals[id];
            let value = self.join(&mut scalars, *passed, passing);
            match value {
                // The memory is this call's own already.
                Operand::Memory(address) if local.alignment <= WORD_BYTES => {
                    self.builder.function_mut().name_value(address, local.name);
                    self.homes.insert(id, Place::new(address, local.ty));
                    continue;
                }
                Operand::Scalar(param) => self.builder.function_mut().name_value(param, local.name),
                _ => {}
            }
            let (value, mut home) = (self.convert(value, *passed, local.ty), self.home(id));
            // No other thread can know of it yet.
            if home.is_atomic() {
                home.ty = home.ty.unqualified();
            }
            self.write(home, value);
        }
    }

    /// Ends the block. The result is taken before the regions are left, whose cleanups might change it.
    pub(super) fn return_value(&mut self, value: Operand, exit: Exit) {
        let ((ty, passing), pair) = (&self.plan.result, self.plan.signature.result_pair);
        let room = self
            .plan
            .has_result_address()
            .then(|| Place::new(self.builder.function().params()[0], *ty));
        let mut result = None;
        match (room, passing) {
            (Some(room), Passing::Reference) => _ = self.write(room, value),
            (Some(room), _) => {
                for (scalar, (_, offset)) in self
                    .cut(value, *ty, passing)
                    .into_iter()
                    .zip(pair.into_iter().flatten())
                {
                    self.store(scalar, room, offset.into());
                }
            }
            (None, _) => result = self.cut(value, *ty, passing).pop(),
        }
        self.leave(exit);
        self.builder.ret(result);
    }

    /// Ends the block where the program gives no result. `main` must then give 0, and others may.
    pub(super) fn return_anything(&mut self) {
        let zero = self
            .plan
            .signature
            .result
            .map(|it| self.builder.constant(Constant::zero(it)));
        self.builder.ret(zero);
    }
}
