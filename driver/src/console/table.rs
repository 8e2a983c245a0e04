//! A table of figures, for the terminal or for a page.

use std::fmt::{self, Display};

use serde::Serialize;

/// One entry. Those with a value are numbers, and are set flush right.
#[derive(Clone, Default, Serialize)]
pub(crate) struct Cell {
    pub(crate) text: String,
    pub(crate) value: Option<f64>,
}

impl Cell {
    /// Control characters in `text` become spaces, so that they cannot steer the terminal.
    pub(crate) fn text(text: impl AsRef<str>) -> Self {
        let text = text.as_ref().replace(char::is_control, " ");
        Self { text, value: None }
    }

    pub(crate) fn number(value: f64, text: String) -> Self {
        let value = Some(value);
        Self { text, value }
    }

    /// With commas between the thousands.
    pub(crate) fn count(count: u64) -> Self {
        Self::number(count as f64, indicatif::HumanCount(count).to_string())
    }

    pub(crate) fn percent(share: f64) -> Self {
        Self::number(share, format!("{:.1}%", 100.0 * share))
    }
}

#[derive(Default, Serialize)]
pub(crate) struct Table {
    pub(crate) headings: Vec<String>,
    pub(crate) rows: Vec<Vec<Cell>>,
    /// Rows that sum the others up, and stay at the end.
    pub(crate) footer: Vec<Vec<Cell>>,
}

impl Table {
    pub(crate) fn new(headings: &[&str]) -> Self {
        Self {
            headings: headings.iter().map(|&it| it.to_owned()).collect(),
            ..Self::default()
        }
    }
}

impl Display for Table {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let headings: Vec<Cell> = self.headings.iter().map(Cell::text).collect();
        let rows = || {
            std::iter::once(&headings)
                .chain(&self.rows)
                .chain(&self.footer)
        };
        let column = |index| rows().filter_map(move |row| row.get(index));
        let layout = (0..headings.len()).map(|index| {
            let width = column(index).map(|it: &Cell| it.text.chars().count()).max();
            (
                width.unwrap_or(0),
                column(index).any(|it| it.value.is_some()),
            )
        });
        let layout: Vec<(usize, bool)> = layout.collect();
        for row in rows() {
            let cells = row.iter().zip(&layout).map(|(cell, &(width, is_number))| {
                let gap = " ".repeat(width - cell.text.chars().count());
                if is_number {
                    gap + &cell.text
                } else {
                    cell.text.clone() + &gap
                }
            });
            writeln!(out, "{}", cells.collect::<Vec<_>>().join("  ").trim_end())?;
        }
        Ok(())
    }
}
