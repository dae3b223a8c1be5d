//! Measurements as a Markdown table of ratios, with their geometric means.

use std::fmt;

/// One program's measurement in each column, or `None` where the run failed.
pub(crate) struct Row {
    pub(crate) program: String,
    pub(crate) figures: Vec<Option<f64>>,
}

/// The first column is shown as measured, in `unit`, and the others as ratios to it.
pub(crate) struct Table {
    pub(crate) unit: &'static str,
    /// How many decimals that column has.
    pub(crate) places: usize,
    pub(crate) columns: Vec<String>,
    pub(crate) rows: Vec<Row>,
}

impl Row {
    pub(crate) fn ratio(&self, column: usize) -> Option<f64> {
        Some(self.figures[column]? / self.figures[0]?)
    }
}

impl Table {
    /// A mean that leaves out a failed run says so, as it cannot be compared with the others.
    fn mean(&self, column: usize) -> String {
        let ratios = self.rows.iter().filter_map(|row| row.ratio(column));
        let logarithms: Vec<f64> = ratios.map(f64::ln).collect();
        let mean = (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp();
        match logarithms.len() {
            0 => "–".to_owned(),
            count if count == self.rows.len() => format!("**{mean:.2}**"),
            count => format!("{mean:.2} ({count} of {})", self.rows.len()),
        }
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let others = 1..self.columns.len();
        let mut heading = vec![
            "Program".to_owned(),
            format!("{} ({})", self.columns[0], self.unit),
        ];
        heading.extend_from_slice(&self.columns[1..]);
        let mut lines = vec![heading];
        for row in &self.rows {
            let cell = |figure: Option<f64>, places: usize| {
                figure.map_or("–".to_owned(), |figure| format!("{figure:.places$}"))
            };
            let mut line = vec![row.program.clone(), cell(row.figures[0], self.places)];
            line.extend(others.clone().map(|column| cell(row.ratio(column), 2)));
            lines.push(line);
        }
        let mut means = vec!["Geometric mean".to_owned(), String::new()];
        means.extend(others.map(|column| self.mean(column)));
        lines.push(means);

        let width = |column: usize| lines.iter().map(|line| line[column].chars().count()).max();
        let widths: Vec<usize> = (0..lines[0].len()).filter_map(width).collect();
        let mut rule: Vec<String> = widths.iter().map(|width| "-".repeat(width - 1)).collect();
        for (column, dashes) in rule.iter_mut().enumerate() {
            dashes.push(if column == 0 { '-' } else { ':' });
        }
        lines.insert(1, rule);
        for line in &lines {
            write!(f, "| {:1$} |", line[0], widths[0])?;
            for (cell, width) in line.iter().zip(&widths).skip(1) {
                write!(f, " {cell:>width$} |")?;
            }
            writeln!(f)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn means_are_geometric_and_own_up_to_failed_runs() {
        let row = |program: &str, figures: [Option<f64>; 3]| Row {
            program: program.to_owned(),
            figures: figures.into(),
        };
        let table = Table {
            unit: "ms",
            places: 0,
            columns: ["base", "whole", "patchy"].map(String::from).into(),
            rows: vec![
                row("one", [Some(100.0), Some(50.0), None]),
                row("two", [Some(10.0), Some(80.0), Some(30.0)]),
            ],
        };
        let expected = "\
            | Program        | base (ms) |    whole |        patchy |\n\
            | -------------- | --------: | -------: | ------------: |\n\
            | one            |       100 |     0.50 |             – |\n\
            | two            |        10 |     8.00 |          3.00 |\n\
            | Geometric mean |           | **2.00** | 3.00 (1 of 2) |\n";
        assert_eq!(table.to_string(), expected);
    }
}
