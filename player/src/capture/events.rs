//! Every document, action, phase, word, mark and fact with its time, as CSV.

use std::path::Path;

use crossbeam_channel::Receiver;
use pml_console::{Context, Result};
use pml_runtime::LoggedEvent;

use super::{Moment, Sink};
use crate::output::Output;

/// The byte-order mark tells spreadsheets that the file is UTF-8.
pub(crate) const HEADER: &str = "\u{feff}time_ms,frame,kind,point,document,actor,action,type,text\r\n";

pub(super) struct Events {
    output: Output,
    rows: Receiver<LoggedEvent>,
    fps: f64,
}

impl Events {
    pub fn create(path: &Path, rows: Receiver<LoggedEvent>, fps: f64) -> Result<Self> {
        let mut output = Output::create(path)?;
        output.append(HEADER.as_bytes())?;
        Ok(Self { output, rows, fps })
    }

    fn write(&mut self) -> Result<()> {
        if self.rows.is_empty() {
            return Ok(());
        }
        let mut format = csv::WriterBuilder::new();
        format.terminator(csv::Terminator::CRLF).quote_style(csv::QuoteStyle::NonNumeric);
        let mut table = format.from_writer(Vec::new());
        for row in self.rows.try_iter() {
            // Whole numbers read alike with either decimal separator. The frame is the first that shows the moment.
            let numbers = [row.time_ms.round(), (row.time_ms * self.fps / 1000.0 - 1e-6).ceil()]
                .map(|it| (it as u64).to_string());
            let texts = [row.kind, &row.point, &row.document, &row.actor, &row.action, row.action_type, &row.text];
            table.write_record(numbers.into_iter().chain(texts.map(defused))).context("cannot make the events")?;
        }
        self.output.append(&table.into_inner().context("cannot make the events")?)
    }
}

impl Sink for Events {
    fn take(&mut self, _: &mut Moment) -> Result<()> {
        self.write()
    }

    fn finish(mut self: Box<Self>, _: &mut Moment, _: f64) -> Result<()> {
        self.write()?;
        self.output.finish()
    }
}

/// An apostrophe keeps a spreadsheet from running text as a formula. One that splits lines at semicolons or tabs begins
/// a cell after those too. A plain number stays one.
fn defused(text: &str) -> String {
    if text
        .strip_prefix('-')
        .is_some_and(|it| it.starts_with(|c: char| c.is_ascii_digit()) && it.parse::<f64>().is_ok())
    {
        return text.into();
    }
    let is_formula = |cell: &str| {
        cell.trim_start_matches(|c: char| c.is_whitespace() || c == '"')
            .starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
    };
    text.split_inclusive([';', '\t', '\r', '\n'])
        .flat_map(|cell| [if is_formula(cell) { "'" } else { "" }, cell])
        .collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_text_becomes_a_formula_and_numbers_stay() {
        for (text, cell) in [
            ("=1+1", "'=1+1"),
            (" @x", "' @x"),
            ("-2+3", "'-2+3"),
            ("a;=b\n+c", "a;'=b\n'+c"),
            ("-0.5", "-0.5"),
            ("a-b", "a-b"),
        ] {
            assert_eq!(super::defused(text), cell);
        }
    }
}
