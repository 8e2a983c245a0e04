//! `form-switch`: turns a tree of tests of one value against constants into a `switch`.
//!
//! The constants cut the integers into intervals on which every test of the tree has one outcome.
//! Following one member of each through the tree tells where it ends up. The back end then
//! chooses between a jump table and a balanced search. With a profile, the tests are instead put in
//! the order that suits their [measured] odds.

mod measured;

use crate::ir::{Block, Builder, Constant, Function, InstData, Odds, Predicate, Type, Value, eval};
use crate::pass::Context;
use crate::transform::support::has_measured_odds;
use rustc_hash::{FxHashMap, FxHashSet};

/// Fewer tests than this are as quick one after another.
const MIN_TESTS: usize = 5;
/// The most tests in one switch. A longer chain becomes several, which keeps the pass linear.
const MAX_TESTS: usize = 256;
/// The most values that are listed one by one.
const MAX_CASES: i64 = 512;

#[derive(Clone, Copy)]
struct Test {
    value: Value,
    predicate: Predicate,
    constant: Constant,
    targets: [Block; 2],
    odds: Option<Odds>,
}

/// The integers `first..=last` leave the tree along the edge from `from` to `to`.
struct Route {
    first: i64,
    last: i64,
    from: Block,
    to: Block,
}

pub(crate) fn run(function: &mut Function, context: &mut Context<'_>) {
    let tree = context.dominators(function);
    let mut absorbed = FxHashSet::default();
    for &root in tree.reverse_postorder() {
        let Some(test) = test_at(function, root).filter(|_| !absorbed.contains(&root)) else {
            continue;
        };
        let tests = collect_tests(function, root, test);
        absorbed.extend(tests.keys().copied());
        if tests.len() > 1 && has_measured_odds(function, root) {
            let (routes, span) = (routes(root, &tests), function.terminator_span(root));
            if routes.len() <= measured::MAX_RANGES {
                match measured::reorder(function, root, test.value, &tests, &routes) {
                    Some(saving) => {
                        context.applied(
                            span,
                            format_args!(
                                "tests reordered by the profile: {saving:.1} fewer run on average"
                            ),
                        );
                        context.count("trees reordered", 1);
                    }
                    None => context.missed(span, "tests kept: their order suits the profile"),
                }
                continue;
            }
        }
        if tests.len() < MIN_TESTS {
            continue;
        }
        let (routes, span) = (routes(root, &tests), function.terminator_span(root));
        let default = landing(function, &routes[routes.len() - 1]);
        let listed = routes[1..]
            .iter()
            .filter(|it| landing(function, it) != default)
            .map(|it| it.last - it.first + 1);
        if listed.sum::<i64>() > MAX_CASES {
            let message = "tests not made a switch: their ranges hold too many values";
            context.missed(span, message);
            continue;
        }
        context.applied(span, format_args!("{} tests made a switch", tests.len()));
        context.count("switches formed", 1);
        emit(function, root, test.value, &routes);
    }
}

fn test_at(function: &Function, block: Block) -> Option<Test> {
    let branch = function.compare_branch(block)?;
    let (predicate, constant) = (branch.predicate, function.as_constant(branch.rhs)?);
    let understood = predicate.is_signed() || matches!(predicate, Predicate::Eq | Predicate::Ne);
    (understood && constant.ty() == Type::I32).then_some(Test {
        value: branch.lhs,
        predicate,
        constant,
        targets: [branch.if_true, branch.if_false],
        odds: branch.odds,
    })
}

/// The test at `root`, and those below it in blocks that do nothing else.
fn collect_tests(function: &Function, root: Block, first: Test) -> FxHashMap<Block, Test> {
    let only_tests = |block| {
        let mut insts = function
            .insts(block)
            .filter(|&it| !function.data(it).is_terminator());
        insts.all(|inst| {
            let is_local = |result| function.users(result).eq(function.terminator(block));
            matches!(function.data(inst), InstData::Compare { .. })
                && function.result(inst).is_some_and(is_local)
        })
    };
    let mut tests = FxHashMap::from_iter([(root, first)]);
    let mut stack = first.targets.to_vec();
    while let Some(block) = stack.pop().filter(|_| tests.len() < MAX_TESTS) {
        if function.predecessors(block).len() == 1
            && let Some(test) = test_at(function, block).filter(|it| it.value == first.value)
            && only_tests(block)
        {
            tests.insert(block, test);
            stack.extend(test.targets);
        }
    }
    tests
}

/// Where each interval goes, in increasing order. There are at least two.
fn routes(root: Block, tests: &FxHashMap<Block, Test>) -> Vec<Route> {
    let cuts = tests
        .values()
        .flat_map(|it| [it.constant.signed(), it.constant.signed() + 1]);
    let mut cuts: Vec<i64> = cuts
        .chain([i32::MIN.into(), i64::from(i32::MAX) + 1])
        .collect();
    cuts.sort_unstable();
    cuts.dedup();
    let follow = |bounds: &[i64]| {
        let (mut from, mut to) = (root, root);
        while let Some(test) = tests.get(&to) {
            let holds = eval::compare(
                test.predicate,
                Constant::new(Type::I32, bounds[0]),
                test.constant,
            );
            (from, to) = (to, test.targets[usize::from(!holds)]);
            if to == root {
                break;
            }
        }
        Route {
            first: bounds[0],
            last: bounds[1] - 1,
            from,
            to,
        }
    };
    cuts.windows(2).map(follow).collect()
}

/// What tells the ends of routes apart: the target, and the source too if phis depend on it.
fn landing(function: &Function, route: &Route) -> (Option<Block>, Block) {
    (function.phis(route.to).next().map(|_| route.from), route.to)
}

/// For each route, a block without phis that leads where it does.
fn landing_blocks(function: &mut Function, routes: &[Route]) -> Vec<Block> {
    let mut blocks = FxHashMap::default();
    (routes.iter())
        .map(|route| match landing(function, route) {
            (None, to) => to,
            (Some(from), to) => *blocks
                .entry((from, to))
                .or_insert_with(|| function.split_edge(from, to, "case")),
        })
        .collect()
}

fn emit(function: &mut Function, root: Block, value: Value, routes: &[Route]) {
    let targets = landing_blocks(function, routes);
    let (below, default) = (targets[0], targets[targets.len() - 1]);
    let inner = routes
        .iter()
        .zip(&targets)
        .skip(1)
        .filter(|&(_, &target)| target != default);
    let cases = inner
        .flat_map(|(route, &target)| (route.first..=route.last).map(move |it| (it as i32, target)));
    let switch = InstData::Switch {
        value,
        default,
        cases: cases.collect(),
    };
    if below == default {
        function.set_terminator(root, switch, function.terminator_span(root));
        return;
    }
    let rest = function.add_block_after(root, "switch");
    let mut builder = Builder::at_end(function, root);
    let is_below = builder.compare_with(Predicate::Slt, value, routes[1].first);
    builder.branch(is_below, below, rest);
    builder.switch_to(rest);
    builder.inst(switch);
}
