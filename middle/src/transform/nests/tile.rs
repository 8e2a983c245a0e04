//! `loop-tile`: runs a nest one strip of its inner loop at a time.
//!
//! ```text
//! for i { for j in 0..n { .. } }   =>   for strip { for i { for j in strip..min(strip + 32, n) { .. } } }
//! ```
//!
//! It pays where successive rounds of the outer loop come back to the same cache lines, but a whole
//! round touches too many for them to stay: in a transposition, or in the columns of a product.

use super::edit::{extreme, set_test, widened};
use super::locality::{Motion, is_short};
use super::overlap::OverlapTest;
use super::perfect::PerfectNest;
use super::planner::{Planner, Refusal, plan_nests};
use crate::analysis::{Access, CountedLoop, Dependences};
use crate::ir::{BinaryOp, Builder, Function, Predicate, Type, UnaryOp, ValueList};
use crate::pass::Context;
use crate::transform::support::simplify_loops;

/// The rounds in a strip: two lines along a row, and few enough down a column to stay in the cache.
const STRIP: i64 = 32;
/// A loop of fewer rounds touches lines that stay in the cache anyway, unless it holds a long loop.
const MIN_ROUNDS: i64 = 4 * STRIP;
/// The elements that fill a first-level cache of 32 KiB.
const CACHED_ELEMENTS: i64 = 8 << 10;

pub(crate) fn run(function: &mut Function, context: &mut Context<'_>) {
    for (mut nest, test) in plan_nests(function, context, "tiled", plan) {
        context.count("nests tiled", 1);
        test.guard(function, &mut nest.outer);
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
    let (tops, inner) = ([outer.id], nest.inner.counter);
    let dependences = planner.dependences(&tops)?;
    let gains = dependences
        .accesses
        .iter()
        .any(|it| comes_back(&dependences, it, &nest));
    let is_long = |it: &Access| it.last_round(inner).is_some_and(|last| last >= MIN_ROUNDS);
    let is_large = |it: &Access| {
        comes_back(&dependences, it, &nest)
            && it.last_round(inner).is_some_and(|last| last >= STRIP)
            && elements_per_round(&dependences, it, outer) >= CACHED_ELEMENTS
    };
    if !gains
        || !dependences
            .accesses
            .iter()
            .any(|it| is_long(it) || is_large(it))
    {
        return Err("its rounds reuse nothing that would fall out of the cache".into());
    }
    let test = nest.check_reordering(&dependences)?;
    planner.context.applied(
        outer.span,
        format_args!("tiled: the loop inside it runs {STRIP} rounds at a time"),
    );
    Ok(Some((nest, test)))
}

/// Whether `access` goes down columns, and meets the same lines in the next round of the outer loop.
fn comes_back(dependences: &Dependences<'_>, access: &Access, nest: &PerfectNest) -> bool {
    let motion = |counter| Motion::of(dependences, access, counter);
    let (outer, inner) = (nest.outer.counter, nest.inner.counter);
    let descends = access.rounds.iter().any(|&(counter, last)| {
        counter != outer && last >= STRIP && motion(counter) == Motion::Across
    });
    descends
        && motion(inner) != Motion::Still
        && matches!(motion(outer), Motion::Still | Motion::Along(_))
}

/// The most elements that `access` visits in one round of `outer`.
fn elements_per_round(dependences: &Dependences<'_>, access: &Access, outer: &CountedLoop) -> i64 {
    let moving = access.rounds.iter().filter(|&&(counter, _)| {
        counter != outer.counter && Motion::of(dependences, access, counter) != Motion::Still
    });
    moving.fold(1, |count, &(_, last)| {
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
        let is_later = |block| block != outer.header && !nest.holds(block);
        let later: Vec<_> = function
            .uses(value)
            .iter()
            .copied()
            .filter(|it| is_later(function.block_of(it.inst())))
            .collect();
        let sum = Builder::at_end(function, header)
            .phi(Type::I32, &[(outer.preheader, initial), (latch, value)]);
        later
            .into_iter()
            .for_each(|it| function.set_operand(it.inst(), it.position(), sum));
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
