//! `--remarks`: collects the decisions of passes, and words them for the author of the program.

use std::collections::{BTreeMap, HashSet};

use sysyc_frontend::{Diagnostic, Source};
use sysyc_middle::ir::{Module, Span};
use sysyc_middle::pass::{Remark, RemarkKind};

use super::pass_run::{PassRun, Selector};

/// Longer source text is cut when a message quotes it.
const MAX_QUOTED_CHARACTERS: usize = 60;

/// A remark whose message quotes its cause.
pub(crate) struct WordedRemark {
    pub(crate) run: PassRun,
    pub(crate) remark: Remark,
    /// The function in which the code was written, if it has since been copied to another.
    origin: Option<String>,
}

impl WordedRemark {
    /// The function that holds the code, and the one that it came from.
    pub(crate) fn functions(&self) -> impl Iterator<Item = &str> {
        [&self.remark.function]
            .into_iter()
            .chain(&self.origin)
            .map(String::as_str)
    }

    /// The name of its kind, in JSON.
    pub(crate) fn kind(&self) -> &'static str {
        match self.remark.kind {
            RemarkKind::Applied => "applied",
            _ => "missed",
        }
    }

    pub(crate) fn diagnostic(&self) -> Diagnostic {
        let Remark { span, function, .. } = &self.remark;
        let mut diagnostic = Diagnostic::remark(&self.remark.message);
        if span.is_known() {
            let place = match &self.origin {
                Some(origin) => format!("in the copy of `{origin}` in `{function}`"),
                None => format!("in `{function}`"),
            };
            diagnostic = diagnostic.label(*span, place);
            if let Some(cause) = self.remark.cause.filter(|it| it.is_known() && it != span) {
                diagnostic = diagnostic.label(cause, "because of this");
            }
        } else {
            diagnostic.message += &format!(", in `{function}`");
        }
        diagnostic
    }
}

pub(crate) struct Remarks<'a> {
    source: &'a Source,
    list: Vec<WordedRemark>,
    /// Each function of the input, by the offset of its first code in the source.
    functions: BTreeMap<u32, Vec<String>>,
}

impl<'a> Remarks<'a> {
    pub(super) fn new(source: &'a Source) -> Self {
        Self {
            source,
            list: Vec::new(),
            functions: BTreeMap::new(),
        }
    }

    /// Notes where each function of the input was written, since passes move code between them.
    pub(super) fn locate_functions(&mut self, module: &Module) {
        for (id, function) in module.bodies() {
            let spans = function.all_insts().map(|inst| function.span(inst));
            if let Some(start) = spans.filter(|it| it.is_known()).map(|it| it.start).min() {
                // One definition may give several functions, as for each shape of its tensors.
                let names = self.functions.entry(start).or_default();
                names.push(module.declaration(id).name.clone());
            }
        }
    }

    pub(super) fn add(&mut self, run: PassRun, remarks: &[Remark]) {
        for mut remark in remarks.iter().cloned() {
            if let Some(cause) = remark.cause {
                remark.message = format!("{} {}", remark.message, self.quote(cause));
            }
            let written_in = self.functions.range(..=remark.span.start).next_back();
            let origin = written_in
                .filter(|(_, names)| !names.contains(&remark.function))
                .and_then(|(_, names)| names.first())
                .cloned();
            self.list.push(WordedRemark {
                run,
                remark,
                origin,
            });
        }
    }

    /// The remarks of the chosen runs, in source order. Copies of a loop, and later runs of a pass,
    /// often draw the same remark: it is given once.
    pub(crate) fn of(&self, passes: &[Selector]) -> Vec<&WordedRemark> {
        let mut seen = HashSet::new();
        let chosen = self.list.iter().filter(|it| it.run.is_among(passes));
        let mut chosen: Vec<_> = chosen
            .filter(|WordedRemark { remark, .. }| {
                seen.insert((&remark.function, remark.span, &remark.message))
            })
            .collect();
        chosen.sort_by_key(|it| self.source.line_index(it.remark.span.start));
        chosen
    }

    fn quote(&self, span: Span) -> String {
        let Some(text) = self
            .source
            .text()
            .get(span.range())
            .filter(|it| !it.is_empty())
        else {
            return "a value that the compiler made".to_owned();
        };
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        match text.char_indices().nth(MAX_QUOTED_CHARACTERS) {
            Some((end, _)) => format!("`{}...`", &text[..end]),
            None => format!("`{text}`"),
        }
    }
}
