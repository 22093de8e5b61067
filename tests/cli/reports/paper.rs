//! The figures and tables that `report` writes.

use std::fs;
use std::process::Command;

use serde_json::json;

use super::sample::{self, Set, assert_holds, files};
use crate::support::Scratch;

#[test]
fn report_writes_figures_and_the_same_table_in_markdown_and_latex() {
    let scratch = Scratch::new();
    sample::altered(&scratch, "set", |set| set.set_speeds([1.0; 3], [4.0; 3]));
    scratch.run(&["report", "set", "--no-pdf"]).exits(0).says("charts in figures/ as SVG,");
    assert_holds(
        &scratch.read("set/tables/overall.md"),
        &[
            "| 2 | reference | 2 of 2 | 1.00M | 1.00M to 1.00M | 0.250x (0.250 to 0.250) | 2 of 2 | slower |",
        ],
    );
    assert_holds(
        &scratch.read("set/tables/overall.tex"),
        &[
            r"\begin{tabular}{rllrllll}",
            r"2 & reference & 2 of 2 & 1.00M & 1.00M to 1.00M & 0.250x (0.250 to 0.250) & 2 of 2 & slower \\",
            r"1 & misfit & 2 of 2 & \textbf{4.00M} &",
        ],
    );
    assert_holds(&scratch.read("set/figures/overall-throughput.svg"), &["<svg ", "misfit: 4.00M"]);
    let sweep = scratch.read("set/figures/sweep-cepben-filter-by-queries-throughput.svg");
    assert_holds(&sweep, &["reference", "floor (baseline)"]);
    assert!(!sweep.contains("drop=3"), "a wrong engine has no curve");
    assert_eq!(sweep.matches("stroke-dasharray").count(), 2, "the second engine's line and key");
    assert_holds(
        &scratch.read("set/tables/throughput.tex"),
        &[r"queries=2 & 1.00M (1.00M to 1.00M) & \textbf{4.00M} (4.00M to 4.00M) & wrong"],
    );
}

#[test]
fn a_long_title_or_label_is_wrapped_and_not_cut() {
    let scratch = Scratch::new();
    sample::altered(&scratch, "set", |set| {
        let label = "amedias:order=natural,sharing=true,index=interval-tree,pool=on";
        set.manifest["engines"][0]["label"] = json!(label);
        set.change_rounds(|round| {
            if let Some(run) = round.run("flat_out") {
                run["counters"] = json!([["partial_matches_discarded_by_the_window", 7]]);
            }
        });
    });
    scratch.run(&["report", "set", "--no-pdf"]).exits(0);
    for (name, svg) in files(&scratch, "set/figures", ".svg") {
        assert!(!svg.contains('…'), "{name}");
    }
}

#[test]
#[ignore = "needs a font and pdftoppm; .ci/full.d/latex runs it"]
fn each_figure_has_a_pdf_that_shows_its_words() {
    let scratch = Scratch::new();
    sample::copy(&scratch, "set");
    scratch.run(&["report", "set"]).exits(0).says("as SVG and PDF");
    for (name, _) in files(&scratch, "set/figures", ".svg") {
        assert!(fs::read(scratch.path(&name).with_extension("pdf")).unwrap().starts_with(b"%PDF-"));
    }
    // The top 16 pixels of a bar chart hold nothing but the first bar's label.
    let mut draw = Command::new("pdftoppm");
    draw.args("-gray -r 114 -x 12 -H 16 set/figures/overall-throughput.pdf".split(' '));
    let pixels = draw.current_dir(scratch.path("")).output().unwrap().stdout;
    let dark = pixels.iter().skip(20).filter(|shade| **shade < 128).count();
    assert!((60..2000).contains(&dark), "{dark} of {} pixels", pixels.len());
}

fn hostile_report() -> Scratch {
    let scratch = Scratch::new();
    sample::altered(&scratch, "set", Set::make_hostile);
    scratch.run(&["report", "set", "--no-pdf"]).exits(0);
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
        let letters: String = (' '..='\u{17f}').skip(1).step_by(6).collect();
        set.manifest["engines"][0]["label"] = json!(letters);
        set.manifest["engines"][1]["label"] = json!("[*]\"'`~^<>|#--é×ß");
    });
    scratch.run(&["report", "plain", "--no-pdf"]).exits(0);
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
