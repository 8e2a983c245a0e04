//! `memoize`: remembers the results of a recursion that has no effects and may repeat its calls.
//!
//! The function is copied twice. One copy looks its arguments up in a table of fixed size, where a
//! new entry simply replaces an old one. The other is plain. Each miss costs a credit and each hit
//! earns some, and once none is left only the plain copy runs. So a recursion that does not repeat
//! itself pays for a few thousand lookups in all.
//!
//! Memory, and parameters that are only passed on, cannot change during an outermost call. Where
//! the result may depend on them, each outermost call gets a new stamp, which entries must bear.

use super::copies::{calls_of, copy_function, forward_to, redirect, set_front};
use super::splice::Callee;
use crate::analysis::ProgramFacts;
use crate::ir::{
    BinaryOp, Block, Builder, Fact, FuncId, Function, Global, GlobalId, Inst, Module, Position,
    Predicate, Type, Value,
};
use crate::pass::{Context, ModuleContext};
use crate::transform::support::bits_of;
use crate::transform::support::split_off_allocas;
use rustc_hash::FxHashSet;

const INDEX_BITS: u32 = 18;
const MAX_KEYS: usize = 6;
/// The misses that are borne without a hit. The first descent of a deep recursion has none.
const CREDIT: i32 = 8192;
/// What a hit earns: about the least that it saves, in lookups.
const CREDIT_PER_HIT: i64 = 16;
/// The largest function that is copied, in instructions.
const MAX_SIZE: usize = 400;
/// The largest test for base cases that is made before a call, so that those are never looked up.
const MAX_BASE_WEIGHT: u32 = 30;
/// The most tables in a program.
const MAX_TABLES: usize = 16;
/// 2³² divided by the golden ratio, which scatters consecutive numbers well.
const SCATTER: i64 = 0x9e37_79b1;
/// The words of an entry.
const STAMP: usize = 0;
const RESULT: usize = 1;
const FIRST_KEY: usize = 2;

struct Plan {
    id: FuncId,
    /// The positions of the parameters that are looked up.
    keys: Vec<usize>,
    needs_stamp: bool,
    /// The block that every path to a recursive call enters, outside any loop.
    recursive_case: Block,
}

impl Plan {
    fn entry_words(&self) -> u32 {
        (FIRST_KEY + self.keys.len()).next_power_of_two() as u32
    }

    /// The size of its table, with the credit and the stamp.
    fn bytes(&self) -> u64 {
        4 * ((u64::from(self.entry_words()) << INDEX_BITS) + 2)
    }
}

/// The globals of one memoised function.
struct Table {
    entries: GlobalId,
    entry_words: u32,
    credit: GlobalId,
    stamp: Option<GlobalId>,
}

pub(crate) fn run(module: &mut Module, context: &mut ModuleContext<'_>) {
    let recursive: Vec<(FuncId, &Function, Vec<Inst>)> = module
        .bodies()
        .map(|(id, body)| (id, body, calls_of(body, id)))
        .filter(|it| !it.2.is_empty() && it.1.result_type().is_some())
        .collect();
    let (mut plans, mut spare_bytes) = (Vec::new(), module.spare_bytes());
    for (id, body, calls) in recursive {
        let program = context.program(module);
        let context = &mut context.function(module, id);
        let name = &module.declaration(id).name;
        let span = body.span(calls[0]);
        match plan(body, context, &program, &calls) {
            Ok(plan) if plans.len() == MAX_TABLES || plan.bytes() > spare_bytes => context.missed(
                span,
                format_args!("`{name}` not memoised: there is no room for its table"),
            ),
            Ok(plan) => {
                let message = format_args!("`{name}` memoised, for as long as its calls repeat");
                context.applied(span, message);
                spare_bytes -= plan.bytes();
                plans.push(plan);
            }
            Err(reason) => context.missed(span, format_args!("`{name}` not memoised: {reason}")),
        }
    }
    context.count("functions memoised", plans.len());
    plans.iter().for_each(|plan| apply(module, plan));
}

fn plan(
    body: &Function,
    context: &mut Context<'_>,
    program: &ProgramFacts,
    calls: &[Inst],
) -> Result<Plan, &'static str> {
    let (id, graph) = (context.id(), program.call_graph());
    // It need not end: only calls that have returned are remembered.
    let effects = program.effects(id);
    if effects.does_io() || !effects.writes.is_empty() || context.module().needs_own_frame(id, body)
    {
        return Err("it has effects");
    }
    if !body.assumes(Fact::ClosedWorld) || program.is_concurrent(id) {
        return Err("several threads may call it, and would share its table");
    }
    if graph
        .calls(id)
        .iter()
        .any(|&(_, callee)| callee != id && graph.are_mutual(id, callee))
    {
        return Err("it is called back by a function that it calls");
    }
    // Its effects leave out its own locals, which it may change between two calls that read them.
    if program.may_reach_local(id, body, &program.effects(id).reads) {
        return Err("its calls may read its own local variables");
    }
    if body.size() > MAX_SIZE {
        return Err("it is too large to copy");
    }
    if !branches(body, calls) {
        return Err("it calls itself at most once, so no call repeats");
    }
    let is_word = |ty| matches!(ty, Type::I32 | Type::F32);
    let params = body.params();
    let changes = |&at: &usize| {
        calls
            .iter()
            .any(|&call| body.data(call).operand(at) != Some(params[at]))
    };
    let mut keys: Vec<usize> = (0..params.len()).collect();
    let is_self_contained = effects.reads.is_empty()
        && keys.len() <= MAX_KEYS
        && params.iter().all(|&it| is_word(body.type_of(it)));
    keys.retain(|at| is_self_contained || changes(at));
    if keys.is_empty()
        || keys.len() > MAX_KEYS
        || !keys
            .iter()
            .map(|&at| body.type_of(params[at]))
            .chain(body.result_type())
            .all(is_word)
    {
        return Err("it has too many arguments that change, or an array that does");
    }
    let (tree, loops) = (context.dominators(body), context.loops(body));
    let common = calls
        .iter()
        .map(|&it| body.block_of(it))
        .reduce(|a, b| tree.common_dominator(a, b));
    let recursive_case = common
        .and_then(|it| tree.ancestors(it).find(|&it| loops.innermost(it).is_none()))
        .unwrap_or(body.entry());
    Ok(Plan {
        id,
        keys,
        needs_stamp: !is_self_contained,
        recursive_case,
    })
}

/// Whether `id` is of the kind that is memoised, whatever size and arguments other passes leave it with.
pub(crate) fn may_apply(module: &Module, program: &ProgramFacts, id: FuncId) -> bool {
    let effects = program.effects(id);
    let repeats =
        |body: &Function| body.result_type().is_some() && branches(body, &calls_of(body, id));
    module.assumes(Fact::ClosedWorld)
        && !effects.does_io()
        && effects.writes.is_empty()
        && module.body(id).is_some_and(repeats)
}

/// Whether one call of `body` can make several of `calls`, as a recursion must to repeat itself.
fn branches(body: &Function, calls: &[Inst]) -> bool {
    calls.iter().any(|&it| leads_to_another(body, it, calls))
}

fn leads_to_another(body: &Function, call: Inst, calls: &[Inst]) -> bool {
    let home = body.block_of(call);
    let (mut stack, mut later) = (vec![home], FxHashSet::default());
    while let Some(block) = stack.pop() {
        stack.extend(
            body.successors(block)
                .iter()
                .filter(|&&it| later.insert(it)),
        );
    }
    calls.iter().any(|&other| {
        later.contains(&body.block_of(other)) || (other != call && body.block_of(other) == home)
    })
}

fn apply(module: &mut Module, plan: &Plan) {
    let name = module.declaration(plan.id).name.clone();
    let mut word = |suffix: &str, count, first: i32| {
        module.add_global(
            &format!("{name}.{suffix}"),
            Global::variable(Type::I32, count, vec![(0, first.into())]),
        )
    };
    let entry_words = plan.entry_words();
    let table = Table {
        entries: word("memo", entry_words << INDEX_BITS, 0),
        entry_words,
        credit: word("credit", 1, CREDIT),
        stamp: plan.needs_stamp.then(|| word("stamp", 1, 0)),
    };
    let [plain, memoised] = [(); 2].map(|()| copy_function(module, plan.id));
    module.edit_body(memoised, |function, _| {
        let base_cases = base_cases(function, plan, memoised);
        table.add_lookup(function, plan, plain);
        for call in calls_of(function, memoised) {
            match &base_cases {
                Some(base_cases) => _ = base_cases.splice(function, call, &name),
                None => redirect(function, call, memoised),
            }
        }
    });
    set_front(module, plan.id, |builder| {
        table.emit_front(builder, memoised, plain)
    });
}

/// A body that answers the base cases itself and calls `memoised` for the rest, if that is small.
fn base_cases(function: &Function, plan: &Plan, memoised: FuncId) -> Option<Callee> {
    let mut body = function.clone();
    let first = body
        .insts(plan.recursive_case)
        .find(|&it| !body.data(it).is_phi())
        .filter(|_| plan.recursive_case != body.entry())?;
    body.split_block(first, "recursive");
    forward_to(
        &mut Builder::at_end(&mut body, plan.recursive_case),
        memoised,
    );
    body.remove_unreachable_blocks();
    Some(Callee::new(&body)).filter(|it| it.weight <= MAX_BASE_WEIGHT && it.frame_bytes == 0)
}

impl Table {
    fn emit_front(&self, builder: &mut Builder<'_>, memoised: FuncId, plain: FuncId) {
        let [on, off] = ["memoised", "plain"].map(|it| builder.function_mut().add_block(it));
        let credit = load_word(builder, self.credit);
        let mut is_on = builder.compare_with(Predicate::Sgt, credit, 0);
        let last_stamp = self.stamp.map(|it| load_word(builder, it));
        if let Some(last) = last_stamp {
            let has_new_stamp = builder.compare_with(Predicate::Ne, last, -1);
            is_on = builder.binary(BinaryOp::And, is_on, has_new_stamp);
        }
        builder.branch(is_on, on, off);
        builder.switch_to(on);
        if let Some((global, last)) = self.stamp.zip(last_stamp) {
            let next = builder.binary_with(BinaryOp::Add, last, 1);
            store_word(builder, next, global);
        }
        forward_to(builder, memoised);
        builder.switch_to(off);
        forward_to(builder, plain);
    }

    fn add_lookup(&self, function: &mut Function, plan: &Plan, plain: FuncId) {
        let returns = function.returns();
        let entry = function.entry();
        let result_type = function.result_type().unwrap_or(Type::I32);
        let compute = split_off_allocas(function, "compute");
        let [hit, miss, off] =
            ["hit", "miss", "plain"].map(|it| function.add_block_before(compute, it));
        let params: Vec<Value> = plan.keys.iter().map(|&at| function.params()[at]).collect();
        let builder = &mut Builder::at_end(function, entry);
        let keys: Vec<Value> = params.iter().map(|&it| bits_of(builder, it)).collect();
        let slot = self.emit_entry(builder, &params, &keys);
        let field = |builder: &mut Builder<'_>, at: usize| {
            let at = builder.constant(at as i32);
            builder.elem(slot, at, 4, Some(self.entry_words))
        };
        let stamp = match self.stamp {
            Some(global) => load_word(builder, global),
            None => builder.constant(1),
        };
        let tags: Vec<(usize, Value)> = (FIRST_KEY..).zip(keys).chain([(STAMP, stamp)]).collect();
        let mut differences = builder.constant(0);
        for &(at, wanted) in &tags {
            let address = field(builder, at);
            let found = builder.load(Type::I32, address);
            let difference = builder.binary(BinaryOp::Xor, found, wanted);
            differences = builder.binary(BinaryOp::Or, difference, differences);
        }
        let credit = load_word(builder, self.credit);
        let is_hit = builder.compare_with(Predicate::Eq, differences, 0);
        builder.branch(is_hit, hit, miss);

        builder.switch_to(hit);
        let raised = builder.binary_with(BinaryOp::Add, credit, CREDIT_PER_HIT);
        let is_short = builder.compare_with(Predicate::Slt, credit, CREDIT.into());
        let credit_after = builder.select(is_short, raised, credit);
        store_word(builder, credit_after, self.credit);
        let address = field(builder, RESULT);
        let remembered = builder.load(result_type, address);
        builder.ret(Some(remembered));

        builder.switch_to(miss);
        let is_on = builder.compare_with(Predicate::Sgt, credit, 0);
        builder.branch(is_on, compute, off);
        builder.switch_to(off);
        forward_to(builder, plain);

        for ret in returns {
            let result = function.data(ret).operand(0);
            let builder = &mut Builder::new(function, Position::Before(ret));
            for (at, value) in tags.iter().copied().chain(result.map(|it| (RESULT, it))) {
                let address = field(builder, at);
                builder.store(value, address);
            }
            let credit = load_word(builder, self.credit);
            let lowered = builder.binary_with(BinaryOp::Sub, credit, 1);
            store_word(builder, lowered, self.credit);
        }
    }

    /// Emits the address of the entry for `keys`, the bits of `params`. Calls that differ a little
    /// in a last integer get neighbouring entries, which is kind to the cache.
    fn emit_entry(&self, builder: &mut Builder<'_>, params: &[Value], keys: &[Value]) -> Value {
        let (scattered, linear) =
            keys.split_at(keys.len() - usize::from(params.last() == keys.last()));
        let mut hash = builder.constant(0);
        for &key in scattered {
            let sum = builder.binary(BinaryOp::Add, key, hash);
            hash = builder.binary_with(BinaryOp::Mul, sum, SCATTER);
        }
        let high = builder.binary_with(BinaryOp::LShr, hash, (32 - INDEX_BITS).into());
        let sum = linear
            .iter()
            .fold(high, |sum, &key| builder.binary(BinaryOp::Add, key, sum));
        let index = builder.binary_with(BinaryOp::And, sum, (1 << INDEX_BITS) - 1);
        let entries = builder.global_address(self.entries);
        builder.elem(entries, index, 4 * self.entry_words, Some(1 << INDEX_BITS))
    }
}

fn load_word(builder: &mut Builder<'_>, global: GlobalId) -> Value {
    let address = builder.global_address(global);
    builder.load(Type::I32, address)
}

fn store_word(builder: &mut Builder<'_>, value: Value, global: GlobalId) {
    let address = builder.global_address(global);
    builder.store(value, address);
}
