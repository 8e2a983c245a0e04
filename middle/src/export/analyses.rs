//! What each analysis finds in a function, as text for people.

use crate::analysis::{
    Alias, Aliasing, Dominators, Frequencies, Loop, LoopModel, Loops, Object, PointsTo, Polynomial,
    ProgramFacts, Range, Ranges, ScalarEvolution,
};
use crate::ir::{Block, FuncId, Function, Module, Value};
use std::fmt::{self, Display, Formatter};
use std::rc::Rc;

/// Pairs of accesses are quadratic in number, so only this many accesses are paired.
const MAX_ACCESSES: usize = 200;
/// Deeper trees are not indented further, which keeps the text linear in size.
const MAX_INDENT: usize = 32;

/// Shows the results of one analysis. Their wording is for people, and may change.
#[derive(Clone, Copy, Debug)]
pub struct AnalysisPrinter {
    /// Its name on the command line.
    pub name: &'static str,
    /// What it shows, in one line.
    pub summary: &'static str,
    write: fn(&Subject<'_>, &mut Formatter<'_>) -> fmt::Result,
}

/// Every analysis that can be shown.
pub const ANALYSES: &[AnalysisPrinter] = &[
    AnalysisPrinter {
        name: "dominators",
        summary: "The dominator tree",
        write: dominators,
    },
    AnalysisPrinter {
        name: "loops",
        summary: "The nest of loops, with their blocks and exits",
        write: loops,
    },
    AnalysisPrinter {
        name: "frequencies",
        summary: "How often each block is thought to run",
        write: frequencies,
    },
    AnalysisPrinter {
        name: "ranges",
        summary: "The bounds of each integer that has any",
        write: ranges,
    },
    AnalysisPrinter {
        name: "inductions",
        summary: "How values move from one iteration to the next, and trip counts",
        write: inductions,
    },
    AnalysisPrinter {
        name: "aliasing",
        summary: "Which loads and stores may overlap",
        write: aliasing,
    },
    AnalysisPrinter {
        name: "call-graph",
        summary: "Callers, callees and recursion",
        write: call_graph,
    },
    AnalysisPrinter {
        name: "effects",
        summary: "What a call reads and writes, and whether it returns",
        write: effects,
    },
];

impl AnalysisPrinter {
    /// What the analysis finds in each of `functions` that has a body, in a well-formed module.
    pub fn print(&self, module: &Module, functions: &[FuncId]) -> String {
        // Analyses, like passes, are never shown unreachable code.
        let mut module = module.clone();
        for id in module.functions().collect::<Vec<_>>() {
            if let Some(function) = module.body_mut(id) {
                function.remove_unreachable_blocks();
            }
        }
        let program = Rc::new(ProgramFacts::new(&module));
        let mut text = String::new();
        for &id in functions {
            let Some(function) = module.body(id) else {
                continue;
            };
            let tree = Rc::new(Dominators::new(function));
            let subject = Subject {
                module: &module,
                program: program.clone(),
                id,
                function,
                loops: Loops::new(function, &tree).into(),
                tree,
            };
            let found = fmt::from_fn(|out| (self.write)(&subject, out));
            text += &format!("@{}:\n{found}", module.declaration(id).name);
        }
        text
    }
}

/// One function, with the analyses that the others start from.
struct Subject<'a> {
    module: &'a Module,
    program: Rc<ProgramFacts>,
    id: FuncId,
    function: &'a Function,
    tree: Rc<Dominators<Block>>,
    loops: Rc<Loops<Block>>,
}

impl Subject<'_> {
    fn value(&self, value: Value) -> impl Display {
        self.module.display_value(self.function, value)
    }

    fn blocks(&self, blocks: impl IntoIterator<Item = Block>) -> String {
        listed(blocks.into_iter().map(|it| self.function.block_name(it)))
    }

    /// The loops, each before those inside it.
    fn nest(&self) -> impl Iterator<Item = Loop> {
        let blocks = self.tree.reverse_postorder().iter();
        blocks.filter_map(|&block| self.loops.headed_by(block))
    }

    /// The results of `block`.
    fn results(&self, block: Block) -> impl Iterator<Item = Value> {
        (self.function.insts(block)).filter_map(|it| self.function.result(it))
    }

    fn polynomial(&self, polynomial: &Polynomial) -> String {
        let mut terms = Vec::new();
        for (factors, coefficient) in polynomial.terms() {
            let factors: Vec<_> = factors
                .iter()
                .map(|&it| self.value(it).to_string())
                .collect();
            terms.push(match coefficient {
                1 => factors.join("*"),
                -1 => format!("-{}", factors.join("*")),
                _ => format!("{coefficient}*{}", factors.join("*")),
            });
        }
        if terms.is_empty() || polynomial.constant_term() != 0 {
            terms.push(polynomial.constant_term().to_string());
        }
        terms.join(" + ").replace("+ -", "- ")
    }

    fn objects(&self, objects: &PointsTo) -> String {
        listed(objects.iter().map(|object| match object {
            Object::Anything => "anything".to_string(),
            Object::Escaped => "what has escaped".to_string(),
            Object::OutsideState => "the state of the outside".to_string(),
            Object::CallerLocal => "a local of a caller".to_string(),
            Object::AnyParam => "any argument".to_string(),
            Object::AnyGlobal => "any global".to_string(),
            Object::Global(id) => format!("@{}", self.module.global_name(id)),
            Object::Param(at) => self.value(self.function.params()[at as usize]).to_string(),
            Object::Local(local) | Object::Heap(local) => self.value(local).to_string(),
        }))
    }
}

fn listed(items: impl IntoIterator<Item = impl Display>) -> String {
    let items: Vec<String> = items.into_iter().map(|it| it.to_string()).collect();
    match items.is_empty() {
        true => "none".to_string(),
        false => items.join(", "),
    }
}

fn indent(depth: u32) -> String {
    "  ".repeat((depth as usize).min(MAX_INDENT))
}

fn dominators(subject: &Subject<'_>, out: &mut Formatter<'_>) -> fmt::Result {
    let root = subject.tree.depth(subject.function.entry());
    subject.tree.preorder().iter().try_for_each(|&block| {
        let indent = indent(subject.tree.depth(block) - root + 1);
        writeln!(out, "{indent}{}", subject.function.block_name(block))
    })
}

fn loops(subject: &Subject<'_>, out: &mut Formatter<'_>) -> fmt::Result {
    let (function, loops) = (subject.function, &subject.loops);
    for id in subject.nest() {
        let indent = indent(loops.depth(id));
        let exits = loops.exits(function, id).into_iter().map(|(from, to)| {
            format!(
                "{} -> {}",
                function.block_name(from),
                function.block_name(to)
            )
        });
        writeln!(
            out,
            "{indent}loop {}",
            function.block_name(loops.header(id))
        )?;
        for (what, blocks) in [
            ("blocks", subject.blocks(loops.blocks(id).iter().copied())),
            ("preheader", subject.blocks(loops.preheader(function, id))),
            ("latch", subject.blocks(loops.latch(function, id))),
            ("exits", listed(exits)),
        ] {
            writeln!(out, "{indent}  {what}: {blocks}")?;
        }
    }
    if !loops.is_reducible() {
        writeln!(out, "  some cycle has several entries, and is not a loop")?;
    }
    Ok(())
}

fn frequencies(subject: &Subject<'_>, out: &mut Formatter<'_>) -> fmt::Result {
    let function = subject.function;
    let frequencies = Frequencies::new(function, &subject.tree, &subject.loops);
    for block in function.blocks() {
        write!(
            out,
            "  {}: {:.2}",
            function.block_name(block),
            frequencies.block(block)
        )?;
        if let targets @ [_, _, ..] = function.successors(block) {
            let odds = targets.iter().map(|&to| {
                let percent = 100.0 * frequencies.probability(function, block, to);
                format!("{} {percent:.0}%", function.block_name(to))
            });
            write!(out, ", then {}", listed(odds))?;
        }
        writeln!(out)?;
    }
    Ok(())
}

fn ranges(subject: &Subject<'_>, out: &mut Formatter<'_>) -> fmt::Result {
    let function = subject.function;
    let ranges = Ranges::new(function, subject.tree.clone(), &subject.loops);

    for block in function.blocks() {
        for value in subject.results(block) {
            let range = ranges.at(function, value, block);
            if range != Range::of_type(function.type_of(value)) {
                writeln!(out, "  {}: {range}", subject.value(value))?;
            }
        }
    }
    Ok(())
}

fn inductions(subject: &Subject<'_>, out: &mut Formatter<'_>) -> fmt::Result {
    let (function, loops) = (subject.function, &subject.loops);
    let ranges = Ranges::new(function, subject.tree.clone(), loops);
    for id in subject.nest() {
        let indent = indent(loops.depth(id));
        writeln!(
            out,
            "{indent}loop {}",
            function.block_name(loops.header(id))
        )?;
        let Some(model) = LoopModel::new(function, loops, id) else {
            writeln!(
                out,
                "{indent}  not analysed: it needs a preheader and one latch"
            )?;
            continue;
        };
        let scev = ScalarEvolution::new(function, &model);
        for value in model.own_blocks().flat_map(|it| subject.results(it)) {
            if let Some(evolution) = scev.of(function, value) {
                // LLVM's notation: the first value, then what each iteration adds to the term before.
                let terms = evolution
                    .coefficients()
                    .iter()
                    .map(|it| subject.polynomial(it));
                let terms = terms.collect::<Vec<_>>().join(", +, ");
                writeln!(out, "{indent}  {} = {{{terms}}}", subject.value(value))?;
            }
        }
        let exits = loops.exits(function, id);
        for &(block, _) in &exits {
            let exit = (subject.tree.dominates(block, model.latch))
                .then(|| scev.counted_at(function, block))
                .flatten();
            let is_only = model.has_one_way_out(function, &subject.program);
            let count = exit.and_then(|it| scev.trip_count(function, &ranges, &it, is_only));
            let count = count.map(|count| match (count.as_constant(), count.as_polynomial()) {
                (Some(number), _) => number.to_string(),
                (None, Some(polynomial)) => subject.polynomial(polynomial),
                (None, None) => "computed on entry".to_string(),
            });
            let (block, count) = (function.block_name(block), count.as_deref());
            writeln!(
                out,
                "{indent}  trip count at {block}: {}",
                count.unwrap_or("unknown")
            )?;
        }
    }
    Ok(())
}

fn aliasing(subject: &Subject<'_>, out: &mut Formatter<'_>) -> fmt::Result {
    let function = subject.function;
    let aliasing = Aliasing::new(subject.program.clone(), subject.id);
    let located = |inst| Some((inst, aliasing.location(function, inst)?));
    let accesses: Vec<_> = function.all_insts().filter_map(located).collect();
    for (position, (inst, location)) in accesses.iter().enumerate() {
        let text = subject.module.display_inst(function, *inst);
        write!(
            out,
            "  #{} {text}  ; in {}",
            position + 1,
            subject.objects(&location.objects)
        )?;
        if position < MAX_ACCESSES {
            for (relation, words) in [(Alias::Must, "same as"), (Alias::May, "may overlap")] {
                let earlier = (1..).zip(&accesses[..position]);
                let related =
                    earlier.filter(|(_, (_, it))| aliasing.alias(location, it) == relation);
                let related: Vec<_> = related.map(|(number, _)| format!("#{number}")).collect();
                if !related.is_empty() {
                    write!(out, "; {words} {}", listed(related))?;
                }
            }
        }
        writeln!(out)?;
    }
    if accesses.len() > MAX_ACCESSES {
        writeln!(
            out,
            "  only the first {MAX_ACCESSES} accesses were compared"
        )?;
    }
    Ok(())
}

fn call_graph(subject: &Subject<'_>, out: &mut Formatter<'_>) -> fmt::Result {
    let graph = subject.program.call_graph();
    let names = |mut functions: Vec<FuncId>| {
        functions.sort();
        functions.dedup();
        listed(
            functions
                .iter()
                .map(|&id| format!("@{}", subject.module.declaration(id).name)),
        )
    };
    let callees = graph.calls(subject.id).iter().map(|&(_, callee)| callee);
    let callers = graph.callers(subject.id).iter().map(|&(caller, _)| caller);
    writeln!(out, "  calls: {}", names(callees.collect()))?;
    writeln!(out, "  called by: {}", names(callers.collect()))?;
    writeln!(
        out,
        "  recursive: {}",
        yes_or_no(graph.is_recursive(subject.id))
    )
}

fn effects(subject: &Subject<'_>, out: &mut Formatter<'_>) -> fmt::Result {
    let effects = subject.program.effects(subject.id);
    writeln!(out, "  reads: {}", subject.objects(&effects.reads))?;
    writeln!(out, "  writes: {}", subject.objects(&effects.writes))?;
    writeln!(out, "  input or output: {}", yes_or_no(effects.does_io()))?;
    writeln!(out, "  assumed to return: {}", yes_or_no(effects.returns()))
}

fn yes_or_no(answer: bool) -> &'static str {
    if answer { "yes" } else { "no" }
}
