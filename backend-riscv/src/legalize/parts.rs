//! Runs the [parts](Intrinsic::Part) of a function on a pool of threads, which `pool.ir` implements.
//!
//! ```text
//! f(a, b):              data = {a, b};  f.one(data, WHOLE)
//! f.one(data, part):    a, b = data;  the old body, in which `part(count, work)` is:
//!                           if (part == WHOLE) { run(f.one, data, count, work, threads); return }  else `part`
//! ```

use crate::Options;
use std::borrow::Cow;
use sysyc_middle::analysis::reverse_postorder;
use sysyc_middle::ir::{
    self, Builder, Fact, FuncId, Function, Inst, InstData, Intrinsic, Linkage, Module, Position,
    Predicate, Signature, Type, UnaryOp, Value, ValueDef,
};
use sysyc_middle::transform::{CloneMap, Region};

const POOL: &str = include_str!("pool.ir");
/// What the pool exports. It is weak, so a program of many objects has one pool.
const RUN: &str = "sysyc.run_parts";
/// In place of the number of a part: the call has not been divided yet.
const WHOLE: i64 = -1;
/// The room for each argument.
const SLOT_BYTES: u32 = 8;

impl Options {
    /// `module` with a pool of [`threads`](Self::threads) in place of each [`Intrinsic::Part`], if it has any.
    /// [`compile`](crate::compile) does this itself.
    pub fn with_thread_pool<'m>(&self, module: &'m Module) -> Cow<'m, Module> {
        if divided(module).is_empty() {
            return Cow::Borrowed(module);
        }
        let mut whole = module.clone();
        if module.function_named(RUN).is_none() {
            let mut pool = ir::parse(POOL).expect("it is well formed");
            // Its spans are not in the program's source.
            for id in pool.functions().collect::<Vec<FuncId>>() {
                pool.edit_body(id, |body, _| body.clear_spans());
            }
            // It has no subscript, and no loop without input or output.
            let facts = [
                Fact::LoopsEnd,
                Fact::SubscriptsInRange,
                Fact::SmallObjects,
                Fact::ExtentsHold,
            ];
            facts.into_iter().for_each(|it| pool.assume(it));
            whole = ir::link(vec![whole, pool], &|_| true).expect("the pool's only name is new");
        }
        let run = whole.function_named(RUN).expect("the pool has it");
        for id in divided(&whole) {
            divide(&mut whole, id, run, self.threads.count());
        }
        Cow::Owned(whole)
    }
}

fn divisions(module: &Module, function: &Function) -> Vec<Inst> {
    let is_part = |it| module.declaration(it).intrinsic == Some(Intrinsic::Part);
    let divides = |&it: &Inst| function.data(it).callee().is_some_and(is_part);
    function.all_insts().filter(divides).collect()
}

fn divided(module: &Module) -> Vec<FuncId> {
    let is_declared = module
        .functions()
        .any(|it| module.declaration(it).intrinsic == Some(Intrinsic::Part));
    let found = module
        .bodies()
        .filter(|it| is_declared && !divisions(module, it.1).is_empty());
    found.map(|it| it.0).collect()
}

fn divide(module: &mut Module, id: FuncId, run: FuncId, threads: u32) {
    let (declaration, signature) = (
        module.declaration(id).clone(),
        Signature::new([Type::Ptr, Type::I32], None),
    );
    let inner = module.declare(
        &format!("{}.one", declaration.name),
        signature.clone(),
        Linkage::Local,
    );
    let old = module.body(id).expect("it has a body");
    let span = old.terminator_span(old.entry());

    let mut front = Function::new(&declaration.signature);
    let entry = front.entry();
    let builder = &mut Builder::at_end(&mut front, entry);
    let data = builder
        .at(span)
        .alloca(Type::I64, old.params().len().max(1) as u32);
    let mut body = Function::new(&signature);
    let entry = body.entry();
    let loader = &mut Builder::at_end(&mut body, entry);
    loader.at(span);
    let mut map = CloneMap::default();
    for (at, &param) in old
        .params()
        .iter()
        .enumerate()
        .filter(|it| !old.uses(*it.1).is_empty())
    {
        let (argument, received) = (
            builder.function().params()[at],
            loader.function().params()[0],
        );
        let (to, from) = (slot(builder, data, at), slot(loader, received, at));
        // A truth value cannot be stored.
        let copy = match old.type_of(param) {
            Type::I1 => {
                let word = builder.unary(UnaryOp::ZExt, Type::I32, argument);
                builder.store(word, to);
                let word = loader.load(Type::I32, from);
                loader.compare_with(Predicate::Ne, word, 0)
            }
            ty => {
                builder.store(argument, to);
                loader.load(ty, from)
            }
        };
        map.substitute(param, copy);
    }
    let whole = builder.constant(WHOLE as i32);
    builder.call(inner, None, &[data, whole]);
    builder.ret(None);

    append_body(&mut body, old, map);
    for call in divisions(module, &body) {
        hand_out(&mut body, call, (inner, run), threads);
    }
    module.define(id, front);
    module.define(inner, body);
}

fn slot(builder: &mut Builder<'_>, data: Value, at: usize) -> Value {
    let index = builder.constant(at as i32);
    builder.elem(data, index, SLOT_BYTES, None)
}

/// Lets the entry block of `function` go on with a copy of `old`, whose parameters `map` has.
fn append_body(function: &mut Function, old: &Function, mut map: CloneMap) {
    for value in old.values() {
        match old.def(value) {
            ValueDef::Constant(constant) => map.substitute(value, function.constant(constant)),
            _ if !old.uses(value).is_empty()
                && let Some(symbol) = old.as_symbol(value) =>
            {
                map.substitute(value, function.address_of(symbol))
            }
            _ => {}
        }
    }
    let entry = function.entry();
    let map = Region::capture(old, &reverse_postorder(old)).instantiate(function, entry, map);
    Builder::at_end(function, entry).jump(map.block(old.entry()));
    // Only the first block may have locals.
    function.merge_into_predecessor(map.block(old.entry()));
}

fn hand_out(function: &mut Function, call: Inst, (inner, run): (FuncId, FuncId), threads: u32) {
    let (before, span) = (function.block_of(call), function.span(call));
    let asked: Vec<Value> = function.data(call).operands().collect();
    let [data, part] = [0, 1].map(|it| function.params()[it]);
    let rest = function.split_block(call, "part");
    function.replace_with_value(call, part);
    for inst in function.insts(rest).collect::<Vec<Inst>>() {
        if let InstData::Alloca { .. } = function.data(inst) {
            function.move_inst(inst, Position::End(before));
        }
    }
    let (whole, address) = (
        function.add_block_before(rest, "whole"),
        function.function_address(inner),
    );
    let builder = &mut Builder::at_end(function, before);
    let is_whole = builder.at(span).compare_with(Predicate::Eq, part, WHOLE);
    builder.branch(is_whole, whole, rest);
    builder.switch_to(whole);
    let threads = builder.constant(threads as i32);
    builder.call(
        run,
        None,
        &[&[address, data], &asked[..], &[threads]].concat(),
    );
    builder.ret(None);
}
