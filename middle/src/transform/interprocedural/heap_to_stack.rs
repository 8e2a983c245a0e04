//! `heap-to-stack`: makes a local of an allocated object that does not outlive its use.
//!
//! This is escape analysis (after Choi and others). An address is *confined* if it is only offset, accessed and compared,
//! or passed for a parameter that is confined in turn. It is then never merged with another, so an object
//! is dead when its allocation runs again, and one local serves a whole loop. `sroa` may go on to split that.

use crate::analysis::CallGraph;
use crate::ir::{
    AddressUse, Builder, FuncId, Function, Inst, InstData, Intrinsic, Module, Promise, Type, Value,
};
use crate::pass::ModuleContext;
use rustc_hash::{FxHashMap, FxHashSet};

/// The most bytes that one function takes from the heap into its frame.
const MAX_BYTES: i64 = 512;
/// The same for a function that may recurse, since each level pays for them in stack.
const MAX_RECURSIVE_BYTES: i64 = 64;

/// A function, and the position of one of its parameters.
type Parameter = (FuncId, usize);

/// What becomes of an address that does not escape within its own function.
#[derive(Default)]
struct Fate {
    passed_for: Vec<Parameter>,
    freed_by: Vec<Inst>,
}

pub(crate) fn run(module: &mut Module, context: &mut ModuleContext<'_>) {
    let allocates = |&id: &FuncId| {
        let declaration = module.declaration(id);
        declaration.promises(Promise::Allocates) && declaration.signature.result == Some(Type::Ptr)
    };
    let allocators: Vec<FuncId> = module.functions().filter(allocates).collect();
    if allocators.is_empty() {
        return;
    }
    let (graph, confined) = (CallGraph::new(module), confined_parameters(module));
    let called_back = in_hidden_cycles(module, &graph);
    let mut taken: FxHashMap<FuncId, i64> = FxHashMap::default();
    for &(id, call) in allocators.iter().flat_map(|&it| graph.callers(it)) {
        let may_recurse = graph.is_recursive(id) || called_back.contains(&id);
        let room = if may_recurse {
            MAX_RECURSIVE_BYTES
        } else {
            MAX_BYTES
        };
        module.edit_body(id, |function, module| {
            let object = function.result(call)?;
            let bytes = function
                .as_integer(function.data(call).operand(0)?)
                .filter(|&it| it > 0)?;
            let fate = fate_of(function, module, object)?;
            fate.passed_for
                .iter()
                .all(|it| confined.contains(it))
                .then_some(())?;
            // A local that is lent stays in memory, and then keeps a last call from becoming a jump.
            (!may_recurse || fate.passed_for.is_empty()).then_some(())?;
            // After a second return, the first object may still be in use.
            (!module.may_be_reentered(function)).then_some(())?;
            let (context, span) = (&mut context.function(module, id), function.span(call));
            let taken = taken.entry(id).or_default();
            if bytes > room - *taken {
                context.missed(
                    span,
                    "object left on the heap: it would grow the frame too much",
                );
                return None;
            }
            *taken += bytes;
            let words = (bytes as u32).div_ceil(Type::I64.bytes());
            let local = Builder::before(function, call).alloca(Type::I64, words);
            fate.freed_by
                .into_iter()
                .for_each(|it| function.remove_inst(it));
            function.replace_with_value(call, local);
            context.applied(span, "object moved from the heap to the stack");
            context.count("allocations removed", 1);
            Some(())
        });
    }
}

/// The functions that may recurse through an address, which the call graph does not show: they can be reached
/// from a function with unknown callers, and can reach a call of an address.
fn in_hidden_cycles(module: &Module, graph: &CallGraph) -> FxHashSet<FuncId> {
    let closure = |is_start: &dyn Fn(FuncId) -> bool, next: &dyn Fn(FuncId) -> Vec<FuncId>| {
        let mut open: Vec<FuncId> = module.functions().filter(|&it| is_start(it)).collect();
        let mut found = FxHashSet::default();
        while let Some(id) = open.pop() {
            if found.insert(id) {
                open.extend(next(id));
            }
        }
        found
    };
    let is_entrance = |id| {
        module.declaration(id).linkage.has_unknown_callers() && Some(id) != module.entry_point()
    };
    let is_indirect = |id| module.declaration(id).intrinsic == Some(Intrinsic::Call);
    let below = closure(&is_entrance, &|id| {
        graph.calls(id).iter().map(|it| it.1).collect()
    });
    let above = closure(&is_indirect, &|id| {
        graph.callers(id).iter().map(|it| it.0).collect()
    });
    &below & &above
}

/// The parameters that are confined: all, less those from which a chain of calls leads to an escape.
fn confined_parameters(module: &Module) -> FxHashSet<Parameter> {
    let mut confined = FxHashSet::default();
    let mut passers: FxHashMap<Parameter, Vec<Parameter>> = FxHashMap::default();
    for (id, body) in module.bodies() {
        let parameters = body.params().iter().enumerate();
        for (position, &address) in parameters.filter(|it| body.type_of(*it.1) == Type::Ptr) {
            // Only the function that makes the local can drop the call that frees it.
            if let Some(fate) = fate_of(body, module, address).filter(|it| it.freed_by.is_empty()) {
                confined.insert((id, position));
                for onward in fate.passed_for {
                    passers.entry(onward).or_default().push((id, position));
                }
            }
        }
    }
    let mut escaping: Vec<Parameter> = passers
        .keys()
        .copied()
        .filter(|it| !confined.contains(it))
        .collect();
    while let Some(parameter) = escaping.pop() {
        let passers = passers.remove(&parameter).unwrap_or_default();
        escaping.extend(passers.into_iter().filter(|it| confined.remove(it)));
    }
    confined
}

fn fate_of(function: &Function, module: &Module, object: Value) -> Option<Fate> {
    let (mut fate, mut open) = (Fate::default(), vec![object]);
    while let Some(address) = open.pop() {
        for operand in function.uses(address) {
            let (inst, position) = (operand.inst(), operand.position());
            let data = function.data(inst);
            match data.address_use(position) {
                AddressUse::Read | AddressUse::Write | AddressUse::Inspect => {}
                AddressUse::Derive
                    if matches!(data, InstData::Elem { .. } | InstData::PtrAdd { .. }) =>
                {
                    open.extend(function.result(inst));
                }
                AddressUse::Argument(callee)
                    if module.declaration(callee).promises(Promise::Frees) =>
                {
                    (address == object && position == 0 && function.result(inst).is_none())
                        .then_some(())?;
                    fate.freed_by.push(inst);
                }
                AddressUse::Argument(callee) if only_accesses(module, callee) => {}
                AddressUse::Argument(callee) => fate.passed_for.push((callee, position)),
                _ => return None,
            }
        }
    }
    Some(fate)
}

/// Whether an outside function cannot tell a local from the heap. One that keeps no address may still free it.
fn only_accesses(module: &Module, id: FuncId) -> bool {
    let declaration = module.declaration(id);
    matches!(
        declaration.intrinsic,
        Some(Intrinsic::Copy | Intrinsic::CopyApart | Intrinsic::Fill)
    ) || (declaration.promises(Promise::NoCapture) && declaration.promises(Promise::OnlyArguments))
}
