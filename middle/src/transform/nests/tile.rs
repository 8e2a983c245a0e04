//! `loop-tile`: runs a nest one strip of its inner loop at a time.
//!
//! ```text
//! for i { for j in 0..n { .. } }   =>   for strip { for i { for j in strip..min(strip + 32, n) { .. } } }
//! ```
//!
//! It pays where successive iterations of the outer loop come back to the same cache lines, but a whole
//! iteration touches too many for them to stay: in a transposition, or in the columns of a product.

use super::edit::{extreme, set_test};
use super::locality::{Locality, Motion, is_short};
use super::overlap::OverlapTest;
use super::perfect::PerfectNest;
use super::planner::{Planner, Refusal, plan_nests};
use crate::analysis::{Access, CountedLoop};
use crate::ir::{BinaryOp, Builder, Function, Predicate, Type, UnaryOp, ValueList};
use crate::pass::Context;
use crate::transform::support::{simplify_loops, widened};

/// The iterations in a strip: two lines along a row, and few enough down a column to stay in the cache.
const STRIP: i64 = 32;
/// A loop of fewer iterations touches lines that stay in the cache anyway, unless it holds a long loop.
const MIN_ITERATIONS: i64 = 4 * STRIP;

pub(crate) fn run(function: &mut Function, context: &mut Context<'_>) {
    for (mut nest, test) in plan_nests(function, context, "tiled", plan) {
        context.count("nests tiled", 1);
        test.guard(function, context.target(), &mut nest.outer);
        tile(function, &nest);
    }
    simplify_loops(function, context);
}

fn plan(
    planner: &mut Planner<'_, '_>,
    outer: &CountedLoop,
) -> Result<Option<(PerfectNest, OverlapTest)>, Refusal> {
    let function = planner.function;
    let nest = PerfectNest::at(function, planner.nests, outer);
    let Some(nest) =
        nest.filter(|it| !is_short(function, outer) && it.inner.step == 1 && it.inner.is_strict())
    else {
        return Ok(None);
    };
    let (tops, cache) = ([outer], planner.context.target().cache_bytes());
    let dependences = planner.dependences(&tops)?;
    let locality = planner.locality(&dependences);
    let comes_back = |it: &Access| comes_back(locality, it, &nest);
    let runs = |it: &Access, least| {
        it.last_iteration(nest.inner.counter)
            .is_some_and(|last| last >= least)
    };
    let is_large = |it| {
        comes_back(it)
            && runs(it, STRIP)
            && bytes_per_iteration(locality, it, outer) >= cache.into()
    };
    let accesses = &dependences.accesses;
    if !accesses.iter().any(comes_back)
        || !accesses
            .iter()
            .any(|it| runs(it, MIN_ITERATIONS) || is_large(it))
    {
        return Err("its iterations reuse nothing that would fall out of the cache".into());
    }
    let test = nest.check_reordering(&dependences)?;
    let message = format_args!("tiled: the loop inside it runs {STRIP} iterations at a time");
    planner.context.applied(outer.span, message);
    Ok(Some((nest, test)))
}

/// Whether `access` goes down columns, and meets the same lines in the next iteration of the outer loop.
fn comes_back(locality: Locality<'_>, access: &Access, nest: &PerfectNest) -> bool {
    let motion = |counter| locality.motion(access, counter);
    let (outer, inner) = (nest.outer.counter, nest.inner.counter);
    let descends = access.iterations.iter().any(|&(counter, last)| {
        counter != outer && last >= STRIP && motion(counter) == Motion::Across
    });
    descends
        && motion(inner) != Motion::Still
        && matches!(motion(outer), Motion::Still | Motion::Along(_))
}

/// The most bytes that `access` visits in one iteration of `outer`.
fn bytes_per_iteration(locality: Locality<'_>, access: &Access, outer: &CountedLoop) -> i64 {
    let moving = access.iterations.iter().filter(|&&(counter, _)| {
        counter != outer.counter && locality.motion(access, counter) != Motion::Still
    });
    moving.fold(access.size.into(), |count, &(_, last)| {
        count.saturating_mul(last.saturating_add(1))
    })
}

fn tile(function: &mut Function, nest: &PerfectNest) {
    let (outer, inner) = (&nest.outer, &nest.inner);
    let initial = function.edge_values(outer.preheader, outer.header);
    let body = function.split_edge(outer.preheader, outer.header, "strip.body");
    let header = function.split_edge(outer.preheader, body, "strip");
    let latch = function.split_edge(outer.header, outer.exit, "strip.next");
    function.set_jump(latch, header);

    // Sums go on from strip to strip, and are used afterwards as the last strip left them.
    let mut entering = ValueList::new();
    for ((phi, value), initial) in function.phis(outer.header).zip(initial).collect::<Vec<_>>() {
        if phi == outer.phi {
            entering.push(initial);
            continue;
        }
        let later = outer.later_uses(function, value);
        let sum = Builder::at_end(function, header)
            .phi(Type::I32, &[(outer.preheader, initial), (latch, value)]);
        function.set_uses(&later, sum);
        entering.push(sum);
    }
    function.set_edge_values(body, outer.header, &entering);

    let (phi, strip) = function.add_phi(header, Type::I32, inner.span);
    function.name_value(strip, "strip");
    let mut builder = Builder::at_end(function, header);
    let more = builder
        .at(inner.span)
        .compare(Predicate::Slt, strip, inner.bound);
    builder.branch(more, body, outer.exit);
    builder.switch_to(body);
    let [first, bound] = [strip, inner.bound].map(|it| widened(&mut builder, it));
    let full = builder.binary_with(BinaryOp::Add, first, STRIP);
    let end = extreme(&mut builder, Predicate::Slt, full, bound);
    let end = builder.unary(UnaryOp::Trunc, Type::I32, end);
    function.set_phi_input(phi, outer.preheader, inner.start);
    function.set_phi_input(phi, latch, end);
    function.set_phi_input(inner.phi, inner.preheader, strip);
    set_test(function, inner, Predicate::Slt, end);
}
