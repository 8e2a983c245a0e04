//! Every public item of the published crates at release 0.1.0, used as its signature allowed.
//!
//! This only has to compile. It was made from rustdoc's JSON: each function is called from one of the
//! same signature, each trait is implemented, and what could be built or matched in full is.

#![allow(unused, deprecated, clippy::all)]

mod of_sysyc_middle {
    use sysyc_middle::GenericTarget;
    use sysyc_middle::Target;
    use sysyc_middle::analysis::Alias;
    use sysyc_middle::analysis::Aliasing;
    use sysyc_middle::analysis::CallGraph;
    use sysyc_middle::analysis::Dominators;
    use sysyc_middle::analysis::Effects;
    use sysyc_middle::analysis::FlowGraph;
    use sysyc_middle::analysis::Frequencies;
    use sysyc_middle::analysis::Location;
    use sysyc_middle::analysis::Loop;
    use sysyc_middle::analysis::Loops;
    use sysyc_middle::analysis::ProgramFacts;
    use sysyc_middle::analysis::Range;
    use sysyc_middle::analysis::Ranges;
    use sysyc_middle::export::AnalysisPrinter;
    use sysyc_middle::export::Listing;
    use sysyc_middle::interpreter::Interpreter;
    use sysyc_middle::interpreter::Memory;
    use sysyc_middle::ir::BinaryOp;
    use sysyc_middle::ir::Block;
    use sysyc_middle::ir::Builder;
    use sysyc_middle::ir::Constant;
    use sysyc_middle::ir::Contents;
    use sysyc_middle::ir::Declaration;
    use sysyc_middle::ir::FuncId;
    use sysyc_middle::ir::Function;
    use sysyc_middle::ir::Global;
    use sysyc_middle::ir::GlobalId;
    use sysyc_middle::ir::Inst;
    use sysyc_middle::ir::InstData;
    use sysyc_middle::ir::IrError;
    use sysyc_middle::ir::Linkage;
    use sysyc_middle::ir::Module;
    use sysyc_middle::ir::Odds;
    use sysyc_middle::ir::Predicate;
    use sysyc_middle::ir::Reduction;
    use sysyc_middle::ir::Signature;
    use sysyc_middle::ir::Span;
    use sysyc_middle::ir::Type;
    use sysyc_middle::ir::UnaryOp;
    use sysyc_middle::ir::Use;
    use sysyc_middle::ir::Value;
    use sysyc_middle::ir::ValueDef;
    use sysyc_middle::ir::ValueList;
    use sysyc_middle::ir::VectorOp;
    use sysyc_middle::pass::Context;
    use sysyc_middle::pass::Decision;
    use sysyc_middle::pass::InternalError;
    use sysyc_middle::pass::ModuleContext;
    use sysyc_middle::pass::Observer;
    use sysyc_middle::pass::OptLevel;
    use sysyc_middle::pass::Pass;
    use sysyc_middle::pass::PassInfo;
    use sysyc_middle::pass::PassManager;
    use sysyc_middle::pass::Pipeline;
    use sysyc_middle::pass::Registry;
    use sysyc_middle::pass::Remark;
    use sysyc_middle::pass::RemarkKind;
    use sysyc_middle::pass::Report;
    use sysyc_middle::pass::UnknownPass;

    mod analysis_dominators_type {
        use super::*;
        fn new<N: cranelift_entity::EntityRef>(graph: &impl FlowGraph<Node = N>) -> Dominators<N> { <Dominators<N>>::new(graph) }
        fn is_reachable<N: cranelift_entity::EntityRef>(it: &Dominators<N>, node: N) -> bool { <Dominators<N>>::is_reachable(it, node) }
        fn parent<N: cranelift_entity::EntityRef>(it: &Dominators<N>, node: N) -> Option<N> { <Dominators<N>>::parent(it, node) }
        fn ancestors<N: cranelift_entity::EntityRef>(it: &Dominators<N>, node: N) -> impl Iterator<Item = N> { <Dominators<N>>::ancestors(it, node) }
        fn children<N: cranelift_entity::EntityRef>(it: &Dominators<N>, node: N) -> impl Iterator<Item = N> { <Dominators<N>>::children(it, node) }
        fn subtree<'it, N: cranelift_entity::EntityRef>(it: &'it Dominators<N>, node: N) -> &'it [N] { <Dominators<N>>::subtree(it, node) }
        fn depth<N: cranelift_entity::EntityRef>(it: &Dominators<N>, node: N) -> u32 { <Dominators<N>>::depth(it, node) }
        fn dominates<N: cranelift_entity::EntityRef>(it: &Dominators<N>, a: N, b: N) -> bool { <Dominators<N>>::dominates(it, a, b) }
        fn common_dominator<N: cranelift_entity::EntityRef>(it: &Dominators<N>, a: N, b: N) -> N { <Dominators<N>>::common_dominator(it, a, b) }
        fn nearest_ancestor<N: cranelift_entity::EntityRef>(it: &Dominators<N>, node: N, test: impl Fn(N) -> bool) -> Option<N> { <Dominators<N>>::nearest_ancestor(it, node, test) }
        fn preorder<'it, N: cranelift_entity::EntityRef>(it: &'it Dominators<N>) -> &'it [N] { <Dominators<N>>::preorder(it) }
        fn preorder_index<N: cranelift_entity::EntityRef>(it: &Dominators<N>, node: N) -> u32 { <Dominators<N>>::preorder_index(it, node) }
        fn reverse_postorder<'it, N: cranelift_entity::EntityRef>(it: &'it Dominators<N>) -> &'it [N] { <Dominators<N>>::reverse_postorder(it) }
        fn rank<N: cranelift_entity::EntityRef>(it: &Dominators<N>, node: N) -> u32 { <Dominators<N>>::rank(it, node) }
        fn traits<N>(it: Dominators<N>) -> impl Send where N: Send { it }
        fn traits_1<N>(it: Dominators<N>) -> impl Sync where N: Sync { it }
        fn traits_2<N: Clone>(it: Dominators<N>) -> impl Clone { it }
        fn traits_3<N: std::fmt::Debug>(it: Dominators<N>) -> impl std::fmt::Debug { it }
    }
    mod analysis_flow_graph_type {
        use super::*;
        struct Least;
        impl FlowGraph for Least {
            type Node = sysyc_middle::ir::Block;
            fn entry(&self) -> Self::Node { unreachable!() }
            fn node_bound(&self) -> usize { unreachable!() }
            fn successors(&self, _: Self::Node) -> &[Self::Node] { unreachable!() }
            fn predecessors(&self, _: Self::Node) -> &[Self::Node] { unreachable!() }
        }
        fn entry<It: FlowGraph>(it: &It) -> It::Node { It::entry(it) }
        fn node_bound<It: FlowGraph>(it: &It) -> usize { It::node_bound(it) }
        fn successors<'it, It: FlowGraph>(it: &'it It, node: It::Node) -> &'it [It::Node] { It::successors(it, node) }
        fn predecessors<'it, It: FlowGraph>(it: &'it It, node: It::Node) -> &'it [It::Node] { It::predecessors(it, node) }
        fn implementor_0(it: Function) -> impl FlowGraph { it }
    }
    mod analysis_frequencies_type {
        use super::*;
        fn new(function: &Function, dominators: &Dominators<Block>, loops: &Loops<Block>) -> Frequencies { Frequencies::new(function, dominators, loops) }
        fn block(it: &Frequencies, block: Block) -> f32 { Frequencies::block(it, block) }
        fn probability(it: &Frequencies, function: &Function, from: Block, to: Block) -> f32 { Frequencies::probability(it, function, from, to) }
        fn edge(it: &Frequencies, function: &Function, from: Block, to: Block) -> f32 { Frequencies::edge(it, function, from, to) }
        fn traits(it: Frequencies) -> impl Send + Sync + Clone + std::fmt::Debug { it }
    }
    mod analysis_loop_type {
        use super::*;
        fn from_u32(x: u32) -> Loop { Loop::from_u32(x) }
        fn as_u32(it: Loop) -> u32 { Loop::as_u32(it) }
        fn as_bits(it: Loop) -> u32 { Loop::as_bits(it) }
        fn from_bits(x: u32) -> Loop { Loop::from_bits(x) }
        fn traits(it: Loop) -> impl Send + Sync + Clone + Copy + PartialEq + Eq + std::hash::Hash + PartialOrd + Ord + cranelift_entity::EntityRef + std::fmt::Display + std::fmt::Debug { it }
    }
    mod analysis_loops_type {
        use super::*;
        fn new<N: cranelift_entity::EntityRef>(graph: &impl FlowGraph<Node = N>, dominators: &Dominators<N>) -> Loops<N> { <Loops<N>>::new(graph, dominators) }
        fn inner_first<N: cranelift_entity::EntityRef>(it: &Loops<N>) -> impl DoubleEndedIterator<Item = Loop> + use<N> { <Loops<N>>::inner_first(it) }
        fn is_empty<N: cranelift_entity::EntityRef>(it: &Loops<N>) -> bool { <Loops<N>>::is_empty(it) }
        fn is_reducible<N: cranelift_entity::EntityRef>(it: &Loops<N>) -> bool { <Loops<N>>::is_reducible(it) }
        fn innermost<N: cranelift_entity::EntityRef>(it: &Loops<N>, node: N) -> Option<Loop> { <Loops<N>>::innermost(it, node) }
        fn around<N: cranelift_entity::EntityRef>(it: &Loops<N>, node: N) -> impl Iterator<Item = Loop> { <Loops<N>>::around(it, node) }
        fn node_depth<N: cranelift_entity::EntityRef>(it: &Loops<N>, node: N) -> u32 { <Loops<N>>::node_depth(it, node) }
        fn headed_by<N: cranelift_entity::EntityRef>(it: &Loops<N>, node: N) -> Option<Loop> { <Loops<N>>::headed_by(it, node) }
        fn header<N: cranelift_entity::EntityRef>(it: &Loops<N>, id: Loop) -> N { <Loops<N>>::header(it, id) }
        fn parent<N: cranelift_entity::EntityRef>(it: &Loops<N>, id: Loop) -> Option<Loop> { <Loops<N>>::parent(it, id) }
        fn children<'it, N: cranelift_entity::EntityRef>(it: &'it Loops<N>, id: Loop) -> &'it [Loop] { <Loops<N>>::children(it, id) }
        fn depth<N: cranelift_entity::EntityRef>(it: &Loops<N>, id: Loop) -> u32 { <Loops<N>>::depth(it, id) }
        fn blocks<'it, N: cranelift_entity::EntityRef>(it: &'it Loops<N>, id: Loop) -> &'it [N] { <Loops<N>>::blocks(it, id) }
        fn contains<N: cranelift_entity::EntityRef>(it: &Loops<N>, id: Loop, node: N) -> bool { <Loops<N>>::contains(it, id, node) }
        fn encloses<N: cranelift_entity::EntityRef>(it: &Loops<N>, outer: Loop, inner: Loop) -> bool { <Loops<N>>::encloses(it, outer, inner) }
        fn exits<N: cranelift_entity::EntityRef>(it: &Loops<N>, graph: &impl FlowGraph<Node = N>, id: Loop) -> Vec<(N, N)> { <Loops<N>>::exits(it, graph, id) }
        fn latch<N: cranelift_entity::EntityRef>(it: &Loops<N>, graph: &impl FlowGraph<Node = N>, id: Loop) -> Option<N> { <Loops<N>>::latch(it, graph, id) }
        fn entering<N: cranelift_entity::EntityRef>(it: &Loops<N>, graph: &impl FlowGraph<Node = N>, id: Loop) -> Option<N> { <Loops<N>>::entering(it, graph, id) }
        fn preheader<N: cranelift_entity::EntityRef>(it: &Loops<N>, graph: &impl FlowGraph<Node = N>, id: Loop) -> Option<N> { <Loops<N>>::preheader(it, graph, id) }
        fn traits<N>(it: Loops<N>) -> impl Send where N: Send { it }
        fn traits_1<N>(it: Loops<N>) -> impl Sync where N: Sync { it }
        fn traits_2<N: Clone>(it: Loops<N>) -> impl Clone { it }
        fn traits_3<N: std::fmt::Debug>(it: Loops<N>) -> impl std::fmt::Debug { it }
    }
    fn analysis_reverse_postorder<G: FlowGraph>(graph: &G) -> Vec<G::Node> { sysyc_middle::analysis::reverse_postorder::<G>(graph) }
    mod analysis_alias_type {
        use super::*;
        fn variants(it: Alias) { match it { Alias::No | Alias::May | Alias::Must => {} } }
        fn traits(it: Alias) -> impl Send + Sync + Clone + Copy + std::fmt::Debug + PartialEq + Eq { it }
    }
    mod analysis_aliasing_type {
        use super::*;
        fn new(program: std::rc::Rc<ProgramFacts>, id: FuncId) -> Aliasing { Aliasing::new(program, id) }
        fn location(it: &Aliasing, function: &Function, inst: Inst) -> Option<std::rc::Rc<Location>> { Aliasing::location(it, function, inst) }
        fn alias(it: &Aliasing, a: &Location, b: &Location) -> Alias { Aliasing::alias(it, a, b) }
        fn may_write(it: &Aliasing, function: &Function, inst: Inst, location: &Location) -> bool { Aliasing::may_write(it, function, inst, location) }
        fn may_read(it: &Aliasing, function: &Function, inst: Inst, location: &Location) -> bool { Aliasing::may_read(it, function, inst, location) }
    }
    mod analysis_location_type {
        use super::*;
        fn new(function: &Function, address: Value, size: u32) -> Location { Location::new(function, address, size) }
        fn traits(it: Location) -> impl Send + Sync + Clone + std::fmt::Debug { it }
    }
    mod analysis_call_graph_type {
        use super::*;
        fn new(module: &Module) -> CallGraph { CallGraph::new(module) }
        fn calls<'it>(it: &'it CallGraph, caller: FuncId) -> &'it [(Inst, FuncId)] { CallGraph::calls(it, caller) }
        fn callers<'it>(it: &'it CallGraph, callee: FuncId) -> &'it [(FuncId, Inst)] { CallGraph::callers(it, callee) }
        fn callees_first(it: &CallGraph) -> impl DoubleEndedIterator<Item = FuncId> { CallGraph::callees_first(it) }
        fn is_recursive(it: &CallGraph, id: FuncId) -> bool { CallGraph::is_recursive(it, id) }
        fn are_mutual(it: &CallGraph, a: FuncId, b: FuncId) -> bool { CallGraph::are_mutual(it, a, b) }
        fn traits(it: CallGraph) -> impl Send + Sync + Clone + std::fmt::Debug { it }
    }
    mod analysis_effects_type {
        use super::*;
        fn does_io(it: &Effects) -> bool { Effects::does_io(it) }
        fn returns(it: &Effects) -> bool { Effects::returns(it) }
        fn is_removable(it: &Effects) -> bool { Effects::is_removable(it) }
        fn is_pure(it: &Effects) -> bool { Effects::is_pure(it) }
        fn traits(it: Effects) -> impl Send + Sync + Clone + std::fmt::Debug + Default + PartialEq + Eq { it }
    }
    mod analysis_program_facts_type {
        use super::*;
        fn new(module: &Module) -> ProgramFacts { ProgramFacts::new(module) }
        fn call_graph<'it>(it: &'it ProgramFacts) -> &'it CallGraph { ProgramFacts::call_graph(it) }
        fn effects<'it>(it: &'it ProgramFacts, id: FuncId) -> &'it Effects { ProgramFacts::effects(it, id) }
        fn traits(it: ProgramFacts) -> impl Send + Sync + std::fmt::Debug { it }
    }
    mod analysis_range_type {
        use super::*;
        const FULL: Range = Range::FULL;
        const EMPTY: Range = Range::EMPTY;
        fn new(min: i64, max: i64) -> Range { Range::new(min, max) }
        fn min(it: Range) -> i64 { Range::min(it) }
        fn max(it: Range) -> i64 { Range::max(it) }
        fn is_empty(it: Range) -> bool { Range::is_empty(it) }
        fn as_constant(it: Range) -> Option<i32> { Range::as_constant(it) }
        fn contains(it: Range, number: i64) -> bool { Range::contains(it, number) }
        fn union(it: Range, other: Range) -> Range { Range::union(it, other) }
        fn intersection(it: Range, other: Range) -> Range { Range::intersection(it, other) }
        fn traits(it: Range) -> impl Send + Sync + Clone + Copy + std::fmt::Debug + PartialEq + Eq + std::fmt::Display { it }
    }
    mod analysis_ranges_type {
        use super::*;
        fn new(function: &Function, tree: std::rc::Rc<Dominators<Block>>, loops: &Loops<Block>) -> Ranges { Ranges::new(function, tree, loops) }
        fn at(it: &Ranges, function: &Function, value: Value, block: Block) -> Range { Ranges::at(it, function, value, block) }
        fn on_edge(it: &Ranges, function: &Function, value: Value, from: Block, to: Block) -> Range { Ranges::on_edge(it, function, value, from, to) }
        fn decide(it: &Ranges, function: &Function, predicate: Predicate, a3: (Value, Value), block: Block) -> Option<bool> { Ranges::decide(it, function, predicate, a3, block) }
        fn traits(it: Ranges) -> impl std::fmt::Debug { it }
    }
    fn export_analyses() -> &'static [AnalysisPrinter] { sysyc_middle::export::ANALYSES }
    mod export_analysis_printer_type {
        use super::*;
        fn field_name(it: AnalysisPrinter) -> &'static str { it.name }
        fn field_summary(it: AnalysisPrinter) -> &'static str { it.summary }
        fn print(it: &AnalysisPrinter, module: &Module, functions: &[FuncId]) -> String { AnalysisPrinter::print(it, module, functions) }
        fn traits(it: AnalysisPrinter) -> impl Send + Sync + Clone + Copy + std::fmt::Debug { it }
    }
    fn export_dot<'a>(module: &'a Module, functions: &'a [FuncId]) -> impl std::fmt::Display { sysyc_middle::export::dot(module, functions) }
    mod export_listing_type {
        use super::*;
        fn of_function(name: &str) -> Listing { Listing::of_function(name) }
        fn mark(it: &mut Listing, span: Span) { Listing::mark(it, span) }
        fn function<'it>(it: &'it Listing) -> Option<&'it str> { Listing::function(it) }
        fn text<'it>(it: &'it Listing) -> &'it str { Listing::text(it) }
        fn lines<'it>(it: &'it Listing) -> impl Iterator<Item = (&'it str, Option<Span>)> { Listing::lines(it) }
        fn traits(it: Listing) -> impl Send + Sync + Clone + std::fmt::Debug + Default + std::fmt::Write { it }
    }
    fn export_listings(module: &Module) -> Vec<Listing> { sysyc_middle::export::listings(module) }
    fn export_llvm(module: &Module) -> impl std::fmt::Display { sysyc_middle::export::llvm(module) }
    mod interpreter_memory_type {
        use super::*;
        fn load(it: &Memory, ty: Type, address: Constant, offset: i64) -> Result<Constant, sysyc_middle::interpreter::Fault> { Memory::load(it, ty, address, offset) }
        fn store(it: &mut Memory, value: Constant, address: Constant, offset: i64) -> Result<(), sysyc_middle::interpreter::Fault> { Memory::store(it, value, address, offset) }
        fn c_string<'it>(it: &'it Memory, address: Constant) -> Result<&'it [u8], sysyc_middle::interpreter::Fault> { Memory::c_string(it, address) }
        fn traits(it: Memory) -> impl Send + Sync + Default { it }
    }
    mod interpreter_host_type {
        use super::*;
        struct Least;
        impl sysyc_middle::interpreter::Host for Least {
            fn call(&mut self, _: &str, _: &[Constant], _: &mut Memory) -> Result<Option<Constant>, sysyc_middle::interpreter::Fault> { unreachable!() }
        }
        fn call<It: sysyc_middle::interpreter::Host>(it: &mut It, name: &str, arguments: &[Constant], memory: &mut Memory) -> Result<Option<Constant>, sysyc_middle::interpreter::Fault> { It::call(it, name, arguments, memory) }
        fn as_object(_: &dyn sysyc_middle::interpreter::Host) {}
        fn implementor_0(it: ()) -> impl sysyc_middle::interpreter::Host { it }
    }
    mod interpreter_fault_type {
        use super::*;
        fn variant_host(a0: String) -> sysyc_middle::interpreter::Fault { sysyc_middle::interpreter::Fault::Host(a0) }
        fn variants(it: sysyc_middle::interpreter::Fault) { match it { sysyc_middle::interpreter::Fault::OutOfBounds | sysyc_middle::interpreter::Fault::Uninitialised | sysyc_middle::interpreter::Fault::WriteToConstant | sysyc_middle::interpreter::Fault::DivisionByZero | sysyc_middle::interpreter::Fault::TimeLimit | sysyc_middle::interpreter::Fault::StepLimit | sysyc_middle::interpreter::Fault::MemoryLimit | sysyc_middle::interpreter::Fault::Host { .. } => {} _ => {} } }
        fn traits(it: sysyc_middle::interpreter::Fault) -> impl Send + Sync + Clone + std::fmt::Debug + PartialEq + Eq + std::fmt::Display { it }
    }
    mod interpreter_trap_type {
        use super::*;
        fn field_fault(it: sysyc_middle::interpreter::Trap) -> sysyc_middle::interpreter::Fault { it.fault }
        fn field_calls(it: sysyc_middle::interpreter::Trap) -> Vec<(FuncId, Span)> { it.calls }
        fn traits(it: sysyc_middle::interpreter::Trap) -> impl Send + Sync + Clone + std::fmt::Debug + PartialEq + Eq + std::fmt::Display + std::error::Error { it }
    }
    mod interpreter_interpreter_type {
        use super::*;
        fn new<'m>(module: &'m Module) -> Interpreter<'m> { <Interpreter<'m>>::new(module) }
        fn max_steps<'m>(it: Interpreter<'m>, steps: u64) -> Interpreter<'m> { <Interpreter<'m>>::max_steps(it, steps) }
        fn max_bytes<'m>(it: Interpreter<'m>, bytes: u64) -> Interpreter<'m> { <Interpreter<'m>>::max_bytes(it, bytes) }
        fn max_time<'m>(it: Interpreter<'m>, time: std::time::Duration) -> Interpreter<'m> { <Interpreter<'m>>::max_time(it, time) }
        fn check_divisions<'m>(it: Interpreter<'m>, check: bool) -> Interpreter<'m> { <Interpreter<'m>>::check_divisions(it, check) }
        fn check_reads<'m>(it: Interpreter<'m>, check: bool) -> Interpreter<'m> { <Interpreter<'m>>::check_reads(it, check) }
        fn run<'m>(it: &Interpreter<'m>, function: FuncId, arguments: &[Constant], host: &mut dyn sysyc_middle::interpreter::Host) -> Result<Option<Constant>, sysyc_middle::interpreter::Trap> { <Interpreter<'m>>::run(it, function, arguments, host) }
        fn traits<'m>(it: Interpreter<'m>) -> impl Send + Sync { it }
    }
    fn ir_eval_fold(data: &InstData, known: impl Fn(Value) -> Option<Constant>) -> Option<Constant> { sysyc_middle::ir::eval::fold(data, known) }
    fn ir_eval_binary(op: BinaryOp, lhs: Constant, rhs: Constant) -> Constant { sysyc_middle::ir::eval::binary(op, lhs, rhs) }
    fn ir_eval_unary(op: UnaryOp, to: Type, operand: Constant) -> Constant { sysyc_middle::ir::eval::unary(op, to, operand) }
    fn ir_eval_compare(predicate: Predicate, lhs: Constant, rhs: Constant) -> bool { sysyc_middle::ir::eval::compare(predicate, lhs, rhs) }
    mod ir_builder_type {
        use super::*;
        fn new<'f>(function: &'f mut Function, position: sysyc_middle::ir::Position) -> Builder<'f> { <Builder<'f>>::new(function, position) }
        fn at_end<'f>(function: &'f mut Function, block: Block) -> Builder<'f> { <Builder<'f>>::at_end(function, block) }
        fn before<'f>(function: &'f mut Function, inst: Inst) -> Builder<'f> { <Builder<'f>>::before(function, inst) }
        fn function<'it, 'f>(it: &'it Builder<'f>) -> &'it Function { <Builder<'f>>::function(it) }
        fn function_mut<'it, 'f>(it: &'it mut Builder<'f>) -> &'it mut Function { <Builder<'f>>::function_mut(it) }
        fn block<'f>(it: &Builder<'f>) -> Block { <Builder<'f>>::block(it) }
        fn switch_to<'f>(it: &mut Builder<'f>, block: Block) { <Builder<'f>>::switch_to(it, block) }
        fn at<'it, 'f>(it: &'it mut Builder<'f>, span: Span) -> &'it mut Builder<'f> { <Builder<'f>>::at(it, span) }
        fn constant<'f>(it: &mut Builder<'f>, constant: impl Into<Constant>) -> Value { <Builder<'f>>::constant(it, constant) }
        fn global_address<'f>(it: &mut Builder<'f>, global: GlobalId) -> Value { <Builder<'f>>::global_address(it, global) }
        fn inst<'f>(it: &mut Builder<'f>, data: InstData) -> Inst { <Builder<'f>>::inst(it, data) }
        fn value<'f>(it: &mut Builder<'f>, data: InstData) -> Value { <Builder<'f>>::value(it, data) }
        fn binary<'f>(it: &mut Builder<'f>, op: BinaryOp, lhs: Value, rhs: Value) -> Value { <Builder<'f>>::binary(it, op, lhs, rhs) }
        fn binary_with<'f>(it: &mut Builder<'f>, op: BinaryOp, lhs: Value, rhs: i64) -> Value { <Builder<'f>>::binary_with(it, op, lhs, rhs) }
        fn unary<'f>(it: &mut Builder<'f>, op: UnaryOp, to: Type, operand: Value) -> Value { <Builder<'f>>::unary(it, op, to, operand) }
        fn compare<'f>(it: &mut Builder<'f>, predicate: Predicate, lhs: Value, rhs: Value) -> Value { <Builder<'f>>::compare(it, predicate, lhs, rhs) }
        fn compare_with<'f>(it: &mut Builder<'f>, predicate: Predicate, lhs: Value, rhs: i64) -> Value { <Builder<'f>>::compare_with(it, predicate, lhs, rhs) }
        fn select<'f>(it: &mut Builder<'f>, condition: Value, if_true: Value, if_false: Value) -> Value { <Builder<'f>>::select(it, condition, if_true, if_false) }
        fn alloca<'f>(it: &mut Builder<'f>, element: Type, count: u32) -> Value { <Builder<'f>>::alloca(it, element, count) }
        fn load<'f>(it: &mut Builder<'f>, ty: Type, address: Value) -> Value { <Builder<'f>>::load(it, ty, address) }
        fn store<'f>(it: &mut Builder<'f>, value: Value, address: Value) -> Inst { <Builder<'f>>::store(it, value, address) }
        fn clear<'f>(it: &mut Builder<'f>, address: Value, bytes: u32) -> Inst { <Builder<'f>>::clear(it, address, bytes) }
        fn elem<'f>(it: &mut Builder<'f>, base: Value, index: Value, stride: u32, extent: Option<u32>) -> Value { <Builder<'f>>::elem(it, base, index, stride, extent) }
        fn ptr_add<'f>(it: &mut Builder<'f>, base: Value, offset: Value) -> Value { <Builder<'f>>::ptr_add(it, base, offset) }
        fn call<'f>(it: &mut Builder<'f>, callee: FuncId, result: Option<Type>, arguments: &[Value]) -> Option<Value> { <Builder<'f>>::call(it, callee, result, arguments) }
        fn phi<'f>(it: &mut Builder<'f>, ty: Type, inputs: &[(Block, Value)]) -> Value { <Builder<'f>>::phi(it, ty, inputs) }
        fn jump<'f>(it: &mut Builder<'f>, target: Block) -> Inst { <Builder<'f>>::jump(it, target) }
        fn branch<'f>(it: &mut Builder<'f>, condition: Value, if_true: Block, if_false: Block) -> Inst { <Builder<'f>>::branch(it, condition, if_true, if_false) }
        fn ret<'f>(it: &mut Builder<'f>, value: Option<Value>) -> Inst { <Builder<'f>>::ret(it, value) }
        fn traits<'f>(it: Builder<'f>) -> impl Send + Sync { it }
    }
    mod ir_block_type {
        use super::*;
        fn from_u32(x: u32) -> Block { Block::from_u32(x) }
        fn as_u32(it: Block) -> u32 { Block::as_u32(it) }
        fn as_bits(it: Block) -> u32 { Block::as_bits(it) }
        fn from_bits(x: u32) -> Block { Block::from_bits(x) }
        fn traits(it: Block) -> impl Send + Sync + Clone + Copy + PartialEq + Eq + std::hash::Hash + PartialOrd + Ord + cranelift_entity::EntityRef + std::fmt::Display + std::fmt::Debug { it }
    }
    mod ir_func_id_type {
        use super::*;
        fn from_u32(x: u32) -> FuncId { FuncId::from_u32(x) }
        fn as_u32(it: FuncId) -> u32 { FuncId::as_u32(it) }
        fn as_bits(it: FuncId) -> u32 { FuncId::as_bits(it) }
        fn from_bits(x: u32) -> FuncId { FuncId::from_bits(x) }
        fn traits(it: FuncId) -> impl Send + Sync + Clone + Copy + PartialEq + Eq + std::hash::Hash + PartialOrd + Ord + cranelift_entity::EntityRef + std::fmt::Display + std::fmt::Debug { it }
    }
    mod ir_global_id_type {
        use super::*;
        fn from_u32(x: u32) -> GlobalId { GlobalId::from_u32(x) }
        fn as_u32(it: GlobalId) -> u32 { GlobalId::as_u32(it) }
        fn as_bits(it: GlobalId) -> u32 { GlobalId::as_bits(it) }
        fn from_bits(x: u32) -> GlobalId { GlobalId::from_bits(x) }
        fn traits(it: GlobalId) -> impl Send + Sync + Clone + Copy + PartialEq + Eq + std::hash::Hash + PartialOrd + Ord + cranelift_entity::EntityRef + std::fmt::Display + std::fmt::Debug { it }
    }
    mod ir_inst_type {
        use super::*;
        fn from_u32(x: u32) -> Inst { Inst::from_u32(x) }
        fn as_u32(it: Inst) -> u32 { Inst::as_u32(it) }
        fn as_bits(it: Inst) -> u32 { Inst::as_bits(it) }
        fn from_bits(x: u32) -> Inst { Inst::from_bits(x) }
        fn traits(it: Inst) -> impl Send + Sync + Clone + Copy + PartialEq + Eq + std::hash::Hash + PartialOrd + Ord + cranelift_entity::EntityRef + std::fmt::Display + std::fmt::Debug { it }
    }
    mod ir_span_type {
        use super::*;
        fn field_start(it: Span) -> u32 { it.start }
        fn field_end(it: Span) -> u32 { it.end }
        fn literal(it: Span) -> Span { Span { start: it.start, end: it.end } }
        fn is_known(it: Span) -> bool { Span::is_known(it) }
        fn to(it: Span, other: Span) -> Span { Span::to(it, other) }
        fn range(it: Span) -> std::ops::Range<usize> { Span::range(it) }
        fn traits(it: Span) -> impl Send + Sync + Clone + Copy + std::fmt::Debug + Default + PartialEq + Eq + std::hash::Hash + PartialOrd + Ord { it }
    }
    mod ir_value_type {
        use super::*;
        fn from_u32(x: u32) -> Value { Value::from_u32(x) }
        fn as_u32(it: Value) -> u32 { Value::as_u32(it) }
        fn as_bits(it: Value) -> u32 { Value::as_bits(it) }
        fn from_bits(x: u32) -> Value { Value::from_bits(x) }
        fn traits(it: Value) -> impl Send + Sync + Clone + Copy + PartialEq + Eq + std::hash::Hash + PartialOrd + Ord + cranelift_entity::EntityRef + std::fmt::Display + std::fmt::Debug { it }
    }
    mod ir_ir_error_type {
        use super::*;
        fn field_span(it: IrError) -> Span { it.span }
        fn field_message(it: IrError) -> String { it.message }
        fn traits(it: IrError) -> impl Send + Sync + Clone + std::fmt::Debug + PartialEq + Eq + std::fmt::Display + std::error::Error { it }
    }
    mod ir_function_type {
        use super::*;
        fn terminator(it: &Function, block: Block) -> Option<Inst> { Function::terminator(it, block) }
        fn terminator_data<'it>(it: &'it Function, block: Block) -> Option<&'it InstData> { Function::terminator_data(it, block) }
        fn predecessors<'it>(it: &'it Function, block: Block) -> &'it [Block] { Function::predecessors(it, block) }
        fn successors<'it>(it: &'it Function, block: Block) -> &'it [Block] { Function::successors(it, block) }
        fn phis(it: &Function, block: Block) -> impl Iterator<Item = (Inst, Value)> { Function::phis(it, block) }
        fn phi_inputs(it: &Function, phi: Inst) -> impl Iterator<Item = (Block, Value)> { Function::phi_inputs(it, phi) }
        fn phi_input(it: &Function, phi: Inst, predecessor: Block) -> Value { Function::phi_input(it, phi, predecessor) }
        fn edge_values(it: &Function, from: Block, to: Block) -> ValueList { Function::edge_values(it, from, to) }
        fn use_block(it: &Function, operand: Use) -> Block { Function::use_block(it, operand) }
        fn add_phi(it: &mut Function, block: Block, ty: Type, span: Span) -> (Inst, Value) { Function::add_phi(it, block, ty, span) }
        fn set_phi_input(it: &mut Function, phi: Inst, predecessor: Block, value: Value) { Function::set_phi_input(it, phi, predecessor, value) }
        fn set_edge_values(it: &mut Function, from: Block, to: Block, values: &[Value]) { Function::set_edge_values(it, from, to, values) }
        fn set_terminator(it: &mut Function, block: Block, data: InstData, span: Span) -> Inst { Function::set_terminator(it, block, data, span) }
        fn set_jump(it: &mut Function, block: Block, target: Block) { Function::set_jump(it, block, target) }
        fn terminator_span(it: &Function, block: Block) -> Span { Function::terminator_span(it, block) }
        fn redirect_edge(it: &mut Function, from: Block, old: Block, new: Block) { Function::redirect_edge(it, from, old, new) }
        fn split_edge(it: &mut Function, from: Block, to: Block, name: &str) -> Block { Function::split_edge(it, from, to, name) }
        fn split_predecessors(it: &mut Function, block: Block, predecessors: &[Block], name: &str) -> Block { Function::split_predecessors(it, block, predecessors, name) }
        fn split_block(it: &mut Function, first: Inst, name: &str) -> Block { Function::split_block(it, first, name) }
        fn merge_into_predecessor(it: &mut Function, block: Block) { Function::merge_into_predecessor(it, block) }
        fn remove_unreachable_blocks(it: &mut Function) { Function::remove_unreachable_blocks(it) }
        fn entry(it: &Function) -> Block { Function::entry(it) }
        fn blocks(it: &Function) -> impl Iterator<Item = Block> { Function::blocks(it) }
        fn block_bound(it: &Function) -> usize { Function::block_bound(it) }
        fn has_block(it: &Function, block: Block) -> bool { Function::has_block(it, block) }
        fn insts(it: &Function, block: Block) -> impl Iterator<Item = Inst> { Function::insts(it, block) }
        fn insts_reversed(it: &Function, block: Block) -> impl Iterator<Item = Inst> { Function::insts_reversed(it, block) }
        fn all_insts(it: &Function) -> impl Iterator<Item = Inst> { Function::all_insts(it) }
        fn first_inst(it: &Function, block: Block) -> Option<Inst> { Function::first_inst(it, block) }
        fn next_inst(it: &Function, inst: Inst) -> Option<Inst> { Function::next_inst(it, inst) }
        fn previous_inst(it: &Function, inst: Inst) -> Option<Inst> { Function::previous_inst(it, inst) }
        fn after_phis(it: &Function, block: Block) -> sysyc_middle::ir::Position { Function::after_phis(it, block) }
        fn has_inst(it: &Function, inst: Inst) -> bool { Function::has_inst(it, inst) }
        fn block_of(it: &Function, inst: Inst) -> Block { Function::block_of(it, inst) }
        fn def_block(it: &Function, value: Value) -> Option<Block> { Function::def_block(it, value) }
        fn block_name(it: &Function, block: Block) -> impl std::fmt::Display { Function::block_name(it, block) }
        fn block_stem<'it>(it: &'it Function, block: Block) -> &'it str { Function::block_stem(it, block) }
        fn add_block(it: &mut Function, name: &str) -> Block { Function::add_block(it, name) }
        fn add_block_after(it: &mut Function, previous: Block, name: &str) -> Block { Function::add_block_after(it, previous, name) }
        fn add_block_before(it: &mut Function, next: Block, name: &str) -> Block { Function::add_block_before(it, next, name) }
        fn add_block_like(it: &mut Function, previous: Block, model: Block) -> Block { Function::add_block_like(it, previous, model) }
        fn move_block_after(it: &mut Function, block: Block, previous: Block) { Function::move_block_after(it, block, previous) }
        fn move_block_to_end(it: &mut Function, block: Block) { Function::move_block_to_end(it, block) }
        fn insert(it: &mut Function, position: sysyc_middle::ir::Position, data: InstData, span: Span) -> Inst { Function::insert(it, position, data, span) }
        fn move_inst(it: &mut Function, inst: Inst, position: sysyc_middle::ir::Position) { Function::move_inst(it, inst, position) }
        fn remove_inst(it: &mut Function, inst: Inst) { Function::remove_inst(it, inst) }
        fn remove_block(it: &mut Function, block: Block) { Function::remove_block(it, block) }
        fn constant(it: &mut Function, constant: impl Into<Constant>) -> Value { Function::constant(it, constant) }
        fn integer(it: &mut Function, ty: Type, bits: i64) -> Value { Function::integer(it, ty, bits) }
        fn global_address(it: &mut Function, global: GlobalId) -> Value { Function::global_address(it, global) }
        fn type_of(it: &Function, value: Value) -> Type { Function::type_of(it, value) }
        fn def(it: &Function, value: Value) -> ValueDef { Function::def(it, value) }
        fn def_inst(it: &Function, value: Value) -> Option<Inst> { Function::def_inst(it, value) }
        fn def_data<'it>(it: &'it Function, value: Value) -> Option<&'it InstData> { Function::def_data(it, value) }
        fn as_constant(it: &Function, value: Value) -> Option<Constant> { Function::as_constant(it, value) }
        fn as_integer(it: &Function, value: Value) -> Option<i64> { Function::as_integer(it, value) }
        fn uses<'it>(it: &'it Function, value: Value) -> &'it [Use] { Function::uses(it, value) }
        fn users(it: &Function, value: Value) -> impl Iterator<Item = Inst> { Function::users(it, value) }
        fn values(it: &Function) -> impl ExactSizeIterator<Item = Value> + use<> { Function::values(it) }
        fn set_operand(it: &mut Function, inst: Inst, position: usize, value: Value) { Function::set_operand(it, inst, position, value) }
        fn set_accessed_address(it: &mut Function, inst: Inst, address: Value) { Function::set_accessed_address(it, inst, address) }
        fn replace_uses(it: &mut Function, old: Value, new: Value) { Function::replace_uses(it, old, new) }
        fn replace_with_value(it: &mut Function, inst: Inst, value: Value) { Function::replace_with_value(it, inst, value) }
        fn replace_data(it: &mut Function, inst: Inst, data: InstData) { Function::replace_data(it, inst, data) }
        fn value_name(it: &Function, value: Value) -> impl std::fmt::Display { Function::value_name(it, value) }
        fn value_stem<'it>(it: &'it Function, value: Value) -> &'it str { Function::value_stem(it, value) }
        fn name_value(it: &mut Function, value: Value, name: &str) { Function::name_value(it, value, name) }
        fn name_value_after(it: &mut Function, value: Value, model: Value) { Function::name_value_after(it, value, model) }
        fn new(signature: &Signature) -> Function { Function::new(signature) }
        fn params<'it>(it: &'it Function) -> &'it [Value] { Function::params(it) }
        fn result_type(it: &Function) -> Option<Type> { Function::result_type(it) }
        fn data<'it>(it: &'it Function, inst: Inst) -> &'it InstData { Function::data(it, inst) }
        fn result(it: &Function, inst: Inst) -> Option<Value> { Function::result(it, inst) }
        fn span(it: &Function, inst: Inst) -> Span { Function::span(it, inst) }
        fn size(it: &Function) -> usize { Function::size(it) }
        fn traits(it: Function) -> impl Send + Sync + FlowGraph<Node = Block> + Clone { it }
    }
    mod ir_position_type {
        use super::*;
        fn variant_before(a0: Inst) -> sysyc_middle::ir::Position { sysyc_middle::ir::Position::Before(a0) }
        fn variant_end(a0: Block) -> sysyc_middle::ir::Position { sysyc_middle::ir::Position::End(a0) }
        fn variants(it: sysyc_middle::ir::Position) { match it { sysyc_middle::ir::Position::Before { .. } | sysyc_middle::ir::Position::End { .. } => {} } }
        fn traits(it: sysyc_middle::ir::Position) -> impl Send + Sync + Clone + Copy + std::fmt::Debug + PartialEq + Eq { it }
    }
    mod ir_use_type {
        use super::*;
        fn inst(it: Use) -> Inst { Use::inst(it) }
        fn position(it: Use) -> usize { Use::position(it) }
        fn traits(it: Use) -> impl Send + Sync + Clone + Copy + std::fmt::Debug + PartialEq + Eq { it }
    }
    mod ir_value_def_type {
        use super::*;
        fn variant_inst(a0: Inst) -> ValueDef { ValueDef::Inst(a0) }
        fn variant_param(a0: usize) -> ValueDef { ValueDef::Param(a0) }
        fn variant_constant(a0: Constant) -> ValueDef { ValueDef::Constant(a0) }
        fn variant_global(a0: GlobalId) -> ValueDef { ValueDef::Global(a0) }
        fn variant_pending(a0: Type) -> ValueDef { ValueDef::Pending(a0) }
        fn variants(it: ValueDef) { match it { ValueDef::Inst { .. } | ValueDef::Param { .. } | ValueDef::Constant { .. } | ValueDef::Global { .. } | ValueDef::Pending { .. } => {} _ => {} } }
        fn traits(it: ValueDef) -> impl Send + Sync + Clone + Copy + std::fmt::Debug + PartialEq + Eq + std::hash::Hash { it }
    }
    mod ir_contents_type {
        use super::*;
        fn variant_elements(ty: Type, count: u32, values: Vec<(u32, Constant)>) -> Contents { Contents::Elements { ty, count, values } }
        fn variant_bytes(a0: Vec<u8>) -> Contents { Contents::Bytes(a0) }
        fn variants(it: Contents) { match it { Contents::Elements { .. } | Contents::Bytes { .. } => {} _ => {} } }
        fn traits(it: Contents) -> impl Send + Sync + Clone + std::fmt::Debug + PartialEq + Eq { it }
    }
    mod ir_global_type {
        use super::*;
        fn field_constant(it: Global) -> bool { it.constant }
        fn field_contents(it: Global) -> Contents { it.contents }
        fn variable(ty: Type, count: u32, values: Vec<(u32, Constant)>) -> Global { Global::variable(ty, count, values) }
        fn constant(ty: Type, count: u32, values: Vec<(u32, Constant)>) -> Global { Global::constant(ty, count, values) }
        fn bytes(bytes: Vec<u8>) -> Global { Global::bytes(bytes) }
        fn size(it: &Global) -> u64 { Global::size(it) }
        fn initial_value(it: &Global, wanted: Type, offset: i64) -> Option<Constant> { Global::initial_value(it, wanted, offset) }
        fn traits(it: Global) -> impl Send + Sync + Clone + std::fmt::Debug + PartialEq + Eq { it }
    }
    fn ir_max_object_bytes() -> u64 { sysyc_middle::ir::MAX_OBJECT_BYTES }
    mod ir_inst_data_type {
        use super::*;
        fn variant_binary(op: BinaryOp, lhs: Value, rhs: Value) -> InstData { InstData::Binary { op, lhs, rhs } }
        fn variant_unary(op: UnaryOp, to: Type, operand: Value) -> InstData { InstData::Unary { op, to, operand } }
        fn variant_compare(predicate: Predicate, lhs: Value, rhs: Value) -> InstData { InstData::Compare { predicate, lhs, rhs } }
        fn variant_select(condition: Value, if_true: Value, if_false: Value) -> InstData { InstData::Select { condition, if_true, if_false } }
        fn variant_alloca(element: Type, count: u32) -> InstData { InstData::Alloca { element, count } }
        fn variant_load(ty: Type, address: Value) -> InstData { InstData::Load { ty, address } }
        fn variant_store(value: Value, address: Value) -> InstData { InstData::Store { value, address } }
        fn variant_clear(address: Value, bytes: u32) -> InstData { InstData::Clear { address, bytes } }
        fn variant_elem(base: Value, index: Value, stride: u32, extent: Option<u32>) -> InstData { InstData::Elem { base, index, stride, extent } }
        fn variant_ptr_add(base: Value, offset: Value) -> InstData { InstData::PtrAdd { base, offset } }
        fn variant_call(callee: FuncId, result: Option<Type>, arguments: ValueList) -> InstData { InstData::Call { callee, result, arguments } }
        fn variant_vector(op: VectorOp, result: Option<Type>, operands: ValueList) -> InstData { InstData::Vector { op, result, operands } }
        fn variant_phi(ty: Type, inputs: ValueList) -> InstData { InstData::Phi { ty, inputs } }
        fn variant_jump(target: Block) -> InstData { InstData::Jump { target } }
        fn variant_branch(condition: Value, if_true: Block, if_false: Block, odds: Option<Odds>) -> InstData { InstData::Branch { condition, if_true, if_false, odds } }
        fn variant_switch(value: Value, default: Block, cases: Vec<(i32, Block)>) -> InstData { InstData::Switch { value, default, cases } }
        fn variant_return(value: Option<Value>) -> InstData { InstData::Return { value } }
        fn variants(it: InstData) { match it { InstData::Binary { .. } | InstData::Unary { .. } | InstData::Compare { .. } | InstData::Select { .. } | InstData::Alloca { .. } | InstData::Load { .. } | InstData::Store { .. } | InstData::Clear { .. } | InstData::Elem { .. } | InstData::PtrAdd { .. } | InstData::Call { .. } | InstData::Vector { .. } | InstData::Phi { .. } | InstData::Jump { .. } | InstData::Branch { .. } | InstData::Switch { .. } | InstData::Return { .. } => {} _ => {} } }
        fn branch(condition: Value, if_true: Block, if_false: Block) -> InstData { InstData::branch(condition, if_true, if_false) }
        fn operand(it: &InstData, position: usize) -> Option<Value> { InstData::operand(it, position) }
        fn operands(it: &InstData) -> impl Iterator<Item = Value> { InstData::operands(it) }
        fn map_operands(it: &mut InstData, map: impl FnMut(Value) -> Value) { InstData::map_operands(it, map) }
        fn targets(it: &InstData) -> smallvec::SmallVec<[Block; 2]> { InstData::targets(it) }
        fn target_for(it: &InstData, chosen: Constant) -> Option<Block> { InstData::target_for(it, chosen) }
        fn map_targets(it: &mut InstData, map: impl FnMut(Block) -> Block) { InstData::map_targets(it, map) }
        fn is_terminator(it: &InstData) -> bool { InstData::is_terminator(it) }
        fn is_phi(it: &InstData) -> bool { InstData::is_phi(it) }
        fn is_pure(it: &InstData) -> bool { InstData::is_pure(it) }
        fn may_have_effect(it: &InstData) -> bool { InstData::may_have_effect(it) }
        fn accessed_address(it: &InstData) -> Option<Value> { InstData::accessed_address(it) }
        fn vector_access(it: &InstData) -> Option<(Value, bool)> { InstData::vector_access(it) }
        fn traits(it: InstData) -> impl Send + Sync + Clone + std::fmt::Debug + PartialEq + Eq + std::hash::Hash { it }
    }
    mod ir_odds_type {
        use super::*;
        const fn from_percent(percent: u8) -> Odds { Odds::from_percent(percent) }
        fn with_miss_percent(it: Odds, percent: u8) -> Odds { Odds::with_miss_percent(it, percent) }
        fn percent(it: Odds) -> u8 { Odds::percent(it) }
        fn miss_percent(it: Odds) -> Option<u8> { Odds::miss_percent(it) }
        fn opposite(it: Odds) -> Odds { Odds::opposite(it) }
        fn traits(it: Odds) -> impl Send + Sync + Clone + Copy + std::fmt::Debug + PartialEq + Eq + std::hash::Hash + PartialOrd + Ord { it }
    }
    fn ir_value_list(it: ValueList) -> smallvec::SmallVec<[Value; 4]> { it }
    mod ir_declaration_type {
        use super::*;
        fn field_name(it: Declaration) -> String { it.name }
        fn field_signature(it: Declaration) -> Signature { it.signature }
        fn field_linkage(it: Declaration) -> Linkage { it.linkage }
        fn traits(it: Declaration) -> impl Send + Sync + Clone + std::fmt::Debug { it }
    }
    mod ir_linkage_type {
        use super::*;
        fn variants(it: Linkage) { match it { Linkage::Internal | Linkage::Exported | Linkage::External | Linkage::ExternalReadOnly => {} _ => {} } }
        fn is_external(it: Linkage) -> bool { Linkage::is_external(it) }
        fn traits(it: Linkage) -> impl Send + Sync + Clone + Copy + std::fmt::Debug + PartialEq + Eq { it }
    }
    mod ir_module_type {
        use super::*;
        fn new() -> Module { Module::new() }
        fn declare(it: &mut Module, name: &str, signature: Signature, linkage: Linkage) -> FuncId { Module::declare(it, name, signature, linkage) }
        fn define(it: &mut Module, id: FuncId, body: Function) { Module::define(it, id, body) }
        fn entry_point(it: &Module) -> Option<FuncId> { Module::entry_point(it) }
        fn remove_function(it: &mut Module, id: FuncId) { Module::remove_function(it, id) }
        fn functions(it: &Module) -> impl Iterator<Item = FuncId> { Module::functions(it) }
        fn bodies<'it>(it: &'it Module) -> impl Iterator<Item = (FuncId, &'it Function)> { Module::bodies(it) }
        fn has_function(it: &Module, id: FuncId) -> bool { Module::has_function(it, id) }
        fn function_named(it: &Module, name: &str) -> Option<FuncId> { Module::function_named(it, name) }
        fn declaration<'it>(it: &'it Module, id: FuncId) -> &'it Declaration { Module::declaration(it, id) }
        fn body<'it>(it: &'it Module, id: FuncId) -> Option<&'it Function> { Module::body(it, id) }
        fn body_mut<'it>(it: &'it mut Module, id: FuncId) -> Option<&'it mut Function> { Module::body_mut(it, id) }
        fn edit_body<T>(it: &mut Module, id: FuncId, edit: impl FnOnce(&mut Function, &Module) -> T) -> Option<T> { Module::edit_body::<T>(it, id, edit) }
        fn add_global(it: &mut Module, name: &str, global: Global) -> GlobalId { Module::add_global(it, name, global) }
        fn remove_global(it: &mut Module, id: GlobalId) { Module::remove_global(it, id) }
        fn globals<'it>(it: &'it Module) -> impl Iterator<Item = (GlobalId, &'it Global)> { Module::globals(it) }
        fn has_global(it: &Module, id: GlobalId) -> bool { Module::has_global(it, id) }
        fn global<'it>(it: &'it Module, id: GlobalId) -> &'it Global { Module::global(it, id) }
        fn global_name<'it>(it: &'it Module, id: GlobalId) -> &'it str { Module::global_name(it, id) }
        fn global_mut<'it>(it: &'it mut Module, id: GlobalId) -> &'it mut Global { Module::global_mut(it, id) }
        fn size(it: &Module) -> usize { Module::size(it) }
        fn display_function(it: &Module, id: FuncId) -> impl std::fmt::Display { Module::display_function(it, id) }
        fn display_inst<'a>(it: &'a Module, function: &'a Function, inst: Inst) -> impl std::fmt::Display { Module::display_inst(it, function, inst) }
        fn display_value(it: &Module, function: &Function, value: Value) -> impl std::fmt::Display { Module::display_value(it, function, value) }
        fn traits(it: Module) -> impl Send + Sync + Clone + Default + std::fmt::Display { it }
    }
    mod ir_signature_type {
        use super::*;
        fn field_params(it: Signature) -> Vec<Type> { it.params }
        fn field_result(it: Signature) -> Option<Type> { it.result }
        fn field_variadic(it: Signature) -> bool { it.variadic }
        fn new(params: impl Into<Vec<Type>>, result: Option<Type>) -> Signature { Signature::new(params, result) }
        fn variadic(it: Signature) -> Signature { Signature::variadic(it) }
        fn traits(it: Signature) -> impl Send + Sync + Clone + std::fmt::Debug + PartialEq + Eq { it }
    }
    mod ir_binary_op_type {
        use super::*;
        fn variants(it: BinaryOp) { match it { BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::MulHigh | BinaryOp::SDiv | BinaryOp::SRem | BinaryOp::UDiv | BinaryOp::URem | BinaryOp::And | BinaryOp::Or | BinaryOp::Xor | BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr | BinaryOp::FAdd | BinaryOp::FSub | BinaryOp::FMul | BinaryOp::FDiv => {} _ => {} } }
        const ALL: &[BinaryOp] = BinaryOp::ALL;
        fn keyword(it: BinaryOp) -> &'static str { BinaryOp::keyword(it) }
        fn is_commutative(it: BinaryOp) -> bool { BinaryOp::is_commutative(it) }
        fn is_associative(it: BinaryOp) -> bool { BinaryOp::is_associative(it) }
        fn is_bitwise(it: BinaryOp) -> bool { BinaryOp::is_bitwise(it) }
        fn is_division(it: BinaryOp) -> bool { BinaryOp::is_division(it) }
        fn is_float(it: BinaryOp) -> bool { BinaryOp::is_float(it) }
        fn accepts(it: BinaryOp, ty: Type) -> bool { BinaryOp::accepts(it, ty) }
        fn traits(it: BinaryOp) -> impl Send + Sync + Clone + Copy + std::fmt::Debug + PartialEq + Eq + std::hash::Hash + PartialOrd + Ord + std::fmt::Display { it }
    }
    mod ir_predicate_type {
        use super::*;
        fn variants(it: Predicate) { match it { Predicate::Eq | Predicate::Ne | Predicate::Slt | Predicate::Sle | Predicate::Sgt | Predicate::Sge | Predicate::Ult | Predicate::Ule | Predicate::Ugt | Predicate::Uge | Predicate::FEq | Predicate::FNe | Predicate::FLt | Predicate::FLe | Predicate::FGt | Predicate::FGe => {} _ => {} } }
        const ALL: &[Predicate] = Predicate::ALL;
        fn keyword(it: Predicate) -> &'static str { Predicate::keyword(it) }
        fn swapped(it: Predicate) -> Predicate { Predicate::swapped(it) }
        fn negated(it: Predicate) -> Option<Predicate> { Predicate::negated(it) }
        fn is_float(it: Predicate) -> bool { Predicate::is_float(it) }
        fn is_signed(it: Predicate) -> bool { Predicate::is_signed(it) }
        fn accepts(it: Predicate, ty: Type) -> bool { Predicate::accepts(it, ty) }
        fn traits(it: Predicate) -> impl Send + Sync + Clone + Copy + std::fmt::Debug + PartialEq + Eq + std::hash::Hash + PartialOrd + Ord + std::fmt::Display { it }
    }
    mod ir_unary_op_type {
        use super::*;
        fn variants(it: UnaryOp) { match it { UnaryOp::FNeg | UnaryOp::ZExt | UnaryOp::SExt | UnaryOp::Trunc | UnaryOp::IntToFloat | UnaryOp::FloatToInt | UnaryOp::FloatBits | UnaryOp::Misalignment => {} _ => {} } }
        const ALL: &[UnaryOp] = UnaryOp::ALL;
        fn keyword(it: UnaryOp) -> &'static str { UnaryOp::keyword(it) }
        fn accepts(it: UnaryOp, from: Type, to: Type) -> bool { UnaryOp::accepts(it, from, to) }
        fn traits(it: UnaryOp) -> impl Send + Sync + Clone + Copy + std::fmt::Debug + PartialEq + Eq + std::hash::Hash + PartialOrd + Ord + std::fmt::Display { it }
    }
    fn ir_parse(text: &str) -> Result<Module, IrError> { sysyc_middle::ir::parse(text) }
    mod ir_constant_type {
        use super::*;
        fn new(ty: Type, bits: i64) -> Constant { Constant::new(ty, bits) }
        fn zero(ty: Type) -> Constant { Constant::zero(ty) }
        fn ty(it: Constant) -> Type { Constant::ty(it) }
        fn signed(it: Constant) -> i64 { Constant::signed(it) }
        fn unsigned(it: Constant) -> u64 { Constant::unsigned(it) }
        fn as_i32(it: Constant) -> i32 { Constant::as_i32(it) }
        fn as_f32(it: Constant) -> f32 { Constant::as_f32(it) }
        fn is_zero(it: Constant) -> bool { Constant::is_zero(it) }
        fn traits(it: Constant) -> impl Send + Sync + Clone + Copy + std::fmt::Debug + PartialEq + Eq + std::hash::Hash + From<bool> + From<i32> + From<i64> + From<f32> + std::fmt::Display { it }
    }
    mod ir_type_type {
        use super::*;
        fn variants(it: Type) { match it { Type::I1 | Type::I32 | Type::I64 | Type::F32 | Type::Ptr | Type::VI1 | Type::VI32 | Type::VF32 => {} _ => {} } }
        const ALL: &[Type] = Type::ALL;
        fn keyword(it: Type) -> &'static str { Type::keyword(it) }
        fn bits(it: Type) -> u32 { Type::bits(it) }
        fn bytes(it: Type) -> u32 { Type::bytes(it) }
        fn is_integer(it: Type) -> bool { Type::is_integer(it) }
        fn is_vector(it: Type) -> bool { Type::is_vector(it) }
        fn lane(it: Type) -> Type { Type::lane(it) }
        fn vector(it: Type) -> Option<Type> { Type::vector(it) }
        fn is_storable(it: Type) -> bool { Type::is_storable(it) }
        fn traits(it: Type) -> impl Send + Sync + Clone + Copy + std::fmt::Debug + PartialEq + Eq + std::hash::Hash + PartialOrd + Ord + std::fmt::Display { it }
    }
    fn ir_max_live_vectors() -> usize { sysyc_middle::ir::MAX_LIVE_VECTORS }
    mod ir_reduction_type {
        use super::*;
        fn variants(it: Reduction) { match it { Reduction::Sum | Reduction::OrderedSum | Reduction::Min | Reduction::Max => {} _ => {} } }
        const ALL: &[Reduction] = Reduction::ALL;
        fn keyword(it: Reduction) -> &'static str { Reduction::keyword(it) }
        fn traits(it: Reduction) -> impl Send + Sync + Clone + Copy + std::fmt::Debug + PartialEq + Eq + std::hash::Hash + PartialOrd + Ord + std::fmt::Display { it }
    }
    mod ir_vector_op_type {
        use super::*;
        fn variant_binary(a0: BinaryOp) -> VectorOp { VectorOp::Binary(a0) }
        fn variant_unary(a0: UnaryOp) -> VectorOp { VectorOp::Unary(a0) }
        fn variant_compare(a0: Predicate) -> VectorOp { VectorOp::Compare(a0) }
        fn variant_reduce(a0: Reduction) -> VectorOp { VectorOp::Reduce(a0) }
        fn variants(it: VectorOp) { match it { VectorOp::Length | VectorOp::Splat | VectorOp::Index | VectorOp::Binary { .. } | VectorOp::Unary { .. } | VectorOp::Not | VectorOp::Compare { .. } | VectorOp::Select | VectorOp::Load | VectorOp::Store | VectorOp::Reduce { .. } => {} _ => {} } }
        fn mask_position(it: VectorOp) -> Option<usize> { VectorOp::mask_position(it) }
        fn traits(it: VectorOp) -> impl Send + Sync + Clone + Copy + std::fmt::Debug + PartialEq + Eq + std::hash::Hash + std::fmt::Display { it }
    }
    fn ir_verify(module: &Module) -> Result<(), IrError> { sysyc_middle::ir::verify(module) }
    fn ir_verify_function(module: &Module, id: FuncId, function: &Function) -> Result<(), IrError> { sysyc_middle::ir::verify_function(module, id, function) }
    mod pass_context_type {
        use super::*;
        fn module<'a>(it: &Context<'a>) -> &'a Module { <Context<'a>>::module(it) }
        fn id<'a>(it: &Context<'a>) -> FuncId { <Context<'a>>::id(it) }
        fn target<'a>(it: &Context<'a>) -> &'a dyn Target { <Context<'a>>::target(it) }
        fn dominators<'a>(it: &mut Context<'a>, function: &Function) -> std::rc::Rc<Dominators<Block>> { <Context<'a>>::dominators(it, function) }
        fn loops<'a>(it: &mut Context<'a>, function: &Function) -> std::rc::Rc<Loops<Block>> { <Context<'a>>::loops(it, function) }
        fn frequencies<'a>(it: &mut Context<'a>, function: &Function) -> std::rc::Rc<Frequencies> { <Context<'a>>::frequencies(it, function) }
        fn ranges<'a>(it: &mut Context<'a>, function: &Function) -> std::rc::Rc<Ranges> { <Context<'a>>::ranges(it, function) }
        fn program<'a>(it: &mut Context<'a>, function: &Function) -> std::rc::Rc<ProgramFacts> { <Context<'a>>::program(it, function) }
        fn aliasing<'a>(it: &mut Context<'a>, function: &Function) -> Aliasing { <Context<'a>>::aliasing(it, function) }
        fn applied<'a>(it: &mut Context<'a>, span: Span, message: impl std::fmt::Display) { <Context<'a>>::applied(it, span, message) }
        fn missed<'a>(it: &mut Context<'a>, span: Span, message: impl std::fmt::Display) { <Context<'a>>::missed(it, span, message) }
        fn missed_because<'a>(it: &mut Context<'a>, span: Span, message: impl std::fmt::Display, cause: Option<Span>) { <Context<'a>>::missed_because(it, span, message, cause) }
        fn count<'a>(it: &mut Context<'a>, what: &'static str, amount: usize) { <Context<'a>>::count(it, what, amount) }
    }
    mod pass_module_context_type {
        use super::*;
        fn function<'a>(it: &'a mut ModuleContext<'_>, module: &'a Module, id: FuncId) -> Context<'a> { <ModuleContext<'_>>::function(it, module, id) }
        fn program(it: &mut ModuleContext<'_>, module: &Module) -> std::rc::Rc<ProgramFacts> { <ModuleContext<'_>>::program(it, module) }
        fn count(it: &mut ModuleContext<'_>, what: &'static str, amount: usize) { <ModuleContext<'_>>::count(it, what, amount) }
    }
    mod pass_pass_manager_type {
        use super::*;
        fn new<'t>(target: &'t dyn Target) -> PassManager<'t> { <PassManager<'t>>::new(target) }
        fn verify_each<'t>(it: PassManager<'t>, verify_each: bool) -> PassManager<'t> { <PassManager<'t>>::verify_each(it, verify_each) }
        fn run<'t>(it: &PassManager<'t>, pipeline: &Pipeline, module: &mut Module, observer: &mut dyn Observer<Module>) -> Result<(), InternalError> { <PassManager<'t>>::run(it, pipeline, module, observer) }
    }
    mod pass_decision_type {
        use super::*;
        fn variants(it: Decision) { match it { Decision::Run | Decision::Skip => {} _ => {} } }
        fn traits(it: Decision) -> impl Send + Sync + Clone + Copy + std::fmt::Debug + PartialEq + Eq { it }
    }
    mod pass_internal_error_type {
        use super::*;
        fn field_pass(it: InternalError) -> &'static str { it.pass }
        fn field_function(it: InternalError) -> Option<String> { it.function }
        fn field_message(it: InternalError) -> String { it.message }
        fn new(pass: &'static str, function: Option<&str>, message: impl std::fmt::Display) -> InternalError { InternalError::new(pass, function, message) }
        fn traits(it: InternalError) -> impl Send + Sync + Clone + std::fmt::Debug + PartialEq + Eq + std::fmt::Display + std::error::Error { it }
    }
    mod pass_observer_type {
        use super::*;
        struct Least;
        impl<Unit> Observer<Unit> for Least {
        }
        struct Most;
        impl<Unit> Observer<Unit> for Most {
            fn wants_remarks(&self, _: &str) -> bool { unreachable!() }
            fn wants_changes(&self) -> bool { unreachable!() }
            fn before(&mut self, _: PassInfo, _: &Unit) -> Decision { unreachable!() }
            fn after(&mut self, _: PassInfo, _: &Unit, _: &Report) { unreachable!() }
        }
        fn wants_remarks<It: Observer<Unit>, Unit>(it: &It, a1: &str) -> bool { It::wants_remarks(it, a1) }
        fn wants_changes<It: Observer<Unit>, Unit>(it: &It) -> bool { It::wants_changes(it) }
        fn before<It: Observer<Unit>, Unit>(it: &mut It, a1: PassInfo, a2: &Unit) -> Decision { It::before(it, a1, a2) }
        fn after<It: Observer<Unit>, Unit>(it: &mut It, a1: PassInfo, a2: &Unit, a3: &Report) { It::after(it, a1, a2, a3) }
        fn as_object<Unit>(_: &dyn Observer<Unit>) {}
        fn implementor_0<Unit>(it: ()) -> impl Observer<Unit> { it }
    }
    mod pass_pass_info_type {
        use super::*;
        fn field_name(it: PassInfo) -> &'static str { it.name }
        fn field_summary(it: PassInfo) -> &'static str { it.summary }
        fn field_optional(it: PassInfo) -> bool { it.optional }
        const fn optional(name: &'static str, summary: &'static str) -> PassInfo { PassInfo::optional(name, summary) }
        const fn required(name: &'static str, summary: &'static str) -> PassInfo { PassInfo::required(name, summary) }
        fn traits(it: PassInfo) -> impl Send + Sync + Clone + Copy + std::fmt::Debug + PartialEq + Eq { it }
    }
    mod pass_remark_type {
        use super::*;
        fn field_kind(it: Remark) -> RemarkKind { it.kind }
        fn field_function(it: Remark) -> String { it.function }
        fn field_span(it: Remark) -> Span { it.span }
        fn field_message(it: Remark) -> String { it.message }
        fn field_cause(it: Remark) -> Option<Span> { it.cause }
        fn traits(it: Remark) -> impl Send + Sync + Clone + std::fmt::Debug + PartialEq + Eq { it }
    }
    mod pass_remark_kind_type {
        use super::*;
        fn variants(it: RemarkKind) { match it { RemarkKind::Applied | RemarkKind::Missed => {} _ => {} } }
        fn traits(it: RemarkKind) -> impl Send + Sync + Clone + Copy + std::fmt::Debug + PartialEq + Eq + std::hash::Hash { it }
    }
    mod pass_report_type {
        use super::*;
        fn field_changed(it: Report) -> bool { it.changed }
        fn field_elapsed(it: Report) -> std::time::Duration { it.elapsed }
        fn field_remarks(it: Report) -> Vec<Remark> { it.remarks }
        fn field_counts(it: Report) -> Vec<(&'static str, u64)> { it.counts }
        fn remark<'it>(it: &'it mut Report, kind: RemarkKind, function: &str, span: Span, message: impl std::fmt::Display) -> Option<&'it mut Remark> { Report::remark(it, kind, function, span, message) }
        fn count(it: &mut Report, what: &'static str, amount: usize) { Report::count(it, what, amount) }
        fn traits(it: Report) -> impl Send + Sync + Clone + std::fmt::Debug + Default { it }
    }
    fn pass_guard<T>(pass: &'static str, function: Option<&str>, work: impl FnOnce() -> T) -> Result<T, InternalError> { sysyc_middle::pass::guard::<T>(pass, function, work) }
    fn pass_run_observed<Unit>(observer: &mut dyn Observer<Unit>, pass: PassInfo, unit: &mut Unit, work: impl FnOnce(&mut Unit, &mut Report) -> Result<(), InternalError>) -> Result<(), InternalError> { sysyc_middle::pass::run_observed::<Unit>(observer, pass, unit, work) }
    mod pass_opt_level_type {
        use super::*;
        fn variants(it: OptLevel) { match it { OptLevel::O0 | OptLevel::O1 | OptLevel::O2 => {} _ => {} } }
        fn traits(it: OptLevel) -> impl Send + Sync + Clone + Copy + std::fmt::Debug + PartialEq + Eq { it }
    }
    mod pass_pass_type {
        use super::*;
        const fn function(name: &'static str, summary: &'static str, run: fn(&mut Function, &mut Context<'_>)) -> Pass { Pass::function(name, summary, run) }
        const fn module(name: &'static str, summary: &'static str, run: fn(&mut Module, &mut ModuleContext<'_>)) -> Pass { Pass::module(name, summary, run) }
        fn info(it: &Pass) -> PassInfo { Pass::info(it) }
        fn traits(it: Pass) -> impl Send + Sync + Clone + Copy + std::fmt::Debug { it }
        fn traits_1(it: Pipeline) -> impl FromIterator<Pass> { it }
    }
    mod pass_pipeline_type {
        use super::*;
        fn passes<'it>(it: &'it Pipeline) -> &'it [Pass] { Pipeline::passes(it) }
        fn traits(it: Pipeline) -> impl Send + Sync + Clone + std::fmt::Debug + Default + FromIterator<Pass> + std::fmt::Display { it }
    }
    mod pass_registry_type {
        use super::*;
        fn register(it: &mut Registry, pass: Pass) { Registry::register(it, pass) }
        fn register_after(it: &mut Registry, leader: &str, pass: Pass) -> Result<(), UnknownPass> { Registry::register_after(it, leader, pass) }
        fn passes<'it>(it: &'it Registry) -> &'it [Pass] { Registry::passes(it) }
        fn find(it: &Registry, name: &str) -> Result<Pass, UnknownPass> { Registry::find(it, name) }
        fn parse_pipeline(it: &Registry, text: &str) -> Result<Pipeline, UnknownPass> { Registry::parse_pipeline(it, text) }
        fn pipeline(it: &Registry, level: OptLevel) -> Pipeline { Registry::pipeline(it, level) }
        fn traits(it: Registry) -> impl Send + Sync + Clone + std::fmt::Debug + Default { it }
    }
    mod pass_unknown_pass_type {
        use super::*;
        fn field_name(it: UnknownPass) -> String { it.name }
        fn field_nearest(it: UnknownPass) -> Option<&'static str> { it.nearest }
        fn traits(it: UnknownPass) -> impl Send + Sync + Clone + std::fmt::Debug + PartialEq + Eq + std::fmt::Display + std::error::Error { it }
    }
    mod generic_target_type {
        use super::*;
        fn literal(it: GenericTarget) -> GenericTarget { GenericTarget {  } }
        fn traits(it: GenericTarget) -> impl Send + Sync + Clone + Copy + std::fmt::Debug + Default + Target { it }
    }
    mod target_type {
        use super::*;
        struct Least;
        impl Target for Least {
        }
        struct Most;
        impl Target for Most {
            fn latency(&self, _: BinaryOp) -> u32 { unreachable!() }
            fn mispredict_penalty(&self) -> u32 { unreachable!() }
            fn is_out_of_order(&self) -> bool { unreachable!() }
            fn register_count(&self, _: Type) -> u32 { unreachable!() }
            fn is_legal_offset(&self, _: i64) -> bool { unreachable!() }
            fn has_shift_add(&self, _: u32) -> bool { unreachable!() }
            fn has_vectors(&self) -> bool { unreachable!() }
            fn has_min_max(&self) -> bool { unreachable!() }
        }
        fn latency<It: Target>(it: &It, op: BinaryOp) -> u32 { It::latency(it, op) }
        fn mispredict_penalty<It: Target>(it: &It) -> u32 { It::mispredict_penalty(it) }
        fn is_out_of_order<It: Target>(it: &It) -> bool { It::is_out_of_order(it) }
        fn register_count<It: Target>(it: &It, ty: Type) -> u32 { It::register_count(it, ty) }
        fn is_legal_offset<It: Target>(it: &It, offset: i64) -> bool { It::is_legal_offset(it, offset) }
        fn has_shift_add<It: Target>(it: &It, a1: u32) -> bool { It::has_shift_add(it, a1) }
        fn has_vectors<It: Target>(it: &It) -> bool { It::has_vectors(it) }
        fn has_min_max<It: Target>(it: &It) -> bool { It::has_min_max(it) }
        fn as_object(_: &dyn Target) {}
        fn implementor_0(it: GenericTarget) -> impl Target { it }
    }
}

mod of_sysyc_frontend {
    use sysyc_frontend::Ast;
    use sysyc_frontend::Diagnostic;
    use sysyc_frontend::Diagnostics;
    use sysyc_frontend::Label;
    use sysyc_frontend::Renderer;
    use sysyc_frontend::Severity;
    use sysyc_frontend::Source;
    use sysyc_frontend::Tokens;
    use sysyc_middle::ir::Module;
    use sysyc_middle::ir::Span;

    mod limits_max_object_bytes_again { use sysyc_frontend::limits::MAX_OBJECT_BYTES; }
    fn limits_max_source_bytes() -> usize { sysyc_frontend::limits::MAX_SOURCE_BYTES }
    fn limits_max_nesting() -> usize { sysyc_frontend::limits::MAX_NESTING }
    fn limits_max_instances() -> usize { sysyc_frontend::limits::MAX_INSTANCES }
    fn limits_max_constant_operations() -> u64 { sysyc_frontend::limits::MAX_CONSTANT_OPERATIONS }
    fn limits_max_diagnostics() -> usize { sysyc_frontend::limits::MAX_DIAGNOSTICS }
    fn check<'a>(ast: &Ast<'a>, diagnostics: &mut Diagnostics) -> Option<sysyc_frontend::Program<'a>> { sysyc_frontend::check(ast, diagnostics) }
    mod diagnostic_type {
        use super::*;
        fn field_severity(it: Diagnostic) -> Severity { it.severity }
        fn field_message(it: Diagnostic) -> String { it.message }
        fn field_labels(it: Diagnostic) -> Vec<Label> { it.labels }
        fn field_help(it: Diagnostic) -> Option<String> { it.help }
        fn error(message: impl Into<String>) -> Diagnostic { Diagnostic::error(message) }
        fn warning(message: impl Into<String>) -> Diagnostic { Diagnostic::warning(message) }
        fn remark(message: impl Into<String>) -> Diagnostic { Diagnostic::remark(message) }
        fn label(it: Diagnostic, span: Span, message: impl Into<String>) -> Diagnostic { Diagnostic::label(it, span, message) }
        fn help(it: Diagnostic, help: impl Into<String>) -> Diagnostic { Diagnostic::help(it, help) }
        fn span(it: &Diagnostic) -> Option<Span> { Diagnostic::span(it) }
        fn traits(it: Diagnostic) -> impl Send + Sync + Clone + std::fmt::Debug + PartialEq + Eq { it }
    }
    mod diagnostics_type {
        use super::*;
        fn new(pedantic: bool) -> Diagnostics { Diagnostics::new(pedantic) }
        fn has_errors(it: &Diagnostics) -> bool { Diagnostics::has_errors(it) }
        fn into_sorted(it: Diagnostics) -> Vec<Diagnostic> { Diagnostics::into_sorted(it) }
        fn traits(it: Diagnostics) -> impl Send + Sync + std::fmt::Debug + Default { it }
    }
    mod label_type {
        use super::*;
        fn field_span(it: Label) -> Span { it.span }
        fn field_message(it: Label) -> String { it.message }
        fn traits(it: Label) -> impl Send + Sync + Clone + std::fmt::Debug + PartialEq + Eq { it }
    }
    mod renderer_type {
        use super::*;
        fn new<'a>(source: Option<&'a Source>, color: bool) -> Renderer<'a> { <Renderer<'a>>::new(source, color) }
        fn render<'a>(it: &Renderer<'a>, diagnostic: &Diagnostic, out: &mut dyn std::io::Write) -> std::io::Result<()> { <Renderer<'a>>::render(it, diagnostic, out) }
        fn traits<'a>(it: Renderer<'a>) -> impl Send { it }
    }
    mod severity_type {
        use super::*;
        fn variants(it: Severity) { match it { Severity::Error | Severity::Warning | Severity::Remark => {} _ => {} } }
        fn traits(it: Severity) -> impl Send + Sync + Clone + Copy + std::fmt::Debug + PartialEq + Eq + std::fmt::Display { it }
    }
    fn lower(program: &sysyc_frontend::Program<'_>) -> Module { sysyc_frontend::lower(program) }
    mod position_type {
        use super::*;
        fn field_line(it: sysyc_frontend::Position) -> u32 { it.line }
        fn field_column(it: sysyc_frontend::Position) -> u32 { it.column }
        fn literal(it: sysyc_frontend::Position) -> sysyc_frontend::Position { sysyc_frontend::Position { line: it.line, column: it.column } }
        fn traits(it: sysyc_frontend::Position) -> impl Send + Sync + Clone + Copy + std::fmt::Debug + PartialEq + Eq { it }
    }
    mod source_type {
        use super::*;
        fn decode(name: impl Into<String>, bytes: &[u8]) -> Result<Source, Diagnostic> { Source::decode(name, bytes) }
        fn name<'it>(it: &'it Source) -> &'it str { Source::name(it) }
        fn text<'it>(it: &'it Source) -> &'it str { Source::text(it) }
        fn position(it: &Source, offset: u32) -> sysyc_frontend::Position { Source::position(it, offset) }
        fn line(it: &Source, offset: u32) -> u32 { Source::line(it, offset) }
        fn traits(it: Source) -> impl Send + Sync + std::fmt::Debug { it }
    }
    mod ast_type {
        use super::*;
        fn traits<'a>(it: Ast<'a>) -> impl Send + Sync + std::fmt::Debug { it }
        fn traits_1(it: Ast<'_>) -> impl std::fmt::Display { it }
    }
    fn lex<'a>(source: &'a Source, diagnostics: &mut Diagnostics) -> Tokens<'a> { sysyc_frontend::lex(source, diagnostics) }
    fn parse<'a>(tokens: &Tokens<'a>, diagnostics: &mut Diagnostics) -> Option<Ast<'a>> { sysyc_frontend::parse(tokens, diagnostics) }
    mod tokens_type {
        use super::*;
        fn traits<'a>(it: Tokens<'a>) -> impl Send + Sync + std::fmt::Debug { it }
        fn traits_1(it: Tokens<'_>) -> impl std::fmt::Display { it }
    }
    mod program_type {
        use super::*;
        fn traits<'a>(it: sysyc_frontend::Program<'a>) -> impl std::fmt::Debug + Default { it }
    }
    fn compile(source: &Source, diagnostics: &mut Diagnostics) -> Option<Module> { sysyc_frontend::compile(source, diagnostics) }
}

mod of_sysyc_backend_riscv {
    use sysyc_backend_riscv::Allocator;
    use sysyc_backend_riscv::Core;
    use sysyc_backend_riscv::Executable;
    use sysyc_backend_riscv::Isa;
    use sysyc_backend_riscv::LinkError;
    use sysyc_backend_riscv::MachineModule;
    use sysyc_backend_riscv::Options;
    use sysyc_backend_riscv::ParseOptionError;
    use sysyc_middle::Target;
    use sysyc_middle::export::Listing;
    use sysyc_middle::ir::Module;
    use sysyc_middle::ir::Span;
    use sysyc_middle::pass::InternalError;
    use sysyc_middle::pass::Observer;
    use sysyc_middle::pass::OptLevel;
    use sysyc_middle::pass::PassInfo;
    use sysyc_simulator::cores::CoreModel;

    mod executable_type {
        use super::*;
        fn program<'it>(it: &'it Executable) -> &'it sysyc_simulator::Program { Executable::program(it) }
        fn span_at(it: &Executable, address: u64) -> Span { Executable::span_at(it, address) }
        fn traits(it: Executable) -> impl Send + Sync { it }
    }
    mod link_error_type {
        use super::*;
        fn traits(it: LinkError) -> impl Send + Sync + Clone + std::fmt::Debug + PartialEq + Eq + std::fmt::Display + std::error::Error { it }
    }
    mod machine_module_type {
        use super::*;
        fn assembly_listings(it: &MachineModule) -> Vec<Listing> { MachineModule::assembly_listings(it) }
        fn listings(it: &MachineModule) -> Vec<Listing> { MachineModule::listings(it) }
        fn executable(it: &MachineModule) -> Result<Executable, LinkError> { MachineModule::executable(it) }
        fn object(it: &MachineModule) -> Vec<u8> { MachineModule::object(it) }
        fn assembly(it: &MachineModule) -> String { MachineModule::assembly(it) }
        fn size(it: &MachineModule) -> usize { MachineModule::size(it) }
        fn traits(it: MachineModule) -> impl Send + Sync + Clone + std::fmt::Display { it }
    }
    mod allocator_type {
        use super::*;
        fn variants(it: Allocator) { match it { Allocator::Linear | Allocator::Coloring => {} _ => {} } }
        fn traits(it: Allocator) -> impl Send + Sync + Clone + Copy + std::fmt::Debug + Default + PartialEq + Eq + std::str::FromStr<Err = ParseOptionError> + std::fmt::Display { it }
    }
    mod options_type {
        use super::*;
        fn field_isa(it: Options) -> Isa { it.isa }
        fn field_core(it: Options) -> Core { it.core }
        fn field_allocator(it: Options) -> Allocator { it.allocator }
        fn field_optimize(it: Options) -> bool { it.optimize }
        fn field_verify(it: Options) -> bool { it.verify }
        fn for_level(level: OptLevel) -> Options { Options::for_level(level) }
        fn target(it: &Options) -> impl Target + use<> { Options::target(it) }
        fn traits(it: Options) -> impl Send + Sync + Clone + std::fmt::Debug + Default { it }
    }
    mod parse_option_error_type {
        use super::*;
        fn traits(it: ParseOptionError) -> impl Send + Sync + Clone + std::fmt::Debug + PartialEq + Eq + std::fmt::Display + std::error::Error { it }
    }
    fn passes() -> &'static [PassInfo] { sysyc_backend_riscv::PASSES }
    fn compile(module: &Module, options: &Options, observer: &mut dyn Observer<MachineModule>) -> Result<MachineModule, InternalError> { sysyc_backend_riscv::compile(module, options, observer) }
    mod core_type {
        use super::*;
        fn variants(it: Core) { match it { Core::Boom | Core::U74 => {} _ => {} } }
        fn model(it: Core) -> &'static CoreModel { Core::model(it) }
        fn traits(it: Core) -> impl Send + Sync + Clone + Copy + std::fmt::Debug + Default + PartialEq + Eq + std::str::FromStr<Err = ParseOptionError> + std::fmt::Display { it }
    }
    mod isa_type {
        use super::*;
        fn field_zba(it: Isa) -> bool { it.zba }
        fn field_zbb(it: Isa) -> bool { it.zbb }
        fn field_v(it: Isa) -> bool { it.v }
        fn traits(it: Isa) -> impl Send + Sync + Clone + Copy + std::fmt::Debug + Default + PartialEq + Eq + std::str::FromStr<Err = ParseOptionError> + std::fmt::Display { it }
    }
}

mod of_sysyc_simulator {
    use sysyc_simulator::Access;
    use sysyc_simulator::BranchPredictor;
    use sysyc_simulator::Call;
    use sysyc_simulator::Counts;
    use sysyc_simulator::LoadError;
    use sysyc_simulator::Outcome;
    use sysyc_simulator::Simulator;
    use sysyc_simulator::Stream;
    use sysyc_simulator::cores::CoreModel;
    use sysyc_simulator::cores::Port;
    use sysyc_simulator::cores::Timing;
    use sysyc_simulator::cores::Unit;

    fn cores_fetch_bytes() -> u64 { sysyc_simulator::cores::FETCH_BYTES }
    mod cores_unit_type {
        use super::*;
        fn variants(it: Unit) { match it { Unit::Alu | Unit::Multiply | Unit::Divide | Unit::Load | Unit::FloatLoad | Unit::Store | Unit::FloatArithmetic | Unit::FloatMove | Unit::FloatDivide | Unit::Branch => {} _ => {} } }
        fn traits(it: Unit) -> impl Send + Sync + Clone + Copy + std::fmt::Debug + PartialEq + Eq { it }
    }
    mod cores_port_type {
        use super::*;
        fn variants(it: Port) { match it { Port::Memory | Port::Complex => {} } }
        fn traits(it: Port) -> impl Send + Sync + Clone + Copy + std::fmt::Debug + PartialEq + Eq { it }
    }
    mod cores_timing_type {
        use super::*;
        fn field_latency(it: Timing) -> u32 { it.latency }
        fn field_port(it: Timing) -> Option<Port> { it.port }
        fn traits(it: Timing) -> impl Send + Sync + Clone + Copy + std::fmt::Debug { it }
    }
    mod cores_core_model_type {
        use super::*;
        fn field_width(it: CoreModel) -> u32 { it.width }
        fn field_mispredict_penalty(it: CoreModel) -> u32 { it.mispredict_penalty }
        fn field_late_operand_cycles(it: CoreModel) -> u32 { it.late_operand_cycles }
        fn is_out_of_order(it: &CoreModel) -> bool { CoreModel::is_out_of_order(it) }
        fn timing(it: &CoreModel, unit: Unit) -> Timing { CoreModel::timing(it, unit) }
        fn latency(it: &CoreModel, unit: Unit) -> u32 { CoreModel::latency(it, unit) }
        fn traits(it: CoreModel) -> impl Send + Sync + std::fmt::Debug { it }
    }
    fn cores_boom() -> &'static CoreModel { &sysyc_simulator::cores::BOOM }
    fn cores_u74() -> &'static CoreModel { &sysyc_simulator::cores::U74 }
    mod fault_type {
        use super::*;
        fn variant_stray_read(a0: u64) -> sysyc_simulator::Fault { sysyc_simulator::Fault::StrayRead(a0) }
        fn variant_stray_write(a0: u64) -> sysyc_simulator::Fault { sysyc_simulator::Fault::StrayWrite(a0) }
        fn variant_stray_jump(a0: u64) -> sysyc_simulator::Fault { sysyc_simulator::Fault::StrayJump(a0) }
        fn variant_stack_overflow(a0: u64) -> sysyc_simulator::Fault { sysyc_simulator::Fault::StackOverflow(a0) }
        fn variant_illegal_instruction(a0: u32) -> sysyc_simulator::Fault { sysyc_simulator::Fault::IllegalInstruction(a0) }
        fn variant_signal(a0: u64) -> sysyc_simulator::Fault { sysyc_simulator::Fault::Signal(a0) }
        fn variant_host(a0: String) -> sysyc_simulator::Fault { sysyc_simulator::Fault::Host(a0) }
        fn variants(it: sysyc_simulator::Fault) { match it { sysyc_simulator::Fault::StrayRead { .. } | sysyc_simulator::Fault::StrayWrite { .. } | sysyc_simulator::Fault::StrayJump { .. } | sysyc_simulator::Fault::StackOverflow { .. } | sysyc_simulator::Fault::IllegalInstruction { .. } | sysyc_simulator::Fault::Signal { .. } | sysyc_simulator::Fault::Threads | sysyc_simulator::Fault::StepLimit | sysyc_simulator::Fault::TimeLimit | sysyc_simulator::Fault::MemoryLimit | sysyc_simulator::Fault::Host { .. } => {} _ => {} } }
        fn traits(it: sysyc_simulator::Fault) -> impl Send + Sync + Clone + std::fmt::Debug + PartialEq + Eq + std::fmt::Display { it }
    }
    mod trap_type {
        use super::*;
        fn field_fault(it: sysyc_simulator::Trap) -> sysyc_simulator::Fault { it.fault }
        fn field_address(it: sysyc_simulator::Trap) -> u64 { it.address }
        fn traits(it: sysyc_simulator::Trap) -> impl Send + Sync + Clone + std::fmt::Debug + PartialEq + Eq + std::fmt::Display + std::error::Error { it }
    }
    mod call_type {
        use super::*;
        fn word<'a>(it: &Call<'a>, position: usize) -> Result<u64, sysyc_simulator::Fault> { <Call<'a>>::word(it, position) }
        fn float<'a>(it: &Call<'a>) -> f32 { <Call<'a>>::float(it) }
        fn return_int<'a>(it: &mut Call<'a>, value: i32) { <Call<'a>>::return_int(it, value) }
        fn return_float<'a>(it: &mut Call<'a>, value: f32) { <Call<'a>>::return_float(it, value) }
        fn load<'a>(it: &Call<'a>, address: u64) -> Result<u32, sysyc_simulator::Fault> { <Call<'a>>::load(it, address) }
        fn store<'a>(it: &mut Call<'a>, address: u64, value: u32) -> Result<(), sysyc_simulator::Fault> { <Call<'a>>::store(it, address, value) }
        fn c_string<'it, 'a>(it: &'it Call<'a>, address: u64) -> Result<&'it [u8], sysyc_simulator::Fault> { <Call<'a>>::c_string(it, address) }
        fn steps<'a>(it: &Call<'a>) -> u64 { <Call<'a>>::steps(it) }
        fn traits<'a>(it: Call<'a>) -> impl Send + Sync { it }
    }
    mod host_type {
        use super::*;
        struct Least;
        impl sysyc_simulator::Host for Least {
        }
        struct Most;
        impl sysyc_simulator::Host for Most {
            fn read(&mut self, _: &mut [u8]) -> Result<usize, sysyc_simulator::Fault> { unreachable!() }
            fn write(&mut self, _: Stream, _: &[u8]) -> Result<(), sysyc_simulator::Fault> { unreachable!() }
            fn call(&mut self, _: &str, _: &mut Call<'_>) -> Result<(), sysyc_simulator::Fault> { unreachable!() }
        }
        fn read<It: sysyc_simulator::Host>(it: &mut It, a1: &mut [u8]) -> Result<usize, sysyc_simulator::Fault> { It::read(it, a1) }
        fn write<It: sysyc_simulator::Host>(it: &mut It, a1: Stream, a2: &[u8]) -> Result<(), sysyc_simulator::Fault> { It::write(it, a1, a2) }
        fn call<It: sysyc_simulator::Host>(it: &mut It, name: &str, a2: &mut Call<'_>) -> Result<(), sysyc_simulator::Fault> { It::call(it, name, a2) }
        fn as_object(_: &dyn sysyc_simulator::Host) {}
        fn implementor_0(it: ()) -> impl sysyc_simulator::Host { it }
    }
    mod stream_type {
        use super::*;
        fn variants(it: Stream) { match it { Stream::Output | Stream::Error => {} } }
        fn traits(it: Stream) -> impl Send + Sync + Clone + Copy + std::fmt::Debug + PartialEq + Eq { it }
    }
    mod access_type {
        use super::*;
        fn variants(it: Access) { match it { Access::Read | Access::Write | Access::Execute => {} } }
        fn traits(it: Access) -> impl Send + Sync + Clone + Copy + std::fmt::Debug + PartialEq + Eq + std::hash::Hash { it }
    }
    mod load_error_type {
        use super::*;
        fn traits(it: LoadError) -> impl Send + Sync + Clone + std::fmt::Debug + PartialEq + Eq + std::fmt::Display + std::error::Error { it }
    }
    mod program_type {
        use super::*;
        fn new(entry: u64) -> sysyc_simulator::Program { sysyc_simulator::Program::new(entry) }
        fn from_elf(bytes: &[u8]) -> Result<sysyc_simulator::Program, LoadError> { sysyc_simulator::Program::from_elf(bytes) }
        fn add_segment(it: &mut sysyc_simulator::Program, addresses: std::ops::Range<u64>, bytes: Vec<u8>, access: Access) { sysyc_simulator::Program::add_segment(it, addresses, bytes, access) }
        fn add_function(it: &mut sysyc_simulator::Program, name: &str, addresses: std::ops::Range<u64>) { sysyc_simulator::Program::add_function(it, name, addresses) }
        fn leave_to_host(it: &mut sysyc_simulator::Program, name: &str) { sysyc_simulator::Program::leave_to_host(it, name) }
        fn function_at<'it>(it: &'it sysyc_simulator::Program, address: u64) -> Option<&'it str> { sysyc_simulator::Program::function_at(it, address) }
        fn traits(it: sysyc_simulator::Program) -> impl Send + Sync + Clone + std::fmt::Debug + PartialEq + Eq + std::hash::Hash { it }
    }
    mod outcome_type {
        use super::*;
        fn field_status(it: Outcome) -> u8 { it.status }
        fn field_steps(it: Outcome) -> u64 { it.steps }
        fn field_counts(it: Outcome) -> Counts { it.counts }
        fn field_profile(it: Outcome) -> Vec<(u64, Counts)> { it.profile }
        fn traits(it: Outcome) -> impl Send + Sync + Clone + std::fmt::Debug + Default + PartialEq + Eq { it }
    }
    mod simulator_type {
        use super::*;
        fn new<'a>(program: &'a sysyc_simulator::Program) -> Simulator<'a> { <Simulator<'a>>::new(program) }
        fn max_steps<'a>(it: Simulator<'a>, max_steps: u64) -> Simulator<'a> { <Simulator<'a>>::max_steps(it, max_steps) }
        fn max_bytes<'a>(it: Simulator<'a>, max_bytes: u64) -> Simulator<'a> { <Simulator<'a>>::max_bytes(it, max_bytes) }
        fn max_time<'a>(it: Simulator<'a>, max_time: std::time::Duration) -> Simulator<'a> { <Simulator<'a>>::max_time(it, max_time) }
        fn vector_bits<'a>(it: Simulator<'a>, bits: u32) -> Simulator<'a> { <Simulator<'a>>::vector_bits(it, bits) }
        fn timed_on<'a>(it: Simulator<'a>, core: &'a CoreModel) -> Simulator<'a> { <Simulator<'a>>::timed_on(it, core) }
        fn counting_startup<'a>(it: Simulator<'a>, counts_startup: bool) -> Simulator<'a> { <Simulator<'a>>::counting_startup(it, counts_startup) }
        fn profiled<'a>(it: Simulator<'a>, is_profiled: bool) -> Simulator<'a> { <Simulator<'a>>::profiled(it, is_profiled) }
        fn run<'a>(it: &Simulator<'a>, host: &mut dyn sysyc_simulator::Host) -> Result<Outcome, sysyc_simulator::Trap> { <Simulator<'a>>::run(it, host) }
        fn traits<'a>(it: Simulator<'a>) -> impl Send + Sync + Clone { it }
    }
    mod branch_predictor_type {
        use super::*;
        fn mispredicts(it: &mut BranchPredictor, number: u32, is_taken: bool) -> bool { BranchPredictor::mispredicts(it, number, is_taken) }
        fn traits(it: BranchPredictor) -> impl Send + Sync + Default { it }
    }
    mod counts_type {
        use super::*;
        fn field_cycles(it: Counts) -> u64 { it.cycles }
        fn field_instructions(it: Counts) -> u64 { it.instructions }
        fn field_mispredictions(it: Counts) -> u64 { it.mispredictions }
        fn field_misses(it: Counts) -> u64 { it.misses }
        fn traits(it: Counts) -> impl Send + Sync + Clone + Copy + std::fmt::Debug + Default + PartialEq + Eq + std::ops::AddAssign { it }
    }
}

mod of_sysyc {
    use sysyc::Case;
    use sysyc::runtime::Runtime;
    use sysyc_middle::pass::Registry;

    mod runtime_runtime_type {
        use super::*;
        fn new<'a>(input: &'a [u8]) -> Runtime<'a> { <Runtime<'a>>::new(input) }
        fn output<'it, 'a>(it: &'it Runtime<'a>) -> &'it [u8] { <Runtime<'a>>::output(it) }
        fn traits<'a>(it: Runtime<'a>) -> impl Send + Sync { it }
        fn traits_1(it: Runtime<'_>) -> impl sysyc_simulator::Host + sysyc_middle::interpreter::Host { it }
    }
    mod registry_again { use sysyc::Registry; }
    mod case_type {
        use super::*;
        fn new(source: impl Into<std::path::PathBuf>) -> Case { Case::new(source) }
        fn find(place: &std::path::Path) -> std::io::Result<Vec<Case>> { Case::find(place) }
        fn source<'it>(it: &'it Case) -> &'it std::path::Path { Case::source(it) }
        fn input(it: &Case) -> Result<Vec<u8>, String> { Case::input(it) }
        fn check(it: &Case, output: &[u8], status: u8) -> Result<(), String> { Case::check(it, output, status) }
        fn traits(it: Case) -> impl Send + Sync + Clone + std::fmt::Debug { it }
    }
    fn main(registry: &Registry) -> std::process::ExitCode { sysyc::main(registry) }
}
