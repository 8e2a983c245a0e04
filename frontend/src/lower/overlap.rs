//! Which arrays may be one object, and which arrays a call may reach.
//!
//! The answers decide whether a tensor needs a temporary. They come from short searches of the
//! calls of the whole program; a search that grows long answers "it may".

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::runtime::RuntimeParam;
use crate::typed::*;

/// The steps of one search, so that time stays linear in the program.
const MAX_STEPS: usize = 500;

pub(super) struct Overlap<'p, 'a> {
    program: &'p Program<'a>,
    /// For each array parameter, the array that each call passes, or `None` for a temporary.
    /// The parameters of one function list its calls in the same order.
    arguments: OnceCell<FxHashMap<VariableId, Vec<Option<VariableId>>>>,
    reaches: RefCell<FxHashMap<FunctionId, Option<Rc<Reach>>>>,
}

/// The footprints of a function and of all that it calls.
#[derive(Default)]
struct Reach {
    globals: FxHashSet<VariableId>,
    writes_arrays: bool,
}

impl<'p, 'a> Overlap<'p, 'a> {
    pub(super) fn new(program: &'p Program<'a>) -> Self {
        Self {
            program,
            arguments: OnceCell::new(),
            reaches: RefCell::default(),
        }
    }

    /// Whether two arrays that one function names may share elements.
    pub(super) fn may_share(&self, a: VariableId, b: VariableId) -> bool {
        let passed = |param| self.arguments().get(&param).into_iter().flatten().copied();
        let (mut pairs, mut seen) = (vec![(a, b)], FxHashSet::default());
        let mut steps = 0;
        while let Some((a, b)) = pairs.pop() {
            steps += 1;
            if a == b || steps + pairs.len() > MAX_STEPS {
                return true;
            }
            if !seen.insert((a, b)) {
                continue;
            }
            let variables = &self.program.variables;
            match (&variables[a].storage, &variables[b].storage) {
                (Storage::Parameter, Storage::Parameter) => {
                    let calls = passed(a).zip(passed(b));
                    pairs.extend(calls.filter_map(|(a, b)| a.zip(b)).take(MAX_STEPS));
                }
                (Storage::Parameter, Storage::Global(_)) => {
                    pairs.extend(passed(a).flatten().map(|a| (a, b)).take(MAX_STEPS));
                }
                (Storage::Global(_), Storage::Parameter) => pairs.push((b, a)),
                _ => {}
            }
        }
        false
    }

    /// Whether a call may read or write an array of the caller.
    pub(super) fn may_touch(&self, call: ExprId, array: VariableId) -> bool {
        let (callee, arguments) = self.parts(call);
        let mut passed = arguments.iter().filter_map(|&it| self.array_of(it));
        if passed.any(|it| self.may_share(it, array)) {
            return true;
        }
        match (callee, &self.program.variables[array].storage) {
            (Callee::Defined(id), Storage::Global(_) | Storage::Parameter) => self
                .reach(id)
                .is_none_or(|reach| reach.globals.iter().any(|&it| self.may_share(array, it))),
            _ => false,
        }
    }

    /// Whether a call may write to any array of the caller.
    pub(super) fn may_write(&self, call: ExprId) -> bool {
        match self.parts(call).0 {
            Callee::Defined(id) => self.reach(id).is_none_or(|reach| reach.writes_arrays),
            Callee::Runtime(function) => {
                (function.params.iter()).any(|it| matches!(it, RuntimeParam::ArrayOut(_)))
            }
        }
    }

    fn arguments(&self) -> &FxHashMap<VariableId, Vec<Option<VariableId>>> {
        self.arguments.get_or_init(|| {
            let mut passed = FxHashMap::<_, Vec<_>>::default();
            let functions = self.program.functions.values().filter(|it| !it.is_generic);
            for &call in functions.flat_map(|it| &it.footprint.calls) {
                let (Callee::Defined(id), arguments) = self.parts(call) else {
                    continue;
                };
                for (&param, &argument) in self.program.functions[id].params.iter().zip(arguments) {
                    if !self.program.variables[param].dimensions.is_empty() {
                        passed
                            .entry(param)
                            .or_default()
                            .push(self.array_of(argument));
                    }
                }
            }
            passed
        })
    }

    /// `None` if the function reaches too much to list.
    fn reach(&self, id: FunctionId) -> Option<Rc<Reach>> {
        let mut reaches = self.reaches.borrow_mut();
        reaches
            .entry(id)
            .or_insert_with(|| self.search(id).map(Rc::new))
            .clone()
    }

    fn search(&self, start: FunctionId) -> Option<Reach> {
        let (mut reach, mut steps) = (Reach::default(), 0);
        let (mut waiting, mut seen) = (vec![start], FxHashSet::from_iter([start]));
        while let Some(id) = waiting.pop() {
            let footprint = &self.program.functions[id].footprint;
            steps += footprint.calls.len() + footprint.globals.len();
            if steps > MAX_STEPS {
                return None;
            }
            reach.globals.extend(&footprint.globals);
            reach.writes_arrays |= footprint.writes_arrays;
            for &call in &footprint.calls {
                if let (Callee::Defined(callee), _) = self.parts(call)
                    && seen.insert(callee)
                {
                    waiting.push(callee);
                }
            }
        }
        Some(reach)
    }

    fn parts(&self, call: ExprId) -> (Callee, &'p [ExprId]) {
        match &self.program.exprs[call].kind {
            ExprKind::Call(callee, arguments) => (*callee, arguments),
            _ => unreachable!("only a call has a callee"),
        }
    }

    fn array_of(&self, argument: ExprId) -> Option<VariableId> {
        match &self.program.exprs[argument].kind {
            ExprKind::Address(place) => Some(place.variable),
            _ => None,
        }
    }
}
