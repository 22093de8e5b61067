//! The figures and tables that `report` writes.

use std::process::Command;

use super::sample::{self, assert_holds, files, make_hostile, set_speeds};
use crate::support::Scratch;

#[test]
fn report_writes_figures_and_the_same_table_in_markdown_and_latex() {
    let scratch = Scratch::new();
    sample::altered(&scratch, "set", |set| set_speeds(set, [1.0; 3], [4.0; 3]));
    scratch.run(&["report", "set"]).exits(0).says("charts in figures/");
    assert_holds(
        &scratch.read("set/tables/overall.md"),
        &["| 2 | reference | 2 of 2 | 1.00M | 1.00M to 1.00M | 0.250x (0.250 to 0.250) | slower |"],
    );
    assert_holds(
        &scratch.read("set/tables/overall.tex"),
        &[
            r"\begin{tabular}{rllrlll}",
            r"2 & reference & 2 of 2 & 1.00M & 1.00M to 1.00M & 0.250x (0.250 to 0.250) & slower \\",
        ],
    );
    assert_holds(&scratch.read("set/figures/overall-throughput.svg"), &["<svg ", "misfit: 4.00M"]);
    let sweep = scratch.read("set/figures/sweep-cepben-filter-by-queries-throughput.svg");
    assert_holds(&sweep, &["reference", "floor (baseline)"]);
    assert!(!sweep.contains("drop=3"), "a wrong engine has no curve");
}

fn hostile_report() -> Scratch {
    let scratch = Scratch::new();
    sample::altered(&scratch, "set", make_hostile);
    scratch.run(&["report", "set"]).exits(0);
    scratch
}

/// How often a character stands in the text with no backslash to escape it.
fn bare(text: &str, wanted: char) -> usize {
    let mut is_escaped = false;
    let is_bare = |c: &char| {
        let was_escaped = is_escaped;
        is_escaped = *c == '\\' && !was_escaped;
        *c == wanted && !was_escaped
    };
    text.chars().filter(is_bare).count()
}

#[test]
fn hostile_names_stay_text_in_every_format() {
    let scratch = hostile_report();
    for (name, text) in
        files(&scratch, "set/figures", ".svg").into_iter().chain(files(&scratch, "set", ".html"))
    {
        assert!(!text.contains("<img") && !text.contains('\u{202e}'), "{name}");
        assert_eq!(text.matches("<svg ").count(), text.matches("</svg>").count(), "{name}");
    }
    assert_holds(&scratch.read("set/figures/overall-throughput.svg"), &["=&lt;/text&gt;"]);
    for (name, text) in files(&scratch, "set/tables", ".md") {
        let rows: Vec<&str> = text.lines().skip(2).collect();
        assert!(rows.iter().all(|row| bare(row, '|') == bare(rows[0], '|')), "{name}:\n{text}");
        assert!(!text.contains('<') && bare(&text, '$') == 0, "{name}:\n{text}");
    }
    for (name, text) in files(&scratch, "set/tables", ".tex") {
        let body = text.split_once('\n').unwrap().1;
        let columns = body.lines().next().unwrap().len() - r"\begin{tabular}{}".len();
        let mut rows = body.lines().filter(|line| line.ends_with(r" \\"));
        assert!(rows.all(|row| bare(row, '&') == columns - 1), "{name}:\n{text}");
        assert_eq!(bare(body, '{'), bare(body, '}'), "{name}:\n{text}");
        assert!("%$#_^~".chars().all(|c| bare(body, c) == 0), "{name}:\n{text}");
        assert!(!text.contains(r"\input") && text.is_ascii(), "{name}:\n{text}");
    }
    for (name, text) in files(&scratch, "set", ".csv") {
        for record in csv::Reader::from_reader(text.as_bytes()).records() {
            assert!(record.unwrap().iter().all(|field| !field.starts_with('=')), "{name}");
        }
    }
}

#[test]
#[ignore = "needs pdflatex and booktabs; .ci/full.d/latex runs it"]
fn pdflatex_sets_every_table_even_with_hostile_names() {
    let scratch = hostile_report();
    sample::altered(&scratch, "plain", |set| {
        set.manifest.engines[0].label = (' '..='\u{17f}').skip(1).step_by(6).collect();
        set.manifest.engines[1].label = "[*]\"'`~^<>|#--é×ß".to_string();
    });
    scratch.run(&["report", "plain"]).exits(0);
    let tables = ["set/tables", "plain/tables"].map(|folder| files(&scratch, folder, ".tex"));
    let inputs: String =
        tables.iter().flatten().map(|(name, _)| format!("\\input{{{name}}}\\newpage\n")).collect();
    let preamble = r"\documentclass{article}\usepackage{booktabs}\begin{document}";
    scratch.write("paper.tex", format!("{preamble}\n{inputs}\\end{{document}}\n"));
    let output = Command::new("pdflatex")
        .args(["-halt-on-error", "-interaction=nonstopmode", "-no-shell-escape", "paper.tex"])
        .current_dir(scratch.path(""))
        .output()
        .expect("pdflatex is on PATH");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
}
