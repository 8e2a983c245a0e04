//! `--emit=html`: one page that shows the source, every pass and the assembly side by side.
//!
//! This module only gathers data. It goes into the page as JSON, and the scripts in `web/` draw it. To keep
//! the page small, each distinct line of code is stored once, in `rows`, and a function is stored
//! only after the steps that changed it.
//!
//! | Field | Holds |
//! |---|---|
//! | `source`, `parts` | The text of the [`sheet`], whose rows are the lines that all else means, and where its files start |
//! | `rows` | `[text, source line]`, where line 0 is nowhere |
//! | `steps` | The input, each run of a pass, and the assembly |
//! | `functions[].versions` | `step`; `rows`, as `[first, count]` runs; `changes` from the version before, as `[old start, old end, new start, new end]`; an index into `graphs` |
//! | `graphs` | See [`graph`] |
//! | `remarks` | With their functions, line and step, and the first and last line of the innermost `loop` around them |
//! | `heat` | From `sysyc profile`: all `cycles`, `lines` with their `holder` and `counts`, and the counts of the C `library` and of other `sourceless` code. Counts are `[cycles, instructions, mispredictions, misses]` |

mod graph;
mod heat;
mod sheet;

use std::cmp::Reverse;
use std::collections::HashMap;

use serde::Serialize;
use serde_json::{Value, json};
use sysyc_backend_riscv::MachineModule;
use sysyc_frontend::Source;
use sysyc_middle::export::Listing;
use sysyc_middle::ir::{Module, Span};
use sysyc_middle::pass::Report;

use self::graph::Graphs;
pub(crate) use self::heat::{Heat, LineHeat};
use self::sheet::Sheet;
use super::code::Code;
use super::diff;
use super::options::Options;
use super::outline::{self, Region};
use super::pass_run::{PassRun, Selector};
use super::remarks::Remarks;

const TEMPLATE: &str = include_str!("web/page.html");
const SHARED_STYLE: &str = include_str!("web/theme.css");
const SHARED_SCRIPT: &str = include_str!("web/dom.js");
const STYLE: &str = concat!(
    include_str!("web/page.css"),
    include_str!("web/columns.css")
);
const SCRIPT: &str = concat!(
    include_str!("web/model.js"),
    include_str!("web/places.js"),
    include_str!("web/tokens.js"),
    include_str!("web/column.js"),
    include_str!("web/heat.js"),
    include_str!("web/listing.js"),
    include_str!("web/viewport.js"),
    include_str!("web/graph.js"),
    include_str!("web/panes.js"),
    include_str!("web/steps.js"),
    include_str!("web/address.js"),
    include_str!("web/status.js"),
    include_str!("web/page.js"),
    include_str!("web/controls.js"),
);

/// What the page calls the code outside functions. No function can have this name.
const GLOBALS: &str = "(globals)";

/// The notation of a step. Only steps of one form are compared.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Ir,
    MachineIr,
    Assembly,
}

/// One function through all the steps.
struct History {
    name: String,
    versions: Vec<Value>,
    /// The form and the rows of the last version.
    form: Form,
    rows: Vec<usize>,
}

pub(super) struct Page<'a> {
    options: &'a Options,
    source: &'a Source,
    sheet: Sheet<'a>,
    steps: Vec<Value>,
    rows: Vec<(String, u32)>,
    row_numbers: HashMap<(String, u32), usize>,
    histories: Vec<History>,
    history_numbers: HashMap<String, usize>,
    graphs: Graphs,
    /// The loops of the source, each before those inside it.
    loops: Vec<Region>,
}

impl<'a> Page<'a> {
    pub(super) fn new(options: &'a Options, source: &'a Source) -> Self {
        Self {
            options,
            source,
            sheet: Sheet::new(source, &Module::new()),
            steps: Vec::new(),
            rows: Vec::new(),
            row_numbers: HashMap::new(),
            histories: Vec::new(),
            history_numbers: HashMap::new(),
            graphs: Graphs::default(),
            loops: Vec::new(),
        }
    }

    pub(super) fn add_input(&mut self, module: &Module) {
        self.sheet = Sheet::new(self.source, module);
        self.loops = outline::loops(module);
        self.loops
            .sort_by_key(|it| (it.span.start, Reverse(it.span.end)));
        self.add_step("input", "The IR before any pass", Form::Ir);
        self.add_code(module.listings(), Form::Ir, Some(module));
    }

    pub(super) fn add_pass(&mut self, run: PassRun, code: &impl Code, report: &Report) {
        let form = code.as_ir().map_or(Form::MachineIr, |_| Form::Ir);
        self.add_step(&run.to_string(), run.pass.summary, form);
        if report.changed {
            self.add_code(code.listings(), form, code.as_ir());
        }
    }

    pub(super) fn finish(
        mut self,
        machine: &MachineModule,
        remarks: &Remarks,
        heat: Option<&Heat>,
    ) -> String {
        self.add_step("assembly", "What the assembler reads", Form::Assembly);
        self.add_code(machine.assembly_listings(), Form::Assembly, None);
        let remarks = remarks.of(&[Selector::Every]).into_iter().map(|it| {
            let span = Some(it.remark.span).filter(|span| span.is_known());
            json!({
                "functions": it.functions().collect::<Vec<_>>(),
                "line": span.map_or(0, |span| self.sheet.row(span.start)),
                "loop": span.and_then(|span| self.loop_lines(span)),
                "step": it.run.to_string(),
                "kind": it.kind(),
                "message": it.remark.message,
            })
        });
        let functions = self.histories.iter();
        let functions = functions.map(|it| json!({ "name": it.name, "versions": it.versions }));
        let data = json!({
            "file": self.source.name(),
            "source": self.sheet.text,
        "parts": self.sheet.parts(),
            "rows": self.rows,
            "steps": self.steps,
            "functions": functions.collect::<Vec<_>>(),
            "graphs": self.graphs.drawings(),
            "remarks": remarks.collect::<Vec<_>>(),
            "heat": heat.map(|it| it.data(&self.sheet)),
        });
        fill_template(TEMPLATE, STYLE, SCRIPT, &data)
    }

    /// The first and last line of the innermost loop around `span`.
    fn loop_lines(&self, span: Span) -> Option<[u32; 2]> {
        let begun = self.loops.partition_point(|it| it.span.start <= span.start);
        let around = self.loops[..begun].iter().rfind(|it| it.holds(span))?;
        Some([around.span.start, around.span.end - 1].map(|it| self.sheet.row(it)))
    }

    fn add_step(&mut self, name: &str, summary: &str, form: Form) {
        let form = match form {
            Form::Ir => "ir",
            Form::MachineIr => "mir",
            Form::Assembly => "asm",
        };
        self.steps
            .push(json!({ "name": name, "summary": summary, "form": form }));
    }

    /// Adds a version of each function that differs from its last. One that is gone has no rows.
    fn add_code(&mut self, listings: Vec<Listing>, form: Form, module: Option<&Module>) {
        let mut contents = vec![Vec::new(); self.histories.len()];
        for listing in self.options.functions.narrow(listings) {
            let number = self.history_number(listing.function().unwrap_or(GLOBALS), form);
            contents.resize(self.histories.len(), Vec::new());
            for (text, span) in listing.lines().filter(|(text, _)| !text.is_empty()) {
                let line = span.map_or(0, |span| self.sheet.row(span.start));
                contents[number].push(self.row_number(text, line));
            }
        }
        for (history, rows) in self.histories.iter_mut().zip(contents) {
            if rows == history.rows {
                continue;
            }
            let texts =
                |rows: &[usize]| rows.iter().map(|&it| &*self.rows[it].0).collect::<Vec<_>>();
            let changes = (history.form == form).then(|| {
                let changes = diff::changes(&texts(&history.rows), &texts(&rows)).into_iter();
                let changes =
                    changes.map(|it| [it.old.start, it.old.end, it.new.start, it.new.end]);
                changes.collect::<Vec<_>>()
            });
            let body = module.and_then(|it| it.body(it.function_named(&history.name)?));
            let runs = rows
                .chunk_by(|a, b| a + 1 == *b)
                .map(|run| [run[0], run.len()]);
            history.versions.push(json!({
                "step": self.steps.len() - 1,
                "rows": runs.collect::<Vec<_>>(),
                "changes": changes.filter(|_| self.steps.len() > 1),
                "graph": body.map(|body| self.graphs.add(body)),
            }));
            (history.form, history.rows) = (form, rows);
        }
    }

    fn history_number(&mut self, name: &str, form: Form) -> usize {
        *self
            .history_numbers
            .entry(name.to_owned())
            .or_insert_with(|| {
                self.histories.push(History {
                    name: name.to_owned(),
                    versions: Vec::new(),
                    form,
                    rows: Vec::new(),
                });
                self.histories.len() - 1
            })
    }

    fn row_number(&mut self, text: &str, line: u32) -> usize {
        *self
            .row_numbers
            .entry((text.to_owned(), line))
            .or_insert_with_key(|row| {
                self.rows.push(row.clone());
                self.rows.len() - 1
            })
    }
}

/// A page that needs no other file. `style` and `script` follow those that all pages share.
pub(crate) fn fill_template(
    template: &str,
    style: &str,
    script: &str,
    data: &impl Serialize,
) -> String {
    // With no `<`, nothing in the user's text can end the element that holds it. The data goes
    // in last, so that it is never searched for a placeholder.
    let data = serde_json::to_string(data).expect("every key is a string");
    template
        .replacen("/* STYLE */", &[SHARED_STYLE, style].concat(), 1)
        .replacen("/* SCRIPT */", &[SHARED_SCRIPT, script].concat(), 1)
        .replacen("/* DATA */", &data.replace('<', "\\u003c"), 1)
}
