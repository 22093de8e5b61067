//! A visitor with a phone finds an answer on a published site.

use serde_json::json;

use super::chromium::Chromium;
use super::driver::{Browser, PHONE_WIDTH, url_of};
use super::firefox::Firefox;
use crate::reports::sample;
use crate::support::Scratch;

/// Whether the first table of a scenario shows its first engine's name and figure, level and unscrolled.
const NAME_AND_FIGURE_ARE_TOGETHER: &str = "(row => {
    const [name, figure] = ['name', 'figure']
        .map(part => row.querySelector(`[data-part=${part}]`).getBoundingClientRect());
    return name.width > 0 && figure.width > 0 && name.left >= 0 && figure.right <= innerWidth
        && name.top < figure.bottom && figure.top < name.bottom;
})(document.querySelector('#ranks tbody tr'))";

/// The text of each row that a reader can see within an element.
fn rows(browser: &mut dyn Browser, selector: &str) -> Vec<String> {
    let rows = browser.evaluate(&format!(
        "[...document.querySelectorAll('{selector} tbody tr')]
            .filter(row => row.checkVisibility())
            .map(row => [...row.cells].map(cell => cell.textContent).join(' | '))"
    ));
    serde_json::from_value(rows).unwrap()
}

/// Two workloads. `young` is the fastest engine, but passes only the first.
fn publish() -> Scratch {
    let scratch = Scratch::new();
    sample::altered(&scratch, "set", |set| {
        set.set_speeds([1.0, 1.1, 0.9], [4.0, 4.1, 4.3]);
        set.set_memory(2, 8);
        set.manifest["scenarios"][1]["workload"] = json!("trades");
        let young = set.add_engine("young", [8.0, 8.9, 7.7]);
        set.fail(1, young, "unsupported", "no windows");
    });
    scratch.run(&["publish", "set", "--out", "site"]).exits(0);
    scratch
}

fn visit(browser: &mut dyn Browser, scratch: &Scratch, name: &str, scheme: &str) {
    browser.open(&url_of(&scratch.path("site/index.html")));
    let screen =
        browser.evaluate("[innerWidth, matchMedia('(prefers-color-scheme: dark)').matches]");
    assert_eq!(screen, json!([PHONE_WIDTH, scheme == "dark"]));
    browser.screenshot(&format!("{name}-{scheme}-1-first-page"));

    narrow_the_leaderboard(browser, scratch);
    browser.screenshot(&format!("{name}-{scheme}-2-narrowed"));

    // The second scenario's section is closed until a link leads into it.
    browser.click("#ranks [data-workload='1'] [data-metric=memory_peak] a");
    browser.wait_for(
        "location.hash === '#scenario-2' && document.readyState === 'complete'
            && document.getElementById('scenario-2').closest('details').open
            && Math.abs(document.getElementById('scenario-2').getBoundingClientRect().top) < 100",
    );
    assert!(rows(browser, "#scenario-2")[0].starts_with("1 | misfit | ok | 4.13M"));
    browser.screenshot(&format!("{name}-{scheme}-3-linked"));

    browser.point_at("#scenario-2 figure:has(table) svg", false);
    browser.wait_for("document.querySelector('output') !== null");
    browser.click("#scenario-2 figure:has(table) svg");
    browser.wait_for("document.querySelector('output')?.checkVisibility() === true");
    let readout = browser.evaluate("document.querySelector('output').textContent");
    sample::assert_holds(readout.as_str().unwrap(), &["percentile: 90\nreference: ", "\nmisfit: "]);
    browser.screenshot(&format!("{name}-{scheme}-4-figure"));
    browser.click("#scenario-2 .values summary");
    assert!(rows(browser, "#scenario-2 .values")[1].starts_with("50 | "));
    assert_eq!(browser.evaluate("document.documentElement.scrollWidth <= innerWidth"), true);
}

fn narrow_the_leaderboard(browser: &mut dyn Browser, scratch: &Scratch) {
    browser.open(&url_of(&scratch.path("site/leaderboard.html")));
    assert_eq!(browser.evaluate(NAME_AND_FIGURE_ARE_TOGETHER), true);

    // With nothing left out, the script comes to the table that cepbench wrote.
    let html = scratch.read("site/leaderboard.html");
    let written = sample::visible(html.split_once("</table>").unwrap().0);
    let shown = rows(browser, "#overall");
    assert!(shown[0].starts_with("misfit | 2 of 2") && shown[2].ends_with("1 of 2 | faster"));
    sample::assert_holds(&written, &[&shown.join(" ").replace(" | ", " ")]);

    browser.click("#chooser details:nth-of-type(1) summary");
    browser.click("input[value=trades]");
    let shown = rows(browser, "#overall");
    assert_eq!(shown[0], "young | 1 of 1 | 1.00x | - | leader");
    assert!(shown[1].starts_with("misfit | 1 of 1 | 0.505x (") && shown[1].ends_with("slower"));
    assert_eq!(rows(browser, "#ranks").len(), 5);

    browser.click("input[value=trades]");
    browser.click("input[value='cepben/filter']");
    browser.click("#chooser details:nth-of-type(2) summary");
    browser.click("button[name=none][value=engine]");
    browser.click("input[value=reference]");
    browser.click("input[value=misfit]");
    browser.evaluate(
        "(menu => {
            menu.value = 'memory_peak';
            return menu.dispatchEvent(new Event('change', { bubbles: true }));
        })(document.querySelector('select'))",
    );
    let choice = "?metric=memory_peak&workload=trades&engine=reference&engine=misfit";
    assert_eq!(browser.evaluate("location.search"), choice);

    // The address alone brings the choice back.
    browser.open(&url_of(&scratch.path("site/index.html")));
    browser.open(&(url_of(&scratch.path("site/leaderboard.html")) + choice));
    let expected =
        ["reference | 1 of 1 | 1.00x | - | leader", "misfit | 1 of 1 | 4.00x | 1 of 1 | worse"];
    assert_eq!(rows(browser, "#overall"), expected);
    let shown = rows(browser, "#ranks");
    assert!(shown.len() == 2 && shown[0].contains("| ok | 2.00 MiB |"), "{shown:?}");
}

#[test]
#[ignore = "needs Chromium; .ci/full.d/browser runs it"]
fn in_chromium_a_visitor_narrows_the_leaderboard_follows_a_link_and_reads_a_figure() {
    let (scratch, mut chromium) = (publish(), Chromium::start());
    for scheme in ["light", "dark"] {
        chromium.emulate(PHONE_WIDTH, scheme);
        visit(&mut chromium, &scratch, "chromium", scheme);
    }
}

#[test]
#[ignore = "needs Firefox; .ci/full.d/browser runs it"]
fn in_firefox_a_visitor_narrows_the_leaderboard_follows_a_link_and_reads_a_figure() {
    let scratch = publish();
    for scheme in ["light", "dark"] {
        visit(&mut Firefox::start(scheme), &scratch, "firefox", scheme);
    }
}

#[test]
#[ignore = "needs Chromium; .ci/full.d/browser runs it"]
fn with_scripts_off_every_metric_of_the_leaderboard_can_still_be_read() {
    let (scratch, mut chromium) = (publish(), Chromium::start());
    chromium.emulate(PHONE_WIDTH, "light");
    chromium.turn_off_scripts();
    chromium.open(&url_of(&scratch.path("site/leaderboard.html")));
    assert_eq!(chromium.evaluate("document.forms[0].checkVisibility()"), false);
    assert!(rows(&mut chromium, "#ranks")[0].contains("| ok | 8.18M |"));
    chromium.click("#ranks [data-metric=memory_peak] summary");
    assert!(rows(&mut chromium, "#ranks [data-metric=memory_peak]")[0].contains("| 2.00 MiB |"));
}
