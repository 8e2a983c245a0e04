//! `program-ranges`: `correlate`, with ranges that flow through calls and through global arrays.
//!
//! Each parameter, each result and each global array is a *cell* with one range. The ranges are
//! guessed and then checked: if every function, reading only values within them, writes only values
//! within them, they hold by induction over the run. A cell that fails is widened, and its readers
//! are checked again. What pays most is a dividend that is known not to be negative.

use crate::analysis::{Object, PointsTo, ProgramFacts, Range, Ranges, may_split_words};
use crate::ir::{
    Block, Contents, Effect, FuncId, Function, Global, GlobalId, InstData, Linkage, Module, Type,
    Value,
};
use crate::pass::ModuleContext;
use crate::transform::{scalar::correlate, strength_reduce};
use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::VecDeque;
use std::rc::Rc;

/// The greatest number of the first guess: the sum of two such does not wrap.
const SMALL: i64 = (1 << 30) - 1;
/// A function that has been analysed this often goes without the cells.
const MAX_ANALYSES: u32 = 4;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Cell {
    Param(FuncId, usize),
    Result(FuncId),
    Elements(GlobalId),
}

/// How one function meets the cells.
#[derive(Clone, Default)]
struct Traffic {
    /// Each value that comes from a cell, once for each cell that it may come from.
    reads: Vec<(Value, Cell)>,
    /// Each value that goes into a cell, with the block in which it does.
    writes: Vec<(Value, Block, Cell)>,
    analyses: u32,
    /// The latest analysis, and the range of each read that it assumed.
    latest: Option<(Rc<Ranges>, Vec<Range>)>,
}

struct Solver<'m> {
    module: &'m Module,
    traffic: SecondaryMap<FuncId, Traffic>,
    /// What each cell holds whatever the code does: initial values, input, and unknown callers.
    given: FxHashMap<Cell, Range>,
    guesses: FxHashMap<Cell, Range>,
}

pub(crate) fn run(module: &mut Module, context: &mut ModuleContext<'_>) {
    let program = context.program(module);
    let order: Vec<FuncId> = program
        .call_graph()
        .callees_first()
        .rev()
        .filter(|&id| module.body(id).is_some())
        .collect();
    let mut solver = Solver::new(module, &program);
    solver.guess(context, &order);
    solver.check(context, &order);
    let traffic = solver.traffic;
    for id in order {
        if let Some((ranges, _)) = &traffic[id].latest {
            module.edit_body(id, |function, module| {
                let context = &mut context.function(module, id);
                let mut divisions =
                    strength_reduce::constant_divisions(function, |_| ranges.clone());
                divisions.retain(|(_, dividend)| dividend.min() >= 0);
                correlate::apply_ranges(function, context, ranges);
                strength_reduce::replace_divisions(function, context, divisions);
            });
        }
    }
}

impl<'m> Solver<'m> {
    fn new(module: &'m Module, program: &ProgramFacts) -> Solver<'m> {
        let mut solver = Solver {
            module,
            traffic: SecondaryMap::new(),
            given: FxHashMap::default(),
            guesses: FxHashMap::default(),
        };

        // The objects of which any element may come to hold anything.
        let mut spoilt: FxHashSet<Object> = FxHashSet::default();
        for (id, body) in module.bodies() {
            solver.traffic[id] = survey(module, program, id, body, &mut spoilt);
        }
        let spoils_all = spoilt.contains(&Object::Anything) || spoilt.contains(&Object::AnyGlobal);
        for (id, global) in module.globals() {
            let object = Object::Global(id);
            // A store that is not followed reaches only what has escaped.
            let has_escaped = program.has_global_escaped(id);
            let is_spoilt = spoils_all || spoilt.contains(&object) || has_escaped;
            let range = if is_spoilt {
                Range::FULL
            } else {
                initial_range(global)
            };
            solver.given.insert(Cell::Elements(id), range);
        }
        solver
    }

    /// Sees what is written if all that is read is small, and guesses the part that is not negative.
    fn guess(&mut self, context: &mut ModuleContext<'_>, order: &[FuncId]) {
        let small = Range::new(0, SMALL);
        let mut written = self.given.clone();
        for &id in order {
            let assumed = self.traffic[id].reads.iter().map(|(_, cell)| match cell {
                Cell::Param(..) => written.get(cell).copied().unwrap_or(small),
                _ => self.given.get(cell).map_or(small, |it| it.union(small)),
            });
            let assumed = assumed.collect();
            for (cell, range) in self.analyse(context, id, assumed) {
                written
                    .entry(cell)
                    .and_modify(|it| *it = it.union(range))
                    .or_insert(range);
            }
        }
        for (cell, range) in &mut written {
            let given = self.given.get(cell).copied().unwrap_or(Range::EMPTY);
            *range = match *range {
                range if range.max() > SMALL => Range::FULL,
                // A remainder looks signed only until its dividend is known to be small.
                range if range.min() == -range.max() => Range::new(0, range.max()).union(given),
                range => range,
            };
        }
        self.guesses = written;
    }

    fn check(&mut self, context: &mut ModuleContext<'_>, order: &[FuncId]) {
        let mut readers: FxHashMap<Cell, Vec<FuncId>> = FxHashMap::default();
        for &id in order {
            self.traffic[id]
                .reads
                .iter()
                .for_each(|(_, cell)| readers.entry(*cell).or_default().push(id));
        }
        let mut failed = FxHashSet::default();
        let mut queue: VecDeque<FuncId> = order.iter().copied().collect();
        let mut queued = SecondaryMap::with_default(true);
        while let Some(id) = queue.pop_front() {
            queued[id] = false;
            let trusts = self.traffic[id].analyses < MAX_ANALYSES;
            let guess_for = |cell| {
                self.guesses
                    .get(cell)
                    .copied()
                    .filter(|it| trusts && !it.is_empty())
            };
            let assumed = self.traffic[id]
                .reads
                .iter()
                .map(|(_, cell)| guess_for(cell).unwrap_or(Range::FULL));
            let assumed = assumed.collect();
            let mut widened = FxHashSet::default();
            for (cell, range) in self.analyse(context, id, assumed) {
                let guess = self.guesses.entry(cell).or_insert(Range::EMPTY);
                if guess.union(range) == *guess {
                    continue;
                }
                *guess = if failed.contains(&cell) {
                    Range::FULL
                } else {
                    guess.union(range)
                };
                if widened.insert(cell) {
                    let readers = readers.get(&cell).into_iter().flatten();
                    queue.extend(readers.filter(|&&it| !std::mem::replace(&mut queued[it], true)));
                }
            }
            failed.extend(widened);
        }
    }

    /// What `id` writes to cells if its reads give the `assumed` ranges.
    fn analyse(
        &mut self,
        context: &mut ModuleContext<'_>,
        id: FuncId,
        assumed: Vec<Range>,
    ) -> Vec<(Cell, Range)> {
        let (traffic, Some(body)) = (&mut self.traffic[id], self.module.body(id)) else {
            return Vec::new();
        };
        traffic.latest.take_if(|(_, before)| *before != assumed);
        let (ranges, _) = traffic.latest.get_or_insert_with(|| {
            traffic.analyses += 1;
            let context = &mut context.function(self.module, id);
            let inputs = traffic
                .reads
                .iter()
                .map(|it| it.0)
                .zip(assumed.iter().copied());
            let ranges =
                Ranges::given(body, context.dominators(body), &context.loops(body), inputs);
            (ranges.into(), assumed)
        });
        (traffic.writes.iter())
            .map(|&(value, block, cell)| (cell, ranges.at(body, value, block)))
            .collect()
    }
}

fn survey(
    module: &Module,
    program: &ProgramFacts,
    id: FuncId,
    body: &Function,
    spoilt: &mut FxHashSet<Object>,
) -> Traffic {
    let is_int = |value: &Value| body.type_of(*value) == Type::I32;
    let objects_of = |address| program.resolve(id, &PointsTo::of(body, address));
    let cell_of = |object| match object {
        Object::Global(global) => Some(Cell::Elements(global)),
        _ => None,
    };
    let mut traffic = Traffic::default();
    if module.declaration(id).linkage == Linkage::Internal {
        let params = body.params().iter().enumerate().filter(|it| is_int(it.1));
        traffic
            .reads
            .extend(params.map(|(at, &it)| (it, Cell::Param(id, at))));
    }
    for inst in body.all_insts() {
        let (data, block, result) = (body.data(inst), body.block_of(inst), body.result(inst));
        // An access that straddles two elements reads or writes neither as a number.
        if let Some(address) = result.filter(|&it| may_split_words(body, it)) {
            spoilt.extend(objects_of(address).iter());
        }
        match (data, data.effect(), result.filter(is_int)) {
            (_, Effect::Reads(address), Some(result)) => {
                let cells: Option<Vec<Cell>> = objects_of(address).iter().map(cell_of).collect();
                traffic
                    .reads
                    .extend(cells.into_iter().flatten().map(|it| (result, it)));
            }
            (&InstData::Store { value, address }, ..) if is_int(&value) => {
                for object in objects_of(address).iter() {
                    match cell_of(object) {
                        Some(cell) => traffic.writes.push((value, block, cell)),
                        None => _ = spoilt.insert(object),
                    }
                }
            }
            (_, Effect::Calls(callee), result) if module.body(callee).is_some() => {
                let passed = data.operands().enumerate().filter(|it| is_int(&it.1));
                traffic
                    .writes
                    .extend(passed.map(|(at, it)| (it, block, Cell::Param(callee, at))));
                traffic
                    .reads
                    .extend(result.map(|it| (it, Cell::Result(callee))));
            }
            (_, Effect::Writes(_) | Effect::Calls(_), _) => {
                let effects = program.effects_of(body, inst).unwrap_or_default();
                spoilt.extend(program.resolve(id, &effects.writes).iter());
            }
            (&InstData::Return { value: Some(value) }, ..) if is_int(&value) => {
                traffic.writes.push((value, block, Cell::Result(id)))
            }
            _ => {}
        }
    }
    traffic
}

fn initial_range(global: &Global) -> Range {
    let Contents::Elements {
        ty: Type::I32,
        count,
        values,
    } = &global.contents
    else {
        return Range::FULL;
    };
    let zero = (values.len() < *count as usize).then_some(0);
    let numbers = values.iter().map(|(_, value)| value.signed()).chain(zero);
    numbers.fold(Range::EMPTY, |range, it| range.union(Range::new(it, it)))
}
