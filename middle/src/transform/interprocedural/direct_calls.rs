//! `direct-calls`: calls a function by its name where the address that is called is known.
//!
//! The address may have come from a constant table, from a field that was just stored, or from the caller. A
//! function whose address is then no longer taken has only known callers. The new calls are offered to the inliner.

use super::inline::inline_calls_of;
use super::unused::remove_unused;
use crate::ir::{FuncId, Function, Inst, InstData, Intrinsic, Linkage, Module, Promise, Symbol};
use crate::pass::ModuleContext;
use rustc_hash::FxHashSet;

pub(crate) fn run(module: &mut Module, context: &mut ModuleContext<'_>) {
    let mut callees = FxHashSet::default();
    for id in module.functions().collect::<Vec<FuncId>>() {
        module.edit_body(id, |function, module| {
            let direct = |call| Some((call, direct_form(function, module, call)?));
            for (call, data) in function.all_insts().filter_map(direct).collect::<Vec<_>>() {
                callees.extend(data.callee());
                function.replace_data(call, data);
                let context = &mut context.function(module, id);
                context.applied(function.span(call), "call through an address made direct");
                context.count("calls made direct", 1);
            }
        });
    }
    if !callees.is_empty() {
        close_callers(module, context, &callees);
        inline_calls_of(module, context, &|id| callees.contains(&id));
    }
}

/// The position of the address that `call` calls, if it calls one.
pub(super) fn target_position(function: &Function, module: &Module, call: Inst) -> Option<usize> {
    let declaration = module.declaration(function.data(call).callee()?);
    (declaration.intrinsic == Some(Intrinsic::Call)).then(|| declaration.signature.params.len() - 1)
}

fn direct_form(function: &Function, module: &Module, call: Inst) -> Option<InstData> {
    let position = target_position(function, module, call)?;
    let target = function.as_symbol(function.data(call).operand(position)?)?;
    calling(function, module, call, target)
}

/// What does the same as `call`, which calls an address, where that is the address of `target`.
pub(super) fn calling(
    function: &Function,
    module: &Module,
    call: Inst,
    target: Symbol,
) -> Option<InstData> {
    let position = target_position(function, module, call)?;
    let mut data = function.data(call).clone();
    let InstData::Call {
        callee, arguments, ..
    } = &mut data
    else {
        return None;
    };
    arguments.remove(position);
    let Symbol::Function(target) = target else {
        return None;
    };
    let (mut expected, declaration) = (
        module.declaration(*callee).signature.clone(),
        module.declaration(target),
    );
    expected.params.pop();
    // With other types the call is whatever the machine makes of it. A second return needs care that the
    // passes so far have not taken.
    let is_plain = declaration.intrinsic.is_none() && !declaration.promises(Promise::ReturnsTwice);
    (declaration.signature == expected && is_plain).then_some(())?;
    *callee = target;
    Some(data)
}

/// Makes those of `functions` internal that neither the linker nor an address leads to.
pub(super) fn close_callers(
    module: &mut Module,
    context: &mut ModuleContext<'_>,
    functions: &FxHashSet<FuncId>,
) {
    remove_unused(module, context);
    let mut exposed: FxHashSet<Symbol> = module.roots().collect();
    exposed.extend(module.globals().flat_map(|(_, it)| it.references()));
    for (_, body) in module.bodies() {
        let used = body.values().filter(|&it| !body.uses(it).is_empty());
        exposed.extend(used.filter_map(|it| body.as_symbol(it)));
    }
    for id in module
        .functions()
        .filter(|it| functions.contains(it))
        .collect::<Vec<FuncId>>()
    {
        let declaration = module.declaration(id);
        let has_plain_signature =
            !declaration.signature.variadic && declaration.signature.result_pair.is_none();
        if declaration.linkage == Linkage::Local
            && has_plain_signature
            && !exposed.contains(&Symbol::Function(id))
        {
            module.set_linkage(id, Linkage::Internal);
        }
    }
}
