//! `globals`: makes global variables constant, local or gone.
//!
//! One that is never written becomes a constant. One that is never read loses its stores. A small
//! one that only the entry point names becomes a local of it, in a closed world, where that runs once.

use super::unused::remove_unused;
use crate::analysis::{Object, PointsTo, ProgramFacts, address_uses};
use crate::ir::{
    AddressUse, Builder, Contents, Fact, FuncId, Function, GlobalId, Inst, Module, ValueDef,
};
use crate::pass::ModuleContext;
use crate::transform::support::remove_if_dead;
use cranelift_entity::SecondaryMap;

/// The most elements of a global that is made local, and must then be initialised by code.
const MAX_LOCAL_ELEMENTS: u32 = 16;

#[derive(Clone, Default)]
struct Usage {
    read: bool,
    written: bool,
    functions: Vec<FuncId>,
}

pub(crate) fn run(module: &mut Module, context: &mut ModuleContext<'_>) {
    let program = context.program(module);
    let usage = survey(module, &program);
    let entry = module.entry_point().filter(|&id| {
        module.assumes(Fact::ClosedWorld) && program.call_graph().callers(id).is_empty()
    });
    for id in module.functions().collect::<Vec<FuncId>>() {
        let removed = module
            .body_mut(id)
            .map(|body| remove_unread_stores(body, &usage));
        context.count("stores to unread globals removed", removed.unwrap_or(0));
    }
    let variables = module.globals().filter(|(_, it)| !it.constant);
    for id in variables.map(|(id, _)| id).collect::<Vec<GlobalId>>() {
        // Outside code may look at an escaped global after the entry point has returned.
        let is_private =
            |&it: &FuncId| usage[id].functions == [it] && !program.has_global_escaped(id);
        if !usage[id].written {
            module.global_mut(id).constant = true;
            context.count("globals made constant", 1);
        } else if let Some(entry) = entry.filter(|it| usage[id].read && is_private(it)) {
            let made = module.edit_body(entry, |function, module| make_local(function, module, id));
            context.count("globals made local", (made == Some(true)).into());
        }
    }
    remove_unused(module, context);
}

fn survey(module: &Module, program: &ProgramFacts) -> SecondaryMap<GlobalId, Usage> {
    let mut usage: SecondaryMap<GlobalId, Usage> = SecondaryMap::new();
    for (id, _) in module
        .globals()
        .filter(|it| program.has_global_escaped(it.0))
    {
        (usage[id].read, usage[id].written) = (true, true);
    }
    for (id, body) in module.bodies() {
        for value in body.values().filter(|&it| !body.uses(it).is_empty()) {
            let ValueDef::Global(global) = body.def(value) else {
                continue;
            };
            let usage = &mut usage[global];
            usage.functions.push(id);
            for (operand, kind) in address_uses(body, value) {
                let param = Object::Param(operand.position() as u32);
                let (read, written) = match kind {
                    AddressUse::Argument(callee) => {
                        let effects = program.effects(callee);
                        (effects.reads.covers(param), effects.writes.covers(param))
                    }
                    _ => (kind == AddressUse::Read, kind == AddressUse::Write),
                };
                usage.read |= read;
                usage.written |= written;
            }
        }
    }
    usage
}

fn remove_unread_stores(function: &mut Function, usage: &SecondaryMap<GlobalId, Usage>) -> usize {
    let is_unread = |object| matches!(object, Object::Global(id) if !usage[id].read);
    let is_unseen = |&inst: &Inst| {
        let written = function
            .data(inst)
            .accessed_address()
            .filter(|_| function.data(inst).writes_or_calls());
        written.is_some_and(|it| PointsTo::of(function, it).iter().all(is_unread))
    };
    let stores: Vec<Inst> = function.all_insts().filter(is_unseen).collect();
    for &store in &stores {
        let address = function.data(store).accessed_address();
        function.remove_inst(store);
        address
            .into_iter()
            .for_each(|it| remove_if_dead(function, it));
    }
    stores.len()
}

fn make_local(function: &mut Function, module: &Module, id: GlobalId) -> bool {
    let global = module.global(id);
    let Contents::Elements {
        ty,
        count: count @ ..=MAX_LOCAL_ELEMENTS,
        ..
    } = global.contents
    else {
        return false;
    };
    let start = function.after_phis(function.entry());
    let mut builder = Builder::new(function, start);
    let local = builder.alloca(ty, count);
    for index in 0..count {
        let initial = global.initial_value(ty, (index * ty.bytes()).into());
        let initial = initial.map(|it| builder.constant(it));
        let subscript = builder.constant(index as i32);
        let element = if index == 0 {
            local
        } else {
            builder.elem(local, subscript, ty.bytes(), Some(count))
        };
        builder.store(initial.expect("the element exists"), element);
    }
    function.name_value(local, module.global_name(id));
    let address = function.global_address(id);
    function.replace_uses(address, local);
    true
}
