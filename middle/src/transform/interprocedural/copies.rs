//! Copies of functions, and code that is put in front of a body.

use crate::ir::{Builder, FuncId, Function, Inst, InstData, Linkage, Module};

/// The calls of `id` in `function`.
pub(crate) fn calls_of(function: &Function, id: FuncId) -> Vec<Inst> {
    let is_wanted = |&inst: &Inst| function.data(inst).callee() == Some(id);
    function.all_insts().filter(is_wanted).collect()
}

pub(crate) fn redirect(function: &mut Function, call: Inst, to: FuncId) {
    let mut data = function.data(call).clone();
    if let InstData::Call { callee, .. } = &mut data {
        *callee = to;
    }
    function.replace_data(call, data);
}

/// Adds an internal copy of a defined function, which calls itself where that did.
pub(crate) fn copy_function(module: &mut Module, id: FuncId) -> FuncId {
    let mut body = module.body(id).expect("the function is defined").clone();
    let declaration = module.declaration(id).clone();
    let copy = module.declare(&declaration.name, declaration.signature, Linkage::Internal);
    calls_of(&body, id)
        .into_iter()
        .for_each(|call| redirect(&mut body, call, copy));
    module.define(copy, body);
    copy
}

/// Replaces the body of `id` by what `build` puts in its emptied entry block. The parameters stay.
pub(crate) fn set_front(module: &mut Module, id: FuncId, build: impl FnOnce(&mut Builder<'_>)) {
    let function = module.body_mut(id).expect("the function is defined");
    let (entry, first) = (function.entry(), function.first_inst(function.entry()));
    let span = function.terminator_span(entry);
    function.split_block(first.expect("a block has a terminator"), "old");
    build(Builder::at_end(function, entry).at(span));
    function.remove_unreachable_blocks();
}

/// Ends the current block by returning what `callee` makes of this function's parameters.
pub(crate) fn forward_to(builder: &mut Builder<'_>, callee: FuncId) {
    let arguments = builder.function().params().to_vec();
    let result = builder.call(callee, builder.function().result_type(), &arguments);
    builder.ret(result);
}
