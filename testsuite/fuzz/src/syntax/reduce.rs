//! The edits that make a program smaller.
//!
//! They are tried one at a time, large ones first. They are made blindly: the front end refuses a
//! result that is ill-formed, and the reference refuses one that is undefined or does not end. Every
//! edit makes the tree smaller.

use super::{Expr, Program, Statement};

/// Makes the edit with this number, counting down as it passes others. False if there is none.
type Edit = fn(&mut Vec<Statement>, &mut Countdown) -> bool;

/// Tries every edit once, and keeps those after which the program `is_interesting`.
pub(crate) fn reduce(program: &mut Program, mut is_interesting: impl FnMut(&Program) -> bool) {
    let edits: [Edit; 6] = [
        remove_statements::<16>,
        remove_statements::<4>,
        remove_statements::<1>,
        unwrap_statement,
        |items, countdown| remove_parameter(items, countdown),
        |items, countdown| simplify_expression(items, countdown),
    ];
    for edit in edits {
        let mut number = 0;
        loop {
            let mut candidate = program.clone();
            if !edit(&mut candidate.items, &mut Countdown(number)) {
                break;
            }
            match is_interesting(&candidate) {
                true => *program = candidate,
                false => number += 1,
            }
        }
    }
}

struct Countdown(usize);

impl Countdown {
    /// The next of `options`, if the count ends among them.
    fn pick<T>(&mut self, options: impl IntoIterator<Item = T>) -> Option<T> {
        options.into_iter().find(|_| {
            let is_reached = self.0 == 0;
            self.0 = self.0.saturating_sub(1);
            is_reached
        })
    }
}

/// Looks for the edit in the lists nested in `list`, last first: uses go before their declarations.
fn descend(list: &mut [Statement], countdown: &mut Countdown, edit: Edit) -> bool {
    let mut inner = list.iter_mut().rev().flat_map(|it| it.parts_mut().1);
    inner.any(|list| edit(list, countdown))
}

/// Removes a run of `LENGTH` statements.
fn remove_statements<const LENGTH: usize>(
    list: &mut Vec<Statement>,
    countdown: &mut Countdown,
) -> bool {
    // Falling off a function's end gives any value, which the reference does not notice.
    let keeps_last = matches!(list.last(), Some(Statement::Return(Some(_))));
    let ends = (LENGTH..=list.len() - usize::from(keeps_last))
        .rev()
        .step_by(LENGTH);
    match countdown.pick(ends) {
        Some(end) => list.drain(end - LENGTH..end).count() > 0,
        None => descend(list, countdown, remove_statements::<LENGTH>),
    }
}

/// Replaces a branch, a loop or a block by what is inside it, or by nothing.
fn unwrap_statement(list: &mut Vec<Statement>, countdown: &mut Countdown) -> bool {
    for index in 0..list.len() {
        if !matches!(list[index], Statement::Define(_))
            && let Some(inner) = countdown
                .pick(list[index].parts_mut().1)
                .map(std::mem::take)
        {
            list.splice(index..=index, inner);
            return true;
        }
    }
    descend(list, countdown, unwrap_statement)
}

fn remove_parameter(items: &mut [Statement], countdown: &mut Countdown) -> bool {
    let removed = items.iter_mut().find_map(|item| {
        let Statement::Define(function) = item else {
            return None;
        };
        let index = countdown.pick(0..function.parameters.len())?;
        function.parameters.remove(index);
        Some((function.name.clone(), index))
    });
    let Some((function, index)) = removed else {
        return false;
    };
    find_expression(items, &mut |expr| {
        if let Expr::Call(callee, arguments) = expr
            && *callee == function
        {
            arguments.remove(index);
        }
        false
    });
    true
}

/// Replaces an expression by a small constant or by one of its operands.
fn simplify_expression(items: &mut [Statement], countdown: &mut Countdown) -> bool {
    find_expression(items, &mut |expr| {
        let constants: &[Expr] = match expr {
            Expr::Int(0 | 1) => &[],
            Expr::List(elements) if elements.is_empty() => &[],
            Expr::List(_) => &[Expr::List(Vec::new())],
            _ => &[Expr::Int(0), Expr::Int(1)],
        };
        let simpler = countdown
            .pick(constants.iter().chain(expr.operands()))
            .cloned();
        simpler.map(|it| *expr = it).is_some()
    })
}

/// Shows `visit` each expression, outer ones first, until it returns true.
fn find_expression(list: &mut [Statement], visit: &mut dyn FnMut(&mut Expr) -> bool) -> bool {
    fn within(expr: &mut Expr, visit: &mut dyn FnMut(&mut Expr) -> bool) -> bool {
        visit(expr) || expr.operands_mut().into_iter().any(|it| within(it, visit))
    }
    list.iter_mut().rev().any(|statement| {
        let (expressions, lists) = statement.parts_mut();
        expressions.into_iter().any(|it| within(it, visit))
            || lists.into_iter().any(|it| find_expression(it, visit))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::check::Subject;
    use crate::syntax::parse;
    use std::borrow::Cow;

    #[test]
    fn only_what_matters_is_left() {
        let text = "int g[4] = {1, 2};
            int f(int a, int b) { if (a) { while (b) { b = b - 1; } } return a + b % 7 * g[1]; }
            int main() { int x = getint(); putint(x); return f(x, 3) - 2; }";
        let mut program = parse(text).unwrap();
        for _ in 0..3 {
            reduce(&mut program, |it| {
                Subject::new(Cow::Borrowed(it), "5").is_ok() && it.to_string().contains("% 7")
            });
        }
        let expected = "int f() { return 0 % 7; } int main() { return 0; }";
        assert_eq!(program, parse(expected).unwrap());
    }
}
