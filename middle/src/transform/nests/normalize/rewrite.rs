//! Puts a nest into its normal form, behind its test.

use super::Plan;
use super::nest::Level;
use crate::analysis::Polynomial;
use crate::ir::{BinaryOp, Builder, Function, Inst, Predicate, Type, Value};
use crate::transform::nests::edit::guard_with_copy;
use crate::transform::support::{expand, set_odds_of};
use rustc_hash::FxHashMap;

/// The value that each symbol has become.
#[derive(Default)]
struct Symbols(FxHashMap<Value, Value>);

impl Symbols {
    fn actual(&self, form: &Polynomial) -> Polynomial {
        form.renamed(|it| self.0.get(&it).copied().unwrap_or(it))
    }

    fn emit(&self, builder: &mut Builder<'_>, form: &Polynomial, ty: Type) -> Value {
        expand(builder, &self.actual(form), ty)
    }
}

pub(super) fn apply(function: &mut Function, plan: Plan) {
    let Plan {
        mut levels,
        test,
        phis,
        windows,
    } = plan;
    let top = levels.len() - 1;
    let mut symbols = Symbols::default();
    let mut builder = Builder::at_end(function, levels[top].model.preheader);
    builder.at(levels[top].span);
    for level in &levels {
        if let Some((reach, symbol)) = level.reach.as_ref().zip(level.count.atoms().next()) {
            let reach = symbols.emit(&mut builder, reach, Type::I64);
            let steps = builder.binary_with(BinaryOp::UDiv, reach, level.stride);
            symbols
                .0
                .insert(symbol, builder.binary_with(BinaryOp::Add, steps, 1));
        }
    }
    if let Some(passes) = test.emit(&mut builder, |it| symbols.actual(it)) {
        let Level {
            model, exit, span, ..
        } = &mut levels[top];
        *exit = guard_with_copy(function, model, (*exit, *span), passes);
    }
    let mut builder = Builder::at_end(function, levels[top].model.preheader);
    builder.at(levels[top].span);
    let counts: Vec<Value> = levels
        .iter()
        .map(|it| symbols.emit(&mut builder, &it.count, Type::I32))
        .collect();
    let bases: Vec<Value> = windows
        .iter()
        .map(|it| symbols.emit(&mut builder, &it.base, Type::Ptr))
        .collect();
    for (level, count) in levels.iter().zip(counts) {
        symbols
            .0
            .insert(level.iteration, add_counter(function, level, count));
    }
    for (window, base) in windows.iter().zip(bases) {
        for (access, indices) in &window.accesses {
            let (mut builder, mut address) = (Builder::before(function, *access), base);
            for (index, &(stride, extent)) in indices.iter().zip(&window.dimensions) {
                let index = symbols.emit(&mut builder, index, Type::I32);
                address = builder.elem(address, index, stride, Some(extent));
            }
            function.set_accessed_address(*access, address);
        }
    }
    for (at, value, [within, after]) in phis {
        let (level, ty) = (&levels[at], function.type_of(value));
        let [within, after] = [(level.body, within), (level.exit, after)].map(|(block, form)| {
            let position = function.after_phis(block);
            symbols.emit(Builder::new(function, position).at(level.span), &form, ty)
        });
        function.set_uses(&level.model.later_uses(function, value), after);
        function.name_value_after(within, value);
        function.replace_uses(value, within);
        function
            .def_inst(value)
            .into_iter()
            .for_each(|it| function.remove_inst(it));
    }
}

/// Makes a new phi count the iterations up to `count`, and leaves only its test in the header.
fn add_counter(function: &mut Function, level: &Level, count: Value) -> Value {
    let (model, position) = (&level.model, function.after_phis(level.body));
    let arithmetic: Vec<Inst> = function
        .insts(model.header)
        .filter(|&it| function.data(it).is_pure())
        .collect();
    arithmetic
        .into_iter()
        .for_each(|it| function.move_inst(it, position));
    let (phi, counter) = function.add_phi(model.header, Type::I32, level.span);
    function.name_value(counter, "iteration");
    let odds = function
        .branch(model.header)
        .and_then(|it| Some((it.if_true, it.odds?)));
    let mut builder = Builder::at_end(function, model.header);
    let more = builder
        .at(level.span)
        .compare(Predicate::Slt, counter, count);
    builder.branch(more, level.body, level.exit);
    builder.switch_to(model.latch);
    let (zero, next) = (
        builder.constant(0),
        builder.binary_with(BinaryOp::Add, counter, 1),
    );
    function.set_phi_input(phi, model.preheader, zero);
    function.set_phi_input(phi, model.latch, next);
    if let Some((target, odds)) = odds {
        set_odds_of(function, model.header, target, odds);
    }
    counter
}
