//! `inline-recursion`: inlines a small recursive function into itself.
//!
//! One call then does the work of two or more levels, and most base cases, which are the majority of
//! all calls, cost no call at all.

use super::copies::calls_of;
use super::splice::Callee;
use crate::ir::Function;
use crate::pass::Context;
use crate::transform::support::{is_profiled, plural};

/// The size, in machine instructions, that a function may grow to in this way. The saved call is a
/// small share of a larger body, and more values would have to be saved across the calls that stay.
const MAX_WEIGHT: u32 = 140;
/// The same when a profile tells which of the copies run, and so where to keep values in registers.
const MAX_PROFILED_WEIGHT: u32 = 1000;
/// The most levels added.
const MAX_LEVELS: u32 = 3;

pub(crate) fn run(function: &mut Function, context: &mut Context<'_>) {
    let id = context.id();
    let mut calls = calls_of(function, id);
    let first = calls
        .first()
        .filter(|_| !context.module().needs_own_frame(id, function));
    let Some(span) = first.map(|&call| function.span(call)) else {
        return;
    };
    let body = Callee::new(function);
    let name = &context.module().declaration(id).name;
    let mut weight = body.weight;
    let max_weight = if is_profiled(function) {
        MAX_PROFILED_WEIGHT
    } else {
        MAX_WEIGHT
    };
    let mut levels = 0;
    while levels < MAX_LEVELS && body.frame_bytes == 0 {
        weight = weight.saturating_add(body.weight.saturating_mul(calls.len() as u32));
        if weight > max_weight {
            break;
        }
        context.count("calls inlined", calls.len());
        let exposed = calls
            .iter()
            .flat_map(|&call| body.splice(function, call, name));
        calls = exposed
            .filter(|&(_, callee)| callee == id)
            .map(|(call, _)| call)
            .collect();
        levels += 1;
    }
    if levels == 0 {
        let message = format_args!("`{name}` not inlined into itself: it is too large");
        return context.missed(span, message);
    }
    let depth = plural(levels as usize, "level");
    let message = format_args!("`{name}` inlined into itself, {depth} deep");
    context.applied(span, message);
}
